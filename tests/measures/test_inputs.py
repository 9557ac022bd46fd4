"""Awkward data gives the clean data's result, or a refusal that names the cause."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import signal

import gemergence as ge
from gemergence import DataError, UnreliableResultWarning
from gemergence.series import recording


def assert_same(result, expected, rtol=1e-6):
    assert (result.order, result.n_obs) == (expected.order, expected.n_obs)
    assert_allclose(result.value, expected.value, rtol=rtol, atol=1e-8)
    assert_allclose(result.statistic, expected.statistic, rtol=rtol, atol=1e-5)


@pytest.mark.parametrize("degree", [1, 3])
@pytest.mark.parametrize(
    ("scale", "offset"),
    [
        ([1e-15, 1, 1], 0),
        ([1, 1e12, 1], 0),
        ([1e200, 1e-200, 1], 0),
        (1, [1e9, 0, 0]),
        (1, [5, -5, 0]),
    ],
)
def test_units_and_origins_do_not_matter(chain, scale, offset, degree):
    result = ge.granger(chain * scale + offset, degree=degree)
    assert_same(result, ge.granger(chain, degree=degree), rtol=1e-4)


@pytest.mark.parametrize(
    "convert",
    [
        lambda d: d.astype(np.int16),
        lambda d: d.astype(np.float32),
        lambda d: d.astype("Int64"),
        lambda d: d.astype(object),
        lambda d: d.set_axis(pd.date_range("2020", periods=len(d))),
        lambda d: np.asfortranarray(d),
        lambda d: np.ascontiguousarray(d)[None],
        lambda d: d.to_numpy().tolist(),
        lambda d: d.to_dict("list"),
        lambda d: d.to_records(index=False),
        lambda d: [d],
    ],
)
def test_types_and_containers_do_not_matter(chain, convert):
    whole = (chain * 5000).round()
    assert_same(ge.granger(convert(whole)), ge.granger(whole))


@pytest.mark.parametrize("layout", "CF")
def test_the_callers_data_is_untouched(chain, layout):
    array = np.array(chain, order=layout)
    array[5, 0] = np.nan
    before = array.copy()
    ge.granger(array)
    np.testing.assert_array_equal(array, before)
    array.flags.writeable = False
    assert_same(ge.granger(array), ge.granger(before))


@given(columns=st.permutations(range(4)), seed=st.integers(0, 100))
def test_column_order_does_not_matter(columns, seed):
    data = pd.DataFrame(np.random.default_rng(seed).standard_normal((300, 4)))
    shuffled, plain = ge.granger(data[columns]), ge.granger(data)
    assert_allclose(shuffled.pvalue.loc[range(4), range(4)], plain.pvalue, rtol=1e-7)


@pytest.mark.parametrize("form", ["nan", "masked", "nullable"])
def test_a_gap_costs_only_the_windows_that_it_touches(chain, form):
    expected = ge.granger([chain[:100], chain[101:]], order=3)
    chain.loc[100, "y"] = np.nan
    data = {"nan": chain, "masked": np.ma.masked_invalid(chain), "nullable": chain.convert_dtypes()}
    result = ge.granger(data[form], order=3)
    assert result.n_obs == 600 - 3 - 4
    assert "593 of 600 rows" in str(result)
    assert_same(result, expected)


def test_every_way_to_give_trials_agrees(chain):
    labels = np.repeat(["c", "a", "b"], 200)
    expected = ge.granger(chain.to_numpy().reshape(3, 200, 3), order=2)
    assert expected.n_obs == 3 * 198
    by_time = chain.assign(Trial=labels).iloc[np.arange(600).reshape(3, 200).T.ravel()]
    for data in (
        [chain[:200], chain[200:400][["z", "x", "y"]], chain[400:]],
        chain.set_axis(pd.Index(labels, name="trial")),
        chain.assign(trial=np.repeat([0, 1, 0], 200)),
        by_time,
    ):
        assert_same(ge.granger(data, order=2), expected)


@pytest.mark.parametrize("test", ["robust", "F"])
def test_offsets_between_trials_create_no_links(rng, test):
    trials = [rng.standard_normal((n, 2)) + 10 * rng.standard_normal() for n in (300, 500, 2, 900)]
    result = ge.granger(trials, test=test)
    assert result.value.max(axis=None) < 0.01  # With one intercept, they are above 0.1.
    assert "differ in offset" in str(result)


def last_only(n):
    return np.arange(n) == n - 1


@pytest.mark.parametrize("check", [True, False])
@pytest.mark.parametrize("order", ["auto", 1, 3])
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda d: d.assign(bad=0.1), "'bad' is constant"),
        (lambda d: d.assign(bad=last_only(len(d))), "'bad' is constant but for"),
        (lambda d: d.assign(bad=last_only(len(d))[::-1]), "'bad' is constant but for"),
        (lambda d: d.assign(bad=d.x), "'x' and 'bad' are collinear"),
        (lambda d: d.assign(bad=2 * d.x + 1), "'x' and 'bad' are collinear"),
        (lambda d: d.sub(d.mean(axis=1), axis=0).astype("float32"), "'x', 'y' and 'z' are coll"),
        (lambda d: d.assign(bad=d.x.shift()), "'bad' is deterministic: the past of 'x'"),
        (lambda d: d.assign(bad=np.arange(len(d)) / 30), "'bad' changes by the same amount"),
        (lambda d: d.assign(bad=d.x.mask(d.index == 7, np.inf)), "'bad' is infinite at row 7"),
        (lambda d: d.assign(bad=d.x.astype(object).mask(d.index == 7, "left")), "holds 'left'"),
        (lambda d: d.assign(bad=d.x * 1j), "'bad' holds"),
        (lambda d: d.assign(bad=np.nan), "'bad', is 100% missing"),
        (lambda d: d.rename_axis("agent"), "lags would cross agents"),
        (lambda d: d.to_numpy().T, r"transpose, data\.T"),
        (lambda d: d.T, "pass the transpose"),
        (lambda d: d.to_numpy().reshape(6, 100, 3).transpose(0, 2, 1), r"transpose\(0, 2, 1\)"),
        (lambda d: [d.to_numpy().T] * 2, r"trial\.T"),
        (lambda d: d.cumsum().to_numpy()[..., None] * [1, 2], "time, agent, coordinate"),
        (lambda d: [d, d[["x", "y"]]], "Trial 1 has the variables"),
        (lambda d: d[:0], "empty"),
        (lambda d: d[:1], "only one row"),
        (lambda d: None, "0 axes"),
        (lambda d: "data.csv", "read_table"),
    ],
)
def test_refusals_name_the_cause(chain, spoil, message, order, check):
    with pytest.raises(DataError, match=message):
        ge.granger(spoil(chain), order=order, check=check)


@pytest.mark.parametrize("order", [9, 0, -1, 10**12])
def test_an_order_that_does_not_fit_gives_the_largest_that_does(rng, order):
    data = rng.standard_normal((29, 2)).cumsum(axis=0)
    with pytest.raises(DataError, match="largest order that fits is 8"):
        ge.granger(data, order=order)
    assert np.isfinite(ge.granger(data, order=8).pvalue).all(axis=None)


@pytest.mark.parametrize(
    "option", [{"order": 2.5}, {"order": "AIC"}, {"order": True}, {"degree": 0}, {"test": "wald"}]
)
def test_bad_options_are_named(chain, option):
    with pytest.raises(DataError, match=next(iter(option))):
        ge.granger(chain, **option)


def test_bad_names_are_refused_with_the_right_ones(chain):
    with pytest.raises(DataError, match=r"no variable 'X'\. The variables are 'x', 'y' and 'z'"):
        ge.causality(chain, source="X", target="y")
    with pytest.raises(DataError, match="'y' is in both"):
        ge.causality(chain, source=["x", "y"], target="y")
    with pytest.raises(DataError, match="at least one micro"):
        ge.emergence(chain[["x"]], macro="x")


def test_too_many_regressors_are_refused_before_allocating(rng):
    data = rng.standard_normal((50_000, 10))
    tracemalloc.start()
    with pytest.raises(DataError, match=r"past the limit of 6,000.*fits is 600"):
        ge.granger(data, order=2000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * data.nbytes


@pytest.mark.parametrize("options", [{}, {"degree": 3, "order": 5}])
def test_extra_memory_stays_within_twice_the_input(rng, options):
    data = rng.standard_normal((400_000, 4))
    data[::1000] = np.nan
    ge.granger(data[:500])
    tracemalloc.start()
    ge.granger(data, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * data.nbytes


def test_white_noise_gets_a_low_order(rng):
    assert ge.granger(rng.standard_normal((1000, 3))).order == 1


@pytest.mark.parametrize("order", ["auto", 1, 6])
@pytest.mark.parametrize("wave", [np.sin(0.3 * np.arange(600)), np.arange(600) % 8 < 4])
def test_a_periodic_stimulus_may_be_a_source(chain, wave, order):
    data = chain.assign(stimulus=wave, x=chain.x + np.roll(wave, 1))
    assert ge.causality(data, "stimulus", "x", order=order, check=False).pvalue < 1e-6
    with pytest.raises(DataError, match="'stimulus' is deterministic"):
        ge.granger(data, order=6)


@pytest.mark.parametrize("fill", [[1.79e308], [1.79e308, 1.79e308], [-1e308, 1e308, np.nan]])
def test_values_too_large_to_add_are_refused(chain, fill):
    chain.loc[: len(fill) - 1, "y"] = fill
    with pytest.raises(DataError, match=r"'y' holds a value of size 1.*e\+308"):
        ge.granger(chain)


@pytest.mark.parametrize("unit", [1e-310, 1e300])
def test_extreme_units_change_nothing(chain, unit):
    assert np.allclose(ge.granger(chain * unit).statistic, ge.granger(chain).statistic)


def test_a_delayed_copy_cannot_be_told_from_its_original(chain):
    data = chain.assign(copy=chain.x.shift())
    with pytest.raises(DataError, match="'x' and 'copy' determine one another"):
        ge.causality(data, "x", "y", order=2)
    assert ge.causality(data, ["x", "copy"], "y", order=2).df == 3


def test_a_binary_column_gets_one_power(chain):
    result = ge.granger(chain.assign(x=chain.x > 0), order=2, degree=3)
    assert result.df.loc["y"].tolist() == [2, 6, 6]


def test_rare_events_are_not_linked_by_never_coinciding():
    spikes = np.zeros((3000, 2))
    spikes[np.cumsum(np.arange(20, 60) * 2) - 200, 0] = spikes[np.arange(9, 50) ** 2, 1] = 1
    assert ge.granger(spikes, order=1).pvalue.min(axis=None) > 0.05


def test_a_linear_macro_is_refused_and_a_rounded_one_flagged(chain):
    data = chain.assign(M=chain.mean(axis=1))
    with pytest.raises(DataError, match=r"zero by construction.*psi.*dynamical_dependence"):
        ge.emergence(data, macro="M")
    with pytest.warns(UnreliableResultWarning, match="nearly a linear function") as caught:
        result = ge.emergence(data.round(3), macro="M")
    assert caught[0].filename == __file__
    assert result.pvalue > 0.05


def test_copied_trials_and_flat_channels_are_named(rng):
    trials = rng.standard_normal((8, 100, 3))
    trials[5], trials[[2, 7], :, 1] = trials[1], 0
    with pytest.warns(UnreliableResultWarning):
        notes = ge.granger(trials, test="F").diagnostics.warnings
    assert "identical, so they count twice: 1 and 5" in " ".join(notes)
    assert "1 is flat in trials 2 and 7" in " ".join(notes)


def test_the_papers_test_warns_of_an_evoked_response(rng):
    noise = signal.lfilter([1], [1, -0.8], rng.standard_normal((30, 100, 2)), axis=1)
    trials = noise + 3 * np.exp(-(((np.arange(100) - 40) / 6) ** 2))[:, None]
    with pytest.warns(UnreliableResultWarning) as caught:
        ge.granger(trials, test="F")
    assert "remove_evoked" in str(caught[-1].message)
    assert not ge.granger(ge.trajectories.remove_evoked(trials), test="F").diagnostics.warnings


@pytest.mark.filterwarnings("ignore::gemergence.UnreliableResultWarning")
def test_clean_trials_rarely_raise_an_alarm(rng):
    noise = signal.lfilter([1], [1, -0.8], rng.standard_normal((100, 30, 100, 2)), axis=2)
    assert sum(bool(ge.granger(trials).diagnostics.warnings) for trials in noise) <= 6


@pytest.mark.parametrize(("poles", "cutoff"), [(2, 0.3), (4, 0.6), (4, 0.2), (8, 0.05)])
def test_the_papers_test_warns_of_low_passed_data(rng, poles, cutoff):
    noise = rng.standard_normal((3000, 2))
    smooth = signal.sosfiltfilt(signal.butter(poles, cutoff, output="sos"), noise, axis=0)
    with pytest.warns(UnreliableResultWarning, match=r"filter.*can't be trusted"):
        ge.granger(smooth, test="F")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("denominator", [[1], [1, -1], [1, -0.95], [1, -1.7, 0.9], [1, -1.8, 0.81]])
def test_ordinary_autoregressions_raise_no_alarm(rng, denominator):
    data = signal.lfilter([1], denominator, rng.standard_normal((3000, 3)), axis=0)
    assert ge.granger(data).order <= 2


def test_only_a_wide_fit_gets_a_progress_bar(rng, monkeypatch):
    bars = []
    monkeypatch.setattr(recording, "progress", lambda label, _, items: bars.append(label) or items)
    monkeypatch.setattr(recording, "_LONG_PASS", 10**6)
    ge.granger(rng.standard_normal((2000, 2)), order=1)
    assert not bars
    ge.granger(rng.standard_normal((2000, 20)), order=1)
    assert bars[:2] == ["fitting", "testing"]


def test_an_error_carries_its_remedy_as_data(chain):
    with pytest.raises(DataError) as caught:
        ge.granger(chain.assign(flat=1))
    error = pickle.loads(pickle.dumps(caught.value))
    assert [remedy.option for remedy in error.advice.remedies] == ["exclude"]
    assert str(error) == str(caught.value)
