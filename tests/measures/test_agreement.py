"""The measures against closed forms, other toolboxes and plain refitting."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import signal, stats
from statsmodels.multivariate.manova import MANOVA
from statsmodels.regression.linear_model import OLS
from statsmodels.tsa.api import VAR
from statsmodels.tsa.stattools import adfuller

import gemergence as ge
from gemergence.series import recording

PAPER = {"test": "F", "check": False}


@pytest.mark.parametrize("name", ["eq7", "macro"])
def test_matches_gcca_and_statsmodels(reference, name):
    data, expected = reference(name)
    result = ge.granger(data, order=2, test="F")
    gcca = np.array(expected["gcca"]["gc"], dtype=float)
    np.fill_diagonal(gcca, expected["gcca"]["ga"])
    assert_allclose(result.value, gcca, atol=1e-6)
    assert_allclose(result.statistic, expected["statsmodels"]["F"], rtol=1e-9)
    assert_allclose(result.pvalue, stats.f.sf(result.statistic, 2, 1998 - 11), rtol=1e-9)
    for ours, theirs in [("aic", "aic"), ("bic", "bic"), ("hq", "hqic")]:
        assert ge.select_order(data, ours, 8) == expected["statsmodels"][f"order_{theirs}"]


@pytest.mark.parametrize("name", ["eq7", "macro", "trials"])
def test_default_matches_mvgc2(reference, name):
    data, expected = reference(name)
    theirs = np.array(expected["mvgc2"]["gc_dual_regression"], dtype=float)
    ours = ge.granger(data, order=2).value.to_numpy()
    assert_allclose(ours[~np.isnan(theirs)], theirs[~np.isnan(theirs)], atol=1e-5)
    group = ge.causality(data, list(data.columns[1:]), data.columns[0], order=2)
    assert group.value == pytest.approx(expected["mvgc2"]["group_rest_to_first_dual"], abs=1e-5)


def test_emergence_is_equation_4_of_gccas_values(reference):
    data, expected = reference("macro")
    gc, ga = np.array(expected["gcca"]["gc"], dtype=float), expected["gcca"]["ga"][0]
    result = ge.emergence(data, macro="M", order=2)
    assert result.value == pytest.approx(ga * gc[0, 1:].mean(), abs=1e-7)
    assert_allclose(result.upward.value, gc[0, 1:], atol=1e-6)
    assert_allclose(result.downward.value, gc[1:, 0], atol=1e-6)
    joint = ge.causality(data, ["m1", "m2", "m3", "m4"], "M", order=2)
    assert result.pvalue == pytest.approx(max(joint.pvalue, ge.autonomy(data, "M", order=2).pvalue))


@given(
    seed=st.integers(0, 1000),
    n=st.integers(2, 5),
    order=st.integers(1, 4),
    degree=st.integers(1, 3),
)
def test_the_fast_code_equals_the_papers_equations(seed, n, order, degree):
    rng = np.random.default_rng(seed)
    data = signal.lfilter([1], [1, -0.5], rng.standard_normal((400, n)), axis=0)
    data[1:, 0] += 0.4 * data[:-1, 1]
    data = data * rng.uniform(0.01, 100, n) + rng.uniform(-100, 100, n)
    model = {"order": order, "degree": degree}
    fast, plain = ge.granger(data, **model, **PAPER), ge.reference.granger(data, **model)
    assert_allclose(fast.value, plain, atol=1e-10)
    fast, plain = ge.emergence(data, 0, **model, **PAPER), ge.reference.emergence(data, 0, **model)
    assert fast.value == pytest.approx(plain, abs=1e-10)


def test_the_papers_equations_match_gcca(reference):
    data, expected = reference("macro")
    gcca = np.array(expected["gcca"]["gc"], dtype=float)
    np.fill_diagonal(gcca, expected["gcca"]["ga"])
    assert_allclose(ge.reference.granger(data, 2), gcca, atol=1e-6)


def test_closed_forms(rng):
    noise = rng.standard_normal((200_000, 2))
    x = signal.lfilter([1], [1, -0.6], noise[:, 0])
    assert ge.autonomy(x, 0).value == pytest.approx(-np.log(1 - 0.6**2), abs=0.01)
    squared = np.column_stack([noise[1:, 0], noise[:-1, 0] ** 2 + noise[1:, 1]])
    assert ge.causality(squared, 0, 1, order=1).value < 1e-4
    assert ge.causality(squared, 0, 1, degree=2).value == pytest.approx(np.log(3), abs=0.03)


@given(
    seed=st.integers(0, 1000),
    lengths=st.lists(st.integers(1, 90), max_size=5),
    n=st.sampled_from([1, 2, 3, 6]),
    order=st.integers(1, 4),
    degree=st.integers(1, 3),
    missing=st.sampled_from([0, 0.01, 0.06]),
    chunk=st.sampled_from([16, 512]),
)
def test_any_trials_and_gaps_match_refitting(
    refit, seed, lengths, n, order, degree, missing, chunk
):
    rng = np.random.default_rng(seed)
    trials = [rng.standard_normal((length, n)) for length in [400, *lengths]]
    for trial in trials:
        trial[rng.random(trial.shape) < missing] = np.nan
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recording, "_LEAST_CHUNK_ROWS", chunk)
        patch.setattr(recording, "_CHUNK_CELLS", chunk)
        result = ge.granger(trials, order=order, degree=degree, **PAPER)
    slow = refit(trials, order, degree, offsets=result.diagnostics.terms.offsets)
    assert result.n_obs == len(slow.current)
    assert_allclose(result.value, slow.matrix(), atol=1e-9)


@pytest.mark.parametrize("degree", [1, 3])
@pytest.mark.parametrize(
    ("sources", "targets"), [([0], [1]), ([2], [2]), ([0, 1], [2]), ([0], [1, 2]), ([1, 2], [1, 2])]
)
def test_robust_statistic_matches_its_definition(chain, refit, sources, targets, degree):
    result = ge.causality(chain.to_numpy(), sources, targets, order=2, degree=degree)
    slow = refit([chain], 2, degree)
    assert result.value == pytest.approx(slow.value(sources, targets))
    assert result.statistic == pytest.approx(slow.score(sources, targets))
    assert result.df == 2 * degree * len(sources) * len(targets)
    assert result.pvalue == pytest.approx(
        stats.chi2.sf(result.statistic, result.df), rel=1e-6, abs=0
    )


def test_unit_roots_add_an_untested_lag_but_keep_the_values(rng, refit):
    walks = rng.standard_normal((3000, 2)).cumsum(axis=0)
    result = ge.granger(walks, order=2)
    assert "Toda" in str(result)
    assert_allclose(result.value, ge.reference.granger(walks, 2), atol=1e-9)
    assert result.statistic.loc[1, 0] == pytest.approx(refit([walks], 3).score([0], [1], lags=2))


def test_a_trend_is_fitted_by_default_and_never_by_the_papers_test(chain, refit):
    data = chain.add(np.linspace(0, 9, len(chain)), axis=0)
    data.iloc[100] = np.nan
    result, slow = ge.granger(data, order=2), refit([data], 2, trend=True)
    assert "trend was found" in str(result)
    assert_allclose(result.value, slow.matrix(), atol=1e-9)
    assert result.statistic.loc["y", "x"] == pytest.approx(slow.score([0], [1]))
    paper = ge.granger(data, order=2, test="F")
    assert_allclose(paper.value, refit([data], 2).matrix(), atol=1e-9)
    assert "was not fitted" in " ".join(paper.diagnostics.warnings)


def test_offsets_are_tested_by_instrumental_variables(rng, refit):
    trials = rng.standard_normal((150, 12, 2)) + 3 * rng.standard_normal((150, 1, 2))
    result, slow = ge.granger(trials, order=1), refit(trials, 1, offsets=True)
    assert_allclose(result.value, slow.matrix(), atol=1e-9)

    rows = np.column_stack([slow.regressors[:, :2], slow.current]).reshape(150, 11, 4)
    forward, backward = np.zeros_like(rows), np.zeros_like(rows)
    for t in range(10):
        forward[:, t] = (rows[:, t] - rows[:, t + 1 :].mean(axis=1)) * ((10 - t) / (11 - t)) ** 0.5
        backward[:, t + 1] = rows[:, t + 1] - rows[:, : t + 1].mean(axis=1)
        backward[:, t + 1] *= ((t + 1) / (t + 2)) ** 0.5
    x, y, z = forward.reshape(-1, 4)[:, :2], forward.reshape(-1, 4)[:, 2], backward.reshape(-1, 4)
    influence = z[:, :2] @ np.linalg.inv(z[:, :2].T @ x).T
    weights = influence.T @ y
    variance = (influence[:, 0] ** 2 * (y - x @ weights) ** 2).sum()
    assert result.statistic.loc[0, 0] == pytest.approx(weights[0] ** 2 / variance, rel=0.02)


def test_a_group_target_uses_raos_f(chain, refit):
    slow = refit([chain], 3)
    tested = np.eye(10)[[0, 3, 6]]
    table = MANOVA(slow.current[:, 1:], slow.regressors).mv_test([("x", tested)])["x"]["stat"]
    result = ge.causality(chain, "x", ["y", "z"], order=3, test="F")
    assert result.statistic == pytest.approx(table.loc["Wilks' lambda", "F Value"])
    assert result.pvalue == pytest.approx(table.loc["Wilks' lambda", "Pr > F"], rel=1e-6, abs=0)


@pytest.mark.parametrize("cutoff", [0.3, 0.1])
def test_ill_conditioned_data_matches_qr(rng, refit, cutoff):
    smooth = signal.sosfiltfilt(
        signal.butter(3, cutoff, output="sos"), rng.standard_normal((3000, 2)), axis=0
    )
    result = ge.granger(smooth, order=20, **PAPER)
    assert_allclose(result.value, refit([smooth], 20).matrix(), rtol=1e-4, atol=1e-6)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("trend", [False, True])
@pytest.mark.parametrize("lags", [0, 1, 5])
def test_dickey_fuller_matches_statsmodels(chain, lags, trend):
    data = chain.assign(z=chain["z"].cumsum())
    result = ge.dickey_fuller(data, lags, trend)
    for name in data:
        theirs = adfuller(data[name], lags, "ct" if trend else "c", autolag=None)
        assert result.loc[name].tolist() == pytest.approx(theirs[:2], rel=1e-6)


def test_dickey_fuller_sees_through_offsets_between_trials(rng):
    noise = rng.standard_normal((20, 100, 2))
    trials = np.stack([noise[..., 0], noise[..., 1].cumsum(axis=1)], axis=-1)
    pvalues = ge.dickey_fuller(trials + 100 * rng.standard_normal((20, 1, 2)))["pvalue"]
    assert pvalues[0] < 1e-6
    assert pvalues[1] > 0.05


def test_adjusted_r2_and_stability_match_statsmodels(chain, refit):
    slow = refit([chain], 3, 2)
    theirs = [OLS(y, slow.regressors).fit().rsquared_adj for y in slow.current.T]
    assert_allclose(ge.adjusted_r2(chain, order=3, degree=2), theirs)
    radius = ge.granger(chain * [1, 10, 100], order=3).diagnostics.spectral_radius
    assert radius == pytest.approx(1 / abs(VAR(chain).fit(3).roots).min())


@given(seed=st.integers(0, 1000), lag=st.integers(1, 6))
def test_criteria_match_statsmodels(seed, lag):
    data = np.random.default_rng(seed).standard_normal((400, 2))
    data[lag:, 1] += 0.3 * data[:-lag, 0]
    theirs = VAR(pd.DataFrame(data)).select_order(8).ics
    for ours, name in [("aic", "aic"), ("bic", "bic"), ("hq", "hqic")]:
        assert ge.select_order(data, ours, 8) == 1 + np.argmin(theirs[name][1:])


def test_automatic_order_rises_until_the_residuals_are_white(rng):
    data = rng.standard_normal((2000, 3))
    data[9:, 1] += 0.3 * data[:-9, 0]
    assert ge.select_order(data, "bic") < 9
    assert ge.granger(data).order == 9


def test_strong_links_have_p_values_above_zero(chain):
    assert 0 < ge.causality(chain, "y", "z", order=1, test="F").pvalue < 1e-20


@pytest.mark.parametrize("n", [15, 16])
def test_thin_and_wide_data_get_the_same_lag_products(rng, n):
    data = rng.standard_normal((9000, n))
    result = ge.causality(data, 0, 1, order=3, **PAPER)
    assert result.value == pytest.approx(ge.reference.granger(data, 3)[1, 0])
