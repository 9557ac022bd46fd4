"""The fast paths against plain NumPy, over sizes that cross their blocks and thresholds."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import signal
from statsmodels.regression.linear_model import OLS
from statsmodels.tsa.adfvalues import mackinnonp

import gemergence as ge
from gemergence.runtime.blocks import aligned
from gemergence.series import recording
from gemergence.series.inputs import as_recording
from gemergence.var.lags import Lags
from gemergence.var.mackinnon import unit_root_pvalue
from gemergence.var.scores import score_statistic
from gemergence.var.stationarity import UnitRoots

seeds = st.integers(0, 1000)


def plain_windows(values, positions, order, degree):
    padded = np.pad(values, [(0, 0), (order, order)])
    past = [
        padded[:, positions + order - lag] ** power
        for lag in range(1, order + 1)
        for power in range(1, degree + 1)
    ]
    return np.concatenate([*past, padded[:, positions + order]])


@given(
    seed=seeds,
    n=st.sampled_from([1, 2, 5, 17]),
    samples=st.sampled_from([20, 511, 513, 1100]),
    order=st.integers(1, 9),
    degree=st.integers(1, 3),
    kept=st.sampled_from([0.3, 0.98, 1]),
)
def test_windows_and_their_products_match_numpy(seed, n, samples, order, degree, kept):
    rng = np.random.default_rng(seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recording, "_CHUNK_CELLS", 2048)
        lags = Lags(as_recording(rng.standard_normal((samples, n))), degree)
        gram, sums = lags.moments(order)
    values = lags.recording.values
    positions = np.union1d(np.flatnonzero(rng.random(samples + order) < kept), [samples])
    assert_allclose(lags.windows(positions, order), plain_windows(values, positions, order, degree))
    inside = plain_windows(values, np.arange(order, samples), order, degree)
    assert_allclose(gram, inside @ inside.T, atol=1e-11)
    assert_allclose(sums, inside.sum(axis=1), atol=1e-11)


@given(
    seed=seeds,
    n=st.sampled_from([2, 3, 5]),
    samples=st.sampled_from([150, 514, 1100]),
    order=st.integers(1, 4),
    degree=st.integers(1, 2),
    missing=st.sampled_from([0, 0.01]),
)
def test_every_robust_statistic_matches_its_definition(
    refit, seed, n, samples, order, degree, missing
):
    rng = np.random.default_rng(seed)
    data = rng.standard_normal((samples, n)) * rng.uniform(0.2, 2, (samples, 1))
    data[rng.random(data.shape) < missing] = np.nan
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recording, "_CHUNK_CELLS", 2**13)
        result = ge.granger(data, order=order, degree=degree, check=False)
    assume(len(result.diagnostics.remarks) == 1)  # No trend or extra lag was called for.
    slow = refit([data], order, degree)
    expected = [[slow.score([s], [t]) for s in range(n)] for t in range(n)]
    assert_allclose(result.statistic, expected, rtol=1e-7)


@pytest.mark.parametrize("likeness", [1e-2, 3e-4, 1e-7, 1e-9])
def test_robust_statistics_survive_nearly_redundant_lags(rng, refit, likeness):
    """On both sides of the switch from Cholesky to QR."""
    x, noise, other = rng.standard_normal((3, 1500))
    data = np.column_stack(
        [x, np.roll(x, 1) + likeness * noise, signal.lfilter([1], [1, -0.5], other)]
    )
    slow = refit([data], 3)
    for source in range(3):
        result = ge.causality(data, source, 2, order=3, check=False)
        assert result.statistic == pytest.approx(slow.score([source], [2]), rel=1e-5)


def test_a_source_with_no_residual_at_all_is_measured(rng):
    data = np.column_stack([rng.standard_normal(64), np.arange(64) % 2])
    for order in (1, 2):
        assert 0 <= ge.causality(data, 1, 0, order=order, check=False).value < 0.2


def test_a_singular_variance_spoils_no_other_statistic():
    variances = np.array([[[2.0, 9.0], [1.0, 1.0]], [[4.0, 9.0], [0.0, 0.0]]])
    assert_allclose(score_statistic(np.array([[1.0, 2.0], [6.0, 0.0]]), variances), [5, 9])


@pytest.mark.parametrize("trend", [False, True])
def test_unit_root_pvalues_match_statsmodels(trend):
    statistics = [*np.linspace(-20, 4, 241), -18.83, -16.18, -2.89, -1.61, 0.7, 2.74, np.nan]
    theirs = [mackinnonp(t, "ct" if trend else "c") for t in statistics]
    assert_allclose([unit_root_pvalue(t, trend) for t in statistics], theirs, rtol=1e-11)


@given(seed=seeds, lags=st.integers(0, 8), slope=st.sampled_from([0, 0.003, 50]))
def test_dickey_fuller_t_statistics_match_statsmodels(seed, lags, slope):
    rng = np.random.default_rng(seed)
    series = signal.lfilter([1], [1, -rng.uniform(0, 1)], rng.standard_normal(600))
    series += slope * np.arange(600)
    ours = UnitRoots(as_recording(series), lags)
    changes = np.lib.stride_tricks.sliding_window_view(np.diff(series), lags + 1)
    times = np.arange(len(changes))
    regressors = np.column_stack([series[lags:-1], changes[:, :-1], np.ones(len(times)), times])
    level, trend = (OLS(changes[:, -1], x).fit().tvalues for x in (regressors[:, :-1], regressors))
    found = [ours.statistics(False).item(), ours.statistics(True).item()]
    assert found == pytest.approx([level[0], trend[0]], rel=1e-3, abs=1e-4)
    assert ours.drifting.item() == (abs(trend[-1]) > 3)


@given(
    seed=seeds,
    samples=st.sampled_from([2, 127, 129, 513, 1100]),
    dtype=st.sampled_from(["f8", "f4", "i4"]),
    layout=st.sampled_from("CF"),
)
def test_scaling_matches_numpy(seed, samples, dtype, layout):
    rng = np.random.default_rng(seed)
    data = np.array(rng.normal([0, 1e7], 1e6, (samples, 2)), dtype, order=layout)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recording, "_CHUNK_CELLS", 1024)
        scaled = as_recording(data)
    exact = data.astype(float)
    assert_allclose(scaled.scales, np.ptp(exact, axis=0))
    assert_allclose(scaled.values.T, (exact - exact.mean(axis=0)) / scaled.scales, atol=1e-9)


def test_aligned_arrays_start_on_a_cache_line():
    arrays = [aligned(3, rows) for rows in range(1, 40)]
    assert {array.ctypes.data % 64 for array in arrays} == {0}
