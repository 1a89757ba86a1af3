import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import retrorise as rr
from retrorise.cli import main


@pytest.fixture
def retrorise(monkeypatch, capsys, tmp_path):
    """Run a command in a scratch folder, and return what it printed or its error."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["retrorise", *line.split()])
        with pytest.raises(SystemExit) as ending:
            main()
        printed = capsys.readouterr()
        run.progress = printed.err
        return ending.value.code or printed.out

    return run


def test_the_main_job_end_to_end(retrorise, tmp_path):
    command = (
        "train cartpole --out run --steps 3000 --seed 2 --set hidden=32,32 --set Learning-Rate=2e-3"
    )
    assert retrorise(command) == "Saved in run\n"
    assert all(word in retrorise.progress for word in ("score", "steps/s", "left", "100%"))
    settings = rr.load("run").about["settings"]
    assert (settings["hidden"], settings["learning_rate"]) == ([32, 32], 2e-3)

    result = json.loads(retrorise("evaluate run --episodes 4 --seed 1 --json"))
    assert result["scores"] == rr.evaluate("run", 4, 1).scores.tolist()
    assert result["mean"] == np.mean(result["scores"])
    assert f"score {result['scores'][0]:g}" in retrorise("play run --seed 1 --out out/game.gif")
    retrorise("plot run --out out/curve.png --against time")
    retrorise("explain run --step 3 --out out/why.png --action left --rather-than right")
    retrorise("explain run --step 3 --out out/why.npz")
    retrorise("explain run --max-steps 4 --out out/why.html")
    assert "brightness" in retrorise(
        "audit run --states 2 --games 0 --method sarfa --out out/audit.png"
    )
    assert np.load("out/why.npz")["observation"].tolist() == rr.play("run").observations[3].tolist()
    assert len(list((tmp_path / "out").iterdir())) == 6


def test_the_demo_writes_a_curve_a_video_and_a_picture(retrorise, tmp_path, monkeypatch):
    from retrorise.learning.presets import CONSOLE_SCREEN

    monkeypatch.setitem(CONSOLE_SCREEN, "envs", 1)
    monkeypatch.setitem(CONSOLE_SCREEN, "validation_games", 0)
    monkeypatch.setattr("retrorise.cli.DEMO_GAME_STEPS", 5)
    assert "Mean score" in retrorise("demo --minutes 0.1")
    assert min(Image.open(f"demo/{name}.png").width for name in ("curve", "saliency")) > 500
    assert (tmp_path / "demo/game.mp4").stat().st_size > 1000


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train cartpole --set gamma", "KEY=VALUE"),
        ("train cartpole --observe ram", "observe"),
        ("play nobody --out game.avi", "must end in .mp4, .gif"),
        ("explain space-invaders --step 50 --max-steps 9", "the last is step 8"),
        ("explain space-invaders --step 5 --out game.mp4", "single picture"),
        ("plot nowhere", "no run 'nowhere'"),
    ],
)
def test_an_error_is_one_message(retrorise, line, message):
    assert message in retrorise(line)


def test_a_real_process_fails_without_a_traceback():
    ended = subprocess.run(
        [sys.executable, "-m", "retrorise", "train", "cartpol"], capture_output=True, text=True
    )
    assert ended.returncode == 1
    assert ended.stderr == "Error: There is no task 'cartpol'. Did you mean 'cartpole'?\n"


def test_plotting_does_without_pytorch(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "retrorise", "plot", "cartpole"]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert (tmp_path / "curves.png").is_file()
    assert " torch" not in ended.stderr


def test_listing_tasks_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "retrorise", "tasks"]
    ended = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "space-invaders-ram" in ended.stdout
    assert not any(heavy in ended.stderr for heavy in ("torch", "numpy", "gymnasium"))
