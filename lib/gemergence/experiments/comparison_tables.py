"""The tables in which notebook 11 sums up the runs of `gemergence.experiments.comparison`."""

from collections.abc import Sequence

import pandas as pd

from gemergence.experiments.comparison import MEASURES
from gemergence.experiments.statistics import difference


def against_null(runs: pd.DataFrame, by: str) -> pd.DataFrame:
    """For each measure and each value of `by`, how many runs lie beyond their null's 95%."""
    counts = {
        "above 0": runs["value"] > 0,
        "above its null": runs["pvalue"] <= 0.025,
        "below its null": runs["pvalue_below"] <= 0.025,
    }
    columns = {
        "runs": ("value", "count"),
        "median": ("value", "median"),
        "the null's median": ("null_median", "median"),
        **{name: (name, "sum") for name in counts},
    }
    table = runs.assign(**counts).groupby(["measure", by], sort=False).agg(**columns)
    return table.loc[list(MEASURES)].round(4)


def by_condition(runs: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """Each column's mean in H, L and R, and H's lead over L with its 95% interval."""
    groups = runs.groupby("condition")[list(columns)]
    high, rigid = groups.get_group("H"), groups.get_group("L")
    leads = [difference(high[name], rigid[name])[:3] for name in columns]
    return groups.mean().T.join(pd.DataFrame(leads, columns, ["H − L", "low", "high"]))
