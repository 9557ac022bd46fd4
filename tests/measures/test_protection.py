"""The default test on filtered, seasonal and spiky data. `make bench` measures many more cases."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import signal
from statsmodels.regression.linear_model import burg

import gemergence as ge
from gemergence.series.inputs import as_recording
from gemergence.var.flattening import flattening_filter
from gemergence.var.trials import evoked_variables

TRUE_VALUE = 0.109  # Of the link in `system`, to which a common filter makes no difference.


def system(rng, samples=1000, trials=1):
    """0 drives 1, and 2 is independent of both."""
    data = signal.lfilter([1], [1, -0.5], rng.standard_normal((trials, samples, 3)), axis=1)
    data[..., 1] += signal.lfilter([0, 0.3], [1, -0.5], data[..., 0])
    return data[0] if trials == 1 else data


def band(data, edges, kind, poles=4):
    sections = signal.butter(poles, edges, kind, output="sos", fs=250)
    return signal.sosfiltfilt(sections, data, axis=-2)


def with_cycle(rng, period=12):
    turns = np.arange(1000)[:, None] / period + rng.random(3)
    return system(rng) + 2 * np.sin(2 * np.pi * turns)


def with_spikes(rng):
    data = system(rng)
    data[rng.choice(1000, 10, replace=False)] += 8
    return data


def with_outage(rng):
    data = system(rng) + 10
    data[300:320] = data[700] = 0
    return data


AWKWARD = {
    "low-pass": lambda rng: band(system(rng), 40, "low"),
    "high-pass in trials": lambda rng: band(system(rng, 256, 4), 5, "high"),
    "high-pass": lambda rng: band(system(rng, 2000), 5, "high"),
    "single precision": lambda rng: band(system(rng), [1, 40], "band").astype("f4"),
    "moving average": lambda rng: signal.lfilter(np.ones(20), 1, system(rng), axis=0),
    "cycle": with_cycle,
    "curve": lambda rng: system(rng) + np.exp(np.linspace(0, 3, 1000))[:, None],
    "step": lambda rng: system(rng) + 4 * (np.arange(1000) > 400)[:, None],
    "plateau": lambda rng: system(rng) + 5 * (np.arange(1000) // 40 == 10)[:, None],
    "gentle plateau": lambda rng: system(rng) + 2 * (np.arange(1000) // 60 == 10)[:, None],
    "high-pass with its edges": lambda rng: band(system(rng, 2000), 0.5, "high"),
    "hump": lambda rng: system(rng) + 2.5 / np.cosh(np.arange(-300, 700) / 17)[:, None],
    "integrated twice": lambda rng: system(rng).cumsum(axis=0).cumsum(axis=0),
    "spikes": with_spikes,
    "outage": with_outage,
    "evoked": lambda rng: system(rng, 60, 20) + 3 * np.sin(np.arange(60) / 3)[:, None],
}


@pytest.mark.parametrize("make", AWKWARD.values(), ids=AWKWARD)
def test_false_links_are_rare_and_the_true_one_is_found(rng, make):
    results = [ge.granger(make(rng), check=False) for _ in range(50)]
    found = np.mean([result.pvalue < 0.05 for result in results], axis=0)
    assert np.r_[found[2, :2], found[:2, 2], found[0, 1]].mean() <= 0.1
    assert found[1, 0] >= 0.95
    values = np.mean([result.debiased for result in results], axis=0)
    assert values[1, 0] == pytest.approx(TRUE_VALUE, rel=0.3)
    assert values[0, 1] < 0.01


@pytest.mark.parametrize("name", ["low-pass", "cycle", "spikes"])
@pytest.mark.parametrize(
    "reverse_pvalue",
    [
        lambda data: ge.granger(data, order=3).pvalue.loc[0, 1],
        lambda data: ge.granger(data, degree=2).pvalue.loc[0, 1],
        lambda data: ge.causality(data, 1, 0).pvalue,
        lambda data: ge.causality(data, 1, 0, estimator="state-space").pvalue,
        lambda data: ge.emergence(data, macro=0).pvalue,
        lambda data: ge.partial_granger(data).pvalue.loc[0, 1],
        lambda data: ge.spectral(data).pvalue.loc[0, 1],
        lambda data: ge.dynamical_dependence(data, macro=0).pvalue,
        lambda data: ge.permutation_test(data, 1, 0, permutations=39).pvalue,
    ],
)
def test_every_measure_is_protected(rng, name, reverse_pvalue):
    assert sum(reverse_pvalue(AWKWARD[name](rng)) <= 0.05 for _ in range(20)) <= 4


@pytest.mark.parametrize("name", ["high-pass in trials", "cycle", "spikes", "outage"])
def test_a_given_order_keeps_the_papers_values(rng, name):
    data = AWKWARD[name](rng)
    data = data[0] if data.ndim == 3 else data
    for test in ("robust", "F", None):
        result = ge.granger(data, order=3, test=test, check=False)
        assert_allclose(result.value, ge.reference.granger(data, 3), atol=1e-8)


def test_autonomy_is_of_the_series_as_given_and_the_result_says_what_was_done(rng):
    data = with_cycle(rng)
    result = ge.granger(data)
    assert_allclose(np.diag(result.value), np.diag(ge.reference.granger(data, result.order)))
    assert "one filter" in str(result.diagnostics)
    assert "G-autonomy is that of the series as given" in str(result.diagnostics)
    assert result.value.equals(ge.granger(data, test=None).value)
    assert result.pvalue.equals(ge.granger(data, check=False).pvalue)
    assert result.value.loc[1, 0] == pytest.approx(ge.causality(data, 0, 1).value)


def test_clean_data_is_left_alone(rng):
    results = [ge.granger(system(rng), check=False) for _ in range(200)]
    assert sum(result.diagnostics.preparation.changes_rows for result in results) <= 8


def test_variables_that_drive_one_another_strongly_are_not_taken_to_drift(rng):
    def chain():
        data = signal.lfilter([1], [1, -0.9], rng.standard_normal((1200, 3)), axis=0)
        for driven in (1, 2):
            data[:, driven] += signal.lfilter([0, 0.3], [1, -0.9], data[:, driven - 1])
        return data[200:]

    results = [ge.granger(chain(), check=False) for _ in range(100)]
    assert sum(result.diagnostics.preparation.changes_rows for result in results) <= 5


def test_spikes_and_outages_are_named(rng):
    data = system(rng)
    data[500] += 12
    assert "in rows 500–501" in str(ge.granger(data).diagnostics)
    data = with_outage(rng)
    result = ge.granger(data)
    assert "exactly 0 together in rows 300–319 and 700" in str(result.diagnostics)
    assert_allclose(result.pvalue, ge.granger(np.where(data == 0, np.nan, data)).pvalue, rtol=1e-6)


def test_a_shock_that_arrives_later_is_the_link_itself(rng):
    data = rng.standard_normal((1000, 2))
    shocks = rng.choice(990, 15, replace=False)
    data[shocks, 0] += 10
    data[shocks + 1, 1] += 10
    result = ge.granger(data)
    assert result.pvalue.loc[1, 0] < 0.001
    assert not len(result.diagnostics.preparation.shocks)


def test_shared_zeros_of_rain_or_counts_are_data(rng):
    wet = rng.random((2000, 1)) < 0.6
    for data in (
        wet * rng.poisson(3, (2000, 3)),
        (wet | (rng.random((2000, 3)) < 0.3))
        * rng.exponential(1, (2000, 3))
        * (rng.random((2000, 3)) < 0.4),
    ):
        assert not len(ge.granger(data, check=False).diagnostics.preparation.outages)


def test_copied_trials_count_once(rng):
    trials = system(rng, 100, 6)
    assert_allclose(ge.granger(trials[[*range(6), 0, 1, 2]]).pvalue, ge.granger(trials).pvalue)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda rng: band(system(rng, 256, 10), [8, 13], "band"), "narrow band"),
        (lambda rng: band(rng.standard_normal((250, 31)), 30, "low"), "fewer variables"),
    ],
)
def test_where_no_test_is_valid_it_is_refused_and_the_way_out_works(rng, make, cause):
    data = make(rng)
    with pytest.raises(ge.DataError, match=f"No valid test.*{cause}.*test=None"):
        ge.granger(data)
    assert np.isfinite(ge.granger(data, test=None, check=False).value).all(axis=None)
    assert ge.autonomy(data, 0, check=False).pvalue < 0.01


@given(seed=st.integers(0, 1000))
def test_the_filter_is_burgs(seed):
    noise = np.random.default_rng(seed).standard_normal(400)
    series = signal.lfilter([1, 0.8], [1, -0.9, 0.5], noise)
    weights = flattening_filter(as_recording(series))
    assert_allclose(-weights[1:], burg(series, len(weights) - 1)[0], atol=1e-8)


def test_a_link_through_a_square_survives_the_filter(rng):
    data = rng.standard_normal((2000, 2))
    data[1:, 1] += 0.5 * data[:-1, 0] ** 2
    data[:, 1] += 3 * np.sin(np.arange(2000) / 40)
    result = ge.causality(data, 0, 1, degree=2)
    assert "one filter" in str(result.diagnostics)
    assert result.value == pytest.approx(np.log(1.5), rel=0.25)


@pytest.mark.parametrize("name", ["cycle", "low-pass", "outage", "evoked"])
def test_intervals_resample_what_was_measured(rng, name):
    bounds = ge.interval(AWKWARD[name](rng), ge.granger, resamples=49)
    assert 0.03 < bounds.low.loc[1, 0] < bounds.value.loc[1, 0] < bounds.high.loc[1, 0] + 0.01
    assert bounds.low.loc[2, 0] == 0
    assert bounds.low.loc[2, 2] < bounds.value.loc[2, 2] < bounds.high.loc[2, 2] + 0.05


def test_a_null_compares_like_with_like(rng):
    agents = band(rng.standard_normal((1500, 3)), 40, "low")
    null = ge.agent_null(agents, pd.DataFrame, ge.causality, source=0, target=1, surrogates=39)
    assert null.statistic == pytest.approx(ge.causality(agents, 0, 1, order=null.order).value)
    assert min(null.pvalue, null.pvalue_below) > 0.025


@pytest.mark.parametrize("order", ["auto", 6])
def test_spectra_are_given_only_where_there_is_signal(rng, order):
    spectrum = ge.spectral(band(system(rng, 3000), [1, 40], "band"), sampling_rate=250, order=order)
    has_value = np.isfinite(spectrum.value[:, 1, 0])
    assert has_value[(spectrum.frequencies > 3) & (spectrum.frequencies < 38)].all()
    assert not has_value[spectrum.frequencies > 55].any()
    assert spectrum.band(8, 13).value.loc[1, 0] > 0.05
    with pytest.raises(ge.DataError, match="emptied most of the band"):
        spectrum.band(60, 100)
    assert np.isfinite(ge.spectral(with_cycle(rng)).value[:, 1, 0]).all()


def test_a_few_ringing_trials_are_seldom_said_to_share_a_response():
    noise = np.random.default_rng(0).standard_normal((300, 4, 350, 8))
    recordings = signal.lfilter([1], [1, -1.58, 0.81], noise, axis=2)[:, :, 100:]
    found = [len(evoked_variables(as_recording(trials))) > 0 for trials in recordings]
    assert np.mean(found) < 0.04
