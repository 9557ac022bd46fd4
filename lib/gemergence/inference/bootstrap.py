"""Confidence intervals, by resampling blocks of rows or whole trials."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from gemergence.arguments import whole_number
from gemergence.arrays import Floats, Ints
from gemergence.errors import DataError
from gemergence.inference.resampling import draw_many, remeasured
from gemergence.measures.estimators import MODEL_FREE
from gemergence.measures.g_emergence import emergence
from gemergence.measures.protocol import Measure, repeating
from gemergence.measures.shared_text import documented
from gemergence.results.fitted import Fitted, labelled_like
from gemergence.results.resampled import Interval
from gemergence.series.inputs import as_recording
from gemergence.series.recording import Recording, ranges
from gemergence.series.table import Data

Resample = Callable[[np.random.Generator], Recording]

_LEAST_TRIALS = 30  # Fewer give too narrow an interval when they are resampled whole.


class Runs(NamedTuple):
    """Runs of consecutive rows: where each starts, its length, its trial and its starting time."""

    starts: Ints
    lengths: Ints
    trials: Ints
    times: Ints


@documented
def interval(
    data: Data,
    measure: Measure = emergence,
    *,
    level: float = 0.95,
    resamples: int = 499,
    block: int | None = None,
    seed: int = 0,
    of: str = "value",
    **options: object,
) -> Interval:
    """A confidence interval for any of the package's measures, by the bootstrap.

    The bootstrap measures many *resamples*, each drawn from the data with replacement. Whole trials
    are drawn if there are at least 30. Otherwise blocks of rows are drawn, each with its own past,
    so that no lag crosses a join. The interval is the resamples' middle range, moved to centre on
    the estimate less its bias.

    An estimator that assumes no model would mistake repeated rows for information. For those, each
    resample is a random half of the trials or blocks, which varies about as much.

    Parameters
    ----------
    $data
    measure : callable
        The measure, such as `emergence`, `causality`, `granger` or `psi`.
    level : float
        The chance, aimed for, that the interval holds the true value.
    resamples : int
        How many to draw.
    block : int, optional
        The rows in a block. By default it is twice the cube root of their number. If it is given,
        blocks are drawn however many trials there are.
    $seed
    of : str
        The attribute of the result to bound, such as "autonomy" or "downward".
    **options
        Passed to `measure`, such as ``macro="centre"``.

    Returns
    -------
    Interval
        The value, with `low` and `high` in the same shape.

    $raises

    References
    ----------
    Künsch, H. R. (1989). The jackknife and the bootstrap for general stationary observations.
    *Annals of Statistics*, 17, 1217–1241.

    Examples
    --------
    $imports
    >>> bounds = ge.interval(data, ge.causality, source="X1", target="X2", resamples=99)
    >>> bounds.low < 0.693 < bounds.high  # The true value is ln 2.
    True
    """
    if not 0 < level < 1:
        raise DataError(f"level must lie between 0 and 1, as 0.95 does, not {level!r}.")
    measure = partial(measure, **options)
    recording = as_recording(data, *map(measure.keywords.get, ("covariates", "angles")))
    observed = measure(recording)
    name, value, least, terms = observed.quantity(of)
    resample, units, n_units = _resampler(_as_fitted(recording, observed), observed, block)
    draw = partial(_measure_resample, resample, repeating(measure, observed), of)
    resampled, tail = draw_many(draw, resamples, seed, "resamples"), _tail(level, n_units)
    if terms is None:
        low, high = _bounds(np.asarray(value), resampled, tail, least)
    else:
        low, high = _bounds_of_largest(terms, resampled, tail, least)
        resampled = resampled.max(axis=1)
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


def _as_fitted(recording: Recording, observed: Fitted) -> Recording:
    """The recording, marked so that each resample is prepared and fitted as it was itself."""
    assert observed.diagnostics is not None
    links = None
    if preparation := observed.diagnostics.preparation:
        recording = preparation.cleaned(recording)
        links = preparation.link_series(recording, observed.degree)
    return replace(recording, terms=observed.diagnostics.terms, links=links)


def _resampler(
    recording: Recording, observed: Fitted, block: int | None
) -> tuple[Resample, str, int]:
    """A function that draws a resample, with the name and the number of the units that it draws."""
    # Rows are drawn from among those that every fit can use.
    links, order, halves = recording.links, observed.order, observed.estimator in MODEL_FREE
    which = "half the " * halves
    usable, history = (links.recording, max(order, links.fitted)) if links else (recording, order)
    if block is None and recording.n_trials >= _LEAST_TRIALS:
        draw = partial(_draw_trials, usable, history, halves)
        return partial(_resample, recording, order, draw), f"{which}trials", recording.n_trials
    rows = usable.n_rows(history)
    block = min(round(2 * rows ** (1 / 3)), rows // 2) if block is None else block
    whole_number("block", block, high=rows // 2)
    draw = partial(_draw_blocks, usable, history, block, halves)
    return (
        partial(_resample, recording, order, draw),
        f"{which}blocks of {block} rows",
        rows // block,
    )


def _tail(level: float, units: int) -> float:
    """The share of the resamples to cut from each end.

    With few units, resamples vary too little. So less is cut, by as much as would widen a normal
    interval to Student's.
    """
    return float(ndtr(stdtrit(units - 1, (1 - level) / 2) * np.sqrt(units / (units - 1))))


def _bounds(value: Floats, resampled: Floats, tail: float, least: float) -> Floats:
    """The resamples' middle range, moved down to where the true value should lie.

    Resamples lie above the estimate by as much as the estimate lies above the truth, so that bias
    comes off twice. The range keeps its skew, without which it would often miss values near zero.
    The bias can be judged from the resamples' mean or from their median, and each end of the
    interval takes whichever puts it further out.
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


