"""Bookkeeping: many runs' results as the tidy tables that the Geb notebooks draw and show."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from gemergence.experiments.geb import species, takeovers
from gemergence.experiments.geb.runs import FEW, Run, fates
from gemergence.models.geb.running import CENSUS_EVERY

RUN = ["model", "run"]


def _of_each(runs: Sequence[Run], table: Callable[[Run], pd.DataFrame]) -> pd.DataFrame:
    return pd.concat({(run.model, run.number): table(run) for run in runs}, names=RUN).reset_index()


def fates_in_words(runs: Sequence[Run]) -> pd.DataFrame:
    """`runs.fates`, under headings that need no key."""
    headings = {
        "model": "reading",
        "run": "run",
        "step": "steps run",
        "extinct": "died out",
        "fewest": "lowest population",
        "steps_with_few": f"steps with {FEW} agents or fewer",
        "births": "births",
        "genotype_length": "final genotype (bits)",
    }
    return fates(runs)[list(headings)].rename(columns=headings)


def takeover_steps(milestones: pd.DataFrame) -> pd.DataFrame:
    """The step of each run's takeover by each count, in words."""
    steps = milestones["takeover"].map("{:,.0f}".format).replace("inf", "never")
    table = milestones.assign(step=steps, run="run " + milestones["run"].astype(str))
    table = table.rename(columns={"model": "reading", "among": "majority of"})
    wide = table.pivot_table("step", ["reading", "majority of"], "run", "first", sort=False)
    return wide.rename_axis(columns=None).reset_index().fillna("")


def running_averages(runs: Sequence[Run], steps: int) -> pd.DataFrame:
    """The counts of the paper's Figure 5, each averaged over `steps`, at every fifth census."""

    def averages(run: Run) -> pd.DataFrame:
        counts = run.history.set_index("step")[["population", "reproducing", "killing"]]
        return counts.rolling(steps // CENSUS_EVERY, center=True).mean().iloc[::5].dropna()

    return _of_each(runs, averages).round(2)


def behaviour_shares(runs: Sequence[Run]) -> pd.DataFrame:
    """Each behaviour's share of the adults, every 1,000 steps."""
    shares = _of_each(
        runs, lambda run: takeovers.shares(run.history).iloc[:: takeovers.POOLED_ROWS]
    )
    return shares.round(4)


def species_over_time(runs: Sequence[Run], members: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Each species' share of the adults in each era, from each run's `species.find_species`."""
    shares = {
        (run.model, run.number): species.abundance(adults, species.ERA).stack()
        for run, adults in zip(runs, members, strict=True)
    }
    table = pd.concat(shares, names=RUN).rename("share").reset_index()
    return table[table["species"] != species.NO_SPECIES].round(3)


def species_habits(runs: Sequence[Run], members: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The share of each species' members that showed each behaviour."""
    habits = {
        (run.model, run.number): pd.crosstab(
            adults["species"], adults["behaviour"], normalize="index", dropna=False
        )
        for run, adults in zip(runs, members, strict=True)
    }
    table = pd.concat(habits, names=RUN).round(3)
    table.columns = pd.Index(list(table.columns))  # The behaviours were categories.
    return table.reset_index().query(f"species != {species.NO_SPECIES}")


def heading_shares(bearings: Mapping[str, np.ndarray], width: int = 15) -> pd.DataFrame:
    """`rebels.bearings` in bins of `width` degrees, each named by its middle."""
    edges = np.arange(-180, 181, width)
    shares = {name: np.histogram(at, edges)[0] / len(at) for name, at in bearings.items()}
    table = pd.DataFrame(shares).assign(degrees=edges[1:] - width / 2)
    return table.melt("degrees", var_name="senses", value_name="share")


def run_means(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Several experiments' tables as one, with a row for each run's mean in each condition."""
    means = {
        name: table.groupby(RUN).mean().rename_axis(columns="condition").stack()
        for name, table in tables.items()
    }
    return pd.concat(means, names=["experiment"]).rename("mean").dropna().reset_index()
