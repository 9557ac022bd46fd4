"""The measure that the options ask for, with its null and interval."""

import argparse
import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from gemergence import inference, measures, trajectories
from gemergence.analyze.loading import Loaded, columns, refuse_options
from gemergence.analyze.options import reword
from gemergence.errors import DataError

ALPHA = 0.05
_SURROGATES = 199


@dataclass(frozen=True)
class Findings:
    """All that the command prints or reports."""

    name: str  # the file's
    loaded: Loaded
    measure: partial[Any]  # takes the data
    result: Any
    corrected: Any  # the result with adjusted p-values, if it has many
    null: Any
    interval: Any

    @property
    def is_matrix(self) -> bool:
        return isinstance(self.result.value, pd.DataFrame)

    @property
    def warnings(self) -> tuple[str, ...]:
        diagnostics = getattr(self.result, "diagnostics", None)
        return diagnostics.warnings if diagnostics else ()

    @property
    def is_large(self) -> bool:
        """Whether the result is a matrix too wide to read as numbers."""
        return self.is_matrix and len(self.result.value) > 12

    def table(self) -> pd.DataFrame:
        """The result's tidy rows. The null and a single value's interval go on the first."""
        table = self.result.to_frame()
        if self.corrected:
            adjusted = self.corrected.to_frame()["pvalue"]
            table.insert(table.columns.get_loc("pvalue") + 1, "corrected_pvalue", adjusted)
        if self.interval:
            table = table.join(self.interval.to_frame()[["low", "high"]])
        if self.null:
            names = {"pvalue": "null_pvalue", "pvalue_below": "null_pvalue_below"}
            table = table.join(self.null.to_frame().rename(columns=names).filter(like="null_"))
        return table

    def significant_links(self) -> pd.DataFrame:
        """A matrix's links between different variables, strongest first."""
        table = self.table()
        pvalue = "corrected_pvalue" if self.corrected else "pvalue"
        links = table[(table["source"] != table["target"]) & (table[pvalue] < ALPHA)]
        links = links.sort_values("value", ascending=False, kind="stable")
        return links[["source", "target", "value", pvalue]]

    def summary(self) -> list[str]:
        """The answer, in a few sentences."""
        sentences = []
        if self.is_matrix:
            n = len(self.result.value)
            after = f"after {self.corrected.correction}" if self.corrected else "with no"
            sentences.append(
                f"{len(self.significant_links())} of {n * (n - 1)} links have p < {ALPHA} "
                f"{after.replace('fdr', 'FDR')} correction."
            )
        else:
            first = self.table().iloc[0]
            tests = {"pvalue": "p", "f_pvalue": "the less safe F-test's p"}
            given = [f"{tests[k]} = {p:.2g}" for k, p in first.filter(list(tests)).dropna().items()]
            test = f" ({'; '.join(given)})" if given else ""
            sentences.append(f"{first['measure']} is {first['value']:.3g}{test}.")
            if self.interval:
                low, high = self.interval.low, self.interval.high
                sentences.append(f"Allowing for bias, its 95% interval is {low:.3g} to {high:.3g}.")
        if self.null:
            sentences.append(_against_the_null(self.null, getattr(self.result, "pvalue", None)))
        if self.warnings:
            sentences.append("Read the warnings before relying on this.")
        return sentences


def _against_the_null(null: Any, own_pvalue: float | None) -> str:
    shifted = "what the same agents give when each is shifted in time"
    if null.pvalue_below <= ALPHA:
        return f"The value is below {shifted} (lower tail p = {null.pvalue_below:.2g})."
    if null.pvalue > ALPHA:
        return f"The value is within {shifted} (p = {null.pvalue:.2g})."
    above = f"The value is above {shifted} (p = {null.pvalue:.2g})"
    if own_pvalue is not None and own_pvalue >= ALPHA:
        return f"{above}, but it fails its own test, and a drift that agents share can do the same."
    return f"{above}."


def measure_all(loaded: Loaded, args: argparse.Namespace) -> Findings:
    measure = _measure(loaded, args)
    surrogates = _SURROGATES if args.surrogates is None else args.surrogates
    null = interval = corrected = None
    if loaded.origin and surrogates:
        null = inference.agent_null(
            loaded.raw, loaded.prepare, measure, surrogates=surrogates, seed=args.seed
        )
    if args.interval:
        interval = inference.interval(loaded.data, measure, seed=args.seed)
    measured = null or interval
    result = _reworded(measured.result if measured else measure(loaded.data))
    if args.correction != "none" and measure.func in (measures.granger, measures.emergence):
        corrected = result.corrected(args.correction)
    return Findings(args.file.name, loaded, measure, result, corrected, null, interval)


def _reworded(result: Any) -> Any:
    """The result, with its warnings' advice in terms of the command's options."""
    if not (diagnostics := getattr(result, "diagnostics", None)):
        return result
    warnings = tuple(map(reword, diagnostics.warnings))
    return replace(result, diagnostics=replace(diagnostics, warnings=warnings))


def _measure(loaded: Loaded, args: argparse.Namespace) -> partial[Any]:
    def group(names: list[str]) -> str | list[str]:
        found = columns(loaded.data, names)
        return found if len(found) > 1 else found[0]

    function: Callable[..., Any]
    if args.macro or loaded.origin:
        refuse_options(args, ["source", "target"], "a single link, without --macro")
        function = getattr(measures, (args.measure or "emergence").replace("-", "_"))
        ends = {"macro": group(args.macro or [trajectories.MACRO])}
    else:
        refuse_options(args, ["measure"], "use with --macro or --origin")
        if args.source and not args.target:
            raise DataError("--source needs a --target")
        ends = {end: group(vars(args)[end]) for end in ("source", "target") if vars(args)[end]}
        function = getattr(measures, ["granger", "autonomy", "causality"][len(ends)])

    model = {name: vars(args)[name] for name in ("order", "lag", "degree", "test", "estimator")}
    model = {name: value for name, value in model.items() if value is not None}
    for name in model.keys() - inspect.signature(function).parameters.keys():
        raise DataError(f"--{name} doesn't apply to {function.__name__.replace('_', ' ')}")
    return partial(function, **ends, **model)
