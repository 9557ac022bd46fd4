"""Spreading the estimators' work over the cores. Their kernels release Python's lock."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

import joblib
from joblib.parallel import get_active_backend

from gemergence.runtime.progress import in_task, progress

Outcome = TypeVar("Outcome")

_WORTH_THREADS = 0.02  # A job of fewer seconds than this stays on one thread.
_MOST_PIECES = 100


def spread(calls: Sequence[Callable[[], Outcome]], label: str) -> list[Outcome]:
    """The results of `calls`. The time of the first decides whether the rest are worth threads.

    `joblib.parallel_config` sets their number. Within a parallel job there is only one.
    """
    start = time.perf_counter()
    first, rest = calls[0](), calls[1:]
    if in_task.get() or len(rest) < 2 or (time.perf_counter() - start) * len(rest) < _WORTH_THREADS:
        return [first, *(call() for call in rest)]
    chosen = get_active_backend()[1]
    threads = chosen if chosen and chosen > 0 else joblib.cpu_count()
    pool = ThreadPoolExecutor(threads, initializer=in_task.set, initargs=(True,))
    try:
        return [first, *progress(label, len(rest), pool.map(lambda call: call(), rest))]
    finally:
        pool.shutdown(cancel_futures=True)


def in_pieces(work: Callable[[int, int], object], count: int, least: int, label: str) -> None:
    """Call `work(first, end)` for pieces of range(`count`), none much shorter than `least`."""
    size = max(-(-count // _MOST_PIECES), least)
    pieces = [partial(work, first, min(first + size, count)) for first in range(0, count, size)]
    spread(pieces, label)
