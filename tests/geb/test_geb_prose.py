"""What the Geb notebooks say in words, held to the results that they wrote."""

from pathlib import Path

import nbformat
import pandas as pd

from gemergence.experiments.geb.contests import FAIR_SHARE
from gemergence.models import geb

ROOT = Path(__file__).parents[2]
RUN = ["model", "run"]


def results(name):
    return pd.read_csv(ROOT / "data" / "results" / f"{name}.csv")


def drawn(name):
    return pd.read_csv(ROOT / "figures" / f"{name}.csv")


def parameters(number):
    (path,) = (ROOT / "notebooks").glob(f"{number}_*.ipynb")
    cells = nbformat.read(path, as_version=4).cells
    values = {}
    exec(next(c.source for c in cells if "parameters" in c.metadata.get("tags", [])), {}, values)
    return values


def test_the_notebooks_share_their_runs():
    world, species, activity, coevolution = map(parameters, ["07", "08", "09", "15"])
    assert {world["runs"], coevolution["runs"], *species["runs"].values()} == {6}
    assert sum(count for count, _ in species["long_runs"].values()) == 8
    assert world["steps"] == species["steps"] == activity["steps"] == coevolution["steps"]
    assert species["long_runs"] == activity["long_runs"] == coevolution["long_runs"]
    for name in ("spinners_tried", "specimens", "search"):
        assert species[name] == coevolution[name]


def test_the_default_world():
    shares = drawn("07_behaviour")
    assert shares.equals(drawn("08_behaviour").query("model == 'paper'"))
    assert (shares["everything"] + shares["forward_kill"]).max() < 0.05
    counts = drawn("07_population").groupby("run")[["population", "killing"]]
    change = counts.last() / counts.first()
    assert change["population"].between(0.4, 0.65).all() and (change["killing"] > 1).all()
    assert drawn("07_genotypes").groupby("run")["genotype_length"].last().between(300, 999).all()
    assert len(geb.decode("1" * 11)) == 1 > len(geb.decode("1" * 10))
    table = results("08_milestones").query("model == 'paper'")
    assert table["rules_by"].max() < 5000
    assert table.query("among == 'killers'")["takeover"].between(10_000, 20_000).all()


def test_why_the_spinner_spins_and_the_rebel_aims():
    links = drawn("08_networks")
    into_right_turn = links.query("agent == 'spinner' and to_label == 'o1101'")
    assert into_right_turn[["from_label", "link"]].to_numpy().tolist() == [["o100", "inhibitory"]]
    into = links.query("agent == 'rebel'").groupby("to_label")["from_label"].agg(set)
    assert into["o110"] == into["o101"] | {"o100"}
    assert not links["to_label"].str.startswith("o111").any()
    drives = results("08_responses").set_index(["agent", "company", "action"])["drive"].unstack()
    rightward = drives["clockwise"] - drives["anticlockwise"]
    assert rightward["spinner"].max() < -0.3
    assert abs(rightward["rebel", "spinners on its left"]) < 0.01
    assert rightward["rebel"].drop("spinners on its left").min() > 0.05
    assert 0 < drawn("08_aim").set_index("degrees")["share"].idxmax() < 30


def test_the_takeover():
    table = results("08_milestones")
    fails = table[table["first"] != "spinner"]
    assert set(zip(fails["model"], fails["among"], strict=True)) == {("channon", "adults")}
    medians = table.groupby(["model", "among"])["takeover"].median()
    assert 10_000 <= medians["paper", "killers"] <= 20_000
    assert medians["paper", "adults"] > 3 * medians["paper", "killers"]
    assert medians["literal", "adults"] < 2 * medians["literal", "killers"]
    assert (
        table.query("model == 'channon' and among == 'adults'")["first"] == "spinner"
    ).sum() == 2
    assert set(table["commonest_early"]) == {"breeder", "idle", "other_killer"}
    assert list(results("08_runs").query("steps_with_few > 2000")["model"]) == ["literal"] * 3


def test_spinners_rebels_and_later_species():
    spinning = results("08_activation").groupby(RUN).mean()
    assert (spinning["fellows"] > spinning["alone"]).mean() > 0.5
    assert spinning["fellows"].mean() - spinning[["early agents", "founders"]].mean().min() < 0.03
    finalists = drawn("08_rebels")
    assert (finalists["steady"].sum(), finalists.query("blind")["rebel"].sum()) == (1, 0)
    succession = results("08_succession")
    assert (~(succession["replaced"] & succession["differs"])).sum() == 1
    assert succession["move"].min() > 0.4
    assert results("09_runs").set_index(RUN)["steps_with_few"]["paper", 2] > 20_000


def test_activity():
    tests = results("09_tests").groupby(["kind", "method"])
    passing, thresholds = tests["passes"].mean(), tests["threshold"].mean()
    assert passing["real", "screened"] == 5 / 8
    assert passing["real", "unscreened"] == passing["control"].max() == 0
    assert tests["new_stays_positive"].all()["real", "screened"]
    assert 20 < thresholds["real", "screened"] < 40 < thresholds["real", "unscreened"] / 3
    medians = results("09_port").set_index("source")["median activity"].iloc[2:].astype(float)
    assert medians.round().tolist() == [9, 20, 1, 1]
    rises = results("09_emergence_changes").set_index(["measure", "macro"])["value rises in"]
    assert rises["G-autonomy", "population"] == 6 > rises["G-emergence"].max()
    assert rises[:, "unevenness"].tolist() == [0, 0]


def test_invasions():
    contests = drawn("15_invasions").set_index("among")
    for table in (contests.loc["killers"], contests.loc["adults"]):
        shares = table.groupby("invaders")["share"].mean()
        assert max(shares["before"], shares["after, not spinning"]) < shares["after"] < FAIR_SHARE
        assert abs(shares["same"] - FAIR_SHARE) < 0.02
    rebels = contests.loc["the last spinners"].pivot(index=RUN, columns="invaders", values="share")
    assert rebels["rebels"].max() < FAIR_SHARE
    assert rebels["rebels"].mean() < rebels["any adult"].mean()
    shifts = drawn("15_time_shifts").groupby(["residents_step", "invaders"])["share"].mean()
    assert all(share < FAIR_SHARE for (now, then), share in shifts.items() if then < now)
    assert shifts[10_000].iloc[1:].min() > FAIR_SHARE + 0.1
    curve = drawn("15_curve").query("apart.isna()")
    assert set(curve[curve["which later agents invade"] == "non-spinners"]["verdict"]) == {
        "undecided"
    }
    assert set(curve.query("verdict == 'not reproduced'")["id"]) == {"geb-spinners", "geb-timing"}


def test_the_smaller_observations():
    lesions = results("15_lesions").groupby(RUN).mean()
    assert ((lesions["intact"] - lesions["all signals"]).abs() > 0.01).sum() == 1
    assert (lesions["intact"] - lesions["all outputs"]).max() > 0.3
    assert results("15_runs").query("model.str.startswith('loud')")["extinct"].all()
    assert 0.4 < results("15_births")["beyond"].mean() < 0.6
    kinship = results("15_kinship").drop(columns=RUN).mean()
    assert kinship["other runs"] < kinship["own run"] <= kinship["any adult"]
    crosses = results("15_hybrids").groupby("invaders")["share"].mean()
    assert crosses.max() - crosses.min() < 0.02
    assert drawn("15_phylogeny")["common_ancestor_age"].max() < 10_000
