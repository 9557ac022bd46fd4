"""The measures, as a user meets them, with the estimators that need no linear model."""

import pickle
import subprocess
import sys
from contextlib import suppress
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import gemergence as ge


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def square(rng):
    """The square of x drives y, which no correlation shows, and z stands apart."""
    x, noise, z = rng.standard_normal((3, 600))
    return pd.DataFrame({"x": x, "y": np.roll(x, 1) ** 2 + 0.5 * noise, "z": z})


@pytest.fixture
def xor(rng):
    x, y = rng.integers(2, size=(2, 2000))
    return pd.DataFrame({"x": x, "y": y, "z": np.roll(x ^ y, 1) ^ (rng.random(2000) < 0.05)})


def slow(rng, n, length, memory=0.9):
    return pd.DataFrame(lfilter([1], [1, -memory], rng.standard_normal((n, length))).T)


def links(result, alpha=0.01):
    table = result.corrected().to_frame().query("pvalue < @alpha and source != target")
    return set(zip(table["source"], table["target"], strict=True))


def test_a_lone_link_survives_correction_and_is_drawn(square):
    result = ge.transfer_entropy(square)
    assert links(result) == {("x", "y")} and result.order == 1
    assert result.to_frame()["measure"].tolist()[:2] == ["autonomy", "transfer entropy"]
    assert "knn estimator" in repr(result)
    assert result.plot_graph().patches and result.plot() is not None
    plt.close("all")


@pytest.mark.parametrize("estimator", ["discrete", "products"])
def test_xor_is_found(xor, estimator):
    assert links(ge.granger(xor, estimator=estimator)) == {("x", "z"), ("y", "z")}


def test_the_linear_fit_names_the_estimator_to_use(square, xor):
    for data, estimator in ((square, "knn"), (xor, "discrete")):
        [warning] = ge.granger(data).diagnostics.warnings
        assert [remedy.value for remedy in warning.remedies] == [estimator, "products"]


@pytest.mark.parametrize("estimator", ["knn", "discrete"])
def test_every_measure_is_twice_the_information(xor, estimator):
    options = {"order": 1, "estimator": estimator, "surrogates": 0}
    twice = 2 * ge.transfer_entropy(xor, **options).value
    pd.testing.assert_frame_equal(ge.granger(xor, **options).value, twice)
    assert ge.causality(xor, "x", "z", **options).value == twice.loc["z", "x"]
    assert ge.autonomy(xor, "z", **options).value == twice.loc["z", "z"]
    emergence = ge.emergence(xor, "z", **options)
    assert emergence.value == pytest.approx(twice.loc["z", "z"] * twice.loc["z", "x":"y"].mean())
    joint = 2 * ge.transfer_entropy(xor, ["x", "y"], "z", **options).value
    assert emergence.joint_upward.value == joint and "G-emergence" in repr(emergence)
    assert ge.dynamical_dependence(xor, "z", **options).value == pytest.approx(joint, abs=0.06)


def test_two_factors_below_zero_are_not_emergence():
    found = [
        ge.emergence(slow(np.random.default_rng(seed), 2, 200, 0), 0, estimator="knn", test=None)
        for seed in range(12)
    ]
    both = [own for own in found if max(own.autonomy.value, own.mean_upward) < 0]
    assert both and all(own.value < 0 and own.debiased == 0 for own in both)


def test_groups_pairs_and_covariates(xor):
    measure = partial(ge.transfer_entropy, xor, order=1, surrogates=0)
    whole = measure().value.loc["z", "x"]
    assert measure(conditional=False).value.loc["z", "x"] < 0.005 < 0.45 < whole
    assert measure("x", "z", conditional=False).value < 0.005
    grouped = measure(groups={"in": ["x", "y"], "out": ["z"]}).value.loc["out", "in"]
    assert grouped == measure(["x", "y"], "z").value
    with_covariate = measure(covariates="y").value
    assert list(with_covariate) == ["x", "z"]
    assert with_covariate.loc["z", "x"] == pytest.approx(whole, abs=0.01)


@pytest.mark.parametrize("estimator", ["knn", "discrete"])
def test_values_at_each_step_skip_gaps_and_the_starts_of_trials(xor, estimator):
    data = xor.astype(float).assign(trial=np.repeat(["a", "b"], 1000))
    data.loc[1010, "y"] = np.nan
    result = ge.transfer_entropy(data, "x", "z", estimator=estimator, surrogates=0, local=True)
    assert result.local.mean() == pytest.approx(result.value)
    assert result.local["b"].index[8:10].tolist() == [9, 12] and len(result.local) == 1996
    is_flipped = (xor["z"] != (xor["x"] ^ xor["y"]).shift(1))[1:1000].to_numpy()
    assert result.local["a"][is_flipped].mean() < -1  # There the source misleads.


