import importlib.util
import json
import os
import secrets
import subprocess
import sys
from pathlib import Path

import pytest
from support import require_program

import retrorise as rr
from retrorise.learning.folder import AGENT, SLOTS, RunFolder
from retrorise.learning.run import saved_counters
from retrorise.sweeps.parcels import Packer, deliver

LAKE = {"tasks": "frozen-lake", "seeds": 1, "steps": 100}
NAMESPACES = ["--map-root-user", "--net", "--uts", "--pid", "--kill-child", "--mount-proc"]
# With no route out, Ray takes its address from the host's name.
SET_UP = 'ip link set lo up && hostname localhost && mount -t tmpfs none /dev/shm && "$@"'


@pytest.fixture
def isolated(monkeypatch):
    """Starts a command that has loopback alone, and whose processes all end when it does."""
    require_program("ip")
    prefix = [require_program("unshare"), *NAMESPACES, "sh", "-c", SET_UP, "sh"]
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    if importlib.util.find_spec("ray") is None:
        give_up("Ray is not installed")
    if (probe := subprocess.run([*prefix, "true"], capture_output=True, text=True)).returncode:
        give_up(f"Cannot make a network namespace: {probe.stderr}")
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
    return prefix


def test_two_nodes_bring_their_runs_back_though_one_is_lost(isolated, tmp_path, monkeypatch):
    monkeypatch.delenv("RAY_USAGE_STATS_ENABLED", raising=False)
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    command = [*isolated, sys.executable, Path(__file__).with_name("two_nodes.py"), tmp_path]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=400)
    assert ended.returncode == 0, ended.stderr
    seen = json.loads(ended.stdout.splitlines()[-1])
    assert (seen["busy"], seen["usage_stats"]) == ([1, 1], "0")
    assert "goes on from its last save" in ended.stderr
    assert not list(tmp_path.glob("head/retrorise-run-*"))

    assert len(list(tmp_path.glob("out/*/result.json"))) == 2
    runs = rr.sweep(seen["sweep"], tmp_path / "out", progress=False).runs
    saves = [saved_counters(RunFolder(run.folder).newest_save()) for run in runs]
    assert sorted(save.legs for save in saves) == [1, 2]
    for run, save in zip(runs, saves, strict=True):
        assert save.finished and save.steps == run.steps
        assert run.scores == tuple(rr.evaluate(run.folder, 3, run.seed).scores)


def test_a_wrong_address_fails_at_once(isolated, tmp_path):
    (file := tmp_path / "lake.toml").write_text('tasks = "frozen-lake"\nseeds = 1\nsteps = 100')
    command = [*isolated, sys.executable, "-m", "retrorise", "sweep", file, "--ray", "127.0.0.1:1"]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=100)
    assert ended.returncode == 1
    assert ended.stderr.startswith("Error: Cannot join a Ray cluster at 127.0.0.1:1")


def test_without_ray_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(rr.RetroriseError, match="'cluster' extra"):
        rr.sweep(LAKE, tmp_path, ray="auto")


@pytest.mark.parametrize(
    "name", ["../log.txt", "{}/log.txt", "resume/../../a.safetensors", r"..\log.txt", "result.json"]
)
def test_a_file_that_comes_back_cannot_leave_its_run(name, tmp_path):
    with pytest.raises(rr.RetroriseError, match="not a file of a run"):
        deliver({name.format(tmp_path): b"text"}, tmp_path / "run")
    assert not list(tmp_path.iterdir())


def test_files_travel_once_and_a_torn_save_replaces_nothing(tmp_path):
    there = rr.train("frozen-lake", tmp_path / "there", steps=500, progress=False).folder
    packer, here = Packer(there), tmp_path / "here"
    deliver(parcel := packer.changes(), here)
    assert packer.changes() == {}
    deliver({SLOTS[1]: parcel[SLOTS[1]][:-8]}, here)
    assert all(
        (here / name).read_bytes() == (there / name).read_bytes() for name in (AGENT, *SLOTS)
    )
