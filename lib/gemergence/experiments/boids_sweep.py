"""The runs behind Figure 6: a grid of the weights a₁, a₂ and a₃, with a₄ equal to a₃."""

from collections.abc import Sequence

import pandas as pd

from gemergence import batch, measures
from gemergence.experiments.boids import CONDITIONS, ORDER
from gemergence.experiments.boids_emergence import DEGREES, Options, measure, recorded
from gemergence.models import boids

WEIGHTS = ["a1", "a2", "a3"]
#: The cell of condition H, through which the paper's three cross-sections pass.
CELL_H = dict(zip(WEIGHTS, CONDITIONS["H"], strict=False))


def tasks(levels: Sequence[float], repeats: int, **settings: object) -> list[dict[str, object]]:
    """Arguments for every cell of the grid, each with `repeats` seeds of its own."""
    return [
        cell | settings | {"seeds": batch.seeds(repeats, "sweep {a1} {a2} {a3}".format(**cell))}
        for cell in batch.grid(**dict.fromkeys(WEIGHTS, levels))
    ]


def section_tasks(
    levels: Sequence[float], repeats: int, **settings: object
) -> list[dict[str, object]]:
    """As `tasks`, but only for the cells that Figure 6 shows: its three cross-sections."""
    return [
        task
        for task in tasks(levels, repeats, **settings)
        if any(task[weight] == level for weight, level in CELL_H.items())
    ]


def is_stationary(data: pd.DataFrame) -> bool:
    """Whether every series passes the Dickey–Fuller test at p < 0.01, as in the paper's §3.2.2."""
    return bool((measures.dickey_fuller(data, lags=ORDER - 1)["pvalue"] < 0.01).all())


def cell_runs(a1: float, a2: float, a3: float, seeds: Sequence[int], steps: int) -> pd.DataFrame:
    """One cell: each run's linear and nonlinear G-emergence, and whether it is nonstationary.

    "drifting" says whether the run would be nonstationary if its series were not differenced.

    Parameters
    ----------
    a1, a2, a3 : float
        The weights of aggregation, avoidance and matching.
    seeds : sequence of int
        One for each run.
    steps : int

    Returns
    -------
    DataFrame
        A row for each run, numbered under "repeat".

    Examples
    --------
    >>> from gemergence.experiments.boids_sweep import cell_runs
    >>> cell_runs(0.1, 0.3, 0.3, seeds=[1, 2], steps=1000).columns.tolist()
    ['repeat', 'linear', 'nonlinear', 'nonstationary', 'drifting']
    """
    rows = []
    for repeat, seed in enumerate(seeds):
        data = recorded(boids.simulate((a1, a2, a3, a3), steps, seed))
        values = {analysis: measure(data, degree).value for analysis, degree in DEGREES.items()}
        tested = {"nonstationary": data, "drifting": data.cumsum()}
        failed = {name: not is_stationary(series) for name, series in tested.items()}
        rows.append({"repeat": repeat, **values, **failed})
    return pd.DataFrame(rows)


def cell_stationarity(
    a1: float,
    a2: float,
    a3: float,
    seeds: Sequence[int],
    steps: int,
    model: Options,
    recording: Options,
) -> dict[str, bool]:
    """Whether one cell is nonstationary in every run, under any program.

    `model` has options for `simulate`, and `recording` has options for `recorded`. The result says
    whether the "first_run" is nonstationary, and whether "every_run" is. The first stationary run
    settles that, so the rest are not flown.
    """
    flocks = (boids.simulate((a1, a2, a3, a3), steps, seed, **model) for seed in seeds)
    failures = (not is_stationary(recorded(flock, **recording)) for flock in flocks)
    first_run = next(failures)
    return {"first_run": first_run, "every_run": first_run and all(failures)}
