"""Calling the measure that the options ask for, with its null, interval and sensitivity."""

import argparse
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from gemergence import inference, trajectories
from gemergence.analyze import catalogue, choosing, loading, options, sensitivity
from gemergence.analyze.catalogue import Measure
from gemergence.analyze.findings import Findings
from gemergence.analyze.options import Option, given
from gemergence.analyze.parser import as_option
from gemergence.analyze.preparing import Loaded
from gemergence.errors import Advice, DataError
from gemergence.measures.protocol import traits_of
from gemergence.wording import listed

Sentences = tuple[str, ...]

_SURROGATES = 199
_WARNING = "Warning: "


def measure_one(name: str, loaded: Loaded, measure: Measure, args: argparse.Namespace) -> Findings:
    """Measure one recording, with the null, interval and correction that the options ask for."""
    keywords = _keywords(loaded, measure, args)
    call = partial(measure.load(), **keywords)
    if (args.size or 0) > len(loaded.data):
        raise DataError(f"--window is longer than the {len(loaded.data):,} rows of the data")
    surrogates = _SURROGATES if args.surrogates is None else args.surrogates
    null = interval = scan = None
    if loaded.origin and surrogates:
        null = inference.agent_null(
            loaded.raw, loaded.prepare, call, surrogates=surrogates, seed=args.seed
        )
    if args.interval:
        interval = inference.interval(loaded.data, call, seed=args.seed)
    measured = null or interval
    result: Any = measured.result if measured else call(loaded.tracks or loaded.data)
    traits = traits_of(call) if measure.can_be_repeated else None
    if traits and isinstance(result.value, float) and (args.sensitivity or args.report):
        scan = sensitivity.scan(loaded, call, result, traits.history)

    result, warnings, remarks = _in_the_commands_words(result, measure)
    shown, correction = result, None
    if measure.tests_many_links and result.test and "target" not in keywords:
        shown = result.corrected(args.correction or "fdr")
        correction = None if shown.correction == "none" else shown.correction
    found = Findings(name, loaded, measure, _named(args, loaded), result, shown, warnings, remarks)
    return replace(found, correction=correction, null=null, interval=interval, sensitivity=scan)


def compare(sets: list[dict[str, Loaded]], measure: Measure, args: argparse.Namespace) -> Findings:
    """Test whether the measure differs between two sets of recordings, each named by its file."""
    everyone = sets[0] | sets[1]
    keywords = _keywords(next(iter(everyone.values())), measure, args)
    first, second = ({name: _subject(loaded) for name, loaded in own.items()} for own in sets)
    if args.paired:  # The library pairs subjects that have the same name.
        pairs = [f"{one} and {other}" for one, other in zip(first, second, strict=True)]
        first, second = (dict(zip(pairs, own.values(), strict=True)) for own in (first, second))
    if options.SURROGATES in measure.options and not measure.takes_tracks:
        keywords["surrogates"] = 0  # The subjects are tested, and not their links.
    call = partial(measure.load(), **keywords)
    result = inference.compare(first, second, call, paired=args.paired, seed=args.seed)
    result, warnings, remarks = _in_the_commands_words(result, measure)

    # One recording stands for all in the report: the first that a warning names, if any does.
    example = min(everyone, key=lambda name: not any(name in warning for warning in warnings))
    notes = [
        f"The first set is {listed(sets[0])}, and the second is {listed(sets[1])}.",
        *["They are paired in that order."] * args.paired,
        f"As an example, take {listed([example])}.",
        *everyone[example].notes,
    ]
    loaded = replace(everyone[example], notes=notes, origin=None)
    name = f"{len(sets[0])} files against {len(sets[1])}"
    return Findings(name, loaded, measure, _named(args, loaded), result, result, warnings, remarks)


def _subject(loaded: Loaded) -> Any:
    return loaded.raw if loaded.tracks else loaded.data


def _named(args: argparse.Namespace, loaded: Loaded) -> dict[str, list[Hashable]]:
    return {"macro": [trajectories.MACRO]} if loaded.origin else given(args, catalogue.ROLES)


def _in_the_commands_words(result: Any, measure: Measure) -> tuple[Any, Sentences, Sentences]:
    """The result with its advice spelled as options; then its warnings, and its other remarks."""

    def spelled(sentences: Sentences) -> Sentences:
        spell = partial(as_option, measure=measure)
        return tuple(Advice(sentence).spelled(spell) for sentence in sentences)

    if checks := getattr(result, "diagnostics", None):
        checks = replace(checks, warnings=spelled(checks.warnings), remarks=spelled(checks.remarks))
        return replace(result, diagnostics=checks), checks.warnings, checks.remarks
    if hasattr(result, "notes"):
        result = replace(result, notes=spelled(result.notes))
    notes = spelled(result._notes())  # These are the sentences that end its printout.
    warnings = tuple(note.removeprefix(_WARNING) for note in notes if note.startswith(_WARNING))
    return result, warnings, tuple(note for note in notes if not note.startswith(_WARNING))


def _keywords(loaded: Loaded, measure: Measure, args: argparse.Namespace) -> dict[str, Any]:
    """The measure's keyword arguments. One column is passed as its name, and several as a list."""
    keywords = given(args, measure.options)
    for option in measure.options:
        if not (option.names_columns and (words := keywords.get(option.name))):
            continue
        is_group = args.groups and option in catalogue.ROLES
        if is_group or loaded.tracks:  # The words name a group, or a group's macro, not columns.
            keywords[option.name] = words if words[1:] else words[0]
        else:
            words = [column for word in words for column in loaded.groups.get(word, [word])]
            keywords[option.name] = _READERS.get(option, _columns)(loaded.data, words)
    if keywords.get("test") == "none":
        keywords["test"] = None
    if "band" in keywords:
        keywords["low"], keywords["high"] = keywords.pop("band")
    if loaded.origin:
        keywords["macro"] = trajectories.MACRO
        keywords.pop(options.SURROGATES.name, None)  # They are for the shifted agents.
    if loaded.groups and catalogue.GROUPS in measure.options and not args.target:
        keywords.setdefault("groups", loaded.groups)
    return keywords


def _columns(table: pd.DataFrame, words: list[str]) -> str | list[str]:
    names = loading.columns(table, words)
    return names if len(names) > 1 else names[0]


def _groups(table: pd.DataFrame, words: list[str]) -> dict[str, list[str]]:
    return {name: loading.columns(table, [members]) for name, members in choosing.groups(words)}


_READERS: dict[Option, Callable[[pd.DataFrame, list[str]], object]] = {
    catalogue.ANGLES: loading.angles,
    catalogue.GROUPS: _groups,
}
