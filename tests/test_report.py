"""The replication report, and the README's copy of its main findings."""

from pathlib import Path

import pandas as pd
import pytest

from gemergence.compendium import report, statements

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "data" / "results"
PAGES = list((ROOT / "docs" / "models").glob("*.md"))

NAMED = """id,reading,paper,measured,verdict
predator-fit,usual,|x| * 2,1,reproduced
predator-fit,literal,|x| * 2,0,not reproduced
predator-order,usual,It ranks,1,reproduced
table1-pattern,usual,Five stars,5,reproduced
"""
CROSSED = """id,range,test,verdict,apart
predator-order,None,t,reproduced,
predator-order,None,F,reproduced,
predator-order,20,t,not reproduced,
predator-order,20,F,not reproduced,
predator-order,20,z,undecided,
predator-order,30,t,reproduced,no flock
"""


@pytest.fixture(scope="module")
def committed():
    return report.summary(RESULTS)


@pytest.fixture
def results(tmp_path):
    (tmp_path / "claims_03.csv").write_text(NAMED)
    (tmp_path / "16_crossed.csv").write_text(CROSSED)
    return tmp_path


def test_the_readme_repeats_the_results(committed):
    readme = (ROOT / "README.md").read_text("utf-8")
    assert report.headline(committed) in " ".join(readme.split())
    assert report.findings_table(committed, "notebooks/") in readme


def test_the_report_holds_every_claim_with_its_current_verdict(committed):
    reported = pd.read_csv(RESULTS / "12_claims.csv", index_col="id", keep_default_na=False)
    columns = ["kind", "verdict", "depends_on", "reproduced", "measured"]
    assert reported[columns].to_dict() == committed[columns].to_dict()


def test_what_the_report_says_of_the_undecided_findings(committed):
    rise = committed.loc["evolution-raises-autonomy"]
    assert (rise["verdict"], rise["reproduced"]) == ("undecided", 0)
    assert rise["not reproduced"] > rise["undecided"]
    undecided = committed[
        (committed["kind"] == statements.MAIN) & (committed["verdict"] == "undecided")
    ]
    assert set(undecided.filter(like="geb-", axis=0)["not reproduced"]) == {0}


def test_what_the_report_says_failed_and_held(committed):
    """Its opening sections are prose, which other results would make false."""
    main = committed[committed["kind"] == statements.MAIN]
    assert main["verdict"].iloc[:3].to_dict() == {
        "downward-order": "not reproduced",
        "predator-order": "depends",
        "flock-order": "depends",
    }
    assert set(main.index[main["verdict"] == "reproduced"]) == {"table1-pattern", "geb-spinners"}
    assert (main.filter(like="geb-", axis=0)["verdict"] == "undecided").sum() == 4
    assert main.loc["downward-order", "reproduced"] == 1
    assert main.loc["geb-spinners", ["partly", "undecided", "not reproduced"]].sum() == 1
    lesser = committed.drop(main.index).query("verdict == 'not reproduced'")
    assert lesser["reproduced"].to_dict() == dict.fromkeys(
        ["table1-values", "flock-significance", "sweep-nonstationary", "geb-early-strategies"], 0
    )

    readings = report.readings_by_claim(RESULTS)
    flocks, predators = readings["flock-order"][1], readings["predator-order"][1]
    shares = (flocks["verdict"] == "reproduced").groupby(flocks["apart"] != "").mean()
    assert shares[False] == pytest.approx(1 / 5, abs=0.03)
    assert shares[True] > shares[False]
    networks = predators.query("verdict == 'reproduced'").iloc[:, 1:3].drop_duplicates()
    assert networks.to_numpy().tolist() == [["only the prey's side", "linear"]]


def test_every_claim_has_a_sentence_and_a_source(committed):
    assert set(committed.index) == set(statements.STATEMENTS)


def test_crossed_readings_overrule_the_named_ones(results):
    summary = report.summary(results)
    assert report.headline(summary) == (
        "Of the 2 main findings, 1 depends on how the paper is read, and 1 reproduces."
    )
    assert (
        report.findings_table(summary)
        .splitlines()[2]
        .endswith(
            "(Seth, Figure 3) | **depends** on range | "
            "[2 of 5 (fails in 2, undecided in 1)](16_predator_readings.ipynb) |"
        )
    )
    choices = report.choices_table(summary, results)
    assert "one prey | range | 20: 0%; None: 100% |" in choices
    assert report.apart_table(summary, results).endswith("one prey | no flock | 1 reproduced |")


def test_an_uncrossed_claim_is_judged_over_its_named_readings(results):
    summary = report.summary(results)
    table = report.findings_table(summary, kind=statements.SUPPORTING)
    assert "**depends** on the reading" in table
    assert r"\|x\| \* 2. | 1. *Reading:* usual" in report.evidence_table(
        summary, statements.SUPPORTING
    )


def test_a_claim_that_is_not_listed_keeps_its_notebooks_words(results):
    (results / "claims_04.csv").write_text(NAMED.splitlines()[0] + "\nnew,usual,It hums,1,partly")
    table = report.findings_table(report.summary(results), kind=statements.SUPPORTING)
    assert "| It hums | **partly** |" in table


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("14_crossed.csv", CROSSED, "More than one notebook"),
        ("claims_04.csv", NAMED, "More than one notebook"),
        ("14_crossed.csv", CROSSED.replace("predator-order", "other"), r"\['other'\]"),
    ],
)
def test_no_claim_is_counted_twice_or_dropped(results, name, text, message):
    (results / name).write_text(text)
    with pytest.raises(ValueError, match=message):
        report.summary(results)


def test_every_models_gaps_reach_the_report():
    assert report.model_sections("Gaps in the paper").count("### ") == len(PAGES)


def test_every_models_searches_reach_the_report():
    assert report.model_sections("Searches and later choices").count("### ") == len(PAGES)
