"""Checks on arguments, with errors that name the one at fault."""

import math
from collections.abc import Collection
from numbers import Integral, Real

from gemergence.errors import DataError


def is_whole(value: object) -> bool:
    """Whether `value` is an integer of any kind. True and False don't count."""
    return isinstance(value, Integral) and not isinstance(value, bool)


def whole_number(name: str, value: object, low: int = 1, high: float = math.inf) -> int:
    """`value` as an int, if it is a whole number from `low` to `high`."""
    if not (isinstance(value, Integral) and is_whole(value) and low <= int(value) <= high):
        raise DataError(f"{name} must be a whole number{_span(low, high)}, not {value!r}.")
    return int(value)


def number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    """`value` as a float, if it is a finite number from `low` to `high`."""
    if not (isinstance(value, Real) and math.isfinite(value) and low <= float(value) <= high):
        raise DataError(f"{name} must be a finite number{_span(low, high)}, not {value!r}.")
    return float(value)


def one_of(name: str, value: object, choices: Collection[object], others: str = "") -> None:
    """Refuse a `value` that isn't among `choices`. `others` describes what else is allowed."""
    if value not in list(choices):
        known = ", ".join(map(repr, choices))
        raise DataError(f"{name} must be one of {known}{others}, not {value!r}.")


def _span(low: float, high: float) -> str:
    if math.isfinite(high):
        return f" from {low:,} to {high:,}"
    return f" of at least {low:,}" if math.isfinite(low) else ""
