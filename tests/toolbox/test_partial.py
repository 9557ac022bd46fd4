import tracemalloc

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.stats import chi2

import gemergence as ge


@pytest.mark.parametrize("name", ["eq7", "macro"])
def test_matches_gcca(reference, name):
    data, expected = reference(name)
    result = ge.partial_granger(data, order=2, test="F")
    assert_allclose(result.value, np.array(expected["gcca"]["partial_gc"], float), atol=1e-6)


@pytest.mark.parametrize("target", [[0], [0, 2]])
def test_is_the_regression_that_holds_the_present_of_the_rest(random_model, target):
    values = random_model(1, n=4).simulate(300).to_numpy()
    present, past = values[2:], np.stack([values[1:-1], values[:-2]], axis=2)
    rest = np.delete(present, [1, *target], axis=1)
    kept = sm.add_constant(np.hstack([np.delete(past, 1, axis=1).reshape(len(past), -1), rest]))
    hat = kept @ np.linalg.pinv(kept)
    errors, tested = (part - hat @ part for part in (present[:, target], past[:, 1]))
    terms = (errors[:, :, None] * tested[:, None]).reshape(len(past), -1)
    sums, scaled = terms.sum(axis=0), terms / np.sqrt(1 - hat.diagonal())[:, None]
    statistic = sums @ np.linalg.solve(scaled.T @ scaled, sums)
    smaller = errors - tested @ np.linalg.lstsq(tested, errors)[0]

    result = ge.partial_granger(values, 1, target, order=2)
    ratio = np.linalg.det(errors.T @ errors) / np.linalg.det(smaller.T @ smaller)
    assert result.value == pytest.approx(np.log(ratio))
    assert result.statistic == pytest.approx(statistic, rel=0.02)
    assert result.pvalue == pytest.approx(chi2.sf(result.statistic, len(sums)))
    if len(target) == 1:
        full = sm.OLS(present[:, 0], np.hstack([kept, past[:, 1]])).fit()
        f, pvalue, _ = full.compare_f_test(sm.OLS(present[:, 0], kept).fit())
        result = ge.partial_granger(values, 1, 0, order=2, test="F")
        assert (result.statistic, result.pvalue) == pytest.approx((f, pvalue))


def test_a_hidden_common_input_is_discounted():
    """Variable 0 is hidden, and reaches all the others alike."""
    coefficients = np.zeros((7, 7))
    coefficients[:, 0] = 0.9
    data = ge.Autoregression(coefficients).simulate(20_000).drop(columns=0)
    assert ge.partial_granger(data, 1, 2).value < ge.causality(data, 1, 2).value / 5


def test_with_two_variables_it_is_ordinary_causality(random_model):
    data = random_model(0, n=2).simulate(500)
    partial, usual = ge.partial_granger(data, 0, 1), ge.causality(data, 0, 1)
    assert partial.value == pytest.approx(usual.value)
    assert partial.statistic == pytest.approx(usual.statistic)


def test_the_matrix_holds_the_single_links(random_model):
    data = random_model(2).simulate(500)
    matrix, link = ge.partial_granger(data, order=2), ge.partial_granger(data, 2, 0, order=2)
    assert matrix.statistic.loc[0, 2] == pytest.approx(link.statistic)
    assert np.isnan(np.diag(matrix.corrected().pvalue)).all()
    assert "partial G-causality" in repr(matrix)


def test_the_f_test_holds_no_square_matrix_for_each_source():
    n = 120
    data = np.random.default_rng(0).standard_normal((600, n))
    ge.partial_granger(data[:, :3], order=1, test="F", check=False)  # Loads the code.
    tracemalloc.start()
    try:
        ge.partial_granger(data, order=1, test="F", check=False)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 8 * n**3 / 2
