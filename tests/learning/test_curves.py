import gymnasium as gym
import numpy as np
import pytest

import retrorise as rr
from retrorise.learning.curves import read_curves, smooth

CLEAN = (
    "step,seconds,score,length,duration\n900,1.250,1050,900,1.2500\n2100,2.500,-0.5,1200,1.2500\n"
)
RESAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "a title and empty rows": "My run,,,,\n,,,,\n" + CLEAN.replace("\n9", "\n,,,,\n\n9") + ",,,,\n",
    "capitals and spaces": CLEAN.upper().replace(",", ", "),
    "thousands": CLEAN.replace("1050", '"1,050"').replace("2100", '"2,100"'),
    "European thousands": CLEAN.replace(",", ";").replace(".", ",").replace("1050", "1.050"),
    "sorted by score": "\n".join(CLEAN.splitlines()[::2] + CLEAN.splitlines()[1:2]),
    "a column of notes": CLEAN.replace("duration", "duration,note").replace("00\n", '00,"a, b"\n'),
}


def read(tmp_path, text, name="episodes.csv"):
    (tmp_path / name).write_bytes(text.encode())
    return read_curves([tmp_path / name])[0]


@pytest.mark.parametrize("form", RESAVED)
def test_a_resaved_sheet_reads_as_the_clean_one(form, tmp_path):
    curve = read(tmp_path, RESAVED[form])
    assert curve.score.tolist() == [1050, -0.5]
    assert curve.step.tolist() == [900, 2100]
    assert curve.seconds.tolist() == [1.25, 2.5]


@pytest.mark.parametrize(
    "text", ["10\n12.5\n\n-3\n", "Rewards\n10\n12,5\n-3", "Run one\n10\n12.5\n-3\n"]
)
def test_one_reward_a_line(text, tmp_path):
    assert read(tmp_path, text, "rewards.txt").score.tolist() == [10, 12.5, -3]
    assert rr.plot(tmp_path / "rewards.txt").axes[0].get_xlabel() == "Episodes"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,234\n5\n", r"line 1: '1,234' could be a decimal or thousands"),
        (CLEAN + "Total,,1049.5,,\n", "line 4: 'Total' is not a number"),
        (CLEAN + "3000,4\n", "line 4: 2 values, not 5"),
        (CLEAN + "\n3000,4,,5,6\n", "line 5: '' is not a number"),
        ("score;step\n1,5;1\n\n2;2\n3;2.5\n", "line 5: '2.5' is not a number like the others"),
        ("1\nnan\n", "line 2: 'nan'"),
        ("step,seconds,score,length,duration\n", "no finished games"),
        ("", "no finished games"),
    ],
)
def test_a_doubtful_file_names_its_fault(text, message, tmp_path):
    with pytest.raises(rr.RetroriseError, match=message):
        read(tmp_path, text)


def test_a_real_monitor_log(tmp_path):
    from stable_baselines3.common.monitor import Monitor

    with Monitor(gym.make("CartPole-v1"), str(tmp_path)) as env:
        for seed in range(3):
            env.reset(seed=seed)
            while not any(env.step(seed % 2)[2:4]):
                pass
    (curve,) = read_curves([tmp_path])
    assert curve.score.tolist() == env.get_episode_rewards()
    assert curve.step[-1] == env.get_total_steps()


def test_smoothing_is_a_trailing_mean_with_the_middle_half():
    band = smooth(np.array([0.0, 4, 8, 12, 16, 100]), window=5)
    assert band.mean.tolist() == [0, 2, 4, 6, 8, 28]
    assert (band.low[-1], band.high[-1]) == (8, 16)


@pytest.mark.parametrize("against", ["steps", "episodes", "time"])
def test_several_runs_share_one_figure(against, cartpole, lake):
    figure = rr.plot(cartpole, lake.folder, against=against)
    assert [len(axes.lines) for axes in figure.axes] == [2, 2, 2]
    (curve,) = read_curves([cartpole])
    last = {"steps": curve.step[-1], "episodes": len(curve.step), "time": curve.seconds[-1] / 60}
    assert figure.axes[0].lines[0].get_xdata()[-1] == last[against]


def test_a_runs_name_is_drawn_as_text(tmp_path):
    read(tmp_path, CLEAN, name := r"$\oops$.csv")
    assert rr.plot(tmp_path / name)._repr_png_().startswith(b"\x89PNG")
