import sys
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
from probes import Probe

import retrorise as rr
from retrorise import memory, paths


@pytest.mark.parametrize(
    ("task", "arguments", "message"),
    [
        ("space-invader", {}, "Did you mean 'space-invaders'"),
        ("CartPole-v9", {}, "Did you mean 'CartPole-v"),
        ("cartpole", {"learning_rat": 1}, "Did you mean 'learning_rate'"),
        ("cartpole", {"minute": 1}, "Did you mean 'minutes'"),
        ("cartpole", {"learning_rate": "fast"}, "learning_rate: Input should be a valid number"),
        ("cartpole", {"discount": 2}, "discount: .*less than or equal to 1"),
        ("cartpole", {"preset": "clasic"}, "Did you mean 'classic'"),
        ("cartpole", {"steps": 0}, "steps must be"),
        ("cartpole", {"minutes": float("nan")}, "minutes must be"),
        ("cartpole", {"steps": 9, "minutes": 1}, "not both"),
        ("cartpole", {"seed": -1}, "seed must be"),
        ("cartpole", {"sticky": 0}, "no setting for cartpole called 'sticky'"),
        ("cartpole", {"network": "conv"}, "needs a task with a screen"),
        ("cartpole", {"learner": "table"}, "bins and limits"),
        ("frozen-lake", {"batch_size": 8}, "no setting for a table called 'batch_size'"),
        ("space-invaders", {"replay_size": 10**9}, r"replay of 1,000,000,000 steps needs 7,0\d\d"),
        (gym.make("CartPole-v1"), {}, "pass a function"),
        (lambda: Probe(lambda *_: (0, np.nan, True, False)), {}, "NaN"),
    ],
)
def test_a_bad_call_to_train_names_its_fault(task, arguments, message, tmp_path):
    with pytest.raises(rr.RetroriseError, match=message):
        rr.train(task, tmp_path / "run", progress=False, **arguments)
    assert not list(tmp_path.rglob("*.safetensors"))


def test_an_unwritable_output_is_refused_before_the_work(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(rr.RetroriseError, match=r"Cannot write in .*file"):
        rr.train("cartpole", tmp_path / "file" / "run", progress=pytest.fail)


def test_a_misspelt_agent_gets_a_suggestion(lake):
    with pytest.raises(rr.RetroriseError, match="Did you mean 'space-invaders'"):
        rr.load("space-invadrs")
    with pytest.raises(rr.RetroriseError, match=f"Did you mean '{lake.folder}'"):
        rr.load(f"{lake.folder}x")


def test_a_wrong_shape_gets_both_shapes(invaders, lake):
    with pytest.raises(rr.RetroriseError, match=r"\(n, 4, 84, 84\).*\(4, 84, 84\)"):
        invaders.q_values(np.zeros((4, 84, 84)))
    with pytest.raises(rr.RetroriseError, match=r"\(4, 84, 84\).*\(210, 160, 3\)"):
        rr.explain(invaders, np.zeros((210, 160, 3)))
    with pytest.raises(rr.RetroriseError, match=r"\(4, 84, 84\).*\(4,\)"):
        rr.load(invaders, task="cartpole")
    with pytest.raises(rr.RetroriseError, match="0 to 15"):
        lake.q_values([-1])


def test_a_step_past_the_end_names_the_last(cartpole):
    with pytest.raises(rr.RetroriseError, match="no step 9: the last is step 4"):
        rr.play(cartpole, max_steps=5).observations[9]


def test_a_missing_extra_gives_the_install_command(cartpole, monkeypatch):
    monkeypatch.setitem(sys.modules, "captum.attr", None)
    with pytest.raises(rr.RetroriseError, match=r'pip install "\.\[gradients\]"'):
        rr.explain(cartpole, np.zeros(4), method="integrated-gradients")


def test_a_containers_limit_refuses_a_replay_and_a_recording(invaders, tmp_path, monkeypatch):
    (limit := tmp_path / "memory.max").write_text(
        f"{memory.psutil.Process().memory_info().rss + 10**9}\n"
    )
    monkeypatch.setattr(memory, "CGROUP_LIMITS", [limit])
    with pytest.raises(rr.RetroriseError, match="Lower replay_size"):
        rr.train("space-invaders", tmp_path / "run", replay_size=300_000, progress=pytest.fail)
    with pytest.raises(rr.RetroriseError, match=r"Recording 20,000 steps needs 2\.58 GB"):
        rr.play(invaders, max_steps=20_000)
    limit.write_text("max\n")
    assert memory.available_bytes() > 0


def test_a_game_of_unknown_length_stops_before_memory_runs_out(invaders, monkeypatch):
    monkeypatch.setattr("retrorise.rollout.episode.available_bytes", lambda: 5_000_000)
    with pytest.raises(rr.RetroriseError, match="Set max_steps below"):
        rr.play(invaders)


def test_in_colab_runs_go_to_drive(tmp_path, monkeypatch):
    monkeypatch.delenv("RETRORISE_HOME")
    monkeypatch.setenv("COLAB_RELEASE_TAG", "release")
    monkeypatch.setattr(paths, "DRIVE", tmp_path)
    with pytest.raises(rr.RetroriseError, match="Drive is not mounted"):
        rr.train("frozen-lake", steps=50, progress=False)
    drive = SimpleNamespace(mount=lambda _: (tmp_path / "MyDrive").mkdir())
    monkeypatch.setitem(sys.modules, "google.colab", SimpleNamespace(drive=drive))
    agent = rr.train("frozen-lake", steps=50, progress=False)
    assert agent.folder == tmp_path / "MyDrive/retrorise/models/frozen-lake"
