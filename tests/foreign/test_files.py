"""Finding the right file, and refusing what is damaged or cannot be reproduced."""

import json
import shutil

import numpy as np
import pytest
import torch
from torch import nn

import retrorise as rr

STATE = [[0.1, -0.2, 0.03, 0.4]]


def edited(folder, **changes):
    description = folder / "agent.json"
    description.write_text(json.dumps(json.loads(description.read_text()) | changes))
    return folder


def test_any_of_a_checkpoints_files_opens_it(saved):
    folder = saved / "tensorforce/cartpole/checkpoint"
    expected = rr.load(folder).q_values(STATE)
    for file in folder.iterdir():
        np.testing.assert_array_equal(rr.load(file).q_values(STATE), expected)


def test_the_latest_of_numbered_weights_is_opened(copy_of):
    folder = copy_of("tensorforce/cartpole/numpy")
    expected = rr.load(folder).q_values(STATE)
    (folder / "agent.json").rename(folder / "pole-2.json")
    (folder / "agent.npz").rename(folder / "pole-2-1000.npz")
    (folder / "pole-2-900.npz").touch()
    np.testing.assert_array_equal(rr.load(folder).q_values(STATE), expected)


def test_the_checkpoint_that_was_written_last_is_opened(copy_of):
    folder = copy_of("tensorforce/cartpole/checkpoint")
    (folder / "agent-7.index").touch()  # from an earlier session: the counter starts again
    (folder / "checkpoint").write_text('model_checkpoint_path: "C:\\\\runs\\\\agent-1"\r\n')
    assert rr.load(folder).layout.actions == 2


def test_broken_json_gets_its_line_and_column(copy_of):
    folder = copy_of("tensorforce/cartpole/numpy")
    (folder / "agent.json").write_text('{\n  "agent": "dqn",\n  "states": {oops}\n}')
    with pytest.raises(rr.RetroriseError, match=r"agent\.json .* line 3, column 14"):
        rr.load(folder)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_as_windows_editors_save_it(copy_of, encoding):
    description = copy_of("tensorforce/cartpole/numpy") / "agent.json"
    description.write_text(description.read_text(), encoding)
    assert rr.load(description).layout.actions == 2


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"agent": "ppo"}, "algorithm 'ppo'"),
        ({"network": [{"type": "gru", "size": 8}]}, "recurrent layer of type 'gru'"),
        ({"network": [{"type": "function", "function": "2 * x"}]}, "'function'"),
        ({"network": ["batch_normalization"]}, "'batch_normalization'"),
        ({"network": "my_package.Network"}, "my_package.Network"),
        ({"network": [{"type": "dense", "size": 64, "activation": "crelu"}]}, "'crelu'"),
        ({"network": [{"type": "dense", "size": 64, "sparse": True}]}, "argument 'sparse'"),
        ({"state_preprocessing": [{"type": "sequence", "length": 4}]}, "'sequence'"),
        ({"state_preprocessing": "exponential_normalization"}, "'exponential_normalization'"),
        ({"states": {"eye": {"type": "float"}, "ear": {"type": "float"}}}, "states .eye, ear"),
        ({"actions": {"type": "bool", "shape": [9]}}, r"bool actions of shape \(9,\)"),
        ({"states": {"type": "float", "shape": [10**6, 10**6]}}, "over 16,777,216 values"),
        # Edits that the weights contradict.
        ({"network": {"type": "auto", "size": 32}}, r"\(4, 32\), but is \(4, 64\)"),
        ({"network": {"type": "auto", "depth": 1}}, "no layer is described for network/dense1"),
        ({"agent": "dueling_dqn"}, "value/linear/weights .* missing"),
        ({"states": {"type": "float", "shape": "four"}}, "shape"),
        ({"states": None}, "damaged"),
    ],
)
def test_tensorforce_refusals_name_the_thing(copy_of, changes, named):
    with pytest.raises(rr.RetroriseError, match=named):
        rr.load(edited(copy_of("tensorforce/cartpole/numpy"), **changes))


