"""How RISE's defaults were chosen: faithfulness and agreement between seeds, a change at a time.

    python benchmarks/saliency_defaults.py AGENT [--states N]

It uses games of its own, so that the states of benchmarks/saliency.py are never tuned on.
"""

import argparse
import time

import numpy as np

import retrorise as rr
from retrorise.audit.auditor import sample_states
from retrorise.audit.faithfulness import area_between, insertion_and_deletion
from retrorise.audit.randomisation import similarity
from retrorise.explanation.explainer import Explainer

TUNING_SEED = 500
SCREENS = [
    {},
    {"grid": 14},
    {"grid": 21},
    {"grid": 42},
    {"keep": 0.3},
    {"keep": 0.75},
    {"masks": 2048},
    {"fill": 0},
    {"fill": "blur"},
    {"method": "occlusion"},
    {"method": "sarfa"},
]
VECTORS = [{}, {"keep": 0.3}, {"keep": 0.75}, {"masks": 2048}, {"fill": 0}, {"method": "occlusion"}]


def measure(agent, observations, options, fills) -> str:
    """The area under each of `fills`, the correlation of two seeds' maps, and the time of one."""
    luck, rows = np.random.default_rng(0), []
    for observation in observations:
        began = time.perf_counter()
        first = rr.explain(agent, observation, **options)
        took = time.perf_counter() - began
        second = rr.explain(agent, observation, seed=1, **options)
        one, other = first.maps[first.action], second.maps[first.action]
        subjects = [Explainer(agent, fill=fill).subject(observation) for fill in fills]
        areas = [area_between(insertion_and_deletion(subject, one, luck)) for subject in subjects]
        rows.append([*areas, similarity(one, other, subjects[0].foreground.cpu().numpy()), took])
    return "".join(f"{value:12.3f}" for value in np.mean(rows, axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent")
    parser.add_argument("--states", type=int, default=16)
    arguments = parser.parse_args()
    agent = rr.load(arguments.agent)
    observations = [s.observation for s in sample_states(agent, arguments.states, TUNING_SEED)]
    screen = agent.layout.kind == "screen"
    fills = ["background", "blur"] if screen else [None]
    print(" " * 26 + "".join(f"{name or 'area':>12}" for name in [*fills, "r", "seconds"]))
    for options in SCREENS if screen else VECTORS:
        print(
            f"{options or 'default'!s:26}{measure(agent, observations, options, fills)}", flush=True
        )


if __name__ == "__main__":
    main()
