"""The time-reversed test tells a true lead from mixing and sensor noise."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import signal

import gemergence as ge
from gemergence.series.inputs import as_recording
from gemergence.series.recording import Terms
from gemergence.var.design import Design
from gemergence.var.lags import Lags
from gemergence.var.reversal import without_each_part


def mixed(rng, weight=0.0):
    noise = rng.standard_normal((2, 1500))
    slow, fast = (
        signal.lfilter([1], [1, -w], own) for w, own in zip((0.9, 0.2), noise, strict=True)
    )
    return np.column_stack([slow, fast + weight * np.roll(slow, 1)]) @ [[1, 0.3], [0.3, 1]]


@given(seed=st.integers(0, 1000), order=st.integers(1, 4))
def test_the_value_is_net_causality_less_its_reverse(seed, order):
    data = np.random.default_rng(seed).standard_normal((300, 3))
    data[1:, 1] += 0.5 * data[:-1, 0]
    forward, backward = (ge.reference.granger(series, order) for series in (data, data[::-1]))
    expected = (forward - forward.T) - (backward - backward.T)
    np.fill_diagonal(expected, np.nan)
    result = ge.direction(data, order=order, check=False)
    if len(result.diagnostics.remarks) == 1:  # Nothing called for a trend or a filter.
        assert_allclose(result.value, expected, atol=1e-9)


def test_the_jackknife_leaves_out_each_row_once(rng):
    design = Design(Lags(as_recording(rng.standard_normal((30_000, 3))), 1), 2, Terms())
    left_out = [design.gram - gram for gram in without_each_part(design, 20)]
    assert len(left_out) == 20
    assert_allclose(sum(left_out), design.gram, atol=1e-8)


def test_mixing_fools_granger_but_not_direction(rng):
    data = mixed(rng)
    result = ge.granger(data)
    assert (result.pvalue < 0.01).all(axis=None)
    assert "gemergence.direction" in " ".join(result.diagnostics.warnings)
    assert not ge.direction(data).diagnostics.warnings
    assert sum(np.nanmin(ge.direction(mixed(rng)).pvalue) < 0.05 for _ in range(100)) <= 8


@pytest.mark.parametrize("smoothing", [1, 10])
def test_a_true_lead_is_found_through_mixing(rng, smoothing):
    result = ge.direction(signal.lfilter(np.ones(smoothing), 1, mixed(rng, 0.5), axis=0))
    assert result.value.loc[1, 0] == -result.value.loc[0, 1] > 0
    assert result.pvalue.loc[1, 0] < 0.01
    assert result.pvalue.loc[0, 1] == 1
    assert len(result.plot_graph().patches) == 3
    plt.close("all")


def test_too_little_data_is_refused(rng):
    with pytest.raises(ge.DataError, match="test of direction needs 60"):
        ge.direction(rng.standard_normal((40, 2)))
