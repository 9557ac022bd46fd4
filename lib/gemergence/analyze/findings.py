"""The measure that the options ask for, with its null and interval."""

import argparse
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeAlias, cast

import pandas as pd

from gemergence import inference, trajectories
from gemergence.analyze.catalogue import ANGLES, Measure
from gemergence.analyze.loading import Loaded, angles, columns
from gemergence.analyze.options import given
from gemergence.analyze.parser import as_option
from gemergence.errors import Advice

if TYPE_CHECKING:
    from gemergence.results.emergence import Emergence
    from gemergence.results.psi import Psi
    from gemergence.results.resampled import Interval, NullTest
    from gemergence.results.result import Result

Outcome: TypeAlias = "Result | Emergence | Psi"  # What a measure returns.

ALPHA = 0.05
_SURROGATES = 199
_MOST_READABLE_VARIABLES = 12


@dataclass(frozen=True)
class Findings:
    """All that the command prints or reports.

    Attributes
    ----------
    file_name : str
        The name of the user's file.
    loaded : Loaded
        The series that were measured.
    measure : callable
        The measure with all its options set, so that it takes only the data.
    meaning : str
        A sentence or two on what the measure means.
    result : Result, Emergence or Psi
        What the measure returned. The advice in its diagnostics names the command's options.
    corrected : Result, Emergence or None
        The result with adjusted p-values, if it has many.
    null : NullTest or None
        For tracked agents, the comparison with agents that are shifted in time.
    interval : Interval or None
        The bootstrap interval, if one was asked for.
    """

    file_name: str
    loaded: Loaded
    measure: partial[Outcome]
    meaning: str
    result: Outcome
    corrected: "Outcome | None"
    null: "NullTest | None"
    interval: "Interval | None"

    @property
    def matrix_size(self) -> int:
        """The number of variables if the result has a value for every pair, and otherwise 0."""
        return len(self.result.value) if isinstance(self.result.value, pd.DataFrame) else 0

    @property
    def is_matrix(self) -> bool:
        """Whether the result has a value for every pair of variables."""
        return self.matrix_size > 0

    @property
    def warnings(self) -> tuple[str, ...]:
        """Reasons not to trust the result."""
        return self.result.diagnostics.warnings if self.result.diagnostics else ()

    @property
    def remarks(self) -> tuple[str, ...]:
        """What was fitted, and which checks it passed."""
        return self.result.diagnostics.remarks if self.result.diagnostics else ()

    @property
    def is_large(self) -> bool:
        """Whether the result is a matrix too wide to read as numbers."""
        return self.matrix_size > _MOST_READABLE_VARIABLES

    @property
    def shown(self) -> Outcome:
        """The result as it is printed and drawn, with the correction that was asked for."""
        if self.corrected or not self.result.test:
            return self.corrected or self.result
        return cast("Result | Emergence", self.result).corrected("none")

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each value. The null, and the interval of a single value, go on the first."""
        table = self.result.to_frame()
        if self.corrected:
            adjusted = self.corrected.to_frame()["pvalue"]
            table.insert(table.columns.get_loc("pvalue") + 1, "corrected_pvalue", adjusted)
        if self.interval:
            table = table.join(self.interval.to_frame()[["low", "high"]])
        if self.null:
            names = {
                "value": "null_observed",
                "pvalue": "null_pvalue",
                "pvalue_below": "null_pvalue_below",
            }
            table = table.join(self.null.to_frame().rename(columns=names).filter(like="null_"))
        return table

    def significant_links(self) -> pd.DataFrame:
        """A matrix's links between different variables, strongest first."""
        if not self.result.test:
            return self.table.iloc[:0]
        pvalue = "corrected_pvalue" if self.corrected else "pvalue"
        table = self.table[["source", "target", "value", pvalue]]
        links = table[(table["source"] != table["target"]) & (table[pvalue] < ALPHA)]
        return links.sort_values("value", ascending=False, kind="stable")

    def summary(self) -> list[str]:
        """The answer, in a few sentences."""
        sentences = []
        if self.is_matrix and not self.result.test:
            sentences.append("No link was tested.")
        elif self.is_matrix:
            n = self.matrix_size
            after = f"after {self.corrected.correction}" if self.corrected else "with no"
            sentences.append(
                f"{len(self.significant_links())} of {n * (n - 1)} links have p < {ALPHA} "
                f"{after.replace('fdr', 'FDR')} correction."
            )
        else:
            first = self.table.iloc[0]
            tests = {"pvalue": "p", "f_pvalue": "the less safe F-test's p"}
            pvalues = [
                f"{tests[k]} = {p:.2g}" for k, p in first.filter(list(tests)).dropna().items()
            ]
            test = f" ({'; '.join(pvalues)})" if pvalues else ""
            sentences.append(f"{first['measure']} is {first['value']:.3g}{test}.")
            if self.interval:
                low, high = self.interval.low, self.interval.high
                sentences.append(f"Allowing for bias, its 95% interval is {low:.3g} to {high:.3g}.")
        if self.null:
            sentences.append(_against_the_null(self.null, self.table.iloc[0].get("pvalue")))
        if self.warnings:
            sentences.append("Read the warnings before relying on this.")
        return sentences


