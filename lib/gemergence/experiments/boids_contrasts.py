"""The paper's two comparisons of H with L and with R, each by its own test and level."""

from collections.abc import Iterator

import pandas as pd
from scipy import stats

from gemergence.experiments.statistics import difference


def of_emergence(runs: pd.DataFrame) -> pd.DataFrame:
    """Figure 5: is H's G-emergence higher, by Welch's two-tailed t-test at p < 0.01?"""
    rows = []
    for labels, high, other in _pairs(runs):
        row = labels | difference(high["emergence"], other["emergence"])._asdict()
        rows.append(row | {"holds": row["estimate"] > 0 and row["pvalue"] < 0.01})
    return pd.DataFrame(rows)


def of_downward(links: pd.DataFrame) -> pd.DataFrame:
    """Figure 7: is H's downward causation higher, by a two-tailed rank-sum test at p < 0.001?

    As in the paper, the test takes each boid's link as one value, and as 0 unless significant.
    The boids of a run are not independent, so the interval is that of the runs' means.
    """
    rows = []
    for labels, high, other in _pairs(links.assign(kept=links["downward"] * links["significant"])):
        high_means, other_means = (part.groupby("seed")["kept"].mean() for part in (high, other))
        row = labels | difference(high_means, other_means)._asdict()
        test = stats.mannwhitneyu(high["kept"], other["kept"])
        higher = test.statistic > len(high) * len(other) / 2
        rows.append(row | {"pvalue": test.pvalue, "holds": higher and test.pvalue < 0.001})
    return pd.DataFrame(rows)


def _pairs(table: pd.DataFrame) -> Iterator[tuple[dict, pd.DataFrame, pd.DataFrame]]:
    for analysis, rows in table.groupby("analysis"):
        for other in "LR":
            labels = {"analysis": analysis, "contrast": f"H - {other}"}
            yield labels, rows[rows["condition"] == "H"], rows[rows["condition"] == other]
