"""What nulls, intervals and scans need to know of a measure, declared beside the measure itself.

A *measure* is a function that takes data and options, and returns a result built on `Fitted`. Any
such function can be resampled as it is. One that is `declared` is resampled faster, and at one
order throughout.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias, TypeVar

from gemergence.results.fitted import Fitted

Measure: TypeAlias = Callable[..., Fitted]
Function = TypeVar("Function", bound=Measure)


@dataclass(frozen=True)
class Traits:
    """Which of the shared options a measure takes. Every declared measure also takes `check`."""

    history: str = "order"  # The option that says how far back it looks.
    has_degree: bool = False
    has_test: bool = True
    only_surrogates: bool = False  # Whether `surrogates=0`, not `test=None`, skips the test.
    chooses_estimator: bool = False  # Whether its `estimator` can be "auto".


_DECLARED: dict[Measure, Traits] = {}


def declared(traits: Traits) -> Callable[[Function], Function]:
    """A decorator that records a measure's traits, and leaves the function as it is."""

    def declare(measure: Function) -> Function:
        _DECLARED[measure] = traits
        return measure

    return declare


def traits_of(measure: Measure) -> Traits | None:
    """The traits of a declared measure, or of one with some options filled in by `partial`."""
    return traits_of(measure.func) if isinstance(measure, partial) else _DECLARED.get(measure)


def repeating(measure: Measure, observed: Fitted) -> Measure:
    """`measure` as it was used for `observed`, but without tests or diagnostics."""
    traits = traits_of(measure)
    if traits is None:
        return measure
    options: dict[str, object] = {traits.history: observed.order, "check": False}
    if traits.has_test and observed.test != "F":  # The F-test stays, because it fits no trend.
        options["test"] = None
    if traits.only_surrogates:
        options["surrogates"] = 0
    if traits.chooses_estimator:
        options["estimator"] = observed.estimator
    return partial(measure, **options)
