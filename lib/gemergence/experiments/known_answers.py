"""Each measure, linear and model-free, on systems whose answer is known."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.integrate import quad
from scipy.stats import entropy

from gemergence import inference, measures
from gemergence.arrays import Floats
from gemergence.errors import DataError, UnreliableResultWarning
from gemergence.experiments import known_systems
from gemergence.measures.protocol import Measure
from gemergence.runtime.silence import ignoring

MACRO = "macro"


def _one_bit_less(flips: float) -> float:
    """What a fair coin tells of a copy of itself that is sometimes flipped, in nats."""
    return float(np.log(2) + flips * np.log(flips) + (1 - flips) * np.log(1 - flips))


def _for_the_product() -> float:
    """Given w, the link from x is Gaussian with weight w. This is its mean over w."""
    return float(
        quad(lambda w: np.log1p(4 * w**2) * np.exp(-(w**2) / 2), 0, 10)[0] / (np.pi / 2) ** 0.5
    )


#: Each system, with twice the true transfer entropy from x to y. From y to x it is always 0.
LINKS = {
    "weighted sum": (known_systems.linear_pair, float(np.log(1 + 0.4**2))),
    "Hénon maps": (known_systems.henon_maps, np.inf),
    "product": (known_systems.product, _for_the_product()),
    "XOR": (known_systems.xor, 2 * _one_bit_less(0.05)),
}


def link_run(system: str, seed: int, steps: int) -> pd.DataFrame:
    """The true link and the absent one, by each estimator. A refusal leaves NaN."""
    make, truth = LINKS[system]
    data, rows = make(np.random.default_rng(seed), steps), []
    estimators: dict[str, dict[str, Any]] = {
        "linear": {},
        "powers": {"degree": 3},
        "products": {"estimator": "products"},
        "model-free": {"estimator": "discrete" if system == "XOR" else "knn"},
    }
    for name, options in estimators.items():
        for link, ends, true in (("real", "xy", truth), ("absent", "yx", 0.0)):
            try:
                result = measures.causality(data, ends[0], ends[1], check=False, **options)
                found = {"value": result.value, "pvalue": result.pvalue}
            except DataError:
                found = {"value": np.nan, "pvalue": np.nan}
            rows.append({"estimator": name, "link": link, "truth": true, **found})
    return pd.DataFrame(rows)


def link_summary(runs: pd.DataFrame) -> pd.DataFrame:
    """For each system, estimator and link: the median value, and how often it was found."""
    marked = runs.assign(found=runs["pvalue"] <= 0.05, refused=runs["pvalue"].isna())
    grouped = marked.groupby(["link", "system", "estimator"], sort=False, as_index=False)
    return grouped.agg({"truth": "first", "value": "median", "found": "mean", "refused": "mean"})


def glider_world(size: int = 20) -> np.ndarray:
    """A glider's whole lap of a world that also holds a still block and a blinker."""
    grid = np.zeros((size, size), int)
    grid[[0, 1, 2, 2, 2], [1, 2, 0, 1, 2]] = 1
    grid[3:5, 13:15] = grid[14, 3:6] = 1
    return known_systems.life(grid, 4 * size + 4)


def cells_as_trials(world: np.ndarray) -> pd.DataFrame:
    """Every cell obeys one rule, so each is a trial: its state, and its live neighbours."""
    steps, cells = len(world), world[0].size
    columns = {"cell": world, "neighbours": known_systems.live_neighbours(world)}
    table = {name: values.reshape(steps, cells).T.ravel() for name, values in columns.items()}
    return pd.DataFrame({"trial": np.arange(cells).repeat(steps), **table})


def one_step(world: np.ndarray, local: pd.Series, step: int) -> pd.DataFrame:
    """Each cell at one step, with its value from the transfer entropy of `cells_as_trials`."""
    rows, columns = np.indices(world[step].shape).reshape(2, -1)
    values = {"alive": world[step].ravel(), "transfer": local.xs(step, level="time").to_numpy()}
    return pd.DataFrame({"row": rows, "column": columns, **values})


def surprise_of_cells(world: np.ndarray, order: int) -> float:
    """The entropy that a cell has left given its own past, in nats.

    Its neighbours settle its next state exactly, so this is also their true transfer entropy.
    """
    windows = np.lib.stride_tricks.sliding_window_view(world, order + 1, axis=0)
    patterns = windows @ 2 ** np.arange(order + 1)  # The newest state is the highest bit.
    whole, past = (np.bincount(own.ravel()) for own in (patterns, patterns % 2**order))
    return float(entropy(whole) - entropy(past))


