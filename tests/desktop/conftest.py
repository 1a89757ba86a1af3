import json
import time
from pathlib import Path

import pytest

PROBE = Path(__file__).with_name("probe.py")

DESCRIPTION = """
window = "Probe"
patience = {patience}
{top}
[launch]
command = ["{{python}}", {probe}, "Probe", "keys.log", {argument}]
display_size = [320, 200]
start = {{ wait = 0.3 }}
private = {private}

[screen]
region = [0, 80, 200, 40]
width = 40
height = 36

[actions]
nothing = {{ wait = 0 }}
gain = {{ keys = "u", hold = 0, wait = 5, until = "change" }}
wild = {{ keys = "j", hold = 0, wait = 5, until = "change" }}
hide = {{ keys = "h", hold = 0, wait = 5, until = "change" }}
ask = {{ keys = "q", hold = 0, wait = 5, until = "prompt" }}
lose = {{ keys = "o", hold = 0, wait = 5, until = "prompt" }}
crash = {{ keys = "z", wait = 20 }}
chord = {{ keys = ["left", "a"], hold = 0.05 }}
lean = {{ keys = "a", hold = 60 }}

[score]
region = [0, 0, 120, 40]
largest_rise = 300
most_failures = 3

[prompts.question]
region = [0, 40, 200, 40]
text = "continue"
answer = {{ keys = "{answer}", hold = 0, wait = {answer_wait}, until = "change" }}

[prompts.over]
region = [0, 40, 200, 40]
text = "Game over!"
ends_episode = true

[episode]
restart = {{ keys = "r", hold = 0, wait = 1, until = "change" }}
{episode}
"""


class Probe:
    """A description of probe.py in a folder of its own, and the log that the game writes there."""

    script = PROBE

    def __init__(self, folder):
        self.path, self.log = folder / "probe.toml", folder / "keys.log"
        self.describe()

    def describe(self, **changes):
        defaults = {"top": "", "episode": "", "private": "true", "patience": 30, "argument": '""'}
        defaults |= {"answer": "y", "answer_wait": 5, "probe": json.dumps(str(PROBE))}
        self.path.write_text(DESCRIPTION.format(**defaults | changes))
        return self.path

    def lines(self):
        return self.log.read_text().splitlines() if self.log.exists() else []

    def key_events(self):
        return [line for line in self.lines() if not line.startswith("started")]

    def launches(self):
        """For each launch: the process id, the display and any further arguments."""
        return [line.split()[1:] for line in self.lines() if line.startswith("started")]


@pytest.fixture
def probe(tmp_path):
    return Probe(tmp_path)


@pytest.fixture
def eventually():
    def wait_for(condition):
        deadline = time.monotonic() + 30
        while not (result := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)
        return result

    return wait_for


@pytest.fixture(autouse=True)
def no_real_desktop(monkeypatch, tmp_path):
    """No test may press keys on the desktop of whoever runs it, or leave pictures behind."""
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
