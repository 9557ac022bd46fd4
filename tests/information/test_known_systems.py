"""The systems behind notebook 17, and what its prose says of its committed numbers."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gemergence.experiments import known_answers, known_systems, predictors
from gemergence.experiments.boids import CONDITIONS, MACRO, series, settled
from gemergence.models import boids

FIGURES = Path(__file__).parents[2] / "figures"


def numbers(name):
    return pd.read_csv(FIGURES / f"17_{name}.csv")


def test_the_glider_laps_its_world_and_disturbs_nothing():
    world = known_answers.glider_world()
    assert (world[80] == world[0]).all() and set(world.sum(axis=(1, 2))) == {12}


def test_clocks_keep_time_only_when_coupled():
    apart, together = (
        known_answers.synchrony(known_systems.kuramoto(np.random.default_rng(0), 500, k)).mean()
        for k in (0, 3)
    )
    assert apart == pytest.approx((np.pi / 40) ** 0.5, abs=0.04) and together > 0.8


def test_the_forecast_uses_nothing_from_the_step_that_it_foretells():
    flock = boids.simulate(CONDITIONS["H"], 700, 0)
    forecast, actual = predictors.forecast(flock), series(settled(flock))[MACRO]
    assert np.corrcoef(forecast, actual)[0, 1] > 0.7
    for array in (flock.positions, flock.headings, flock.speeds, flock.centre):
        array[-1] = 0
    np.testing.assert_array_equal(predictors.forecast(flock), forecast)


def test_the_prose_on_links_and_macros():
    found = numbers("links").set_index(["link", "system", "estimator"])["found"].unstack()
    assert (found.loc["real", "model-free"] > 0.9).all()
    assert (found.loc["absent", "model-free"] <= 0.15).all()
    assert (found.loc["real"].loc[["product", "XOR"], ["linear", "powers"]] <= 0.15).all(axis=None)
    assert found.loc[("absent", "Hénon maps"), "linear"] > 0.25
    psi = numbers("macros").query("measure == 'Ψ'").set_index(["estimator", "system"])
    free = psi.loc["model-free"]
    assert (abs(free["value"] - free["truth"]) < 0.07).all()
    assert (free["value"] > free["null_high"]).tolist() == [True, False, False]
    assert psi.loc[("linear", "one part, squared"), "value"] > 0.3


def test_the_prose_on_clocks_flocks_and_predators():
    clocks = numbers("transition").groupby(["measure", "estimator", "coupling"]).mean()
    above = (clocks["value"] - clocks["null_high"]).unstack()
    assert (above[0] < 0).all() and (above.loc["G-emergence"] < 0).all(axis=None)
    assert (above.loc["Ψ", 1] > 0).all()
    assert (clocks["value"].unstack().loc["Ψ"].idxmax(axis=1) == 1).all()
    flocks = numbers("predictors").groupby("predictor").mean()
    ratios = (flocks / flocks.loc["all 10 boids"])[["error", "emergence"]]
    assert ratios.loc["+ hidden velocities", "emergence"] < 0.05
    assert (ratios.loc[["+ powers", "+ products"]] > 1).all(axis=None)
    means = numbers("autonomies").groupby("condition").mean(numeric_only=True)
    assert (means[["papers", "linear"]].rank().T == [4, 1, 2, 3]).all(axis=None)
    assert abs(means["given_prey"].diff()[4]) < 0.05 and means["alone"].idxmax() == 3
    assert (means[["given_prey", "alone"]].idxmin() == 2).all()
