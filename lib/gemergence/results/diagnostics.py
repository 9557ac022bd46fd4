"""What a result says about its own fit, and how a grave finding reaches the caller."""

import inspect
import warnings
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from gemergence.errors import Advice, UnreliableResultWarning
from gemergence.series.recording import Terms

if TYPE_CHECKING:
    from gemergence.var.protection import Preparation

_held: ContextVar[list[str] | None] = ContextVar("held_warnings", default=None)


@dataclass(frozen=True)
class Diagnostics:
    """Checks on a fit. With ``check=False`` it tells only which rows and terms were used.

    Attributes
    ----------
    rows_used, rows_given : int
        How many rows were predicted, and how many the data has.
    terms : Terms
        Whether a `trend`, and `offsets` between trials, were fitted.
    remarks : tuple of str
        What was done, and which checks were passed.
    warnings : tuple of str
        Reasons to doubt the result.
    unit_root_pvalues : dict or None
        Each variable's Dickey–Fuller p-value. A small one means that it is stationary.
    whiteness_pvalue : float or None
        A small value means that the next two lags would still help.
    spectral_radius : float or None
        The model's largest root. Below 1, every shock fades, and the model is stable.
    preparation
        What was done to the series before they were measured, so that `interval` can do the same.

    Examples
    --------
    >>> import gemergence as ge
    >>> from gemergence.models import linear
    >>> diagnostics = ge.granger(linear.simulate(), order=2).diagnostics
    >>> diagnostics.rows_used, diagnostics.warnings
    (9998, ())
    """

    rows_used: int
    rows_given: int
    terms: Terms = field(default_factory=Terms)
    remarks: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    unit_root_pvalues: dict[Hashable, float] | None = None
    whiteness_pvalue: float | None = None
    spectral_radius: float | None = None
    preparation: "Preparation | None" = field(default=None, compare=False)

    @property
    def notes(self) -> tuple[str, ...]:
        """Every sentence, warnings first."""
        return tuple(Advice("Warning: ", warning) for warning in self.warnings) + self.remarks

    def __repr__(self) -> str:
        return "\n".join(self.notes)


@contextmanager
def holding_warnings() -> Iterator[list[str]]:
    """Collect what `warn_caller` would raise, so that many fits needn't each say the same."""
    held: list[str] = []
    token = _held.set(held)
    try:
        yield held
    finally:
        _held.reset(token)


def warn_caller(message: str) -> None:
    """Raise an `UnreliableResultWarning` that points at the first line outside this package."""
    if (held := _held.get()) is not None:
        held.append(message)
        return
    package, frame, level = str(Path(__file__).parents[1]), inspect.currentframe(), 1
    while frame is not None and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, UnreliableResultWarning, stacklevel=level)
