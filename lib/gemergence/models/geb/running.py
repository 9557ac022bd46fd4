"""Driving the compiled engine from Python, in bursts that are short enough to heed Ctrl-C."""

import time
from collections.abc import Callable

import numpy as np

from gemergence.models.geb import census, engine, lives, snapshots
from gemergence.models.geb.checkpoint import Saved
from gemergence.models.geb.state import State

CENSUS_EVERY = 100  # steps
BURST_SECONDS = 0.05
FIRST_BURST = 1000  # turns
LONGEST_BURST = 100_000


class Runner:
    """A world's arrays and its statistics.

    An interruption can leave a step half done, between two agents' turns. `whole_state` finishes
    that step before anything looks at the world, so the run is the same as an unbroken one.
    """

    def __init__(self, saved: Saved) -> None:
        self._state = snapshots.restore(saved.snapshot, saved.parameters)
        self._history = bytearray(saved.history.tobytes())  # census rows, packed
        self._burst = FIRST_BURST
        self._interrupted = False

    @property
    def step(self) -> int:
        """The last step begun."""
        return int(self._state.clock["step"][0])

    def whole_state(self) -> State:
        """The arrays, at the end of the last step begun."""
        if self._interrupted:
            self._run_to(self.step)
        return self._state

    def keep_ancestry(self, limit: int) -> None:
        """Start the ancestry afresh from the living, with room for ``limit`` agents."""
        state = self.whole_state()
        first = lives.roots(state.agents[snapshots.living(state)])
        self._state = lives.holding(state, first, limit)

    def rows(self, start: int = 0) -> np.ndarray:
        """The statistics, from the row ``start`` on."""
        self.whole_state()
        return np.frombuffer(self._history[start * census.ROW.itemsize :], census.ROW)

    def row_count(self) -> int:
        self.whole_state()
        return len(self._history) // census.ROW.itemsize

    def advance(self, last_step: int, after_burst: Callable[[], object] | None = None) -> None:
        """Run to ``last_step``, to the next census or to extinction, whichever comes first."""
        self.whole_state()
        self._run_to(min(last_step, next_multiple(self.step, CENSUS_EVERY)), after_burst)

    def _run_to(self, step: int, after_burst: Callable[[], object] | None = None) -> None:
        self._interrupted = True  # This stays true only if the last line below isn't reached.
        while not self._run_burst(step):
            if after_burst:
                after_burst()
        due = self.step and (self.step % CENSUS_EVERY == 0 or census.is_extinct(self._state))
        last_row = np.frombuffer(self._history[-census.ROW.itemsize :], census.ROW)
        if due and self.step not in last_row["step"]:
            self._history += np.array(census.count(self._state), census.ROW).tobytes()
        self._interrupted = False

    def _run_burst(self, step: int) -> bool:
        """Call the engine once, and return whether it has finished."""
        started = time.perf_counter()
        status = engine.advance(self._state, step, self._burst)
        if status == engine.PAUSED:
            # A turn's cost depends on the constants and the genotypes, so it has to be measured.
            is_short = time.perf_counter() - started < BURST_SECONDS
            self._burst = min(2 * self._burst, LONGEST_BURST) if is_short else self._burst // 2 + 1
        elif status != engine.DONE:
            self._state = snapshots.with_room(self._state, status)
        return status == engine.DONE


def next_multiple(step: int, period: int) -> int:
    """The first multiple of ``period`` after ``step``."""
    return step + period - step % period
