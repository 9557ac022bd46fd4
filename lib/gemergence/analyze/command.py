"""Check the options, read the file, measure, and write the outputs."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path

from gemergence.analyze import catalogue, formats, loading, measuring, outputs, preparing
from gemergence.analyze.findings import Findings
from gemergence.errors import UnreliableResultWarning
from gemergence.runtime.silence import ignoring


def execute(args: argparse.Namespace) -> None:
    """Do what the parsed options ask."""
    outputs.check(args.file, [path for path in (args.output, args.report) if path])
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
        for note in [*found.loaded.notes, *(f"Warning: {w}" for w in found.warnings)]:
            print(note, file=sys.stderr)


def _find(args: argparse.Namespace) -> Findings:
    as_tracks = catalogue.asks_for_tracks(args)
    content = loading.read(args.file, args, as_tracks=as_tracks, keep=catalogue.columns_named(args))
    measure = catalogue.choose(args, has_tracks=content.tracks is not None)
    loaded = preparing.prepared(content, measure, args)
    return measuring.measure_all(args.file.name, loaded, measure, args)
