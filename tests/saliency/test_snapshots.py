import numpy as np
import pytest

import retrorise as rr
from retrorise.audit.snapshots import sharpness


def test_sharpness_runs_from_an_even_map_to_one_spot():
    spot = np.zeros((10, 10))
    spot[3, 4] = -2
    assert (sharpness(np.ones((10, 10))), sharpness(spot), sharpness(0 * spot)) == (0.05, 1, 0)


def test_each_stage_is_measured_with_its_own_snapshot(tmp_path):
    small = {"envs": 4, "warmup_steps": 100, "validation_games": 0, "progress": False}
    rr.train("cartpole-pixels", tmp_path / "run", steps=800, **small)
    growth = rr.audit_snapshots(tmp_path / "run", states=2, games=3, progress=False)
    first = min((tmp_path / "run" / "snapshots").iterdir())
    assert growth.steps[[0, -1]].tolist() == [rr.load(first).about["steps"], 800]
    assert growth.scores[0].tolist() == rr.evaluate(first, 3).scores.tolist()
    assert growth.areas.shape == growth.sharpness.shape == (5, 2)
    assert (growth.areas[0] != growth.areas[-1]).all()
    growth.save(tmp_path / "growth.npz")
    np.testing.assert_array_equal(np.load(tmp_path / "growth.npz")["maps"], growth.maps)


def test_an_agent_without_snapshots_or_a_screen_is_refused(invaders, cartpole):
    with pytest.raises(rr.RetroriseError, match="no snapshots"):
        rr.audit_snapshots(invaders, progress=False)
    with pytest.raises(rr.RetroriseError, match="sees a screen"):
        rr.audit_snapshots(cartpole, progress=False)
