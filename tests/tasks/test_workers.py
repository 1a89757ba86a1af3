import numpy as np
import psutil
import pytest

import retrorise as rr
from retrorise.tasks.catalogue import find_task
from retrorise.tasks.games import RESET, WAIT
from retrorise.tasks.workers import WorkerGames


def test_workers_play_the_same_games_and_leave_nothing_behind():
    task, luck = find_task("space-invaders"), np.random.default_rng(0)
    before = set(psutil.Process().children())
    with task.games([1, 2, 3]) as here, WorkerGames(task, [1, 2, 3], workers=2) as there:
        for orders in [np.full(3, RESET), np.full(3, WAIT), *luck.integers(6, size=(80, 3))]:
            for mine, theirs in zip(here.step(orders), there.step(orders), strict=True):
                np.testing.assert_array_equal(mine, theirs)
        np.testing.assert_array_equal(here.picture(), there.picture())
    assert set(psutil.Process().children()) == before


def test_a_dead_worker_is_an_error():
    before = set(psutil.Process().children())
    with WorkerGames(find_task("space-invaders-ram"), [1], workers=1) as games:
        games.step(np.array([RESET]))
        (worker,) = set(psutil.Process().children()) - before
        worker.kill()
        with pytest.raises(rr.RetroriseError, match="died"):
            games.step(np.array([0]))


def test_a_workers_error_reaches_the_user():
    task = find_task("space-invaders", rom="space_invader")
    with WorkerGames(task, [1], 1) as games, pytest.raises(rr.RetroriseError, match="Did you mean"):
        games.step(np.array([RESET]))
