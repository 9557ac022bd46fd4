"""Evolutionary activity, normalised component by component against a shadow population.

The statistics are Bedau and Packard's, with the normalisation of Channon (2002) and the screening
step of his program, Geb v08b3.
"""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from gemergence.models import geb
from gemergence.models.geb.bits import words_for
from gemergence.models.geb.breeding import breed
from gemergence.models.geb.compiling import compiled
from gemergence.models.geb.randomness import first_random_state, random_below
from gemergence.models.geb.state import CLOCK, constants_record

Component = tuple[int, int]

CHANNONS_THRESHOLD = 30
PARTS = ["total_grows", "median_grows", "new_stays_positive"]


class Drift:
    """Births and deaths as in a real run, but with random parents and random victims."""

    def __init__(self, parameters: geb.Parameters, seed: int) -> None:
        self._constants = constants_record(parameters)
        self._growth = max(parameters.cut_offset, 1)  # the most bits that one birth can add
        self._stream = np.zeros(1, CLOCK)
        self._stream["random"] = first_random_state(seed)

    def __call__(self, genes: geb.GenePool, counts: np.ndarray) -> geb.GenePool:
        """The pool after each row of `counts`: so many births, ending at such a population."""
        births, populations = np.ascontiguousarray(counts.T)
        rows = max(len(genes), populations.max()) + 2
        # No run of births, however unlucky, can outgrow this. Few of its pages are ever touched.
        width = words_for(int(genes.lengths.max()) + int(births.sum()) * self._growth)
        words, lengths = np.zeros((rows, width), np.int64), np.zeros(rows, np.int32)
        words[: len(genes), : genes.words.shape[1]] = genes.words
        lengths[: len(genes)] = genes.lengths
        slots = np.arange(rows, dtype=np.uint32)
        _drift(
            words, lengths, slots, len(genes), births, populations, self._stream, self._constants
        )
        living = slots[: populations[-1]]
        used = words_for(int(lengths[living].max()))
        return geb.GenePool.from_words(words[living, :used], lengths[living])


@compiled
def _drift(
    words: np.ndarray,
    lengths: np.ndarray,
    slots: np.ndarray,
    alive: int,
    births: np.ndarray,
    populations: np.ndarray,
    streams: np.ndarray,
    constants: np.ndarray,
) -> None:
    """The first `alive` of `slots` are the living. A row's births and deaths are mixed evenly."""
    stream = streams[0]
    for row in range(len(births)):
        deaths = alive + births[row] - populations[row]
        born = died = 0
        while born < births[row] or died < deaths:
            if born < births[row] and born * deaths <= died * births[row]:
                first = random_below(stream, alive)
                second = first + 1 + random_below(stream, alive - 1)
                second -= alive * (second >= alive)
                breed(
                    words, lengths, slots[alive], slots[first], slots[second], stream, constants[0]
                )
                born, alive = born + 1, alive + 1
            else:
                victim = random_below(stream, alive)
                died, alive = died + 1, alive - 1
                slots[victim], slots[alive] = slots[alive], slots[victim]


def activity(
    pools: list[geb.GenePool],
    steps: list[int],
    history: pd.DataFrame,
    parameters: geb.Parameters,
    seed: int,
) -> pd.DataFrame:
    """A real run's `statistics` by each method, from its gene pools at `steps`.

    The first pool only starts the shadow. The methods are "screened", which is our test;
    "Channon's", which also has his fixed threshold and his median; and "unscreened".
    """
    drift = Drift(parameters, seed)
    return _against_shadow(iter(pools), steps, _turnover(history, steps), drift, parameters)


def control_activity(
    start: geb.GenePool,
    steps: list[int],
    history: pd.DataFrame,
    parameters: geb.Parameters,
    seed: int,
) -> pd.DataFrame:
    """The same statistics when the run itself has no selection, from `start` on."""
    drift, turnover = Drift(parameters, seed), _turnover(history, steps)

    def pools() -> Iterator[geb.GenePool]:
        genes = start
        yield genes
        for counts in turnover:
            genes = drift(genes, counts)
            yield genes

    return _against_shadow(pools(), steps, turnover, drift, parameters)


