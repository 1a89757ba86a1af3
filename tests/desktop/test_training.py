"""A described game goes through the same verbs as any other task."""

import numpy as np
import pytest
from safetensors import safe_open
from support import require_program

import retrorise as rr

QUICK = {"warmup_steps": 8, "progress": False}


@pytest.fixture(autouse=True)
def xvfb():
    require_program("Xvfb")


@pytest.fixture
def probe(probe):
    """Only the actions that do nothing and that gain points."""
    text = probe.path.read_text()
    probe.path.write_text(text[: text.index("wild =")] + text[text.index("[score]") :])
    return probe


def test_free_kick_trains_resumes_and_is_explained_in_pixels(tmp_path):
    rr.train("free-kick", tmp_path / "run", steps=12, **QUICK)
    rr.train("free-kick", tmp_path / "run", steps=20, **QUICK)
    agent = rr.load(tmp_path / "run")
    assert agent.about["steps"] == 20
    with safe_open(tmp_path / "run" / "agent.safetensors", "numpy") as file:
        assert not [name for name in list(file.keys()) if "backbone" in name]
    episode = rr.play(agent, max_steps=2)
    assert episode.frames.shape[1:] == (288, 480, 3)
    maps = rr.explain(agent, episode.observations[0], masks=32).maps
    assert maps.shape == (4, 96, 160) and np.ptp(maps) > 0


def test_a_saved_agent_plays_only_once_its_description_is_named(probe, tmp_path):
    rr.train(probe.path, tmp_path / "run", steps=12, network="conv", **QUICK)
    agent = rr.load(tmp_path / "run")
    with pytest.raises(rr.RetroriseError, match=r'task="probe\.toml"'):
        rr.play(agent)
    assert len(probe.launches()) == 1
    episode = rr.play(rr.load(tmp_path / "run", task=probe.path), max_steps=3)
    assert episode.score == 100 * episode.actions.sum()
    assert len(probe.launches()) == 2


def test_a_run_stopped_by_unreadable_scores_resumes_once_its_description_is_mended(probe, tmp_path):
    good = probe.path.read_text()
    probe.path.write_text(good.replace("[0, 0, 120, 40]", "[100, 0, 100, 40]"))
    with pytest.raises(rr.RetroriseError, match="unreadable"):
        rr.train(probe.path, tmp_path / "run", steps=6, network="conv", **QUICK)
    assert rr.load(tmp_path / "run").about["steps"] == 1
    probe.path.write_text(good)
    assert rr.train(probe.path, tmp_path / "run", progress=False).about["steps"] == 6
