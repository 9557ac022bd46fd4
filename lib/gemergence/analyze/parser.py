"""The command line: its parser, and how a remedy is typed on it."""

import argparse
import re
from pathlib import Path

from gemergence.analyze import catalogue, choosing, options
from gemergence.analyze.options import Option, flag
from gemergence.errors import Remedy

_EXAMPLES = """examples:
  gemergence analyze series.csv                      which variables predict which
  gemergence analyze series.csv --macro M            G-emergence of the column M
  gemergence analyze series.csv --estimator knn      links that may be nonlinear
  gemergence analyze series.csv --dimension 2        search for an emergent macro
  gemergence analyze tracks.csv                      G-emergence of a moving group
  gemergence analyze eeg.edf --band 8 13 --groups left=C3,P3 right=C4,P4 --report eeg.html
  gemergence analyze ill/*.csv --against well/*.csv  do two sets of subjects differ?
"""

_MEASURE = Option(
    "measure",
    "%(choices)s (default: whichever the other options and the file call for)",
    choices=[measure.name for measure in catalogue.MEASURES],
    metavar="NAME",
)
_SECTIONS = {
    "what to measure": [_MEASURE, *catalogue.QUESTIONS, *options.COMPARISON, *options.SELECTION],
    "how to measure it": catalogue.SETTINGS,
    "tests": options.INFERENCE,
    "tracked agents": [*options.GEOMETRY, *options.TRACKS],
    "preprocessing, none by default": [*options.PREPROCESSING, options.REMOVE_EVOKED],
    "output": options.OUTPUT,
    "reading, where the file leaves doubt": options.READING,
}
_BY_NAME = {option.name: option for section in _SECTIONS.values() for option in section}

_NEGATIVE_NUMBER = re.compile(r"-\d*\.?\d+")
_NEEDS_NO_QUOTES = re.compile(r"[\w.,=-]*\w")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments to its parser."""
    parser.usage = "%(prog)s FILE... [options]"
    parser.description = "Measure causality, autonomy or emergence in the time series of a file."
    parser.epilog, parser.formatter_class = _EXAMPLES, argparse.RawDescriptionHelpFormatter
    parser.error = lambda message: parser.exit(2, f"gemergence: {message}\n")  # type: ignore[method-assign]
    parser.add_argument(
        "file",
        type=Path,
        nargs="+",
        metavar="FILE",
        help="text, xlsx, npy, mat, h5, parquet, edf, fif, tracks and more; several are one "
        "recording, unless --against is given",
    )
    for title, section in _SECTIONS.items():
        add = parser.add_argument_group(title).add_argument
        for option in section:
            add(*option.flags, dest=option.name, help=option.help, **option.parsing)
            if option.none_help:
                negation = flag(f"no_{option.name}")
                add(
                    negation,
                    dest=option.name,
                    action="store_const",
                    const=False,
                    help=option.none_help,
                )


def as_option(remedy: Remedy, measure: catalogue.Measure | None = None) -> str:
    """A remedy as it is typed in a shell. One with no option here keeps its Python wording.

    If the `measure` in use doesn't take the option, the words name one that does.
    """
    if remedy.option not in _BY_NAME:
        return str(remedy)
    option = _BY_NAME[remedy.option]
    typed = _typed(option, remedy.value)
    if (
        measure
        and option in catalogue.QUESTIONS + catalogue.SETTINGS
        and option not in measure.options
    ):
        typed = f"--measure {choosing.taking(option)[0]} {typed}"
    return f"{remedy.action} with {typed}" if remedy.action else typed


def _typed(option: Option, value: object) -> str:
    name = option.flag
    if value is None or value is True or value is option.parsing.get("const"):
        return name
    if value is False:
        is_switch = option.parsing.get("action") == "store_true"
        return f"the command without {name}" if is_switch else flag(f"no_{option.name}")
    if isinstance(value, dict):
        value = [f"{key}={setting}" for key, setting in value.items()]
    words = [str(item) for item in (value if isinstance(value, list | tuple) else [value])]
    # argparse takes a word that starts with a dash for an option, unless "=" joins it to its own.
    if any(word.startswith("-") and not _NEGATIVE_NUMBER.fullmatch(word) for word in words):
        return " ".join(f"{name}={_quoted(word)}" for word in words)
    separator = " " if option.parsing.get("nargs") else f" {name} "
    return f"{name} {separator.join(map(_quoted, words))}"


def _quoted(word: str) -> str:
    """Unlike `shlex.quote`, this quotes a lone "." or ",", which would read as punctuation."""
    return word if _NEEDS_NO_QUOTES.fullmatch(word) else "'" + word.replace("'", r"'\''") + "'"
