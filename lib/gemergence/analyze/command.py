"""Read, measure, and write the outputs once all of them are ready."""

import argparse
import io
import sys
import warnings
from contextlib import ExitStack
from pathlib import Path

from gemergence.analyze import findings, formats, loading
from gemergence.analyze.options import reword
from gemergence.errors import DataError, UnreliableResultWarning
from gemergence.runtime.files import replacing


def execute(args: argparse.Namespace) -> None:
    _check_outputs(args.file, [path for path in (args.output, args.report) if path])
    try:
        # Every output states the diagnostics' warnings in its own way.
        with warnings.catch_warnings(action="ignore", category=UnreliableResultWarning):
            found = findings.measure_all(loading.load(args), args)
    except DataError as error:
        raise DataError(reword(str(error))) from None
    except MemoryError:
        raise DataError("There is not enough memory. Use fewer columns or lags") from None

    suffix = args.output.suffix.lower()[1:] if args.output else ""
    form = args.format or (suffix if suffix in formats.WRITERS else "text")
    contents = {args.output: formats.WRITERS[form](found)}
    if args.report:
        from gemergence.analyze import report  # Jupyter is slow to import

        contents[args.report] = report.render(found)
    _write(contents)
    if form == "csv":  # which has no place for them
        for note in [*found.loaded.notes, *(f"Warning: {w}" for w in found.warnings)]:
            print(note, file=sys.stderr)


def _check_outputs(source: Path, outputs: list[Path]) -> None:
    """Fail before the work, not after it."""
    for path in outputs:
        if not (parent := next(p for p in path.absolute().parents if p.exists())).is_dir():
            raise DataError(f"Can't write to {path}, because {parent} is not a folder")
        if path.exists() and not path.is_file():
            raise DataError(f"Can't write to {path}, which is not an ordinary file")
        if path.exists() and source.exists() and path.samefile(source):
            raise DataError(f"Writing to {path} would replace the data. Choose another name")
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise DataError("--output and --report name the same file")


def _write(contents: dict[Path | None, str]) -> None:
    """Write each text to its file, or under None to the standard output."""
    with ExitStack() as renames:
        for path in filter(None, contents):
            temporary = renames.enter_context(replacing(path.resolve()))
            temporary.write_text(contents[path], encoding="utf-8", errors="replace")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console may lack "×" or a name's letters
    sys.stdout.write(contents.get(None, ""))
