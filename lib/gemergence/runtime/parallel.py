"""Spread calls over cores, with a progress bar and the same result for any number of workers."""

import os
import pickle
import threading
import time
import traceback
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, nullcontext, suppress
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import cloudpickle
import joblib
from joblib.parallel import BACKENDS, get_active_backend

from gemergence.runtime.blas import one_blas_thread
from gemergence.runtime.progress import in_task, progress

__all__ = ["Failure", "one_blas_thread", "run_all", "run_one", "try_all"]

Result = TypeVar("Result")
Calls = Sequence[Callable[[], Any]]
# Pairs of a call's position in the list and its result, in the order in which they finish.
Finished = Generator[tuple[int, Any], None, None]

# Starting worker processes takes about this many seconds, so shorter jobs stay in this one.
_WORKER_START_SECONDS = 3.0
# Some of joblib's back ends return nothing until all calls are done, so they get a few at a time.
_CALLS_PER_WORKER_AND_ROUND = 8


class Failure(NamedTuple):
    """What stands in for the result of a call that failed."""

    error: Exception
    traceback: str = ""


def run_one(call: Callable[[], Result]) -> Result:
    """Make a call as a worker does: on one BLAS thread, which fixes the order of its sums."""
    token = in_task.set(True)
    try:
        with one_blas_thread():
            return call()
    finally:
        in_task.reset(token)


def run_all(
    calls: Sequence[Callable[[], Result]], label: str, seconds_each: float | None = None
) -> list[Result]:
    """The results of `calls`, in order. The first error stops them all.

    `seconds_each` is a guess at the time that one call takes.
    """
    results = {}
    with closing(_spread(calls, _workers(len(calls), seconds_each), keep_going=False)) as finished:
        for number, result in progress(label, len(calls), finished):
            if isinstance(result, Failure):
                raise result.error
            results[number] = result
    return [results[number] for number in range(len(calls))]


def try_all(calls: Calls, label: str) -> Finished:
    """Yield (position, result) as each call ends. The result of one that fails is a `Failure`."""
    attempts = [partial(_attempt, call) for call in calls]
    with closing(_spread(attempts, _workers(len(calls), None), keep_going=True)) as finished:
        yield from progress(label, len(calls), finished)


def _attempt(call: Callable[[], Result]) -> Result | Failure:
    try:
        return call()
    except Exception as error:
        # A traceback can't be sent from one process to another, but its text can.
        return Failure(_sendable(error), traceback.format_exc())


def _sendable(error: Exception) -> Exception:
    try:
        return pickle.loads(cloudpickle.dumps(error))
    except Exception:
        return RuntimeError(f"{type(error).__name__}: {error}")


def _workers(calls: int, seconds_each: float | None) -> int:
    """The number that `joblib.parallel_config` sets, or else all cores (-1) if they will pay."""
    if in_task.get():
        return 1
    backend, chosen = get_active_backend()
    if chosen is not None:
        return int(chosen)
    if "loky" not in BACKENDS:  # JOBLIB_MULTIPROCESSING=0 has turned worker processes off.
        return 1
    if not isinstance(backend, BACKENDS["loky"]):
        return -1
    is_short = seconds_each is not None and calls * seconds_each < _WORKER_START_SECONDS
    return 1 if calls == 1 or is_short else -1


def _spread(calls: Calls, workers: int, keep_going: bool) -> Finished:
    """Run `calls` on the Dask cluster that joblib's settings or the environment name, or here."""
    client = getattr(get_active_backend()[0], "client", None)
    address = os.environ.get("GEMERGENCE_SCHEDULER")
    if calls and (client or address) and not in_task.get():
        from gemergence.runtime import remote  # Dask is optional, and slow to import.

        with nullcontext(client) if client else remote.client_for(address) as connection:
            yield from remote.as_finished(connection, [partial(run_one, c) for c in calls], Failure)
    elif workers == 1:
        yield from enumerate(map(run_one, calls))
    else:
        yield from _on_local_workers(dict(enumerate(calls)), workers, keep_going)


def _on_local_workers(
    waiting: dict[int, Callable[[], Any]], workers: int, keep_going: bool
) -> Finished:
    """Run the calls that are `waiting` through joblib.

    When a worker dies, joblib drops every unfinished call and can't say which was to blame. To
    `keep_going`, we then run one at a time until the culprit fails alone, and go on without it.
    """
    is_searching = False
    while waiting:
        share = dict(islice(waiting.items(), 1 if is_searching else None))
        try:
            for number, result in _through_joblib(share, workers):
                del waiting[number]
                yield number, result
        except Exception as error:
            if not keep_going:
                raise
            if is_searching:
                (number,) = share
                del waiting[number]
                yield number, Failure(error)
            is_searching = not is_searching


def _through_joblib(calls: dict[int, Callable[[], Any]], workers: int) -> Finished:
    backend = get_active_backend()[0]
    options: dict[str, Any] = {"mmap_mode": "c"}  # Large arrays stay writable in a worker.
    starts_processes = type(backend) in (BACKENDS.get("loky"), BACKENDS.get("multiprocessing"))
    if starts_processes and "initializer" not in backend.backend_kwargs:
        options |= {"initializer": _exit_with_caller, "initargs": (os.getpid(),)}
    task = joblib.delayed(_numbered)
    if backend.supports_return_generator:
        pool = joblib.Parallel(workers, return_as="generator_unordered", **options)
        yield from pool(task(number, call) for number, call in calls.items())
        return
    # These back ends also use plain pickle, which can't send a function defined in a notebook.
    tasks = (task(n, joblib.wrap_non_picklable_objects(call)) for n, call in calls.items())
    size = _CALLS_PER_WORKER_AND_ROUND * joblib.effective_n_jobs(workers)
    with joblib.Parallel(workers, **options) as pool:
        while share := list(islice(tasks, size)):
            yield from pool(share)


def _numbered(number: int, call: Callable[[], Result]) -> tuple[int, Result]:
    return number, run_one(call)


def _exit_with_caller(caller: int) -> None:
    """Make this worker exit once the process `caller` is gone, however that came about."""
    import psutil

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(caller)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
