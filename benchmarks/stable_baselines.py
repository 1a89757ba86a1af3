"""Space Invaders beside Stable-Baselines3's DQN, for the same time. Run it on an idle machine.

    python benchmarks/stable_baselines.py [CONTESTANT ...] [--minutes 20]

All train on retrorise's emulator loop, which is quicker than Stable-Baselines3's wrappers, and all
are then judged on the same 100 games with sticky actions.
"""

import argparse
import functools
import tempfile
import time

from stable_baselines3 import DQN
from stable_baselines3.common.atari_wrappers import ClipRewardEnv, EpisodicLifeEnv
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecFrameStack

import retrorise as rr
from retrorise.agents.agent import Agent, NetworkAgent
from retrorise.tasks.catalogue import find_task

TASK = find_task("space-invaders")
GAMES, EVALUATION_SEED = 100, 1

# The Atari settings of RL Baselines3 Zoo. Its schedule is fitted to the budget.
ZOO = {
    "buffer_size": 100_000,
    "learning_rate": 1e-4,
    "batch_size": 32,
    "learning_starts": 100_000,
    "target_update_interval": 1000,
    "train_freq": 4,
    "exploration_fraction": 0.1,
    "exploration_final_eps": 0.01,
}
# What also speeds up retrorise: many games, 5-step returns, little replay and a falling rate.
TUNED = ZOO | {
    "learning_rate": lambda left: 5e-4 * min(1, 0.02 + 2 * left),
    "batch_size": 128,
    "learning_starts": 10_000,
    "target_update_interval": 6400,
    "train_freq": 2,
    "n_steps": 5,
    "policy_kwargs": {"features_extractor_kwargs": {"features_dim": 256}},
}


class TimedDQN(DQN):
    """Its schedules follow the clock, as those of a retrorise run in minutes do."""

    def learn_for(self, minutes: float) -> None:
        self.seconds = 60 * minutes
        self.deadline = time.monotonic() + self.seconds
        self.learn(10**12, callback=lambda *_: time.monotonic() < self.deadline)

    def _update_current_progress_remaining(self, *_: int) -> None:
        self._current_progress_remaining = max(0, self.deadline - time.monotonic()) / self.seconds


def peer(settings: dict, envs: int, minutes: float) -> tuple[Agent, int]:
    games = make_vec_env(
        TASK.make_env, envs, seed=0, wrapper_class=lambda env: ClipRewardEnv(EpisodicLifeEnv(env))
    )
    model = TimedDQN("CnnPolicy", VecFrameStack(games, TASK.stack, "first"), seed=0, **settings)
    model.learn_for(minutes)
    return NetworkAgent(layout=TASK.layout(), task=TASK, network=model.q_net), model.num_timesteps


def ours(share: float, minutes: float) -> tuple[Agent, int]:
    with tempfile.TemporaryDirectory() as scratch:
        agent = rr.train(TASK, scratch, minutes=share * minutes, progress=False)
    return agent, agent.about["steps"]


CONTESTANTS = {
    "zoo": functools.partial(peer, ZOO, 1),
    "tuned": functools.partial(peer, TUNED, 32),
    "retrorise": functools.partial(ours, 1),
    "retrorise-in-a-third": functools.partial(ours, 1 / 3),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(CONTESTANTS), help=", ".join(CONTESTANTS))
    parser.add_argument("--minutes", type=float, default=20)
    arguments = parser.parse_args()
    for name in arguments.names:
        began = time.perf_counter()
        agent, steps = CONTESTANTS[name](arguments.minutes)
        took = time.perf_counter() - began
        result = rr.evaluate(agent, GAMES, EVALUATION_SEED)
        print(f"{name}: {steps:,} steps in {took:.0f} s. {result}", flush=True)


if __name__ == "__main__":
    main()
