"""`compare`, against SciPy's permutation test and planted differences."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import signal, stats

import gemergence as ge
from gemergence.inference.matching import first_part, matched_sizes, size_of
from gemergence.inference.relabelling import largest_statistic_test


def subjects(weight, count=8, samples=400, seed=0):
    model = ge.Autoregression([[0.5, 0, 0], [weight, 0.5, 0], [0, 0, 0.5]], names=list("xyz"))
    return [model.simulate(samples, seed=100 * seed + number) for number in range(count)]


@pytest.fixture(scope="module")
def linked():
    return subjects(0.5)


@pytest.fixture(scope="module")
def apart():
    return subjects(0, seed=1)


@settings(max_examples=10)
@given(seed=st.integers(0, 10**6), paired=st.booleans())
def test_the_test_is_scipys_with_the_largest_statistic(seed, paired):
    rng = np.random.default_rng(seed)
    first, second = (
        rng.standard_normal((6, 3)) + np.arange(3),
        rng.standard_normal((6 if paired else 4, 3)),
    )
    plain = stats.ttest_rel if paired else lambda a, b: stats.ttest_ind(a, b, equal_var=False)
    tested = largest_statistic_test(first, second, paired, 999, 0)
    assert_allclose(tested.statistic, plain(first, second).statistic)

    both = np.vstack([first, second])
    least = stats.permutation_test(
        (np.arange(6), np.arange(6, len(both))),
        lambda a, b: plain(both[a], both[b]).pvalue.min(),
        permutation_type="samples" if paired else "independent",
        vectorized=False,
    ).null_distribution
    expected = (least[:, None] <= plain(first, second).pvalue * (1 + 1e-9)).mean(axis=0)
    if paired:
        assert_allclose(tested.pvalue, expected)
    else:  # The bootstrap may raise a p-value, and the score only approximates Welch's p.
        assert (tested.pvalue > expected - 0.011).all()
        assert_allclose(tested.pvalue, expected, atol=0.2)


def test_a_small_set_that_varies_more_is_not_a_difference():
    def is_found(seed):
        skewed = np.random.default_rng(seed).chisquare(4, (24, 12)) - 4
        return (
            largest_statistic_test(3 * skewed[:6], skewed[6:], False, 99, seed).pvalue.min() <= 0.05
        )

    assert np.mean([is_found(seed) for seed in range(300)]) < 0.075  # Relabelling alone gives 28%.


def test_a_planted_difference_is_found_and_sized(linked, apart):
    result = ge.compare(linked, apart, ge.granger, names=("patients", "controls"))
    assert (result.pvalue < 0.05).stack().loc[lambda found: found].index.tolist() == [("y", "x")]
    fits = [ge.granger(data, order=1, test=None) for data in linked + apart]
    excess = np.array([fit.value - fit.floor for fit in fits])
    assert_allclose(result.value, excess[:8].mean(axis=0) - excess[8:].mean(axis=0), atol=1e-3)
    assert_allclose(result.first - result.second, result.value)
    means = result.subjects().groupby(["set", "target", "source"])["value"].mean()
    assert_allclose(means["patients"].unstack(), result.first)
    assert "patients − controls" in str(pickle.loads(pickle.dumps(result)))
    assert result.pvalue.equals(ge.compare(linked, apart).pvalue)


def test_bands_are_corrected_together(linked, apart):
    bands, options = {"slow": (0, 10), "fast": (30, 50)}, {"sampling_rate": 100, "order": 2}
    result = ge.compare(linked, apart, ge.spectral, bands=bands, **options)
    alone = ge.compare(linked, apart, ge.band_causality, low=30, high=50, **options)
    assert_allclose(result.value.loc["fast"], alone.value)
    assert not (result.pvalue.loc["fast"] < alone.pvalue).any(axis=None)
    assert result.to_frame().set_index(["band", "source", "target"])["value"].idxmax() == (
        "slow",
        "x",
        "y",
    )
    link = ge.compare(linked, apart, ge.spectral, bands=bands, source="x", target="y", **options)
    assert link.value["slow"] == pytest.approx(result.value.loc[("slow", "y"), "x"])


@pytest.mark.parametrize(
    ("measure", "options"),
    [
        (ge.causality, {"source": "x", "target": "y"}),
        (ge.emergence, {"macro": "y"}),
        (ge.emergence, {"macro": "y", "of": "upward"}),
        (ge.psi, {"macro": "y"}),
        (ge.direction, {}),
        (ge.transfer_entropy, {"source": "x", "target": "y"}),
        (ge.granger, {"conditional": False}),
        (ge.granger, {"groups": {"in": ["x", "z"], "out": "y"}}),
        (ge.spectral, {"frequencies": [0.05, 0.4]}),
        (lambda data: data.corr(), {}),
        (lambda data: data.var(), {}),
        (lambda data: data.y.std(), {}),
        (lambda data: ge.spectral(data).band(0, 0.1), {}),
    ],
)
def test_any_measure_prints_and_plots(linked, apart, measure, options):
    longer = [
        pd.concat([data, more], ignore_index=True)
        for data, more in zip(apart, subjects(0, seed=2), strict=True)
    ]
    result = ge.compare(linked, longer, measure, **options)
    assert result.to_frame()["pvalue"].min() < 0.05
    assert "8 recordings were cut" in result._repr_html_()
    for ax in (result.plot(), result.plot_subjects()):
        assert ax.has_data()


def test_unequal_lengths_alone_make_no_difference(apart):
    longer = [
        pd.concat([data, more], ignore_index=True)
        for data, more in zip(apart, subjects(0, seed=2), strict=True)
    ]
    for paired in (False, True):
        result = ge.compare(apart, longer, ge.spectral, order=5, paired=paired)
        assert np.nanmax(abs(result.value)) < 1e-9
        assert np.nanmin(result.pvalue) == 1


@given(*[st.lists(st.integers(50, 5000), min_size=2, max_size=12).map(np.array)] * 2)
def test_matched_sets_have_the_same_lengths(first, second):
    kept = matched_sizes(first, second, paired=False)
    assert (kept <= np.r_[first, second]).all()
    assert set(kept[: len(first)]) == set(kept[len(first) :])


@pytest.mark.parametrize("form", [np.array, list, lambda trials: pd.DataFrame(np.vstack(trials))])
def test_a_cut_counts_only_complete_samples(form):
    trials = np.random.default_rng(0).standard_normal((4, 50, 2))
    trials[0, :10, 1] = np.nan
    assert size_of(form(trials), True) == 190
    assert size_of(first_part(form(trials), 105, True), True) == 105


def test_subjects_are_paired_by_name_and_variables_matched_by_name(linked, apart):
    before, after = dict(enumerate(linked)), dict(reversed(list(enumerate(apart))))
    after[3] = after[3][["z", "x", "y"]]
    expected = ge.compare(linked, apart, paired=True)
    assert_allclose(ge.compare(before, after, paired=True).statistic, expected.statistic)


def test_a_hum_in_one_set_is_not_a_difference_in_links(apart):
    hum = 3 * np.sin(np.arange(400)[:, None] * 1.1 + np.arange(3))
    result = ge.compare([data + hum for data in subjects(0, seed=3)], apart)
    assert result.pvalue.mask(np.eye(3, dtype=bool)).min(axis=None) > 0.05
    assert "links were protected" in " ".join(result.notes)


def test_frequencies_that_a_filter_emptied_are_not_tested():
    low_pass = signal.butter(6, 0.3, output="sos")
    first, second = (
        [signal.sosfiltfilt(low_pass, data, axis=0) for data in subjects(0, 4, 1500, seed)]
        for seed in (4, 5)
    )
    result = ge.compare(first, second, ge.spectral, frequencies=[0.05, 0.45], source=0, target=1)
    assert np.isnan(result.pvalue).tolist() == [False, True]


def test_all_subjects_get_one_estimator(linked, apart):
    coarse = [*apart[:7], (apart[7] > 0).astype(int)]  # By itself, this one would be counted.
    result = ge.compare(linked, coarse, ge.transfer_entropy, source="x", target="y")
    assert "all were given 'knn'" in " ".join(result.notes)


def test_every_refused_subject_is_named(linked, apart):
    named = {"Ann": apart[0], "Bo": apart[1].assign(y=1.0), "Cy": apart[2].assign(z=0.0)}
    with pytest.raises(ge.DataError, match=r"subject 'Bo' of 'second': 'y' is constant.*'Cy'"):
        ge.compare(linked, named)


def test_too_few_subjects_are_told(linked, apart):
    result = ge.compare(linked[:3], apart[:3], ge.causality, source="x", target="y")
    assert result.pvalue >= 0.1
    assert "no p-value can be below 0.1" in " ".join(result.notes)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda own: own[0], {}, "must be a list or a dict"),
        (lambda own: own[:1], {}, "at least two subjects"),
        (lambda own: own[:7], {"paired": True}, "only one has 7"),
        (lambda own: [*own, own[0].rename(columns={"z": "w"})], {}, "subject 8 of 'second'.*'w'"),
        (lambda own: [*own, "file.csv"], {}, "subject 8 of 'second'.*read_table"),
        (list, {"bands": {"alpha": (0.1, 0.2)}}, "Only a spectrum has bands"),
        (list, {"bands": (8, 13)}, "bands must map"),
        (list, {"names": ("a", "a")}, "two different names"),
        (list, {"measure": "granger"}, "must be a function"),
        (list, {"measure": lambda data: "text"}, "must return a result or numbers"),
    ],
)
def test_bad_studies_are_refused(linked, apart, change, options, message):
    with pytest.raises(ge.DataError, match=message):
        ge.compare(linked, change(apart), **options)
