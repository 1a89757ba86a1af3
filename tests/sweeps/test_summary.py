import csv

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

from retrorise.sweeps.iqm import iqm, iqm_interval
from retrorise.sweeps.results import Row, Sweep
from retrorise.sweeps.sheets import write_sheets

AWKWARD = r"=SUM(A1) $\nothing$"


@pytest.fixture
def result(tmp_path):
    def row(variant, seed, *scores):
        return Row("game", variant, seed, tmp_path, scores, 100, 6, None if scores else "It broke.")

    many = [row("many", seed, mean - 1, mean + 1) for seed, mean in enumerate([-90, 2, 4, 500])]
    return Sweep(tmp_path, [*many, row(AWKWARD, 0, -5), row(AWKWARD, 1), row("none", 0)])


def test_the_iqm_ignores_the_outer_quarters():
    assert iqm([1000, 1, 2, 3, 4, 5, 6, -1000]) == 3.5


def test_the_interval_repeats_and_is_as_wide_as_theory_says():
    values = np.random.default_rng(0).normal(size=400)
    low, high = iqm_interval(values)
    assert (low, high) == iqm_interval(values[::-1])
    assert low < iqm(values) < high
    # The 25% trimmed mean of n standard normal values has a variance of 1.195 / n.
    assert high - low == pytest.approx(2 * 1.96 * (1.195 / 400) ** 0.5, rel=0.2)
    assert iqm_interval([7, 7, 7]) == (7, 7)


def test_the_table_shows_what_is_missing(result):
    many, one, none = result.summary
    assert (many.iqm, one.iqm, one.interval, none.iqm) == (3, -5, None, None)
    lines = [" ".join(line.split()) for line in str(result).splitlines()]
    assert lines[2:4] == [f"game {AWKWARD} 1 of 2 -5.000 - 100 0.10", "game none 0 of 1 - - - -"]
    assert "too narrow" in lines[4]
    assert lines[-1] == "Failed: game, none, seed 0: It broke."


def test_names_stay_text_and_numbers_stay_numbers(result, tmp_path):
    write_sheets(result)
    rows = list(csv.DictReader((tmp_path / "results.csv").read_text().splitlines()))
    assert (rows[4]["variant"], float(rows[4]["mean"])) == (f"'{AWKWARD}", -5)
    assert (rows[5]["mean"], rows[5]["error"]) == ("", "It broke.")
    result.save(tmp_path / "picture.png")  # as a formula, the name would not parse


def test_every_seed_is_a_dot(result):
    drawn = result.figure().axes[0].collections
    dots = [one for one in drawn if type(one).__name__ == "PathCollection"]
    assert [list(one.get_offsets()[:, 0]) for one in dots] == [[-90, 2, 4, 500], [-5], []]


def test_a_notebook_shows_the_table_and_the_figure(result):
    shell = InteractiveShell.instance()
    try:
        with capture_output() as shown:
            shell.display_formatter.format(result)
    finally:
        InteractiveShell.clear_instance()
    assert str(result) in shown.stdout
    assert "image/png" in shown.outputs[0].data