def _against_the_null(null: "NullTest", own_pvalue: float | None) -> str:
    shifted = "what the same agents give when each is shifted in time"
    if null.pvalue_below <= ALPHA:
        return f"The value is below {shifted} (lower tail p = {null.pvalue_below:.2g})."
    if null.pvalue > ALPHA:
        return f"The value is within {shifted} (p = {null.pvalue:.2g})."
    above = f"The value is above {shifted} (p = {null.pvalue:.2g})"
    if own_pvalue is not None and own_pvalue >= ALPHA:
        return f"{above}, but it fails its own test, and a drift that agents share can do the same."
    return f"{above}."


def measure_all(loaded: Loaded, measure: Measure, args: argparse.Namespace) -> Findings:
    """Measure the series, with the null, interval and correction that the options ask for."""
    call = partial(measure.load(), **_keywords(loaded, measure, args))
    surrogates = _SURROGATES if args.surrogates is None else args.surrogates
    null = interval = corrected = None
    if loaded.origin and surrogates:
        null = inference.agent_null(
            loaded.raw, loaded.prepare, call, surrogates=surrogates, seed=args.seed
        )
    if args.interval:
        interval = inference.interval(loaded.data, call, seed=args.seed)
    already_measured = null or interval
    measured = cast(Outcome, already_measured.result) if already_measured else call(loaded.data)
    result = _advising_options(measured)
    if measure.tests_many_links and result.test and args.correction != "none":
        corrected = cast("Result | Emergence", result).corrected(args.correction)
    return Findings(
        args.file.name, loaded, call, measure.meaning, result, corrected, null, interval
    )


def _keywords(loaded: Loaded, measure: Measure, args: argparse.Namespace) -> dict[str, object]:
    """The measure's keyword arguments. One column is passed as its name, and several as a list."""
    keywords = given(args, measure.options)
    for option in measure.options:
        if option is ANGLES and keywords.get("angles"):
            keywords["angles"] = angles(loaded.data, keywords["angles"])
        elif option.names_columns and keywords.get(option.name):
            names = columns(loaded.data, keywords[option.name])
            keywords[option.name] = names if len(names) > 1 else names[0]
    if keywords.get("test") == "none":
        keywords["test"] = None
    if loaded.origin:
        keywords["macro"] = trajectories.MACRO
    return keywords


def _advising_options(result: Outcome) -> Outcome:
    """The result, with the remedies in its diagnostics spelled as the command's options."""

    def spelled(sentences: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(Advice(sentence).spelled(as_option) for sentence in sentences)

    if result.diagnostics is None:
        return result
    warnings, remarks = spelled(result.diagnostics.warnings), spelled(result.diagnostics.remarks)
    diagnostics = replace(result.diagnostics, warnings=warnings, remarks=remarks)
    return replace(result, diagnostics=diagnostics)
