"""Calling the measure that the options ask for, with its null, interval and sensitivity."""

import argparse
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from gemergence import inference, trajectories
from gemergence.analyze import catalogue, loading, options, sensitivity
from gemergence.analyze.catalogue import Measure
from gemergence.analyze.findings import Findings
from gemergence.analyze.options import Option, given
from gemergence.analyze.parser import as_option
from gemergence.analyze.preparing import Loaded
from gemergence.errors import Advice, DataError
from gemergence.measures.protocol import traits_of

_SURROGATES = 199


def measure_all(name: str, loaded: Loaded, measure: Measure, args: argparse.Namespace) -> Findings:
    """Measure the series, with the null, interval and correction that the options ask for."""
    keywords = _keywords(loaded, measure, args)
    call = partial(measure.load(), **keywords)
    surrogates = _SURROGATES if args.surrogates is None else args.surrogates
    null = interval = scan = None
    if loaded.origin and surrogates:
        null = inference.agent_null(
            loaded.raw, loaded.prepare, call, surrogates=surrogates, seed=args.seed
        )
    if args.interval:
        interval = inference.interval(loaded.data, call, seed=args.seed)
    already_measured = null or interval
    result: Any = (
        already_measured.result if already_measured else call(loaded.tracks or loaded.data)
    )
    traits = traits_of(call) if isinstance(result.value, float) else None
    if traits and (args.sensitivity or args.report):
        scan = sensitivity.scan(loaded, call, result, traits.history)
    if args.sensitivity and not scan:
        raise DataError(
            "--sensitivity is for a single value. Choose one with --source and --target"
        )
    found = _findings(name, loaded, measure, keywords, result, args)
    return replace(found, null=null, interval=interval, sensitivity=scan)


def _findings(
    name: str,
    loaded: Loaded,
    measure: Measure,
    keywords: dict[str, Any],
    result: Any,
    args: argparse.Namespace,
) -> Findings:
    """The result, corrected as asked, and with its advice spelled as the command's options."""
    warnings: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    if diagnostics := getattr(result, "diagnostics", None):
        warnings, remarks = _spelled(diagnostics.warnings), _spelled(diagnostics.remarks)
        diagnostics = replace(diagnostics, warnings=warnings, remarks=remarks)
        result = replace(result, diagnostics=diagnostics)
    shown, correction = result, None
    is_one_link = "target" in keywords
    if measure.tests_many_links and result.test and not is_one_link:
        shown = result.corrected(args.correction)
        correction = None if args.correction == "none" else args.correction
    named: dict[str, list[Hashable]] = {
        option.name: names if isinstance(names := keywords[option.name], list) else [names]
        for option in catalogue.ROLES
        if option.name in keywords
    }
    return Findings(
        name, loaded, measure, named, result, shown, correction, warnings, remarks, args.surrogates
    )


def _spelled(sentences: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(Advice(sentence).spelled(as_option) for sentence in sentences)


def _keywords(loaded: Loaded, measure: Measure, args: argparse.Namespace) -> dict[str, Any]:
    """The measure's keyword arguments. One column is passed as its name, and several as a list."""
    keywords = given(args, measure.options)
    for option in measure.options:
        if (words := keywords.get(option.name)) and option.names_columns:
            read = _READERS.get(option, _columns)
            keywords[option.name] = words[-1] if loaded.tracks else read(loaded.data, words)
    if keywords.get("test") == "none":
        keywords["test"] = None
    if "band" in keywords:
        keywords["low"], keywords["high"] = keywords.pop("band")
    if loaded.origin:
        keywords["macro"] = trajectories.MACRO
        keywords.pop(options.SURROGATES.name, None)  # They are for the shifted agents.
    if loaded.groups and catalogue.GROUPS in measure.options and "target" not in keywords:
        keywords.setdefault("groups", loaded.groups)
    return keywords


def _columns(table: pd.DataFrame, words: list[str]) -> str | list[str]:
    names = loading.columns(table, words)
    return names if len(names) > 1 else names[0]


def _groups(table: pd.DataFrame, words: list[str]) -> dict[str, list[str]]:
    return {name: loading.columns(table, [members]) for name, members in catalogue.groups(words)}


_READERS: dict[Option, Callable[[pd.DataFrame, list[str]], object]] = {
    catalogue.ANGLES: loading.angles,
    catalogue.GROUPS: _groups,
}
