"""Every notebook, in a real kernel, on a tiny budget."""

from pathlib import Path

import nbformat
import pytest
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.util import run_sync
from support import require_program

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted([*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("rise/*.ipynb")])
TINY_BUDGETS = """
%reset -f
import retrorise
from retrorise import api

def tiny_train(task, steps=None, minutes=None, **others):
    size = {"steps": 12} if task == "free-kick" else {"steps": 500, "envs": 2}
    size |= {"frame_cap": 400} if "invaders" in task or "nes" in task else {}
    return api.train(task, validation_games=0, **others | size)

retrorise.train = tiny_train
retrorise.evaluate = lambda agent, episodes, **rest: api.evaluate(agent, 1, max_steps=20, **rest)
retrorise.play = lambda agent, **others: api.play(agent, **others | {"max_steps": 8})
retrorise.audit_maps = lambda agent: api.audit_maps(agent, ["sarfa"], states=2, games=0)
"""


@pytest.fixture(scope="module")
def kernel():
    """One kernel for all, so that PyTorch is imported once."""
    manager = AsyncKernelManager()
    yield manager
    run_sync(manager.shutdown_kernel)(now=True)


def outputs(cells, kernel):
    client = NotebookClient(nbformat.v4.new_notebook(cells=cells), km=kernel, timeout=300)
    executed = client.execute()
    client.kc.stop_channels()
    return [output.get("data", {}) for cell in executed.cells for output in cell.get("outputs", [])]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_shows_pictures(path, kernel):
    if "free-kick" in path.name:
        require_program("Xvfb")
    shown = outputs(
        [nbformat.v4.new_code_cell(TINY_BUDGETS), *nbformat.read(path, 4).cells], kernel
    )
    assert sum("image/png" in output for output in shown) >= 2
    assert path.stat().st_size < 2e6


def test_training_shows_a_bar_and_its_curve(kernel):
    code = "from retrorise import api; api.train('cartpole', steps=2000, seed=7);"
    bar, curve = outputs([nbformat.v4.new_code_cell(code)], kernel)[:2]
    assert "2,000 steps" in bar["text/html"]
    assert "image/png" in curve
