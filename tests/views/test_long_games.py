"""What changes once a game is long, with the limits brought down to a few steps."""

import base64
import html
import json
import re

import gymnasium as gym
import imageio_ffmpeg
import numpy as np
import pytest

import retrorise as rr
from retrorise.rollout import recording
from retrorise.views import cell


@pytest.fixture(scope="module")
def balancer():
    return rr.load(lambda states: states[:, 2:], task=lambda: gym.make("CartPole-v1"))


def test_large_pictures_are_all_shrunk_in_a_long_game(balancer, monkeypatch):
    whole = rr.play(balancer, max_steps=6)
    monkeypatch.setattr(recording, "FULL_SIZE_BYTES", whole.frames[:3].nbytes)
    assert rr.play(balancer, max_steps=3).frames.shape == (3, 400, 600, 3)
    long = rr.play(balancer, max_steps=6)
    halved = whole.frames.reshape(6, 200, 2, 300, 2, 3).mean((2, 4))
    np.testing.assert_allclose(long.frames, halved, atol=0.5)
    np.testing.assert_array_equal(long.observations, whole.observations)
    np.testing.assert_array_equal(long.observations[1].frame, long.frames[1])


def test_a_consoles_pictures_are_never_shrunk(invaders, monkeypatch):
    monkeypatch.setattr(recording, "FULL_SIZE_BYTES", 0)
    assert rr.play(invaders, max_steps=3).frames.shape == (3, 210, 160, 3)


def test_a_cell_shows_the_opening_of_a_long_game_and_says_so(balancer, monkeypatch, tmp_path):
    episode = rr.play(balancer, max_steps=6)
    game = rr.explain_game(balancer, episode, fill=0, progress=False)
    assert "the first" not in episode._repr_html_()
    monkeypatch.setattr(cell, "MOST_STEPS", 4)
    video, page = episode._repr_html_(), html.unescape(game._repr_html_())
    assert "the first 4 of 6 steps" in video and "the first 4 of 6 steps" in page
    assert "Score 6 in 6 steps" in video

    (tmp_path / "shown.mp4").write_bytes(base64.b64decode(re.search('base64,(.*?)"', video)[1]))
    assert imageio_ffmpeg.count_frames_and_secs(str(tmp_path / "shown.mp4"))[0] == 4
    data = json.loads(re.search('application/json">(.*?)</script>', page)[1])
    assert {len(data[name]) for name in ("actions", "qValues", "frames", "features")} == {4}
    assert all(step < 4 for step, _ in data["moments"])
