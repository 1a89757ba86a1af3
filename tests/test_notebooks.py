"""Every notebook, in a real kernel, on a tiny budget."""

import sys
from pathlib import Path
from unittest.mock import Mock, patch

import nbformat
import pytest
from IPython.core.inputtransformer2 import TransformerManager
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.util import run_sync
from nbformat.v4 import new_code_cell
from support import require_program

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted([*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("rise/*.ipynb")])
TINY_BUDGETS = """
import retrorise
from retrorise import api

def tiny_train(task, steps=None, minutes=None, **others):
    size = {"steps": 12} if task == "free-kick" else {"steps": 500, "envs": 2}
    size |= {"frame_cap": 400} if "invaders" in task or "nes" in task else {}
    return api.train(task, validation_games=0, **others | size)

def tiny_sweep(study):
    small = {"tasks": study["tasks"][:1], "seeds": 1}
    settings = {"envs": 1, "validation_games": 0}
    tiny = {"minutes": 0.001, "episodes": 1, "max_steps": 5, "settings": settings}
    return api.sweep(study | small | tiny)

retrorise.train, retrorise.sweep = tiny_train, tiny_sweep
retrorise.audit_snapshots = lambda run: api.audit_snapshots(run, states=2, games=2)
retrorise.evaluate = lambda agent, episodes, **rest: api.evaluate(agent, 1, max_steps=200, **rest)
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


def cells_on_a_tiny_budget(path):
    """The first cell may have to install retrorise, so the budgets shrink only after it."""
    setup, *cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    start = new_code_cell(f"%reset -f\nimport os; os.chdir({str(path.parent)!r})")
    return [start, setup, new_code_cell(TINY_BUDGETS), *cells]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_shows_pictures(path, kernel):
    if "free-kick" in path.name:
        require_program("Xvfb")
    shown = outputs(cells_on_a_tiny_budget(path), kernel)
    assert sum("image/png" in output for output in shown) >= 2
    assert path.stat().st_size < 2e6


def test_training_shows_a_bar_and_its_curve(kernel):
    code = "from retrorise import api; api.train('cartpole', steps=2000, seed=7);"
    bar, curve = outputs([new_code_cell(code)], kernel)[:2]
    assert "2,000 steps" in bar["text/html"]
    assert "image/png" in curve


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/0*")), ids=lambda path: path.stem)
def test_a_reader_can_skip_training(path, kernel):
    cells = cells_on_a_tiny_budget(path)
    for cell in cells:
        cell.source = cell.source.replace("TRAIN = True", "TRAIN = False")
    training = next(at for at, cell in enumerate(cells) if "rr.train(" in cell.source)
    shown = outputs([*cells[: training + 1], new_code_cell("agent.folder.parent.name")], kernel)
    assert shown[-1]["text/plain"] == "'pretrained'"


@pytest.mark.parametrize(
    ("source", "url"),
    [
        ("https://example.org/retrorise.git", "git+https://example.org/retrorise.git"),
        ("/content/drive/MyDrive/my code", "file:///content/drive/MyDrive/my%20code"),
    ],
)
def test_in_colab_the_first_cell_mounts_drive_and_installs_the_source(source, url):
    cell = cells_on_a_tiny_budget(NOTEBOOKS[0])[1].source.replace('".."', repr(source))
    colab, shell = Mock(), Mock()
    with patch.dict(sys.modules, {"google.colab": colab, "retrorise": None}):
        exec(TransformerManager().transform_cell(cell), names := {"get_ipython": lambda: shell})
    colab.drive.mount.assert_called_once_with("/content/drive")
    magic, line = shell.run_line_magic.call_args.args
    assert (magic, line.format(**names)) == ("pip", f'install --quiet "retrorise @ {url}"')
