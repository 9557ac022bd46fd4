"""How many lags an estimate needs.

With too few, a source can seem to help only because it has seen the target's earlier past. That
makes a false link. With too many, the estimators fail. So the order is the lowest beyond which no
earlier value helps to predict a target.
"""

import math
from collections.abc import Sequence

import numpy as np

from gemergence.arrays import Floats
from gemergence.information.links import Estimator, Link, Sample, generator, lags_of, whole_past
from gemergence.information.smoothing import blur, features_like, slopes
from gemergence.series.recording import Recording
from gemergence.series.variables import Group, joined

MOST_ROWS = 100_000  # Symbols are examined in this many rows.

_AHEAD = 2  # So many lags beyond the order are examined in full,
_FAR_AHEAD = 10  # and so many for a straight-line effect.
_BY_CHANCE = 0.005  # About this share of searches go past the right order by chance.
_ROWS_REGRESSED = 10_000
_SURROGATES = 99
_LEAST_ROWS = 30
_MOST_FOR_PRODUCTS = 24  # With more earlier values than this, only their squares are tried.


def regression_finds_memory(
    recording: Recording, series: Floats, targets: Sequence[Group], order: int, least: float
) -> bool:
    """Whether earlier values predict what a flexible regression leaves, by over `least` nats."""
    sample = _looking_ahead(recording, order, _FAR_AHEAD, _ROWS_REGRESSED)
    if sample is None:
        return False
    past = sample.table(series, whole_past(recording, order))
    now = sample.table(series, lags_of(joined(targets), 0, 0))
    older = sample.table(series, lags_of(range(recording.n_variables), order + 1, sample.order))
    older = _with_means_and_products(older.reshape(recording.n_variables, -1, sample.size))
    now += blur(now, past, generator(0, order), sample.size)
    features = features_like(past)(past)
    now, older = (part - slopes(features, part) @ features for part in (now, older))
    if has_cycle(now):
        return True

    sums = now @ older.T
    # Each sum is weighed against its own terms, so that changing variance is not mistaken for it.
    scores = sums**2 / (now**2 @ older.T**2 + 1e-30) * (1 - len(features) / sample.size)
    nats = sums**2 / (np.outer(np.vecdot(now, now), np.vecdot(older, older)) + 1e-30) / 2
    is_real = scores / 2 > math.log(scores.size / _BY_CHANCE / 5)  # P(score > s) ≈ exp(−s / 2) / 5
    return bool((is_real & (nats > least)).any())


def _with_means_and_products(older: Floats) -> Floats:
    """From (variable, lag, row): every lag, their mean, and the products of the nearest."""
    rows = older.shape[2]
    near = older[:, :_AHEAD].reshape(-1, rows)
    first, second = np.triu_indices(len(near))
    products = near[first] * near[second] if len(near) <= _MOST_FOR_PRODUCTS else near**2
    return np.vstack([older.reshape(-1, rows), older.mean(axis=1), products])


def has_cycle(errors: Floats) -> bool:
    """Whether some (target, row) errors of prediction have a sharp peak in their spectrum.

    A cycle or a slow change is spread over so many lags that no one of them need show it.
    """
    rows = errors.shape[1]
    power = abs(np.fft.rfft(errors, 2 * rows)) ** 2  # Padding finds peaks between frequencies.
    peak = (power.max(axis=1) / (np.vecdot(errors, errors) + 1e-12)).max()
    return bool(peak > math.log(errors.size / _BY_CHANCE) and peak / rows > noticeable(rows))


def noticeable(rows: int) -> float:
    """About as many nats as the nearest-neighbour estimator's own error."""
    return 0.5 / math.sqrt(rows)


def shuffles_find_memory(
    estimator: Estimator, recording: Recording, targets: Sequence[Group], order: int
) -> bool:
    """Whether the estimator's own test finds a link from one of the next lags.

    It tries the target alone, which is the keener test, and every variable together.
    """
    sample = _looking_ahead(recording, order, _AHEAD, MOST_ROWS)
    if sample is None:
        return False
    links = {
        Link(lags_of(source, lag, lag), lags_of(target, 0, 0), whole_past(recording, order))
        for target in targets
        for lag in range(order + 1, sample.order + 1)
        for source in (target, range(recording.n_variables))
    }
    tests = (estimator.test(link, sample, _SURROGATES) for link in sorted(links))
    return any(test.pvalue < 2 * _BY_CHANCE / (1 + len(links)) for test in tests)


def _looking_ahead(recording: Recording, order: int, ahead: int, most: int) -> Sample | None:
    """Rows that have some further lags, unless the trials are too short for any."""
    for further in range(order + ahead, order, -1):
        share = 0.25 if further == order + 1 else 0.75  # Of the rows, which must be left.
        if recording.n_rows(further) >= max(_LEAST_ROWS, share * recording.n_rows(order)):
            return Sample.of(recording, further, most)
    return None
