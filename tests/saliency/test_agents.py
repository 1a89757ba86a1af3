import numpy as np
import pytest
from probes import new_run

import retrorise as rr
from retrorise.audit.randomisation import similarity
from retrorise.saliency.methods import METHODS


def test_two_seeds_agree_on_a_real_agent(invaders, invaders_game):
    screen = invaders_game.observations[200]
    first, second = (rr.explain(invaders, screen, seed=seed) for seed in (0, 1))
    assert first.action == invaders_game.actions[200]
    assert first.maps.shape == first.stderr.shape == (6, 84, 84)
    assert similarity(first.maps[first.action], second.maps[first.action], screen.any(0)) > 0.9
    np.testing.assert_array_equal(first.frame, invaders_game.frames[200])


def test_the_quick_path_gives_the_map_of_the_plain_one(invaders, invaders_game):
    screen = invaders_game.observations[200]
    quick, plain = (rr.explain(q, screen, masks=1024) for q in (invaders, invaders.q_values))
    assert np.corrcoef(quick.maps.ravel(), plain.maps.ravel())[0, 1] > 0.995
    np.testing.assert_allclose(quick.q_values, plain.q_values, atol=1e-5)


@pytest.mark.parametrize("first_layer", [(4, 8, 4), (4, 3, 1), (4, 5, 3)])
@pytest.mark.parametrize("differences", [False, True])
def test_the_shortcut_is_exact_in_float32(first_layer, differences, monkeypatch):
    monkeypatch.setattr("retrorise.explanation.q_functions.fast_bfloat16", lambda _: False)
    settings = {"convolutions": [first_layer], "differences": differences, "lanes": 2}
    agent = new_run("cartpole-pixels", 1, **settings).agent()
    screen = np.random.default_rng(0).integers(256, size=(4, 32, 120))
    options = {"masks": 64, "grid": (5, 11), "fill": "blur", "quantity": "q"}
    short, plain = (rr.explain(q, screen, **options) for q in (agent, agent.q_values))
    np.testing.assert_allclose(short.maps, plain.maps, atol=1e-3 * np.abs(plain.maps).max())


@pytest.mark.parametrize("method", METHODS)
def test_every_method_draws_a_real_agent(method, invaders, invaders_game):
    found = rr.explain(invaders, invaders_game.observations[200], method=method)
    assert found.maps.shape == (6, 84, 84) and found.maps[found.action].any()
    assert f"Why {invaders.action_names[found.action]}?" in found.figure().get_suptitle()


def test_why_left_rather_than_right(invaders, invaders_game):
    screen = invaders_game.observations[200]
    plain = rr.explain(invaders, screen, masks=256)
    contrast = rr.explain(invaders, screen, masks=256, action="left", rather_than="RIGHT")
    np.testing.assert_allclose(contrast.maps[3], plain.maps[3] - plain.maps[2], atol=1e-7)
    assert "Why LEFT rather than RIGHT?" in contrast.figure().get_suptitle()


def test_cartpole_leans_on_the_pole(cartpole):
    found = rr.explain(cartpole, [0, 0, 0.1, 1.0])
    assert found.action_names[found.action] == "RIGHT"
    assert found.feature_names[found.maps[found.action].argmax()].startswith("pole")


def test_ram_is_explained_by_named_byte():
    agent = rr.load("space-invaders-ram")
    found = rr.explain(agent, rr.play(agent, max_steps=200).observations[-1])
    assert found.maps.shape == (6, 128)
    assert found.feature_names[28] == "28: cannon's x"
    assert found.significant(found.action).any()


def test_a_table_shows_its_policy_on_the_lake(lake):
    policy = rr.explain(lake, 14)
    assert policy.action_names[policy.action] == "RIGHT"
    tiles = [text.get_text() for text in policy.figure().axes[0].texts]
    assert (tiles[5], tiles[14], tiles[15]) == ("hole", "→\n1.00", "goal")


def test_arrays_are_saved_without_pickles(cartpole, tmp_path):
    found = rr.explain(cartpole, np.zeros(4))
    found.save(tmp_path / "map.npz")
    saved = np.load(tmp_path / "map.npz", allow_pickle=False)
    np.testing.assert_array_equal(saved["maps"], found.maps)
    assert saved["action_names"].tolist() == ["LEFT", "RIGHT"]
