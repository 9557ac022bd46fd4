"""numba compilation, with a cache that can't go stale and lies outside the package.

The cache only ever saves time. Where it is damaged or can't be written, kernels are compiled anew.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, Self

import numba
import numpy as np
import platformdirs
from numba.core import caching

from gemergence.runtime import files, sources

_settings: Any = numba.config  # Type checkers can't see its attributes, which are set at run time.
_CACHE_ROOT = Path(_settings.CACHE_DIR or platformdirs.user_cache_path("gemergence")) / "kernels"
_DAYS_KEPT_UNUSED = 30


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile `function` as `numba.njit` does. Use it bare, or with numba's options."""
    if function is None:
        return partial(kernel, **options)
    compiled = numba.njit(**options)(function)
    if _can_be_cached(function.__module__) and not _settings.DISABLE_JIT:
        compiled._cache = _ForgivingCache(function)  # `cache=True` puts numba's own cache here.
    return compiled


@cache
def _dependencies(module: str) -> list[str]:
    return sources.closure([module])


def _can_be_cached(module: str) -> bool:
    """Whether we know all the source that goes into the kernels of `module`."""
    return sources.is_ours(module) and not sources.edited(_dependencies(module))


@cache
def _cache_folder(module: str) -> Path:
    """Where this version of `module` keeps its machine code, whichever checkout it is in."""
    libraries = f"numba{numba.__version__}-numpy{np.__version__}"
    folder = _CACHE_ROOT / f"{module}-{libraries}-{sources.fingerprint(_dependencies(module))}"
    with suppress(OSError):
        if not folder.exists():  # The cache is about to grow.
            files.prune(_CACHE_ROOT, _DAYS_KEPT_UNUSED)
    files.mark_as_used(folder)
    return folder


class _Locator:
    """Tells numba where a kernel's files are. The names of the methods are numba's."""

    def __init__(self, function: Callable[..., Any], source_file: str) -> None:
        self._folder = _cache_folder(function.__module__)
        self._line = function.__code__.co_firstlineno
        self._py_file = source_file  # numba's warnings read this.

    @classmethod
    def from_function(cls, function: Callable[..., Any], source_file: str) -> Self:
        return cls(function, source_file)

    def ensure_cache_path(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)

    def get_cache_path(self) -> str:
        return str(self._folder)

    def get_source_stamp(self) -> str:
        return self._folder.name

    def get_disambiguator(self) -> str:
        return str(self._line)


class _InOurFolder(caching.CompileResultCacheImpl):
    # numba's own list goes on to the package's folder when the first choice is unwritable.
    _locator_classes = (_Locator,)


class _ForgivingCache(caching.FunctionCache):
    _impl_class = _InOurFolder

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise almost anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # The disk is full or read-only, or the index is still damaged.
            super().save_overload(signature, compiled)
