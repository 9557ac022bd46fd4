"""Spread calls over cores, with a progress bar and the same result for any number of workers."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any, TypeVar

import joblib
import scipy.linalg  # noqa: F401  (loads SciPy's BLAS before the thread pools are listed)
from threadpoolctl import ThreadpoolController

from gemergence.runtime.progress import in_task, progress

Result = TypeVar("Result")

# Starting worker processes takes about this many seconds, so shorter jobs stay in this one.
_WORKER_START_SECONDS = 3.0

_thread_pools = cache(ThreadpoolController)


def one_blas_thread() -> AbstractContextManager[Any]:
    """A context in which NumPy's and SciPy's linear algebra use a single thread."""
    return _thread_pools().limit(limits=1)


def run_one(call: Callable[[], Result]) -> Result:
    """Make a call as a worker does: on one BLAS thread, which fixes the order of its sums."""
    token = in_task.set(True)
    try:
        with one_blas_thread():
            return call()
    finally:
        in_task.reset(token)


def _numbered(number: int, call: Callable[[], Result]) -> tuple[int, Result]:
    return number, run_one(call)


def _workers(calls: int, seconds_each: float | None) -> int:
    """The caller's `joblib.parallel_config`, else all cores if the job is worth them."""
    if in_task.get():
        return 1
    backend, chosen = joblib.parallel.get_active_backend()
    if chosen is not None:
        return int(chosen)
    if not isinstance(backend, joblib.parallel.BACKENDS["loky"]):
        return -1
    is_short = seconds_each is not None and calls * seconds_each < _WORKER_START_SECONDS
    return 1 if calls == 1 or is_short else -1


def _cluster() -> AbstractContextManager[Any]:
    """The back end for the Dask cluster that joblib's settings or the environment name, if any."""
    client = getattr(joblib.parallel.get_active_backend()[0], "client", None)
    address = os.environ.get("GEMERGENCE_SCHEDULER")
    if in_task.get() or not (client or address):
        return nullcontext()
    from gemergence import cluster

    return nullcontext(cluster.Backend(client=client)) if client else cluster.backend(address)


def as_finished(
    calls: Sequence[Callable[[], Any]], label: str, seconds_each: float | None = None
) -> Iterator[tuple[int, Any]]:
    """Yield (position in `calls`, result) as each call finishes."""
    if not calls:
        return
    with _cluster() as backend:
        pool = joblib.Parallel(
            -1 if backend else _workers(len(calls), seconds_each),
            backend,
            return_as="generator_unordered",
            mmap_mode="c",  # Large arrays stay writable in a worker, as they are here.
        )
        results = pool(joblib.delayed(_numbered)(*pair) for pair in enumerate(calls))
        yield from progress(label, len(calls), results)


def run_all(
    calls: Sequence[Callable[[], Result]], label: str, seconds_each: float | None = None
) -> list[Result]:
    """The results of `calls`, in order. `seconds_each` is a guess at the time that one takes."""
    finished = dict(as_finished(calls, label, seconds_each))
    return [finished[number] for number in range(len(calls))]
