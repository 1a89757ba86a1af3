"""Tiny environments that each expose one learner bug, and ways to run a learner on them."""

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from retrorise.agents.agent import Agent
from retrorise.learning.plan import Budget, Plan, Request
from retrorise.learning.run import Run
from retrorise.tasks.catalogue import find_task


class Probe(gym.Env):
    """`rule(state, action)` gives the next state, the reward, terminated and truncated."""

    def __init__(self, rule, starts=(0,), discrete=False):
        self.rule, self.starts, self.discrete = rule, starts, discrete
        self.action_space = spaces.Discrete(2)
        self.observation_space = spaces.Discrete(4) if discrete else spaces.Box(0, 3, (1,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state = int(self.np_random.choice(self.starts))
        return self.see(self.state), {}

    def step(self, action):
        self.state, *outcome = self.rule(self.state, action)
        return self.see(self.state), *outcome, {}

    def see(self, state):
        return state if self.discrete else np.array([state], np.float32)


class Pictures(gym.Env):
    """Always shows one picture."""

    def __init__(self, picture, high=255):
        self.picture = picture
        self.action_space = spaces.Discrete(3)
        self.observation_space = spaces.Box(0, high, picture.shape, picture.dtype)

    def reset(self, *, seed=None, options=None):
        return self.picture, {}

    def step(self, action):
        return self.picture, 1.0, True, False, {}


class Holder(Agent):
    """Holds one action down for ever."""

    def _q_values(self, batch):
        return np.eye(self.layout.actions, dtype=np.float32)[[self.about["action"]] * len(batch)]


def holder(task, action, **fields):
    task = find_task(task, **fields)
    return Holder(task=task, layout=task.layout(), about={"action": action})


def new_run(task, steps, preset=None, **values):
    return Run(Plan.new(Request(task, Budget(steps=steps), 0, preset, values)))


def finished_run(task, steps, preset=None, **values):
    run = new_run(task, steps, preset, **values)
    for _ in run.train():
        pass
    return run
