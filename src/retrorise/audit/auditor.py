"""Putting several methods through every test, on one agent's own games."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from retrorise.agents.agent import Agent, NetworkAgent
from retrorise.audit.faithfulness import area_between, insertion_and_deletion
from retrorise.audit.findings import Audit, ByMethod
from retrorise.audit.hiding import Blinkered
from retrorise.audit.maps import mappers, usual_methods
from retrorise.audit.objects import OBJECTS, ram_through_game, saliency_per_area
from retrorise.audit.randomisation import scrambled_agents, similarity
from retrorise.errors import RetroriseError
from retrorise.explanation.explainer import Explainer
from retrorise.explanation.reference import reference_states
from retrorise.rollout.evaluation import evaluate
from retrorise.rollout.playing import turns
from retrorise.rollout.seeds import whole_number
from retrorise.tasks.atari import AtariTask

STATES_PER_GAME, LONGEST_GAME = 8, 1500
RANDOMISED_STATES = 4
MASKS_WHEN_RANDOMISED, MASKS_IN_PLAY = 2048, 256
SKIPPED_IN_PLAY = ("published-rise", "greydanus", "integrated-gradients")  # too slow for each step


class State(NamedTuple):
    observation: np.ndarray
    ram: np.ndarray | None  # where the objects' places are known


def sample_states(agent: Agent, count: int, seed: int) -> list[State]:
    """States spread evenly through several games, from `seed` upwards."""
    task, states = agent.playable_task(), list[State]()
    while len(states) < count:
        game = [
            (t.observations[0], t.actions[0]) for t in turns(agent, 1, seed, max_steps=LONGEST_GAME)
        ]
        rams: Sequence[np.ndarray | None] = [None] * len(game)
        if isinstance(task, AtariTask) and (task.rom, task.observe) == ("space_invaders", "screen"):
            rams = list(ram_through_game(task, seed, np.array([action for _, action in game])))
        wanted = min(STATES_PER_GAME, count - len(states))
        steps = np.unique(np.linspace(0, len(game) - 1, wanted + 2)[1:-1].astype(int))
        states += [State(game[step][0], rams[step]) for step in steps]
        seed += 1
    return states


def audit(
    agent: Agent,
    methods: Sequence[str] | None,
    states: int,
    games: int,
    max_steps: int,
    seed: int,
    report: Callable[[str], object],
) -> Audit:
    if agent.layout.kind == "discrete":
        raise RetroriseError(
            "A table of discrete states has no map to audit: explain shows it whole."
        )
    states, games = whole_number("states", states, 2, 1000), whole_number("games", games, 0, 1000)
    whole_number("max_steps", max_steps, 1)
    methods = [methods] if isinstance(methods, str) else methods or usual_methods(agent)
    methods = [name.lower() for name in methods]
    findings, luck = (
        Audit(agent.playable_task().name),
        np.random.default_rng(whole_number("seed", seed)),
    )

    report("mapping states")
    chosen = mappers(agent, methods, seed)
    sample = sample_states(agent, states, seed)
    maps = {name: np.array([one(s.observation) for s in sample]) for name, one in chosen.items()}

    report("inserting and deleting")
    other = {"blur": "blur"} if agent.layout.kind == "screen" else _median_fill(agent)
    usual = "background" if agent.layout.kind == "screen" else "real states"
    for fill_name, fill in ({usual: None} | other).items():
        subjects = [Explainer(agent, fill=fill).subject(state.observation) for state in sample]
        findings.curves[fill_name] = curves = {
            name: np.array(
                [insertion_and_deletion(s, m, luck) for s, m in zip(subjects, found, strict=True)]
            )
            for name, found in maps.items()
        }
        findings.areas[fill_name] = {name: area_between(pair) for name, pair in curves.items()}

    if sample[0].ram is not None:
        findings.objects = _objects(sample, maps)
    if isinstance(agent, NetworkAgent):
        report("randomising the network")
        few = [state.observation for state in sample[:: max(1, states // RANDOMISED_STATES)]]
        findings.randomised = _randomised(agent, methods, few[:RANDOMISED_STATES], seed)
    if games:
        for name, player in _players(agent, methods, seed, luck).items():
            report(f"playing: {name}")
            findings.scores[name] = evaluate(player, games, seed, max_steps=max_steps).scores
    return findings


def _median_fill(agent: Agent) -> dict[str, np.ndarray]:
    return {"median state": np.quantile(reference_states(agent), 0.5, axis=0, method="lower")}


def _objects(sample: list[State], maps: ByMethod) -> dict[str, ByMethod]:
    shares = {
        name: [
            saliency_per_area(m, s.ram)
            for m, s in zip(found, sample, strict=True)
            if s.ram is not None
        ]
        for name, found in maps.items()
    }
    return {
        thing: {
            name: np.array([one[thing] for one in found if thing in one])
            for name, found in shares.items()
        }
        for thing in OBJECTS
    }


def _randomised(
    agent: NetworkAgent, methods: Sequence[str], observations: list[np.ndarray], seed: int
) -> ByMethod:
    """Every stage gets the same masks, so a map that is only their pattern stays the same."""
    plain = Explainer(agent)
    foregrounds = [plain.subject(one).foreground.cpu().numpy() for one in observations]

    def maps_of(model: Agent) -> dict[str, list[np.ndarray]]:
        found = mappers(model, methods, seed, MASKS_WHEN_RANDOMISED, fill=plain.fill)
        return {name: [mapper(one) for one in observations] for name, mapper in found.items()}

    before = maps_of(agent)
    stages = [maps_of(scrambled) for scrambled in scrambled_agents(agent, seed)]
    return {
        name: np.array(
            [list(map(similarity, before[name], after[name], foregrounds)) for after in stages]
        ).T
        for name in before
        if stages
    }


def _players(
    agent: Agent, methods: Sequence[str], seed: int, luck: np.random.Generator
) -> dict[str, Agent]:
    quick = [name for name in methods if name not in SKIPPED_IN_PLAY] or methods
    chosen = mappers(agent, quick, seed, MASKS_IN_PLAY)

    def blinkered(name: str, elsewhere: bool = False) -> Agent:
        return Blinkered(
            layout=agent.layout,
            task=agent.task,
            agent=agent,
            mapper=chosen[name],
            luck=luck,
            elsewhere=elsewhere,
        )

    players = {"nothing hidden": agent, f"away from {quick[0]}": blinkered(quick[0], True)}
    return players | {name: blinkered(name) for name in chosen}
