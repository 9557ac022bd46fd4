"""Nulls, intervals, sensitivity tables and sliding windows."""

import warnings
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gemergence as ge
from gemergence.measures.protocol import Traits, declared


def series(positions):
    """Steps in the distance from a point, of the centre and of each agent."""
    points = np.concatenate([positions.mean(axis=1, keepdims=True), positions], axis=1)
    return pd.DataFrame(np.diff(np.linalg.norm(points, axis=2), axis=0))


def walkers(rng, shared=0.0):
    steps = rng.standard_normal((800, 4, 2))
    steps[1:] += shared * steps[:-1].mean(axis=1, keepdims=True)
    return steps.cumsum(axis=0)


def test_the_null_tells_a_group_from_independent_agents(rng):
    options = {"surrogates": 39, "source": [0, 1, 2, 3], "target": 4, "order": 1}
    far = 1000  # From there, every agent's distance changes along the same axis.
    group = ge.agent_null(far + walkers(rng, shared=2), series, ge.causality, **options)
    assert (group.pvalue, group.pvalue_below) == (1 / 40, 1)
    assert ge.agent_null(far + walkers(rng), series, ge.causality, **options).pvalue > 0.05
    assert group.plot().get_legend() is not None
    assert "surrogates" in str(group)


def test_no_lag_or_difference_crosses_a_seam(rng):
    clock = np.arange(300.0)[:, None] + np.zeros(5)
    seen = []

    def watched(positions):
        assert (np.diff(positions, axis=0) == 1).all()
        return rng.standard_normal((len(positions), 2))

    def measure(data, **options):
        seen.append(ge.autonomy(data, 0, **options))
        return seen[-1]

    with joblib.parallel_config(n_jobs=1):
        ge.agent_null(clock, watched, measure, surrogates=19, order=2)
    assert max(result.n_obs for result in seen[1:]) <= 300 - 4 * 2
    assert min(result.n_obs for result in seen[1:]) >= 300 - 6 * 2


@pytest.mark.parametrize(
    "call",
    [
        lambda p, seed: ge.agent_null([p, p[::-1]], series, macro=0, surrogates=19, seed=seed).null,
        lambda p, seed: ge.permutation_test(series(p), 1, 0, permutations=19, seed=seed).null,
        lambda p, seed: ge.interval(series(p), macro=0, resamples=19, seed=seed).resampled,
    ],
)
@pytest.mark.filterwarnings("ignore::gemergence.UnreliableResultWarning")
def test_draws_depend_on_the_seed_and_not_on_the_workers(rng, call):
    positions = walkers(rng)
    with joblib.parallel_config(n_jobs=1):
        serial, other_seed = call(positions, 1), call(positions, 2)
    with joblib.parallel_config("threading", n_jobs=2):
        assert_array_equal(call(positions, 1), serial)
    assert len(set(serial) | set(other_seed)) == 38


@pytest.mark.parametrize(("source", "target"), [("y", "x"), (None, "x"), ("z", ["x", "y"])])
def test_permutations_agree_with_chi_squared_on_gaussian_noise(chain, source, target):
    result = ge.permutation_test(chain, source, target, order=2)
    assert result.pvalue == pytest.approx(result.result.pvalue, abs=0.06)
    assert result.null.mean() == pytest.approx(result.result.df, rel=0.15)


def test_permutations_find_real_links(chain):
    assert ge.permutation_test(chain, "x", "y", permutations=99).pvalue == 0.01
    assert ge.permutation_test(chain, target="z", permutations=99).pvalue == 0.01


@pytest.mark.parametrize("shape", [(4000, 2), (4, 1000, 2), (40, 100, 2)])
def test_the_interval_has_the_asymptotic_width(rng, shape):
    data = rng.standard_normal(shape)
    data[..., 1:, 1] += data[..., :-1, 0]
    if len(shape) == 3:
        data += 5 * rng.standard_normal((shape[0], 1, 2))
    result = ge.interval(data, ge.causality, source=0, target=1, order=1, resamples=199)
    # The variance of −ln(1 − r²) is 4r² / n, and here r² is a half.
    assert result.high - result.low == pytest.approx(2 * 1.96 * np.sqrt(2 / 4000), rel=0.3)
    assert result.low < np.log(2) < result.high
    assert ("trials" in result.method) == (shape[0] == 40)


