"""Sweeps in real processes."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import retrorise as rr
from retrorise.cli import main
from retrorise.learning.folder import RunFolder
from retrorise.learning.run import saved_counters

LAKE = {"tasks": "frozen-lake", "seeds": 1, "steps": 2000, "episodes": 3}


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def counters(folder):
    return saved_counters(RunFolder(folder).newest_save())


def stamps(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("[!.]*")}


def gone(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_a_sweep_does_only_the_new_work(tmp_path):
    def sweep(**change):
        return rr.sweep(LAKE | change, tmp_path / "out", progress=False)

    [first] = sweep().runs
    alone = rr.train("frozen-lake", tmp_path / "alone", steps=2000, progress=False)
    assert (rr.load(first.folder).q_values(range(16)) == alone.q_values(range(16))).all()
    assert first.scores == tuple(rr.evaluate(alone, 3).scores)

    untouched = stamps(first.folder)
    both = sweep(seeds=2)
    assert (both.runs[0], both.runs[1].steps) == (first, 2000)
    assert stamps(first.folder) == untouched
    assert (both.folder / "results.png").stat().st_size > 5000

    [longer] = sweep(steps=3000, episodes=4).runs
    assert (longer.folder, longer.steps, len(longer.scores)) == (first.folder, 3000, 4)
    assert counters(first.folder).legs == 2
    with pytest.raises(rr.RetroriseError, match="seed 0 has already trained past this budget"):
        sweep()


def test_a_failed_run_is_named_and_the_others_finish(tmp_path, monkeypatch, capsys):
    (file := tmp_path / "rates.toml").write_text(
        'tasks = "cartpole"\nseeds = 1\nsteps = 2000\nepisodes = 2\n'
        "[variants.wild]\nlearning_rate = 1e30\n[variants.calm]\n"
    )
    monkeypatch.setenv("RETRORISE_HOME", str(tmp_path))
    monkeypatch.setattr(sys, "argv", ["retrorise", "sweep", str(file)])
    with pytest.raises(SystemExit) as ending:
        main()
    assert ending.value.code == 1
    _, wild, calm, failure, _ = capsys.readouterr().out.splitlines()
    assert "0 of 1" in wild and "2,000" in calm
    assert failure.startswith("Failed: cartpole, wild, seed 0:") and "learning_rate" in failure
    assert "learning_rate" in (tmp_path / "models/sweeps/rates/results.csv").read_text()


def test_a_killed_run_goes_on_from_its_save(tmp_path, caplog):
    timed = LAKE | {"steps": None, "minutes": 0.04, "settings": {"save_seconds": 0.2}}
    others = set(psutil.Process().children())
    with ThreadPoolExecutor() as thread:
        sweeping = thread.submit(rr.sweep, timed, tmp_path, progress=False)
        until(lambda: list(tmp_path.glob("*/agent.safetensors")))
        [child] = set(psutil.Process().children()) - others
        child.kill()
    [run] = sweeping.result().runs
    assert run.error is None and run.seconds >= 2.4
    assert counters(run.folder).legs == 2
    assert "seed 0 goes on from its last save" in caplog.text


@pytest.mark.parametrize(("ending", "jobs"), [(signal.SIGINT, 2), (signal.SIGKILL, 1)])
def test_runs_have_their_own_cores_and_save_and_exit_with_their_parent(ending, jobs, tmp_path):
    jobs = min(jobs, len(os.sched_getaffinity(0)))
    endless = LAKE | {"seeds": 3, "steps": 10**12}
    # No __main__ guard, and no save before the signal.
    (script := tmp_path / "script.py").write_text(
        f"import retrorise as rr\nrr.sweep({endless}, {str(tmp_path)!r}, jobs={jobs})"
    )
    with psutil.Popen([sys.executable, script], stderr=subprocess.DEVNULL) as parent:
        try:
            until(lambda: len(list(tmp_path.glob("*/.lock"))) == jobs)
            time.sleep(1)
            children = parent.children()
            shares = [tuple(child.cpu_affinity()) for child in children]
            parent.send_signal(ending)
            assert parent.wait(60) != 0
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                parent.kill()
    until(lambda: all(map(gone, children)))
    assert len(set(shares)) == jobs and all(len(share) == 1 for share in shares)
    folders = list(tmp_path.glob("frozen-lake-*"))
    assert len(folders) == jobs and all(counters(folder).steps > 0 for folder in folders)