def test_angles_are_measured_round_the_circle(rng):
    lead, follow = np.cumsum(0.3 + 0.3 * rng.standard_normal(800)), np.zeros(800)
    for t in range(1, 800):
        follow[t] = follow[t - 1] + 0.3 + 0.4 * np.sin(lead[t - 1] - follow[t - 1])
        follow[t] += 0.3 * rng.standard_normal()
    data = pd.DataFrame({"lead": lead, "follow": follow}) % (2 * np.pi)
    with pytest.raises(ge.DataError, match="wraps round"):
        ge.transfer_entropy(data)
    assert links(ge.transfer_entropy(data, angles=["lead", "follow"])) == {("lead", "follow")}


def test_the_order_rises_until_a_reverse_link_is_gone(rng):
    """y remembers two steps, and x has seen the earlier one."""
    y = lfilter([1], [1, 0, -0.8], rng.standard_normal(1000))
    data = {"x": np.roll(y, 1) + 0.3 * rng.standard_normal(1000), "y": y}
    for own in (data, {"x": np.roll(y > 0, 1) ^ (rng.random(1000) < 0.1), "y": y > 0}):
        result = ge.transfer_entropy(own, "x", "y")
        assert result.order >= 2 and result.pvalue > 0.05
        with pytest.warns(ge.UnreliableResultWarning, match="before lag 1"):
            assert ge.transfer_entropy(own, "x", "y", order=1).pvalue < 0.01


def test_slow_series_and_a_nonlinear_common_cause_make_few_false_links():
    """Shuffling the target itself finds a link in most of these."""
    pvalues = []
    for seed in range(15):
        rng = np.random.default_rng(seed)
        walks, z = slow(rng, 2, 300, 1.0), slow(rng, 1, 300, 0.8)[0]
        noise = rng.standard_normal((2, 300))
        common = {0: z + 0.3 * noise[0], 1: np.sin(2 * np.roll(z, 1)) + 0.2 * noise[1], 2: z}
        for data in (walks, common):
            result = ge.transfer_entropy(data, 0, 1, order=1, surrogates=19, check=False)
            pvalues.append(result.pvalue)
    assert np.mean(np.array(pvalues) <= 0.05) < 0.15


def test_intervals_windows_and_nulls(square, xor, rng):
    for data, target in ((square, "y"), (xor, "z")):
        bounds = ge.interval(data, ge.transfer_entropy, source="x", target=target, resamples=39)
        assert 0.3 < bounds.low < bounds.value < bounds.high < bounds.value + 0.2
    trials = np.split(xor.to_numpy(), 40)
    bounds = ge.interval(trials, ge.granger, estimator="discrete", resamples=39)
    assert bounds.low.loc[2, 0] < 2 * 0.4946 < bounds.high.loc[2, 0]
    changing = xor.assign(z=np.where(xor.index < 1000, xor["z"], rng.integers(2, size=2000)))
    table = ge.windows(changing, ge.transfer_entropy, size=1000, source="x", target="z")
    assert table["value"].round(1).tolist() == [0.5, 0.1, 0]
    assert len(ge.sensitivity(xor, macro="z", orders=[1], estimator="discrete")) == 1

    def series(agents):
        return pd.DataFrame(agents).assign(M=agents[:, 0] * agents[:, 1])

    null = ge.agent_null(rng.normal(size=(300, 2)), series, ge.psi, macro="M", surrogates=19)
    assert null.result.estimator == "knn" and null.pvalue > 0.05


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": 5}, "16 dimensions.*fail above 9.*products"),
        ({"order": 10**9}, "order must be"),
        ({"order": 590}, "Only 10 rows"),
        ({"order": "bic"}, "order must be one of 'auto'"),
        ({"estimator": "discrete"}, "occurs only once.*knn"),
        ({"estimator": "products", "order": 4}, "91 terms"),
        ({"estimator": "ksg"}, "estimator must be one of .*'knn'"),
        ({"degree": 2}, "no degree"),
        ({"test": "F"}, "test must be"),
        ({"surrogates": 5}, "at least 19"),
    ],
)
def test_refusals_name_the_cause(square, options, message):
    with pytest.raises(ge.DataError, match=message):
        ge.granger(square, **{"estimator": "knn"} | options)


