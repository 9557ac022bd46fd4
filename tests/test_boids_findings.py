"""What the prose of notebooks 04, 05, 06, 13 and 14 says, held against their committed results."""

from pathlib import Path

import pandas as pd

from gemergence.experiments.boids_programs import CHOICES, FLIGHT, REPORTS, TEST

RESULTS = Path(__file__).parents[1] / "data" / "results"
LATE = "when the centre is recorded"


def read(name, index=None):
    return pd.read_csv(RESULTS / f"{name}.csv", index_col=index)


def means(name, *keys):
    return read(name).groupby(list(keys)).mean(numeric_only=True)


def test_04_the_order_holds_through_autonomy_and_no_test_gives_the_significance():
    assert set(read("04_contrasts")["verdict"]) == {"reproduced"}
    runs = means("04_runs", "analysis", "reading", "condition").unstack("condition")
    assert (runs["autonomy"].idxmax(axis=1) == "H").all()
    assert (runs["upward"].idxmax(axis=1) == "L").all()
    assert (runs["joint"]["R"] > 0.5).all()
    assert (runs["separate"]["R"] < 0.25).all()
    assert (runs["separate"]["H"]["linear"] > 0.8).all()
    assert (runs["separate"]["H"]["nonlinear"] < 0.75).all()


def test_04_looks_surrogates_and_orders():
    looks = means("04_appearance", "reading", "condition")
    assert abs(looks["spread"]["nearby", "R"] - looks["spread"]["nearby", "H"]) < 3
    assert looks["spread"]["unlimited", "H"] > 60
    assert (looks["polarisation"][:, "R"] > 0.7).all()
    null = read("04_null", ["condition", "reading"]).sort_index()
    above = (null["pvalue_above"] <= 0.05).groupby(null.index.names).mean()
    assert (above[["H", "L"]] == 1).all()
    assert above["R", "unlimited"] < 0.5 <= above["R", "nearby"]
    orders = means("04_checks", "condition").loc["R"]
    assert orders["aic_up_to_10"] == 10 < orders["aic_up_to_20"]


def test_05_only_undifferenced_cells_drift_and_they_aggregate_strongly():
    cells = read("05_cells")
    assert not cells["nonstationary_runs"].any()
    assert cells.loc[cells["drifting_runs"] == 3, "a1"].median() > 0.6
    assert read("claims_05", "id")["verdict"].to_dict() == {
        "sweep-correlation": "reproduced",
        "sweep-smooth": "reproduced",
        "sweep-transition": "undecided",
        "sweep-nonstationary": "not reproduced",
    }


def test_06_l_leads_in_both_directions_and_most_where_it_is_tight():
    runs = means("06_runs", "reading", "condition").unstack("condition")
    assert (runs["downward"]["L"] > 3 * runs["downward"]["H"]).all()
    assert (runs["upward"].idxmax(axis=1) == "L").all()
    assert runs["downward"]["H"]["nearby"] > runs["downward"]["R"]["nearby"]
    tight = read("06_runs").query("reading == 'unlimited' and condition == 'L'")
    assert tight["downward"].corr(tight["spread"]) < -0.3


def test_13_what_the_settings_show():
    table = read("13_settings", "setting")
    high, rigid, random, reseeded, far, knot = (row for _, row in table.iterrows())
    assert high["G-emergence"] > max(rigid["G-emergence"], random["G-emergence"])
    assert high["G-autonomy"] > 3 * max(rigid["G-autonomy"], random["G-autonomy"])
    assert high["upward"] < rigid["upward"]
    assert abs(reseeded["G-emergence"] / high["G-emergence"] - 1) > 0.1
    assert far["spread (u)"] > 60
    assert knot["G-emergence"] > 3 * high["G-emergence"]
    assert knot["spread (u)"] < 15


def test_14_no_program_fits_and_the_best_keeps_both_orders_on_fresh_seeds():
    scores = read("14_programs")
    assert len(scores) == 512
    assert scores["failures"].min() == 3
    best = read("14_finalists", "program").loc["A"]
    held = [report for report in REPORTS if best[report] == "reproduced"]
    assert held == ["Figure 5's order", "Figure 7's order", "cohesive H", "rigid L"]
    assert best[["linked H", "linked L", "linked R"]].max() < 0.5  # So every median is 0.
    assert not read("14_stationarity")["first_run"].any()


def test_14_which_choice_decides():
    scores = read("14_programs")
    holds = scores[REPORTS] == "reproduced"
    order = holds["Figure 5's order"].groupby(scores["apart"].isna()).mean()
    assert order[True] < min(order[False], 0.5)
    assert (scores["emergence H"] > scores["emergence R"]).mean() > 0.5
    assert not holds["Figure 5's significance"].any()
    near = scores[scores["Figure 5's significance"] == "undecided"]
    assert set(near[TEST]) == {"separate"}
    downward = scores[holds["Figure 7's order"]][["the kind of centre", LATE, "when a boid turns"]]
    assert downward.drop_duplicates().to_numpy().tolist() == [
        ["mean", "before moving", "before it moves"]
    ]
    assert "unlimited" not in set(scores.loc[holds["cohesive H"], "the range of avoidance"])
    assert holds["rigid L"].mean() > 0.9
    assert set(scores.loc[holds["random R"], "the angle π + θ₂"]) == {"as printed"}
    assert len(scores[holds["AIC's order"]].drop_duplicates([*FLIGHT])) == 1


def test_14_a_late_centre_removes_the_default_ls_links():
    linked = read("14_programs", [*CHOICES])["linked L"]
    default = {name: values[0] for name, values in CHOICES.items()}
    assert linked[tuple(default.values())] > 0.9
    assert linked[tuple((default | {LATE: "before moving"}).values())] < 0.05


def test_14_links_outlast_the_pull_where_l_stays_together():
    control = read("14_control", ["condition", "pull", "program"]).sort_index()
    without, pulled = control.loc["L", "a₁ = 0"], control.loc["L", "the paper's a₁"]
    together = without["spread"] < 50
    assert without.index[together].tolist() == ["A", "C", "D"]
    assert (without.loc[together, "low"] > 0.15).all()
    assert (without.loc[~together, "high"] < 0.05).all()
    assert without["spread"]["A"] == without["spread"]["C"]
    assert without["low"]["A"] > pulled["high"]["A"]


def test_14_phases():
    phases = read("14_phases", [*FLIGHT, "condition"]).unstack("condition")
    default = tuple(CHOICES[name][0] for name in FLIGHT)
    assert set(phases["phase"].loc[default]) == {"liquid"}
    fitting = phases[(phases["phase"] == ["liquid", "solid", "gas"]).all(axis=1)]
    assert {flight[1:3] for flight in fitting.index} == {("as printed", "circular")}
    assert (fitting["neighbour_memory"]["L"] < 0.6).all()
    assert "reproduced" not in set(read("14_crossed").query("id == 'flock-phases'")["verdict"])
    solid = means("14_memory", "lag", "condition")["memory"].unstack("condition") > 0.5
    assert not (solid["L"] & ~(solid["H"] & solid["R"])).any()
