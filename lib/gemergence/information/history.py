"""How many lags an estimate needs.

With too few, a source can seem to help only because it has seen the target's earlier past. That
makes a false link. With too many, the estimators fail. So the order is the lowest beyond which no
earlier value helps to predict a target.
"""

import math
from collections.abc import Iterable

import numpy as np

from gemergence.arrays import Floats
from gemergence.information.links import Estimator, Link, Sample, generator, lags_of, whole_past
from gemergence.information.smoothing import blur, features_like, slopes
from gemergence.series.recording import Recording
from gemergence.series.variables import Group, joined

_AHEAD = 2  # So many lags beyond the order are examined.
_BY_CHANCE = 0.005  # About this share of searches go past the right order by chance.
_ROWS_REGRESSED = 10_000
_ROWS_SHUFFLED = 100_000
_SURROGATES = 99
_LEAST_ROWS = 30
_MOST_FOR_PRODUCTS = 24  # With more earlier values than this, only their squares are tried.


def regression_finds_memory(
    recording: Recording, series: Floats, targets: Iterable[Group], order: int
) -> bool:
    """Whether an earlier value, or a product of two, predicts what a flexible regression leaves.

    It must do so beyond chance, and by enough for the nearest-neighbour estimator to notice.
    """
    sample = _looking_ahead(recording, order, _ROWS_REGRESSED)
    if sample is None:
        return False
    past = sample.table(series, whole_past(recording, order))
    now = sample.table(series, lags_of(joined(targets), 0, 0))
    older = sample.table(series, lags_of(range(recording.n_variables), order + 1, sample.order))
    first, second = np.triu_indices(len(older))
    if len(older) > _MOST_FOR_PRODUCTS:
        first = second = np.arange(len(older))
    older = np.vstack([older, older[first] * older[second]])
    now += blur(now, past, generator(0, order), sample.size)
    features = features_like(past)(past)
    now, older = (part - slopes(features, part) @ features for part in (now, older))

    sums = now @ older.T
    # Each sum is weighed against its own terms, so that changing variance is not mistaken for it.
    scores = sums**2 / (now**2 @ older.T**2 + 1e-30) * (1 - len(features) / sample.size)
    nats = sums**2 / (np.outer(np.vecdot(now, now), np.vecdot(older, older)) + 1e-30) / 2
    is_real = scores / 2 > math.log(scores.size / _BY_CHANCE / 5)
    # The estimator's own error is about this large.
    return bool((is_real & (nats > 0.5 / math.sqrt(recording.n_rows(order)))).any())


def test_finds_memory(
    estimator: Estimator, recording: Recording, targets: Iterable[Group], order: int
) -> bool:
    """Whether the estimator's own test finds a link from one of the next lags.

    It tries the target alone, which is the keener test, and every variable together.
    """
    sample = _looking_ahead(recording, order, _ROWS_SHUFFLED)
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


def _looking_ahead(recording: Recording, order: int, most: int) -> Sample | None:
    """Rows that have some further lags, unless the trials are too short for any."""
    for further in range(order + _AHEAD, order, -1):
        if recording.n_rows(further) >= max(_LEAST_ROWS, recording.n_rows(order) / 4):
            return Sample.of(recording, further, most)
    return None
