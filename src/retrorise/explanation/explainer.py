"""One agent and one method, with defaults that suit them, ready for any number of observations."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from retrorise.agents.agent import Agent
from retrorise.errors import RetroriseError, unknown
from retrorise.explanation.q_functions import multiplications, q_function
from retrorise.explanation.reference import reference_states
from retrorise.explanation.results import Policy, Saliency, action_number
from retrorise.rollout.seeds import whole_number
from retrorise.saliency.methods import find_method
from retrorise.saliency.preparation import Fill, prepare
from retrorise.saliency.rise import USUAL_MASKS
from retrorise.saliency.subject import QFunction, Subject
from retrorise.tasks.gym import GymTask

Explained = Agent | Callable[[np.ndarray], Any]

# A costly network gets fewer masks by default, and with them a coarser grid.
MULTIPLICATIONS_PER_MASK = 25e6
FEWEST_MASKS_SHARE = 1 / 8


class Explainer:
    def __init__(
        self,
        agent: Explained,
        *,
        method: str = "rise",
        fill: Fill | None = None,
        quantity: str = "softmax",
        over: str = "places",
        channel_axis: int | None = None,
        batch_size: int | None = None,
        seed: int = 0,
        usual_masks: int = USUAL_MASKS,
        **options: Any,
    ) -> None:
        if over not in ("places", "frames"):
            raise unknown("choice for over called", over, ("places", "frames"))
        self.name, self.quantity, self.over = method.lower(), quantity.lower(), over
        self.seed = whole_number("seed", seed)
        self.batch_size = None if batch_size is None else whole_number("batch_size", batch_size, 1)
        self.fill, self.channel_axis = fill, channel_axis or 0
        self.options = {name: value for name, value in options.items() if value is not None}
        self.method = find_method(method, self.options)
        if over == "frames" and "frames" not in type(self.method).model_fields:
            raise RetroriseError(f"over='frames' needs RISE, not {method}.")
        self.q_label = getattr(agent, "q_label", "Q-value")
        if not isinstance(agent, Agent):
            self.layout, self.function = None, QFunction.from_numpy(agent)
            return
        self.layout, self.function = agent.layout, q_function(agent)
        self.channel_axis = agent.layout.channel_axis if channel_axis is None else channel_axis
        if fill is None and len(agent.layout.observation_shape) == 1:
            if agent.task is None:
                raise RetroriseError(
                    "A hidden variable takes its value from another real state, and this agent has "
                    "no game to find them in. Load it with task=..., or pass the states as fill=..."
                )
            self.fill = reference_states(agent)
        if self.name == "rise" and "masks" not in self.options:
            share = MULTIPLICATIONS_PER_MASK / max(multiplications(agent), MULTIPLICATIONS_PER_MASK)
            masks = usual_masks * max(FEWEST_MASKS_SHARE, 2 ** round(math.log2(share)))
            self.method = find_method(method, self.options | {"masks": max(64, int(masks))})

    def subject(self, observation: ArrayLike, rival: int | None = None) -> Subject:
        if self.layout and np.shape(observation) != self.layout.observation_shape:
            raise RetroriseError(
                f"This agent takes an observation of shape {self.layout.observation_shape}, "
                f"but got {np.shape(observation)}."
            )
        return prepare(
            self.function,
            observation,
            channel_axis=self.channel_axis,
            fill=self.fill,
            quantity=self.quantity,
            rival=rival,
            batch_size=self.batch_size,
        )

    def __call__(
        self,
        observation: ArrayLike,
        action: int | str | None = None,
        rather_than: int | str | None = None,
        frame: np.ndarray | None = None,
    ) -> Saliency:
        subject, method = self.subject(observation), self.method
        q_values = subject.q_values().cpu().numpy()
        names = [f"action {number}" for number in range(len(q_values))]
        names = list(self.layout.action_names) if self.layout else names
        asked = int(q_values.argmax()) if action is None else action_number(action, names)
        rival = None if rather_than is None else action_number(rather_than, names)
        if self.name in ("sarfa", "greydanus") and (
            rival is not None or self.quantity != "softmax"
        ):
            raise RetroriseError(f"{self.name} has its own score: drop quantity and rather_than.")
        if rival is not None:
            subject = self.subject(observation, rival)
        features = self._feature_names(subject)
        if self.over == "frames":
            method = method.model_copy(update={"frames": len(features)})
        if frame is None:
            frame = getattr(observation, "frame", None)
        if frame is None and subject.is_screen:
            frame = self._as_picture(subject)
        if frame is not None and (frame.shape[2:] != (3,) or frame.dtype != np.uint8):
            raise RetroriseError(f"frame must be (H, W, 3) uint8, not {frame.shape} {frame.dtype}.")
        return Saliency(
            **vars(method(subject, np.random.default_rng(self.seed))),
            q_values=q_values,
            q_label=self.q_label,
            action=asked,
            rival=rival,
            action_names=names,
            feature_names=features,
            observation=np.asarray(observation),
            frame=frame,
            method=self.name,
            quantity=self.quantity,
        )

    def _feature_names(self, subject: Subject) -> list[str]:
        if not subject.is_screen:
            known = self.layout.feature_names if self.layout else ()
            return list(known) or [f"feature {at}" for at in range(len(subject.observation))]
        if self.over == "places":
            return []
        frames = self.layout.stack if self.layout else subject.observation.shape[2]
        if frames == 1 and self.channel_axis == 0:  # another library's stack is one array to us
            frames = subject.observation.shape[2]
        return [f"{age} back" if age else "newest frame" for age in reversed(range(frames))]

    def _as_picture(self, subject: Subject) -> np.ndarray:
        """The observation's own newest frame, for when the game's colour frame is not at hand."""
        screen = subject.observation.cpu().numpy()
        channels = self.layout.frame_shape[self.channel_axis] if self.layout else screen.shape[2]
        picture = screen[..., -3:] if channels == 3 else screen[..., -1:].repeat(3, axis=2)
        if picture.min() < 0 or not 1 < picture.max() <= 255:
            picture = 255 * (picture - picture.min()) / max(np.ptp(picture), 1e-9)
        return picture.astype(np.uint8)


def explain_table(agent: Agent, state: ArrayLike) -> Policy:
    agent.q_values(np.asarray(state)[None])  # refuses a state that is not in the table
    lake = None
    if isinstance(agent.task, GymTask) and "FrozenLake" in (agent.task.env_id or ""):
        with agent.task.make_env() as env:
            lake = env.get_wrapper_attr("desc").astype(str)
    table = agent.q_values(np.arange(int(agent.layout.high[0]) + 1))
    return Policy(
        table=table, state=np.asarray(state, int).item(), action_names=agent.action_names, lake=lake
    )
