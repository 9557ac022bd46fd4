"""The crossing of the boids' open choices: its bookkeeping, and its choice of finalists."""

import joblib
import numpy as np
import pandas as pd
import pytest

from gemergence.experiments import boids_emergence
from gemergence.experiments import boids_programs as programs
from gemergence.experiments.boids_programs import CHOICES, DEFAULT, FLIGHT, REPORTS, TEST

CHANCE = {"spread": 59.4, "polarisation": 0.28}
FAR = {name: values[-1] for name, values in CHOICES.items()}


@pytest.fixture
def runs():
    """The default flight, and the one that differs from it in every choice."""
    with joblib.parallel_config(n_jobs=1):
        return programs.crossed_runs(programs.combinations(FLIGHT)[::63], runs=4, steps=1000)


def test_a_programs_runs_are_those_of_its_options(runs):
    found = programs.runs_of(FAR, runs).query("condition == 'L'")
    expected = boids_emergence.measured_runs(
        "L",
        found["seed"].unique().tolist(),
        1000,
        [{"late_centre": True, "norm": 1}],
        avoidance_range=np.inf,
        wrap_avoidance=False,
        mean_heading="arithmetic",
        move_along="old",
        centre="mean",
    )
    np.testing.assert_allclose(found["emergence"], expected["emergence"])
    assert runs["seed"].nunique() == 2 * 3 * 4


def test_finalists_are_flown_on_seeds_of_their_own(runs):
    with joblib.parallel_config(n_jobs=1):
        fresh = programs.fresh_runs(pd.DataFrame([DEFAULT, DEFAULT | {TEST: "separate"}]), 2, 1000)
    assert len(programs.runs_of(DEFAULT, fresh)) == len(fresh) == 3 * 2 * 2
    assert not set(fresh["seed"]) & set(runs["seed"])


def test_a_program_without_a_flock_is_set_apart_except_from_the_claims_about_that(runs):
    scores = programs.scores(runs, CHANCE)
    assert scores["apart"].tolist() == [""] * 8 + ["the lifelike birds form no flock"] * 8
    readings = programs.readings(scores)
    rows = readings.groupby("id")["apart"].agg(["size", lambda apart: (apart != "").sum()])
    assert rows.loc["flock-significance"].tolist() == [16, 8]
    assert rows.loc["downward-order"].tolist() == [8, 4]
    assert rows.loc["flock-appearance"].tolist() == [2, 0]


def test_a_refused_run_is_counted_and_left_out(runs):
    runs = programs.runs_of(DEFAULT, runs).copy()
    lost = runs["seed"] == runs["seed"].iloc[0]
    expected = runs[~lost].query("condition == 'H' and analysis == 'linear'")["emergence"].mean()
    runs.loc[lost, ["refused", "emergence"]] = ["collinear", np.nan]
    row = programs.scores(runs, CHANCE).iloc[0]
    assert (row["refused"], row["emergence H"]) == (1, pytest.approx(expected))


def test_finalists_are_the_best_flights_then_the_best_for_each_other_report_then_the_default():
    table = pd.DataFrame(programs.combinations(CHOICES)).assign(score=0, failures=7)
    table[REPORTS] = "not reproduced"
    # Rows 8 to 15 share a flight. Row 24 changes two choices of the default's, and row 32 one.
    table.loc[[9, 8, 24, 32, 500, 300, 301], "score"] = [5, 4, 3, 3, 3, 1, 2]
    table.loc[500, "failures"] = 2
    table.loc[[300, 301], "random R"] = table.loc[[9, 24], "rigid L"] = "reproduced"
    chosen = programs.finalists(table.reset_index())
    assert chosen["index"].tolist() == [9, 500, 32, 301, 0]
    assert chosen["why"].tolist()[-2:] == ["the best with random R", "the default"]
