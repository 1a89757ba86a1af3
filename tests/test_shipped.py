"""The agents that ship with retrorise."""

import retrorise as rr
from retrorise.paths import SHIPPED, shipped_runs
from retrorise.tasks.summaries import SUMMARIES


def test_every_task_that_needs_no_commercial_rom_has_a_small_agent_a_curve_and_a_command():
    assert set(shipped_runs()) == {name for name in SUMMARIES if "nes-space" not in name}
    commands = (SHIPPED / "README.md").read_text()
    sizes = []
    for name, folder in shipped_runs().items():
        assert rr.load(name).task.name == name
        assert len((folder / "episodes.csv").read_text().splitlines()) > 50
        assert f"`retrorise train {name} " in commands
        sizes.append(sum(file.stat().st_size for file in folder.iterdir()))
    assert max(sizes) < 6e6 and sum(sizes) < 25e6
