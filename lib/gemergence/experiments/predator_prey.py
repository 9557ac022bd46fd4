"""Figure 3: the predator's G-autonomy over trials (Seth 2010, section 3.2.2)."""

from collections.abc import Callable, Iterable
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from gemergence import batch, measures
from gemergence.experiments import statistics
from gemergence.models import predator_prey
from gemergence.models.predator_prey import Evolution, Trial

ORDER = 4
DEGREE = 3  # of the nonlinear analysis
MAX_ORDER = 10  # of the search by AIC
PAPERS_RANKING = (1, 4, 3, 2)  # the conditions, from the most G-autonomous to the least
ALPHA = 0.001
MOST_CONTROLLERS = 0.8  # the share that must rank so, for the claim to count as reproduced


class Predator(NamedTuple):
    """A way of steering: the labels of its rows in a table, and `simulate`'s arguments."""

    labels: dict[str, Any]
    options: dict[str, Any]


def evolutions(count: int, stream: str = "evolution", **options: Any) -> list[Evolution]:
    """`count` runs of the genetic algorithm, cached apart from anything that measures them."""
    name = " ".join([stream, options.get("reading", "")])
    tasks = [{"seed": seed, **options} for seed in batch.seeds(count, name)]
    return batch.run(predator_prey.evolve, tasks, label=name)


def rule_followers(**constants: Any) -> list[Predator]:
    """The predators of conditions 1 to 3."""
    return [Predator({"condition": n}, {"condition": n, **constants}) for n in (1, 2, 3)]


def evolved(runs: Iterable[Evolution], generation: int | None = None) -> list[Predator]:
    """The best predator of each run, at its end or at a given generation."""
    stage = {} if generation is None else {"generation": generation}
    return [
        Predator(
            {"condition": 4, "reading": run.reading, "controller": number, **stage},
            {"controller": run.best if generation is None else run.champion(generation)},
        )
        for number, run in enumerate(runs, start=1)
    ]


def series(trial: Trial) -> pd.DataFrame:
    """Step-to-step changes in each agent's mean distance from the world's two midlines."""
    offsets = np.abs(trial.positions - trial.constants.size / 2)
    distances = (offsets[..., 0] + offsets[..., 1]) / 2
    return pd.DataFrame(np.diff(distances, axis=0), columns=trial.agents)


def _autonomy(data: pd.DataFrame, order: int | str = ORDER, degree: int = 1) -> float:
    if order == "aic":
        order = measures.select_order(data, criterion="aic", max_order=MAX_ORDER)
    result = measures.autonomy(data, "predator", order=order, degree=degree, test=None, check=False)
    return float(result.value)


def autonomy(order: int | str = ORDER, degree: int = 1, **options: Any) -> dict[str, float]:
    """The predator's G-autonomy in the trial that `simulate(**options)` gives."""
    return {"autonomy": _autonomy(series(predator_prey.simulate(**options)), order, degree)}


def full_analysis(**options: Any) -> dict[str, float]:
    """All that the paper reports of the trial that `simulate(**options)` gives."""
    data = series(predator_prey.simulate(**options))
    return {
        "autonomy": _autonomy(data),
        "nonlinear": _autonomy(data, degree=DEGREE),
        "order_8": _autonomy(data, order=8),
        "aic_order": measures.select_order(data, criterion="aic", max_order=MAX_ORDER),
        "adjusted_r2": measures.adjusted_r2(data, order=ORDER).mean(),
        "dickey_fuller_p": measures.dickey_fuller(data, lags=ORDER)["pvalue"].max(),
    }


def run_trials(
    analysis: Callable[..., dict[str, float]],
    predators: Iterable[Predator],
    trials: int,
    stream: str = "trials",
    **options: Any,
) -> pd.DataFrame:
    """A row of `analysis` for each trial of each predator. No two predators share a seed."""
    rows, tasks = [], []
    for predator in predators:
        name = " ".join(map(str, [stream, *predator.labels.values()]))
        for number, seed in enumerate(batch.seeds(trials, name), start=1):
            rows.append(predator.labels | {"trial": number})
            tasks.append({"seed": seed, **predator.options, **options})
    results = batch.run(analysis, tasks, label=stream)
    return pd.DataFrame([row | result for row, result in zip(rows, results, strict=True)])


def is_papers_ranking(samples: dict[int, pd.Series], equal_var: bool = True) -> bool:
    """Whether the conditions rank as in the paper, with every t-test passing after Bonferroni."""
    pairs = list(combinations(PAPERS_RANKING, 2))
    tests = [stats.ttest_ind(samples[a], samples[b], equal_var=equal_var) for a, b in pairs]
    return all(test.statistic > 0 and test.pvalue * len(pairs) < ALPHA for test in tests)


def ranks_as_in_paper(
    table: pd.DataFrame, column: str = "autonomy", equal_var: bool = True
) -> pd.Series:
    """The paper's comparison, made once for each controller in a table of one reading's trials."""
    rules = {n: table.loc[table["condition"] == n, column] for n in (1, 2, 3)}
    controllers = table[table["condition"] == 4].groupby("controller")[column]
    return controllers.apply(lambda values: is_papers_ranking(rules | {4: values}, equal_var))


def independent_values(table: pd.DataFrame, column: str = "autonomy") -> dict[int, pd.Series]:
    """Each condition's independent values: its trials, or in condition 4 the controllers' means."""
    rules = {n: table.loc[table["condition"] == n, column] for n in (1, 2, 3)}
    return rules | {4: table[table["condition"] == 4].groupby("controller")[column].mean()}


def difference(first: pd.Series, second: pd.Series, paired: bool = False) -> dict[str, float]:
    """The difference between two means, with its 95% interval: Welch's, unless `paired`."""
    estimate, low, high, _ = statistics.difference(first, second, paired)
    return {"estimate": estimate, "low": low, "high": high}
