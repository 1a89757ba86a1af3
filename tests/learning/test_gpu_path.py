"""What a GPU would run. Much of it can be checked without one."""

import numpy as np
import pytest
import torch
from probes import finished_run

import retrorise as rr
from retrorise.learning.optimiser import Rotation
from retrorise.learning.replay import Replay

SMALL = {"envs": 2, "warmup_steps": 8, "batch_size": 4, "samples_per_step": 1, "workers": 0}


@pytest.mark.parametrize("shape", [(5,), (1, 6, 7), (3, 6, 7)])
def test_frames_never_leave_their_device(shape):
    """The meta device holds no values, so it refuses any attempt to read them back."""
    frames = torch.empty(2, *shape, dtype=torch.uint8, device="meta")
    replay = Replay(20, 2, frames[0], stack=4)
    for _ in range(15):
        replay.add(np.zeros(2, int), np.zeros(2), np.zeros(2, bool), frames)
    batch = replay.sample(8, 3, 0.99, np.random.default_rng(0))
    assert all(part.is_meta for part in (*batch, replay.newest()))
    assert batch.observations.shape == (8, 4 * shape[0], *shape[1:])
    assert len(shape) == 1 or batch.observations.is_contiguous(memory_format=torch.channels_last)


def test_soap_never_leaves_its_device():
    weights = torch.empty(3, 5, device="meta")
    rotation, weights.grad = Rotation(weights), torch.empty_like(weights)
    rotation.take_gradient(rotation.stride, find_axes=True)
    rotation.move(1e-3)
    assert all(part.is_meta for part in (rotation.stride.grad, *rotation.axes))


@pytest.mark.parametrize("preset", ["default", "large"])
def test_the_loss_compiles_as_one_graph_with_the_same_gradients(preset):
    learner = finished_run("space-invaders", 20, preset, precision="float32", **SMALL).learner
    batch = learner.replay.sample(4, 3, 0.99, np.random.default_rng(0))
    compiled = torch.compile(learner._loss, fullgraph=True, backend="aot_eager")
    weights = list(learner.online.parameters())
    torch.testing.assert_close(
        *(torch.autograd.grad(loss(batch)[0], weights) for loss in (learner._loss, compiled))
    )


def test_a_large_agent_is_saved_and_explained(tmp_path):
    settings = SMALL | {"validation_games": 0, "progress": False}
    trained = rr.train("space-invaders", tmp_path, steps=20, preset="large", **settings)
    game = rr.play(tmp_path, max_steps=3)
    np.testing.assert_allclose(game.q_values, trained.q_values(game.observations), atol=1e-5)
    assert rr.explain(tmp_path, game.observations[2], masks=64, grid=4).maps.shape == (6, 84, 84)


def test_the_large_preset_needs_a_screen(tmp_path):
    with pytest.raises(rr.RetroriseError, match="large preset is for screens"):
        rr.train("cartpole", tmp_path / "run", preset="large")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("preset", ["default", "large"])
def test_an_agent_from_a_gpu_gives_the_same_q_values_on_a_cpu(preset, tmp_path):
    settings = {"steps": 2000, "preset": preset, "device": "cuda", "progress": False}
    agent = rr.train("cartpole-pixels", tmp_path, **settings)
    screens = rr.play(agent).observations
    on_gpu = agent.q_values(screens)
    agent.network.cpu()
    np.testing.assert_allclose(agent.q_values(screens), on_gpu, atol=5e-3)
