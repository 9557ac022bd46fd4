"""The command line: its parser, and how a remedy is typed on it."""

import argparse
import re
from pathlib import Path

from gemergence.analyze import catalogue, options
from gemergence.analyze.options import Option, flag
from gemergence.errors import Remedy

_EXAMPLES = """examples:
  gemergence analyze series.csv                      causality between every pair
  gemergence analyze series.csv --macro M            G-emergence of the column M
  gemergence analyze tracks.txt --origin 0 0         that of a group's centre, against the null
  gemergence analyze eeg.npy --axes trial,channel,time --report out.html
"""

_MEASURE = Option(
    "measure",
    "%(choices)s (default: whichever the other options and the file call for)",
    choices=[measure.name for measure in catalogue.MEASURES],
    metavar="NAME",
)
_SECTIONS = {
    "what to measure": [_MEASURE, *catalogue.QUESTIONS, *options.SELECTION],
    "model and tests": [*catalogue.SETTINGS, *options.INFERENCE],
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
    parser.usage = "%(prog)s FILE [options]"
    parser.description = "Measure G-causality, G-autonomy or G-emergence in a file."
    parser.epilog, parser.formatter_class = _EXAMPLES, argparse.RawDescriptionHelpFormatter
    parser.error = lambda message: parser.exit(2, f"gemergence: {message}\n")  # type: ignore[method-assign]
    parser.add_argument("file", type=Path, metavar="FILE", help="CSV, TSV, text, xlsx, npy or npz")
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


def as_option(remedy: Remedy) -> str:
    """A remedy as it is typed in a shell. One with no option here keeps its Python wording."""
    if remedy.option not in _BY_NAME:
        return str(remedy)
    typed = _typed(_BY_NAME[remedy.option], remedy.value)
    return f"{remedy.action} with {typed}" if remedy.action else typed


def _typed(option: Option, value: object) -> str:
    name = option.flag
    if value is None or value is True or value is option.parsing.get("const"):
        return name
    if value is False:
        return flag(f"no_{option.name}")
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
