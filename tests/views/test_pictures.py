import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image

import retrorise as rr
from retrorise.views.game import steady_maps
from retrorise.views.overlay import Paint


def decoded(path):
    reader = imageio_ffmpeg.read_frames(str(path))
    about = next(reader)
    return about, [np.frombuffer(f, np.uint8).reshape(*about["size"][::-1], 3) for f in reader]


@pytest.mark.parametrize("background", [0, 255])
def test_the_overlay_lies_on_the_pixels_that_it_is_about(background):
    frame = np.full((210, 160, 3), background, np.uint8)
    values = np.zeros((84, 84), np.float32)
    values[20, 62], values[70, 10] = 1, -1
    painted = Paint.for_frame(frame).over(frame, values).astype(float)
    redness = painted[..., 0] - painted[..., 2]
    redness -= np.median(redness)
    for sign, (row, column) in ((1, (20, 62)), (-1, (70, 10))):
        weights = np.maximum(sign * redness, 0)
        centre = (np.indices(weights.shape) * weights).sum((1, 2)) / weights.sum()
        expected = (row + 0.5) * 210 / 84 - 0.5, (column + 0.5) * 160 / 84 - 0.5
        np.testing.assert_allclose(centre, expected, atol=0.3)


def test_an_mp4_holds_the_games_frames_at_its_speed(invaders_game, tmp_path):
    invaders_game.save(tmp_path / "game.mp4")
    about, frames = decoded(tmp_path / "game.mp4")
    assert (about["fps"], len(frames)) == (15, len(invaders_game))
    errors = [np.abs(frames[200][1::3, 1::3] - f.astype(int)).mean() for f in invaders_game.frames]
    assert np.argmin(errors) == 200 and errors[200] < 3


def test_a_gif_holds_every_step(lake, tmp_path):
    game = rr.play(lake)
    game.save(tmp_path / "game.gif")
    assert Image.open(tmp_path / "game.gif").n_frames == len(game) == 6
    assert "<video" in game._repr_html_()


@pytest.mark.parametrize("name", ["invaders", "cartpole", "lake"])
def test_a_whole_game_is_explained_as_a_video(name, request, tmp_path):
    agent = request.getfixturevalue(name)
    game = rr.play(agent, max_steps=6)
    rr.explain_game(agent, game, progress=False).save(tmp_path / "game.mp4")
    _, frames = decoded(tmp_path / "game.mp4")
    assert len(frames) == 6
    assert (frames[0] != frames[-1]).any()


def test_a_video_does_not_flicker(invaders):
    game = rr.explain_game(invaders, rr.play(invaders, seed=1, max_steps=110), progress=False)
    shown = np.array(list(steady_maps(game)))[60:].reshape(50, -1)
    assert np.median(np.diag(np.corrcoef(shown), 1)) > 0.7
