"""What the measures return: frozen objects that print, plot and convert themselves."""

import itertools
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from gemergence.arguments import one_of
from gemergence.errors import DataError
from gemergence.results.printing import Printable
from gemergence.var.diagnostics import Diagnostics

# A float, a Series with an entry for each variable, or a [target, source] DataFrame.
Values = Any

_CORRECTIONS = {"bonferroni": "bonferroni", "fdr": "fdr_bh"}


def labelled_like(template: Values, numbers: Any) -> Values:
    """`numbers` in the shape of `template`, with its labels."""
    numbers = np.reshape(numbers, np.shape(template))
    if isinstance(template, pd.DataFrame):
        return pd.DataFrame(numbers, template.index, template.columns)
    if isinstance(template, pd.Series):
        return pd.Series(numbers, template.index)
    return numbers if numbers.ndim else float(numbers)


def tidy_labels(values: Values, **fixed: Hashable) -> dict[str, list[Any]]:
    """The source and target of each entry of `values`, row by row. `fixed` fills in the rest."""
    axes = {axis.name: axis.tolist() for axis in getattr(values, "axes", [])}
    axes |= {name: [label] for name, label in fixed.items() if name not in axes}
    columns = dict(zip(axes, zip(*itertools.product(*axes.values()), strict=True), strict=True))
    return {name: list(columns[name]) for name in sorted(columns)}


def drawings() -> Any:
    """The plotting module, loaded on first use: measuring needs no matplotlib."""
    from gemergence.plots import results

    return results


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Fitted(Printable):
    """What every result of an autoregression records about it."""

    order: int
    n_obs: float  # Infinite for the exact values of a given model.
    degree: int = 1
    test: str | None = None
    estimator: str = "regression"
    correction: str | None = None
    diagnostics: Diagnostics | None = None

    def _settings(self) -> str:
        settings = [
            f"order {self.order}",
            self.degree > 1 and f"degree {self.degree}",
            self.estimator != "regression" and f"{self.estimator} estimator",
            "exact" if self.n_obs == np.inf else f"{self.n_obs:,} rows",
            self.test and f"{self.test} test",
            self.correction and f"{self.correction} correction",
        ]
        return ", ".join(setting for setting in settings if setting)

    def _notes(self) -> tuple[str, ...]:
        return self.diagnostics.notes if self.diagnostics else ()


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Result(Fitted):
    """A measure in nats, with its test: one value, one for each variable, or a matrix.

    `floor` is the value that chance alone gives on average. `df` counts the coefficients tested.
    `f_pvalue` is given beside the robust test on short series, where that test is weak.
    """

    measure: str
    value: Values
    statistic: Values = None
    pvalue: Values = None
    df: Values = None
    floor: Values = None
    f_pvalue: Values = None
    source: Hashable = None  # Given where it isn't among the labels of `value`.
    target: Hashable = None

    @property
    def debiased(self) -> Values:
        """The value less the chance floor, and never negative."""
        if self.floor is None:
            return None
        return labelled_like(self.value, np.maximum(np.asarray(self.value - self.floor), 0))

    def corrected(self, method: str = "fdr") -> Self:
        """The same with p-values adjusted over all its entries: "bonferroni" or "fdr"."""
        from statsmodels.stats.multitest import multipletests

        one_of("method", method, tuple(_CORRECTIONS))
        if self.pvalue is None or self.correction:
            raise DataError("This result has no p-values, or they are corrected already.")

        def adjusted(pvalues: Values) -> Values:
            flat = np.array(pvalues, dtype=float).ravel()
            tested = ~np.isnan(flat)
            flat[tested] = multipletests(flat[tested], method=_CORRECTIONS[method])[1]
            return labelled_like(pvalues, flat)

        f_pvalue = None if self.f_pvalue is None else adjusted(self.f_pvalue)
        return replace(self, pvalue=adjusted(self.pvalue), f_pvalue=f_pvalue, correction=method)

    def to_frame(self) -> pd.DataFrame:
        """A tidy table with a row for each source and target."""
        return pd.DataFrame(self._columns())

    def summary(self) -> dict[str, Any]:
        """The columns that stand for this result in a table of many."""
        left_out = ("debiased", "statistic", "df")
        return {name: column for name, column in self._columns().items() if name not in left_out}

    def _columns(self) -> dict[str, Any]:
        labels = tidy_labels(self.value, source=self.source, target=self.target)
        own = "G-autonomy" if self.measure == "G-causality" else self.measure
        ends = zip(labels["source"], labels["target"], strict=True)
        measures = [own if source == target else self.measure for source, target in ends]
        names = ("value", "floor", "debiased", "statistic", "df", "pvalue", "f_pvalue")
        numbers = {name: getattr(self, name) for name in names}
        return {
            "measure": measures,
            **labels,
            **{name: np.ravel(values) for name, values in numbers.items() if values is not None},
            "order": self.order,
            "degree": self.degree,
            "n_obs": self.n_obs,
        }

    def plot(self, ax: Any = None, alpha: float = 0.05) -> Any:
        """Draw a matrix as a heat map, or anything else as bars. Stars mark p < `alpha`."""
        if isinstance(self.value, pd.DataFrame):
            return drawings().matrix(self.value, self.pvalue, self.measure, alpha, ax)
        return drawings().bars(self.to_frame(), alpha, ax)

    def plot_graph(self, ax: Any = None, alpha: float = 0.01) -> Any:
        """Draw the links with p < `alpha` as arrows. A loop is G-autonomy."""
        if self.pvalue is None:
            raise DataError("A causal graph needs p-values, and this result has none.")
        return drawings().graph(self.to_frame(), alpha, ax)

    def _heading(self) -> str:
        return f"{self.measure} in nats ({self._settings()})"

    def _tables(self) -> dict[str, pd.DataFrame]:
        if not isinstance(self.value, pd.DataFrame):
            frame = self.to_frame().set_index(["source", "target"])
            return {"": frame.drop(columns=["measure", "order", "degree", "n_obs"])}
        diagonal = "; the diagonal is G-autonomy" if self.measure == "G-causality" else ""
        tables = {
            f"Values (a column acts on a row{diagonal})": self.value,
            "p-values": self.pvalue,
            "p-values of the F-test (stronger on short series, but less safe)": self.f_pvalue,
        }
        return {caption: table for caption, table in tables.items() if table is not None}

    def _notes(self) -> tuple[str, ...]:
        if self.floor is None:
            return super()._notes()
        floor = f"Chance alone gives values of about {np.nanmax(self.floor):.2g} (the floor)."
        return (*super()._notes(), floor)
