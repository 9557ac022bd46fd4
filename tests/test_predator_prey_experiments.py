from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from gemergence.experiments import linear as table_1
from gemergence.experiments import predator_prey as experiment
from gemergence.experiments import predator_prey_claims as claims
from gemergence.experiments import predator_prey_crossed as crossed
from gemergence.models import linear, predator_prey

RESULTS = Path(__file__).parents[1] / "data" / "results"


def trials_with_means(rules, controllers):
    scatter = np.linspace(-0.05, 0.05, 10)
    predators = [(n, None, mean) for n, mean in enumerate(rules, start=1)]
    predators += [(4, n, mean) for n, mean in enumerate(controllers, start=1)]
    rows = [(n, number, mean + error) for n, number, mean in predators for error in scatter]
    return pd.DataFrame(rows, columns=["condition", "controller", "autonomy"])


@pytest.mark.parametrize("reading", linear.READINGS)
def test_table_1_estimates_approach_the_exact_values(reading):
    cells = table_1.cells(0, 100_000, reading).set_index(["target", "source"])
    exact = linear.exact_values(reading=reading).stack()
    assert (cells["nats"] - exact).abs().max() < 0.015
    assert set(cells.index[cells["pvalue"] < 1e-4]) == set(table_1.STARRED)
    f = np.expm1(cells["nats"]) * (99_998 - 11) / 2
    np.testing.assert_allclose(cells["log_f"], np.log(np.maximum(f, 1)), atol=1e-6)


def test_autonomy_matches_two_plain_regressions_on_the_papers_series():
    x, y = predator_prey.simulate(3, 2000, seed=1).positions.T
    data = np.diff(0.5 * (abs(x - 100) + abs(y - 100))).T
    past = np.stack([data[4 - lag : -lag] for lag in (1, 2, 3, 4)], axis=2)
    errors = [
        np.linalg.lstsq(np.c_[np.ones(len(lags)), lags.reshape(len(lags), -1)], data[4:, 0])[1][0]
        for lags in (past[:, 1:], past)
    ]
    measured = experiment.full_analysis(condition=3, steps=2000, seed=1)["autonomy"]
    assert measured == pytest.approx(np.log(errors[0] / errors[1]))


def test_no_two_predators_share_their_trials():
    twins = [experiment.Predator({"name": name}, {"condition": 1}) for name in "ab"]
    table = experiment.run_trials(experiment.autonomy, twins, 2, steps=500)
    assert table[["name", "trial"]].to_numpy().tolist() == [["a", 1], ["a", 2], ["b", 1], ["b", 2]]
    assert table["autonomy"].is_unique


def test_a_controller_ranks_as_in_the_paper_only_when_clearly_between_1_and_3():
    # A lead of 0.065 has p < 0.001, but not after the correction for six pairs.
    table = trials_with_means(rules=[2, 0.5, 1], controllers=[1.5, 2.5, 0.75, 1.065])
    near = table[table["controller"] == 4]["autonomy"], table[table["condition"] == 3]["autonomy"]
    assert 0.001 / 6 < stats.ttest_ind(*near).pvalue < 0.001
    alone = [table[table["controller"].fillna(n) == n] for n in (1, 2, 3, 4)]
    assert [claims.share_ranked(trials).hits for trials in alone] == [1, 0, 0, 0]
    assert claims.share_ranked(trials_with_means([2, 1, 0.5], [1.5])).hits == 0


@pytest.mark.parametrize(
    ("controllers", "verdict"),
    [([1.5] * 17, "reproduced"), ([1.5] * 16, "undecided"), ([2.5] * 3, "not reproduced")],
)
def test_the_ranking_needs_enough_controllers(controllers, verdict):
    assert claims.ranking(trials_with_means([2, 0.5, 1], controllers)).verdict == verdict


def test_the_mean_weighs_conditions_equally_and_counts_each_controller_once():
    table = trials_with_means([2, 0.5, 1], [1.2, 1.4, 1.6])
    table.loc[table["condition"] < 4, "autonomy"] = 1.0
    margin = stats.t.ppf(0.975, 2) * 0.2 / np.sqrt(3) / 4
    expected = (1.1, 1.1 - margin, 1.1 + margin)
    assert claims.mean_of_conditions(table, "autonomy") == pytest.approx(expected)


def test_every_claim_is_crossed_with_the_choices_that_can_affect_it():
    sizes = crossed.Sizes([2] * 9, unevolved=2, trials=2, steps=1500, generations=2)
    readings, summary, means = crossed.run(sizes)
    counted = readings[readings["apart"] == ""]
    assert counted["id"].value_counts().to_dict() == {
        "predator-nonlinear": 64,
        "predator-order": 32,
        "predator-order-8": 32,
        "predator-aic": 32,
        "predator-stationary": 16,
        "predator-fit": 16,
        "evolution-converges": 8,
        "evolution-raises-autonomy": 8,
    }
    assert set(counted["a caught prey"]) == {"carries on"}
    assert not readings.drop(columns=["program", "measured", "verdict"]).duplicated().any()
    assert summary["adjusted_r2"].idxmin() == "one-sided, prey jump"
    assert means["autonomy"].is_unique


def test_what_notebook_16_says_of_the_ranking_and_the_rise():
    programs = pd.read_csv(RESULTS / "16_programs.csv", index_col="program")
    means = pd.read_csv(RESULTS / "16_means.csv").pivot_table("autonomy", "program", "predator")
    jumping = "one-sided, prey jump"
    assert means.loc[jumping, "2: chasing"] > means.loc[jumping, "3: battery-led"]
    assert programs.loc[jumping, "adjusted_r2"] < 0.5
    programs, means = programs.drop(jumping), means.drop(jumping)
    for above, below in [
        ("1: random", "3: battery-led"),
        ("3: battery-led", "2: chasing"),
    ]:
        assert (means[above] > means[below]).all()
    assert (means["4: evolved"] > means["3: battery-led"]).all()

    ranked = programs["ranking"].groupby(programs.index.str.split(",").str[0])
    assert ranked.max()[["literal", "one-sided-logistic"]].tolist() == [0, 0]
    assert 0 < ranked.min()["relay"] <= ranked.max()["relay"] < 0.5
    assert ranked.min()["one-sided"] > 0.85
    assert programs.index[programs["ranking_low"] > 0.8].tolist() == ["one-sided"]

    falls = programs["rise_high"] < 0
    assert (programs["rise_low"] < 0).all()
    assert (falls.sum(), falls["one-sided"], falls["literal"]) == (5, True, True)


def test_what_notebook_16_says_of_the_other_choices():
    findings = pd.read_csv(RESULTS / "16_findings.csv")
    rankings = findings[findings["id"].isin([name for name, _, _ in crossed.RANKINGS])]
    assert (rankings.groupby("program")["verdict"].nunique() == 1).all()
    aic = findings.query("id == 'predator-aic' and program == 'one-sided'")
    failed = aic.loc[
        aic["verdict"] != "reproduced", ["the chasing predator's target", "AIC's limit"]
    ]
    assert failed.to_numpy().tolist() == [["fixed at the start", 20]]
