import matplotlib.pyplot as plt
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import gemergence as ge

MEASURES = [ge.psi, ge.dynamical_dependence]


@pytest.mark.parametrize("lag", [1, 2])
def test_psi_matches_reconciling_emergences(reference, lag):
    data, expected = reference("macro")
    result, expected = ge.psi(data, "M", lag=lag), expected["reconciling_emergences"]
    wanted = [expected[name][lag - 1] for name in ("psi", "delta", "gamma")]
    assert_allclose([result.value, result.delta, result.gamma], wanted, atol=1e-9)


def test_dependence_matches_ssdi(reference):
    data, expected = reference("macro")
    model = ge.Autoregression.fit(data, order=2)
    for weights, wanted in zip(*expected["ssdi"].values(), strict=True):
        result = ge.dynamical_dependence(data.assign(V=data @ weights), "V", order=2)
        assert result.value == pytest.approx(wanted, abs=1e-5)
        assert "treated as a projection" in repr(result)
        assert model.dynamical_dependence(weights=weights).value == pytest.approx(result.value)


def test_the_mean_of_like_agents_has_closed_forms():
    a, n = 0.8, 5
    model = ge.Autoregression(a * np.eye(n))
    own, shared = -np.log(1 - a**2) / 2, -np.log(1 - a**2 / n) / 2
    result = model.psi(weights=np.ones(n))
    assert_allclose(
        [result.value, result.delta, result.gamma], [own - n * shared, shared - own, shared]
    )
    assert model.dynamical_dependence(weights=np.ones(n)).value == pytest.approx(0, abs=1e-12)


def test_psi_of_vectors_uses_determinants(random_model):
    data = random_model(3, n=7).simulate(400)
    groups = [[0, 1], [2], [3, 4, 5]]

    def information(earlier, later):
        both = np.hstack([data[earlier][:-3], data[later][3:]])
        parts = both, both[:, : len(earlier)], both[:, len(earlier) :]
        joint, one, other = (np.linalg.det(np.atleast_2d(np.cov(part.T))) for part in parts)
        return np.log(one * other / joint) / 2

    result = ge.psi(data, groups[0], micros={"a": 2, "b": groups[2]}, lag=3)
    expected = [[information(earlier, later) for earlier in groups] for later in groups]
    assert_allclose(result.information, expected)
    assert result.information.index.tolist() == ["0, 1", "a", "b"]


@given(seed=st.integers(0, 10**6), k=st.integers(1, 3))
def test_only_the_span_of_a_projection_matters(random_model, seed, k):
    rng, data = np.random.default_rng(seed), random_model(seed, n=4).simulate(500)
    weights, mixing = rng.standard_normal((k, 4)), np.linalg.qr(rng.standard_normal((k, k))).Q
    joined = np.hstack([data, data @ (mixing @ weights).T * 1e6 + 3])
    result = ge.dynamical_dependence(joined, range(4, 4 + k), order=2, test="F", check=False)
    exact = ge.Autoregression.fit(data, 2).dynamical_dependence(weights=weights)
    assert result.value == pytest.approx(exact.value, abs=1e-7)
    assert result.df == 2 * k * (4 - k)


@pytest.mark.parametrize("decimals", [6, 3, 2])
def test_rounding_does_not_hide_a_projection(random_model, with_mean, decimals):
    data = with_mean(random_model(0, n=4).simulate(2000))
    exact, rounded = (
        ge.dynamical_dependence(d, "M", order=2) for d in (data, data.round(decimals))
    )
    assert rounded.value == pytest.approx(exact.value, abs=10.0**-decimals)
    assert rounded.df == exact.df


def test_a_nonlinear_macro_is_fitted_with_its_micros(reference):
    data, expected = reference("macro")
    result = ge.dynamical_dependence(data, "M", order=2)
    assert result.value == pytest.approx(expected["ssdi"]["dd"][0], abs=1e-5)
    assert result.pvalue == ge.emergence(data, "M", order=2).joint_upward.pvalue
    mixed = ge.dynamical_dependence(data.assign(V=data.M + data.m1), ["M", "V"], order=2)
    same = ge.causality(data, ["m2", "m3", "m4"], ["M", "m1"], order=2, estimator="state-space")
    assert mixed.value == pytest.approx(same.value)
    assert "1 of the macro's 2 dimensions" in repr(mixed)


def test_g_emergence_refuses_a_mean_and_names_these(with_mean):
    data = with_mean(np.random.default_rng(0).standard_normal((300, 3)))
    with pytest.raises(ge.DataError, match=r"psi and gemergence\.dynamical_dependence"):
        ge.emergence(data, "M")


