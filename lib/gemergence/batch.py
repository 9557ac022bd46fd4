"""A seeded, parallel, cached map: how the notebooks run an experiment many times."""

import itertools
import pickle
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd

from gemergence.errors import StaleCodeError
from gemergence.runtime import parallel, sources, workspace
from gemergence.runtime.files import replacing

Task = Mapping[str, Any]

_NUMERICAL_LIBRARIES = ("numba", "numpy", "pandas", "scipy", "statsmodels")
# These can't change a run's numbers, so editing them keeps its cache.
_NOT_NUMERICAL = ("gemergence.plots", "gemergence.runtime.parallel")

# A worker on another machine doesn't share the caller's environment, so each run brings this along.
_callers_seed_set: ContextVar[str] = ContextVar("callers_seed_set")


def _seed_set() -> str:
    return _callers_seed_set.get(workspace.seed_set())


def seeds(count: int, name: str) -> list[int]:
    """Independent seeds from the stream called `name`. A larger count extends the same list."""
    # No byte is 256, so it marks where the stream's name ends and the seed set's begins.
    key = (256, *_seed_set().encode()) if _seed_set() else ()
    streams = np.random.SeedSequence(list(name.encode()), spawn_key=key).spawn(count)
    return [int(stream.generate_state(1)[0]) for stream in streams]


def grid(**axes: Iterable[Any]) -> list[dict[str, Any]]:
    """Every combination of the axes' values, as keyword arguments."""
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def run(function: Callable[..., Any], tasks: Iterable[Task], label: str = "") -> list[Any]:
    """`function(**task)` for every task, over all cores.

    Each result is stored as it arrives, under its arguments and the source that `function`
    depends on. Only this package's functions are cached: for any other, including one that is
    passed as an argument, there is no telling what it depends on.
    """
    tasks = list(tasks)
    label = label or getattr(function, "__name__", "runs")
    if not _is_cacheable(function, tasks):
        return parallel.run_all(
            [partial(_call, function, task, _seed_set()) for task in tasks], label
        )

    code = _code_version(function.__module__)
    paths = [_cache_path(function, code, task) for task in tasks]
    results = _read_finished(paths)
    missing = {path: task for path, task in zip(paths, tasks, strict=True) if path not in results}
    calls = [
        partial(_call_if_same_code, function, code, task, _seed_set()) for task in missing.values()
    ]
    missing_paths = list(missing)
    for number, result in parallel.as_finished(calls, label):
        results[missing_paths[number]] = result
        with replacing(missing_paths[number]) as temporary:
            temporary.write_bytes(pickle.dumps(result))
    return [results[path] for path in paths]


def table(function: Callable[..., Any], tasks: Iterable[Task], label: str = "") -> pd.DataFrame:
    """As `run`, for a function that returns a dict (one row) or a DataFrame (several).

    The tasks' scalar arguments come first in each row.
    """
    tasks = list(tasks)
    rows = []
    for task, result in zip(tasks, run(function, tasks, label), strict=True):
        settings = {name: value for name, value in task.items() if np.isscalar(value)}
        records = result.to_dict("records") if isinstance(result, pd.DataFrame) else [result]
        rows += [settings | record for record in records]
    return pd.DataFrame(rows)


def _is_cacheable(function: Callable[..., Any], tasks: list[Task]) -> bool:
    is_top_level = getattr(function, "__qualname__", "").isidentifier()
    takes_code = any(callable(value) for task in tasks for value in task.values())
    return is_top_level and sources.is_ours(function.__module__) and not takes_code


def _code_version(module: str) -> str:
    return sources.fingerprint(sources.closure([module], skip=_NOT_NUMERICAL))


_worker_code_version = cache(_code_version)


def _call_if_same_code(function: Callable[..., Any], code: str, task: Task, seed_set: str) -> Any:
    if _worker_code_version(function.__module__) != code:
        raise StaleCodeError(
            f"A worker has another version of {function.__module__} than the caller. "
            "Install the same version everywhere, and restart the workers."
        )
    return _call(function, task, seed_set)


def _call(function: Callable[..., Any], task: Task, seed_set: str) -> Any:
    token = _callers_seed_set.set(seed_set)
    try:
        return function(**task)
    finally:
        _callers_seed_set.reset(token)


@cache
def _library_versions() -> list[str]:
    return [version(name) for name in _NUMERICAL_LIBRARIES]


def _cache_path(function: Callable[..., Any], code: str, task: Task) -> Path:
    key = joblib.hash((code, _library_versions(), _seed_set(), dict(task)))
    name = f"{function.__module__.removeprefix('gemergence.')}.{function.__name__}"
    return workspace.root() / "data" / "cache" / name / f"{key}.pickle"


def _read_finished(paths: list[Path]) -> dict[Path, Any]:
    results = {}
    for path in paths:
        try:
            results[path] = pickle.loads(path.read_bytes())
        except (FileNotFoundError, EOFError, pickle.UnpicklingError):
            continue  # Not run yet, or cut short by a power failure: run it again.
    return results
