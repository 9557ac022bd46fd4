"""What every measure's result has in common, and all that nulls, intervals and scans need of it."""

import itertools
from collections.abc import Hashable
from dataclasses import dataclass
from types import ModuleType
from typing import NamedTuple, Required, TypeAlias, TypedDict

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gemergence.arrays import Floats
from gemergence.errors import DataError
from gemergence.results.diagnostics import Diagnostics
from gemergence.results.printing import Printable

#: One number, a Series with one for each variable, a [target, source] DataFrame, or a spectrum.
Values: TypeAlias = float | pd.Series | pd.DataFrame | Floats
Columns: TypeAlias = dict[str, object]  # The columns of a table, by name.


class Settings(TypedDict, total=False):
    """The fields of `Fitted`, as keyword arguments."""

    order: Required[int]
    n_obs: Required[float]
    degree: int
    test: str | None
    estimator: str
    diagnostics: Diagnostics | None


class Quantity(NamedTuple):
    """Something that a result holds, of which a null or an interval can be made."""

    name: str
    value: Values
    least: float = 0.0  # The lowest that its true value can be.
    terms: Floats | None = None  # If it is the largest of several terms, these are the terms.


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Fitted(Printable):
    """The base of every measure's result."""

    order: int
    n_obs: float
    degree: int = 1
    test: str | None = None
    estimator: str = "regression"
    correction: str | None = None
    diagnostics: Diagnostics | None = None

    def summary(self) -> Columns:
        """The columns that stand for this result in a table of many, such as `windows` makes."""
        raise NotImplementedError

    def quantity(self, of: str = "value") -> Quantity:
        """The attribute called `of`, ready for resampling. It may itself be a result."""
        part = getattr(self, of, None)
        if isinstance(part, Fitted):
            return part.quantity()
        if not isinstance(part, float | pd.Series | pd.DataFrame | np.ndarray):
            raise DataError(f"of={of!r} is not a number that this measure's result holds.")
        return Quantity(self._name() if of == "value" else of.replace("_", " "), part)

    def labels(self, values: Values) -> Columns:
        """The columns of a tidy table that say what each entry of `values` is."""
        return dict(tidy_labels(values))

    def remarks(self) -> tuple[str, ...]:
        """The sentences to print under a null or an interval that was made from this result."""
        return self.diagnostics.notes if self.diagnostics else ()

    def _name(self) -> str:
        raise NotImplementedError

    def _settings(self) -> str:
        settings = [
            f"order {self.order}",
            self.degree > 1 and f"degree {self.degree}",
            self.estimator != "regression" and f"{self.estimator} estimator",
            "exact" if self.n_obs == np.inf else f"{self.n_obs:,} rows",
            self.test and f"{self.test} test",
            self.correction not in (None, "none") and f"{self.correction} correction",
        ]
        return ", ".join(setting for setting in settings if setting)

    def _notes(self) -> tuple[str, ...]:
        return self.diagnostics.notes if self.diagnostics else ()


def labelled_like(template: Values, numbers: ArrayLike) -> Values:
    """`numbers` in the shape of `template`, with its labels."""
    shaped = np.reshape(numbers, np.shape(template))
    if isinstance(template, pd.DataFrame):
        return pd.DataFrame(shaped, template.index, template.columns)
    if isinstance(template, pd.Series):
        return pd.Series(shaped, template.index)
    return shaped if shaped.ndim else float(shaped)


def tidy_labels(values: Values, **fixed: Hashable) -> dict[str, list[Hashable]]:
    """The source and target of each entry of `values`, row by row. `fixed` fills in the rest."""
    labelled = values.axes if isinstance(values, pd.DataFrame | pd.Series) else []
    axes = {axis.name: axis.tolist() for axis in labelled}
    axes |= {name: [label] for name, label in fixed.items() if name not in axes}
    columns = dict(zip(axes, zip(*itertools.product(*axes.values()), strict=True), strict=True))
    return {name: list(columns[name]) for name in sorted(columns)}


def drawings() -> ModuleType:
    """The plotting module. It is loaded on first use, so that measuring needs no matplotlib."""
    from gemergence.plots import results

    return results
