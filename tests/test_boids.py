"""The boids, step by step against their definition in plain NumPy."""

import signal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tqdm import tqdm

from gemergence.models import boids
from gemergence.models.boids import flock as flock_module
from gemergence.reference import boids as reference

H = (0.1, 0.3, 0.3, 0.3)
QUIET = {"heading_noise": 0, "speed_noise": 0}


def shortest(offset, period):
    return (offset + period / 2) % period - period / 2


def assert_follows_the_equations(flock, weights, centre="median", **options):
    """Scattered boids have several medians, so the definition is lent the one that we find."""

    def lent(points, size):
        return boids.centre_of([points], size)[0]

    options = {"size": flock.size, "centre": reference.mean if centre == "mean" else lent} | options
    for t in range(len(flock.positions) - 1):
        before = flock.positions[t], flock.headings[t], flock.speeds[t]
        positions, headings, speeds = reference.step(*before, weights, **options)
        assert np.abs(shortest(flock.positions[t + 1] - positions, flock.size)).max() < 1e-6
        assert np.abs(shortest(flock.headings[t + 1] - headings, 2 * np.pi)).max() < 1e-6
        assert np.abs(flock.speeds[t + 1] - speeds).max() < 1e-9


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"avoidance_range": 30},
        {"matching_range": 60},
        {"move_along": "old"},
        {"centre": "mean"},
        {"wrap_avoidance": False},
        {"mean_heading": "arithmetic"},
        {
            "wrap_avoidance": False,
            "mean_heading": "arithmetic",
            "move_along": "old",
            "centre": "mean",
        },
    ],
    ids=str,
)
def test_steps_follow_the_equations(options):
    weights = (0.1, 0.3, 0.5, 0.2)
    assert_follows_the_equations(
        boids.simulate(weights, 100, **QUIET, **options), weights, **options
    )


def test_a_compact_flock_follows_the_definition_with_its_own_median():
    weights = (0.1, 0.1, 0.6, 0.6)
    flock = boids.simulate(weights, 520, tolerance=1e-7, **QUIET)
    for t in range(500, 519):
        before = flock.positions[t], flock.headings[t], flock.speeds[t]
        positions, _, _ = reference.step(*before, weights)
        assert np.abs(shortest(flock.positions[t + 1] - positions, 200)).max() < 1e-4


def test_the_definition_adds_noise_as_the_model_does():
    noise = boids.simulate((0, 0, 0, 0), 2)
    r1, r2 = (
        shortest(np.diff(noise.headings, axis=0)[0], 2 * np.pi),
        np.diff(noise.speeds, axis=0)[0],
    )
    flock = boids.simulate(H, 2, centre="mean")
    start = flock.positions[0], flock.headings[0], flock.speeds[0]
    positions, _, _ = reference.step(*start, H, r1, r2, centre=reference.mean)
    np.testing.assert_allclose(flock.positions[1], positions)


def test_the_unlimited_reading_always_avoids():
    flock = boids.simulate(H, 50, reading="unlimited", **QUIET)
    assert_follows_the_equations(flock, H, avoidance_range=np.inf)


@given(
    st.tuples(*[st.floats(0, 1)] * 4),
    st.sampled_from([2, 3, 4, 15, 16, 17, 33]),
    st.floats(30, 500),
    st.integers(0, 1000),
)
def test_any_flock_follows_the_equations_and_stays_on_the_torus(weights, count, size, seed):
    flock = boids.simulate(weights, 5, seed, boids=count, size=size, **QUIET)
    assert_follows_the_equations(flock, weights)
    assert flock.positions.shape == (5, count, 2)
    assert 0 <= flock.positions.min() <= flock.positions.max() < size
    np.testing.assert_array_equal(flock.centre, boids.centre_of(flock.positions, size))


def test_noise_is_uniform_and_independent():
    flock = boids.simulate((0, 0, 0, 0), 2000, speed_noise=0.03)
    turns = shortest(np.diff(flock.headings, axis=0), 2 * np.pi) / 0.01
    noise = np.hstack([turns, np.diff(flock.speeds, axis=0) / 0.03])
    assert 0.99 < np.abs(noise).max() <= 1 + 1e-9
    np.testing.assert_allclose(np.cov(noise.T), np.eye(20) / 3, atol=0.04)


