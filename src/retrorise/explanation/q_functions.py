"""An agent as the Q-function that saliency methods call."""

import copy

import torch
from torch import Tensor, nn

from retrorise.agents.agent import Agent, NetworkAgent
from retrorise.agents.eye import Eye
from retrorise.agents.networks import QNetwork
from retrorise.hardware import fast_bfloat16, keep_freed_memory
from retrorise.saliency.subject import QFunction, SplitNetwork


def q_function(agent: Agent) -> QFunction:
    keep_freed_memory()
    if not isinstance(agent, NetworkAgent):
        return QFunction.from_numpy(agent.q_values)
    network, ours = agent.network, isinstance(agent.network, QNetwork)
    if isinstance(network, QNetwork) and network.architecture.network == "conv":
        return QFunction(network, _split(network, agent.device), agent.device, differentiable=True)
    reads_bits = ours and agent.layout.kind == "ram"
    # A stranger's module may call .view on its input, which needs the usual order in memory.
    return QFunction(lambda batch: network(batch.contiguous()), None, agent.device, not reads_bits)


@torch.no_grad()
def _split(network: QNetwork, device: torch.device) -> SplitNetwork:
    eye, *body, head = network.learned
    assert isinstance(eye, Eye)
    dtype = torch.bfloat16 if fast_bfloat16(device) else torch.float32
    # The head stays in float32: it must tell apart values that differ in their third digit.
    quick_eye = copy.deepcopy(eye).to(dtype)
    quick_body = copy.deepcopy(nn.Sequential(*body)).to(dtype)
    return SplitNetwork(
        first=eye.first,
        weights=eye.pixel_weights(),
        stride=eye.first_layer.stride[0],
        padding=int(eye.first_layer.padding[0]),
        rest=lambda maps: head(quick_body(quick_eye.rest(maps))),
        dtype=dtype,
    )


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
