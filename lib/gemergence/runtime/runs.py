"""The cache of finished runs, under `data/cache/runs`.

Each version of a function has a folder, which holds one file for each set of arguments.
"""

import io
import pickle
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib

from gemergence.errors import StaleCodeError
from gemergence.runtime import files, sources, workspace

_LIBRARIES = ("numba", "numpy", "pandas", "scipy", "statsmodels")
# These can't change a run's numbers, so editing them keeps its cache.
_NOT_NUMERICAL = (
    "gemergence.docstrings",
    "gemergence.plots",
    *(
        f"gemergence.runtime.{name}"
        for name in ("files", "parallel", "progress", "runs", "sources", "workspace")
    ),
)
_DAYS_KEPT_OUT_OF_DATE = 7


class Store:
    """The finished runs of `function`, whose tasks hold objects from `modules` of this package."""

    def __init__(self, function: Callable[..., Any], modules: Iterable[str]) -> None:
        self.modules = frozenset({function.__module__, *modules})
        sources.check_unedited(_parts(self.modules))
        self.code = _code_version(self.modules)
        runs = workspace.root() / "data" / "cache" / "runs"
        self._folder = runs / _folder_name(function.__module__, function.__name__)
        files.mark_as_used(self._folder)
        files.prune(runs, _DAYS_KEPT_OUT_OF_DATE, _is_up_to_date)

    def key(self, task: Mapping[str, Any], seed_set: str) -> str:
        return str(joblib.hash((self.code, seed_set, dict(task))))

    def read(self, keys: Iterable[str]) -> dict[str, Any]:
        """The results of those runs that have finished."""
        results = {}
        for key in keys:
            try:
                results[key] = pickle.loads((self._folder / f"{key}.pickle").read_bytes())
            except Exception:
                continue  # It has not run yet, or its file is damaged.
        return results

    def write(self, key: str, result: Any) -> None:
        try:
            with files.replacing(self._folder / f"{key}.pickle") as temporary:
                temporary.write_bytes(pickle.dumps(result))
        except OSError as error:
            message = f"Finished runs can't be kept in {self._folder.parent}: {error.strerror}."
            warnings.warn(message, stacklevel=1)


def store_for(function: Callable[..., Any], tasks: Sequence[Mapping[str, Any]]) -> Store | None:
    """The cache for these runs, or None if they involve code whose edits we would not notice."""
    is_top_level = getattr(function, "__qualname__", "").isidentifier()
    if not is_top_level or not sources.is_ours(getattr(function, "__module__", "")):
        return None
    finder = _CodeFinder()
    try:
        for item in (function, *map(dict, tasks)):
            finder.dump(item)
    except Exception:  # A lambda, say, can't be pickled.
        return None
    ours = set(filter(sources.is_ours, finder.modules))
    # Where pyarrow is installed, pandas keeps its text in it, such as a table's column names.
    others = {module.partition(".")[0] for module in finder.modules - ours} - {"pyarrow"}
    return Store(function, ours) if others <= {*_LIBRARIES, *sys.stdlib_module_names} else None


def check_same_code(modules: frozenset[str], code: str) -> None:
    """In a worker, refuse to compute with other code than the caller will file the result under."""
    if _checked_code_version(modules) != code:
        raise StaleCodeError(
            f"A worker has another version of {', '.join(sorted(modules))} than the caller. "
            "Install the same version everywhere, and restart the workers."
        )


class _CodeFinder(pickle.Pickler):
    """Collects the modules of all functions and classes in an object, however deep they lie."""

    def __init__(self) -> None:
        # Arrays hand their data to the callback, which spares copying it.
        super().__init__(io.BytesIO(), protocol=5, buffer_callback=lambda data: None)
        self.modules: set[str] = set()

    def reducer_override(self, item: Any) -> Any:
        if callable(item):
            self.modules.add(getattr(item, "__module__", None) or type(item).__module__)
        return NotImplemented  # Pickle it in the usual way, which visits all that it holds.


def _parts(modules: Iterable[str]) -> list[str]:
    return sources.closure(modules, skip=_NOT_NUMERICAL)


def _code_version(modules: Iterable[str]) -> str:
    return sources.fingerprint(_parts(modules), code_only=True)


@cache
def _checked_code_version(modules: frozenset[str]) -> str:
    sources.check_unedited(_parts(modules))
    return _code_version(modules)


@cache
def _folder_name(module: str, function: str) -> str:
    versions = [_code_version([module]), *map(version, _LIBRARIES)]
    return f"{module}.{function}-{joblib.hash(versions)[:16]}"


def _is_up_to_date(folder: Path) -> bool:
    module, _, function = folder.name.rpartition("-")[0].rpartition(".")
    return sources.is_ours(module) and folder.name == _folder_name(module, function)
