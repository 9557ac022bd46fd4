"""The results of resampling: a measure beside its null distribution, or with its interval."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gemergence.arrays import Floats
from gemergence.results.fitted import Fitted, Values, drawings
from gemergence.results.printing import Printable
from gemergence.results.shared_text import documented

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LEVEL = 0.05  # A verdict in words takes a p-value up to this as significant.


def share_as_high(null: Floats, observed: float) -> float:
    """How often the `null` is at least as high as `observed`, which counts as one more draw."""
    return float((1 + (null >= observed).sum()) / (1 + len(null)))


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Resampled(Printable):
    """What a null test and an interval share."""

    measure: str
    value: Values
    method: str
    result: Fitted

    @property
    def order(self) -> int:
        """The order at which the data and every draw were measured."""
        return int(self.result.order)

    @property
    def n_obs(self) -> int:
        """How many rows of the data itself were predicted."""
        return int(self.result.n_obs)

    def _heading(self) -> str:
        return f"{self.measure} {self.method} (order {self.order}, {self.n_obs:,} rows)"

    def _notes(self) -> tuple[str, ...]:
        return self.result.remarks()


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class NullTest(Resampled):
    """A measure beside its null distribution: what it would be if there were nothing to find.

    Attributes
    ----------
    measure : str
        The name of what was measured.
    value : float
        Its value on the data itself.
    method : str
        How the draws were made, in words.
    result : Result, Emergence, Spectrum or Psi
        The whole result for the data itself.
    statistic : float
        The number that is compared with the null. `statistic_name` says what it is.
    null : ndarray
        That number for each draw.

    Examples
    --------
    >>> import gemergence as ge
    >>> from gemergence.models import linear
    >>> test = ge.permutation_test(linear.simulate(1000), "X1", "X2", permutations=99)
    >>> test.pvalue, len(test.null)
    (0.01, 99)
    """

    statistic: float
    statistic_name: str
    null: Floats

    @property
    def pvalue(self) -> float:
        """How often the null is at least as high, counting the data itself as one draw."""
        return share_as_high(self.null, self.statistic)

    @property
    def pvalue_below(self) -> float:
        """How often the null is at least as low. A cohesive group can score below its null."""
        return share_as_high(-self.null, -self.statistic)

    def to_frame(self) -> pd.DataFrame:
        """A table of one row, with the null's median, its middle 95% and both p-values."""
        low, median, high = np.quantile(self.null, [0.025, 0.5, 0.975])
        row = {
            "measure": self.measure,
            "value": self.value,
            "statistic": self.statistic,
            "null_median": median,
            "null_low": low,
            "null_high": high,
            "pvalue": self.pvalue,
            "pvalue_below": self.pvalue_below,
            "draws": len(self.null),
        }
        return pd.DataFrame([row])

    @documented
    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the null distribution, and where the data falls in it.

        Parameters
        ----------
        $ax

        $axes
        """
        title = f"p = {self.pvalue:.3g} above, {self.pvalue_below:.3g} below"
        return drawings().null(self.null, self.statistic, self.statistic_name, title, ax)

    def _tables(self) -> dict[str, pd.DataFrame]:
        shown = self.to_frame().set_index("measure").rename_axis(None).drop(columns="draws")
        if self.statistic_name == self.measure:
            shown = shown.drop(columns="statistic")
        return {f"The null's {self.statistic_name}: its median and middle 95%": shown}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Interval(Resampled):
    """A measure with a confidence interval for its true value.

    Estimates are biased upward, so where the bias is large the interval may lie below `value`.

    Attributes
    ----------
    measure : str
        The name of what was measured.
    value : float, Series, DataFrame or ndarray
        Its value on the data itself.
    method : str
        How the draws were made, in words.
    result : Result, Emergence, Spectrum or Psi
        The whole result for the data itself.
    low, high : float, Series, DataFrame or ndarray
        The ends of the interval, in the same shape as `value`.
    level : float
        The chance, aimed for, that the interval holds the true value.
    resampled : ndarray
        The value for each resample, along the first axis.

    Examples
    --------
    >>> import gemergence as ge
    >>> from gemergence.models import linear
    >>> bounds = ge.interval(linear.simulate(2000), ge.autonomy, target="X3", resamples=99)
    >>> 0.2 < bounds.low < bounds.high < 0.4
    True
    """

    low: Values
    high: Values
    level: float
    resampled: Floats

    def to_frame(self) -> pd.DataFrame:
        """A tidy table with a row for each value."""
        labels = self.result.labels(self.value)
        numbers = {name: np.ravel(getattr(self, name)) for name in ("value", "low", "high")}
        return pd.DataFrame({"measure": self.measure, **labels, **numbers, "level": self.level})

    @documented
    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each value with its interval.

        Parameters
        ----------
        $ax

        $axes
        """
        return drawings().intervals(self.to_frame(), ax)

    def _tables(self) -> dict[str, pd.DataFrame]:
        frame = self.to_frame().drop(columns="level")
        return {"": frame.set_index(list(frame.columns[:-3]))}
