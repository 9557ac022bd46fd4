import tracemalloc

import matplotlib.pyplot as plt
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import gemergence as ge


@pytest.mark.parametrize("name", ["eq7", "macro", "trials"])
def test_matches_mvgc2(reference, name):
    data, expected = reference(name)
    result = ge.spectral(data, expected["mvgc2"]["freq_cycles_per_sample"], order=2, test="F")
    assert_allclose(result.value, np.array(expected["mvgc2"]["gc_spectral"], float), atol=2e-5)
    assert_allclose(result.band(0, 0.5).value, result.time_domain.value, atol=1e-12)


@given(seed=st.integers(0, 10**6), k=st.integers(1, 2))
def test_an_unconditional_spectrum_is_gewekes(random_model, seed, k):
    model, frequencies = random_model(seed, n=4), np.linspace(0, 0.5, 7)
    delays = np.exp(-2j * np.pi * np.outer(frequencies, [1, 2]))
    transfer = np.linalg.inv(np.eye(4) - np.tensordot(delays, model.coefficients, 1))[:, :k]
    own = model.noise[:, :k] @ np.linalg.solve(model.noise[:k, :k], model.noise[:k])
    whole, intrinsic = (
        np.linalg.det(transfer @ noise @ transfer.conj().swapaxes(1, 2)).real
        for noise in (model.noise, own)
    )
    result = model.spectral(frequencies, source=range(k, 4), target=range(k))
    assert_allclose(result.value, np.log(whole / intrinsic), atol=1e-8)


@given(seed=st.integers(0, 10**6), low=st.floats(0, 0.2), width=st.floats(0.01, 0.3))
def test_a_band_is_the_mean_of_the_curve(random_model, seed, low, width):
    frequencies = low + width * (np.arange(4000) + 0.5) / 4000
    result = random_model(seed).spectral(frequencies)
    assert_allclose(result.band(low, low + width).value, result.value.mean(axis=0), atol=1e-4)


def test_a_failure_of_gewekes_condition_is_told():
    result = ge.Autoregression([[0, -1.5], [0, 0.5]], [[1, 0.8], [0.8, 1]]).spectral()
    shortfall = result.time_domain.value.loc[0, 1] - result.band(0, 0.5).value.loc[0, 1]
    assert shortfall == pytest.approx(2 * np.log(0.5 + 0.8 * 1.5))
    assert "Geweke's condition" in repr(result)


@pytest.fixture(scope="module")
def rhythm():
    """A 20 Hz rhythm, sampled at 200 Hz, that drives a second variable."""
    first = [[1.8 * np.cos(2 * np.pi / 10), 0], [0.3, 0.2]]
    return ge.Autoregression([first, [[-0.81, 0], [0, 0]]], names=["$a$", "_b"])


def test_the_sampling_rate_only_relabels(rhythm):
    data = rhythm.simulate(5000)
    hertz, plain = ge.spectral(data, sampling_rate=200), ge.spectral(data)
    assert_allclose(hertz.value, plain.value)
    assert hertz.frequencies[hertz.value[:, 1, 0].argmax()] == pytest.approx(20, abs=1)
    band = ge.band_causality(data, 15, 25, sampling_rate=200, source="$a$", target="_b")
    assert band.value == pytest.approx(plain.band(0.075, 0.125).value.iloc[1, 0])


def test_results_print_plot_and_tabulate(rhythm):
    result = ge.spectral(rhythm.simulate(2000), [0.1, 0.2]).corrected()
    frame = result.to_frame().set_index(["frequency", "target", "source"])
    assert len(frame) == 4
    assert frame.loc[(0.2, "_b", "$a$"), "value"] == result.value[1, 1, 0]
    assert result.pvalue.loc["_b", "$a$"] < 1e-6
    assert "fdr correction" in repr(result)
    first = result.plot().get_legend().get_texts()[0]
    assert (first.get_text(), first.get_parse_math()) == ("$a$ → _b", False)
    plt.close("all")


def test_intervals_and_windows(rhythm):
    data, link = rhythm.simulate(3000), {"source": "$a$", "target": "_b"}
    bounds = ge.interval(data, ge.spectral, resamples=99, frequencies=[0.1, 0.4], **link)
    truth = rhythm.spectral([0.1, 0.4], **link).value
    assert ((bounds.low < truth) & (truth < bounds.high)).all()
    assert bounds.to_frame()["frequency"].tolist() == [0.1, 0.4]
    sliding = ge.windows(data, ge.spectral, size=1500, frequencies=[0.1, 0.4], **link)
    assert sliding["start"].tolist() == [0, 0, 750, 750, 1500, 1500]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"frequencies": [10]}, "give sampling_rate in Hz"),
        ({"frequencies": [np.nan]}, "not between"),
        ({"frequencies": "alpha"}, "list of numbers"),
        ({"sampling_rate": 0}, "above 0"),
        ({"source": "_b"}, "both the source and the target"),
        ({"source": "_b", "target": "_b"}, "no autonomy"),
    ],
)
def test_bad_arguments_are_refused(rhythm, options, message):
    with pytest.raises(ge.DataError, match=message):
        ge.spectral(rhythm.simulate(300), **options)


def test_very_many_frequencies_take_little_memory_or_are_refused(equation_7):
    frequencies = np.linspace(0, 0.5, 100_000)
    spectrum = equation_7.spectral(frequencies)
    tracemalloc.start()
    values = spectrum.value
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5 * values.nbytes
    assert_allclose(values[::1000], equation_7.spectral(frequencies[::1000]).value)
    with pytest.raises(ge.DataError, match="past the limit of 20,000,000"):
        equation_7.spectral(np.linspace(0, 0.5, 10**6))
