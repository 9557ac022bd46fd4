"""Matrices between groups and between pairs agree with the calls that they stand for."""

import itertools
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import signal

import gemergence as ge

GROUPS = {"left": ["a", "b"], "right": ["c", "d"], "back": ["e", "f"]}


def channels(seed=0, samples=1500):
    """Six channels, of which a drives c."""
    noise = np.random.default_rng(seed).standard_normal((samples, 6))
    noise[1:, 2] += 0.6 * noise[:-1, 0]
    return pd.DataFrame(signal.lfilter([1], [1, -0.4], noise, axis=0), columns=list("abcdef"))


def referenced(data):
    return data.sub(data.mean(axis=1), axis=0)


@pytest.mark.parametrize("estimator", ["regression", "state-space"])
def test_groups_are_the_links_between_lists(estimator):
    data, groups = channels(), {"left": ["b", "a"], "right": ["c", "e", "f"]}
    result = ge.granger(data, groups=groups, order=1, estimator=estimator)
    for source, target in itertools.product(groups, repeat=2):
        link = ge.causality(data, groups[source], groups[target], order=1, estimator=estimator)
        for name in ("value", "pvalue", "floor"):
            assert getattr(result, name).loc[target, source] == pytest.approx(getattr(link, name))
    assert "'d' is in no group" in str(result)


@pytest.mark.parametrize("measure", [ge.granger, ge.direction])
def test_each_pair_is_as_if_it_were_all_the_data(measure):
    data = channels()[list("abc")].assign(season=np.sin(np.arange(1500) / 9))
    result = measure(data, conditional=False, covariates="season")
    assert np.isnan(np.diag(result.value)).all()
    for a, b in itertools.permutations("abc", 2):
        alone = measure(data[[a, b, "season"]], covariates="season")
        assert result.value.loc[a, b] == pytest.approx(alone.value.loc[a, b])
        assert result.pvalue.loc[a, b] == pytest.approx(alone.pvalue.loc[a, b])


def test_an_angle_stays_one_variable_in_pairs_and_groups():
    data = channels()[list("abc")].assign(a=lambda d: (3 * d.a) % (2 * np.pi))
    alone = ge.granger(data[["a", "c"]], angles="a", order=2, estimator="state-space")
    for options in ({}, {"groups": {"a": "a", "c": ["c"]}}):
        options |= {"angles": "a", "order": 2, "conditional": False, "test": None, "check": False}
        value = ge.spectral(data, **options).time_domain.value
        assert value.loc["c", "a"] == pytest.approx(alone.value.loc["c", "a"])


@pytest.mark.parametrize("options", [{"conditional": False}, {"groups": GROUPS}])
@pytest.mark.parametrize("measure", [ge.granger, ge.spectral])
def test_links_are_protected(measure, options):
    hum = 3 * np.sin(np.arange(1500)[:, None] * 1.1 + np.arange(6))
    data = channels(1)[::-1].reset_index(drop=True).assign(a=channels(2).a) + hum  # No links.
    result = measure(data, check=False, **options)
    assert "flattens their spectrum" in " ".join(result.diagnostics.notes)
    assert np.nanmin(result.pvalue.mask(np.eye(len(result.pvalue), dtype=bool))) > 1e-4


def test_low_rank_is_stated_and_pairs_and_groups_still_work():
    data = referenced(channels()).astype(np.float32)
    with pytest.raises(ge.DataError, match=r"6 columns have rank 5.*conditional=False"):
        ge.granger(data)
    assert "rank 5" in str(ge.granger(data, conditional=False))
    result = ge.granger(data, groups=GROUPS, order=1)
    assert result.value.stack().idxmax() == ("right", "left")
    assert ge.direction(data, groups=GROUPS).value.loc["right", "left"] > 0


def test_groups_that_share_a_signal_match_plain_least_squares():
    data = referenced(channels())
    past, now = data[:-1].assign(one=1.0), data[GROUPS["right"]][1:].to_numpy()

    def log_variance(regressors):
        residuals = now - regressors.to_numpy() @ np.linalg.lstsq(regressors, now, rcond=1e-9)[0]
        return np.linalg.slogdet(residuals.T @ residuals).logabsdet

    expected = log_variance(past.drop(columns=GROUPS["left"])) - log_variance(past)
    for columns in (data, data.iloc[:, ::-1]):
        result = ge.granger(columns, groups=GROUPS, order=1, test="F")
        assert result.value.loc["right", "left"] == pytest.approx(expected)


def test_two_groups_that_cover_an_average_reference_are_a_pair():
    data, halves = referenced(channels()), {"one": list("abe"), "other": list("cdf")}
    pair, whole = (ge.granger(data, groups=halves, conditional=both) for both in (False, True))
    assert_allclose(pair.value, whole.value)
    assert pair.value.loc["other", "one"] > 5 * pair.value.loc["one", "other"]


