"""When the spinners take over a run, and what comes before them.

The paper doesn't say what "dominant" is a share of. So a behaviour's share can be taken among all
the adults, or among the adults that try to kill, and every result here is given both ways.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from gemergence.experiments.geb.runs import Run
from gemergence.models import geb

SIMPLE = ["everything", "forward_kill"]  # the paper's two early strategies
NAMED = ["spinner", *SIMPLE]  # The other behaviours are leftovers, or are those of the founders.
COUNTED = {"adults": list(geb.BEHAVIOURS), "killers": [*NAMED, "other_killer"]}
POOLED_ROWS = 10  # Shares are pooled over this many rows of statistics, which is 1,000 steps.
FEWEST_SEEN = 50  # A share of fewer agents than this, in all of those rows, isn't counted.


def shares(history: pd.DataFrame, among: str = "adults") -> pd.DataFrame:
    """Each behaviour's share of the "adults" or "killers" over the last 1,000 steps, by step."""
    counts = history.set_index("step")[COUNTED[among]].rolling(POOLED_ROWS).sum().dropna()
    seen = counts.sum(axis=1)
    return counts.div(seen.where(seen >= FEWEST_SEEN), axis=0)


def first_majorities(history: pd.DataFrame, among: str = "adults") -> pd.Series:
    """The first step at which each behaviour's share was over a half, or infinity."""
    majority = shares(history, among) > 0.5
    steps = {name: min(held.index[held], default=np.inf) for name, held in majority.items()}
    return pd.Series(steps, dtype=float)


def takeover(run: Run, among: str = "adults") -> float:
    """The first step at which spinners were the majority, or infinity."""
    return float(first_majorities(run.history, among)["spinner"])


def rules_established(run: Run) -> float:
    """The first sampled step at which most genotypes held a rule, or infinity."""
    for sample in run.samples:
        owners, _ = sample.genes.rules(run.parameters)
        if len(np.unique(owners)) > len(sample.genes) / 2:
            return sample.step
    return np.inf


def milestones(runs: Iterable[Run]) -> pd.DataFrame:
    """When things first happened in each run.

    Parameters
    ----------
    runs : iterable of Run

    Returns
    -------
    DataFrame
        Two rows for each run, one `among` adults and one among killers. `rules_by` is the step by
        which most genotypes held a rule. `first` is the first of the paper's three strategies to
        be a majority, and `takeover` the step at which spinners were. Before that step,
        `commonest_early` was the commonest behaviour, and the two simple strategies together
        peaked at the share `simple_peak`.
    """
    return pd.DataFrame([_milestones(run, among) for run in runs for among in COUNTED])


def _milestones(run: Run, among: str) -> dict[str, object]:
    majorities = first_majorities(run.history, among)[NAMED]
    early = run.history[run.history["step"] < majorities["spinner"]]
    return {
        **run.label,
        "among": among,
        "last_step": run.step,
        "extinct": run.extinct,
        "rules_by": rules_established(run),
        "commonest_early": early[COUNTED[among]].sum().idxmax(),
        "simple_peak": shares(early, among)[SIMPLE].sum(axis=1).max(),
        "first": majorities.idxmin() if majorities.min() < np.inf else "none",
        "takeover": majorities["spinner"],
    }
