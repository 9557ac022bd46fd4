"""A band's floor and p-value, against closed forms, integration and simulation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import gemergence as ge
from gemergence.var import bands

# x rings at a tenth of the sampling rate, and drives y. z has nothing to do with either.
RHYTHM = ge.Autoregression(
    [[[1.54, 0, 0], [0.06, 0.2, 0], [0, 0, 0.5]], np.diag([-0.9, 0, 0])], names=list("xyz")
)


@given(df=st.integers(1, 4), size=st.integers(1, 30), power=st.floats(-12, -0.01))
def test_equal_weights_give_the_chi_square_tail(df, size, power):
    observed = 3 * stats.chi2.isf([10**power], df * size)
    tail = bands.weighted_chi_square_tail(observed, np.full((1, size), 3.0), df)
    assert tail[0] == pytest.approx(10**power, rel=0.15 if df * size < 4 else 0.04)


def test_unequal_weights_give_the_exact_tail():
    # With two degrees of freedom each, the sum is of two exponential variables.
    observed = np.array([0.1, 2.4, 5, 20, 60])
    exact = (np.exp(-observed / 2) - 0.2 * np.exp(-observed / 0.4)) / 0.8
    tail = bands.weighted_chi_square_tail(observed, np.array([[1, 0.2, 0]]), 2)
    assert_allclose(tail, exact, rtol=0.08)


def test_the_states_spectrum_is_integrated_exactly():
    for curves in ge.spectral(RHYTHM.simulate(600), order=5, test=None).curves:
        [step], [hidden] = curves.transition, curves.hidden
        turns = np.exp(1j * (0.3 + 0.9 * (np.arange(3000) + 0.5) / 3000))
        response = np.linalg.inv(turns[:, None, None] * np.eye(5) - step)
        spectrum = response @ (hidden - step @ hidden @ step.T) @ response.conj().mT
        assert_allclose(bands.hidden_in_band(curves, 0.3, 1.2)[0], spectrum.mean(0).real, atol=1e-8)


def test_the_whole_range_is_the_time_domain():
    data = RHYTHM.simulate(2000)
    whole = ge.spectral(data, order=3).band(0, 0.5)
    expected = ge.granger(data, order=3, estimator="state-space")
    links = ~np.eye(3, dtype=bool)
    assert_allclose(whole.floor.to_numpy()[links], expected.floor.to_numpy()[links])
    assert_allclose(whole.debiased, (whole.value - whole.floor).clip(lower=0))
    assert whole.pvalue.loc["y", "x"] < 1e-10


def test_chance_gives_the_floor_and_even_p_values():
    results = [
        ge.band_causality(RHYTHM.simulate(500, seed=seed), 0.08, 0.12, order=6, check=False)
        for seed in range(120)
    ]
    value, floor, pvalue = (
        np.array(
            [getattr(result, name).to_numpy()[[2, 2, 0, 1], [0, 1, 2, 2]] for result in results]
        )
        for name in ("value", "floor", "pvalue")
    )
    assert value.mean() / floor.mean() == pytest.approx(1, abs=0.15)
    assert stats.kstest(pvalue.ravel(), "uniform").pvalue > 0.01


def test_a_link_is_found_in_its_own_band_only():
    spectrum = ge.spectral(RHYTHM.simulate(3000), source="x", target="y", sampling_rate=100)
    assert spectrum.band(8, 12).pvalue < 1e-10
    assert spectrum.band(35, 45).pvalue > 0.05 or spectrum.band(35, 45).value < 0.001


def test_corrections_and_missing_tests_carry_over():
    data = RHYTHM.simulate(1000)
    spectrum = ge.spectral(data)
    expected = spectrum.band(0, 0.1).corrected("bonferroni").pvalue
    assert_allclose(spectrum.corrected("bonferroni").band(0, 0.1).pvalue, expected)
    untested, exact = ge.spectral(data, test=None).band(0, 0.1), RHYTHM.spectral().band(0, 0.1)
    assert untested.pvalue is exact.pvalue is None
    assert_allclose(untested.floor, spectrum.band(0, 0.1).floor)
    assert exact.floor.loc["y", "x"] == 0
