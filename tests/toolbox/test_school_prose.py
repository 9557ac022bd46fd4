"""What notebook 10 says of the fish in words, held to the results that it wrote."""

from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]


def test_the_fish_are_coordinated_but_not_shown_to_be_emergent():
    macros = pd.read_csv(ROOT / "data" / "results" / "10_macros.csv", index_col="macro")
    ratios = macros["mean"] / macros["null_mean"]
    assert ratios["polarisation"] == pytest.approx(2, abs=0.25) and ratios["spread"] < 1
    assert list(macros.index[macros["pvalue_mean"] <= 0.05]) == ["polarisation", "spread"]
    assert list(macros.index[macros["pvalue"] <= 0.05]) == ["spread"]
    assert (macros["value"] > macros["null_median"]).all()
    assert macros.loc["polarisation", "pvalue"] < 0.1 and macros["pvalue_corrected"].min() > 0.05


def test_the_choices_and_the_origins_move_the_verdict_as_described():
    choices = pd.read_csv(ROOT / "figures" / "10_choices.csv", index_col="choice")
    assert (choices <= 0.05).mean().to_dict() == {"polarisation": 0, "milling": 0, "spread": 0.5}
    pvalues = pd.read_csv(ROOT / "figures" / "10_origins.csv")["pvalue"]
    assert (pvalues <= 0.05).sum() == 3 and pvalues.max() == pytest.approx(0.9, abs=0.05)
