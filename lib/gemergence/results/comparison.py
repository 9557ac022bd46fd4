"""The result of `compare`: how a measure differs between two sets of subjects."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gemergence.arguments import one_of, whole_number
from gemergence.arrays import Floats
from gemergence.results.fitted import Values, labelled_like
from gemergence.results.printing import Printable
from gemergence.results.result import Significance
from gemergence.results.shared_text import documented

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_SHOWN = 12


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Comparison(Printable):
    """The difference in a measure between two sets of subjects, with its test.

    Each number has the shape of the measure's value. With bands, the rows are labelled by band
    first, so that ``value.loc["alpha"]`` is one band's [target, source] matrix.

    Attributes
    ----------
    measure : str
        The name of what was measured.
    value : float, Series, DataFrame or ndarray
        The mean of the first set, less that of the second.
    statistic : float, Series, DataFrame or ndarray
        Welch's t, or the paired t.
    pvalue : float, Series, DataFrame or ndarray
        The two-sided p-value, corrected over all links and bands.
    numbers : DataFrame
        A row for each subject, and a column for each of the measure's numbers.
    cells : DataFrame
        A row for each of those columns, which gives its band or frequency, source and target.
    names : pair of str
        What the two sets are called.
    paired : bool
        Whether both sets hold the same subjects.
    least_pvalue : float
        The lowest p-value that so many subjects and permutations could give.
    order : int or None
        The order of every fit, if they had the same one.
    is_debiased : bool
        Whether each subject's floor was taken off. What is left can be negative.
    notes : tuple of str
        What was done and found, in plain words.

    Examples
    --------
    >>> import gemergence as ge
    >>> linked, apart = (ge.Autoregression([[0.5, 0], [weight, 0.5]]) for weight in (0.4, 0))
    >>> first, second = ([m.simulate(500, seed=n) for n in range(8)] for m in (linked, apart))
    >>> comparison = ge.compare(first, second, ge.causality, source=0, target=1, paired=True)
    >>> round(comparison.value, 1), comparison.pvalue < 0.01
    (0.2, True)
    """

    measure: str
    value: Values
    statistic: Values
    pvalue: Values
    numbers: pd.DataFrame
    cells: pd.DataFrame
    names: tuple[str, str]
    paired: bool
    least_pvalue: float
    order: int | None
    is_debiased: bool
    notes: tuple[str, ...]

    @property
    def first(self) -> Values:
        """The mean of the first set."""
        return labelled_like(self.value, self._sets[0].mean(axis=0))

    @property
    def second(self) -> Values:
        """The mean of the second set."""
        return labelled_like(self.value, self._sets[1].mean(axis=0))

    @property
    def effect_size(self) -> Values:
        """Cohen's d: the difference over the deviation within sets, or of the pairs' changes."""
        first, second = self._sets
        parts = [first - second] if self.paired else [first, second]
        deviation = np.sqrt(np.mean([part.var(axis=0, ddof=1) for part in parts], axis=0))
        return labelled_like(self.value, np.ravel(self.value) / np.maximum(deviation, 1e-300))

    def to_frame(self) -> pd.DataFrame:
        """A tidy table with a row for each test."""
        names = ("first", "second", "value", "effect_size", "statistic", "pvalue")
        frame = self.cells.assign(**{name: np.ravel(getattr(self, name)) for name in names})
        frame.insert(0, "measure", self.measure)
        return frame.dropna(subset="pvalue")

    def subjects(self, most: int | None = None) -> pd.DataFrame:
        """A tidy table of each subject's numbers, for plots and statistics of your own.

        Parameters
        ----------
        most : int, optional
            Keep only this many tests: those with the clearest differences, in that order.

        Returns
        -------
        DataFrame
            A row for each test and subject.
        """
        tests = self.to_frame() if most is None else self._clearest(whole_number("most", most))
        who = self.numbers.index.to_frame(index=False)
        frame = self.cells.loc[tests.index].merge(who, how="cross")
        return frame.assign(value=self.numbers.to_numpy()[:, tests.index].T.ravel())

    @documented
    def plot(self, ax: "Axes | None" = None, alpha: float = 0.05, band: Hashable = None) -> "Axes":
        """Draw a matrix of differences as a heat map, and anything else as `plot_subjects` does.

        Parameters
        ----------
        $ax
        $alpha
        band : name, optional
            The band to draw. By default each has a panel, and the first panel is returned.

        $axes
        """
        from gemergence.plots import comparisons

        if "frequency" in self.cells:
            return comparisons.curves(self, self._rule(alpha), ax)
        if not isinstance(self.value, pd.DataFrame):
            return self.plot_subjects(ax)
        bands = self.cells["band"].unique().tolist() if "band" in self.cells else [None]
        if band is not None or (ax is not None and len(bands) > 1):
            one_of("band", band, bands)
            bands = [band]
        return comparisons.matrices(self, bands, self._rule(alpha), ax)

    @documented
    def plot_subjects(self, ax: "Axes | None" = None, most: int = 6) -> "Axes":
        """Draw a point for each subject, for the tests with the clearest differences.

        Parameters
        ----------
        $ax
        most : int
            How many tests to draw.

        $axes
        """
        from gemergence.plots import comparisons

        return comparisons.subjects(self, self._clearest(whole_number("most", most)), ax)

    @property
    def _sets(self) -> tuple[Floats, Floats]:
        first, second = (self.numbers.loc[[name]].to_numpy() for name in self.names)
        return first, second

    def _clearest(self, most: int) -> pd.DataFrame:
        frame = self.to_frame()
        return frame.iloc[np.lexsort([-frame["statistic"].abs(), frame["pvalue"]])[:most]]

    def _rule(self, alpha: float) -> Significance:
        return Significance(alpha, f"p < {alpha:g}, corrected over all tests")

    def _heading(self) -> str:
        sizes = [len(own) for own in self._sets]
        who = f"{sizes[0]} pairs" if self.paired else f"{sizes[0]} and {sizes[1]} subjects"
        order = f", order {self.order}" if self.order else ""
        return f"Difference in {self.measure}: {self.names[0]} − {self.names[1]} ({who}{order})"

    def _tables(self) -> dict[str, pd.DataFrame]:
        pvalues, shown = self.to_frame()["pvalue"], self._clearest(_MOST_SHOWN)
        labels = self.cells.columns.tolist() or ["measure"]
        titles = [f"mean of {name}" for name in self.names] + ["difference", "d", "t", "p"]
        table = shown.set_index(labels).iloc[:, -len(titles) :].set_axis(titles, axis=1)
        caption = (
            f"p < 0.05 in {(pvalues < 0.05).sum():,} of {len(pvalues):,} tests. "
            "The clearest differences come first."
        )
        return {caption if len(pvalues) > 1 else "": table}

    def _notes(self) -> tuple[str, ...]:
        floors = "Each subject's floor, which is what chance alone would give, was taken off."
        return (*self.notes, *[floors] * self.is_debiased)