class Macro(NamedTuple):
    """A system's parts, a function of them, and that function's true Ψ."""

    simulate: Callable[[np.random.Generator, int], Floats]
    of: Callable[[Floats], Floats]
    psi: float


def _gaussian_information(correlation: float) -> float:
    return float(-np.log(1 - correlation**2) / 2)


MACROS = {
    "parity of four bits": Macro(
        known_systems.parity, lambda parts: parts.sum(axis=1) % 2, _one_bit_less(0.01)
    ),
    "one part, squared": Macro(known_systems.slow_parts, lambda parts: parts[:, 0] ** 2, 0.0),
    "sum of four parts": Macro(
        known_systems.slow_parts,
        lambda parts: parts.sum(axis=1),
        _gaussian_information(0.9) - 4 * _gaussian_information(0.9 / 2),
    ),
}


def macro_run(system: str, seed: int, steps: int, surrogates: int) -> pd.DataFrame:
    """Three measures of emergence, each linear and model-free, beside its truth and its null.

    Each macro is a function of its parts, and has a law of its own. So its true G-emergence and its
    true dynamical dependence are both 0.
    """
    simulate, macro_of, true_psi = MACROS[system]
    free = "discrete" if system.startswith("parity") else "knn"
    emergence, dependence = (
        partial(measure, order=1, test=None)
        for measure in (measures.emergence, measures.dynamical_dependence)
    )
    chosen: dict[tuple[str, str], Measure] = {
        ("Ψ", "linear"): partial(measures.psi, estimator="gaussian"),
        ("Ψ", "model-free"): partial(measures.psi, estimator=free),
        ("G-emergence", "linear"): emergence,
        ("G-emergence", "model-free"): partial(emergence, estimator=free),
        ("dynamical dependence", "linear"): dependence,
        ("dynamical dependence", "model-free"): partial(dependence, estimator=free),
    }
    parts = simulate(np.random.default_rng(seed), steps)
    table = _beside_nulls(parts, macro_of, chosen, seed, surrogates)
    return table.assign(truth=np.where(table["measure"] == "Ψ", true_psi, 0.0))


def synchrony(phases: Floats) -> Floats:
    """How far some (time, clock) phases agree, from 0 for not at all to 1 for wholly."""
    return np.asarray(abs(np.exp(1j * phases).mean(axis=1)))


def kuramoto_run(coupling: float, seed: int, steps: int, surrogates: int) -> pd.DataFrame:
    """The emergence of the clocks' synchrony from their phases, beside its null."""
    phases = known_systems.kuramoto(np.random.default_rng(seed), steps, coupling)
    angles = list(range(phases.shape[1]))
    chosen: dict[tuple[str, str], Measure] = {
        ("G-emergence", "linear"): partial(measures.emergence, order=1, test=None, angles=angles),
        ("Ψ", "linear"): partial(measures.psi, estimator="gaussian", angles=angles),
        ("Ψ", "model-free"): partial(measures.psi, estimator="knn", angles=angles),
    }
    table = _beside_nulls(phases, synchrony, chosen, seed, surrogates)
    return table.assign(synchrony=synchrony(phases).mean())


def _beside_nulls(
    parts: Floats,
    macro_of: Callable[[Floats], Floats],
    chosen: dict[tuple[str, str], Measure],
    seed: int,
    surrogates: int,
) -> pd.DataFrame:
    """A row for each measure, beside the same parts shifted in time. A refusal leaves NaN."""

    def series(some: Floats) -> pd.DataFrame:
        return pd.DataFrame(np.c_[some, macro_of(some)], columns=[*range(some.shape[1]), MACRO])

    rows, options = [], {"macro": MACRO, "check": False}
    for (name, estimator), measure in chosen.items():
        row: dict[Any, Any] = {"value": np.nan}
        with suppress(DataError), ignoring(UnreliableResultWarning):
            asked = partial(measure, **options)
            null = inference.agent_null(parts, series, asked, surrogates=surrogates, seed=seed)
            row = (
                null.to_frame().iloc[0][["value", "null_low", "null_median", "null_high"]].to_dict()
            )
        rows.append({"measure": name, "estimator": estimator, **row})
    return pd.DataFrame(rows)
