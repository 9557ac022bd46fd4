import pytest

import gemergence as ge
from gemergence.experiments import comparison
from gemergence.experiments.boids import CONDITIONS, series, settled
from gemergence.models import boids


@pytest.fixture(scope="module")
def data():
    return series(settled(boids.simulate(CONDITIONS["L"], 1500, seed=1)))


def test_a_run_holds_what_the_public_functions_give(data):
    rows = comparison.condition_run("L", seed=1, steps=1500, surrogates=19).set_index("measure")
    expected = [
        ge.emergence(data, "centre", order=5, check=False).value,
        ge.psi(data, "centre", estimator="gaussian").value,
        ge.dynamical_dependence(data, "centre", order=5, check=False).value,
    ]
    assert rows["value"].tolist() == pytest.approx(expected)
    assert rows.loc["Ψ", "value"] < rows.loc["Ψ", "null_low"]


def test_downward_means_from_the_centre(data):
    found = comparison.downward_run("L", seed=1, steps=1500)
    links = ge.granger(data, order=5, estimator="state-space", check=False)
    assert found["state_space"] == pytest.approx((links.value - links.floor)["centre"][:-1].mean())
    curve = comparison.downward_spectrum("L", seed=1, steps=1500)["value"]
    assert curve.mean() == pytest.approx(links.value["centre"][:-1].mean(), rel=0.03)
