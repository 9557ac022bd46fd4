"""The search for a macro, against ssdi, planted answers and the exact state-space value."""

import json
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import linalg, optimize

import gemergence as ge
from gemergence.experiments import study
from gemergence.var.kernels import descent
from gemergence.var.projections import Landscape
from gemergence.var.stability import spectral_radius
from gemergence.var.state_space import Process

SSDI = json.loads((Path(__file__).parents[1] / "reference" / "macro_search.json").read_text())


def planted(variables=6, dimension=2, order=3, radius=0.9, seed=0):
    """A model whose first hidden variables the rest don't drive, and the weights that give them."""
    rng = np.random.default_rng(seed)
    lags = rng.normal(size=(order, variables, variables))
    lags[:, :dimension, dimension:] = 0
    lags *= ((radius / spectral_radius(lags)) ** np.arange(1, order + 1))[:, None, None]
    mixing = np.linalg.qr(rng.normal(size=(variables, variables))).Q * rng.uniform(1, 3, variables)
    unmixing = np.linalg.inv(mixing)
    return ge.Autoregression(mixing @ lags @ unmixing, mixing @ mixing.T), unmixing[:dimension]


def degrees_between(first, second):
    return np.degrees(linalg.subspace_angles(np.transpose(first), np.transpose(second)).max())


@pytest.fixture(scope="module")
def data():
    return planted()[0].simulate(4000).add_prefix("x")


@pytest.fixture(scope="module")
def found(data):
    return ge.find_macro(data, 2, starts=30)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", SSDI)
def test_it_is_never_worse_than_ssdi(name, seed):
    case = SSDI[name]
    model = ge.Autoregression(case["coefficients"], case["noise"])
    value = model.find_macro(case["dimension"], seed=seed).value
    assert value <= case["ssdi"] + 1e-9
    assert value == pytest.approx(case["lowest_known"], abs=1e-6)


def test_optima_are_distinct_ordered_and_exact():
    model = ge.Autoregression(SSDI["nine"]["coefficients"], SSDI["nine"]["noise"])
    search = model.find_macro(2)
    assert len(search.macros) > 1 and search.optima["value"].is_monotonic_increasing
    assert (search.optima["angle"][1:] > 5).all() and search.optima["starts"].sum() <= 100
    for macro in search.macros:
        exact = model.dynamical_dependence(weights=macro.weights).value
        assert macro.value == pytest.approx(exact, abs=1e-10)
    assert search.held_out is None and search.pvalue is None


@pytest.mark.parametrize("radius", [0.5, 0.9, 0.9999])
def test_a_planted_macro_is_recovered_however_sharp_the_spectrum(radius):
    model, truth = planted(8, 3, radius=radius)
    search = model.find_macro(3, starts=40)
    assert search.value < 1e-9 and degrees_between(search.weights, truth) < 0.01


@pytest.mark.parametrize("is_mixed", [False, True])
def test_a_macro_in_a_narrow_valley_is_found(is_mixed):
    model = study.model(0.05)  # About one random start in a hundred leads to its perfect macro.
    mixing = np.random.default_rng(0).normal(size=(8, 8)) if is_mixed else np.eye(8)
    lags = mixing @ model.coefficients @ np.linalg.inv(mixing)
    mixed = ge.Autoregression(lags, mixing @ model.noise @ mixing.T)
    assert all(mixed.find_macro(2, starts=20, seed=seed).value < 1e-9 for seed in range(5))


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(1, 4), st.sampled_from([0.3, 0.95, 0.9999]))
def test_the_grid_gives_the_exact_value_and_its_gradient(seed, dimension, radius):
    model, _ = planted(5, 1, radius=radius, seed=seed)
    landscape = Landscape(Process(model.coefficients, model.noise))
    [macro] = landscape.random_macros(1, dimension, np.random.default_rng(seed))
    grid = landscape.grid(12)
    value, gradient = descent.dependence(macro, *grid)
    assert value == pytest.approx(landscape.exactly(macro)[0], abs=1e-5)
    slopes = optimize.approx_fprime(macro.ravel(), lambda x: grid.dependence(x.reshape(-1, 5)))
    np.testing.assert_allclose(gradient.ravel(), slopes, atol=1e-4, rtol=1e-3)


def test_a_planted_macro_is_recovered_from_data(found):
    assert degrees_between(found.weights, planted()[1]) < 10
    others = found.baselines
    assert found.value < found.held_out < 3 * others.floor < others.principal_components
    assert found.pvalue == 1 / 128 and found.breadth > 3


