"""All that the command prints or reports: the result, with its null, interval and warnings."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

import pandas as pd

from gemergence.analyze.catalogue import Measure
from gemergence.analyze.options import ALPHA
from gemergence.analyze.preparing import Loaded

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from gemergence.analyze.sensitivity import Sensitivity
    from gemergence.results.resampled import Interval, NullTest

_MOST_READABLE_VARIABLES = 12


class Outcome(Protocol):
    """What the command needs of any measure's result, besides its printout."""

    def to_frame(self) -> pd.DataFrame: ...

    def plot(self) -> "Axes": ...


@dataclass(frozen=True)
class Findings:
    """A measure's result on the user's data, with all that is needed to judge it.

    Attributes
    ----------
    name : str
        The name of the user's file, or words for several.
    loaded : Loaded
        The series that were measured.
    measure : Measure
        The measure's entry in the catalogue.
    named : dict
        The columns that the measure's options name, such as the macro, by option.
    result : Outcome
        What the measure returned. The advice in its diagnostics names the command's options.
    shown : Outcome
        The same with the correction that was asked for, as it is printed and drawn.
    correction : str or None
        How the p-values of `shown` were adjusted for their number, if they were.
    warnings, remarks : tuple of str
        Reasons not to trust the result; and what was fitted, and which checks it passed.
    null : NullTest or None
        For distances from an origin, the comparison with agents that are shifted in time.
    interval : Interval or None
        The bootstrap interval, if one was asked for.
    sensitivity : Sensitivity or None
        The measure under other choices, if that was asked for.
    """

    name: str
    loaded: Loaded
    measure: Measure
    named: dict[str, list[Hashable]]
    result: Outcome
    shown: Outcome
    warnings: tuple[str, ...]
    remarks: tuple[str, ...]
    correction: str | None = None
    null: "NullTest | None" = None
    interval: "Interval | None" = None
    sensitivity: "Sensitivity | None" = None

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each value. The null, and the interval of a single value, go on the first."""
        table = self._with_correction(self.result, self.shown)
        table = table.assign(**{x: getattr(self.result, x) for x in self.measure.extra_columns})
        if self._is_spectrum and self.is_tested:  # Each link has one test for all frequencies.
            tests = self._overall.filter(["source", "target", "pvalue", "corrected_pvalue"])
            table = table.merge(tests, how="left")
        if self.interval:
            bounds = self.interval.to_frame()
            if self._is_spectrum:
                table = table.merge(bounds.drop(columns=["measure", "value", "level"]), how="left")
            else:
                table = table.join(bounds[["low", "high"]])
        if self.null:
            names = {
                "value": "null_observed",
                "pvalue": "null_pvalue",
                "pvalue_below": "null_pvalue_below",
            }
            table = table.join(self.null.to_frame().rename(columns=names).filter(like="null_"))
        return table

    @cached_property
    def _overall(self) -> pd.DataFrame:
        """The table, or for a spectrum that of its links over all frequencies."""
        if not self._is_spectrum:
            return self.table
        return self._with_correction(over_all(self.result), over_all(self.shown))

    @property
    def _is_spectrum(self) -> bool:
        return over_all(self.result) is not self.result

    def _with_correction(self, plain: Outcome, corrected: Outcome) -> pd.DataFrame:
        table = plain.to_frame()
        if self.correction and "pvalue" in table:
            adjusted = corrected.to_frame()["pvalue"]
            table.insert(table.columns.get_loc("pvalue") + 1, "corrected_pvalue", adjusted)
        return table

    @property
    def first(self) -> pd.Series:
        """The row that holds the answer, if the result is a single value."""
        return self._overall.iloc[0]

    @property
    def matrix_size(self) -> int:
        """The number of variables if the result has a value for every pair, and otherwise 0."""
        value = getattr(over_all(self.result), "value", None)
        return len(value) if isinstance(value, pd.DataFrame) else 0

    @property
    def is_matrix(self) -> bool:
        """Whether the result has a value for every pair of variables."""
        return self.matrix_size > 0

    @property
    def is_comparison(self) -> bool:
        """Whether the result is a difference between two sets of files."""
        return hasattr(self.result, "effect_size")

    @property
    def has_links(self) -> bool:
        """Whether the answer rests on many tests, one for each of `links`."""
        return len(self.table) > 1 if self.is_comparison else self.is_matrix

    @property
    def is_large(self) -> bool:
        """Whether the result is a matrix too wide to read as numbers."""
        return self.matrix_size > _MOST_READABLE_VARIABLES and not self.is_comparison

    @property
    def is_tested(self) -> bool:
        """Whether the measure gave any p-value."""
        return "pvalue" in self._overall and bool(self._overall["pvalue"].notna().any())

    @cached_property
    def links(self) -> pd.DataFrame:
        """Links between different variables, strongest first; or differences, clearest first."""
        table = self._overall
        if self.is_comparison:
            return table.sort_values("statistic", key=abs, ascending=False, kind="stable")
        links = table[table["source"] != table["target"]]
        return links.sort_values("value", key=abs, ascending=False, kind="stable")

    @cached_property
    def significant_links(self) -> pd.DataFrame:
        """Those of `links` that pass their test."""
        if not self.is_tested:
            return self.links.iloc[:0]
        table = self.links.filter(["source", "target", "frequency", "value", self._deciding])
        return table[table[self._deciding] < ALPHA]

    @property
    def main_rows(self) -> pd.DataFrame:
        """The rows for a reader, with significant links first, and without the null's columns."""
        table = self._overall
        if self.measure.highlights:
            return self.measure.highlights(table)
        if self.has_links:
            places = self.significant_links.index.append([self.links.index, table.index]).unique()
            return table.loc[places].dropna(subset="value").drop(columns="measure")
        return table.drop(columns=table.filter(like="null_").columns if self.null else [])

    @property
    def _deciding(self) -> str:
        return "corrected_pvalue" if "corrected_pvalue" in self._overall else "pvalue"

    @property
    def passes(self) -> bool:
        """Whether the measure's own test finds something: for a matrix, in any link."""
        if self.has_links:
            return len(self.significant_links) > 0
        return self.is_tested and bool(self.first["pvalue"] <= ALPHA)


def over_all(result: Outcome) -> Outcome:
    """The result itself, or for a spectrum its links over all frequencies together."""
    return getattr(result, "time_domain", result)
