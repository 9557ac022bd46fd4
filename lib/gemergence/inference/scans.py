"""One measure over many settings, or over windows that slide through time."""

import inspect
import itertools
import time
import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from gemergence.arguments import whole_number
from gemergence.errors import DataError, UnreliableResultWarning
from gemergence.inference.resampling import Measure
from gemergence.measures.causal import emergence
from gemergence.runtime import parallel
from gemergence.series.table import Data, Table, as_table

_WINDOWS_PER_TASK = 16
_WINDOWS_FOR_ORDER = 5


def sensitivity(
    versions: Mapping[str, Data] | Data,
    measure: Measure = emergence,
    *,
    orders: Iterable[int | str] = (1, 2, 5, "auto"),
    degrees: Iterable[int] = (1, 3),
    **options: Any,
) -> pd.DataFrame:
    """A tidy table of `measure` under every combination of preprocessing, order and degree.

    `versions` maps a label to each way of preparing the data; plain data counts as one version.
    `options` go to `measure`. A combination that can't be fitted has NaN values. Its reason, or
    any warning from the diagnostics, is in the `problem` column. For `psi` the orders are lags,
    and a measure that has no degree is computed once.
    """
    versions = versions if isinstance(versions, Mapping) else {"as given": versions}
    accepted = inspect.signature(measure).parameters
    history = "lag" if "lag" in accepted else "order"
    settings = [
        {history: order} | ({"degree": degree} if degree != 1 else {})
        for order, degree in itertools.product(orders, degrees if "degree" in accepted else [1])
        if history == "order" or not isinstance(order, str)
    ]
    calls = [
        partial(
            _summary,
            partial(measure, data, **setting, **options),
            {
                "preprocessing": label,
                "order_asked": str(setting[history]),
                "degree": setting.get("degree", 1),
            },
        )
        for label, data in versions.items()
        for setting in settings
    ]
    if not calls:
        raise DataError("There is nothing to compare: give at least one version, order and degree.")
    return _gathered(calls, "settings")


def windows(
    data: Data,
    measure: Measure = emergence,
    *,
    size: int,
    step: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """A tidy table of `measure` in windows of `size` samples, `step` apart (default: half that).

    `start`, `stop` and `middle` count samples; with trials, a window takes the same times from
    each. An automatic order is chosen once, as the median over five windows, so that the values
    can be compared. A window that can't be fitted has NaN values. Its reason, or any warning from
    the diagnostics, is in the `problem` column. Overlapping windows' p-values aren't independent.
    """
    table = as_table(data)
    duration = int(table.trial_lengths.max())
    whole_number("size", size, low=2, high=duration)
    step = size // 2 if step is None else step
    whole_number("step", step)
    starts = np.arange(0, duration - size + 1, step)
    measure = _with_one_order(partial(measure, **options), table, starts, size)
    per_task = min(_WINDOWS_PER_TASK, -(-len(starts) // 8))
    calls = []
    for some in np.split(starts, range(per_task, len(starts), per_task)):
        span = _during(table, some[0], some[-1] + size)
        calls.append(partial(_slide, measure, span, some - some[0], size, some[0]))
    return _gathered(calls, "windows")


def _during(table: Table, start: int, stop: int) -> Table:
    """The same times of every trial."""
    ends = table.trial_lengths.cumsum()
    parts = [
        table.values[end - length : end][start:stop]
        for end, length in zip(ends, table.trial_lengths, strict=True)
    ]
    values = np.concatenate(parts) if len(parts) > 1 else parts[0]
    return table._replace(values=values, trial_lengths=np.array([len(part) for part in parts]))


def _with_one_order(measure: partial[Any], table: Table, starts: Any, size: int) -> Measure:
    order = inspect.signature(measure).parameters.get("order")
    if order is None or not isinstance(order.default, str):
        return measure
    spread = np.linspace(0, len(starts) - 1, _WINDOWS_FOR_ORDER).astype(int)
    chosen: list[int] = []
    for start in starts[np.unique(spread)]:
        summary = _summary(partial(measure, _during(table, start, start + size)), {})
        chosen += summary["order"].tolist()[:1] if "order" in summary else []
    return partial(measure, order=int(np.median(chosen))) if chosen else measure


def _slide(measure: Measure, table: Table, starts: Any, size: int, origin: int) -> pd.DataFrame:
    summaries = []
    for start in starts.tolist():
        first = int(origin) + start
        labels = {"start": first, "stop": first + size, "middle": first + (size - 1) / 2}
        summaries.append(_summary(partial(measure, _during(table, start, start + size)), labels))
    return pd.concat(summaries)


def _summary(call: Callable[[], Any], labels: dict[str, Any]) -> pd.DataFrame:
    try:
        with warnings.catch_warnings(action="ignore", category=UnreliableResultWarning):
            result = call()
    except DataError as error:
        return pd.DataFrame([labels | {"value": np.nan, "problem": str(error)}])
    diagnostics = getattr(result, "diagnostics", None)
    problem = " ".join(diagnostics.warnings) if diagnostics else ""
    return pd.DataFrame(labels | result.summary() | {"problem": problem})


def _gathered(calls: list[Any], label: str) -> pd.DataFrame:
    start = time.perf_counter()
    first = parallel.run_one(calls[0])
    rest = parallel.run_all(calls[1:], label, time.perf_counter() - start)
    frame = pd.concat([first, *rest], ignore_index=True)
    if "n_obs" not in frame:
        raise DataError(f"None of the {label} can be fitted. {frame['problem'].iloc[0]}")
    columns = max([first, *rest], key=lambda part: part.shape[1]).columns
    return frame[[*columns.drop("problem"), "problem"]]
