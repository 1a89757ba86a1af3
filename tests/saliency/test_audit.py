import numpy as np
import pytest

import retrorise as rr
from retrorise.audit.faithfulness import area_between, insertion_and_deletion
from retrorise.audit.hiding import strongest
from retrorise.audit.objects import object_areas, ram_through_game
from retrorise.explanation.explainer import Explainer

COLOURS = {
    "cannon": (50, 132, 50),
    "aliens": (134, 134, 29),
    "shields": (181, 83, 40),
    "shots": (142, 142, 142),
}


def test_insertion_and_deletion_on_a_case_worked_by_hand():
    # The first action's advantage is the top left pixel of 64.
    def function(batch):
        return np.stack([2 * batch[:, 0, 0], 0 * batch[:, 0, 0]], axis=1)

    subject, luck = Explainer(function, fill=0).subject(np.ones((8, 8))), np.random.default_rng(0)
    truth = np.zeros((8, 8))
    truth[0, 0] = 1
    curves = insertion_and_deletion(subject, truth, luck)
    assert curves.tolist() == [[0] + [1] * 64, [1] + [0] * 64]
    assert area_between(curves) == pytest.approx(63 / 64)
    assert area_between(insertion_and_deletion(subject, -truth, luck)) == pytest.approx(-63 / 64)
    ties = [area_between(insertion_and_deletion(subject, 0 * truth, luck)) for _ in range(200)]
    assert np.mean(ties) == pytest.approx(0, abs=0.1)


def test_only_the_strongest_foreground_is_hidden():
    among = np.array([True, False, True, True])
    hidden = strongest(np.array([1, 9, -5, 3]), among, 2, np.random.default_rng(0))
    assert hidden.tolist() == [False, False, True, True]


def test_places_from_ram_match_the_frames(invaders):
    game = rr.play(invaders, seed=2, max_steps=900)
    rams = ram_through_game(invaders.task, 2, game.actions)
    inside, drawn, boxes, filled = (dict.fromkeys([*COLOURS, "score"], 0) for _ in range(4))
    for frame, ram in zip(game.frames[40::3], rams[40::3], strict=True):
        areas = object_areas(ram)
        for name, colour in (COLOURS | {"score": COLOURS["cannon"]}).items():
            pixels = (frame == colour).all(2)
            pixels[195:] = False  # the ground
            pixels[slice(25, None) if name == "score" else slice(25)] = False
            inside[name] += (pixels & areas[name]).sum()
            drawn[name] += pixels.sum()
            boxes[name] += areas[name].any()
            filled[name] += (pixels & areas[name]).any()
    for name in inside:
        assert inside[name] / drawn[name] > 0.9, name
        assert filled[name] / boxes[name] > 0.8, name


def test_an_audit_tells_rise_from_the_controls(invaders, tmp_path, monkeypatch):
    monkeypatch.setattr("retrorise.audit.auditor.RANDOMISED_STATES", 3)
    methods = ["rise", "published-rise"]
    audit = rr.audit_maps(invaders, methods, states=16, games=2, max_steps=12, progress=False)
    areas = {name: values.mean() for name, values in audit.areas["background"].items()}
    assert areas["rise"] > 2 * max(areas["random"], areas["brightness"], areas["published-rise"])
    assert set(audit.areas) == {"background", "blur"}
    likeness = {name: values[:, -1].mean() for name, values in audit.randomised.items()}
    assert abs(likeness["rise"]) < 0.4
    assert likeness["published-rise"] > likeness["rise"] + 0.3  # its picture is mostly its masks
    assert likeness["brightness"] == pytest.approx(1)
    assert set(audit.scores) == {"nothing hidden", "away from rise", "rise", "random", "brightness"}
    assert audit.objects["cannon"]["rise"].mean() > audit.objects["score"]["rise"].mean()
    assert "±" in str(audit)
    audit.save(tmp_path / "audit.png")


def test_hiding_what_matters_costs_cartpole_its_score(cartpole):
    audit = rr.audit_maps(cartpole, ["occlusion"], states=4, games=3, max_steps=150, progress=False)
    assert audit.scores["occlusion"].mean() < audit.scores["nothing hidden"].mean()
    assert set(audit.areas) == {"real states", "median state"}
