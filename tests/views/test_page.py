"""The page, in a real browser with no network."""

import base64
import dataclasses
import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from support import require_program

import retrorise as rr
from retrorise.views.overlay import Paint, enlarged

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
MARKUP = "</script><img src=x onerror=\"document.title='run'\"> & GAME_DATA"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=require_program("chromium"), args=OFFLINE)


@pytest.fixture
def tab(browser):
    tab, problems = browser.new_page(offline=True, viewport={"width": 1000, "height": 720}), []
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("request", lambda request: request.url.startswith("http") and problems.append(request))
    yield tab
    tab.close()
    assert not problems


@pytest.fixture(scope="module")
def game(invaders):
    return rr.explain_game(
        invaders, rr.play(invaders, seed=1, max_steps=90), masks=256, progress=False
    )


def visit(tab, game, folder):
    game.save(folder / "game.html")
    tab.goto((folder / "game.html").as_uri())


def shown(tab, step, action, fade=1):
    expect(tab.locator("#screen")).to_have_attribute("data-drawn", f"{step} {action} {fade}")
    data = tab.evaluate("document.getElementById('screen').toDataURL().split(',')[1]")
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB"), int)


def test_the_keyboard_drives_everything(tab, game, tmp_path):
    visit(tab, game, tmp_path)
    press, actions = tab.keyboard.press, game.episode.actions
    for key in ("End", "Shift+ArrowLeft", "ArrowRight"):
        press(key)
    frame = enlarged(game.frames[80], 640)
    as_in_python = Paint.for_frame(frame).over(frame, game.maps[80, actions[80]])
    assert np.abs(shown(tab, 80, actions[80]) - as_in_python).mean() < 1.5
    expect(tab.locator("#actions")).to_contain_text(f"{game.episode.q_values[80, 0]:.2f}")

    press("ArrowDown")
    other = (actions[80] + 1) % 6
    assert np.abs(shown(tab, 80, other) - as_in_python).max() > 30
    for _ in range(10):
        press("-")
    np.testing.assert_array_equal(shown(tab, 80, other, fade=0), frame)

    for key in ("c", "Home", "n"):
        press(key)
    moment = next(step for step, _ in game.key_moments if step > 0)
    shown(tab, moment, actions[moment], fade=0)
    press("Space")
    expect(tab.locator("#status")).to_contain_text("Step 89 of 89", timeout=30_000)


def test_the_mouse_works_inside_a_notebook_cell(tab, game):
    tab.set_content(game._repr_html_())
    cell = tab.frame_locator("iframe")
    step, label = game.key_moments[-1]
    cell.get_by_role("button", name=f"{step}: {label}").click()
    cell.locator("#actions button").nth(2).click()
    expect(cell.locator("#screen")).to_have_attribute("data-drawn", f"{step} 2 1")


def test_names_stay_text(tab, cartpole, tmp_path):
    episode = dataclasses.replace(
        rr.play(cartpole, max_steps=5), name=MARKUP, action_names=[MARKUP, "<b>"]
    )
    game = dataclasses.replace(
        rr.explain_game(cartpole, episode, progress=False), feature_names=[MARKUP] * 4
    )
    visit(tab, game, tmp_path)
    expect(tab.locator("h1")).to_have_text(MARKUP)
    expect(tab.locator("#features")).to_contain_text(MARKUP)
    assert tab.locator("img, b").count() == 0


def test_even_noisy_frames_stay_under_20_kB_a_step(game, tmp_path):
    luck = np.random.default_rng(0)
    frames = luck.integers(256, size=(90, 210, 160, 3), dtype=np.uint8)
    noisy = dataclasses.replace(game, frames=frames, maps=luck.uniform(-1, 1, game.maps.shape))
    noisy.save(tmp_path / "game.html")
    assert (tmp_path / "game.html").stat().st_size < 90 * 20_000
