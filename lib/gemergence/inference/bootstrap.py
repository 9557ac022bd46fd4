"""Confidence intervals, by resampling blocks of rows or whole trials."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri, stdtrit

from gemergence.arguments import whole_number
from gemergence.arrays import Floats, Ints
from gemergence.errors import DataError
from gemergence.inference.resampling import Derived, Measure, draw_many, values_only
from gemergence.measures.causal import emergence
from gemergence.results.result import Values, drawings, labelled_like, tidy_labels
from gemergence.series.inputs import as_recording
from gemergence.series.recording import Recording, ranges
from gemergence.series.table import Data

_LEAST_TRIALS = 30  # Fewer give too narrow an interval when they are resampled whole.


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Interval(Derived):
    """A measure with a confidence interval for its true value.

    Estimates are biased upward, so where the bias is large the interval may lie below `value`.
    """

    low: Values
    high: Values
    level: float
    resampled: Floats  # (resample, ...)

    def to_frame(self) -> pd.DataFrame:
        """A tidy table with a row for each value."""
        is_spectrum = isinstance(self.value, np.ndarray)
        labels = self.result.labels() if is_spectrum else tidy_labels(self.value)
        numbers = {name: np.ravel(getattr(self, name)) for name in ("value", "low", "high")}
        return pd.DataFrame({"measure": self.measure, **labels, **numbers, "level": self.level})

    def plot(self, ax: Any = None) -> Any:
        """Draw each value with its interval."""
        return drawings().intervals(self.to_frame(), ax)

    def _tables(self) -> dict[str, pd.DataFrame]:
        frame = self.to_frame().drop(columns="level")
        return {"": frame.set_index(list(frame.columns[:-3]))}


def interval(
    data: Data,
    measure: Measure = emergence,
    *,
    level: float = 0.95,
    resamples: int = 499,
    block: int | None = None,
    seed: int = 0,
    of: str = "value",
    **options: Any,
) -> Interval:
    """A bootstrap confidence interval for any of the package's measures.

    Whole trials are resampled if there are at least 30, and otherwise blocks of rows, each with
    its own past, so that no lag crosses a join. The interval is the resamples' percentile range,
    moved to centre on the estimate less its bias.

    Args:
        data: As for `granger`.
        measure: Such as `emergence`, `causality`, `granger` or `psi`.
        level: The coverage aimed for.
        resamples: How many to draw.
        block: The rows in a block; by default twice the cube root of their number. Giving it
            resamples blocks however many trials there are.
        seed: The same seed gives the same interval, on any number of cores.
        of: The result's attribute to bound, such as "autonomy" or "downward".
        **options: Passed to `measure`, such as `macro="centre"`.
    """
    if not 0 < level < 1:
        raise DataError(f"level must lie between 0 and 1, as 0.95 does, not {level!r}.")
    recording = as_recording(data)
    observed = measure(recording, **options)
    name, value = Derived.quantity(observed, of)
    if diagnostics := getattr(observed, "diagnostics", None):
        recording = replace(recording, terms=diagnostics.terms)

    rows = recording.n_rows(observed.order)
    if block is None and recording.n_trials >= _LEAST_TRIALS:
        resample, units = partial(_resample_trials, recording), "trials"
        n_units = recording.n_trials
    else:
        block = min(round(2 * rows ** (1 / 3)), rows // 2) if block is None else block
        whole_number("block", block, high=rows // 2)
        resample = partial(_resample_blocks, recording, observed.order, block)
        units, n_units = f"blocks of {block} rows", rows // block
    terms = getattr(observed, "largest_of", {}).get(of)
    again = values_only(measure, options, observed)
    draw = partial(_measure_resample, resample, again, terms or of)
    resampled = draw_many(draw, resamples, seed, "resamples")
    least = -np.inf if of in getattr(observed, "can_be_negative", ()) else 0.0
    tail = _tail(level, n_units)
    if terms:
        low, high = _bounds_of_largest(np.asarray(getattr(observed, terms)), resampled, tail, least)
        resampled = resampled.max(axis=1)
    else:
        low, high = _bounds(np.asarray(value), resampled, tail, least)
    return Interval(
        measure=name,
        value=value,
        method=f"with a {100 * level:g}% interval from {resamples} resamples of {units}",
        result=observed,
        low=labelled_like(value, low),
        high=labelled_like(value, high),
        level=level,
        resampled=resampled,
    )


def _tail(level: float, units: int) -> float:
    """The share to cut from each end. Few units make resamples too narrow, so cut less: as much
    as widens a normal interval to Student's."""
    return float(ndtr(stdtrit(units - 1, (1 - level) / 2) * np.sqrt(units / (units - 1))))


