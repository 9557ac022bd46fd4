"""The fast estimators against plain versions, other programs' values and closed forms."""

from collections import Counter

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import digamma

import gemergence as ge
from gemergence.information import threads
from gemergence.information.cloud import Cloud
from gemergence.information.counts import Counts
from gemergence.information.kernels.tables import shuffled_sums
from gemergence.information.links import Sample, transfer
from gemergence.information.pvalues import ranked
from gemergence.series.inputs import as_recording


def plain_neighbours(source, target, condition, times, k, theiler):
    """Each row's share, from every distance between two rows."""
    too_close = abs(times[:, None] - times) <= theiler

    def distances(*parts):
        points = np.vstack(parts).astype(float)
        apart = abs(points[:, :, None] - points[:, None]).max(axis=0, initial=0)
        return np.where(too_close, np.inf, apart)

    radii = np.sort(distances(source, target, condition), axis=1)[:, k - 1 : k]

    def term(*parts):
        return digamma(1 + (distances(*parts) < radii).sum(axis=1))

    return digamma(k) + term(condition) - term(source, condition) - term(target, condition)


def plain_counts(source, target, condition):
    """Four entropies, each with Miller and Madow's correction."""

    def entropy(*parts):
        rows = np.vstack(parts).T
        counts = np.array(list(Counter(map(tuple, rows)).values()))
        shares = counts / len(rows)
        return -shares @ np.log(shares) + (len(counts) - 1) / (2 * len(rows))

    return (
        entropy(source, condition)
        + entropy(target, condition)
        - entropy(condition)
        - entropy(source, target, condition)
    )


@given(
    rows=st.integers(80, 400),
    axes=st.tuples(st.integers(1, 3), st.integers(1, 2), st.integers(0, 4)),
    k=st.integers(1, 6),
    theiler=st.sampled_from([0, 1, 7, 33]),
    spread=st.sampled_from([1000, 2**29]),  # The smaller makes many ties.
    seed=st.integers(0, 99),
)
def test_both_kinds_of_search_agree_with_measuring_every_distance(
    rows, axes, k, theiler, spread, seed
):
    rng = np.random.default_rng(seed)
    source, target, condition = (
        rng.integers(-spread, spread, (n, rows), dtype=np.int32) for n in axes
    )
    times = rng.integers(1, 3, rows).cumsum().astype(np.int32)
    cloud, versions = Cloud(times, k, theiler), [target, rng.permuted(target, axis=1)]
    plain = [plain_neighbours(source, own, condition, times, k, theiler) for own in versions]
    np.testing.assert_allclose(cloud.shares(source, target, condition), plain[0], atol=1e-10)
    values = cloud.values(source, versions, condition)
    np.testing.assert_allclose(values, np.mean(plain, axis=1), atol=1e-10)


@given(
    levels=st.sampled_from([2, 3, 40, 1000]),
    n=st.integers(1, 5),
    order=st.integers(1, 4),
    has_gap=st.booleans(),
)
def test_counts_agree_with_a_counter_however_many_states_are_possible(levels, n, order, has_gap):
    values = np.random.default_rng(levels).integers(levels, size=(1500, n)) * 0.1
    values[-5, 0] = -1  # A level that a glance at the start would miss.
    values[100 : 100 + has_gap] = np.nan
    windows = np.lib.stride_tricks.sliding_window_view(values, order + 1, axis=0)
    windows = windows[np.isfinite(windows).all(axis=(1, 2))].transpose(1, 2, 0)
    rest = windows[1:, :-1].reshape(-1, windows.shape[2])
    expected = plain_counts(windows[0, :-1], windows[-1, -1], rest)
    recording = as_recording(values)
    asked = transfer(recording, (0,), (n - 1,), order), Sample.of(recording, order)
    assert Counts(recording, 0).value(*asked) == pytest.approx(expected, abs=1e-10)
    assert Counts(recording, 0).local(*asked).mean() == pytest.approx(expected, abs=1e-10)


def test_shuffled_tables_follow_the_hypergeometric_law():
    """Two strata of four rows each have a perfect table in a third of their shuffles."""
    targets, sums = np.array([0, 0, 1, 1, 2, 2, 3, 3], np.int32), np.empty(20_000)
    edges, is_pair = np.arange(0, 9, 2), np.array([0.0, 0, 1])
    shuffled_sums(sums, targets, edges[::2].copy(), edges, is_pair, np.random.default_rng(0))
    shares = [np.mean(sums == pairs) for pairs in (0, 2, 4)]
    np.testing.assert_allclose(shares, [4 / 9, 4 / 9, 1 / 9], atol=0.015)
    assert set(targets[:4]) == {0, 1}


