"""From the user's files to a table, or to tracked agents, as the options ask."""

import argparse
import math
from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import pandas as pd

from gemergence import trajectories
from gemergence.analyze import options, outputs
from gemergence.analyze.options import given
from gemergence.analyze.parser import as_option
from gemergence.errors import Advice, DataError
from gemergence.io import matching_files, read_table
from gemergence.io.arrays import TRACK_AXES
from gemergence.series.labelled import frames, points
from gemergence.series.labelled.refusals import require


@dataclass(frozen=True)
class Content:
    """What a file holds, less what the options leave out.

    Attributes
    ----------
    table : pandas.DataFrame
        The table, with its sampling rate if the file gives one.
    tracks : Tracks or None
        The agents' positions, if the table is one of tracked agents.
    notes : list of str
        A sentence on each thing that was done to it.
    """

    table: pd.DataFrame
    tracks: trajectories.Tracks | None
    notes: list[str]


def read(
    path: Path | Sequence[Path], args: argparse.Namespace, *, as_tracks: bool, keep: list[str]
) -> Content:
    """Read one recording, and keep the columns, trials and agents that the options ask for.

    With `as_tracks`, the options have shown that the file holds tracked agents. The columns in
    `keep` are needed by the measure, and so are kept even if ``--columns`` leaves them out.
    """
    files = matching_files(path)
    if files != [path]:  # A pattern may match the file that the result is to be written to.
        for file in files:
            outputs.check(file, [output for output in (args.output, args.report) if output])
    table = _table(files, args, as_tracks)
    notes = table.attrs.pop("notes")
    keep = [*keep, *angles(table, args.angles)]
    table = _select(table, args, keep)
    if args.drop_trials:
        notes.append(f"Left out these trials: {', '.join(args.drop_trials)}.")

    tracks = None
    if as_tracks or _holds_tracks(table, args, keep):
        tracks = trajectories.from_table(
            table, _split(args.coordinates or [], table), part=args.part
        )
        notes += tracks.notes
        if args.agents:
            everyone, tracks = len(tracks.agents), tracks.longest(args.agents)
            notes.append(f"Kept the {args.agents} of {everyone} agents that are seen longest.")
    else:
        table = frames.without_text(table, notes, keep)
    return Content(table, tracks, [Advice(n).spelled(as_option) for n in dict.fromkeys(notes)])


def _table(files: list[Path], args: argparse.Namespace, as_tracks: bool) -> pd.DataFrame:
    """`read_table`. If the file must hold tracks, an array of three axes is taken as positions."""
    reading = given(args, options.READING)
    if as_tracks and not args.axes:
        try:
            return read_table(files, **reading, axes=TRACK_AXES)
        except DataError as error:
            if not any(remedy.option == "axes" for remedy in error.advice.remedies):
                raise
    return read_table(files, **reading)


def _holds_tracks(table: pd.DataFrame, args: argparse.Namespace, keep: list[str]) -> bool:
    """Whether to take the table as agents. A pose file is, unless its columns are asked for."""
    if "agent" in table.index.names or args.part:
        return True
    is_pose = table.attrs.get("is_pose") and points.side_by_side(table.columns)
    return bool(is_pose and not (keep or args.columns))


def columns(table: pd.DataFrame, words: list[str] | None) -> list[str]:
    """The columns that an option names."""
    return [str(name) for name in require(table, _split(words or [], table.columns))]


def angles(table: pd.DataFrame, words: list[str] | None) -> dict[str, float]:
    """The columns that --angles names, each with its period."""
    periods = {}
    for word in _split(words or [], table.columns):
        name, _, period = (
            word.rpartition("=") if "=" in word and word not in table else (word, "", "")
        )
        try:
            turn = float(period) if period else math.tau
        except ValueError:
            raise DataError(f"The period of {name!r} must be a number, not {period!r}") from None
        periods[str(require(table, [name])[0])] = turn
    return periods


def _split(words: list[str], known: Container[str]) -> list[str]:
    """The names in an option's words. Commas separate names, except inside a known one."""
    parts = [[word] if word in known else word.split(",") for word in words]
    return list(dict.fromkeys(chain(*parts)))


def _select(table: pd.DataFrame, args: argparse.Namespace, keep: list[str]) -> pd.DataFrame:
    """Apply --columns, --exclude and --drop-trials."""
    excluded = columns(table, args.exclude)
    if args.columns:
        table = table[columns(table, [*args.columns, *keep])]
    table = table.drop(columns=excluded, errors="ignore")
    if args.drop_trials:
        if "trial" not in table.index.names:
            raise DataError("--drop-trials needs trials, and the file has none")
        trials = table.index.get_level_values("trial").astype(str)
        labels = set(trials.unique())
        dropped = _split(args.drop_trials, labels)
        if unknown := [label for label in dropped if label not in labels]:
            raise DataError(
                f"There is no trial {unknown[0]!r}. They run {trials[0]!r} to {trials[-1]!r}"
            )
        table = table[~trials.isin(dropped)]
    if table.empty:
        raise DataError("The options leave no data")
    return table
