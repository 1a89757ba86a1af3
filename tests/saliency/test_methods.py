import numpy as np
import pytest
import torch
from scipy.ndimage import gaussian_filter
from scipy.special import softmax
from scipy.stats import entropy

import retrorise as rr
from retrorise.saliency.sarfa import sarfa_scores

SCREEN = np.random.default_rng(0).uniform(0, 1, (2, 18, 22)).astype(np.float32)
SCREEN[:, :8, :8] = 0


@pytest.fixture(scope="module")
def network():
    with torch.random.fork_rng():
        torch.manual_seed(0)
        layers = torch.nn.Flatten(), torch.nn.Linear(SCREEN.size, 16), torch.nn.Tanh()
        return torch.nn.Sequential(*layers, torch.nn.Linear(16, 3))


def test_occlusion_agrees_with_captum(network):
    from captum.attr import Occlusion

    ours = rr.explain(network, SCREEN, method="occlusion", fill=0, quantity="q")
    for action in range(3):
        theirs = Occlusion(network).attribute(
            torch.from_numpy(SCREEN[None]), (2, 4, 4), strides=(2, 4, 4), target=action
        )
        np.testing.assert_allclose(ours.maps[action], theirs[0, 0].detach(), atol=1e-6)
    assert not ours.stderr.any()


def test_sarfa_on_a_case_worked_by_hand():
    before, after = np.array([2.0, 1, 0]), np.array([1.0, 1, 0.5])
    drop = softmax(before)[0] - softmax(after)[0]
    relevance = 1 / (1 + entropy(softmax(after[1:]), softmax(before[1:])))
    scores = sarfa_scores(torch.from_numpy(before), torch.from_numpy(after[None]))[0]
    assert scores.tolist() == pytest.approx([2 * drop * relevance / (drop + relevance), 0, 0])


def test_greydanus_follows_its_formula(network):
    def q(screen):
        return network(torch.tensor(screen[None], dtype=torch.float32)).detach().numpy()

    rows, columns = np.indices(SCREEN.shape[1:])
    spot = np.exp(-((rows - 10) ** 2 + (columns - 15) ** 2) / (2 * 5**2))
    blurred = gaussian_filter(SCREEN, (0, 3, 3), mode="mirror")
    expected = np.square(q(SCREEN) - q(SCREEN * (1 - spot) + blurred * spot)).sum() / 2
    found = rr.explain(network, SCREEN, method="greydanus")
    np.testing.assert_allclose(found.maps[:, 10, 15], expected, rtol=1e-3)


def test_integrated_gradients_add_up_to_the_change_in_q(network):
    found = rr.explain(network, SCREEN, method="integrated-gradients", fill=0, quantity="q")
    blank = network(torch.zeros(1, *SCREEN.shape))[0].detach().numpy()
    np.testing.assert_allclose(found.maps.sum((1, 2)), found.q_values - blank, atol=1e-4)