def _bounds(value: Floats, resampled: Floats, tail: float, least: float) -> Floats:
    """Resamples are biased from the estimate as it is from the truth, so the bias comes off twice.

    Unlike the basic interval this keeps their skew, which near zero is what gives it coverage.
    Skew also parts their mean from their median; each end takes the bias that puts it further out.
    """
    middles = np.sort([resampled.mean(axis=0), np.median(resampled, axis=0)], axis=0)[::-1]
    spread = np.quantile(resampled, [tail, 1 - tail], axis=0, method="weibull") - middles
    return np.asarray(np.maximum(np.maximum(2 * value - middles, least) + spread, least))


def _bounds_of_largest(terms: Floats, resampled: Floats, tail: float, least: float) -> Floats:
    """The bootstrap fails for a maximum of tied terms, so each term is bounded instead.

    Any of the lower bounds could be too high, so they are widened as by Bonferroni's correction.
    """
    low, high = _bounds(terms, resampled, tail, least)
    low = terms - abs(terms - low) * ndtri(tail / len(terms)) / ndtri(tail)
    return np.array([max(low.max(), least), high.max()])


def _measure_resample(resample: Any, measure: Measure, of: str, rng: Any) -> Floats:
    try:
        return np.asarray(Derived.quantity(measure(resample(rng)), of)[1])
    except DataError as error:
        raise DataError(
            f"A resample, which holds about 63% of the distinct rows, can't be fitted. {error}"
        ) from error


def _resample_trials(recording: Recording, rng: np.random.Generator) -> Recording:
    chosen = rng.integers(recording.n_trials, size=recording.n_trials)
    firsts = recording.trials.searchsorted(chosen)
    counts = recording.trials.searchsorted(chosen, side="right") - firsts
    stretches = ranges(firsts, counts)
    return _stitched(
        recording,
        recording.starts[stretches],
        recording.lengths[stretches],
        np.repeat(np.arange(len(chosen)), counts),
        recording.start_times[stretches],
    )


def _resample_blocks(
    recording: Recording, order: int, block: int, rng: np.random.Generator
) -> Recording:
    """Circular blocks of usable rows. A block is cut wherever its rows aren't consecutive."""
    total = recording.n_rows(order)
    numbers = (rng.integers(total, size=(-(-total // block), 1)) + np.arange(block)) % total
    rows = recording.locate(order, numbers.ravel()[:total])
    firsts = np.flatnonzero(np.diff(rows.position, prepend=-2) != 1)
    lengths = np.diff(firsts, append=total)
    by_trial = rows.position[firsts].argsort(kind="stable")
    firsts, lengths = firsts[by_trial], lengths[by_trial]
    return _stitched(
        recording,
        rows.position[firsts] - order,
        lengths + order,
        recording.trials[rows.stretch[firsts]],
        recording.times(rows)[firsts] - order,
    )


def _stitched(
    recording: Recording, starts: Ints, lengths: Ints, trials: Ints, start_times: Ints
) -> Recording:
    """A recording whose stretches are copies of the given spans."""
    return replace(
        recording,
        values=recording.values.take(ranges(starts, lengths), axis=1),
        starts=lengths.cumsum() - lengths,
        lengths=lengths,
        trials=trials,
        start_times=start_times,
    )
