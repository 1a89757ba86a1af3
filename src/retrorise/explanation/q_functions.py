"""An agent as the Q-function that saliency methods call."""

import copy

import torch
from torch import Tensor, nn

from retrorise.agents.agent import Agent, NetworkAgent
from retrorise.agents.networks import QNetwork
from retrorise.hardware import fast_bfloat16, keep_freed_memory
from retrorise.saliency.subject import QFunction


def q_function(agent: Agent) -> QFunction:
    keep_freed_memory()
    if not isinstance(agent, NetworkAgent):
        return QFunction.from_numpy(agent.q_values)
    network, ours = agent.network, isinstance(agent.network, QNetwork)
    if isinstance(network, QNetwork) and network.architecture.network == "conv":
        quick = _in_bfloat16(network) if fast_bfloat16(agent.device) else None
        return QFunction(network, quick, agent.device, differentiable=True)
    reads_bits = ours and agent.layout.kind == "ram"
    # A stranger's module may call .view on its input, which needs the usual order in memory.
    return QFunction(lambda batch: network(batch.contiguous()), None, agent.device, not reads_bits)


def _in_bfloat16(network: QNetwork) -> nn.Module:
    """All but the head, which must tell apart values that differ in their third digit."""
    *body, head = network.learned
    return nn.Sequential(copy.deepcopy(nn.Sequential(*body)).bfloat16(), head)


def multiplications(agent: Agent) -> int:
    """Roughly what one observation costs the agent. A count, unlike a timing, always repeats."""
    if not isinstance(agent, NetworkAgent):
        return 0
    counts = []

    def count(layer: nn.Module, _: object, output: Tensor) -> None:
        counts.append(output.numel() * layer.get_parameter("weight")[0].numel())

    layers = [
        layer for layer in agent.network.modules() if isinstance(layer, nn.Conv2d | nn.Linear)
    ]
    hooks = [layer.register_forward_hook(count) for layer in layers]
    try:
        agent.q_values(torch.zeros(1, *agent.layout.observation_shape).numpy())
    finally:
        for hook in hooks:
            hook.remove()
    return sum(counts)
