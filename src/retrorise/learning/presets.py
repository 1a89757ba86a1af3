"""Settings that learn: by kind of observation, `large` for a GPU, and `classic` to compare."""

from typing import Any

from retrorise.errors import RetroriseError, unknown
from retrorise.tasks.atari import AtariTask
from retrorise.tasks.cartpole import CartPoleTask
from retrorise.tasks.catalogue import with_fields
from retrorise.tasks.layout import Kind, Layout
from retrorise.tasks.retro import RetroTask
from retrorise.tasks.task import Task

Values = dict[str, Any]
PRESETS = ("default", "classic", "large")

# "steps" is the budget when the user gives none.
BY_KIND: dict[Kind, Values] = {
    "discrete": {
        "learner": "table",
        "steps": 300_000,
        "learning_rate": 0.1,
        "final_rate_share": 0.01,
        "epsilon_end": 0.2,
        "exploration_share": 0.3,
        "validation_games": 200,
        "validation_rivals": 2,
    },
    "state": {"steps": 300_000, "hidden": (128, 128)},
    "ram": {"steps": 2_000_000},
    "screen": {
        "steps": 500_000,
        "network": "conv",
        "convolutions": ((16, 8, 4), (32, 4, 2), (32, 3, 1)),
        "lanes": 32,
        "hidden": (256,),
        "learning_rate": 5e-4,
    },
}
CONSOLE: Values = {
    "steps": 2_000_000,
    "envs": 128,  # so that a step of them all pays for one update
    "loss": "squared",
    "replay_size": 300_000,
    "warmup_steps": 10_000,
    "reward_scale": 1 / 15,
    "reward_root": True,
    "life_is_terminal": True,
    "validation_games": 8,
    "validation_rivals": 1,
}
CONSOLE_SCREEN: Values = CONSOLE | {
    "convolutions": ((16, 8, 4), (16, 4, 2)),
    "motion": True,
    "optimiser": "soap",
    "learning_rate": 2e-3,
    "batch_size": 192,
    "samples_per_step": 1.5,
}
# RAM tells every moment from every other, so a network that replays much learns them by heart.
CONSOLE_RAM: Values = CONSOLE | {
    "offsets": True,
    "learning_rate": 1e-3,
    "batch_size": 256,
    "samples_per_step": 2,
    "replay_size": 1_000_000,
}
# All 2 kB of an NES would otherwise give the first layer 11 million weights.
MANY_BYTES = 512
WIDE_RAM: Values = CONSOLE_RAM | {"hidden": (96, 256)}
CARTPOLE_TABLE: Values = {
    "learner": "table",
    "steps": 20_000_000,
    "envs": 512,
    "bins": (6, 6, 12, 12),
    "limits": ((-2.4, 2.4), (-3, 3), (-0.21, 0.21), (-3, 3)),
    "learning_rate": 0.1,
    "exploration_share": 0.3,
    "epsilon_end": 0.05,
    "validation_games": 64,
}
BY_NAME: dict[str, Values] = {
    "cartpole": {"steps": 200_000},
    "cartpole-pixels": {
        "steps": 200_000,
        "differences": True,
        "learning_rate": 1e-3,
        "batch_size": 64,
        "samples_per_step": 2,
        "validation_rivals": 3,
    },
}

# The network of Impala (Espeholt et al., 2018), with far more replay than a CPU has time for.
LARGE: Values = {
    "network": "conv",
    "convolutions": ((16, 3, 1), (32, 3, 1), (32, 3, 1)),
    "residual_blocks": 2,
    "lanes": 0,
    "hidden": (512,),
    "batch_size": 256,
    "samples_per_step": 8,
    "learning_rate": 5e-4,
    "cuda_graphs": True,
}

# The set-up of Arranz Lobo, Llorca Ron and Ortega Salvador (2022), on Tensorforce 0.6.5.
CLASSIC: Values = {"envs": 1, "final_rate_share": 1, "validation_games": 0}
CLASSIC_LAKE: Values = {"epsilon_start": 0.7, "epsilon_end": 0, "exploration_share": 1}
CLASSIC_CARTPOLE_TABLE: Values = {
    "envs": 512,  # they needed over 100,000 episodes
    "bins": (30, 30, 50, 50),
    "limits": ((-3.75, 3.75), (-3.75, 3.75), (-0.25, 0.25), (-2.5, 2.5)),
    "initial_values": (0, 1),
    "learning_rate": 0.1,
    "discount": 0.95,
    "epsilon_decay": 0.99995,
    "epsilon_end": 0.05,
}
CLASSIC_DQN: Values = {
    "network": "auto",
    "batch_size": 32,
    "samples_per_step": 4,  # an update every 8 steps
    "learning_rate": 1e-3,
    "discount": 0.99,
    "n_step": 1,
    "optimiser": "adam",
    "loss": "squared",
    "warmup_steps": 32,  # none, beyond the first batch
    "target_interval": 1,
    "reward_scale": 1,
    "reward_root": False,
    "life_is_terminal": False,
    "precision": "float32",
}


def preset_task(preset: str, task: Task) -> Task:
    """The task with the preset's preprocessing. The rules of play stay, so that scores compare."""
    if preset not in PRESETS:
        raise unknown("preset", preset, PRESETS)
    if preset != "classic" or getattr(task, "observe", None) != "screen":
        return task
    fields: dict[type, Values] = {
        CartPoleTask: {"view": "cart", "stack": 2},
        AtariTask: {"size": (105, 80), "stack": 1},
        RetroTask: {"size": (128, 120), "stack": 1},
    }
    return with_fields(task, fields.get(type(task), {}))


def preset_values(preset: str, task: Task, layout: Layout, learner: str | None) -> Values:
    """`learner` is the user's choice, if they made one."""
    kind = layout.kind
    values = CARTPOLE_TABLE if task.name == "cartpole-table" else BY_KIND[kind]
    if learner not in (None, values.get("learner", "dqn")):
        values = BY_KIND["discrete" if learner == "table" else "state"]
    tabular = values.get("learner") == "table"
    if not tabular:
        console = _console_values(layout) if task.console else {}
        values = values | console | BY_NAME.get(task.name, {})
    values = values | task.suggested_settings()
    values = values | {"envs": min(values.get("envs", 32), task.most_games)}
    if preset == "default":
        return values
    if preset == "large":
        if kind != "screen":
            raise RetroriseError(f"The large preset is for screens, and {task.name} has none.")
        return values | LARGE
    if tabular:
        return values | CLASSIC | (CLASSIC_LAKE if kind == "discrete" else CLASSIC_CARTPOLE_TABLE)
    epsilon = 0.05 if isinstance(task, RetroTask) or task.name == "cartpole-pixels" else 0
    replay_size = 1_000 if isinstance(task, RetroTask) else 50_000 if kind == "state" else 10_000
    by_game = {"epsilon_start": epsilon, "epsilon_end": epsilon, "replay_size": replay_size}
    return values | CLASSIC | CLASSIC_DQN | by_game


def _console_values(layout: Layout) -> Values:
    if layout.kind != "ram":
        return CONSOLE_SCREEN
    return WIDE_RAM if len(layout.live_features) > MANY_BYTES else CONSOLE_RAM
