import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from retrorise.learning.replay import Replay
from retrorise.tasks.games import RESET

DISCOUNT = 0.9


def fill(replay, games, rows, shape, luck):
    """Play at random. Each frame is filled with its own number; return the episodes as lists."""
    episodes, playing, number = [], [None] * games, 0
    for row in range(rows):
        orders, frames = np.full(games, RESET), np.zeros((games, *shape), np.float32)
        rewards, terminal = np.zeros(games), np.zeros(games, bool)
        for game in range(games):
            number += 1
            frames[game] = number
            if playing[game] is None:
                episodes.append(episode := {"frames": [number], "steps": [], "first_row": row})
                playing[game] = episode
                continue
            orders[game], rewards[game] = luck.integers(4), luck.normal()
            terminal[game] = luck.random() < 0.15  # with no reset after it, this is a lost life
            playing[game]["frames"].append(number)
            playing[game]["steps"].append((orders[game], rewards[game], terminal[game]))
            if luck.random() < 0.2:
                playing[game] = None
        replay.add(orders, rewards, terminal, torch.from_numpy(frames))
    return episodes


def naive_transitions(episodes, stack, n_step, first_row):
    transitions = {}
    for episode in episodes:
        padded = episode["frames"][:1] * (stack - 1) + episode["frames"]
        for t, (action, _, _) in enumerate(episode["steps"]):
            total, discount, taken = 0, 1, 0
            for _, reward, terminal in episode["steps"][t : t + n_step]:
                total, discount, taken = total + discount * reward, discount * DISCOUNT, taken + 1
                if terminal:
                    discount = 0
                    break
            if episode["first_row"] + t >= first_row:
                after = padded[t + taken : t + taken + stack]
                transitions[padded[t + stack - 1]] = (
                    padded[t : t + stack],
                    action,
                    total,
                    discount,
                    after,
                )
    return transitions


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    games=st.integers(1, 4),
    size=st.integers(4, 40),
    rows=st.integers(2, 60),
    stack=st.integers(1, 4),
    n_step=st.integers(1, 12),
    shape=st.sampled_from([(1,), (1, 2, 3), (3, 2, 3)]),
    seed=st.integers(0, 2**32),
)
def test_replay_agrees_with_a_naive_list(games, size, rows, stack, n_step, shape, seed):
    luck = np.random.default_rng(seed)
    replay = Replay(size, games, torch.zeros(shape), stack)
    episodes = fill(replay, games, rows, shape, luck)
    overwritten = rows - len(replay.frames)
    first_row = overwritten + stack - 1 if overwritten > 0 else 0
    expected = naive_transitions(episodes, stack, n_step, first_row)

    restored = Replay(size, games, torch.zeros(shape), stack)
    restored.restore(replay.state())
    seen = set()
    for observation, action, total, discount, after in zip(
        *map(torch.Tensor.numpy, restored.sample(700, n_step, DISCOUNT, luck)), strict=True
    ):
        assert observation.shape == (stack * shape[0], *shape[1:])
        numbers, later = (x.reshape(stack, -1)[:, -1].tolist() for x in (observation, after))
        wanted = expected[numbers[-1]]
        assert (numbers, action, later) == (wanted[0], wanted[1], wanted[4])
        assert abs(total - wanted[2]) < 1e-4 and abs(discount - wanted[3]) < 1e-6
        seen.add(numbers[-1])
    assert seen == set(expected)


def test_an_atari_step_takes_about_seven_kilobytes():
    replay = Replay(100_000, 64, torch.zeros((1, 84, 84), dtype=torch.uint8), stack=4)
    stored = sum(value.nbytes for value in vars(replay).values() if hasattr(value, "nbytes"))
    assert stored / 100_000 == pytest.approx(7_100, rel=0.01)
