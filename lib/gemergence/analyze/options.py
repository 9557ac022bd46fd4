"""The options that belong to no particular measure, listed by where their values go."""

import argparse
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

ALPHA = 0.05  # The level at which the command calls a test passed.


class Option:
    """An option of the command, named as the keyword argument that receives its value.

    Parameters
    ----------
    name : str
        The keyword, such as "empty_rows" for ``--empty-rows``.
    help : str
        Its line in ``--help``.
    spelled : str, optional
        How it is typed, if not as its name, such as "--pairwise".
    short : str, optional
        A one-letter form, such as "-o".
    none_help : str, optional
        If given, there is also a ``--no-NAME`` with this help, which passes False.
    names_columns : bool, default False
        Whether a measure's option holds names of columns. They are checked against the table, and
        kept even if ``--columns`` leaves them out.
    **parsing
        Passed on to argparse's `add_argument`.
    """

    def __init__(
        self,
        name: str,
        help: str,
        *,
        spelled: str = "",
        short: str = "",
        none_help: str = "",
        names_columns: bool = False,
        **parsing: object,
    ) -> None:
        self.name, self.help, self.none_help = name, help, none_help
        self.flag = spelled or flag(name)
        self.flags = [short, self.flag] if short else [self.flag]
        self.names_columns = names_columns
        self.parsing: dict[str, Any] = parsing


def flag(name: str) -> str:
    """A keyword as the command spells it: "empty_rows" is "--empty-rows"."""
    return f"--{name.replace('_', '-')}"


def given(args: argparse.Namespace, options: Iterable[Option]) -> dict[str, Any]:
    """The values of these options, by keyword. Those that the user left unset are left out."""
    values = {option.name: vars(args)[option.name] for option in options}
    return {name: value for name, value in values.items() if value is not None}


def _at_least(least: int, text: str) -> int:
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least} up")
    return int(text)


class _Coordinates(argparse.Action):
    """Stores a list of numbers, which either spaces or commas may separate."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: Any,
        option_string: str | None = None,
    ) -> None:
        text = " ".join(values)
        try:
            numbers = [float(word) for word in re.split("[ ,]+", text.strip(" ,"))]
        except ValueError:
            raise argparse.ArgumentError(self, f"{text!r} is not a list of coordinates") from None
        setattr(namespace, self.dest, numbers)


def several(name: str, help: str, metavar: str = "NAME", **rest: Any) -> Option:
    """An option that takes one or more words."""
    return Option(name, help, nargs="+", action="extend", metavar=metavar, **rest)


def whole(name: str, help: str, least: int, metavar: str = "N", **rest: Any) -> Option:
    """An option that takes a whole number from `least` up."""
    return Option(name, help, type=partial(_at_least, least), metavar=metavar, **rest)


def switch(name: str, help: str) -> Option:
    """An option that takes no value."""
    return Option(name, help, action="store_true")


# These go to `read_table`.
READING = [
    Option("time", "the column of time stamps", none_help="take rows as they come", metavar="NAME"),
    several("trial", "the columns that tell trials apart", none_help="there are no trials"),
    Option(
        "agent",
        "the column that says whose row it is",
        none_help="there are no agents",
        metavar="NAME",
    ),
    whole("header", "the line of names, or 0 for none", 0, "LINE"),
    Option("decimal", "the decimal mark", choices=[".", ","], metavar="MARK"),
    Option("dayfirst", "01/02 is in February", action=argparse.BooleanOptionalAction),
    several("missing", "codes for a missing value, such as -999", "CODE"),
    Option("empty_rows", "what they are, with no time column", choices=["gap", "skip"]),
    Option("encoding", "of a text file (default: UTF-8)", metavar="NAME"),
    Option("sheet", "of a workbook", metavar="NAME"),
    Option("key", "the array or table to take from a file", metavar="NAME"),
    Option("axes", "of an array, such as trial,channel,time or time,agent,coordinate"),
    switch("allow_pickle", "load pickled objects, which can run any code"),
    Option("min_confidence", "make gaps of tracked points below it", type=float, metavar="P"),
    several("drop_agents", "leave out these agents"),
]

# These go to `trajectories.prepare` or, for tracked agents, to `trajectories.series`.
FILL = whole("fill", "bridge gaps of up to N rows", 0, default=0)
SMOOTH = whole("smooth", "average over N rows", 1, default=1)
DIFFERENCE = switch("difference", "use the changes between rows")
PREPROCESSING = [FILL, SMOOTH, DIFFERENCE]

# These go to `trajectories.series`.
ORIGIN = Option(
    "origin",
    "use distances from this point, as Seth does",
    action=_Coordinates,
    nargs="+",
    metavar="X",
)
BOX = Option(
    "box",
    "the side of a periodic box, or its side along each axis",
    none_help="there is no periodic box, whatever the tracks look like",
    action=_Coordinates,
    nargs="+",
    metavar="SIDE",
)
GEOMETRY = [ORIGIN, BOX]

# The command itself acts on the rest.
SELECTION = [
    several("columns", "use only these columns"),
    several("exclude", "leave out these columns"),
    several("drop_trials", "leave out these trials"),
]
REMOVE_EVOKED = switch("remove_evoked", "subtract the mean over trials")
TRACKS = [
    several("coordinates", "the position's columns (default: x, y, z)"),
    Option("part", "the body part that stands for each animal", metavar="NAME"),
    whole("agents", "keep the N that are seen longest", 2),
]
SURROGATES = whole("surrogates", "copies drawn for a test by shuffling or shifting; 0 skips it", 0)
SEED = whole("seed", "for all that is drawn at random", 0, default=0)
COMPARISON = [
    several("against", "compare the FILEs with these; each file is one subject", "FILE", type=Path),
    switch("paired", "both sets hold the same subjects, in the same order"),
]
INFERENCE = [
    Option(
        "correction",
        "for testing many links (default: fdr)",
        choices=["fdr", "bonferroni", "none"],
    ),
    switch("interval", "add a 95%% bootstrap interval"),
    switch("sensitivity", "repeat one value under other choices, as --report does"),
    SURROGATES,
    SEED,
]
OUTPUT = [
    Option("format", "(default: text, or by --output's suffix)", choices=["text", "csv", "json"]),
    Option("output", "write the result here", short="-o", type=Path, metavar="FILE"),
    Option("report", "also write a self-contained HTML report", type=Path, metavar="FILE"),
]
