"""Figure 3: the predator's G-autonomy over trials (Seth 2010, section 3.2.2)."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from gemergence import batch, measures
from gemergence.models import predator_prey
from gemergence.models.predator_prey import Evolution, Trial

ORDER = 4
DEGREE = 3  # of the nonlinear analysis
MAX_ORDER = 10  # of the search by AIC

_simulate: Callable[..., Trial] = predator_prey.simulate  # It checks its own arguments.


class Predator(NamedTuple):
    """A way of steering.

    Attributes
    ----------
    labels : dict
        The columns that name it in a table.
    options : dict
        The arguments that make `simulate` run it.
    """

    labels: dict[str, object]
    options: dict[str, object]


def evolutions(count: int, stream: str = "evolution", **options: object) -> list[Evolution]:
    """Run the genetic algorithm several times, over all cores, and cache the runs.

    Parameters
    ----------
    count : int
        How many runs. A larger count extends the same list.
    stream : str
        The name from which the seeds are made, together with the reading's.
    **options
        Passed to `evolve`.

    Returns
    -------
    list of Evolution

    Examples
    --------
    >>> from gemergence.experiments import predator_prey as experiment
    >>> runs = experiment.evolutions(2, reading="relay", generations=3)
    >>> experiment.evolved(runs)[1].labels
    {'condition': 4, 'reading': 'relay', 'controller': 2}
    """
    name = f"{stream} {options.get('reading', '')}"
    tasks = [{"seed": seed, **options} for seed in batch.seeds(count, name)]
    return batch.run(predator_prey.evolve, tasks, label=name)


def rule_followers(**constants: float) -> list[Predator]:
    """The predators of conditions 1 to 3, which follow fixed rules.

    Parameters
    ----------
    **constants : float or bool
        New values for any of the model's constants.

    Returns
    -------
    list of Predator

    Examples
    --------
    >>> from gemergence.experiments.predator_prey import rule_followers
    >>> rule_followers(reach=20)[2].options
    {'condition': 3, 'reach': 20}
    """
    return [Predator({"condition": n}, {"condition": n, **constants}) for n in (1, 2, 3)]


def evolved(runs: Iterable[Evolution], generation: int | None = None) -> list[Predator]:
    """The best predator of each run of evolution.

    Parameters
    ----------
    runs : iterable of Evolution
    generation : int, optional
        Which generation's best. The default is the last.

    Returns
    -------
    list of Predator
        Their label "controller" numbers the runs from 1.

    Examples
    --------
    >>> from gemergence.experiments.predator_prey import evolved
    >>> from gemergence.models.predator_prey import evolve
    >>> evolved([evolve(generations=2)], generation=0)[0].labels
    {'condition': 4, 'reading': 'one-sided', 'controller': 1, 'generation': 0}
    """
    stage = {} if generation is None else {"generation": generation}
    return [
        Predator(
            {"condition": 4, "reading": run.reading, "controller": number, **stage},
            {"controller": run.best if generation is None else run.champion(generation)},
        )
        for number, run in enumerate(runs, start=1)
    ]


def series(trial: Trial) -> pd.DataFrame:
    """The paper's series: changes in each agent's mean distance from the world's two midlines.

    Parameters
    ----------
    trial : Trial

    Returns
    -------
    pandas.DataFrame
        A row for each step but the first, and a column for each agent.

    Examples
    --------
    >>> from gemergence.experiments.predator_prey import series
    >>> from gemergence.models.predator_prey import simulate
    >>> series(simulate(condition=1, steps=100)).shape
    (99, 7)
    """
    offsets = np.abs(trial.positions - trial.constants.size / 2)
    distances = (offsets[..., 0] + offsets[..., 1]) / 2
    return pd.DataFrame(np.diff(distances, axis=0), columns=trial.agents)


def autonomy_in(data: pd.DataFrame, order: int = ORDER, degree: int = 1) -> float:
    """The predator's G-autonomy in nats, given a trial's `series`."""
    result = measures.autonomy(data, "predator", order=order, degree=degree, test=None, check=False)
    return float(result.value)


def papers_measures(data: pd.DataFrame) -> dict[str, float]:
    """The row that `full_analysis` describes, given a trial's `series`."""
    return {
        "autonomy": autonomy_in(data),
        "nonlinear": autonomy_in(data, degree=DEGREE),
        "order_8": autonomy_in(data, order=8),
        "aic_order": measures.select_order(data, criterion="aic", max_order=MAX_ORDER),
        "adjusted_r2": measures.adjusted_r2(data, order=ORDER).mean(),
        "dickey_fuller_p": measures.dickey_fuller(data, lags=ORDER)["pvalue"].max(),
    }


def autonomy(**options: object) -> dict[str, float]:
    """Run one trial, and measure the predator's G-autonomy.

    Parameters
    ----------
    **options
        Passed to `simulate`.

    Returns
    -------
    dict
        The one entry "autonomy", in nats.

    Examples
    --------
    >>> from gemergence.experiments.predator_prey import autonomy
    >>> round(autonomy(condition=1)["autonomy"], 1)
    2.0
    """
    return {"autonomy": autonomy_in(series(_simulate(**options)))}


def full_analysis(**options: object) -> dict[str, float]:
    """Run one trial, and measure all that the paper reports.

    Parameters
    ----------
    **options
        Passed to `simulate`.

    Returns
    -------
    dict
        The predator's G-autonomy ("autonomy"), and the same at degree 3 ("nonlinear") and at
        order 8 ("order_8"). Then the checks: the order that AIC picks ("aic_order"), the mean fit
        ("adjusted_r2"), and the largest p-value of the test for stationarity ("dickey_fuller_p").

    Examples
    --------
    >>> from gemergence.experiments.predator_prey import full_analysis
    >>> round(float(full_analysis(condition=1)["adjusted_r2"]), 1)
    0.9
    """
    return papers_measures(series(_simulate(**options)))


def run_trials(
    analysis: Callable[..., dict[str, float]],
    predators: Iterable[Predator],
    trials: int,
    stream: str = "trials",
    **options: object,
) -> pd.DataFrame:
    """Analyse several trials of each predator, over all cores. No two predators share a seed.

    Parameters
    ----------
    analysis : callable
        Takes the arguments of `simulate` and returns a row, as `autonomy` and `full_analysis` do.
    predators : iterable of Predator
    trials : int
        How many of each predator.
    stream : str
        The name from which the seeds are made, together with each predator's labels.
    **options
        More arguments for `analysis`, such as `steps`.

    Returns
    -------
    pandas.DataFrame
        A row for each trial: the predator's labels, the trial's number and the analysis.

    Examples
    --------
    >>> from gemergence.experiments import predator_prey as experiment
    >>> table = experiment.run_trials(experiment.autonomy, experiment.rule_followers(), trials=2)
    >>> table.groupby("condition")["autonomy"].mean().idxmax().item()
    1
    """
    rows, tasks = [], []
    for predator in predators:
        name = " ".join(map(str, [stream, *predator.labels.values()]))
        for number, seed in enumerate(batch.seeds(trials, name), start=1):
            rows.append(predator.labels | {"trial": number})
            tasks.append({"seed": seed, **predator.options, **options})
    results = batch.run(analysis, tasks, label=stream)
    return pd.DataFrame([row | result for row, result in zip(rows, results, strict=True)])
