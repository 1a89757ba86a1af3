"""Each kind of agent yields an explained video from one command."""

import imageio_ffmpeg
import numpy as np
import pytest
from torch import nn
from typer.testing import CliRunner

import retrorise as rr
from retrorise.cli import app

STEPS = 3


@pytest.mark.parametrize(
    ("agent", "task"),
    [
        ("tensorforce/cartpole/checkpoint", "cartpole"),
        ("tensorforce/cartpole-pixels/numpy", "cartpole-pixels"),
        ("tensorforce/atari-ram/hdf5", "space-invaders-ram"),
        ("tensorforce/atari-screen-layers/numpy", "space-invaders"),
        ("tensorforce/nes-ram/numpy", "nes-raiders-ram"),
        ("tensorforce/nes-screen/hdf5", "nes-raiders"),
        ("sb3/space-invaders", "space-invaders"),
        ("cleanrl/space-invaders", "space-invaders"),
    ],
)
def test_one_command_writes_a_video(saved, tmp_path, agent, task):
    video = tmp_path / "game.mp4"
    options = f"--task {task} --max-steps {STEPS} --masks 32".split()
    run = CliRunner().invoke(app, ["explain", str(saved / agent), *options, "--out", str(video)])
    assert run.exit_code == 0, run.exception
    assert imageio_ffmpeg.count_frames_and_secs(video)[0] >= STEPS


def test_a_module_is_explained_by_what_it_uses(tmp_path):
    module = nn.Linear(4, 2, bias=False)
    module.weight.data[:] = module.weight.new_tensor([[0, 0, 0, -1], [0, 0, 0, 1]])
    agent = rr.load(module, task="cartpole")
    game = rr.explain_game(agent, rr.play(agent, max_steps=10), progress=False)
    assert game.feature_names[0] == "pole angular velocity"
    game.save(tmp_path / "game.mp4")


def test_gradients_pass_through_a_channel_last_agent(saved):
    agent = rr.load(saved / "tensorforce/atari-screen-layers/numpy")
    screen = np.load(saved / "tensorforce/atari-screen-layers/expected.npz")["observations"][0]
    saliency = rr.explain(agent, screen, method="integrated-gradients", quantity="q", fill=0)
    gain = np.subtract(*agent.q_values([screen, 0 * screen]))
    np.testing.assert_allclose(saliency.maps.sum((1, 2)), gain, atol=0.1 * np.abs(gain).max())
