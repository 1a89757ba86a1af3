import errno
import logging
import os
import signal
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from probes import Probe, finished_run, new_run

import retrorise as rr
from retrorise.agents.archive import pack, unpack
from retrorise.learning import dqn, training
from retrorise.learning.curves import read_curves
from retrorise.learning.folder import RunFolder
from retrorise.learning.run import Run

SMALL = {"envs": 8, "warmup_steps": 200, "batch_size": 32, "validation_games": 0}


def train(out, steps=2000, task="cartpole", **changes):
    return rr.train(task, out, steps=steps, **SMALL | {"progress": False} | changes)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def newest_slot(folder):
    return max(folder.glob("resume/*"), key=lambda p: unpack(p).header["run"]["counters"]["saves"])


@pytest.fixture
def every_step_reported(monkeypatch):
    monkeypatch.setattr(training, "SECONDS_PER_REPORT", 0)


@pytest.mark.parametrize("optimiser", ["adam", "soap"])
@pytest.mark.parametrize("task", ["cartpole", "cartpole-pixels"])
def test_a_restored_learner_goes_on_exactly(task, optimiser, tmp_path):
    run = finished_run(task, 600, optimiser=optimiser, **SMALL)
    (tmp_path / "save").write_bytes(pack(run.state(run.agent())))
    restored = Run(run.plan, unpack(tmp_path / "save"))
    assert (restored.counters, restored.epsilon) == (run.counters, run.epsilon)
    for one in (run, restored):
        one.learner.optimiser.rate = 1e-3
        one.learner.samples_owed += 3 * 32
        one.learner.practise()
    mine, theirs = run.learner.state(), restored.learner.state()
    assert mine.keys() == theirs.keys()
    for name in mine:
        np.testing.assert_array_equal(mine[name], theirs[name], name)


def test_a_replay_too_large_to_save_is_refilled_before_updates(monkeypatch):
    monkeypatch.setattr(dqn, "LARGEST_SAVED_REPLAY", 0)
    run = finished_run("cartpole", 3000, replay_size=4000, **SMALL)
    resumed = Run(
        new_run("cartpole", 10_000, replay_size=4000, **SMALL).plan, run.state(run.agent())
    )
    for _ in resumed.train():
        assert resumed.epsilon == pytest.approx(0.01)  # by the loaded policy, not at random
        if resumed.counters.steps < 3000 + 2700:
            assert resumed.learner.updates == run.learner.updates
    assert resumed.learner.updates == pytest.approx((10_000 - 200) * 4 / 32, abs=3)  # caught up


def test_a_finished_run_just_loads_and_a_larger_budget_extends_it(tmp_path):
    train(tmp_path)
    before, curve = files(tmp_path), (tmp_path / "episodes.csv").read_bytes()
    assert train(tmp_path).about["steps"] == train(tmp_path, 1000).about["steps"] == 2000
    assert rr.train("cartpole", tmp_path).about["steps"] == 2000
    assert files(tmp_path) == before
    assert train(tmp_path, 3000).about["steps"] == 3000
    assert (tmp_path / "episodes.csv").read_bytes().startswith(curve)
    (whole,) = read_curves([tmp_path])
    assert whole.step[-1] > 2000
    assert (np.diff(whole.step) > 0).all() and (np.diff(whole.seconds) >= 0).all()


def test_a_curve_that_the_user_resaved_is_left_alone(tmp_path):
    train(tmp_path)
    curve = tmp_path / "episodes.csv"
    curve.write_text(resaved := curve.read_text().replace(",", ";"))
    train(tmp_path)
    assert curve.read_text() == resaved


def test_a_setting_of_the_task_that_is_left_out_keeps_its_saved_value(tmp_path):
    train(tmp_path, 100, stack=3)
    agent = train(tmp_path, 200)
    assert (agent.about["steps"], agent.task.stack) == (200, 3)


