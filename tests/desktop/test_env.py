"""The environment, through a real display, real key events and real OCR."""

import re

import numpy as np
import psutil
import pytest
from gymnasium.utils.env_checker import check_env
from PIL import Image
from support import require_program

from retrorise.errors import RetroriseError
from retrorise.tasks.desktop import DESCRIPTIONS, NAMED, check, from_file
from retrorise.views.desktop import draw_check

NOTHING, GAIN, WILD, HIDE, ASK, LOSE, CRASH, CHORD = range(8)


@pytest.fixture(autouse=True)
def xvfb():
    require_program("Xvfb")


def test_a_game_is_seen_played_answered_and_restarted(probe):
    with from_file(probe.path).make_env() as env:
        frame, info = env.reset()
        assert info == {"score": 0}
        assert frame in env.observation_space
        assert (frame[:, :, :20].T == (255, 0, 0)).all() and not frame[:, :, 20:].any()
        assert env.render().shape == (40, 200, 3)

        assert env.step(GAIN)[1:] == (100, False, False, {"score": 100})
        assert env.step(ASK)[1:] == (0, False, False, {"score": 100})
        assert env.step(CHORD)[1] == 0
        assert env.step(LOSE)[1:4] == (0, True, False)
        assert env.reset()[1] == {"score": 0}
        assert env.step(GAIN)[1] == 100
    downs = [line.removeprefix("down ") for line in probe.key_events() if line.startswith("down")]
    assert downs == ["u", "q", "y", "left", "a", "o", "r", "u"]
    assert probe.key_events()[6:10] == ["down left", "down a", "up a", "up left"]


def test_a_bad_score_is_no_reward_and_many_stop_the_run_with_a_picture(probe):
    with from_file(probe.path).make_env() as env:
        env.reset()
        assert env.step(HIDE)[1:] == (0, False, False, {"score": None})
        assert env.step(HIDE)[1:] == (0, False, False, {"score": 0})
        assert [env.step(action)[1] for action in (WILD, NOTHING)] == [0, 0]
        with pytest.raises(RetroriseError, match=r"3 times in a row.*'987600'") as refusal:
            env.step(NOTHING)
        saved = Image.open(re.search(r"in (\S+\.png)", str(refusal.value))[1])
        assert np.array_equal(saved, env.screenshot[:40, :120])


def test_a_game_is_paused_between_steps_and_cut_off_at_max_steps(probe, eventually):
    probe.describe(top='pause = { keys = "p", hold = 0, wait = 0.05 }', episode="max_steps = 2")
    with from_file(probe.path).make_env() as env:
        env.reset()
        assert [env.step(GAIN)[3] for _ in range(2)] == [False, True]
        env.reset()
        eventually(lambda: len(probe.key_events()) == 20)
    assert "".join(line[-1] for line in probe.key_events()[::2]) == "p" + "pup" * 2 + "prp"


def test_relaunching_ends_the_old_game_and_passes_on_the_seed(probe):
    probe.describe(episode="relaunch = true", argument='"{seed}"')
    with from_file(probe.path).make_env() as env:
        for seed in (5, None, 5):
            env.reset(seed=seed)
        pids, _, seeds = zip(*probe.launches(), strict=True)
        assert [psutil.pid_exists(int(pid)) for pid in pids] == [False, False, True]
    assert seeds[0] == seeds[2] != seeds[1]


def test_a_crash_is_reported_in_the_games_own_words(probe):
    with from_file(probe.path).make_env() as env:
        env.reset()
        with pytest.raises(RetroriseError, match=r"(?s)status 1.*the probe crashed"):
            env.step(CRASH)


def test_a_prompt_that_will_not_go_stops_the_run(probe):
    with from_file(probe.describe(answer="n", answer_wait=0)).make_env() as env:
        env.reset()
        with pytest.raises(RetroriseError, match="'continue' is still there"):
            env.step(ASK)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"{python}"', '"no-such-game"', "Cannot run no-such-game"),
        ("[0, 0, 120, 40]", "[0, 0, 201, 40]", r"score.region \[0, 0, 201, 40\].*200×120"),
        ("[320, 200]", "[100, 100]", "Raise launch.display_size"),
        ('"Probe"\npatience = 30', '"Prob"\npatience = 3', r"'Prob'.*windows are \['Probe'\]"),
    ],
)
def test_a_description_that_does_not_match_its_game_says_how(probe, old, new, message):
    probe.path.write_text(probe.path.read_text().replace(old, new))
    with from_file(probe.path).make_env() as env, pytest.raises(RetroriseError, match=message):
        env.reset()


def test_check_reports_and_draws_each_region_even_one_that_does_not_fit(probe, tmp_path):
    text = probe.path.read_text()
    probe.path.write_text(text.replace("[0, 40, 200, 40]", "[0, 40, 300, 40]", 1))
    result = check(probe.path)
    window, screen, score, question, over = str(result).splitlines()
    assert "200×120" in window and "40×36" in screen and score.endswith("score 0")
    assert "does not fit" in question and "is not shown" in over
    assert probe.key_events() == []
    draw_check(result, tmp_path / "check.png")
    colours = {tuple(pixel) for pixel in np.array(Image.open(tmp_path / "check.png"))[400, :, :3]}
    assert (0, 191, 255) in colours or (255, 0, 255) in colours  # a region's outline


def test_free_kick_is_an_ordinary_gymnasium_environment():
    with NAMED["free-kick"].make_env() as env:
        check_env(env, skip_render_check=True, skip_close_check=True)


def test_xgalaga_starts_and_its_points_are_the_rewards(monkeypatch, tmp_path):
    require_program("xgalaga")
    monkeypatch.setenv("HOME", str(tmp_path))
    with from_file(DESCRIPTIONS / "xgalaga.toml").make_env() as env:
        total = env.reset()[1]["score"]
        for _ in range(200):
            _, reward, ended, _, info = env.step(0)
            total += reward
            if total >= 200 or ended:
                break
    assert total == info["score"] >= 200
