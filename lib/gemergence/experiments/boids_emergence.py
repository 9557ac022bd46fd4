"""Flocks flown and measured as the paper does: the runs behind Figures 5, 6 and 7."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from gemergence import batch, measures
from gemergence.arrays import Flags
from gemergence.errors import DataError
from gemergence.experiments.boids import (
    CONDITIONS,
    MACRO,
    ORDER,
    TRANSIENT,
    centre_one_step_late,
    series_with,
    settled,
)
from gemergence.experiments.boids_appearance import appearance, neighbour_memory
from gemergence.models import boids
from gemergence.results.emergence import Emergence
from gemergence.results.result import Result

DEGREES = {"linear": 1, "nonlinear": 3}
SIGNIFICANT = 1e-5  #: The paper's level of 0.01, after its Bonferroni correction.
AIC_LIMIT = 10  #: The largest order that AIC may choose, here as for the predator.
MEMORY_LAG = 100  #: The steps over which we ask whether a boid keeps its neighbours.

#: Keyword arguments, such as those of `simulate`.
Options = Mapping[str, Any]


def tasks(runs: int, stream: str = "flock", **settings: object) -> list[dict[str, object]]:
    """Arguments for `runs` runs of each condition, as one task for each run.

    Parameters
    ----------
    runs : int
    stream : str
        Names the seeds. Each stream and condition has seeds of its own.
    **settings
        Further arguments, which every task shares.

    Returns
    -------
    list of dict
        Each has "condition", "seed" and the settings.

    Examples
    --------
    >>> from gemergence.experiments.boids_emergence import tasks
    >>> [task["condition"] for task in tasks(2)]
    ['H', 'H', 'L', 'L', 'R', 'R']
    """
    return [
        {**settings, "condition": condition, "seed": seed}
        for condition in CONDITIONS
        for seed in _seeds(runs, stream, condition)
    ]


def grouped_tasks(runs: int, stream: str = "flock", **settings: object) -> list[dict[str, object]]:
    """The same runs as `tasks`, but as one task for each condition, for `measured_runs`.

    Parameters
    ----------
    runs, stream, **settings
        As in `tasks`.

    Returns
    -------
    list of dict
        Each has "condition", a list of "seeds", and the settings.

    Examples
    --------
    >>> from gemergence.experiments.boids_emergence import grouped_tasks
    >>> [(task["condition"], len(task["seeds"])) for task in grouped_tasks(25)]
    [('H', 25), ('L', 25), ('R', 25)]
    """
    return [
        {**settings, "condition": condition, "seeds": _seeds(runs, stream, condition)}
        for condition in CONDITIONS
    ]


def _seeds(runs: int, stream: str, condition: str) -> list[int]:
    return batch.seeds(runs, f"{stream} {condition}")


def recorded(flock: boids.Flock, late_centre: bool = False, norm: int = 2) -> pd.DataFrame:
    """The paper's series from a whole run, in any of the ways that its text allows.

    Parameters
    ----------
    flock : Flock
    late_centre : bool
        Whether the centre is recorded before the boids move, and so lags them by a step.
    norm : {2, 1}
        Distance from the middle is Euclidean (2) or city-block (1).

    Returns
    -------
    DataFrame
        As `gemergence.experiments.boids.series` gives.

    Examples
    --------
    >>> from gemergence.experiments.boids_emergence import recorded
    >>> from gemergence.models import boids
    >>> recorded(boids.simulate((0.1, 0.3, 0.3, 0.3), steps=600), late_centre=True).shape
    (98, 11)
    """
    data = series_with(settled(flock), flock.centre[TRANSIENT:], flock.size, norm)
    return centre_one_step_late(data) if late_centre else data


def measure(data: pd.DataFrame, degree: int) -> Emergence:
    """The centre's G-emergence at the paper's order, with the paper's F-tests."""
    return measures.emergence(data, MACRO, order=ORDER, degree=degree, test="F", check=False)


def measured_runs(
    condition: str,
    seeds: Sequence[int],
    steps: int = 5000,
    recordings: Sequence[Options] = ({},),
    aggregation: bool = True,
    **model: object,
) -> pd.DataFrame:
    """Fly a flock for each seed, and take every measurement that the paper reports.

    Parameters
    ----------
    condition : {"H", "L", "R"}
    seeds : sequence of int
    steps : int
    recordings : sequence of dict
        Options for `recorded`. Each flock is flown once, and measured in each of these ways.
    aggregation : bool
        If false, a₁ is 0, so that no boid takes any notice of the centre.
    **model
        Options for `simulate`.

    Returns
    -------
    DataFrame
        A row for each seed, recording (by its number) and analysis (linear or nonlinear), with:

        - "emergence", and its factors "autonomy" and "upward";
        - whether it is significant, if the boids are tested together ("joint") or if each must
          pass alone ("separate");
        - "downward", the mean G-causality from the centre to a boid; "links", the boids' own
          values, with 0 for any that is not significant; and "linked", the share that are;
        - "aic_order", the order that AIC picks;
        - the flock's `appearance`, and its "neighbour_memory".

        If the measure refuses a recording, its rows have the cause under "refused" instead.

    Examples
    --------
    >>> from gemergence.experiments.boids_emergence import measured_runs
    >>> measured_runs("L", seeds=[0])[["analysis", "joint", "linked"]]
        analysis  joint  linked
    0     linear   True     1.0
    1  nonlinear   True     1.0
    """
    a1, *others = CONDITIONS[condition]
    options: Options = model
    rows = []
    for seed in seeds:
        flock = boids.simulate((a1 if aggregation else 0, *others), steps, seed, **options)
        looks = _looks(flock)
        for number, recording in enumerate(recordings):
            for row in _measurements(recorded(flock, **recording)):
                rows.append({"seed": seed, "recording": number, **row, **looks})
    return pd.DataFrame(rows)


def _looks(flock: boids.Flock) -> dict[str, float]:
    positions = settled(flock)
    memory = neighbour_memory(positions, flock.size, MEMORY_LAG, every=MEMORY_LAG)
    looks = appearance(positions, flock.headings[TRANSIENT:], flock.size, every=20)
    return looks | {"neighbour_memory": memory}


def _measurements(data: pd.DataFrame) -> Iterator[Mapping[str, object]]:
    try:
        results = {analysis: measure(data, degree) for analysis, degree in DEGREES.items()}
        aic_order = measures.select_order(data, "aic", max_order=AIC_LIMIT)
    except DataError as error:
        yield from ({"analysis": analysis, "refused": str(error)} for analysis in DEGREES)
        return
    for analysis, result in results.items():
        autonomous = _significant(result.autonomy).all()
        downward = result.downward.value.to_numpy()
        linked = _significant(result.downward)
        yield {
            "analysis": analysis,
            "refused": "",
            "emergence": result.value,
            "autonomy": result.autonomy.value,
            "upward": result.mean_upward,
            "joint": autonomous and _significant(result.joint_upward).all(),
            "separate": autonomous and _significant(result.upward).all(),
            "downward": downward.mean(),
            "links": downward * linked,
            "linked": linked.mean(),
            "aic_order": aic_order,
        }


def _significant(result: Result) -> Flags:
    return np.asarray(result.pvalue) < SIGNIFICANT
