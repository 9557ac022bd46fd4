"""Giving two sets of subjects the same amounts of data.

Every measure is biased upward on a short recording, and noisier there too. A floor takes away most
of the bias, but none of the noise or its skew. So a test between sets whose lengths differ is only
valid once they no longer do.
"""

import numpy as np
import pandas as pd

from gemergence.arrays import Ints
from gemergence.series.table import Data, Table, as_table


def matched_sizes(first: Ints, second: Ints, paired: bool) -> Ints:
    """How many samples each subject keeps, those of `first` and then those of `second`.

    Each is matched with its pair or else with those of the same rank by length in the other set,
    and keeps as many as the shortest of them has. One short recording thus shortens few others.
    """
    matches = min(len(first), len(second))
    places = [
        np.arange(matches) if paired else (2 * _ranks(own) + 1) * matches // (2 * len(own))
        for own in (first, second)
    ]
    sizes, match = np.concatenate([first, second]), np.concatenate(places)
    shortest = np.full(matches, sizes.max())
    np.minimum.at(shortest, match, sizes)
    return shortest[match]


def _ranks(sizes: Ints) -> Ints:
    return sizes.argsort(kind="stable").argsort()


def size_of(data: Data, as_series: bool) -> int:
    """How many samples a subject has, not counting gaps.

    Unless `as_series`, the data goes to a function that we know nothing of. An array may then hold
    anything, such as agents' positions, so it is counted and cut along its first axis only.
    """
    if _stays_whole(data, as_series):
        return int(np.prod(np.shape(data)[: max(np.ndim(data) - 1, 1)]))  # type: ignore[arg-type]
    return int(np.isfinite(as_table(data).values).all(axis=1).sum())


def first_part(data: Data, size: int, as_series: bool) -> Data:
    """A subject's first trials, or the start of its recording, with `size` samples in all."""
    if (whole := size_of(data, as_series)) <= size:
        return data
    if isinstance(data, np.ndarray | pd.DataFrame) and _stays_whole(data, as_series):
        return data[: max(round(len(data) * size / whole), 1)]
    table = as_table(data)
    end = int(np.isfinite(table.values).all(axis=1).cumsum().searchsorted(size)) + 1
    last = int(table.trial_lengths.cumsum().searchsorted(end))
    lengths = np.append(table.trial_lengths[:last], end - table.trial_lengths[:last].sum())
    if isinstance(data, list | tuple) and len(data) == len(table.trial_lengths):
        return [*data[:last], data[last][: lengths[-1]]]
    return _with_trials(table, lengths)


def _stays_whole(data: Data, as_series: bool) -> bool:
    return not as_series and isinstance(data, np.ndarray | pd.DataFrame)


def _with_trials(table: Table, lengths: Ints) -> Table:
    values, names = table.values[: lengths.sum()], table.trial_names[: len(lengths)]
    return table._replace(values=values, trial_lengths=lengths, trial_names=names)
