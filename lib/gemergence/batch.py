"""Run a function many times, over all cores: how the notebooks sweep seeds and parameters.

A *task* is a dict of the keyword arguments for one run, and a *sweep* is a list of tasks.
"""

import itertools
import reprlib
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from gemergence.docstrings import filled_from
from gemergence.runtime import parallel, runs, workspace

Task = Mapping[str, object]

Result = TypeVar("Result")

_MOST_FAILURES_LISTED = 5
_SHARED_TEXT = {
    "tasks_and_label": """
tasks : iterable of dict
    The keyword arguments of each run, as `grid` makes them.
label : str, optional
    The progress bar's title. The default is the function's name.
"""
}

# A worker on another machine doesn't share the caller's environment, so each run brings this along.
_callers_seed_set: ContextVar[str] = ContextVar("callers_seed_set")


class FailedRun(NamedTuple):
    """One run of a sweep that gave no result.

    Attributes
    ----------
    position : int
        Its place in the list of tasks, from 0.
    task : dict
        Its arguments, so that ``function(**task)`` repeats it.
    error : Exception
        What it raised, or what became of its worker.

    Examples
    --------
    >>> from gemergence import batch
    >>> try:
    ...     batch.run(lambda text: int(text), batch.grid(text=["1", "two"]))
    ... except batch.SweepError as error:
    ...     print(error.failures[0])
    task 1 (text='two'): ValueError: invalid literal for int() with base 10: 'two'
    """

    position: int
    task: Task
    error: Exception

    def __str__(self) -> str:
        brief = reprlib.Repr()
        brief.maxother = brief.maxstring = 60
        arguments = ", ".join(f"{name}={brief.repr(value)}" for name, value in self.task.items())
        line = f"task {self.position} ({arguments}): {type(self.error).__name__}: {self.error}"
        return " ".join(line.split())


class SweepError(RuntimeError):
    """Some runs of a sweep failed. All the others have finished, and their results are here.

    Attributes
    ----------
    failures : list of FailedRun
        The runs that failed, in the order of the tasks.
    results : list
        A result for each task, in order, with None for those that failed.
    table : pandas.DataFrame or None
        The rows of the runs that finished, if the error comes from `table`.

    Examples
    --------
    >>> from gemergence import batch
    >>> try:
    ...     batch.run(lambda x: 6 // x, batch.grid(x=[2, 0, 3]))
    ... except batch.SweepError as error:
    ...     print(error.results, error.failures[0].task)
    [3, None, 2] {'x': 0}
    """

    def __init__(self, failures: list[FailedRun], results: list[object]) -> None:
        super().__init__(failures, results)
        self.failures, self.results = failures, results
        self.table: pd.DataFrame | None = None

    def __str__(self) -> str:
        lines = [f"{len(self.failures)} of {len(self.results)} runs failed:"]
        lines += [f"  {failure}" for failure in self.failures[:_MOST_FAILURES_LISTED]]
        if len(self.failures) > _MOST_FAILURES_LISTED:
            lines.append("  and more, which this error's `failures` lists.")
        if len(self.failures) < len(self.results):
            kept = "results" if self.table is None else "table"
            lines.append(
                f"The others are in this error's `{kept}`. "
                f"In a notebook, the next cell can read `sys.last_value.{kept}`."
            )
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"SweepError({str(self)!r})"


def seeds(count: int, name: str) -> list[int]:
    """Independent seeds for the runs of an experiment.

    The environment variable GEMERGENCE_SEEDS, if it is set, changes them all.

    Parameters
    ----------
    count : int
        How many. A larger count extends the same list.
    name : str
        The name of this stream of seeds. Different names give unrelated seeds.

    Returns
    -------
    list of int
        The seeds, each below 2³².

    Examples
    --------
    >>> from gemergence import batch
    >>> batch.seeds(3, "my sweep")[:2] == batch.seeds(2, "my sweep")
    True
    """
    # No byte is 256, so it marks where the stream's name ends and the seed set's begins.
    key = (256, *_seed_set().encode()) if _seed_set() else ()
    streams = np.random.SeedSequence(list(name.encode()), spawn_key=key).spawn(count)
    return [int(stream.generate_state(1)[0]) for stream in streams]


def grid(**axes: Iterable[object]) -> list[dict[str, object]]:
    """A task for every combination of the given values.

    Parameters
    ----------
    **axes : iterable
        For each of a function's arguments, the values to try. The last varies fastest.

    Returns
    -------
    list of dict
        The tasks, for `run` or `table`.

    Examples
    --------
    >>> from gemergence import batch
    >>> batch.grid(steps=[100], seed=[1, 2])
    [{'steps': 100, 'seed': 1}, {'steps': 100, 'seed': 2}]
    """
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


