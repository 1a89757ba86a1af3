"""Real processes, really killed."""

import multiprocessing
import os
import signal
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
import victim

import retrorise as rr
from retrorise.learning.curves import read_curves

STEPS = 10_000_000
SETTINGS = {"envs": 8, "warmup_steps": 200, "batch_size": 32, "validation_games": 0}


@pytest.fixture(scope="module")
def processes():
    """Children fork from a server that has PyTorch loaded, so each starts at once."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["retrorise.api", "torch._dynamo"])
    return context


def start(processes, folder, task="cartpole", die_in_write=None, **settings):
    ready = processes.Event()
    arguments = (task, folder, STEPS, SETTINGS | settings, ready, die_in_write)
    child = processes.Process(target=victim.train, args=arguments, daemon=True)
    child.start()
    assert ready.wait(120)
    return child


def test_twenty_kills_each_leave_a_whole_agent_and_one_curve(processes, tmp_path):
    luck = np.random.default_rng(0)
    rr.train("cartpole", tmp_path, steps=500, progress=False, **SETTINGS)
    steps, curve = 500, b""
    for kill in range(20):
        # Every other child kills itself part of the way through writing one of a save's files.
        inside = (int(luck.integers(1, 10)), luck.random()) if kill % 2 else None
        child = start(processes, tmp_path, die_in_write=inside, save_seconds=0.02)
        if not inside:
            time.sleep(luck.uniform(0.05, 0.4))
            os.kill(child.pid, signal.SIGKILL)
        child.join(120)
        assert child.exitcode == -signal.SIGKILL

        agent = rr.load(tmp_path)
        assert agent.q_values(np.zeros((1, 4))).shape == (1, 2)
        assert agent.about["steps"] >= steps
        steps, earlier, curve = (
            agent.about["steps"],
            curve,
            (tmp_path / "episodes.csv").read_bytes(),
        )
        assert curve.startswith(earlier)
        assert (np.diff(np.loadtxt(curve.splitlines()[1:], delimiter=",")[:, 0]) > 0).all()
    assert steps > 500
    assert (
        rr.train("cartpole", tmp_path, steps=steps + 900, progress=False).about["steps"]
        == steps + 900
    )
    assert read_curves([tmp_path])[0].step[-1] <= steps + 900
    assert not list(tmp_path.rglob(".draft*"))


def test_a_second_process_is_refused_and_sigterm_saves(processes, tmp_path):
    child = start(processes, tmp_path)
    with pytest.raises(rr.RetroriseError, match="Another process"):
        rr.train("cartpole", tmp_path, steps=STEPS, progress=False)
    assert not (tmp_path / "agent.safetensors").exists()
    child.terminate()
    child.join(120)
    assert child.exitcode == -signal.SIGTERM
    assert rr.load(tmp_path).about["steps"] > 0


def test_no_emulator_outlives_a_killed_run(processes, tmp_path):
    child = start(processes, Path(tmp_path), "space-invaders-ram", workers=1)
    workers = psutil.Process(child.pid).children()
    assert workers
    child.kill()
    child.join(120)
    _, alive = psutil.wait_procs(workers, timeout=10)
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)
