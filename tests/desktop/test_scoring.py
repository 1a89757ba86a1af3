"""Reading scores and turning them into rewards: real OCR, on pictures drawn here."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from retrorise.tasks.desktop.description import Action, Reward, Score
from retrorise.tasks.desktop.ocr import Reading, read_number
from retrorise.tasks.desktop.scoring import Scorekeeper

REGION = (0, 0, 150, 32)
SHOT, MOVE = Action(miss=-1), Action()


def picture(text, ink="white", paper="navy"):
    image = Image.new("RGB", REGION[2:], paper)
    ImageDraw.Draw(image).text((6, 2), str(text), ink, ImageFont.load_default(22))
    return np.array(image)


def keeper_at(score, above=None, **rules):
    keeper = Scorekeeper(Score(region=REGION, largest_rise=1000, **rules), Reward(above=above))
    keeper.start_episode([picture(score)])
    return keeper


@pytest.mark.parametrize(
    ("text", "number"),
    [
        *[("0001050", 1050), ("000105o", 1050), ("O", 0), ("-30", -30)],
        *[("12,500", 12500), ("1.250.000", 1250000), ("SCORE: 40", 40), ("40 pts", 40)],
        *[("", None), ("GOAL", None), ("l50", None), ("15S", None), ("2-1", None)],
        *[("12.5", None), ("40 LEVEL 2", None), ("٤٠", None)],
    ],
)
def test_only_a_whole_number_is_taken_from_a_reading(text, number):
    assert Reading(text, 0.99).number == number


def test_a_doubtful_reading_is_no_number():
    assert Reading("40", 0.3).number is None


def test_numbers_are_read_in_light_and_dark():
    for number in np.random.default_rng(0).integers(10 ** np.arange(1, 7).repeat(3)).tolist():
        assert read_number(picture(number)) == number
        assert read_number(picture(f"{number:,}", "black", "white")) == number


def test_a_colour_picks_the_digits_out_of_clutter():
    digits, clutter = picture(2750, "yellow", "black"), picture("88 888 88", "cyan", "purple")
    cluttered = np.where(digits[..., :1] > 128, digits, clutter)
    assert read_number(cluttered) != 2750
    score = Score(region=REGION, largest_rise=1, colour=(255, 255, 0))
    assert read_number(score.picture(cluttered)) == 2750


@pytest.mark.parametrize(
    ("action", "after", "reward"),
    [(SHOT, 701, 1), (SHOT, 700, -1), (SHOT, 500, -1), (MOVE, 500, 0)],
)
def test_a_rise_above_the_threshold_is_a_hit(action, after, reward):
    assert keeper_at(500, above=200).reward(action, [picture(after)]) == reward


@pytest.mark.parametrize("misreading", ["", "GOAL", 1510, 490, 555])
def test_a_bad_reading_is_read_again_and_never_paid(misreading):
    keeper = keeper_at(500, multiple_of=10)
    assert keeper.reward(MOVE, [picture(misreading), picture(600)]) == 100
    keeper = keeper_at(500, multiple_of=10)
    assert keeper.reward(MOVE, [picture(misreading)] * 2) == 0
    assert keeper.score is None
    assert keeper.reward(MOVE, [picture(600)]) == 100


def test_an_unread_shot_is_no_miss_and_its_goal_goes_to_no_other_step():
    keeper = keeper_at(500, above=200)
    steps = [(SHOT, ""), (MOVE, 1000), (SHOT, 1500)]
    assert [keeper.reward(action, [picture(text)]) for action, text in steps] == [0, 0, 1]


def test_a_fall_counts_only_where_the_description_allows_one():
    assert keeper_at(500, largest_fall=100).reward(MOVE, [picture(450)]) == -50


def test_a_new_episode_may_start_from_any_score_without_a_reward():
    keeper = keeper_at(5000)
    keeper.start_episode([picture("")])
    assert [keeper.reward(MOVE, [picture(score)]) for score in (20, 50)] == [0, 30]
