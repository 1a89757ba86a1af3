import os

import pytest

import retrorise as rr


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    """No test may touch the user's own runs, ROMs or spare copies."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RETRORISE_HOME", os.fspath(tmp_path_factory.mktemp("home")))
        patch.setenv("XDG_STATE_HOME", os.fspath(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="session")
def cartpole(tmp_path_factory, private_folders):
    return rr.train("cartpole", tmp_path_factory.mktemp("cartpole"), steps=20_000, progress=False)


@pytest.fixture(scope="session")
def lake(tmp_path_factory, private_folders):
    return rr.train("frozen-lake", tmp_path_factory.mktemp("lake"), steps=40_000, progress=False)


@pytest.fixture(scope="session")
def invaders():
    return rr.load("space-invaders")


@pytest.fixture(scope="session")
def invaders_game(invaders):
    return rr.play(invaders, seed=1, max_steps=260)
