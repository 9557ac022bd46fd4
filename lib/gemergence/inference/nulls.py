"""Null distributions: agents shifted in time, and permuted residuals."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from gemergence.arrays import Floats
from gemergence.errors import DataError
from gemergence.inference.resampling import Derived, Measure, draw_many, values_only
from gemergence.measures.causal import emergence
from gemergence.measures.subjects import Estimate, link_ends
from gemergence.results.result import drawings
from gemergence.series.inputs import as_recording
from gemergence.series.recording import chunk_rows
from gemergence.series.table import Data
from gemergence.var.analysis import Analysis
from gemergence.var.scores import Scores, score_statistic
from gemergence.var.significance import Question, Restrictions

Series = Callable[[Floats], Any]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class NullTest(Derived):
    """A measure beside its null distribution. `statistic` is what is compared with `null`."""

    statistic: float
    statistic_name: str
    null: Floats

    @property
    def pvalue(self) -> float:
        """How often the null is at least as high, counting the data itself as one draw."""
        return float((1 + (self.null >= self.statistic).sum()) / (1 + len(self.null)))

    @property
    def pvalue_below(self) -> float:
        """How often the null is at least as low. A cohesive group can score below its null."""
        return float((1 + (self.null <= self.statistic).sum()) / (1 + len(self.null)))

    def to_frame(self) -> pd.DataFrame:
        """One tidy row."""
        low, median, high = np.quantile(self.null, [0.025, 0.5, 0.975])
        row = {
            "measure": self.measure,
            "value": self.value,
            "statistic": self.statistic,
            "null_median": median,
            "null_low": low,
            "null_high": high,
            "pvalue": self.pvalue,
            "pvalue_below": self.pvalue_below,
            "draws": len(self.null),
        }
        return pd.DataFrame([row])

    def plot(self, ax: Any = None) -> Any:
        """Draw the null distribution, and where the data falls in it."""
        title = f"p = {self.pvalue:.3g} above, {self.pvalue_below:.3g} below"
        return drawings().null(self.null, self.statistic, self.statistic_name, title, ax)

    def _tables(self) -> dict[str, pd.DataFrame]:
        shown = self.to_frame().set_index("measure").rename_axis(None).drop(columns="draws")
        if self.statistic_name == self.measure:
            shown = shown.drop(columns="statistic")
        return {f"The null's {self.statistic_name}: its median and middle 95%": shown}


def agent_null(
    positions: Any,
    series: Series,
    measure: Measure = emergence,
    *,
    surrogates: int = 199,
    seed: int = 0,
    of: str = "value",
    **options: Any,
) -> NullTest:
    """Compare a group with surrogates whose agents move as before, but not together.

    Each surrogate shifts every agent round in time by its own random offset, and recomputes the
    macro. No lag reaches across the seam where an agent's end meets its beginning.

    Args:
        positions: A (time, agent, ...) array, or a list of them for several trials.
        series: Turns such an array into the DataFrame to measure, macro included. It is called
            on each stretch between seams, so it may difference or smooth.
        measure: `emergence`, `psi`, `dynamical_dependence`, or any measure with one value.
        surrogates: How many to make. The smallest possible p-value is 1 / (surrogates + 1).
        seed: The same seed gives the same null, on any number of cores.
        of: The result's attribute to compare, such as "mean_upward" or "delta".
        **options: Passed to `measure`, such as `macro="centre"` and `order=5`.
    """
    trials = [np.asarray(trial) for trial in positions] if isinstance(positions, list) else []
    trials = trials or [np.asarray(positions)]
    if any(trial.ndim < 2 or not 2 <= trial.shape[1] < len(trial) for trial in trials):
        raise DataError(
            "positions must be (time, agent, ...), with at least two agents and more times than "
            f"agents, not of shape {trials[0].shape}."
        )
    frames = [pd.DataFrame(series(trial)) for trial in trials]
    observed = measure(frames if len(frames) > 1 else frames[0], **options)
    name, value = Derived.quantity(observed, of)
    if np.ndim(value):
        raise DataError("The null needs a measure with one value, such as emergence or causality.")
    draw = partial(
        _measure_surrogate,
        trials,
        partial(_shifted_series, series, frames[0].columns, observed.order),
        values_only(measure, options, observed),
        of,
    )
    return NullTest(
        measure=name,
        value=value,
        method=f"against {surrogates} surrogates with each agent shifted in time",
        result=observed,
        statistic=value,
        statistic_name=name,
        null=draw_many(draw, surrogates, seed, "surrogates"),
    )


def _measure_surrogate(
    trials: list[Floats], shifted: Callable[..., pd.DataFrame], measure: Measure, of: str, rng: Any
) -> float:
    frames = [shifted(trial, rng) for trial in trials]
    try:
        return float(Derived.quantity(measure(frames if len(frames) > 1 else frames[0]), of)[1])
    except DataError as error:
        raise DataError(
            f"A surrogate, which loses rows at each agent's seam, can't be fitted. {error}"
        ) from error


def _shifted_series(
    series: Series, columns: pd.Index, order: int, positions: Floats, rng: np.random.Generator
) -> pd.DataFrame:
    """The series of shifted agents, with a row of NaN at every seam."""
    seams = rng.integers(len(positions), size=(positions.shape[1],))
    shifted = np.empty_like(positions)
    for agent, seam in enumerate(seams):
        head, tail = np.split(positions[:, agent], [len(positions) - seam])
        shifted[seam:, agent], shifted[:seam, agent] = head, tail
    gap = np.full((1, len(columns)), np.nan)
    parts = [gap]
    for stretch in np.split(shifted, np.sort(seams)):
        if len(stretch) > order:
            made = series(stretch)
            values = made.to_numpy() if isinstance(made, pd.DataFrame) else np.asarray(made)
            parts += [values.reshape(len(values), len(columns)), gap]
    return pd.DataFrame(np.concatenate(parts), columns=columns, copy=False)


def permutation_test(
    data: Data,
    source: Any = None,
    target: Any = None,
    *,
    permutations: int = 999,
    seed: int = 0,
    order: int | str = "auto",
    degree: int = 1,
    check: bool = True,
) -> NullTest:
    """Test G-causality or, given only a `target`, G-autonomy, without the χ² approximation.

    The restricted model's residuals are shuffled against the source's past, and the robust score
    statistic is recomputed. Shuffling a series itself would destroy its autocorrelation, and
    comparing plain values would mistake changing variance for a link.
    """
    if target is None:
        raise DataError("Name the target, and a source unless you are testing its autonomy.")
    recording = as_recording(data)
    sources, targets = link_ends(recording, target if source is None else source, target)
    analysis = Analysis(recording, order, degree, "robust", targets)
    observed = Estimate(analysis, check).one_link(sources, targets)

    question = Question(sources, np.array([targets]))
    fit = analysis.test_fit
    pieces = Scores(fit, Restrictions(fit, [question], analysis.order).batches).pieces()
    regressors, residuals = (np.concatenate(part, -1) for part in [*zip(*pieces, strict=True)][1:])
    draw = partial(_permuted_statistic, regressors, residuals)
    return NullTest(
        measure=observed.measure,
        value=observed.value,
        method=f"against {permutations} permutations of the restricted residuals",
        result=observed,
        statistic=observed.statistic,
        statistic_name="score statistic",
        null=draw_many(draw, permutations, seed, "permutations"),
    )


def _permuted_statistic(regressors: Floats, residuals: Floats, rng: np.random.Generator) -> float:
    shuffled = residuals[0].take(rng.permutation(residuals.shape[-1]), axis=-1)
    sums = (shuffled @ regressors.T).ravel()
    variance, step = np.zeros((len(sums), len(sums))), chunk_rows(len(sums))
    for first in range(0, shuffled.shape[1], step):
        rows = slice(first, first + step)
        terms = (shuffled[:, None, rows] * regressors[:, rows]).reshape(len(sums), -1)
        variance += terms @ terms.T
    return float(score_statistic(sums, variance))
