"""The result of a measure of links: one value, one for each variable, or a matrix."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Generic, Self, TypeVar, cast

import numpy as np
import pandas as pd

from gemergence.arguments import one_of
from gemergence.errors import DataError
from gemergence.results.fitted import Columns, Fitted, Values, drawings, labelled_like, tidy_labels
from gemergence.results.shared_text import documented

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Shape = TypeVar("Shape", bound=Values)

_CORRECTIONS = {"bonferroni": "bonferroni", "fdr": "fdr_bh"}


@documented
@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Result(Fitted, Generic[Shape]):
    """A measure with its test. It prints as a table, in a terminal and in a notebook.

    Each number below is a float for one link, a Series for one link to or from each variable, or a
    DataFrame with targets in its rows and sources in its columns.

    Attributes
    ----------
    measure : str
        The measure's name.
    value : float, Series or DataFrame
        The measure in nats, the unit of a natural logarithm.
    floor : float, Series or DataFrame
        The value that chance alone gives on average, where there is no link.
    statistic, pvalue : float, Series or DataFrame
        The test's statistic and its p-value, or None if no test was made.
    df : float, Series or DataFrame
        The test's degrees of freedom, which is the number of coefficients tested.
    f_pvalue : float, Series or DataFrame
        The F-test's p-value. It is given only on short series, where the robust test is weak.
    source, target
        The link's ends, where they aren't among the labels of `value`.
    $fit

    Examples
    --------
    >>> import gemergence as ge
    >>> from gemergence.models import linear
    >>> result = ge.causality(linear.simulate(), source="X1", target="X2")
    >>> round(result.value, 1), result.pvalue < 0.001
    (0.7, True)
    """

    measure: str
    value: Shape
    statistic: Shape | None = None
    pvalue: Shape | None = None
    df: Shape | None = None
    floor: Shape | None = None
    f_pvalue: Shape | None = None
    source: Hashable = None
    target: Hashable = None

    @property
    def debiased(self) -> Shape | None:
        """The value less the chance floor, and never negative."""
        if self.floor is None:
            return None
        excess = np.maximum(np.asarray(self.value) - np.asarray(self.floor), 0)
        return cast(Shape, labelled_like(self.value, excess))

    @documented
    def corrected(self, method: str = "fdr") -> Self:
        """Adjust the p-values for how many there are.

        Parameters
        ----------
        $correction

        Returns
        -------
        Result
            The same result with adjusted p-values.
        """
        from statsmodels.stats.multitest import multipletests

        one_of("method", method, _CORRECTIONS)
        if self.pvalue is None or self.correction:
            raise DataError("This result has no p-values, or they are corrected already.")

        def adjusted(pvalues: Shape) -> Shape:
            flat = np.array(pvalues, dtype=float).ravel()
            tested = ~np.isnan(flat)
            flat[tested] = multipletests(flat[tested], method=_CORRECTIONS[method])[1]
            return cast(Shape, labelled_like(pvalues, flat))

        f_pvalue = None if self.f_pvalue is None else adjusted(self.f_pvalue)
        return replace(self, pvalue=adjusted(self.pvalue), f_pvalue=f_pvalue, correction=method)

    def to_frame(self) -> pd.DataFrame:
        """A tidy table with a row for each source and target."""
        return pd.DataFrame(self._columns())

    def summary(self) -> Columns:
        """The columns that stand for this result in a table of many, such as `windows` makes."""
        left_out = ("debiased", "statistic", "df")
        return {name: column for name, column in self._columns().items() if name not in left_out}

    @documented
    def plot(self, ax: "Axes | None" = None, alpha: float = 0.05) -> "Axes":
        """Draw a matrix as a heat map, or anything else as bars. Stars mark significant links.

        Parameters
        ----------
        $ax
        $alpha

        $axes
        """
        if isinstance(self.value, pd.DataFrame):
            return drawings().matrix(self.value, self.pvalue, self.measure, alpha, ax)
        return drawings().bars(self.to_frame(), alpha, ax)

    @documented
    def plot_graph(self, ax: "Axes | None" = None, alpha: float = 0.01) -> "Axes":
        """Draw the significant links as arrows. A loop is G-autonomy.

        Parameters
        ----------
        $ax
        $alpha

        $axes
        """
        if self.pvalue is None:
            raise DataError("A causal graph needs p-values, and this result has none.")
        return drawings().graph(self.to_frame(), alpha, ax)

    def _name(self) -> str:
        return self.measure

    def _columns(self) -> Columns:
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
