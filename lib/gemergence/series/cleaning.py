"""Rows that hold no new data: copied trials, and outages that were written as zeros."""

from collections import defaultdict
from hashlib import blake2b

import numpy as np

from gemergence.arrays import Flags, Floats, Ints
from gemergence.series.recording import Recording, ranges

_LEAST_ROWS = 4  # Trials shorter than this can be alike by chance.
_MOST_LOST = 0.3  # Zeros in a larger share of the rows are the data, not an outage.


def copied_trials(recording: Recording) -> list[list[int]]:
    """Each set of identical trials."""
    if recording.n_trials == 1:
        return []
    trials, firsts = np.unique(recording.trials, return_index=True)
    # Only trials that begin with the same value need a closer look.
    _, kind, counts = np.unique(
        recording.values[0, recording.starts[firsts]], return_inverse=True, return_counts=True
    )
    by_content = defaultdict(list)
    for trial in trials[counts[kind] > 1].tolist():
        values = recording.values[:, positions_in(recording, [trial])]
        # Trials of a few distinct values, such as symbols, can be alike by chance too.
        if values.shape[1] >= _LEAST_ROWS and len(np.unique(values)) > values.size / 8 + 8:
            by_content[blake2b(values.tobytes()).digest()].append(trial)
    return [same for same in by_content.values() if len(same) > 1]


def flat_channels(recording: Recording) -> dict[int, Ints]:
    """For each variable that is constant throughout some trials, those trials."""
    trials, firsts = np.unique(recording.trials, return_index=True)
    sizes = np.add.reduceat(recording.lengths, firsts)
    positions, starts = ranges(recording.starts, recording.lengths), sizes.cumsum() - sizes
    found = {}
    for variable, series in enumerate(recording.values):
        samples = series[positions]
        is_flat = np.minimum.reduceat(samples, starts) == np.maximum.reduceat(samples, starts)
        if (is_flat := is_flat & (sizes >= _LEAST_ROWS)).any():
            found[variable] = trials[is_flat]
    return found


def positions_in(recording: Recording, trials: list[int]) -> Ints:
    """The positions of the samples in these trials."""
    firsts = recording.trials.searchsorted(trials)
    stretches = ranges(firsts, recording.trials.searchsorted(trials, side="right") - firsts)
    return ranges(recording.starts[stretches], recording.lengths[stretches])


def outages(recording: Recording) -> Ints:
    """The positions at which several variables drop to exactly 0 together, and hardly ever apart.

    Counts and rainfall are often 0 too, but each at times of its own.
    """
    is_zero: Flags = recording.values == ((0 - recording.means) / recording.scales)[:, None]
    if not is_zero.any():
        return np.empty(0, dtype=np.intp)
    is_zero[:, ~recording.is_present()] = False
    counts = is_zero.sum(axis=1)
    affected = counts > 1
    together = np.flatnonzero(is_zero[affected].all(axis=0))
    is_outage = (
        affected.sum() > 1
        and 1 < len(together) < _MOST_LOST * recording.n_rows(0)
        and all(
            _is_freak(recording.values[v], counts[v], len(together))
            for v in np.flatnonzero(affected)
        )
    )
    return together if is_outage else together[:0]


def _is_freak(series: Floats, zeros: int, shared: int) -> bool:
    """Whether the `shared` ones among a series' zeros are more than its ordinary values explain."""
    _, counts = np.unique(series, return_counts=True)
    if len(counts) <= 20:  # The series counts or classifies.
        return False
    commonest_other = np.partition(counts, -2)[-2]
    return bool(zeros - shared <= min(2 * commonest_other, 20 * shared, 0.05 * len(series)))