def test_the_start_fills_the_papers_ranges():
    flock = boids.simulate(H, steps=1, boids=2000)
    for values, ends in [
        (flock.positions, (0, 200)),
        (flock.headings, (-np.pi, np.pi)),
        (flock.speeds, (3, 9)),
    ]:
        assert (values.min(), values.max()) == pytest.approx(ends, abs=np.ptp(ends) / 200)


def test_speeds_can_be_held_constant():
    flock = boids.simulate((0.15, 0.1, 0.25, 0), 100, start_speeds=(4, 4), speed_noise=0)
    moves = shortest(np.diff(flock.positions, axis=0), 200)
    np.testing.assert_allclose(np.linalg.norm(moves, axis=2), 4)


def test_a_seed_fixes_the_run_whatever_its_length():
    long, short = boids.simulate(H, 300, seed=5), boids.simulate(H, 100, seed=5)
    np.testing.assert_array_equal(long.positions[:100], short.positions)
    assert not np.allclose(short.positions, boids.simulate(H, 100, seed=6).positions)


@pytest.mark.parametrize("pairs", [700, 30], ids=["seven steps at once", "three boids at once"])
def test_a_run_is_the_same_however_it_is_cut_up(pairs, monkeypatch):
    whole = boids.simulate(H, 200, move_along="old")
    monkeypatch.setattr(flock_module, "PAIRS_AT_ONCE", pairs)
    monkeypatch.setattr(flock_module, "POSITIONS_AT_ONCE", 230)
    cut = boids.simulate(H, 200, move_along="old")
    for name in ("positions", "centre", "headings", "speeds"):
        np.testing.assert_array_equal(getattr(cut, name), getattr(whole, name))


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer that sends a signal")
@pytest.mark.parametrize(
    "long_job",
    [
        pytest.param(lambda: boids.simulate(H, 1000, boids=2000), id="simulate"),
        pytest.param(lambda: boids.centre_of(np.zeros((50_000, 200, 2))), id="centre_of"),
    ],
)
def test_a_long_job_shows_progress_and_stops_at_ctrl_c(long_job, monkeypatch):
    bars = []

    class Bar(tqdm):
        def update(self, steps):
            self.n += steps
            if not bars:  # Press Ctrl-C a moment after the first stretch, while a kernel is busy.
                bars.append(self)
                signal.setitimer(signal.ITIMER_REAL, 0.002)

    monkeypatch.setattr(flock_module, "progress", lambda _, total: Bar(total=total, disable=True))
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            long_job()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert 0 < bars[0].n < bars[0].total / 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"weights": (0.1, 0.3, 0.3)}, "weights must be 4 numbers"),
        ({"weights": "H"}, "weights must be 4 numbers"),
        ({"weights": (0.1, 0.3, 0.3, 3)}, "weights must be a finite number from 0 to 1, not 3"),
        ({"weights": (0.1, np.nan, 0.3, 0.3)}, "weights"),
        ({"steps": 0}, "steps must be a whole number from 1"),
        ({"steps": 10**9}, "steps must be a whole number from 1 to 10,000,000"),
        ({"steps": 10.5}, "steps must be a whole number"),
        ({"seed": -1}, "seed"),
        ({"boids": 1}, "boids must be a whole number from 2 to 20,000"),
        ({"reading": "near"}, "reading must be one of 'nearby', 'unlimited', not 'near'"),
        ({"centre": "middle"}, "centre must be one of 'median', 'mean'"),
        ({"wrap_avoidance": "no"}, "wrap_avoidance"),
        ({"mean_heading": "plain"}, "mean_heading"),
        ({"move_along": True}, "move_along"),
        ({"size": 0}, "size must be above 0"),
        ({"size": np.inf}, "size must be a finite number"),
        ({"tolerance": 0}, "tolerance"),
        ({"avoidance_range": -1}, "avoidance_range"),
        ({"matching_range": "20"}, "matching_range"),
        ({"start_speeds": 4}, "start_speeds must be 2 numbers"),
        ({"heading_noise": np.inf}, "heading_noise"),
        ({"rule": "leader"}, "rule must be a function"),
    ],
    ids=lambda value: str(value) if isinstance(value, dict) else "",
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        boids.simulate(**{"weights": H, **arguments})
