"""A run in progress: the one training loop, and a state that can be got and set whole."""

import time
from collections.abc import Generator
from dataclasses import asdict, dataclass

import numpy as np

from retrorise.agents.agent import Agent, NetworkAgent
from retrorise.agents.archive import Archive, filed_under, section
from retrorise.agents.file import to_archive
from retrorise.errors import RetroriseError
from retrorise.hardware import at_most_threads, cores
from retrorise.learning.dqn import DQN
from retrorise.learning.learner import Learner
from retrorise.learning.log import EpisodeLog
from retrorise.learning.plan import Budget, Plan
from retrorise.learning.settings import TableSettings, checked_settings
from retrorise.learning.tabular import TableLearner
from retrorise.rollout.playing import explore
from retrorise.rollout.seeds import Purpose, game_seeds
from retrorise.tasks.catalogue import saved_task
from retrorise.tasks.games import RESET, WAIT, Step
from retrorise.tasks.layout import Layout
from retrorise.tasks.workers import open_games


@dataclass
class Counters:
    steps: int = 0
    seconds: float = 0.0
    explored: float = 0.0  # how far ε has fallen, 0 to 1; a larger budget does not raise it again
    legs: int = 0  # times that training has started
    saves: int = 0
    finished: bool = False


class Run:
    def __init__(self, plan: Plan, saved: Archive | None = None) -> None:
        self.plan, self.settings = plan, plan.settings
        self.luck = np.random.default_rng(plan.seed)
        self.learner: Learner = (
            TableLearner(plan.task, plan.layout, plan.settings, self.luck)
            if isinstance(plan.settings, TableSettings)
            else DQN(plan.task, plan.layout, plan.settings, self.luck)
        )
        self.counters, self.log = Counters(), EpisodeLog()
        if saved is not None:
            self.learner.restore(section(saved.arrays, "learner"))
            self.luck.bit_generator.state = saved.header["run"]["luck"]
            self.counters = saved_counters(saved)
            self.log = EpisodeLog(saved.arrays["episodes"])

    @property
    def spent(self) -> float:
        return self.plan.budget.spent(self.counters.steps, self.counters.seconds)

    @property
    def epsilon(self) -> float:
        start, end = self.settings.epsilon_start, self.settings.epsilon_end
        if self.settings.epsilon_decay is not None:
            return max(end, start * self.settings.epsilon_decay ** len(self.log))
        return start + (end - start) * self.counters.explored

    @property
    def learning_rate(self) -> float:
        fallen = max(0.0, 2 * self.spent - 1)
        return self.settings.learning_rate * (1 - fallen * (1 - self.settings.final_rate_share))

    def train(self) -> Generator[None, None, None]:
        """Play and learn until the budget is spent. Yields whenever the state is fit to save."""
        counters, envs = self.counters, self.settings.envs
        seeds = game_seeds(Purpose.TRAINING, self.plan.seed, envs, counters.legs)
        counters.legs, counters.finished = counters.legs + 1, False
        tally = np.zeros((envs, 3))  # each game's score, length and starting time
        workers, threads = self._share_cores()
        with open_games(self.plan.task, seeds, workers) as games, at_most_threads(threads):
            orders = np.full(envs, RESET)
            step = games.step(orders)
            began = time.monotonic() - counters.seconds  # opening the games is not training
            while True:
                self._refuse_nan(step)
                self.learner.observe(orders, step, self.learning_rate)
                counters.seconds = time.monotonic() - began
                self._count(orders, step, tally)
                yield
                if self.spent >= 1:
                    return
                orders = self._orders(step.ended)
                games.send(orders)
                self.learner.practise()
                step = games.receive()

    def _orders(self, ended: np.ndarray) -> np.ndarray:
        actions = explore(self.learner.greedy(), self.epsilon, self.plan.layout.actions, self.luck)
        actions[ended] = RESET
        if self.plan.budget.steps is not None:  # so that the last step lands on the budget
            actions[np.cumsum(~ended) > self.plan.budget.steps - self.counters.steps] = WAIT
        return actions

    def _count(self, orders: np.ndarray, step: Step, tally: np.ndarray) -> None:
        counters, acted, ended = self.counters, orders >= 0, step.ended
        tally[orders == RESET] = 0, 0, counters.seconds
        tally[:, 0] += step.rewards
        tally[:, 1] += acted
        if ended.any():
            steps = counters.steps + np.cumsum(acted)[ended]
            scores, lengths, starts = tally[ended].T
            now = np.full(len(steps), counters.seconds)
            self.log.extend(np.array([steps, now, scores, lengths, now - starts]).T)
        counters.steps += int(acted.sum())
        explored = min(1.0, self.spent / max(self.settings.exploration_share, 1e-9))
        counters.explored = max(counters.explored, explored)

    def _refuse_nan(self, step: Step) -> None:
        floats = step.frames.dtype.kind == "f"
        if not np.isfinite(step.rewards).all() or (floats and not np.isfinite(step.frames).all()):
            raise RetroriseError(
                f"{self.plan.task.name} gave NaN or infinity as a reward or in an observation."
            )

    def _share_cores(self) -> tuple[int, int]:
        """How many emulator processes, and how many threads for the network."""
        agent, workers = self.learner.agent, self.settings.workers
        on_gpu = isinstance(agent, NetworkAgent) and agent.device.type != "cpu"
        if not self.plan.task.slow:
            workers = 0
        elif workers is None and on_gpu:
            workers = cores() - 1
        elif workers is None:
            workers = cores() // 2
            if workers and self.plan.layout.kind == "ram":  # its network needs less than a core
                workers = cores() - cores() // 4
        large_network = self.plan.layout.kind in ("screen", "ram")
        return workers, cores() - min(workers, self.settings.envs) if large_network else 1

    def agent(self) -> Agent:
        """The learner's agent, labelled with how far it has come."""
        agent = self.learner.agent
        agent.about = {
            "steps": self.counters.steps,
            "seconds": round(self.counters.seconds, 3),
            "training_score": self.log.recent_score,
            "seed": self.plan.seed,
            "preset": self.plan.preset,
            "settings": self.settings.model_dump(mode="json"),
        }
        return agent

    def state(self, agent: Agent) -> Archive:
        """An agent file for `agent` that also holds all that the run needs to go on."""
        header, arrays = to_archive(agent)
        header["save"] = self.counters.saves
        header["run"] = {
            "budget": asdict(self.plan.budget),
            "seed": self.plan.seed,
            "preset": self.plan.preset,
            "settings": self.settings.model_dump(mode="json"),
            "counters": asdict(self.counters),
            "luck": self.luck.bit_generator.state,
        }
        learner = filed_under("learner", self.learner.state())
        return Archive(header, arrays | learner | {"episodes": self.log.rows})


def saved_counters(saved: Archive) -> Counters:
    return Counters(**saved.header["run"]["counters"])


def saved_plan(saved: Archive) -> Plan:
    run = saved.header["run"]
    return Plan(
        task=saved_task(saved.header["task"]),
        layout=Layout.model_validate(saved.header["layout"]),
        settings=checked_settings(run["settings"], []),
        budget=Budget(**run["budget"]),
        seed=run["seed"],
        preset=run["preset"],
    )
