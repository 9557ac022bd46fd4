"""What a column's name, or its values, suggest that it holds."""

import re
from collections.abc import Hashable
from functools import lru_cache

import numpy as np
import pandas as pd

from gemergence.series.labelled import clocks, dates

_ID = r"( local)?( ?(id|identifier|name|no|nr|num|number|index|idx))?"
_UNIT = r"( (in )?(s|sec|secs|seconds|ms|us|ns|min|minutes|h|hours|days|years|utc))?"
# Each pattern must match a whole name, as `words` spells it. The first match decides.
_KINDS = {
    "trial": rf"(trial|epoch|run|session|subject|participant|replicate|segment)s?{_ID}",
    "agent": "(agent|track|particle|individual|identity|animal|fish|bird|boid|person|ped|"
    rf"pedestrian|object|variable|channel|series)s?{_ID}",
    "part": rf"(key ?point|body ?part|node|landmark)s?{_ID}",
    "id": "id",
    "time": rf"(times?|dates?|date ?time|time ?stamps?|year|frame){_ID}{_UNIT}",
    # These may also name a variable (T for temperature), so their values must look like a clock.
    "perhaps time": "(t|sample|frame|step|time ?step|tick|period|quarter|month|week|day|hour|"
    rf"second|ms|generation|yr)s?{_ID}{_UNIT}|.*\b(time|elapsed|time ?stamp)s?\b.*",
    "row": rf"column 1|unnamed 0|(index|idx|row|rownames|obs|no|id){_ID}",
}
COUNT = re.compile(
    r".*\b(frame|sample|step|tick|generation|year|index|idx|row|column|unnamed)s?\b.*"
)
LEAST_ROWS = 20  # A column is told by its values alone only if it has this many.
SAMPLE = 5000  # The first so many values show what kind a column is.


@lru_cache(maxsize=4096)
def words(name: Hashable) -> str:
    """The words of a name, so that `Time (s)` and `time_s` are the same."""
    return " ".join(re.findall(r"[^\W_]+", str(name).lower()))


@lru_cache(maxsize=4096)
def kind(name: Hashable) -> str | None:
    """What a name suggests that its column holds, such as "time" or "trial"."""
    text = words(name) if isinstance(name, str) else ""
    return next((kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, text)), None)


def is_count(clock: pd.Series | pd.Index) -> bool:
    """Whether a clock counts something, such as frames, and so is never rounded."""
    is_named_so = clock.name is None or COUNT.fullmatch(words(clock.name))
    return clock.dtype.kind in "iu" and bool(is_named_so)


def named(table: pd.DataFrame, *kinds: str) -> list[Hashable]:
    return [name for wanted in kinds for name in table.columns.tolist() if kind(name) == wanted]


def are_labels(column: pd.Series) -> bool:
    """Whether a column holds whole numbers or words, each at least twice on average."""
    values = column.dropna() if column.hasnans else column
    if values.dtype.kind in "Mm" or (values.dtype.kind == "f" and not dates.is_whole(values)):
        return False
    return len(values) >= 2 * len(values.unique()) > 0


def run_count(column: pd.Series) -> int:
    values = column.to_numpy() if column.dtype.kind in "iu" else pd.factorize(column)[0]
    return int(np.count_nonzero(values[1:] != values[:-1])) + 1


def keeps_time(stamps: pd.Series) -> bool:
    """Whether the stamps, in any order, are those of one regular series with few repeats."""
    if stamps.dtype.kind not in "iufMm" or stamps.hasnans:
        return False
    distinct = np.unique(stamps.to_numpy())
    starts = np.arange(len(distinct)) == 0
    is_regular = clocks.absent_before(distinct, starts, False) is not None
    return is_regular and len(distinct) > 0.8 * len(stamps)


def is_counter(column: pd.Series) -> bool:
    """Whether the values advance by about equal steps.

    They may be out of order, provided that there are many and that each occurs about equally often.
    """
    if column.dtype.kind not in "iuf":
        return False
    values = column.dropna().to_numpy(float)
    if steps_evenly(values[:SAMPLE]):
        return True
    distinct, counts = np.unique(values, return_counts=True)
    is_uniform = len(distinct) >= LEAST_ROWS and counts.mean() > 0.8 * counts.max()
    return bool(is_uniform and steps_evenly(distinct, 0.2))


def steps_evenly(values: np.ndarray, tolerance: float = 0.51, share: float = 0.75) -> bool:
    """Whether most steps differ from the median step by at most `tolerance` times its size."""
    if not np.isfinite(values).all():
        return False
    steps = np.diff(values)
    steps = steps[steps != 0]
    if len(steps) == 0:
        return False
    usual = np.quantile(steps, 0.5, method="lower")
    return bool(np.mean(np.abs(steps / usual - 1) <= tolerance) >= share)


def mostly_rises(column: pd.Series) -> bool:
    if column.dtype.kind not in "iuf":
        return False
    values = column.to_numpy(float, na_value=np.nan)
    return bool((values[1:] >= values[:-1]).sum() > 0.8 * (len(values) - 1))


def rises_evenly(column: pd.Series) -> bool:
    """Whether a long column rises by equal steps, but for a few gaps, new starts or rounding."""
    if len(column) < LEAST_ROWS or column.dtype.kind not in "iuf":
        return False
    values = column.to_numpy(float, na_value=np.nan)
    first = values[:SAMPLE]
    if (first[1:] > first[:-1]).mean() < 0.9 or not np.isfinite(values).all():
        return False
    if steps_evenly(first, 1e-3, 0.9):
        return True
    wander = np.abs(values - np.linspace(values[0], values[-1], len(values))).max()
    return bool(len(values) >= 50 and wander < np.ptp(values) / len(values))