def test_a_real_recurrent_agent_is_refused(saved):
    with pytest.raises(rr.RetroriseError, match=r"recurrent layer .the LSTM"):
        rr.load(saved / "tensorforce/recurrent/numpy")


@pytest.mark.parametrize(
    ("folder", "lost", "message"),
    [
        ("numpy", "agent.json", "needs its agent.json"),
        ("numpy", "agent.npz", "no weights beside"),
        ("checkpoint", "agent-1.data-00000-of-00001", "data-… file is missing"),
    ],
)
def test_a_missing_file_is_named(copy_of, folder, lost, message):
    folder = copy_of(f"tensorforce/cartpole/{folder}")
    (folder / lost).unlink()
    with pytest.raises(rr.RetroriseError, match=message):
        rr.load(folder)


@pytest.mark.parametrize("kept", [0, 0.1])
@pytest.mark.parametrize(
    "name",
    [
        "tensorforce/cartpole/numpy/agent.npz",
        "tensorforce/cartpole/hdf5/agent.hdf5",
        "tensorforce/cartpole/checkpoint/agent-1.index",
        "tensorforce/cartpole/checkpoint/agent-1.data-00000-of-00001",
        "sb3/cartpole/CartPole-v1.zip",
        "cleanrl/cartpole/dqn.cleanrl_model",
    ],
)
def test_a_file_cut_short_is_called_damaged(copy_of, name, kept):
    folder, _, file = name.rpartition("/")
    path = copy_of(folder) / file
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(rr.RetroriseError, match="damaged"):
        rr.load(path)


def weights(*layers):
    return nn.ModuleDict({"network": nn.Sequential(*layers)}).state_dict()


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ({"model_weights": weights(nn.Linear(4, 202)), "args": {"n_atoms": 101}}, "C51"),
        ({"critic.0.weight": torch.ones(1, 4), "actor.0.weight": torch.ones(2, 4)}, "PPO"),
        ((weights(nn.Linear(4, 1)), weights(nn.Linear(5, 1))), "DDPG and TD3"),
        (weights(nn.Linear(4, 8), nn.LayerNorm(8), nn.ReLU(), nn.Linear(8, 2)), "network.1.weight"),
        (nn.Linear(4, 2).state_dict(), "does not describe .weight, bias"),
        (nn.Linear(4, 2), "pickled torch.nn.modules.linear.Linear"),
    ],
)
def test_cleanrls_other_agents_are_refused_by_name(tmp_path, content, named):
    torch.save(content, tmp_path / "agent.cleanrl_model")
    with pytest.raises(rr.RetroriseError, match=named):
        rr.load(tmp_path / "agent.cleanrl_model")


def test_cleanrls_jax_agents_are_refused_by_name(tmp_path):
    (tmp_path / "dqn_jax.cleanrl_model").write_bytes(b"\x81\xa6params\x83\xa7Dense_0")
    with pytest.raises(rr.RetroriseError, match="JAX"):
        rr.load(tmp_path)


def test_each_agent_under_a_folder_is_listed_once(saved, tmp_path):
    shutil.copytree(saved / "sb3/cartpole", tmp_path / "zoo")
    mixed = shutil.copytree(saved / "tensorforce/cartpole/checkpoint", tmp_path / "mixed")
    shutil.copy(saved / "cleanrl/cartpole/dqn.cleanrl_model", mixed)
    shutil.copy(saved / "cleanrl/cartpole/expected.npz", tmp_path / "saliency.npz")
    expected = [mixed / "agent-1.index", mixed / "dqn.cleanrl_model", tmp_path / "zoo"]
    assert sorted(rr.saved_agents(tmp_path)) == list(map(str, expected))
    with pytest.raises(rr.RetroriseError, match=r"several agents .agent-1\.index, dqn\.cleanrl"):
        rr.load(mixed)
