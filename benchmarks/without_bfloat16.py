"""Steps a second, and a map's time, on a processor that is held to AVX2, as Colab's are.

ONEDNN_MAX_CPU_ISA=AVX2 ATEN_CPU_CAPABILITY=avx2 python benchmarks/without_bfloat16.py
"""

import tempfile
import timeit

import retrorise as rr

TASKS = (
    "cartpole-pixels",
    "space-invaders",
    "space-invaders-ram",
    "nes-raiders",
    "nes-raiders-ram",
)
SHORT_RUN = {"minutes": 0.15, "warmup_steps": 1000, "validation_games": 0}


def steps_per_second(task: str) -> float:
    marks = []
    with tempfile.TemporaryDirectory() as scratch:
        rr.train(task, scratch, progress=marks.append, **SHORT_RUN)
    warm = next(mark for mark in marks if mark.spent >= 0.2)
    return (marks[-1].steps - warm.steps) / (marks[-1].seconds - warm.seconds)


if __name__ == "__main__":
    for task in TASKS:
        print(f"{task}: {steps_per_second(task):,.0f} steps/s", flush=True)
    agent = rr.load("space-invaders")
    observation = rr.play(agent, max_steps=100).observations[-1]
    print(f"A map: {min(timeit.repeat(lambda: rr.explain(agent, observation), number=1)):.2f} s")