def test_a_changed_setting_is_applied_or_refused_by_name(tmp_path):
    train(tmp_path)
    before = files(tmp_path)
    for change in (
        {"discount": 0.5},
        {"seed": 3},
        {"preset": "classic"},
        {"task": "cartpole-table"},
        {"stack": 2},
    ):
        with pytest.raises(rr.RetroriseError, match=f"{next(iter(change))}=.*cannot change"):
            train(tmp_path, 4000, **change)
    with pytest.raises(rr.RetroriseError, match=r"learning_rate=.*larger budget"):
        train(tmp_path, learning_rate=1e-4)
    assert files(tmp_path) == before
    assert train(tmp_path, 2500, learning_rate=1e-4).about["settings"]["learning_rate"] == 1e-4


def test_different_calls_get_different_default_folders():
    calls = [{}, {"seed": 1}, {"preset": "classic"}, {"discount": 0.9}, {}]
    folders = [rr.train("frozen-lake", steps=50, progress=False, **call).folder for call in calls]
    assert len(set(folders)) == 4 and folders[0] == folders[-1]
    assert set(map(str, folders)) <= set(rr.saved_agents())


def test_two_of_a_users_environments_never_share_a_default_folder():
    def folder(make):
        return rr.train(make, steps=20, progress=False, validation_games=0).folder

    def lake(slippery):
        return lambda: gym.make("FrozenLake-v1", is_slippery=slippery)

    assert folder(lake(True)) == folder(lake(True)) != folder(lake(False))
    pays, fines = (lambda *_: (0, 1, True, False)), (lambda *_: (0, -1, True, False))
    assert (
        len({folder(lambda rule=rule: Probe(rule, discrete=True)) for rule in (pays, fines)}) == 2
    )


def test_ctrl_c_saves_first(tmp_path, every_step_reported):
    reached, handler = [], signal.getsignal(signal.SIGINT)

    def interrupt(progress):
        reached.append(progress.steps)
        if progress.steps >= 600:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, 100_000, progress=interrupt)
    assert reached[-1] <= rr.load(tmp_path).about["steps"] <= reached[-1] + 8
    assert signal.getsignal(signal.SIGINT) is handler


def test_a_game_that_crashes_loses_nothing(tmp_path):
    played = []

    def rule(state, action):
        played.append(1 / (len(played) < 500))
        return 0, 1, True, False

    with pytest.raises(ZeroDivisionError):
        train(tmp_path, 100_000, task=lambda: Probe(rule))
    assert rr.load(tmp_path).about["steps"] >= 500 - 8


DAMAGE = {
    "missing": lambda path: path.unlink(),
    "empty": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-1000]),
    "altered": lambda path: path.write_bytes(
        path.read_bytes()[:-9] + b"\x01\x02\x03\x04\x05\x06\x07\x08\x09"
    ),
    "header altered": lambda path: path.write_bytes(path.read_bytes().replace(b"LEFT", b"LIFT")),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_save_gives_way_to_the_one_before(damage, tmp_path, caplog):
    train(tmp_path)
    DAMAGE[damage](newest_slot(tmp_path))
    starts = []
    with caplog.at_level(logging.WARNING):
        assert (
            train(tmp_path, 3000, progress=lambda p: starts.append(p.steps)).about["steps"] == 3000
        )
    assert starts[0] >= 1750
    assert "Using the newest whole save" in caplog.text


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_agent_file_is_read_from_the_saves_and_mended(damage, tmp_path, caplog):
    state = np.ones((1, 4))
    q_values, whole = train(tmp_path).q_values(state), files(tmp_path)
    DAMAGE[damage](tmp_path / "agent.safetensors")
    np.testing.assert_array_equal(rr.load(tmp_path).q_values(state), q_values)
    assert "Using the copy" in caplog.text
    train(tmp_path)
    assert unpack(tmp_path / "agent.safetensors").header["about"]["steps"] == 2000
    assert files(tmp_path).keys() == whole.keys()


