"""Check the options, read the file, measure, and write the outputs."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from gemergence.analyze import (
    choosing,
    conclusions,
    formats,
    loading,
    measuring,
    outputs,
    preparing,
)
from gemergence.analyze.catalogue import Measure
from gemergence.analyze.findings import Findings
from gemergence.analyze.parser import as_option
from gemergence.errors import DataError, UnreliableResultWarning
from gemergence.io import matching_files
from gemergence.runtime.silence import ignoring


def execute(args: argparse.Namespace) -> None:
    """Do what the parsed options ask."""
    if args.against:  # Each file is a subject, so a wildcard that the shell left is expanded here.
        args.file, args.against = matching_files(args.file), matching_files(args.against)
    for source in [*args.file, *(args.against or [])]:
        outputs.check(source, [path for path in (args.output, args.report) if path])
    with ignoring(UnreliableResultWarning):  # Every output states these warnings in its own way.
        found = _find(args)

    suffix = args.output.suffix.lower()[1:] if args.output else ""
    form = args.format or (suffix if suffix in formats.WRITERS else "text")
    pieces = formats.WRITERS[form](found)
    files: dict[Path, Iterable[str]] = {args.output: pieces} if args.output else {}
    if args.report:
        from gemergence.analyze import report  # Jupyter is slow to import.

        files[args.report] = [report.render(found)]
    outputs.write_files(files)
    if not args.output:
        # CSV and JSON are data for other programs, so they are the same in every locale.
        outputs.write_stdout(pieces, None if form == "text" else "utf-8")
    if form == "csv":  # A CSV file has no place for notes.
        warnings = [f"Warning: {warning}" for warning in found.warnings]
        conclusion = f"Conclusion: {conclusions.conclude(found).text}"
        print(*found.loaded.notes, *warnings, conclusion, sep="\n", file=sys.stderr)


def _find(args: argparse.Namespace) -> Findings:
    if args.against:
        _check_the_sets(args)
    content = _read(args.file[0] if args.against else args.file, args)
    measure = choosing.choose(args, has_tracks=content.tracks is not None)
    try:
        if args.against:
            sets = [_subjects(paths, measure, args) for paths in (args.file, args.against)]
            return measuring.compare(sets, measure, args)
        name = args.file[0].name + f" and {len(args.file) - 1} more" * (len(args.file) > 1)
        return measuring.measure_one(
            name, preparing.prepared(content, measure, args), measure, args
        )
    except DataError as error:  # Now that the measure is known, the advice can allow for it.
        raise DataError(error.advice.spelled(partial(as_option, measure=measure))) from None


def _read(path: Path | list[Path], args: argparse.Namespace) -> loading.Content:
    as_tracks, keep = choosing.asks_for_tracks(args), choosing.columns_named(args)
    return loading.read(path, args, as_tracks=as_tracks, keep=keep)


def _subjects(
    paths: list[Path], measure: Measure, args: argparse.Namespace
) -> dict[str, preparing.Loaded]:
    subjects = {}
    for path in paths:
        try:
            subjects[str(path)] = preparing.prepared(_read(path, args), measure, args)
        except DataError as error:
            raise DataError(f"In {path}: ", error.advice) from None
    return subjects


def _check_the_sets(args: argparse.Namespace) -> None:
    sizes = len(args.file), len(args.against)
    if min(sizes) < 2:
        raise DataError("A comparison needs at least two files before --against, and two after it")
    if args.paired and sizes[0] != sizes[1]:
        raise DataError(
            f"Pairs need as many files in each set, but there are {sizes[0]} and {sizes[1]}. "
            "If the subjects differ, leave out --paired"
        )
    [(path, times)] = Counter(path.resolve() for path in args.file + args.against).most_common(1)
    if times > 1:
        raise DataError(f"{path.name} is given {times} times, but a subject counts only once")