def _turnover(history: pd.DataFrame, steps: list[int]) -> list[np.ndarray]:
    """For each gap between samples, the births and final population of each row in it."""
    counts = np.c_[np.diff(history["births"], prepend=0), history["population"]]
    return np.split(counts, history["step"].searchsorted(steps, side="right"))[1:-1]


def _against_shadow(
    pools: Iterator[geb.GenePool],
    steps: list[int],
    turnover: list[np.ndarray],
    drift: Drift,
    parameters: geb.Parameters,
) -> pd.DataFrame:
    previous = next(pools)
    real, shadow = [components(previous, parameters)], []
    for genes, counts in zip(pools, turnover, strict=True):
        real.append(components(genes, parameters))
        shadow.append(components(drift(previous, counts), parameters))
        previous = genes
    columns = {name: column for column, name in enumerate(sorted(set().union(*real, *shadow)))}
    in_real, in_shadow = _presence(real, columns), _presence(shadow, columns)
    kept = screened(in_real, in_shadow)
    methods = {
        "screened": statistics(*kept),
        "Channon's": statistics(*kept, CHANNONS_THRESHOLD, interpolated_median),
        "unscreened": statistics(in_real[1:], in_shadow),
    }
    tables = {name: table.set_axis(steps[1:]) for name, table in methods.items()}
    return pd.concat(tables, names=["method", "step"]).reset_index()


def _presence(found: list[set[Component]], columns: dict[Component, int]) -> np.ndarray:
    table = np.zeros((len(found), len(columns)), bool)
    for row, names in zip(table, found, strict=True):
        row[[columns[name] for name in names]] = True
    return table


def screened(real: np.ndarray, shadow: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Count a component, in the run and in its shadow alike, only if the run had it a sample ago.

    Both are (sample, component) presences. `real` starts one sample before `shadow`.
    """
    earlier = real[:-1]
    ever = earlier.any(axis=0)  # The other components never count, so their columns can go.
    return (real[1:] & earlier)[:, ever], (shadow & earlier)[:, ever]


def interpolated_median(values: np.ndarray) -> float:
    """Channon's median, which spreads the whole numbers equal to n evenly between n − 1 and n."""
    middle = np.sort(values)[(len(values) - 1) // 2]
    return float(middle - (np.sum(values <= middle) - len(values) / 2) / np.sum(values == middle))


def components(genes: geb.GenePool, parameters: geb.Parameters) -> set[Component]:
    """The (predecessor, link bits) of every kept rule that anyone has."""
    _, rules = genes.rules(parameters)
    return set(zip(rules["predecessor"].tolist(), rules["links"].tolist(), strict=True))


def statistics(
    real: np.ndarray,
    shadow: np.ndarray,
    threshold: int | None = None,
    median: Callable[[np.ndarray], float] = np.median,
) -> pd.DataFrame:
    """A row for each sample, from the (sample, component) presences in the run and in its shadow.

    A component is new when its activity first reaches `threshold`. By default, that is one more
    than the size of the most negative activity.
    """
    normalised = np.cumsum(real.astype(np.int32) - shadow, axis=0)
    if threshold is None:
        threshold = 1 - normalised.min(initial=0)
    above = np.logical_or.accumulate(normalised >= threshold, axis=0)
    is_new = np.diff(above, axis=0, prepend=False)
    diversity = real.sum(axis=1)
    return pd.DataFrame(
        {
            "diversity": diversity,
            "total": (normalised * real).sum(axis=1),
            "median": [
                median(row[has]) if has.any() else 0
                for row, has in zip(normalised, real, strict=True)
            ],
            "new": (normalised * is_new).sum(axis=1) / np.maximum(diversity, 1),
            "new_components": is_new.sum(axis=1),
            "threshold": threshold,
        }
    )


def passes(table: pd.DataFrame) -> dict[str, bool]:
    """Whether each of the test's `PARTS` holds, on the means of the run's four quarters."""
    statistic = table[["total", "median", "new"]]
    quarters = statistic.groupby(4 * np.arange(len(table)) // len(table)).mean()
    rises = (quarters.diff().iloc[1:] > 0).all()
    return {
        "total_grows": bool(rises["total"]),
        "median_grows": bool(rises["median"]),
        "new_stays_positive": bool((quarters["new"] > 0).all()),
    }
