"""The NES tasks: how fast they step, and how well agents learn them.

python benchmarks/nes.py speed
python benchmarks/nes.py learn --minutes 3     # a larger budget later extends the same runs
"""

import argparse
import statistics
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import cv2
import gymnasium as gym
import numpy as np
import stable_retro

import retrorise as rr
from retrorise.agents.foreign.live import live_agent
from retrorise.tasks.games import RESET
from retrorise.tasks.retro import NAMED, find
from retrorise.tasks.retro.console import FRAMES_TO_BOOT
from retrorise.tasks.retro.integration import RAIDERS, RAIDERS_FOLDER
from retrorise.tasks.workers import open_games

SPEED_BAR = 2
TIMED_STEPS = 250
GAMES_PER_PROCESS = 16
ROUNDS = 3

SCORE_BAR = 3  # times the better of random play and the best held action
MINUTES_BAR = 20
EPISODES = 30


class FrameSkip(gym.Wrapper):
    """The usual way to play stable-retro: four `env.step` calls, then the usual preprocessing."""

    def __init__(self, task):
        ours = task.game == RAIDERS
        stable_retro.data.add_custom_integration(str(RAIDERS_FOLDER.parent))
        env = stable_retro.make(
            RAIDERS_FOLDER.name if ours else f"{task.game}-v0",
            inttype=stable_retro.data.Integrations.CUSTOM,
            obs_type=stable_retro.Observations["RAM" if task.observe == "ram" else "IMAGE"],
            render_mode=None,
        )
        if ours:  # it has no start state, and stable-retro has run one frame of it already
            for _ in range(FRAMES_TO_BOOT - 1):
                env.em.step()
            env.initial_state = env.em.get_state()
        super().__init__(env)
        held = [action.replace("FIRE", "A").split("+") for action in task.buttons]
        self.masks = np.array([[button in each for button in env.buttons] for each in held], "u1")
        self.action_space = gym.spaces.Discrete(len(held))
        self.observation_space = gym.spaces.Box(0, 255, task.layout().frame_shape, np.uint8)

    def reset(self, **options):
        frame, _ = self.env.reset(**options)
        return self.preprocess([frame]), {}

    def step(self, action):
        frames, total = [], 0.0
        for _ in range(4):
            frame, reward, over, _, _ = self.env.step(self.masks[action])
            frames.append(frame)
            total += reward
            if over:
                break
        return self.preprocess(frames[2:] or frames[-1:]), total, over, False, {}

    def preprocess(self, frames):
        if frames[-1].ndim == 1:
            return frames[-1][:2048]
        grey = cv2.cvtColor(np.maximum(frames[0], frames[-1]), cv2.COLOR_RGB2GRAY)
        return cv2.resize(grey, (84, 84), interpolation=cv2.INTER_AREA)[None]


def time_stable_retro(task, actions, workers):
    """Steps a second, and the first game's frames and rewards. One process can hold one game."""
    vector = gym.vector.AsyncVectorEnv if workers else gym.vector.SyncVectorEnv
    with closing(vector([partial(FrameSkip, task)] * max(workers, 1))) as envs:
        envs.reset()
        start, seen = time.perf_counter(), []
        for row in actions[:, : envs.num_envs]:
            frames, rewards, *_ = envs.step(row)
            seen.append((frames[0].tobytes(), rewards[0]))
        return len(actions) * envs.num_envs / (time.perf_counter() - start), seen


def time_retrorise(task, actions, workers):
    with open_games(task, range(actions.shape[1]), workers) as games:
        step = games.step(np.full(actions.shape[1], RESET))
        start, seen = time.perf_counter(), []
        for row in actions:
            step = games.step(np.where(step.ended, RESET, row))
            seen.append((step.frames[0].tobytes(), step.rewards[0]))
        return actions.size / (time.perf_counter() - start), seen


def speed():
    print(f"Steps a second, median of {ROUNDS}. The bar, for nes-raiders, is {SPEED_BAR}x.")
    print(f"{'task':20}{'workers':>8}{'env.step':>10}{'retrorise':>11}{'ratio':>8}  same play")
    for task in (NAMED["nes-raiders"], NAMED["nes-raiders-ram"], find("Airstriker-Genesis")):
        task = task.model_copy(update={"sticky": 0, "random_start": 0})
        for workers in (2, 0) if task.game == RAIDERS else (2,):
            shape = (TIMED_STEPS, GAMES_PER_PROCESS * max(workers, 1))
            actions = np.random.default_rng(0).integers(len(task.buttons), size=shape)
            theirs, ours, same = [], [], True
            for _ in range(ROUNDS):
                their_rate, their_play = time_stable_retro(task, actions, workers)
                our_rate, our_play = time_retrorise(task, actions, workers)
                theirs.append(their_rate)
                ours.append(our_rate)
                same &= our_play == their_play
            theirs, ours = statistics.median(theirs), statistics.median(ours)
            rates = f"{theirs:10.0f}{ours:11.0f}{ours / theirs:7.2f}x"
            print(f"{task.name:20}{workers:8}{rates}  {same}", flush=True)


def holding(task, action):
    q_values = np.eye(len(task.buttons))[action]
    return live_agent(lambda batch: np.tile(q_values, (len(batch), 1)), task.layout(), task, {})


def mindless_scores(task):
    holders = {f"holding {name}": holding(task, at) for at, name in enumerate(task.buttons)}
    scores = {name: rr.evaluate(agent, EPISODES, seed=1).mean for name, agent in holders.items()}
    return scores | {"random": rr.evaluate(holders["holding NOOP"], EPISODES, 1, epsilon=1).mean}


def learn(minutes, out, seed):
    scores = mindless_scores(NAMED["nes-raiders-ram"])  # the game is the same from the screen
    print(", ".join(f"{name} {score:.0f}" for name, score in scores.items()))
    best = max(scores.values())
    print(f"The bar is {SCORE_BAR}x {best:.0f} within {MINUTES_BAR} minutes.")
    for name in ("nes-raiders-ram", "nes-raiders"):
        agent = rr.train(name, out / name, minutes=minutes, seed=seed, progress=False)
        result = rr.evaluate(agent, EPISODES, seed=1)
        print(f"{name}, {minutes:g} minutes: {result.mean / best:.1f}x. {result}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=["speed", "learn"])
    parser.add_argument("--minutes", type=float, default=3, help="for each agent")
    parser.add_argument("--out", type=Path, default=Path("models/benchmarks"))
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.part == "speed":
        speed()
    else:
        learn(options.minutes, options.out, options.seed)
