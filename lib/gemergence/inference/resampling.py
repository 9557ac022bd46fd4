"""What nulls, intervals and scans share: measuring again, many times, from one seed."""

import inspect
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from gemergence.arguments import whole_number
from gemergence.arrays import Floats
from gemergence.errors import DataError
from gemergence.results.emergence import Emergence
from gemergence.results.printing import Printable
from gemergence.results.result import Values
from gemergence.runtime import parallel

Measure = Callable[..., Any]  # `emergence`, `causality`, `psi`…: data and options in, a result out.
Draw = Callable[[np.random.Generator], Any]

_MOST_DRAWS = 1_000_000
_MOST_TASKS = 50  # Enough for a smooth progress bar, without sending the data too often.


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Derived(Printable):
    """A null test or an interval. `result` is the measurement of the data itself."""

    measure: str
    value: Values
    method: str
    result: Any

    @staticmethod
    def quantity(result: Any, of: str) -> tuple[str, Values]:
        """The name and the values of a result's attribute, which may itself be a result."""
        if not hasattr(result, of):
            raise DataError(f"of={of!r} is not an attribute of this measure's result.")
        part = result if of == "value" else getattr(result, of)
        if hasattr(part, "value") and not isinstance(part, pd.Series):
            return getattr(part, "measure", of), part.value
        return of.replace("_", " "), part

    @property
    def order(self) -> int:
        return int(self.result.order)

    @property
    def n_obs(self) -> int:
        return int(self.result.n_obs)

    def _heading(self) -> str:
        return f"{self.measure} {self.method} (order {self.order}, {self.n_obs:,} rows)"

    def _notes(self) -> tuple[str, ...]:
        diagnostics = getattr(self.result, "diagnostics", None)
        notes = diagnostics.notes if diagnostics else ()
        if not isinstance(self.result, Emergence):
            return notes
        autonomy, upward = self.result.autonomy.value, self.result.mean_upward
        return (f"The factors are G-autonomy {autonomy:.3g} and mean upward {upward:.3g}.", *notes)


def values_only(measure: Measure, options: dict[str, Any], observed: Any) -> Measure:
    """`measure` at the order that it used for `observed`, with no tests or diagnostics."""
    measure = partial(measure, **options)
    accepted = inspect.signature(measure).parameters
    passes_on = any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted.values())
    settings = {
        "order": getattr(observed, "order", None),
        "check": False,
        # Without a test, trends are treated as the default test treats them, and F doesn't.
        "test": "F" if getattr(observed, "test", None) == "F" else None,
    }
    return partial(measure, **{k: v for k, v in settings.items() if passes_on or k in accepted})


def draw_many(draw: Draw, count: int, seed: int, label: str) -> Floats:
    """Call `draw` with `count` independent generators, over all cores if that will pay."""
    whole_number(f"The number of {label}", count, low=19, high=_MOST_DRAWS)
    whole_number("seed", seed, low=0)
    start = time.perf_counter()
    first = parallel.run_one(partial(_draw_each, draw, seed, range(1)))
    size = -(-count // _MOST_TASKS)
    seconds_each = (time.perf_counter() - start) * size
    shares = [range(number, min(number + size, count)) for number in range(1, count, size)]
    calls = [partial(_draw_each, draw, seed, share) for share in shares]
    return np.concatenate([first, *parallel.run_all(calls, label, seconds_each)])


def _draw_each(draw: Draw, seed: int, numbers: range) -> Floats:
    streams = (np.random.SeedSequence(seed, spawn_key=(number,)) for number in numbers)
    return np.array([draw(np.random.default_rng(stream)) for stream in streams], dtype=float)