def test_the_interval_of_a_missing_link_reaches_zero_despite_its_bias(rng):
    data = rng.standard_normal((1000, 11))
    result = ge.interval(data, macro=0, of="joint_upward", order=5, resamples=99)
    assert result.value > 0.03
    assert result.low == 0 < result.high


def test_an_interval_for_each_cell(chain):
    result = ge.interval(chain, ge.granger, resamples=49)
    assert result.low.loc["y", "x"] > 0.1
    assert result.low.loc["x", "y"] == 0
    row = result.to_frame().set_index(["source", "target"]).loc["x", "y"]
    assert row["high"] == result.high.loc["y", "x"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: ge.interval(d, macro="z", level=95), "level"),
        (lambda d: ge.interval(d, macro="z", resamples=3), "resamples"),
        (lambda d: ge.interval(d, macro="z", block=10**6), "block"),
        (lambda d: ge.interval(d, macro="z", of="nothing"), "nothing"),
        (lambda d: ge.agent_null(d, pd.DataFrame, ge.granger), "one value"),
        (lambda d: ge.agent_null(d.T, pd.DataFrame, macro=0), "time, agent"),
        (lambda d: ge.permutation_test(d, "x"), "Name the target"),
        (lambda d: ge.windows(d, macro="z", size=601), "size"),
        (lambda d: ge.windows(d, macro="typo", size=100), "no variable 'typo'"),
        (lambda d: ge.sensitivity(d, macro="typo"), "no variable 'typo'"),
    ],
)
def test_bad_arguments_are_named(chain, call, message):
    with pytest.raises(ge.DataError, match=message):
        call(chain)


def test_sensitivity_holds_each_result_or_its_problem(chain):
    versions = {"raw": chain, "differenced": chain.diff()}
    table = ge.sensitivity(versions, macro="z", orders=[2, 400])
    table = table.set_index(["preprocessing", "order_asked", "degree"]).sort_index()
    direct = ge.emergence(chain.diff(), "z", order=2, degree=3)
    assert len(table) == 8
    assert table.loc[("differenced", "2", 3), "value"] == pytest.approx(direct.value)
    assert table.loc[("differenced", "2", 3), "autonomy"] == pytest.approx(direct.autonomy.value)
    assert "largest order" in table.loc[("raw", "400", 1), "problem"]


def test_windows_follow_a_link_that_switches_on(rng):
    data = rng.standard_normal((3000, 2))
    data[1501:, 1] += data[1500:-1, 0]
    data[:500, 0] = np.nan
    table = ge.windows(data, ge.causality, size=500, step=500, source=0, target=1)
    assert table["start"].tolist() == list(range(0, 3000, 500))
    assert "missing" in table["problem"][0]
    assert_allclose(table["value"][1:], [0, 0, *[np.log(2)] * 3], atol=0.15)
    assert table["value"][4] == pytest.approx(ge.causality(data[2000:2500], 0, 1, order=1).value)


def test_windows_take_the_same_times_from_every_trial(rng):
    trials = rng.standard_normal((20, 60, 2))
    table = ge.windows(trials, ge.granger, size=20, step=1, order=2, test="F")
    direct = ge.granger(trials[:, 33:53], order=2, test="F")
    assert_allclose(table.query("start == 33")["value"], np.ravel(direct.value))


def test_draws_keep_the_order_that_the_data_itself_was_given(chain):
    asked = []

    @declared(Traits())
    def measure(data, **options):
        asked.append(options)
        return ge.autonomy(data, "z", **options)

    result = ge.interval(chain, measure, resamples=19)
    assert asked == [{}] + [{"order": result.order, "check": False, "test": None}] * 19


def test_any_function_of_the_data_can_be_resampled(chain):
    ours = ge.interval(chain, lambda data: ge.autonomy(data, "z", order=1), resamples=19)
    plain = ge.interval(chain, ge.autonomy, target="z", order=1, resamples=19)
    assert_allclose(ours.resampled, plain.resampled)


def test_calls_from_several_threads_leave_the_warnings_on(chain):
    filters = list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda size: ge.windows(chain, macro="z", size=size), range(100, 400, 25)))
    assert warnings.filters == filters