def test_psi_pairs_no_rows_across_gaps_or_trials(reference):
    data, _ = reference("macro")
    gappy = data.copy()
    gappy.iloc[1000, 2] = np.nan
    split, gapped = ge.psi([data[:1000], data[1001:]], "M", lag=2), ge.psi(gappy, "M", lag=2)
    assert split.value == pytest.approx(gapped.value)
    assert split.n_obs == gapped.n_obs == len(data) - 5


@pytest.mark.parametrize("measure", MEASURES)
def test_offsets_between_trials_create_nothing(measure, with_mean):
    rng = np.random.default_rng(0)
    trials = rng.standard_normal((20, 200, 4)) + 5 * rng.standard_normal((20, 1, 4))
    result = measure([with_mean(trial) for trial in trials], "M")
    assert abs(result.value) < 0.005
    assert result.diagnostics.terms.offsets


@pytest.mark.parametrize("measure", MEASURES)
def test_scales_and_column_order_change_nothing(reference, measure):
    data, _ = reference("macro")
    changed = (data * [1e-15, 1e12, 1, 1, 1] + [0, 0, 1e6, 0, 0]).iloc[:, ::-1]
    assert measure(changed, "M").value == pytest.approx(measure(data, "M").value)


@pytest.mark.parametrize("measure", MEASURES)
def test_nulls_and_intervals(measure, with_mean):
    ring = ge.Autoregression(np.roll(np.diag([0.9, 0.9, 0.9, -0.9]), 1, axis=0))
    agents = ring.simulate(2000).to_numpy()
    null = ge.agent_null(agents, with_mean, measure, surrogates=19, macro="M")
    assert min(null.pvalue, null.pvalue_below) == 0.05
    bounds = ge.interval(with_mean(agents), measure, resamples=99, macro="M")
    assert bounds.low < getattr(ring, measure.__name__)(weights=np.ones(4)).value < bounds.high


def test_psi_prints_plots_and_warns_of_wandering(with_mean):
    walks = np.random.default_rng(0).standard_normal((500, 3)).cumsum(axis=0)
    result = ge.psi(with_mean(walks), "M", lag=2)
    assert "lag 2" in repr(result)
    assert "may not be stationary" in result.diagnostics.warnings[0]
    assert len(result.plot().patches) == 4
    plt.close("all")


def test_psi_takes_more_micros_than_rows(with_mean):
    result = ge.psi(with_mean(np.random.default_rng(0).standard_normal((100, 300))), "M")
    assert result.information.shape == (301, 301)


@pytest.mark.parametrize(
    ("measure", "change", "options", "message"),
    [
        (ge.psi, {}, {"lag": 0}, "lag must be"),
        (ge.psi, {}, {"lag": 5000}, "shorter lag"),
        (ge.psi, {}, {"micros": ["m1", ["m1", "m2"]]}, "'m1' is named more than once"),
        (ge.psi, {}, {"micros": []}, "empty"),
        (ge.psi, {"y": lambda d: 2 * d.m1}, {"micros": [["m1", "y"]]}, "collinear"),
        (ge.psi, {"y": lambda d: d.m1.shift()}, {}, "'y' is deterministic: the past of 'm1'"),
        (ge.psi, {"y": lambda d: d.index == len(d) - 1}, {"estimator": "gaussian"}, "is constant"),
        (ge.dynamical_dependence, {"y": lambda d: 2 * d.m1}, {}, "'m1' and 'y' are collinear"),
        (ge.dynamical_dependence, {"M": lambda d: d.m1}, {"micros": "m1"}, "zero by construction"),
        (ge.dynamical_dependence, {}, {"micros": ["m9"]}, "no variable 'm9'"),
    ],
)
def test_refusals(reference, measure, change, options, message):
    data = reference("macro")[0].assign(**change)
    with pytest.raises(ge.DataError, match=message):
        measure(data, "M", **options)


@pytest.mark.parametrize("name", ["delta", "gamma"])
def test_intervals_for_a_maximum_of_tied_terms_cover(name, with_mean):
    model = ge.Autoregression(0.7 * np.eye(8))
    truth, options = getattr(model.psi(weights=np.ones(8)), name), {"macro": "M", "check": False}
    held = 0
    for seed in range(30):
        data = with_mean(model.simulate(600, seed)).rename(columns={0: "value"})
        bounds = ge.interval(data, ge.psi, of=name, resamples=39, **options)
        held += bounds.low <= truth <= bounds.high
    assert held >= 27
