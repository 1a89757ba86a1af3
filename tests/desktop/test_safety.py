"""Keys reach the game alone, and nothing stays pressed or running.

The user's "own desktop" is a virtual display that each test starts.
"""

import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest
from support import require_program
from Xlib import X
from Xlib.display import Display

from retrorise.errors import RetroriseError
from retrorise.tasks.desktop import NAMED, DesktopTask, from_file
from retrorise.tasks.desktop.processes import Program, Stopped, private_display

GAIN, LEAN = 1, 8


class Desktop:
    """What a user does at a display, by xdotool."""

    def __init__(self, name):
        self.name = name

    def xdotool(self, *arguments):
        environment = {**os.environ, "DISPLAY": self.name}
        return subprocess.run(["xdotool", *arguments], env=environment, capture_output=True)

    def focus(self, title, x=0):
        with closing(Display(self.name)) as display:
            for window in display.screen().root.query_tree().children:
                name = window.get_full_text_property(display.get_atom("_NET_WM_NAME"))
                if name == title and window.get_attributes().map_state == X.IsViewable:
                    move = ["windowmove", str(window.id), str(x), "30"]
                    return self.xdotool(*move, "windowfocus", str(window.id)).returncode == 0
        return False

    def keys_down(self):
        with closing(Display(self.name)) as display:
            return any(display.query_keymap())


@pytest.fixture
def desktop(monkeypatch):
    require_program("Xvfb")
    require_program("xdotool")
    with private_display((640, 200)) as environment:
        for name in ("DISPLAY", "XAUTHORITY", "SDL_VIDEODRIVER"):
            monkeypatch.setenv(name, environment[name])
        yield Desktop(environment["DISPLAY"])


@pytest.fixture
def playing(probe, desktop, eventually):
    """The probe on the user's desktop, and a thread to step it in."""
    with from_file(probe.describe(private="false")).make_env() as env, ThreadPoolExecutor() as pool:
        reset = pool.submit(env.reset)
        eventually(lambda: desktop.focus("Probe", x=50))
        reset.result()
        yield lambda action: pool.submit(env.step, action)


def running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_keys_go_only_while_the_game_has_the_focus(playing, probe, desktop, eventually, caplog):
    editor_log = probe.log.with_name("editor.log")
    editor = [sys.executable, str(probe.script), "Probe - Editor", str(editor_log)]
    with closing(Program(editor, os.environ)):
        eventually(lambda: desktop.focus("Probe - Editor", x=400))
        caplog.clear()
        step = playing(GAIN)
        eventually(lambda: "Waiting for the window" in caplog.text)
        assert not step.done() and probe.key_events() == []
        desktop.focus("Probe", x=120)  # regions follow the window when it moves
        assert step.result()[1] == 100
        assert "down" not in editor_log.read_text()

        step = playing(LEAN)
        eventually(desktop.keys_down)
        desktop.focus("Probe - Editor", x=400)
        eventually(lambda: not desktop.keys_down())
        desktop.focus("Probe")
        step.result()


def test_the_stop_key_lets_go_and_stops_for_good(playing, desktop, eventually):
    step = playing(LEAN)
    eventually(desktop.keys_down)
    desktop.xdotool("key", "F8")
    with pytest.raises(Stopped, match="f8"):
        step.result(timeout=30)
    assert not desktop.keys_down()
    with pytest.raises(Stopped):
        playing(GAIN).result()


@pytest.mark.parametrize(
    ("private", "death"),
    [("false", signal.SIGINT), ("false", signal.SIGKILL), ("true", signal.SIGKILL)],
)
def test_no_key_or_process_is_left_however_the_player_dies(
    probe, desktop, eventually, private, death
):
    code = (
        "import sys; from retrorise.tasks.desktop import from_file\n"
        f"with from_file(sys.argv[1]).make_env() as env: env.reset(); env.step({LEAN})"
    )
    command = [sys.executable, "-c", code, probe.describe(private=private)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as player:
        try:
            if private == "false":
                eventually(lambda: desktop.focus("Probe"))
            eventually(lambda: "down a" in probe.key_events())
            family = psutil.Process(player.pid).children(recursive=True)
            on_own_desktop = probe.launches()[0][1] == desktop.name
            assert on_own_desktop == desktop.keys_down() == (private == "false")
        finally:
            player.send_signal(death)
    eventually(lambda: not any(map(running, family)))
    assert not desktop.keys_down()


def test_without_a_display_the_message_says_what_to_install(probe):
    with pytest.raises(RetroriseError, match="no X11 display"):
        from_file(probe.describe(private="false")).make_env().reset()


def test_a_saved_task_launches_nothing_until_the_user_names_its_file(probe):
    task = from_file(probe.path)
    saved = DesktopTask.model_validate_json(task.model_dump_json())
    assert saved == task and saved.layout() == task.layout()
    for disguise in (saved, saved.model_copy(update={"name": "free-kick"})):
        with pytest.raises(RetroriseError, match="not trusted"):
            disguise.games([0])
    assert probe.launches() == []
    assert pickle.loads(pickle.dumps(task)).make_env()  # as a worker gets it


def test_a_file_cannot_claim_to_be_trusted(probe):
    with pytest.raises(ValueError, match="_folder"):
        DesktopTask.model_validate({**from_file(probe.path).model_dump(), "_folder": "."})


def test_our_own_drill_needs_no_naming():
    assert DesktopTask.model_validate_json(NAMED["free-kick"].model_dump_json()).make_env()


def test_a_private_display_admits_only_those_with_its_cookie():
    require_program("Xvfb")
    command = [require_program("xdotool"), "getmouselocation"]
    with private_display((320, 200)) as environment:
        for authority, admitted in ((environment["XAUTHORITY"], True), (os.devnull, False)):
            client = subprocess.run(command, env=environment | {"XAUTHORITY": authority})
            assert (client.returncode == 0) == admitted
