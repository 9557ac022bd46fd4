"""The centre of a flock, against closed forms, brute force and SciPy's minimiser."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from gemergence.models.boids import centre_of
from gemergence.reference import boids as reference

seeds = st.integers(0, 2**32)


def offsets(points, origin):
    return (np.asarray(points) - origin + 100) % 200 - 100


def summed_distance(origin, points):
    return np.linalg.norm(offsets(points, origin), axis=-1).sum(axis=-1)


def scipy_median(points, start, reach):
    simplex = start + reach * np.array([[0, 0], [1, 0], [0, 1]])
    options = {"xatol": 1e-7, "fatol": 1e-12, "initial_simplex": simplex, "maxiter": 2000}
    return minimize(summed_distance, start, (points,), "Nelder-Mead", options=options).x


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        pytest.param([[7, 9]], [7, 9], id="one point"),
        pytest.param([[190, 50], [20, 60]], [5, 55], id="two points: midway, across the edge"),
        pytest.param([[10, 5], [12, 5], [40, 5]], [12, 5], id="in line: the middle one"),
        pytest.param([[50, 50], [80, 55], [30, 52]], [50, 50], id="an angle above 120 degrees"),
        pytest.param([[40, 10], [60, 10], [50, 70]], [50, 10 + 10 / 3**0.5], id="Fermat point"),
        pytest.param([[0, 0], [30, 0], [40, 40], [0, 30]], [15, 15], id="where diagonals cross"),
        pytest.param([[195, 195], [5, 195], [5, 5], [195, 5]], [0, 0], id="round the corner"),
        pytest.param([[9, 9]] * 3 + [[60, 9], [60, 11]], [9, 9], id="a majority on one spot"),
        pytest.param([[3, 4]] * 5, [3, 4], id="all on one spot"),
    ],
)
def test_known_medians(points, expected):
    assert offsets(centre_of([points])[0], expected) == pytest.approx([0, 0], abs=1e-3)


@given(seeds, st.integers(3, 30), st.floats(0.1, 15), st.floats(0.1, 1))
def test_median_of_a_compact_flock_is_scipys(seed, count, spread, aspect):
    rng = np.random.default_rng(seed)
    middle = rng.uniform(0, 200, 2)
    points = (middle + rng.normal(0, [spread, aspect * spread], (count, 2))) % 200
    expected = scipy_median(points, middle, spread)
    assert offsets(centre_of([points])[0], expected) == pytest.approx([0, 0], abs=1e-3)


@pytest.mark.parametrize("kind", ["scattered", "thin", "pixels", "twins", "triplets"])
def test_no_nearby_place_is_more_central(kind):
    rng = np.random.default_rng(0)
    shape = (3000, 8, 2)
    points = {
        "scattered": rng.uniform(0, 200, shape),
        "thin": rng.normal(0, [10, 0.01], shape),
        "pixels": rng.integers(0, 4, shape),
        "twins": np.repeat(rng.normal(0, 10, (3000, 4, 2)), 2, axis=1) + rng.normal(0, 1e-6, shape),
        "triplets": np.repeat(rng.normal(0, 10, (3000, 3, 2)), 3, axis=1)
        + rng.normal(0, 1e-13, (3000, 9, 2)),
    }[kind]
    centres = centre_of(points)[:, None]
    cost = summed_distance(centres, points)
    assert np.all(cost <= summed_distance(centre_of(points, centre="mean")[:, None], points) + 1e-9)
    slopes = [
        (summed_distance(centres + 0.01 * np.array([np.cos(a), np.sin(a)]), points) - cost) / 0.01
        for a in np.linspace(0, 2 * np.pi, 16, endpoint=False)
    ]
    # A scattered boid may lie half a world away, where a small move crosses a ridge.
    on_a_ridge = (np.abs(offsets(points, centres)) > 99.99).any(axis=(1, 2))
    assert np.min(slopes, axis=0)[~on_a_ridge].min() > -1e-4


@given(seeds, st.integers(1, 12))
def test_mean_has_the_least_squared_distance(seed, count):
    points = np.random.default_rng(seed).uniform(0, 200, (count, 2))
    mean = centre_of([points], centre="mean")[0]
    candidates = np.arange(0, 200, 0.05)[:, None, None]
    least = (offsets(points, candidates) ** 2).sum(axis=1).min(axis=0)
    assert np.all((offsets(points, mean) ** 2).sum(axis=0) <= least + 1e-9)


@given(seeds, st.sampled_from(["median", "mean"]))
def test_centre_follows_a_shift_and_a_scale_and_ignores_order(seed, centre):
    rng = np.random.default_rng(seed)
    points, shift = rng.normal(0, 20, (20, 9, 2)), rng.uniform(-500, 500, 2)
    expected = centre_of(points, centre=centre) + shift
    moved = centre_of(3 * (rng.permutation(points, axis=1) + shift), size=600, centre=centre) / 3
    assert np.abs(offsets(moved, expected)).max() < 1e-3
    assert moved.min() >= 0
    assert moved.max() < 200


@given(seeds, st.integers(3, 12))
def test_centres_are_those_of_the_definition(seed, count):
    rng = np.random.default_rng(seed)
    scattered = rng.uniform(0, 200, (count, 2))
    mean = centre_of([scattered], centre="mean")[0]
    assert offsets(mean, reference.mean(scattered, 200)) == pytest.approx([0, 0], abs=1e-9)
    compact = rng.normal(0, 15, (count, 2)) % 200
    median = centre_of([compact])[0]
    assert offsets(median, reference.median(compact, 200)) == pytest.approx([0, 0], abs=0.01)


def test_each_time_is_treated_alone():
    points = np.random.default_rng(0).uniform(0, 200, (37, 10, 2))
    one_by_one = np.concatenate([centre_of(moment[None]) for moment in points])
    np.testing.assert_array_equal(centre_of(points), one_by_one)


def test_a_missing_position_costs_only_its_own_time():
    points = np.random.default_rng(0).uniform(0, 200, (5, 4, 2))
    expected = centre_of(points)
    points[2, 1, 0] = expected[2] = np.nan
    np.testing.assert_array_equal(centre_of(points), expected)


def test_any_array_layout_is_accepted_and_left_untouched():
    points = np.random.default_rng(0).integers(0, 200, (5, 4, 2))
    expected = centre_of(points.astype(float))
    frozen = points.astype(float)
    frozen.flags.writeable = False
    for variant in (points.tolist(), points.astype("float32"), np.asfortranarray(frozen), frozen):
        np.testing.assert_array_equal(centre_of(variant), expected)
    np.testing.assert_array_equal(frozen, points)
    assert centre_of(np.empty((0, 4, 2))).shape == (0, 2)


@pytest.mark.parametrize(
    ("positions", "message"),
    [
        (np.zeros((5, 2)), r"shape \(time, boid, 2\), not \(5, 2\)"),
        (np.zeros((5, 4, 3)), "shape"),
        (np.zeros((5, 0, 2)), "shape"),
        (np.full((5, 4, 2), np.inf), "infinite"),
    ],
)
def test_bad_positions_are_refused(positions, message):
    with pytest.raises(ValueError, match=message):
        centre_of(positions)
