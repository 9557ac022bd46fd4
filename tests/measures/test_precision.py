"""The short cuts that large fits take give the same answers as the long way."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import signal

import gemergence as ge
from gemergence.var import scores
from gemergence.var.stability import companion, spectral_radius


def with_outlier(data):
    data[4000, 1] = 1e6
    return data


CHANGES = {
    "as it is": lambda data: data,
    "an outlier": with_outlier,
    "nearly collinear": lambda data: data + 300 * data[:, :1],
    "heavy tails": lambda data: data**3,
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_single_precision_keeps_six_digits(rng, monkeypatch, change):
    data = change(signal.lfilter([1], [1, -0.7], rng.standard_normal((8000, 6)), axis=0))

    def statistics():
        matrix = ge.granger(data, order=3, check=False).statistic.to_numpy()
        return [*matrix.flat, ge.causality(data, [0, 1], [2, 3, 4], order=3, check=False).statistic]

    quick = statistics()
    monkeypatch.setattr(scores, "suits_single_precision", lambda fit: False)
    assert_allclose(quick, statistics(), rtol=5e-6)


@pytest.mark.parametrize("memory", [0, 0.5, 1])
@pytest.mark.parametrize("noise", [0, 0.01])
def test_the_largest_root_of_a_wide_model_is_the_largest_of_them_all(rng, memory, noise):
    coefficients = noise * rng.standard_normal((3, 50, 50))
    coefficients[0] += memory * np.roll(np.eye(50), 1, axis=0)
    expected = abs(np.linalg.eigvals(companion(coefficients))).max()
    assert spectral_radius(coefficients) == pytest.approx(expected, abs=1e-9)
