import itertools

import cv2
import numpy as np
import psutil
import pytest
from scipy.special import softmax, stdtrit

import retrorise as rr
from retrorise.saliency.masks import orthogonal_cells

LUCK = np.random.default_rng(0)
SMALL = LUCK.uniform(0.5, 1.5, (6, 9)).astype(np.float32)
WEIGHTS = LUCK.normal(0, 0.3, (54, 3)).astype(np.float32)


def tangled(batch):
    return 2 * np.tanh((batch.reshape(len(batch), -1) - 0.4) @ WEIGHTS)


def reads_one_patch(batch):
    patch = batch[..., 8:12, 44:48].reshape(len(batch), -1).mean(1) / 255
    return np.stack([patch, 0 * patch + 0.5], axis=1)


def exact_expectation(keep):
    """The published sum, over every mask of a 2×3 grid and every shift."""
    total = np.zeros((3, 6, 9))
    for cells in itertools.product([0, 1], repeat=6):
        chance = np.prod(np.where(cells, keep, 1 - keep))
        large = cv2.resize(np.reshape(cells, (2, 3)).astype(float), (12, 9))
        for down, across in np.ndindex(3, 3):
            mask = large[down : down + 6, across : across + 9]
            scores = softmax(tangled((SMALL * mask)[None])[0])
            total += chance / 9 * scores[:, None, None] * mask / keep
    return total


@pytest.mark.parametrize("method", ["rise", "published-rise"])
@pytest.mark.parametrize("keep", [0.5, 0.9, 0.2])
def test_the_map_converges_to_the_exact_expectation(keep, method):
    masks = 2**18 if method == "rise" else 2**15
    found = rr.explain(tangled, SMALL, masks=masks, grid=(2, 3), keep=keep, fill=0, method=method)
    exact = exact_expectation(keep)
    assert np.ptp(exact, axis=(1, 2)).min() > 0.01
    tolerance = 0.06 * np.ptp(exact) if method == "published-rise" else 0.004
    np.testing.assert_allclose(found.maps + found.baseline, exact, atol=tolerance)


def test_xaitk_scores_the_same_masks_alike():
    from xaitk_saliency.impls.gen_classifier_conf_sal.rise_scoring import RISEScoring

    masks = []

    def spy(batch):
        masks.extend(batch / SMALL)
        return tangled(batch)

    found = rr.explain(spy, SMALL, method="published-rise", masks=256, grid=3, fill=0)
    masks = np.array(masks[1:], float)  # the first call is on the observation itself
    scores = softmax(tangled(masks * SMALL), axis=1)
    # It weighs a pixel by how little it is hidden, less p1, and scales each map to a peak of 1.
    theirs = RISEScoring(p1=0).generate(softmax(tangled(SMALL[None]))[0], scores, masks)
    ours = found.maps + found.baseline
    np.testing.assert_allclose(ours / ours.max((1, 2), keepdims=True), theirs, atol=1e-4)


@pytest.mark.parametrize("axis", [0, -1, None])
def test_an_off_centre_patch_is_found_and_nothing_else(axis):
    shape = {0: (4, 40, 60), -1: (40, 60, 4), None: (40, 60)}[axis]
    function = reads_one_patch if axis != -1 else lambda b: reads_one_patch(np.moveaxis(b, -1, 1))
    found = rr.explain(function, np.full(shape, 255), fill=0, channel_axis=axis, masks=2048)
    assert found.maps.shape == (2, 40, 60)
    row, column = np.unravel_index(found.maps[0].argmax(), (40, 60))
    assert 9 <= row <= 10 and 45 <= column <= 46
    np.testing.assert_allclose(found.maps[1], -found.maps[0], atol=1e-6)
    painted = found.significant(0)
    assert painted[8:12, 44:48].all()
    assert not painted[20:].any() and not painted[:, :36].any()


@pytest.mark.parametrize("keep", [0.5, 0.8])
def test_the_standard_error_is_calibrated(keep):
    runs = [
        rr.explain(tangled, SMALL, masks=512, grid=(2, 3), keep=keep, fill=0, seed=s)
        for s in range(150)
    ]
    maps, stderr = np.array([r.maps for r in runs]), np.array([r.stderr for r in runs])
    assert np.sqrt(np.mean(stderr**2) / maps.var(0, ddof=1).mean()) == pytest.approx(1, abs=0.1)
    truth = exact_expectation(keep) - np.mean([r.baseline for r in runs], axis=0)
    covered = np.abs(maps - truth) < stdtrit(runs[0].blocks - 1, 0.975) * stderr
    assert covered.mean() == pytest.approx(0.95, abs=0.025)


