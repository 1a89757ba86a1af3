"""The maps that an audit compares: each method's, and two controls that know nothing."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from retrorise.agents.agent import Agent
from retrorise.explanation.explainer import Explainer
from retrorise.saliency.preparation import Fill
from retrorise.saliency.rise import USUAL_MASKS

Mapper = Callable[[np.ndarray], np.ndarray]  # an observation, to the map of the agent's choice
CONTROLS = ("random", "brightness")
RANDOM_BLOB = 4  # pixels; a method's map comes in patches, so the random one does too


def usual_methods(agent: Agent) -> list[str]:
    methods = ["rise", "published-rise", "occlusion", "sarfa"]
    return [*methods, "greydanus"] if agent.layout.kind == "screen" else methods


def mappers(
    agent: Agent,
    methods: Sequence[str],
    seed: int,
    masks: int = USUAL_MASKS,
    fill: Fill | None = None,
) -> dict[str, Mapper]:
    plain, luck = Explainer(agent, fill=fill), np.random.default_rng(seed)

    def by_method(name: str) -> Mapper:
        explainer = Explainer(agent, method=name, fill=fill, seed=seed, usual_masks=masks)
        return lambda observation: (found := explainer(observation)).maps[found.action]

    def brightness(observation: np.ndarray) -> np.ndarray:
        values = plain.subject(observation).observation.cpu().numpy()
        return values.mean(2) if values.ndim == 3 else values

    controls = {
        "random": lambda observation: random_map(plain.subject(observation).map_shape, luck),
        "brightness": brightness,
    }
    return {name: controls.get(name) or by_method(name) for name in [*methods, *CONTROLS]}


def random_map(shape: tuple[int, ...], luck: np.random.Generator) -> np.ndarray:
    if len(shape) == 1:
        return luck.standard_normal(shape)
    coarse = luck.standard_normal([1 + side // RANDOM_BLOB for side in shape])
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_LINEAR)
