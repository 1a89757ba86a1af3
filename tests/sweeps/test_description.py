from pathlib import Path

import pytest

import retrorise as rr
from retrorise.learning.plan import Budget
from retrorise.sweeps.description import read_description
from retrorise.sweeps.trials import plan_trials

SMALL = {"tasks": ["cartpole"], "seeds": 1, "steps": 100}
FILE = """\
Tasks = ["CartPole", "cartpole-pixels"]
SEEDS = [3, 5]
steps = 1e4
Max-Steps = 50

[Settings]
Discount = 0.9
hidden = [8, 8]

[Grid]
learning-rate = [1e-3, 3e-4]

[variants.Ours]
[variants.theirs]
Preset = "classic"
minutes = 2
"""


def trials(**contents):
    return plan_trials(read_description(SMALL | contents), Path())


def test_a_file_as_windows_saves_it_spells_out_every_run(tmp_path):
    (file := tmp_path / "sweep.toml").write_text(FILE, "utf-8-sig", newline="\r\n")
    planned = plan_trials(read_description(file), tmp_path)
    assert len({trial.folder_name for trial in planned}) == 2 * 2 * 2 * 2
    first, last = planned[0], planned[-1]
    assert first.name == "cartpole, Ours learning_rate=0.001, seed 3"
    assert (first.budget, first.preset, first.max_steps) == (Budget(steps=10_000), None, 50)
    assert last.name == "cartpole-pixels, theirs learning_rate=0.0003, seed 5"
    assert (last.budget, last.preset) == (Budget(minutes=2), "classic")
    assert last.values == {"discount": 0.9, "hidden": [8, 8], "learning_rate": 3e-4}


def test_a_grid_crosses_lists_of_lists():
    planned = trials(grid={"hidden": [[8], [8, 8]], "n_step": [1, 3]})
    assert [trial.variant for trial in planned][1:3] == [
        "hidden=[8] n_step=3",
        "hidden=[8,8] n_step=1",
    ]
    assert planned[2].values == {"hidden": [8, 8], "n_step": 1}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"tasks": ["cartpole", "frozen-lak"]}, "Did you mean 'frozen-lake'"),
        ({"tasks": ["cartpole", "CartPole"]}, "cartpole appears twice in tasks"),
        ({"tasks": []}, "tasks: .* at least 1"),
        ({"episode": 3}, "Did you mean 'episodes'"),
        ({"Steps": 3}, "steps appears twice"),
        ({"steps": None}, "Give each run a budget"),
        ({"minutes": 1}, "not both"),
        ({"seeds": [1, 1]}, "1 appears twice in seeds"),
        ({"seeds": 10**12}, "from 1 to 1,000"),
        ({"seeds": 501, "grid": {"n_step": [1, 2]}}, "1,002 runs, and a sweep has at most 1,000"),
        ({"settings": {"seeds": 3}}, "above the first"),
        ({"grid": {"learnig_rate": [0.1]}}, "Did you mean 'learning_rate'"),
        ({"grid": {"discount": [0.9, 7]}}, "cartpole, discount=7: Bad setting: discount"),
        ({"grid": {"discount": 0.9}}, "must be a list"),
        ({"grid": {"hidden": [64, 64]}}, "list of lists"),
        ({"grid": {"n_step": [1]}, "variants": {"a": {"n_step": 2}}}, "both in"),
        ({"variants": {"old": {"preset": "clasic"}}}, "Did you mean 'classic'"),
        ({"variants": {"preset": "classic"}}, "must be a table"),
    ],
)
def test_a_mistake_is_named_before_any_work(change, message, tmp_path):
    with pytest.raises(rr.RetroriseError, match=message):
        rr.sweep(SMALL | change, tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "Cannot read"), (b"tasks = [", "not valid TOML"), ("a=1".encode("utf-16"), "UTF-8")],
)
def test_an_unreadable_file_is_named(content, message, tmp_path):
    if content:
        (tmp_path / "sweep.toml").write_bytes(content)
    with pytest.raises(rr.RetroriseError, match=message):
        rr.sweep(tmp_path / "sweep.toml")


def test_a_folder_is_shared_only_by_runs_that_can_continue_each_other():
    def folder(**change):
        return trials(**change)[0].folder_name

    assert folder() == folder(steps=200, seeds=4, episodes=2, settings={"save_seconds": 1})
    changes = [
        {},
        {"settings": {"learning_rate": 0.5}},
        {"settings": {"stack": 2}},
        {"settings": {"preset": "classic"}},
        {"steps": None, "minutes": 1},
        {"cores": 2},
    ]
    assert len({folder(**change) for change in changes}) == len(changes)


def test_any_name_gives_a_plain_folder_of_its_own():
    names = ["../../up", "a/b", "a b", "A B", "..", "日本語", "x" * 500]
    folders = [trial.folder_name for trial in trials(variants={name: {} for name in names})]
    assert len({folder.lower() for folder in folders}) == len(names)
    assert all(Path(folder).name == folder and len(folder) < 100 for folder in folders)
