"""Save small runs in the current format. Run it once for each new format, and never again."""

import json
import platform
import shutil
from pathlib import Path

import retrorise as rr
from retrorise.agents.archive import FORMAT

DQN = {"envs": 1, "warmup_steps": 4, "batch_size": 4, "hidden": (8,)}
TINY_EYE = {"convolutions": ((2, 4, 4), (2, 3, 2)), "lanes": 2}
RUNS = {
    "frozen-lake": {"steps": 3000},
    "cartpole-table": {"steps": 500, "envs": 4, "bins": (2, 2, 4, 4)},
    "cartpole": DQN | {"steps": 100},
    "cartpole-pixels": DQN | TINY_EYE | {"steps": 12},
    "space-invaders": DQN | TINY_EYE | {"steps": 6, "residual_blocks": 1, "size": (16, 16)},
    "space-invaders-ram": DQN | {"steps": 12, "hidden": (2,)},
}

for task, settings in RUNS.items():
    folder = Path(__file__).with_name(str(FORMAT)) / task
    folder.mkdir(parents=True)
    agent = rr.train(task, folder, validation_games=0, **settings)
    shutil.rmtree(folder / "snapshots")
    (folder / ".lock").unlink(missing_ok=True)
    for slot in sorted(folder.glob("resume/*"), key=lambda path: path.stat().st_mtime_ns)[:-1]:
        slot.unlink()
    first_q_values = agent.q_values(rr.play(agent, max_steps=1).observations).tolist()
    known = {"python": platform.python_version(), "first_q_values": first_q_values}
    (folder / "known.json").write_text(json.dumps(known) + "\n")