@filled_from(_SHARED_TEXT)
def run(function: Callable[..., Result], tasks: Iterable[Task], label: str = "") -> list[Result]:
    """Call ``function(**task)`` for every task, over all cores or on a cluster.

    Runs of this package's functions are cached as they finish, under their arguments and the code
    that they use. Your own functions work too, whether as `function` or inside a task, but those
    runs are never cached, because an edit to your code would go unnoticed.

    Parameters
    ----------
    function : callable
        What to run. It may be defined in a notebook.
    $tasks_and_label

    Returns
    -------
    list
        The results, in the order of the tasks. They don't depend on the number of workers.

    Raises
    ------
    SweepError
        If any run fails. It names the tasks, and holds the results of all the others.

    Examples
    --------
    >>> from gemergence import batch
    >>> batch.run(lambda base, power: base**power, batch.grid(base=[2, 3], power=[2]))
    [4, 9]
    """
    tasks = list(tasks)
    label = label or getattr(function, "__name__", "runs")
    store, seed_set = runs.store_for(function, tasks), _seed_set()
    keys = [store.key(task, seed_set) if store else str(n) for n, task in enumerate(tasks)]
    outcomes = store.read(keys) if store else {}
    task_of = dict(zip(keys, tasks, strict=True))  # Cached tasks that are equal run only once.
    missing = [key for key in task_of if key not in outcomes]

    check = partial(runs.check_same_code, store.modules, store.code) if store else None
    calls = [partial(_call, function, task_of[key], seed_set, check) for key in missing]
    for number, outcome in parallel.try_all(calls, label):
        key = missing[number]
        outcomes[key] = outcome
        if store and not isinstance(outcome, parallel.Failure):
            store.write(key, outcome)

    results = [outcomes[key] for key in keys]
    _raise_if_any_failed(tasks, results)
    return results


@filled_from(_SHARED_TEXT)
def table(function: Callable[..., object], tasks: Iterable[Task], label: str = "") -> pd.DataFrame:
    """As `run`, with the results gathered into one table.

    Parameters
    ----------
    function : callable
        What to run. A dict that it returns becomes one row, and a DataFrame several. Anything else
        goes into a column called "result".
    $tasks_and_label

    Returns
    -------
    pandas.DataFrame
        Each row starts with its task's numbers and strings, and the names of its functions.

    Raises
    ------
    SweepError
        If any run fails. It names the tasks, and holds the table of all the others.

    Examples
    --------
    >>> from gemergence import batch
    >>> batch.table(lambda rule, x: {"y": rule(x, 0)}, batch.grid(rule=[min, max], x=[5]))
      rule  x  y
    0  min  5  0
    1  max  5  5
    """
    tasks = list(tasks)
    try:
        return _as_table(tasks, run(function, tasks, label))
    except SweepError as error:
        failed = {failure.position for failure in error.failures}
        kept = [n for n in range(len(tasks)) if n not in failed]
        error.table = _as_table([tasks[n] for n in kept], [error.results[n] for n in kept])
        raise


def _seed_set() -> str:
    return _callers_seed_set.get(workspace.seed_set())


def _call(
    function: Callable[..., Result], task: Task, seed_set: str, check: Callable[[], None] | None
) -> Result:
    """One run, as a worker makes it."""
    if check:
        check()
    token = _callers_seed_set.set(seed_set)
    try:
        return function(**task)
    finally:
        _callers_seed_set.reset(token)


def _raise_if_any_failed(tasks: list[Task], outcomes: list[object]) -> None:
    failed = {n: one for n, one in enumerate(outcomes) if isinstance(one, parallel.Failure)}
    if not failed:
        return
    failures = [FailedRun(n, tasks[n], failure.error) for n, failure in failed.items()]
    error = SweepError(failures, [None if n in failed else one for n, one in enumerate(outcomes)])
    if traceback := failed[min(failed)].traceback:
        error.add_note(f"\nThis is where task {min(failed)} failed.\n{traceback}")
    raise error


def _as_table(tasks: Iterable[Task], results: Iterable[object]) -> pd.DataFrame:
    rows = []
    for task, result in zip(tasks, results, strict=True):
        settings = {
            name: getattr(value, "__name__", repr(value)) if callable(value) else value
            for name, value in task.items()
            if np.isscalar(value) or callable(value)
        }
        if isinstance(result, pd.DataFrame):
            rows += [settings | record for record in result.to_dict("records")]
        elif isinstance(result, Mapping):
            rows.append(settings | dict(result))
        else:
            rows.append(settings | {"result": result})
    return pd.DataFrame(rows)