@settings(max_examples=8)
@given(seed=st.integers(0, 10**6), conditional=st.booleans())
def test_a_group_counts_only_for_the_signals_that_it_holds(seed, conditional):
    data, options = channels(seed, 300), {"order": 2, "test": "F", "conditional": conditional}
    mixed = data[["a", "b"]] @ np.random.default_rng(seed).standard_normal((2, 4))
    wide = pd.concat([mixed, data[list("cdef")]], axis=1)
    result = ge.granger(wide, groups=GROUPS | {"left": [0, 1, 2, 3]}, check=False, **options)
    expected = ge.granger(data, groups=GROUPS, check=False, **options)
    assert_allclose(result.pvalue, expected.pvalue, rtol=1e-5)
    assert "4 columns of 'left' have rank 2" in " ".join(result.diagnostics.notes)


def test_ungrouped_channels_that_would_hide_a_group_are_left_out():
    data, groups = referenced(channels()), {"left": ["a"], "right": ["c"]}
    result = ge.granger(data, groups=groups)
    assert_allclose(result.value, ge.granger(data[["a", "c"]]).value)
    assert "not in the model" in " ".join(result.diagnostics.notes)


def test_one_link_between_groups_or_alone():
    data = channels()
    matrix = ge.spectral(data, groups=GROUPS)
    link = ge.spectral(data, groups=GROUPS, source="left", target="right")
    assert_allclose(link.value, matrix.value[:, 1, 0])
    assert link.band(0, 0.1).floor == pytest.approx(matrix.band(0, 0.1).floor.iloc[1, 0])
    alone = ge.spectral(data, source="c", target="a", conditional=False)
    assert_allclose(alone.value, ge.spectral(data[["a", "c"]]).value[:, 0, 1])


@settings(max_examples=10)
@given(seed=st.integers(0, 10**6), order=st.integers(1, 6), awkward=st.booleans())
def test_all_pairs_at_once_equal_one_by_one(seed, order, awkward):
    trials = channels(seed, 800).to_numpy()[:, :4].reshape(8, 100, 4).copy()
    if awkward:  # Some pairs now need an offset for each trial, and some a trend.
        trials[..., 0] += np.arange(8)[:, None] % 3
        trials[..., 1] += np.linspace(0, 3, 100)
        trials[2, 40:44] = np.nan
    options = {"order": order, "conditional": False, "test": None}
    with warnings.catch_warnings(action="ignore"):
        fast, plain = (ge.spectral(trials, check=check, **options) for check in (False, True))
    assert len(fast.curves) < len(plain.curves)
    assert_allclose(fast.value, plain.value, atol=1e-9)
    assert_allclose(fast.band(0.1, 0.2).floor, plain.band(0.1, 0.2).floor, rtol=1e-6)
    assert fast.diagnostics.terms == plain.diagnostics.terms


@pytest.mark.parametrize("change", [lambda d: 2 * d.b, lambda d: d.d + 1.01 ** np.arange(len(d))])
def test_a_pair_that_is_refused_is_named(change):
    data = channels().assign(d=change)
    with pytest.raises(ge.DataError, match=r"For the pair '\w' and 'd'"):
        ge.spectral(data, order=1, conditional=False, test=None, check=False)


def test_many_pairs_give_each_warning_once():
    trials = channels().to_numpy().reshape(5, 300, 6).copy()
    trials[1, :, 3] = 0.5
    with pytest.warns(ge.UnreliableResultWarning, match="In 5 of 15 fits.*flat") as raised:
        ge.granger(trials, conditional=False, order=1, test="F")
    assert len(raised) == 1


def test_intervals_need_one_order_for_all_pairs():
    data = channels()[list("abc")].assign(b=lambda d: d.b + 0.5 * d.a.shift(4, fill_value=0))
    with pytest.raises(ge.DataError, match="Give them all one, with order="):
        ge.interval(data, ge.granger, conditional=False, resamples=19)
    bounds = ge.interval(data, ge.granger, conditional=False, order=4, resamples=19)
    assert 0 < bounds.low.loc["c", "a"] < bounds.value.loc["c", "a"] < bounds.high.loc["c", "a"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"groups": [["a"], ["b"]]}, "must map each group's name"),
        ({"groups": {"x": ["a"], "y": ["z"]}}, "In the group 'y': There is no variable 'z'"),
        ({"groups": {"x": ["a", "b"], "y": ["b"]}}, "'b' is in more than one group"),
        ({"groups": {"x": ["a"]}, "conditional": False}, "there are 0"),
        ({"groups": GROUPS, "source": ["left", "back"], "target": "right"}, "each name one group"),
        ({"groups": {name: name for name in "abcdef"}}, "rank 5, too low"),
        ({"conditional": "no"}, "conditional must be"),
    ],
)
def test_bad_networks_are_refused(options, message):
    with pytest.raises(ge.DataError, match=message):
        ge.spectral(referenced(channels()), **options)