def test_an_agent_file_that_missed_its_last_upload_gives_way_to_the_saves(tmp_path, caplog):
    train(tmp_path)
    stale = (tmp_path / "agent.safetensors").read_bytes()
    train(tmp_path, 3000)
    (tmp_path / "agent.safetensors").write_bytes(stale)
    assert rr.load(tmp_path).about["steps"] == 3000
    assert "older than" in caplog.text


def test_an_agent_with_no_saves_is_never_overwritten(tmp_path):
    train(tmp_path)
    for slot in tmp_path.glob("resume/*"):
        slot.unlink()
    before = files(tmp_path)
    with pytest.raises(rr.RetroriseError, match="no whole save"):
        train(tmp_path, 3000)
    assert files(tmp_path) == before


def test_a_shipped_agent_is_never_overwritten(invaders):
    with pytest.raises(rr.RetroriseError, match="shipped"):
        rr.train("space-invaders", invaders.folder)


@pytest.fixture
def outage(monkeypatch):
    """While `outage["errno"]` is set, writing under `outage["folder"]` fails with it."""
    state, real_open = {"errno": None}, Path.open

    def failing_open(path, mode="r", *args, **kwargs):
        if state["errno"] and "w" in mode and path.is_relative_to(state["folder"]):
            raise OSError(state["errno"], os.strerror(state["errno"]))
        return real_open(path, mode, *args, **kwargs)

    monkeypatch.setattr(Path, "open", failing_open)
    return state


@pytest.mark.parametrize("number", [errno.EIO, errno.ENOSPC, errno.ENOTCONN])
def test_training_outlives_a_failing_folder(number, tmp_path, outage, every_step_reported, caplog):
    def weather(progress):
        outage.update(folder=tmp_path, errno=number if 600 < progress.steps < 1400 else None)

    train(tmp_path, progress=weather)
    assert os.strerror(number) in caplog.text and "works again" in caplog.text
    assert len(list(tmp_path.glob("snapshots/*"))) == 7
    assert not RunFolder(tmp_path).spare.exists()


def test_a_run_that_ends_in_an_outage_is_found_again(tmp_path, outage, every_step_reported):
    train(tmp_path, progress=lambda p: outage.update(folder=tmp_path, errno=5 * (p.steps > 600)))
    assert unpack(tmp_path / "agent.safetensors").header["about"]["steps"] < 1000
    assert rr.load(tmp_path).about["steps"] == 2000
    outage["errno"] = None
    train(tmp_path)
    assert unpack(tmp_path / "agent.safetensors").header["about"]["steps"] == 2000
    assert len(list(tmp_path.glob("snapshots/*"))) == 7
    assert not RunFolder(tmp_path).spare.exists()


def test_a_mount_that_vanishes_is_not_silently_replaced(tmp_path, every_step_reported, caplog):
    def unmount(progress):
        if progress.steps > 600 and not (tmp_path / "gone").exists():
            (tmp_path / "drive").rename(tmp_path / "gone")

    train(tmp_path / "drive" / "run", progress=unmount)
    assert "Cannot save" in caplog.text
    assert not (tmp_path / "drive").exists()
    (tmp_path / "gone").rename(tmp_path / "drive")
    assert rr.load(tmp_path / "drive" / "run").about["steps"] == 2000


def test_a_hundred_saves_leave_a_bounded_folder(tmp_path):
    train(tmp_path, 1000, save_seconds=0)
    save = newest_slot(tmp_path)
    assert unpack(save).header["run"]["counters"]["saves"] > 100
    assert len(files(tmp_path)) == 3 + 7 + 2
    assert sum(map(len, files(tmp_path).values())) < 5 * save.stat().st_size


def test_divergence_stops_the_run_and_keeps_the_last_good_agent(tmp_path):
    good = train(tmp_path).q_values(np.ones((1, 4)))
    with pytest.raises(rr.RetroriseError, match=r"diverged.*learning_rate.*last good agent"):
        train(tmp_path, 50_000, learning_rate=1e12)
    np.testing.assert_array_equal(rr.load(tmp_path).q_values(np.ones((1, 4))), good)
