"""Explaining every step of a game."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from retrorise.agents.agent import Agent
from retrorise.explanation.explainer import Explainer
from retrorise.explanation.results import ExplainedGame
from retrorise.memory import require_memory
from retrorise.rollout.episode import Episode

MASKS_PER_STEP = 1024
NOISE_FLOOR = 1.5  # standard errors taken off each value, which fades noise without a hard edge
LONGEST_MAP_SIDE = 60  # finer than the grid that so few masks can resolve
SHOWN_FEATURES = 8
MOMENTS_OF_EACH_KIND = 5
STEPS_BETWEEN_MOMENTS = 15


def explain_game(
    agent: Agent, episode: Episode, report: Callable[[], object], **options: Any
) -> ExplainedGame:
    """Every step uses the same seed, so the same observation always gets the same map."""
    maps = np.zeros((len(episode), agent.layout.actions, 0), np.float32)
    frames, features = episode.frames, []
    if agent.layout.kind != "discrete":
        explainer = Explainer(agent, usual_masks=MASKS_PER_STEP, **options)
        for step, observation in enumerate(episode.observations):
            saliency = explainer(observation)
            size = np.maximum(np.abs(saliency.maps) - NOISE_FLOOR * saliency.stderr, 0)
            clear = _small(np.copysign(size, saliency.maps))
            if step == 0:
                require_memory(2 * len(episode) * clear.nbytes, "This game's maps", "Play less.")
                maps, features = (
                    np.empty((len(episode), *clear.shape), np.float32),
                    saliency.feature_names,
                )
                if episode.frames is None and saliency.frame is not None:
                    frames = np.empty((len(episode), *saliency.frame.shape), np.uint8)
            if frames is not None and episode.frames is None:
                frames[step] = saliency.frame
            maps[step] = clear
            report()
    chosen = np.abs(maps[np.arange(len(episode)), episode.actions]).reshape(len(episode), -1)
    if features:
        top = np.argsort(-chosen.mean(0), kind="stable")[:SHOWN_FEATURES]
        maps, features = maps[:, :, top], [features[at] for at in top]
    # A typical step's peak fills the scale, so that a few dramatic steps do not fade all the rest.
    peaks = chosen.max(1, initial=0)
    scale = float(np.quantile(peaks[peaks > 0], 0.7)) if peaks.any() else 1.0
    maps /= scale
    return ExplainedGame(
        episode=episode,
        frames=frames,
        maps=maps.clip(-1, 1, out=maps),
        scale=scale,
        feature_names=features,
        key_moments=key_moments(episode),
    )


def key_moments(episode: Episode) -> list[tuple[int, str]]:
    """Lost lives, the largest rewards, and where the choice of action mattered most."""
    gaps, rewards = np.ptp(episode.q_values, axis=1), episode.rewards
    moments = [(int(step), "life lost") for step in np.flatnonzero(episode.lives_lost)]
    moments += [(step, f"Q gap {gaps[step]:.2f}") for step in _peaks(gaps)]
    if np.ptp(rewards) > 0:
        moments += [(step, f"reward {rewards[step]:+g}") for step in _peaks(np.abs(rewards))]
    return sorted(moments)


def _peaks(values: np.ndarray) -> list[int]:
    left, steps = values.astype(float), list[int]()
    while len(steps) < MOMENTS_OF_EACH_KIND and left.max() > 0:
        steps.append(step := int(left.argmax()))
        left[max(0, step - STEPS_BETWEEN_MOMENTS) : step + STEPS_BETWEEN_MOMENTS] = 0
    return steps


def _small(maps: np.ndarray) -> np.ndarray:
    if maps.ndim == 2 or (scale := LONGEST_MAP_SIDE / max(maps.shape[1:])) >= 1:
        return maps
    size = [max(1, round(side * scale)) for side in maps.shape[:0:-1]]
    return np.stack([cv2.resize(one, size, interpolation=cv2.INTER_AREA) for one in maps])
