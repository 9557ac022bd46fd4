"""The diagnostics find what is wrong, and only that."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy import signal

import gemergence as ge


def doubts(result):
    return " ".join(result.diagnostics.warnings)


def test_changing_variance_does_not_raise_the_order(rng):
    def make():
        data = rng.standard_normal((2000, 3)) * np.repeat([1, 5], 1000)[:, None]
        data[1:, 1] += 0.1 * data[:-1, 0]
        return data

    results = [ge.granger(make(), check=False) for _ in range(40)]
    assert np.mean([result.order == 1 for result in results]) >= 0.9
    assert np.mean([result.pvalue.loc[1, 0] < 0.05 for result in results]) >= 0.75


def test_one_fit_has_one_set_of_diagnostics(rng):
    data = rng.standard_normal((2000, 3))
    data[4:, 1] += 0.3 * data[:-4, 0]
    chosen, given = ge.granger(data), ge.granger(data, order=4)
    assert chosen.order == 4
    assert chosen.diagnostics.whiteness_pvalue == pytest.approx(given.diagnostics.whiteness_pvalue)
    assert chosen.diagnostics.warnings == given.diagnostics.warnings


def test_wide_noise_is_white(rng):
    results = [ge.granger(rng.standard_normal((600, 90)), order=1, test="F") for _ in range(10)]
    assert sum("not white" in doubts(result) for result in results) <= 1
    assert 0.2 < np.mean([result.diagnostics.whiteness_pvalue for result in results]) < 0.8


def test_a_strong_link_at_a_distant_lag_is_found_or_named(rng):
    data = signal.lfilter([1], [1, -0.5], rng.standard_normal((2000, 3)), axis=0)
    data[30:, 1] += 0.5 * data[:-30, 0]
    result = ge.granger(data)
    assert result.order == 30
    assert result.pvalue.loc[1, 0] < 1e-10
    assert "0 seems to act on 1 at a lag of about 30" in doubts(ge.granger(data, order=2))


def test_a_link_that_a_few_rows_carry_is_explained(rng):
    data = rng.standard_normal((1000, 2))
    data[500, 0] = data[501, 1] = 60
    result = ge.causality(data, 0, 1, order=1)
    assert result.pvalue > 0.05
    assert "A few rows with very large values carry that link" in doubts(result)


def henon(rng):
    data = rng.uniform(0, 0.1, (1200, 2))
    for t in range(2, len(data)):
        (x, y), before = data[t - 1], data[t - 2]
        data[t] = 1.4 - np.array([x * x, (0.3 * x + 0.7 * y) * y]) + 0.3 * before
    return data[200:]


def product(rng):
    data = rng.standard_normal((1000, 3))
    data[1:, 2] += data[:-1, 0] * data[:-1, 1]
    return data


def xor(rng):
    data = rng.integers(2, size=(1000, 3))
    data[1:, 2] = data[:-1, 0] ^ data[:-1, 1] ^ (rng.random(999) < 0.05)
    return data


@pytest.mark.parametrize(
    ("make", "advice"),
    [(henon, "estimator='knn'"), (product, "product of 0 and 1"), (xor, "product of 0 and 1")],
)
def test_nonlinear_dynamics_are_detected(rng, make, advice):
    found = doubts(ge.granger(make(rng)))
    assert "nonlinear" in found
    assert advice in found


@pytest.mark.parametrize("noise", ["standard_normal", "standard_exponential"])
def test_linear_dynamics_raise_no_doubt(rng, noise):
    series = (
        signal.lfilter([1], [1, -0.7], getattr(rng, noise)((600, 4)), axis=0) for _ in range(60)
    )
    assert sum(bool(doubts(ge.granger(data[100:]))) for data in series) <= 3


def test_correction_holds_for_many_series_with_autonomy(rng):
    links = ~np.eye(12, dtype=bool)
    series = signal.lfilter([1], [1, -0.6], rng.standard_normal((60, 500, 12)), axis=1)
    results = (ge.granger(data, check=False).corrected("fdr") for data in series)
    assert sum((result.pvalue.to_numpy()[links] < 0.05).any() for result in results) <= 6


def test_plots_and_printouts_are_corrected_and_say_so(rng):
    result = ge.granger(rng.standard_normal((500, 10)), order=1)
    assert (result.pvalue < 0.05).any(axis=None)
    assert "p-values, FDR-corrected" in str(result)
    assert "p-values, uncorrected" in str(result.corrected("none"))
    graph, heat_map = result.plot_graph(alpha=0.05), result.plot()
    assert len(graph.patches) == 10  # The nodes, and no arrows.
    assert not any("*" in text.get_text() for text in heat_map.texts)
    assert "FDR-corrected" in graph.get_title()
    assert "FDR-corrected" in heat_map.get_title()
    plain = result.plot_graph(alpha=0.05, correction="none")
    assert len(plain.patches) == 10 + (result.pvalue < 0.05).sum(axis=None)
    assert "uncorrected" in plain.get_title()
    plt.close("all")