@pytest.mark.parametrize("order", [1, 2])
def test_values_are_jidts(reference, order):
    data, expected = reference("nonlinear")
    result = ge.transfer_entropy(data, order=order, surrogates=0)
    np.testing.assert_allclose(result.value, expected[f"order {order}"], atol=0.002)
    assert result.estimator == "knn" and result.pvalue is None


@pytest.mark.parametrize("estimator", ["knn", "products"])
def test_gaussian_series_give_their_exact_g_causality(estimator):
    model = ge.Autoregression([[0.5, 0], [0.7, 0.3]])
    result = ge.granger(model.simulate(20_000), order=1, estimator=estimator, test=None)
    # At order 1 the restricted model sees one lag, as the paper's regression does.
    expected = ge.granger(model.simulate(200_000, seed=1), order=1, test=None).value
    np.testing.assert_allclose(result.value, expected, atol=0.03)


@pytest.mark.parametrize("estimator", ["auto", "knn"])
def test_noisy_xor_has_its_closed_form_even_when_every_distance_is_tied(estimator):
    rng = np.random.default_rng(0)
    x, y = rng.integers(2, size=(2, 20_000))
    data = {"x": x, "y": y, "z": np.roll(x ^ y, 1) ^ (rng.random(len(x)) < 0.05)}
    result = ge.transfer_entropy(data, "x", "z", order=1, estimator=estimator, surrogates=0)
    exact = np.log(2) + 0.05 * np.log(0.05) + 0.95 * np.log(0.95)
    assert result.value == pytest.approx(exact, abs=0.02)


@pytest.mark.parametrize("degree", [2, 3])
def test_products_agree_with_two_plain_regressions(reference, degree):
    from itertools import combinations_with_replacement

    values = reference("nonlinear")[0].to_numpy()
    lags, target = np.hstack([values[1:-1], values[:-2]]), values[2:, 2]

    def regressors(kept):
        columns = [np.ones(len(lags)), *lags.T[kept]]
        return np.array(
            [np.prod(c, axis=0) for c in combinations_with_replacement(columns, degree)]
        )

    def left(basis, y):
        return y - basis.T @ np.linalg.lstsq(basis.T, y)[0]

    full, restricted = regressors(list(range(6))), regressors([1, 2, 4, 5])
    errors = left(restricted, target)
    added = np.linalg.svd(left(restricted, full.T), full_matrices=False)[0]
    scores = added[:, : len(full) - len(restricted)] * errors[:, None]
    result = ge.causality(values, 0, 2, order=2, degree=degree, estimator="products")
    assert result.value == pytest.approx(np.log(errors.var() / left(full, target).var()))
    total = scores.sum(axis=0)
    assert result.statistic == pytest.approx(total @ np.linalg.solve(scores.T @ scores, total))


@pytest.mark.parametrize("law", ["normal", "exponential", "chisquare"])
def test_p_values_beyond_the_surrogates_are_not_too_small(law):
    rng = np.random.default_rng(0)
    draws = getattr(rng, law)(*[1] * (law == "chisquare"), size=(20_000, 100))
    highest = draws[draws.argmax(axis=1) == 0]  # The others' p-values are at least 0.02.
    pvalues = np.array([ranked(own[0], own[1:]).pvalue for own in highest])
    assert pvalues.max() <= 0.01
    assert (pvalues < 0.001).sum() / len(draws) < 0.002


def test_a_null_of_few_values_is_never_extrapolated():
    assert ranked(100.0, np.arange(99) % 3.0).pvalue == 0.01
    assert ranked(2.0, np.arange(99) % 3.0).pvalue == 0.34


@pytest.mark.parametrize("estimator", ["knn", "discrete"])
def test_threads_change_nothing(monkeypatch, estimator):
    data = np.random.default_rng(0).integers(2, size=(500, 3))
    monkeypatch.setattr(threads, "_WORTH_THREADS", 0)
    found = []
    for workers in (1, 3):
        with joblib.parallel_config(n_jobs=workers):
            found.append(ge.transfer_entropy(data, order=1, estimator=estimator, surrogates=39))
    pd.testing.assert_frame_equal(*(result.to_frame() for result in found), check_exact=True)
    alone = ge.transfer_entropy(data, 0, 2, order=1, estimator=estimator, surrogates=39)
    assert (alone.value, alone.pvalue) == (found[0].value.loc[2, 0], found[0].pvalue.loc[2, 0])