@pytest.mark.parametrize("estimator", ["knn", "products", "discrete"])
@pytest.mark.parametrize("shared", ["cycle", "trend", "step", "offsets"])
def test_what_would_make_false_links_is_refused(rng, shared, estimator):
    time = np.arange(1000)
    common = {
        "cycle": 1.5 * np.sin(time / 2),
        "trend": time / 300,
        "step": 2.0 * (abs(time - 500) < 200),
        "offsets": rng.standard_normal(10).repeat(100),
    }[shared]
    data = rng.standard_normal((1000, 2)) + common[:, None]
    data = data > data.mean() if estimator == "discrete" else data
    data = data.reshape(10, 100, 2) if shared == "offsets" else data
    with pytest.raises(ge.DataError, match="false links"):
        ge.granger(data, estimator=estimator)
    if shared != "cycle":  # No order could allow for these.
        with pytest.raises(ge.DataError, match="false links"):
            ge.granger(data, order=1, estimator=estimator)


def test_a_shared_rise_in_variance_makes_few_false_links(rng):
    spread = np.repeat([1, 4], 150)[:, None]
    measure = partial(ge.transfer_entropy, source=0, target=1, order=1, surrogates=19, check=False)
    pvalues = []
    for _ in range(30):
        with suppress(ge.DataError):  # Now and then the loud half seems to hold a trend.
            pvalues.append(measure(rng.normal(size=(300, 2)) * spread).pvalue)
    assert len(pvalues) > 25 and np.mean(np.array(pvalues) <= 0.05) < 0.15


def test_rounded_numbers_are_counted_only_if_the_rows_allow(rng):
    for rows, estimator in ((500, "knn"), (50_000, "discrete")):
        data = slow(rng, 2, rows, 0.8).round().clip(-5, 5)
        assert ge.transfer_entropy(data, order=1, surrogates=0).estimator == estimator
    cycle = np.arange(500) ** 2 % 19  # It has ten values, but few of their combinations occur.
    assert ge.transfer_entropy(cycle, order=3, surrogates=0).estimator == "discrete"


def test_other_refusals(square, rng):
    for options in ({"local": True}, {"source": "x"}, {"theiler": 500}, {"neighbours": 0}):
        with pytest.raises(ge.DataError):
            ge.transfer_entropy(square, **options)
    smoothed = slow(rng, 3, 600, 0).rolling(20).mean().rolling(3).mean()
    with pytest.raises(ge.DataError, match="false links"):
        ge.transfer_entropy(smoothed)
    with pytest.raises(ge.DataError, match=r"exactly.*knn"):
        ge.granger(square.assign(y=square["x"].shift(1) ** 2), estimator="products")


@pytest.mark.parametrize("function", [np.square, np.abs, np.exp, np.sign, np.tanh, np.cos])
def test_a_function_of_one_micro_is_not_causally_emergent(rng, function):
    micros = slow(rng, 5, 3000)
    result = ge.psi(micros.assign(M=function(micros[0])), "M")
    assert result.estimator == "knn" and result.value < 0.03
    assert "knn estimator" in repr(result) and "enough for" not in repr(result)


def test_psi_of_the_parity_system(rng):
    """The parity of the bits persists, though each bit alone is a fair coin."""
    parity = np.cumsum(rng.random(50_000) < 0.01) % 2
    bits = rng.integers(2, size=(50_000, 4))
    bits[:, 0] = (parity + bits[:, 1:].sum(axis=1)) % 2
    result = ge.psi(pd.DataFrame(bits).assign(M=parity), "M")
    assert result.estimator == "discrete" and result.value == pytest.approx(0.637, abs=0.01)
    assert result.gamma < 0.001 and "shows nothing alone" in " ".join(repr(result).split())
    assert pickle.loads(pickle.dumps(result)).delta == result.delta


def test_psi_stays_gaussian_for_gaussian_series_where_neighbours_agree(rng):
    for length, memory in [(100, 0.5), (500, 0.9), (2000, 0.99), (10_000, 0.7)]:
        data = slow(rng, 3, length, memory)
        gaussian = ge.psi(data := data.assign(M=data.sum(axis=1)), "M")
        assert gaussian.estimator == "gaussian"
    neighbours = ge.psi(data, "M", estimator="knn")
    np.testing.assert_allclose(neighbours.information, gaussian.information, atol=0.03)


def test_psi_sees_a_nonlinear_link_between_gaussian_series(rng):
    from scipy.stats import norm, rankdata

    micros = slow(rng, 2, 1000)
    macro = norm.ppf(rankdata(micros[0] ** 2) / 1001)
    assert ge.psi(micros.assign(M=macro), "M").estimator == "knn"


def test_the_linear_measures_do_not_load_these_estimators():
    code = "import sys, gemergence as ge; ge.granger, ge.psi, ge.interval; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "gemergence.measures" in loaded and "gemergence.information" not in loaded
