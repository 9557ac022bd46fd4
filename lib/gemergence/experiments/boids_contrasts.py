"""The paper's comparisons of H with L and with R, each by its own test and level.

Both functions take a table from `boids_emergence.measured_runs`, with a "condition" column. They
return a row for each analysis and contrast, with the difference between the conditions' means, its
95% interval, the p-value of the paper's test, and the verdict on "H is higher".
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

from gemergence.experiments.statistics import difference
from gemergence.experiments.verdicts import significant


def of_emergence(runs: pd.DataFrame) -> pd.DataFrame:
    """Figure 5: is H's G-emergence higher, by Welch's two-tailed t-test at p < 0.01?"""
    rows = []
    for labels, high, other in _pairs(runs, "emergence"):
        gap = difference(high, other)
        verdict = significant(gap.estimate, gap.pvalue, level=0.01)
        rows.append(labels | gap._asdict() | {"verdict": verdict})
    return pd.DataFrame(rows)


def of_downward(runs: pd.DataFrame) -> pd.DataFrame:
    """Figure 7: is H's downward causation higher, by a two-tailed rank-sum test at p < 0.001?

    As in the paper, the test takes each boid's link as one value, and as 0 unless significant.
    The boids of a run are not independent, so the interval is that of the runs' means.
    """
    rows = []
    for labels, high, other in _pairs(runs, "links"):
        gap = difference([links.mean() for links in high], [links.mean() for links in other])
        of_h, of_other = np.concatenate(high), np.concatenate(other)
        test = stats.mannwhitneyu(of_h, of_other, method="asymptotic")
        lead = test.statistic - len(of_h) * len(of_other) / 2
        verdict = significant(lead, test.pvalue, level=0.001)
        rows.append(labels | gap._asdict() | {"pvalue": test.pvalue, "verdict": verdict})
    return pd.DataFrame(rows)


def _pairs(runs: pd.DataFrame, column: str) -> Iterator[tuple[dict, np.ndarray, np.ndarray]]:
    """For each contrast: its labels, H's values in `column`, and the other condition's."""
    analyses, conditions, values = (
        runs[name].to_numpy() for name in ("analysis", "condition", column)
    )
    for analysis in dict.fromkeys(analyses):
        high, low, random = (values[(analyses == analysis) & (conditions == c)] for c in "HLR")
        yield {"analysis": analysis, "contrast": "H - L"}, high, low
        yield {"analysis": analysis, "contrast": "H - R"}, high, random
