"""The result of a measure of links: one value, one for each variable, or a matrix."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Generic, NamedTuple, Self, TypeVar, cast

import numpy as np
import pandas as pd

from gemergence.arguments import one_of
from gemergence.errors import DataError
from gemergence.results.fitted import (
    Columns,
    Fitted,
    Quantity,
    Values,
    drawings,
    labelled_like,
    tidy_labels,
)
from gemergence.results.shared_text import documented

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Shape = TypeVar("Shape", bound=Values)

_WORDS = {"fdr": "FDR-corrected", "bonferroni": "Bonferroni-corrected"}
_CORRECTIONS = {"bonferroni": "bonferroni", "fdr": "fdr_bh"}


class Significance(NamedTuple):
    """A link is marked if its p-value is below `alpha`. `words` says so, for a plot's title."""

    alpha: float
    words: str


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
    can_be_negative : bool
        Whether the measure's true value can be below zero, as that of `direction` can.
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
    can_be_negative: bool = False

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

        Links are one family of tests, and autonomies another. Nearly every real series has some
        autonomy, and counting those as discoveries would lower the bar for links.

        Parameters
        ----------
        $correction

        Returns
        -------
        Result
            The same result with adjusted p-values.
        """
        one_of("method", method, [*_CORRECTIONS, "none"])
        if self.pvalue is None or self.correction:
            raise DataError("This result has no p-values, or they are corrected already.")
        if method == "none":
            return replace(self, correction=method)
        from statsmodels.stats.multitest import multipletests  # This is slow to import.

        def adjusted(pvalues: Shape) -> Shape:
            flat = np.array(pvalues, dtype=float).ravel()
            is_own = (
                np.eye(len(pvalues), dtype=bool).ravel()
                if isinstance(pvalues, pd.DataFrame)
                else np.zeros(len(flat), dtype=bool)
            )
            is_link = ~is_own
            if self.can_be_negative:  # Each pair has one test, which stands in its positive cell.
                is_link &= np.ravel(self.value) > 0
            for family in (is_own, is_link):
                if (tested := family & ~np.isnan(flat)).any():
                    flat[tested] = multipletests(flat[tested], method=_CORRECTIONS[method])[1]
            return cast(Shape, labelled_like(pvalues, flat))

        f_pvalue = None if self.f_pvalue is None else adjusted(self.f_pvalue)
        return replace(self, pvalue=adjusted(self.pvalue), f_pvalue=f_pvalue, correction=method)

    @documented
    def as_shown(self, correction: str = "fdr") -> Self:
        """The result with the p-values that its plots and printout use.

        Parameters
        ----------
        $shown

        Returns
        -------
        Result
            The same result, corrected if it has several p-values that aren't corrected yet.
        """
        has_several = self.pvalue is not None and np.size(self.pvalue) > 1
        return self.corrected(correction) if has_several and not self.correction else self

    def quantity(self, of: str = "value") -> Quantity:
        """The attribute called `of`, ready for resampling."""
        return super().quantity(of)._replace(least=-np.inf if self.can_be_negative else 0.0)

    def to_frame(self) -> pd.DataFrame:
        """A tidy table with a row for each source and target."""
        return pd.DataFrame(self._columns())

    def summary(self) -> Columns:
        """The columns that stand for this result in a table of many, such as `windows` makes."""
        left_out = ("debiased", "statistic", "df")
        return {name: column for name, column in self._columns().items() if name not in left_out}

    @documented
    def plot(
        self, ax: "Axes | None" = None, alpha: float = 0.05, correction: str = "fdr"
    ) -> "Axes":
        """Draw a matrix as a heat map, or anything else as bars. Stars mark significant links.

        Parameters
        ----------
        $ax
        $alpha
        $shown

        $axes
        """
        shown = self.as_shown(correction)
        rule = shown.significance(alpha)
        if isinstance(self.value, pd.DataFrame):
            return drawings().matrix(shown, rule, ax)
        return drawings().bars(shown.to_frame(), rule, ax)

    @documented
    def plot_graph(
        self, ax: "Axes | None" = None, alpha: float = 0.01, correction: str = "fdr"
    ) -> "Axes":
        """Draw the significant links as arrows. A loop is G-autonomy.

        Parameters
        ----------
        $ax
        $alpha
        $shown

        $axes
        """
        if self.pvalue is None:
            raise DataError("A causal graph needs p-values, and this result has none.")
        shown = self.as_shown(correction)
        return drawings().graph(shown.to_frame(), shown.significance(alpha), ax)

    def significance(self, alpha: float) -> Significance:
        """The rule by which a plot of this result marks links, with words that state it."""
        is_single = np.size(self.value) == 1
        return Significance(
            alpha, f"p < {alpha:g}" + ("" if is_single else f", {self.how_corrected()}")
        )

    def how_corrected(self) -> str:
        """Words that say whether, and how, the p-values are corrected for their number."""
        return _WORDS.get(self.correction or "none", "uncorrected")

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
        shown = self.as_shown()
        pvalues = f"p-values, {shown.how_corrected()}"
        if not isinstance(self.value, pd.DataFrame):
            frame = shown.to_frame().set_index(["source", "target"])
            caption = f"The {pvalues}" if self.test and len(frame) > 1 else ""
            return {caption: frame.drop(columns=["measure", "order", "degree", "n_obs"])}
        has_autonomy = self.measure == "G-causality" and pd.notna(self.value.iat[0, 0])
        diagonal = "; the diagonal is G-autonomy" * bool(has_autonomy)
        tables = {
            f"Values (a column acts on a row{diagonal})": self.value,
            pvalues: shown.pvalue,
            f"The F-test's {pvalues} (valid if the variance is constant)": shown.f_pvalue,
        }
        return {caption: table for caption, table in tables.items() if table is not None}

    def _notes(self) -> tuple[str, ...]:
        if self.floor is None:
            return super()._notes()
        floor = f"Chance alone gives values of about {np.nanmax(self.floor):.2g} (the floor)."
        return (*super()._notes(), floor)
