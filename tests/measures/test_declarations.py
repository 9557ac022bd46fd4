"""What a user can say about the data: covariates, angles and periodic boxes."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import signal
from statsmodels.api import OLS, add_constant

import gemergence as ge
from gemergence.experiments.boids import CONDITIONS, series
from gemergence.models import boids


def driven(rng):
    """A driver reaches x at once and y a step later, so x seems to cause y."""
    driver, x, y = rng.standard_normal((3, 800))
    return pd.DataFrame({"x": x + driver, "driver": driver, "y": y + np.roll(driver, 1)})


@pytest.mark.parametrize("order", [1, 3])
def test_covariates_enter_at_the_same_time_and_at_each_lag(rng, order):
    data = driven(rng)
    data.loc[100, "driver"] = np.nan
    lagged = pd.concat({lag: data.shift(lag) for lag in range(order + 1)}, axis=1).dropna()
    kept = lagged.drop(columns=[(0, "x"), (0, "y")])
    full = OLS(lagged[0, "y"], add_constant(kept.to_numpy())).fit()
    restricted = OLS(lagged[0, "y"], add_constant(kept.drop(columns="x", level=1).to_numpy())).fit()
    result = ge.granger(data, order=order, test="F", covariates=["driver"])
    assert result.value.columns.tolist() == ["x", "y"]
    assert result.value.loc["y", "x"] == pytest.approx(np.log(restricted.ssr / full.ssr))
    assert result.pvalue.loc["y", "x"] == pytest.approx(full.compare_f_test(restricted)[1])


@pytest.mark.parametrize(
    "pvalue",
    [
        lambda data, **o: ge.causality(data, "x", "y", **o).pvalue,
        lambda data, **o: ge.emergence(data, "y", **o).joint_upward.pvalue,
        lambda data, **o: ge.spectral(data, **o).pvalue.loc["y", "x"],
        lambda data, **o: ge.partial_granger(data, "x", "y", **o).pvalue,
        lambda data, **o: ge.direction(data, **o).pvalue.loc["y", "x"],
        lambda data, **o: ge.permutation_test(data, "x", "y", permutations=199, **o).pvalue,
        lambda data, **o: ge.windows(data, ge.causality, size=400, source="x", target="y", **o)[
            "pvalue"
        ].max(),
        lambda data, **o: float(
            ge.interval(data, ge.causality, source="x", target="y", resamples=49, **o).low == 0
        ),
    ],
)
def test_a_known_driver_explains_a_link_away(rng, pvalue):
    data = driven(rng)
    assert pvalue(data.drop(columns="driver")) < 0.01
    assert pvalue(data, covariates="driver") > 0.02


def test_covariates_may_be_clocks_cycles_and_redundant_dummies(rng):
    months = np.arange(480) % 12
    noise = rng.standard_normal((480, 2))
    known = pd.get_dummies(months).add_prefix("month ").assign(clock=np.arange(480))
    seasonal = noise + 3 * rng.standard_normal((12, 2))[months] + np.arange(480)[:, None] / 50
    plain, result = (
        ge.granger(known.assign(x=d[:, 0], y=d[:, 1]), order=2, covariates=list(known))
        for d in (noise, seasonal)
    )
    assert_allclose(result.value, plain.value, atol=1e-9)
    assert result.floor.iloc[0, 0] == pytest.approx(2 / (478 - 4 - 13))


def test_a_variable_that_covariates_determine_is_refused(rng):
    data = driven(rng)
    with pytest.raises(ge.DataError, match=r"'x' is .*covariates"):
        ge.granger(data.assign(x=2 * data["driver"]), covariates="driver")
    with pytest.raises(ge.DataError, match="Every column is a covariate"):
        ge.granger(data, covariates=list(data))


def phases(rng, period=2 * np.pi):
    """One oscillator pulls on the other."""
    angles = np.zeros((1500, 2))
    for t, kick in enumerate(0.2 * rng.standard_normal((1499, 2)), start=1):
        leader, follower = angles[t - 1]
        angles[t] = angles[t - 1] + kick + [0.3, 0.4 + 0.2 * np.sin(leader - follower)]
    return pd.DataFrame(angles % (2 * np.pi) * period / (2 * np.pi), columns=["lead", "follow"])


def test_declared_phases_give_the_true_link_alone(rng):
    results = [ge.granger(phases(rng), angles=["lead", "follow"]) for _ in range(60)]
    assert all(result.pvalue.loc["follow", "lead"] < 0.01 for result in results)
    assert sum(result.pvalue.loc["lead", "follow"] < 0.05 for result in results) <= 6


@given(period=st.sampled_from([1.0, 24.0, 360.0]), zero=st.floats(-10, 10))
def test_an_angle_is_its_cosine_and_sine_wherever_zero_lies(period, zero):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"angle": rng.uniform(0, 2 * np.pi, 300), "x": rng.standard_normal(300)})
    parts = data.assign(cos=np.cos(data["angle"]), sin=np.sin(data["angle"])).drop(columns="angle")
    turned = data.assign(angle=(data["angle"] * period / (2 * np.pi) + zero) % period)
    result = ge.granger(turned, order=2, angles={"angle": period})
    for ends, place in [
        ((["cos", "sin"], "x"), ("x", "angle")),
        (("x", ["cos", "sin"]), ("angle", "x")),
    ]:
        expected = ge.causality(parts, *ends, order=2)
        assert result.value.loc[place] == pytest.approx(expected.value)
        assert result.pvalue.loc[place] == pytest.approx(expected.pvalue)


def test_every_measure_takes_angles(rng):
    data = phases(rng).assign(x=rng.standard_normal(1500))
    options = {"angles": ["lead", "follow"], "order": 2}
    matrix = ge.granger(data, estimator="state-space", **options).value
    spectrum = ge.spectral(data, **options)
    assert spectrum.band(0, 0.5).value.loc["x", "lead"] == pytest.approx(matrix.loc["x", "lead"])
    one = ge.spectral(data, source="lead", target="follow", **options)
    assert_allclose(spectrum.value[:, 1, 0], one.value)
    partial_matrix = ge.partial_granger(data, **options)
    one = ge.partial_granger(data, "x", "lead", **options)
    assert partial_matrix.pvalue.loc["lead", "x"] == pytest.approx(one.pvalue)
    assert ge.emergence(data, "x", **options).upward.value.index.tolist() == ["lead", "follow"]
    assert ge.psi(data, "x", angles=options["angles"]).information.shape == (3, 3)
    assert ge.interval(data, ge.granger, resamples=19, **options).low.loc["follow", "lead"] > 0


@pytest.mark.parametrize("period", [2 * np.pi, 360, 7])
def test_undeclared_wrapping_is_refused(rng, period):
    data = phases(rng, period)
    for measure in (ge.granger, ge.direction, partial(ge.psi, macro="lead")):
        with pytest.raises(ge.DataError, match=r"wraps round.*angles=\['lead', 'follow'\]"):
            measure(data)
    assert ge.granger(data, angles=False, check=False).value.shape == (2, 2)


def test_degrees_are_not_taken_for_radians(rng):
    with pytest.raises(ge.DataError, match=r"angles=\{'lead': 360\}"):
        ge.granger(phases(rng, 360), angles=["lead", "follow"])


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: rng.standard_normal((300, 2)),
        lambda rng: rng.standard_cauchy((300, 2)),
        lambda rng: rng.lognormal(0, 2, (300, 2)),
        lambda rng: rng.lognormal(0, 1, (40, 2)),
        lambda rng: rng.standard_t(3, (60, 2)),
        lambda rng: rng.random((300, 2)),
        lambda rng: rng.poisson(0.2, (300, 2)),
        lambda rng: rng.standard_normal((300, 2)) + 8 * (np.arange(300) % 60 < 30)[:, None],
        lambda rng: signal.lfilter([1], [1, 0.9], rng.standard_normal((300, 2)), axis=0),
    ],
)
def test_lines_are_not_taken_for_angles(rng, make):
    for _ in range(40):
        assert ge.granger(make(rng), order=1, test=None, check=False).order == 1


@pytest.mark.parametrize("condition", CONDITIONS)
def test_series_in_a_box_are_those_of_the_boids(condition):
    positions = boids.simulate(CONDITIONS[condition], steps=600).positions
    ours = ge.trajectories.series(positions, (100, 100), box=200, difference=True)
    assert_allclose(ours[1:], series(positions, centre="mean"), atol=1e-8)
    with pytest.raises(ge.DataError, match=r"periodic box.*box=200"):
        ge.trajectories.series(positions, (100, 100))
    assert len(ge.trajectories.series(positions, (100, 100), box=False)) == 600


@given(seed=st.integers(0, 1000))
def test_where_the_box_is_cut_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    walks = rng.normal(0, 0.5, (80, 4, 2)).cumsum(axis=0)
    walks[30:32, 1] = np.nan
    options = {"fill": 2, "smooth": 3}
    plain = ge.trajectories.series(walks, (1, 2), **options)
    walks[..., 0] %= 100
    assert_allclose(ge.trajectories.series(walks, (1, 2), box=[100, np.inf], **options), plain)
