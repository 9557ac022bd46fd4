"""Results print, plot, convert and correct themselves."""

import dataclasses
import pickle

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import gemergence as ge

NAMES = ["<b>x", r"$\oops$", "=1+1"]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_the_matrix_has_targets_in_rows(chain):
    result = ge.granger(chain)
    assert (result.value.index.name, result.value.columns.name) == ("target", "source")
    assert result.value.loc["y", "x"] == pytest.approx(ge.causality(chain, "x", "y").value)
    assert result.value.loc["z", "z"] == pytest.approx(ge.autonomy(chain, "z").value)
    assert chain.columns.name is None


def test_results_are_frozen_and_can_be_pickled(chain):
    result = ge.emergence(chain, "z")
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.order = 3
    assert str(pickle.loads(pickle.dumps(result))) == str(result)


def test_tidy_frames_hold_the_same_numbers(chain):
    result = ge.granger(chain)
    frame = result.to_frame()
    assert_allclose(frame.pivot(index="target", columns="source", values="pvalue"), result.pvalue)
    assert (frame["measure"] == "G-autonomy").equals(frame["source"] == frame["target"])
    value = ge.emergence(chain, "z").to_frame().groupby("measure")["value"].mean()
    assert value["G-emergence"] == pytest.approx(value["G-autonomy"] * value["upward"])


def test_corrections(chain):
    result = ge.granger(chain)
    for family in (np.eye(3, dtype=bool), ~np.eye(3, dtype=bool)):
        plain = result.pvalue.to_numpy()[family]
        strict, fdr = (result.corrected(m).pvalue.to_numpy()[family] for m in ("bonferroni", "fdr"))
        assert_allclose(strict, np.minimum(len(plain) * plain, 1))
        assert_allclose(fdr, stats.false_discovery_control(plain))
    with pytest.raises(ge.DataError, match="already"):
        result.corrected().corrected()
    emergence = ge.emergence(chain, "z")
    corrected = emergence.corrected("bonferroni")
    assert_allclose(corrected.upward.pvalue, np.minimum(2 * emergence.upward.pvalue, 1))
    assert corrected.pvalue == emergence.pvalue


def test_the_floor_is_the_mean_value_by_chance(rng):
    result = ge.granger(rng.standard_normal((2000, 20)), order=3, degree=2, test=None)
    assert result.value.mean(axis=None) == pytest.approx(result.floor.iloc[0, 0], rel=0.1)
    assert_allclose(result.debiased, (result.value - result.floor).clip(lower=0))
    assert result.pvalue is None


def test_check_changes_no_number(chain):
    data = chain.cumsum()
    checked, unchecked = ge.granger(data), ge.granger(data, check=False)
    assert checked.pvalue.equals(unchecked.pvalue)
    assert unchecked.diagnostics.whiteness_pvalue is None
    for word in ("stationary", "white", "stable", "rows were used", "floor"):
        assert word in str(checked)


def test_too_low_an_order_is_reported(chain):
    data = chain.assign(y=chain.y.shift())
    assert "not white" in ge.granger(data, order=1).diagnostics.warnings[0]


def test_short_series_show_the_f_test_too(chain):
    short = ge.granger(chain[:60], order=1)
    assert_allclose(short.f_pvalue, ge.granger(chain[:60], order=1, test="F").pvalue)
    assert "F-test" in str(short)
    assert ge.granger(chain).f_pvalue is None


@pytest.mark.parametrize("test", ["robust", None])
def test_names_stay_text(chain, test):
    data = chain.set_axis(NAMES, axis=1)
    emergence = ge.emergence(data, NAMES[0], test=test)
    assert "G-autonomy" in str(emergence)
    assert "mean upward" in str(emergence)
    interval = ge.interval(data, ge.granger, resamples=19)
    for result in (ge.granger(data, test=test), emergence, emergence.upward, interval):
        assert "&lt;b&gt;x" in result._repr_html_()
        assert "<b>" not in result._repr_html_()
        ax = result.plot()
        ax.figure.canvas.draw()  # Read as mathematics, the second name would fail here.
        assert any(NAMES[1] in text.get_text() for text in ax.findobj(plt.Text))


def test_the_graph_has_an_arrow_for_each_significant_link(chain):
    result = ge.granger(chain.set_axis(NAMES, axis=1))
    ax = result.plot_graph(alpha=1e-4)
    ax.figure.canvas.draw()
    assert len(ax.patches) == 3 + (result.pvalue < 1e-4).sum(axis=None) == 6
