import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given, settings
from hypothesis import strategies as st
from probes import new_run

import retrorise as rr
from retrorise.agents import archive
from retrorise.agents.archive import Archive, pack, unpack
from retrorise.agents.file import to_archive

FORMATS = Path(__file__).with_name("formats")


@settings(max_examples=20, derandomize=True, deadline=None, database=None)
@given(
    task=st.sampled_from(["cartpole", "cartpole-pixels", "space-invaders-ram", "Taxi-v4"]),
    preset=st.sampled_from(["default", "classic"]),
    hidden=st.lists(st.integers(1, 40), max_size=3),
    lanes=st.integers(0, 8),
    note=st.text(),
    seed=st.integers(0, 2**32),
)
def test_an_agent_survives_the_round_trip(
    task, preset, hidden, lanes, note, seed, tmp_path_factory
):
    agent = new_run(task, 1, preset, learner="dqn", hidden=hidden, lanes=lanes).agent()
    agent.about["note"] = note
    path = tmp_path_factory.mktemp("agent") / "renamed.bin"
    path.write_bytes(pack(to_archive(agent)))
    reopened = rr.load(path)
    batch = np.random.default_rng(seed).integers(256, size=(3, *agent.layout.observation_shape))
    np.testing.assert_array_equal(reopened.q_values(batch), agent.q_values(batch))
    assert (reopened.task, reopened.layout, reopened.about) == (
        agent.task,
        agent.layout,
        agent.about,
    )


@pytest.mark.parametrize(
    "run", sorted(FORMATS.glob("*/*/")), ids=lambda run: f"{run.parent.name}/{run.name}"
)
def test_runs_of_every_format_open_and_resume(run, tmp_path):
    known = json.loads((run / "known.json").read_text())
    copy = shutil.copytree(run, tmp_path / "run")
    agent = rr.load(shutil.copy(run / "agent.safetensors", tmp_path / "alone.safetensors"))
    observations = rr.play(agent, max_steps=1).observations
    np.testing.assert_allclose(agent.q_values(observations), known["first_q_values"], atol=1e-5)
    steps = agent.about["steps"] + 100
    assert rr.train(agent.task, copy, steps=steps, progress=False).about["steps"] == steps
    assert (copy / "episodes.csv").read_text().startswith((run / "episodes.csv").read_text())


def test_every_format_has_a_fixture():
    assert {path.parent.name for path in FORMATS.glob("*/*/")} == {
        str(n + 1) for n in range(archive.FORMAT)
    }


def test_a_new_process_gives_the_same_q_values(cartpole):
    code = (
        "import sys, retrorise as rr; print(rr.load(sys.argv[1]).q_values([[0, 1, 0, 1]]).tolist())"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, cartpole.folder])
    assert json.loads(printed) == cartpole.q_values([[0, 1, 0, 1]]).tolist()


def test_a_newer_format_is_refused_with_the_reason(cartpole, tmp_path, monkeypatch):
    with monkeypatch.context() as future:
        future.setattr(archive, "FORMAT", 99)
        (tmp_path / "agent.safetensors").write_bytes(pack(to_archive(cartpole)))
    with pytest.raises(rr.RetroriseError, match=r"newer retrorise, in format 99.*upgrade"):
        rr.load(tmp_path)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"", "damaged"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", "git lfs pull"),
        (safetensors.numpy.save({"weight": np.zeros(3)}), "not a retrorise agent"),
    ],
    ids=["empty", "lfs", "other weights"],
)
def test_a_bad_agent_file_is_named(contents, message, tmp_path):
    (tmp_path / "mine.safetensors").write_bytes(contents)
    with pytest.raises(rr.RetroriseError, match=rf"mine\.safetensors.*{message}"):
        rr.load(tmp_path / "mine.safetensors")


@pytest.mark.parametrize("field", ["env_id", "factory"])
def test_a_file_cannot_have_a_module_imported(field, lake, tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("raise SystemExit('imported')")
    monkeypatch.syspath_prepend(tmp_path)
    header, arrays = unpack(lake.folder / "agent.safetensors")
    header["task"][field] = "planted:FrozenLake-v1"
    (tmp_path / "agent.safetensors").write_bytes(pack(Archive(header, arrays)))
    with pytest.raises(rr.RetroriseError, match=field):
        rr.evaluate(tmp_path)
    assert "planted" not in sys.modules


def test_paths_with_spaces_accents_and_a_tilde(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", os.fspath(tmp_path))
    rr.train("frozen-lake", "~/mes modèles/lac gelé", steps=500, progress=False)
    rr.plot("~/mes modèles/lac gelé", out="~/courbe é.PNG")
    rr.play("~/mes modèles/lac gelé", max_steps=3).save("~/-partie: 100%d.mp4")
    assert {p.name for p in tmp_path.glob("[!.]*")} == {
        "mes modèles",
        "courbe é.PNG",
        "-partie: 100%d.mp4",
    }