def test_pure_noise_is_not_painted():
    luck = np.random.default_rng(1)
    screen = luck.integers(1, 255, (24, 24))
    runs = [
        rr.explain(lambda batch: luck.normal(size=(len(batch), 2)), screen, masks=512, seed=seed)
        for seed in range(40)
    ]
    assert sum(run.significant(0).any() for run in runs) <= 3
    assert np.mean([run.noise_share(0) for run in runs]) > 0.85


def test_a_constant_function_says_that_nothing_stands_out():
    found = rr.explain(lambda batch: np.tile([1.0, 2.0], (len(batch), 1)), SMALL)
    assert "Nothing stands out" in found.figure().get_suptitle()


def test_cells_are_balanced_and_orthogonal():
    signs = 2.0 * orthogonal_cells(64, 63, 0.5, np.random.default_rng(0)) - 1
    np.testing.assert_array_equal(signs.T @ signs, 64 * np.eye(63))
    assert not signs.sum(0).any()


def test_a_seeded_map_does_not_depend_on_the_batch_size():
    first, *others = (
        rr.explain(tangled, SMALL, masks=512, batch_size=size) for size in (1, 7, 999)
    )
    for other in others:
        np.testing.assert_allclose(other.maps, first.maps, atol=1e-6)
    assert not np.allclose(
        rr.explain(tangled, SMALL, masks=512, seed=1).maps, first.maps, atol=1e-6
    )


def test_memory_stays_flat_as_masks_grow():
    def peak(masks):
        used = []

        def watched(batch):
            used.append(psutil.Process().memory_info().rss)
            return reads_one_patch(batch)

        rr.explain(watched, np.full((84, 84), 255), fill=0, grid=14, masks=masks)
        return max(used)

    few = peak(2**12)
    assert peak(2**17) < few + 50e6  # those masks would take 3.7 GB, and their cells 100 MB


def linear(batch):
    return batch @ np.array([[1, 0, 0], [0, 2, 0], [0, 0, 0], [-3, 0, 1]], np.float32)


def test_quantities_and_contrasts_on_a_linear_function():
    # A kept variable adds its weight, so the covariance with its mask, over p, is (1 - p) × weight.
    q = 0.5 * linear(np.eye(4)).T

    def maps(**options):
        return rr.explain(linear, np.ones(4), masks=256, **options).maps

    np.testing.assert_allclose(maps(quantity="q"), q, atol=1e-6)
    np.testing.assert_allclose(maps(quantity="advantage"), q - q.mean(0), atol=1e-6)
    np.testing.assert_allclose(maps(quantity="q", rather_than=1), q - q[1], atol=1e-6)


def test_variables_are_kept_whole_or_taken_from_one_real_state():
    real, seen = np.array([[10, 20, 30, 40], [11, 21, 31, 41]]), []
    rr.explain(lambda b: seen.extend(b) or linear(b), [1, 2, 3, 4], fill=real, masks=256)
    borrowed = [{int(v) % 10 for v in row if v > 9} for row in seen]
    assert set(np.ravel(seen)) == {1, 2, 3, 4, *real.ravel()}
    assert max(map(len, borrowed)) == 1


def test_the_frame_that_matters_is_named():
    found = rr.explain(
        lambda b: reads_one_patch(b[:, 2]),
        np.full((4, 40, 60), 255),
        over="frames",
        fill=0,
        masks=64,
    )
    assert found.feature_names[found.maps[0].argmax()] == "1 back"
    assert found.significant(0).tolist() == [False, False, True, False]


def test_the_background_is_what_stands_in_on_a_white_screen():
    screen, seen = np.full((20, 20), 255), []
    screen[5, 5] = 0
    rr.explain(lambda b: seen.append(b[:, 10:].min()) or b[:, 5, 4:6] / 255, screen, masks=64)
    assert min(seen) == 255


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (lambda b: np.full((len(b), 2), np.nan), {}, "returned NaN"),
        (lambda b: np.zeros(len(b)), {}, r"must give \(n, actions\)"),
        (tangled, {"method": "sarfe"}, "Did you mean 'sarfa'"),
        (tangled, {"mask": 64}, "Did you mean 'masks'"),
        (tangled, {"keep": 1}, "keep: .*less than 1"),
        (tangled, {"grid": 50}, "finer than the 6×9 screen"),
        (tangled, {"fill": np.zeros(5)}, r"\(5,\).*\(6, 9\)"),
        (tangled, {"action": "UP"}, "no action 'UP'"),
        (tangled, {"method": "integrated-gradients"}, "needs a PyTorch network"),
    ],
)
def test_a_bad_call_names_its_fault(function, options, message):
    with pytest.raises(rr.RetroriseError, match=message):
        rr.explain(function, SMALL, **options)
