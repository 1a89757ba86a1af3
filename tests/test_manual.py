"""Every Python and shell snippet in the manual, as written, on a tiny budget."""

import re
import shlex
import subprocess
import tomllib
import zipfile
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from support import require_program

import retrorise as rr
from retrorise import api, cli
from retrorise.tasks.retro.integration import installed_games

ROOT = Path(__file__).parents[1]
PYTHON, SHELL, DATA = {"python"}, {"sh", "bash"}, {"", "text", "toml", "json", "yaml"}
NOT_RUN = re.compile(r"^(make|pip install|sudo apt install|ray start) | --ray ")
FILE_NAME = re.compile(r"Save this as `(.+)`:$")
PROGRAMS = {"desktop.md": ("Xvfb", "xgalaga")}


def snippets(page):
    """Each fenced block, with the paragraph before it."""
    paragraph = ""
    for token in MarkdownIt().parse(page.read_text("utf-8")):
        if token.type == "fence":
            yield token, paragraph
        if token.type in ("fence", "inline"):
            paragraph = token.content


MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [page for page in MANUAL if any(snippets(page))]


def tiny_train(task, out=None, steps=None, minutes=None, **others):
    on_a_desktop = re.search(r"free-kick|\.toml", str(task))
    size = {"steps": 4} if on_a_desktop else {"steps": 500, "envs": 2}
    # Games that end within the budget, and yet have the step 200 that snippets explain.
    size |= {"frame_cap": 900} if re.search("invaders|nes-|ALE/|Genesis", str(task)) else {}
    return api.train(task, out, **others | size | {"validation_games": 0})


def tiny_sweep(file, out=None, ray=None, **others):
    assert ray is None
    contents = file if isinstance(file, dict) else tomllib.loads(Path(file).read_text())
    result = api.sweep(contents | {"seeds": 1, "steps": 400, "episodes": 2}, out, **others)
    assert not result.failures
    return result


def tiny_evaluate(agent, episodes=2, seed=0, **_):
    return api.evaluate(agent, 2, seed, max_steps=3)


def tiny_explain_game(agent, game=None, **options):
    return api.explain_game(agent, api.play(agent, max_steps=3), **options)


def tiny_audit(agent, *_, **__):
    return api.audit_maps(agent, ["sarfa"], states=2, games=0)


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    """Stands for the checkout and the reader's home, with the files that the manual mentions."""
    for name in ("src", "tests"):
        (tmp_path / name).symlink_to(ROOT / name)
    (tmp_path / "Downloads").mkdir()
    with zipfile.ZipFile(tmp_path / "Downloads/roms.zip", "w") as roms:
        roms.write(installed_games()["Airstriker-Genesis"] / "rom.md", "free game.md")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RETRORISE_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(rr, "train", tiny_train)
    monkeypatch.setattr(rr, "sweep", tiny_sweep)
    monkeypatch.setattr(rr, "evaluate", tiny_evaluate)
    monkeypatch.setattr(rr, "explain_game", tiny_explain_game)
    monkeypatch.setattr(rr, "audit_maps", tiny_audit)
    return tmp_path


def run_shell(text, home):
    for line in text.replace("\\\n", "").splitlines():
        words = shlex.split(line.replace(" ~/", f" {shlex.quote(str(home))}/"), comments=True)
        if not words or NOT_RUN.search(line):
            continue
        if words[0] == "retrorise":  # in this process, where the budgets are tiny
            assert not cli.app(words[1:], standalone_mode=False), line
        else:
            subprocess.run(words, check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_pages_snippets_run_in_order(page, readers_folder):
    for program in PROGRAMS.get(page.name, ()):
        require_program(program)
    names = {"__name__": "__main__"}
    for snippet, paragraph in snippets(page):
        assert snippet.info in PYTHON | SHELL | DATA
        if file := FILE_NAME.search(paragraph):
            Path(file[1]).write_text(snippet.content)
        elif snippet.info in SHELL:
            run_shell(snippet.content, readers_folder)
        elif snippet.info in PYTHON:  # padded, so that a traceback gives the page's own line
            exec(compile("\n" * (snippet.map[0] + 1) + snippet.content, page, "exec"), names)
