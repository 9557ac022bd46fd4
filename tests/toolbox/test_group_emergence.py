"""A group's emergence: its macros, its null, and its indifference to the camera."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ortho_group

import gemergence as ge
from gemergence.inference.shifts import Shifter
from gemergence.series.group_macros import MACROS
from gemergence.series.motion import motion_of

SIDE = 20.0


def flock(seed=0, alignment=1.0, agents=6, steps=400, dimensions=2):
    """Agents that turn towards the mean heading. Their positions are not wrapped into any box."""
    rng = np.random.default_rng(seed)
    headings = rng.normal(size=(steps, agents, dimensions)) * 0.4
    for now in range(steps):
        before = headings[now - 1]
        headings[now] += before + alignment * (before.mean(axis=0) - before)
        headings[now] /= np.linalg.norm(headings[now], axis=1, keepdims=True)
    speeds = rng.uniform(0.5, 1, (steps, agents, 1))
    return (speeds * headings).cumsum(axis=0) + rng.uniform(0, SIDE, (agents, dimensions))


def measured(positions, macro="polarisation", **options):
    return ge.group_emergence(positions, macro, **{"surrogates": 19} | options)


def assert_same(first, second):
    assert first.value == pytest.approx(second.value, rel=1e-6)
    np.testing.assert_allclose(first.null, second.null, rtol=1e-6)
    assert first.pvalue == second.pvalue
    assert first.pvalue_mean == pytest.approx(second.pvalue_mean)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(
    st.integers(0, 1000),
    st.sampled_from(list(MACROS)),
    st.sampled_from([2, 3]),
    st.sampled_from([1e-6, 1, 1e6]),
    st.booleans(),
)
def test_the_camera_changes_nothing(seed, macro, dimensions, zoom, is_confined):
    rng, positions = np.random.default_rng(seed), flock(seed, dimensions=dimensions)
    positions = np.sin(positions / 2) if is_confined else positions
    positions[rng.integers(400, size=3), rng.integers(6, size=3)] = np.nan
    positions[100:103, 0] = positions[100, 0]  # An agent rests.
    turn = ortho_group.rvs(dimensions, random_state=rng)  # Half of these are mirrored.
    moved = zoom * (positions @ turn + rng.normal(size=dimensions) * 1000)
    assert_same(measured(positions, macro), measured(moved, macro))


@pytest.mark.parametrize("macro", MACROS)
def test_where_a_periodic_box_is_cut_changes_nothing(macro):
    positions = flock()
    moved = 3 * ((positions[..., ::-1] * [1, -1] + [7.3, 2.9]) % SIDE)
    assert_same(measured(positions % SIDE, macro, box=SIDE), measured(moved, macro, box=3 * SIDE))


def test_a_plane_in_space_is_measured_as_a_plane():
    positions = flock()
    tilted = positions @ ortho_group.rvs(3, random_state=0)[:2] + 5
    assert_same(measured(positions, "milling"), measured(tilted, "milling"))


def test_macros_have_their_known_values():
    angles = 1e-3 * np.arange(3)[:, None] + np.arange(8) * np.pi / 4
    ring = 2 * np.stack([np.cos(angles), np.sin(angles)], axis=2) + 9
    march = ring[0] + np.arange(3)[:, None, None]
    for positions, wanted in [(ring, [0, 1, 2]), (march, [1, 0, 2])]:
        for sides in (None, np.array([10.0, np.inf])):
            seen = positions if sides is None else positions % sides
            motion = motion_of([seen], sides, 0, 1)
            np.testing.assert_allclose([f(motion)[-1] for f in MACROS.values()], wanted, atol=1e-6)


def test_the_value_is_equation_4_by_least_squares():
    positions = flock()
    steps = np.diff(positions, axis=0)
    headings = steps / np.linalg.norm(steps, axis=2, keepdims=True)
    macro = np.linalg.norm(headings.mean(axis=1), axis=1)
    pasts = [np.c_[x[1:-1], x[:-2]] for x in (macro, *headings.transpose(1, 0, 2))]

    def error(parts):
        return np.linalg.lstsq(np.column_stack([np.ones(397), *parts]), macro[2:])[1].item()

    links = [np.log(error(pasts[:i] + pasts[i + 1 :]) / error(pasts)) for i in range(7)]
    test = measured(positions, order=2)
    assert test.value == pytest.approx(links[0] * np.mean(links[1:]), rel=1e-8)
    assert test.result.value == pytest.approx(test.value) and test.result.pvalue is None
    assert test.mean == pytest.approx(macro[2:].mean())
    np.testing.assert_allclose(test.macro[1:], macro)


def test_a_surrogate_holds_exactly_the_groups_rows():
    clock = np.arange(60.0)[:, None, None] ** 2 * np.ones((4, 1))  # Each step names its frame.
    motion = motion_of([clock[:30], clock[30:]], None, 0, 1)
    rows = np.r_[3:12, 20:30, 33:60]
    shifter = Shifter(motion, rows, rows // 30, 2)
    shifted, lengths = shifter.shifted(np.random.default_rng(0))
    stretches = np.split((shifted.velocities[..., 0] + 1) / 2, lengths.cumsum()[:-1])
    assert all((np.diff(frames, axis=0) == 1).all() for frames in stretches)
    predicted = np.concatenate([frames[2:] for frames in stretches])
    assert (np.sort(predicted, axis=0) == rows[:, None]).all()
    assert (predicted // 30 == rows[:, None] // 30).all()  # No row leaves its trial.
    assert np.ptp(predicted, axis=1).all()


def test_a_shared_drift_does_not_scatter_the_surrogates():
    walkers = np.random.default_rng(0).normal(size=(400, 6, 2)).cumsum(axis=0)
    test = measured(walkers + 5 * np.arange(400)[:, None, None], "spread", surrogates=39)
    assert np.median(test.null_means) < 1.5 * test.mean and not test.is_coordinated


@pytest.mark.parametrize("dimensions", [2, 3])
def test_coupled_agents_are_told_from_uncoupled_ones(dimensions):
    def rates(alignment):
        flocks = (flock(seed, alignment, 10, 1000, dimensions) for seed in range(10))
        tests = [measured(positions, surrogates=39) for positions in flocks]
        return np.mean([(test.is_emergent, test.is_coordinated) for test in tests], axis=0)

    assert (rates(0.2) >= 0.8).all() and (rates(0.0) <= 0.2).all()


def test_a_users_function_gets_positions_and_velocities():
    def scatter(positions, velocities):
        return np.sqrt(positions.var(axis=1).sum(axis=1))

    def order_parameter(positions, velocities):
        velocities /= np.linalg.norm(velocities, axis=2, keepdims=True)  # This is our own copy.
        return np.linalg.norm(velocities.mean(axis=1), axis=1)

    positions = flock()
    assert_same(measured(positions, scatter), measured(positions, "spread"))
    assert_same(measured(positions, order_parameter), measured(positions))
    assert measured(positions, scatter).macro.name == "scatter"


def test_gaps_trials_and_names():
    positions = flock()
    positions[200, 1] = np.nan
    assert measured(positions, order=2).n_obs == 397 - 4
    assert measured(positions, order=2, fill=1).n_obs == 397
    assert measured([positions[:150], positions[250:]], order=2).n_obs == 2 * 147
    tracks = ge.trajectories.Tracks(positions, list("abcdef"), ["x", "y"])
    assert list(measured(tracks).result.upward.value.index) == list("abcdef")


def changed(index, value):
    positions = flock()
    positions[index] = value
    return positions


@pytest.mark.parametrize(
    ("positions", "options", "cause"),
    [
        (flock() % SIDE, {}, "periodic box"),
        (flock()[:, :1], {}, "at least two agents"),
        (flock()[:20], {}, "longer recording"),
        (flock(), {"order": 40}, "Lower the order"),
        (flock(), {"order": "bic"}, "order must be"),
        (flock(), {"macro": "order"}, "macro must be one of"),
        (flock(), {"macro": lambda x: x}, "two arguments"),
        (flock(), {"macro": lambda x, v: x}, "one number for each"),
        (flock(), {"macro": lambda x, v: np.gradient(x[:, 0, 0])}, "each frame alone"),
        (flock(), {"macro": lambda x, v: np.nan * x[:, 0, 0]}, "missing or infinite"),
        (flock(), {"macro": lambda x, v: 0 * x[:, 0, 0]}, "never changes"),
        (changed(np.s_[:, 2], 1.0), {}, "'agent 2' doesn't vary"),
        (changed(np.s_[::2, 3], np.nan), {}, "'agent 3' is missing in 50%"),
        (changed(np.s_[5, 3], np.inf), {}, "infinite"),
        (pd.DataFrame(flock()[:, 0]), {}, "from_table"),
    ],
)
def test_what_has_no_answer_is_refused(positions, options, cause):
    with pytest.raises(ge.DataError, match=cause):
        measured(positions, **options)


def test_it_prints_tabulates_and_draws():
    test = measured(flock(alignment=0.2, agents=10, steps=1000), surrogates=39)
    assert "is more G-emergent" in test.verdict and "are coordinated" in test.verdict
    assert "mean polarisation" in repr(test) and test.to_frame()["pvalue"].item() == 0.025
    for of in ("value", "mean"):
        ax = test.plot(of=of)
        assert ax.lines[0].get_xdata()[0] == getattr(test, of)
        plt.close(ax.figure)
