"""One measure over many settings, or over windows that slide through time."""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from gemergence.arguments import is_whole, whole_number
from gemergence.arrays import Ints
from gemergence.errors import DataError, UnreliableResultWarning
from gemergence.inference.resampling import run_timed
from gemergence.measures.estimators import MODEL_FREE
from gemergence.measures.g_emergence import emergence
from gemergence.measures.protocol import Measure, Traits, traits_of
from gemergence.measures.shared_text import documented
from gemergence.results.fitted import Columns, Fitted
from gemergence.runtime.silence import ignoring
from gemergence.series.table import Data, Table, as_table

_WINDOWS_PER_TASK = 16
_WINDOWS_FOR_ORDER = 5


@documented
def sensitivity(
    versions: Mapping[str, Data] | Data,
    measure: Measure = emergence,
    *,
    orders: Iterable[int | str] = (1, 2, 5, "auto"),
    degrees: Iterable[int] = (1, 3),
    **options: object,
) -> pd.DataFrame:
    """Show whether an answer survives other choices of preprocessing, order and degree.

    Parameters
    ----------
    versions : dict or data
        Maps a label to each way of preparing the data. Plain data counts as one version.
    measure : callable
        The measure, such as `emergence`, `causality` or `psi`.
    orders : list
        The orders to try. For `psi` they are lags.
    degrees : list of int
        The degrees to try. A measure that has no degree is computed once.
    **options
        Passed to `measure`, such as ``macro="centre"``.

    Returns
    -------
    DataFrame
        A tidy table of every combination. One that can't be fitted has NaN values. Its reason, or
        any warning from the diagnostics, is in the `problem` column.

    Examples
    --------
    $imports
    >>> versions = {"raw": data, "differenced": data.diff()}
    >>> table = ge.sensitivity(versions, ge.autonomy, target="X1", orders=[2], degrees=[1])
    >>> table["value"].round(1).tolist()  # Differencing gives even white noise autonomy.
    [0.0, 0.5]
    """
    named: Mapping[Any, Data] = {"as given": versions}
    if isinstance(versions, Mapping) and not hasattr(versions, "dims"):  # xarray's Dataset is data.
        named = versions
    traits = traits_of(measure) or Traits()
    if traits.history != "order":  # Only an order can be chosen automatically.
        orders = [order for order in orders if not isinstance(order, str)]
    has_degree = traits.has_degree and options.get("estimator") not in MODEL_FREE
    calls = []
    for label, order, degree in itertools.product(named, orders, degrees if has_degree else [1]):
        setting = {traits.history: order} | ({"degree": degree} if degree != 1 else {})
        labels: Columns = {"preprocessing": label, "order_asked": str(order), "degree": degree}
        calls.append(
            partial(_summary, partial(measure, named[label], **setting, **options), labels)
        )
    if not calls:
        raise DataError("There is nothing to compare: give at least one version, order and degree.")
    return _gathered(calls, "settings")


@documented
def windows(
    data: Data,
    measure: Measure = emergence,
    *,
    size: int,
    step: int | None = None,
    **options: object,
) -> pd.DataFrame:
    """Follow a measure through time, in windows that slide along the data.

    With trials, a window takes the same times from each. An automatic order is chosen once, as the
    median over five windows, so that the values can be compared, and so is an automatic
    estimator. The p-values of windows that overlap aren't independent.

    Parameters
    ----------
    $data
    measure : callable
        The measure, such as `emergence`, `causality` or `granger`.
    size : int
        The samples in a window.
    step : int, optional
        The samples from one window to the next. By default it is half of `size`.
    **options
        Passed to `measure`, such as ``macro="centre"``.

    Returns
    -------
    DataFrame
        A tidy table, in which `start`, `stop` and `middle` count samples. A window that can't be
        fitted has NaN values. Its reason, or any warning from the diagnostics, is in the `problem`
        column.

    Examples
    --------
    $imports
    >>> table = ge.windows(data, ge.causality, size=5000, source="X1", target="X2")
    >>> table["start"].tolist(), table["value"].round(1).tolist()
    ([0, 2500, 5000], [0.7, 0.7, 0.7])
    """
    table = as_table(data, _declared(options))
    duration = int(table.trial_lengths.max())
    size = whole_number("size", size, low=2, high=duration)
    starts = np.arange(
        0, duration - size + 1, whole_number("step", size // 2 if step is None else step)
    )
    measure = _settled(partial(measure, **options), table, starts, size)
    per_task = min(_WINDOWS_PER_TASK, -(-len(starts) // 8))
    calls = []
    for some in np.split(starts, range(per_task, len(starts), per_task)):
        span = table.during(some[0], some[-1] + size)
        calls.append(partial(_slide, measure, span, some, size))
    return _gathered(calls, "windows")


def _declared(options: Mapping[str, Any]) -> list[Any]:
    """The columns that are named as covariates or angles, and so can't be a table's labels."""
    named = [options[key] for key in ("covariates", "angles") if options.get(key) is not None]
    return [n for own in named for n in (own if isinstance(own, list | tuple | dict) else [own])]


def _settled(measure: partial[Fitted], table: Table, starts: Ints, size: int) -> Measure:
    """The measure with one order, and one estimator, for all the windows."""
    if not (traits := traits_of(measure)):
        return measure
    lacks_order = traits.history == "order" and not is_whole(measure.keywords.get("order"))
    lacks_estimator = traits.chooses_estimator and measure.keywords.get("estimator") in (
        None,
        "auto",
    )
    if not (lacks_order or lacks_estimator):
        return measure
    spread, tried = np.linspace(0, len(starts) - 1, _WINDOWS_FOR_ORDER).astype(int), []
    for start in starts[np.unique(spread)]:
        with suppress(DataError), ignoring(UnreliableResultWarning):
            tried.append(measure(table.during(start, start + size)))
    if tried and lacks_order:
        measure = partial(measure, order=int(np.median([result.order for result in tried])))
    if tried and lacks_estimator:  # Nearest neighbours suit any window, and the others only some.
        used = {result.estimator for result in tried}
        measure = partial(measure, estimator=used.pop() if len(used) == 1 else "knn")
    return measure


def _slide(measure: Measure, span: Table, starts: Ints, size: int) -> pd.DataFrame:
    """Measure the windows at `starts`. `span` begins at the first of them."""
    summaries = []
    for start in starts.tolist():
        window = span.during(start - starts[0], start - starts[0] + size)
        labels = {"start": start, "stop": start + size, "middle": start + (size - 1) / 2}
        summaries.append(_summary(partial(measure, window), labels))
    return pd.concat(summaries)


def _summary(call: Callable[[], Fitted], labels: Columns) -> pd.DataFrame:
    try:
        with ignoring(UnreliableResultWarning):
            result = call()
    except DataError as error:
        return pd.DataFrame([labels | {"value": np.nan, "problem": str(error)}])
    problem = " ".join(result.diagnostics.warnings) if result.diagnostics else ""
    return pd.DataFrame(labels | result.summary() | {"problem": problem})


def _gathered(calls: Sequence[Callable[[], pd.DataFrame]], label: str) -> pd.DataFrame:
    parts = run_timed(calls, label)
    frame = pd.concat(parts, ignore_index=True)
    if "n_obs" not in frame:
        raise DataError(f"None of the {label} can be fitted. {frame['problem'].iloc[0]}")
    columns = max(parts, key=lambda part: part.shape[1]).columns
    return frame[[*columns.drop("problem"), "problem"]]
