"""RISE's speed, noise and faithfulness, beside its peers. Run it on an idle machine.

python -m venv xplique && xplique/bin/pip install xplique tensorflow
python benchmarks/saliency.py speed space-invaders --xplique xplique/bin/python
python benchmarks/saliency.py faithfulness space-invaders nes-raiders cartpole-pixels
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import torch

import retrorise as rr
from retrorise.agents.file import weights_of
from retrorise.audit.auditor import sample_states
from retrorise.audit.faithfulness import area_between, insertion_and_deletion
from retrorise.audit.maps import mappers
from retrorise.audit.randomisation import similarity
from retrorise.explanation.explainer import Explainer
from retrorise.rollout.evaluation import margin
from retrorise.views.game import steady_maps

SEED = 1  # benchmarks/saliency_defaults.py tunes on other games
MASKS, GRID = 2048, 14
STATES, GAME_STEPS = 40, 300


def median_seconds(work) -> float:
    seconds = []
    for _ in range(12):
        began = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - began)
    return float(np.median(seconds[3:]))


@torch.no_grad()
def plain_rise(network, screen, batch=128):
    """The published sum as one would first write it in PyTorch, for all actions."""
    screen, cell, total = torch.tensor(np.asarray(screen)).float(), 84 // GRID, 0
    for _ in range(MASKS // batch):
        cells = (torch.rand(batch, 1, GRID, GRID) < 0.5).float()
        large = torch.nn.functional.interpolate(cells, 84 + cell, mode="bilinear")
        shifts = torch.randint(cell, (batch, 2)).tolist()
        masks = torch.stack(
            [m[:, y : y + 84, x : x + 84] for m, (y, x) in zip(large, shifts, strict=True)]
        )
        total += network(screen * masks).softmax(1).T @ masks.flatten(1)
    return total / (0.5 * MASKS)


def run_xplique(python, agent, screens):
    learned = agent.network.learned
    first_layer = {"0.convolutions.0.weight": learned[0].pixel_weights().detach()}
    with tempfile.TemporaryDirectory() as folder:
        given, found = Path(folder, "given.npz"), Path(folder, "found.npz")
        np.savez(
            given,
            screens=screens.transpose(0, 2, 3, 1).astype(np.float32),
            softmax=torch.from_numpy(agent.q_values(screens)).softmax(1),
            masks=MASKS,
            grid=GRID,
            **weights_of(learned) | first_layer,
        )
        subprocess.run(
            [python, Path(__file__).with_name("xplique_rise.py"), given, found], check=True
        )
        return dict(np.load(found))


def two_seeds(agent, screens, **options):
    found = [[rr.explain(agent, s, seed=seed, **options) for s in screens] for seed in (0, 1)]
    return [[one.maps[one.action] for one in row] for row in found]


def agreement(agent, screens, maps) -> np.ndarray:
    foregrounds = [Explainer(agent).subject(screen).foreground.cpu().numpy() for screen in screens]
    return np.array(list(map(similarity, *maps, foregrounds)))


def speed(agent, xplique_python):
    screens = np.array([state.observation for state in sample_states(agent, 8, SEED)])
    xplique = run_xplique(xplique_python, agent, screens)

    def report(name, work=None, maps=None, seconds=None):
        seconds = median_seconds(work) if seconds is None else seconds
        noise = (
            ""
            if maps is None
            else f"; two seeds agree at r = {agreement(agent, screens, maps).mean():.3f}"
        )
        ratio = xplique["seconds"] / seconds
        print(f"{name:36}{1000 * seconds:6.0f} ms, {ratio:5.1f}× Xplique{noise}")

    report(f"Xplique, {MASKS} masks, one action", maps=xplique["maps"], seconds=xplique["seconds"])
    report(f"plain PyTorch, {MASKS} masks", lambda: plain_rise(agent.network, screens[0]))
    for masks in (MASKS, 1024, 512):
        options = {"masks": masks, "grid": GRID, "fill": 0}
        report(
            f"retrorise, {masks} masks",
            lambda options=options: rr.explain(agent, screens[0], **options),
            two_seeds(agent, screens, **options),
        )
    report("retrorise, default settings", lambda: rr.explain(agent, screens[0]))

    game = rr.play(agent, SEED, GAME_STEPS)
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        explained = rr.explain_game(agent, game, progress=False)
        explained.save(Path(folder, "game.mp4"))
        print(f"A game, encoding included: {len(game) / (time.perf_counter() - began):.1f} steps/s")
        explained.save(page := Path(folder, "game.html"))
        print(f"Its page: {page.stat().st_size / len(game) / 1000:.1f} MB for 1,000 steps")
    shown = np.array(list(steady_maps(explained))).reshape(len(game), -1)
    steadiness = np.median(np.diag(np.corrcoef(shown), 1))
    print(f"Each frame's overlay against the next: median r = {steadiness:.2f}")


def faithfulness(agent):
    screens = [state.observation for state in sample_states(agent, STATES, SEED)]
    rise = two_seeds(agent, screens)
    agreed = agreement(agent, screens, rise)
    print(f"\n{agent.task.name}: two seeds' r = {agreed.mean():.3f} (lowest {agreed.min():.3f})")
    peers = mappers(agent, ["published-rise", "occlusion", "sarfa"], 0, fill=0)
    maps = {"rise": rise[0]} | {name: list(map(peer, screens)) for name, peer in peers.items()}
    if any(Explainer(agent).subject(screen).fills.any() for screen in screens):  # not a black game
        for name, peer in mappers(agent, ["occlusion", "sarfa"], 0).items():
            if name in ("occlusion", "sarfa"):
                maps[f"{name}, background"] = list(map(peer, screens))
    luck, fills = np.random.default_rng(0), {"black": 0, "background": "background", "blur": "blur"}
    print(f"{'insertion minus deletion':26}" + "".join(f"{name:>18}" for name in fills))
    for name, found in maps.items():
        cells = []
        for fill in fills.values():
            subjects = map(Explainer(agent, fill=fill).subject, screens)
            areas = area_between(
                np.array(
                    [
                        insertion_and_deletion(s, m, luck)
                        for s, m in zip(subjects, found, strict=True)
                    ]
                )
            )
            cells.append(f"{areas.mean():.3f} ± {margin(areas):.3f}")
        print(f"{name:26}" + "".join(f"{cell:>18}" for cell in cells), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["speed", "faithfulness"])
    parser.add_argument("agents", nargs="+")
    parser.add_argument("--xplique", help="the Python of Xplique's environment")
    arguments = parser.parse_args()
    for name in arguments.agents:
        if arguments.part == "speed":
            speed(rr.load(name), arguments.xplique)
        else:
            faithfulness(rr.load(name))
