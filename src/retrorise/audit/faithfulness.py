"""Insertion and deletion: does the agent's choice follow the pixels in the map's order?"""

import numpy as np
import torch

from retrorise.saliency.preparation import QUANTITIES
from retrorise.saliency.subject import Subject

STAGES = 64


def insertion_and_deletion(
    subject: Subject, saliency: np.ndarray, luck: np.random.Generator
) -> np.ndarray:
    """The chosen action's advantage as parts are put into the fill, or taken out, best first.

    Returns `(2, STAGES + 1)`, from none of the parts to all of them. Ties go in random order.
    """
    order = np.lexsort([luck.random(saliency.size), -saliency.ravel()])
    places = torch.from_numpy(np.argsort(order).reshape(saliency.shape)).to(subject.observation)
    places = places[..., None] if subject.is_screen else places
    counts = torch.linspace(0, saliency.size, STAGES + 1).round().to(places)
    inserted = places < counts.reshape(-1, *[1] * places.ndim)
    kept = torch.cat([inserted, ~inserted])
    action = int(subject.q_values().argmax())
    curves = []
    for fill in subject.some_fills():
        q_values = subject.q_masked(
            len(kept), lambda rows: kept[rows].float(), torch.full((len(kept),), fill)
        )
        curves.append(QUANTITIES["advantage"](q_values)[:, action].view(2, -1).cpu().numpy())
    return np.mean(curves, axis=0)


def area_between(curves: np.ndarray) -> np.ndarray:
    """Insertion area minus deletion area. A random map scores 0, and higher is more faithful."""
    return np.trapezoid(curves[..., 0, :] - curves[..., 1, :], dx=1 / STAGES)
