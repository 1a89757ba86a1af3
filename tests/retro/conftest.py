import json
import shutil
from contextlib import closing

import pytest
import stable_retro

from retrorise.tasks.retro.console import FRAMES_TO_BOOT
from retrorise.tasks.retro.integration import RAIDERS_FOLDER, installed_games


@pytest.fixture(autouse=True)
def library(tmp_path, monkeypatch):
    monkeypatch.setenv("RETRORISE_HOME", str(tmp_path / "home"))
    return tmp_path / "home" / "roms"


@pytest.fixture
def custom_game(tmp_path):
    """Makes a copy of Raiders as a custom integration, with some of its JSON files replaced."""

    def make(**files):
        folder = tmp_path / "my games" / "Mine-Nes"
        shutil.copytree(RAIDERS_FOLDER, folder, dirs_exist_ok=True)
        for name, content in files.items():
            (folder / f"{name}.json").write_text(json.dumps(content))
        return folder

    return make


@pytest.fixture
def their_env():
    """Opens an integration's folder with stable-retro's own environment, the oracle."""

    def make(folder, **options):
        folder = installed_games().get(folder, folder)
        stable_retro.data.Integrations.clear_custom_paths()
        stable_retro.data.Integrations.add_custom_path(str(folder.parent))
        custom = stable_retro.data.Integrations.CUSTOM_ONLY
        env = stable_retro.make(folder.name, inttype=custom, render_mode=None, **options)
        if env.initial_state is None:
            for _ in range(FRAMES_TO_BOOT - 1):
                env.em.step()
            env.initial_state = env.em.get_state()
        return closing(env)

    return make
