"""numba compilation, with a cache that can't go stale and lies outside the package."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
import platformdirs

from gemergence.runtime import sources

_settings: Any = numba.config  # Filled in at run time, out of a type checker's sight.
_CACHE_ROOT = Path(_settings.CACHE_DIR or platformdirs.user_cache_path("gemergence"))


@cache
def _dependencies(module: str) -> list[str]:
    return sources.closure([module])


def _cache_folder(module: str) -> Path | None:
    """Where this version of `module` keeps its machine code, if that can be done safely."""
    if not sources.is_ours(module) or sources.edited(_dependencies(module)):
        return None
    folder = _CACHE_ROOT / "kernels" / sources.fingerprint(_dependencies(module))
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile `function` as `numba.njit` does. Use it bare, or with numba's options."""
    if function is None:
        return partial(kernel, **options)
    compiled = numba.njit(**options)(function)
    folder = _cache_folder(function.__module__)
    if folder is not None and not _settings.DISABLE_JIT:
        # numba reads this setting once, when caching is switched on.
        previous, _settings.CACHE_DIR = _settings.CACHE_DIR, str(folder)
        try:
            compiled.enable_caching()
        finally:
            _settings.CACHE_DIR = previous
    return compiled