def _measure_resample(
    resample: Resample, measure: Measure, of: str, rng: np.random.Generator
) -> Floats:
    what = "A resample, which holds only some of the rows,"
    quantity = remeasured(measure, resample(rng), of, what)
    return np.asarray(quantity.value if quantity.terms is None else quantity.terms)


def _draw_trials(recording: Recording, order: int, halves: bool, rng: np.random.Generator) -> Runs:
    count = recording.n_trials
    chosen = rng.permutation(count)[: count // 2] if halves else rng.integers(count, size=count)
    firsts = recording.trials.searchsorted(chosen)
    counts = recording.trials.searchsorted(chosen, side="right") - firsts
    stretches, trials = ranges(firsts, counts), np.repeat(np.arange(len(chosen)), counts)
    has_rows = recording.lengths[stretches] > order
    stretches = stretches[has_rows]
    return Runs(
        recording.starts[stretches] + order,
        recording.lengths[stretches] - order,
        trials[has_rows],
        recording.start_times[stretches] + order,
    )


def _draw_blocks(
    recording: Recording, order: int, block: int, halves: bool, rng: np.random.Generator
) -> Runs:
    """Draw blocks of usable rows. A block that passes the last row goes on from the first.

    A block is cut wherever its rows aren't consecutive.
    """
    total = recording.n_rows(order)
    if halves:
        starts = (
            rng.integers(total) + block * rng.permutation(total // block)[: total // block // 2]
        )
    else:
        starts = rng.integers(total, size=-(-total // block))
    numbers = ((starts[:, None] + np.arange(block)) % total).ravel()[:total]
    rows = recording.locate(order, numbers)
    firsts = np.flatnonzero(np.diff(rows.position, prepend=-2) != 1)
    lengths = np.diff(firsts, append=len(numbers))
    by_trial = rows.position[firsts].argsort(kind="stable")
    firsts, lengths = firsts[by_trial], lengths[by_trial]
    trials = recording.trials[rows.stretch[firsts]]
    return Runs(rows.position[firsts], lengths, trials, recording.times(rows)[firsts])


def _resample(
    recording: Recording,
    order: int,
    draw: Callable[[np.random.Generator], Runs],
    rng: np.random.Generator,
) -> Recording:
    runs, links = draw(rng), recording.links
    if links:
        links = links._replace(recording=_stitched(links.recording, runs, links.fitted))
    return replace(_stitched(recording, runs, order), links=links)


def _stitched(recording: Recording, runs: Runs, order: int) -> Recording:
    """A recording whose stretches are copies of the runs, each with its own past before it."""
    lengths = runs.lengths + order
    positions = ranges(runs.starts - order, lengths)
    return replace(
        recording.mapped(lambda series: series.take(positions, axis=1)),
        starts=lengths.cumsum() - lengths,
        lengths=lengths,
        trials=runs.trials,
        start_times=runs.times - order,
    )
