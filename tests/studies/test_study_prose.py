"""What notebook 18 says in words is what it measured."""

from pathlib import Path

import pandas as pd

HOME = Path(__file__).parents[2]


def test_the_planted_link_is_found_and_no_other():
    found = pd.read_csv(HOME / "figures/18_differences.csv").query("pvalue < 0.05")
    assert set(zip(found["source"], found["target"], strict=True)) == {("back", "middle")}
    assert found.loc[found["value"].idxmax(), "band"] == "alpha"


def test_the_shortcut_finds_differences_that_are_not_there():
    errors = pd.read_csv(HOME / "data/results/18_false_findings.csv", index_col="method")
    assert errors.loc["t-tests on raw values", "false findings"] > 0
    assert errors["of"].tolist() == [22, 22]


def test_the_macro_is_the_back():
    loadings = pd.read_csv(HOME / "figures/18_macro.csv", index_col="component")
    assert (loadings[["back 1", "back 2"]] ** 2).sum().min() > 0.9
