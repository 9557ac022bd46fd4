"""Run calls on a Dask cluster. They travel over the network, so workers need no shared disk."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import cloudpickle

try:
    from distributed import Client, Future, KilledWorker, as_completed
    from distributed.comm import resolve_address
except ModuleNotFoundError as error:
    error.msg = "A cluster needs the dask extra: pip install distributed"
    raise

# At least this many calls are with the scheduler at a time, so that workers who join have work.
_FEWEST_SUBMITTED = 512


def client_for(scheduler: Any) -> Client:
    """A connection of our own to an address or a cluster object. Use it in a with block."""
    if isinstance(scheduler, str):
        resolve_address(
            scheduler
        )  # This refuses a mistyped address at once. Client takes a minute.
    return Client(scheduler, set_as_default=False)


def as_finished(
    client: Client, calls: Sequence[Callable[[], Any]], failure: Callable[[Exception], Any]
) -> Iterator[tuple[int, Any]]:
    """Yield (position, result) as each call ends, with `failure(error)` for one that fails."""
    suspects = []
    at_a_time = max(_FEWEST_SUBMITTED, 2 * sum(client.nthreads().values()))
    for number, result, error in _outcomes(client, dict(enumerate(calls)), at_a_time):
        if isinstance(error, KilledWorker):
            suspects.append(number)
        else:
            yield number, result if error is None else failure(error)

    # Dask blames a worker's death on every call that it held, so each gets a last chance alone.
    for number, result, error in _outcomes(client, {n: calls[n] for n in suspects}, at_a_time=1):
        if isinstance(error, KilledWorker):
            error = RuntimeError(f"The cluster could not finish a run: {error!r}")
        yield number, result if error is None else failure(error)


def _outcomes(
    client: Client, calls: dict[int, Callable[[], Any]], at_a_time: int
) -> Iterator[tuple[int, Any, Exception | None]]:
    """Yield (number, result, None) or (number, None, error) for each call."""
    waiting, finishing = list(reversed(calls)), as_completed(loop=client.loop)
    running: dict[Future, int] = {}
    try:
        while waiting or running:
            try:
                if waiting and len(running) < at_a_time:
                    number = waiting.pop()
                    future = client.submit(_call, cloudpickle.dumps(calls[number]), pure=False)
                    running[future] = number
                    finishing.add(future)
                else:
                    future = next(finishing)
                    number = running.pop(future)
                    yield number, pickle.loads(future.result()), None
            except Exception as error:
                yield number, None, error
    finally:
        if running:  # The caller was interrupted, or has met an error.
            client.cancel(list(running))


def _call(pickled: bytes) -> bytes:
    # Calls and results travel as plain bytes. Dask's own format would rebuild arrays at unaligned
    # addresses, which changes the order of NumPy's sums and so the last digits of a result.
    return cloudpickle.dumps(pickle.loads(pickled)())
