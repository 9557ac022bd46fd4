"""Holding BLAS, the library behind NumPy's and SciPy's linear algebra, to a single thread."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import scipy.linalg  # noqa: F401  (loads SciPy's BLAS before the libraries are listed)
from threadpoolctl import LibController, ThreadpoolController

_lock = threading.Lock()
_inside = 0  # How many `with` blocks are open, in all threads together.
_original: dict[LibController, int] = {}


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """A context in which NumPy's and SciPy's linear algebra use a single thread.

    The usual BLAS has one limit for the whole process, which only the last thread to leave may
    lift. If each restored what it had found, one could restore another's limit for good.
    """
    global _inside, _original
    with _lock:
        found = {library: library.num_threads for library in _libraries().lib_controllers}
        if not _inside:
            _original = found
        _inside += 1
        _set_limits({library: 1 for library, count in found.items() if count != 1})
    try:
        yield
    finally:
        with _lock:
            _inside -= 1
            own = {library: n for library, n in found.items() if _has_limit_per_thread(library)}
            _set_limits(own if _inside else _original)


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _has_limit_per_thread(library: LibController) -> bool:
    return library.internal_api == "mkl" or getattr(library, "threading_layer", "") == "openmp"


def _set_limits(limits: dict[LibController, int]) -> None:
    for library, count in limits.items():
        library.set_num_threads(count)
    if limits:
        # threadpoolctl 3.8 now ignores all other threads, until this one has left a `limit` block.
        with _libraries().limit(limits={}):
            pass