def test_values_are_those_of_dynamical_dependence(data, found):
    def dependence(rows, weights):
        both = rows.join(rows @ weights.T)
        return ge.dynamical_dependence(both, [1, 2], order=found.order, test=None, check=False)

    assert found.value == pytest.approx(dependence(data, found.weights).value, rel=1e-6)
    first, second = data[:2000], data[2000:]
    early = dependence(second, ge.find_macro(first, 2, order=found.order, starts=30).weights)
    assert found.held_out == pytest.approx(early.value, rel=1e-3)
    assert found.baselines.floor == pytest.approx(early.floor, rel=1e-3)
    leading = np.linalg.eigh(first.corr()).eigenvectors[:, -2:].T
    principal = pd.DataFrame(leading, [1, 2], data.columns) / first.std()
    assert found.baselines.principal_components == pytest.approx(
        dependence(second, principal).value
    )


def test_weights_make_the_components_that_the_loadings_describe(data, found):
    macro = data @ found.weights.T
    np.testing.assert_allclose(macro.cov(ddof=0), np.eye(2), atol=1e-9)
    np.testing.assert_allclose(macro.join(data).corr().iloc[:2, 2:], found.loadings, atol=1e-9)


def test_units_change_only_the_weights(data, found):
    units = np.logspace(-6, 6, 6)
    rescaled = ge.find_macro(data * units + units, 2, starts=30)
    assert rescaled.held_out == pytest.approx(found.held_out, rel=1e-3)
    np.testing.assert_allclose(rescaled.weights * units, found.weights, atol=1e-3)


def test_columns_that_determine_one_another_are_allowed(data, found):
    wider = data.assign(reference=-data.sum(axis=1))
    search = ge.find_macro(wider, 2, starts=30)
    assert search.value == pytest.approx(found.value, rel=1e-5)
    assert degrees_between((wider @ search.weights.T).T, (data @ found.weights.T).T) < 0.1
    assert "only 6 independent" in " ".join(repr(search).split())


def test_trials_and_gaps_are_respected():
    model, truth = planted()
    trials = model.simulate(100, trials=40).to_numpy().reshape(40, 100, 6).copy()
    trials += np.random.default_rng(0).normal(size=(40, 1, 6)) * 5
    trials[::3, 50, 2] = np.nan
    search = ge.find_macro(trials, 2, order=3, starts=30)
    assert search.n_obs == 40 * 97 - 14 * 4
    assert degrees_between(search.weights, truth) < 15 and search.pvalue < 0.01


def test_angles_and_covariates_are_taken_as_by_the_measures(data):
    wider = data.assign(phase=(data["x0"] / data["x0"].std() * 0.2).cumsum() % (2 * np.pi))
    search = ge.find_macro(wider, starts=3, order=1, angles="phase", covariates="x5")
    assert list(search.weights) == ["x0", "x1", "x2", "x3", "x4", "cos phase", "sin phase"]


def test_an_unrelated_channel_is_called_what_it_is():
    data = ge.Autoregression(SSDI["nine"]["coefficients"], SSDI["nine"]["noise"]).simulate(8000)
    alone = ge.Autoregression([[0.8]]).simulate(8000, seed=5)[0]
    search = ge.find_macro(data.assign(alone=alone), 1)
    assert search.breadth < 1.1 and search.loadings.loc[1, "alone"] > 0.99
    assert search.pvalue_random < 0.01 and search.pvalue > 0.05
    assert "draws on only" in repr(search)


def test_noise_and_mixed_sources_are_seldom_significant():
    rng, pvalues = np.random.default_rng(0), []
    for seed, memories in enumerate([[0, 0, 0], [0.9, 0.5, -0.3]] * 15):
        sources = ge.Autoregression(np.diag(memories)).simulate(600, seed)
        pvalues.append(ge.find_macro(sources @ rng.normal(size=(3, 3)), order=2, starts=5).pvalue)
    assert np.mean(np.array(pvalues) <= 0.05) <= 0.1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"dimension": 6}, "zero by construction"),
        ({"dimension": 0}, "dimension must be"),
        ({"dimension": 1.5}, "dimension must be"),
        ({"starts": 0}, "starts must be"),
        ({"seed": -1}, "seed must be"),
        ({"order": "best"}, "order must be"),
    ],
)
def test_bad_options_are_refused(data, options, cause):
    with pytest.raises(ge.DataError, match=cause):
        ge.find_macro(data, **options)


def test_too_little_or_too_much_data_is_refused(data):
    with pytest.raises(ge.DataError, match="one half can't be fitted"):
        ge.find_macro(np.random.default_rng(0).normal(size=(24, 6)), order=1)
    with pytest.raises(ge.DataError, match="up to 300 variables"):
        ge.find_macro(np.random.default_rng(0).normal(size=(400, 301)))


def test_it_prints_tabulates_and_draws(data):
    search = ge.find_macro(data.rename(columns={"x0": r"$\bad<b>$"}), 2, starts=10)
    assert "principal components" in repr(search) and "<b>$" not in search._repr_html_()
    assert len(search.to_frame()) == 12 * len(search.macros)
    for of in ("loadings", "baselines", "optima"):
        figure = search.plot(of=of).figure
        figure.canvas.draw()
        plt.close(figure)
