"""From the file and the options to the series that are measured."""

import argparse
import math
from collections.abc import Container
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from gemergence import trajectories
from gemergence.analyze import catalogue, options
from gemergence.analyze.options import Option, flag, given
from gemergence.arrays import Floats
from gemergence.errors import DataError, Remedy
from gemergence.io import read_table, roles
from gemergence.io.arrays import TRACK_AXES

Positions = Floats | list[Floats]


@dataclass(frozen=True)
class Loaded:
    """The series to measure, and how they were made from the file's content.

    Attributes
    ----------
    data : pandas.DataFrame
        The series.
    notes : list of str
        A sentence on each thing that was done to them.
    prepare : callable
        Makes the series from `raw`. The null calls it on shifted agents, and the report with other
        values of `fill`, `smooth` and `difference`.
    raw : pandas.DataFrame or positions
        The table before preprocessing, or the positions of tracked agents.
    origin : list of float or None
        For tracked agents, the point that their distances are measured from.
    """

    data: pd.DataFrame
    notes: list[str]
    prepare: partial[pd.DataFrame]
    raw: pd.DataFrame | Positions
    origin: list[float] | None = None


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


def read(path: Path, args: argparse.Namespace, *, as_tracks: bool, keep: list[str]) -> Content:
    """Read one file, and keep the columns, trials and agents that the options ask for.

    With `as_tracks`, the options have shown that the file holds tracked agents. The columns in
    `keep` are needed by the measure, and so are kept even if ``--columns`` leaves them out.
    """
    reading = given(args, options.READING)
    if as_tracks and path.suffix.lower() in (".npy", ".npz"):
        reading["axes"] = args.axes or TRACK_AXES
    table = read_table(path, **reading)
    notes = table.attrs.pop("notes")
    table = _select(table, args, [*keep, *angles(table, args.angles)])
    if args.drop_trials:
        notes.append(f"Left out these trials: {', '.join(args.drop_trials)}.")
    if not as_tracks and "agent" not in table.index.names:
        return Content(table, None, notes)
    tracks = trajectories.from_table(table, columns(table, args.coordinates))
    if args.agents:
        notes.append(
            f"Kept the {args.agents} of {len(tracks.agents)} agents that are seen longest."
        )
        tracks = tracks.longest(args.agents)
    return Content(table, tracks, notes)


def load(args: argparse.Namespace, measure: catalogue.Measure) -> Loaded:
    """Read the file, keep the columns and trials that are asked for, and preprocess them."""
    named = [o for o in measure.options if o.names_columns and o is not catalogue.ANGLES]
    keep = [name for names in given(args, named).values() for name in names]
    content = read(args.file, args, as_tracks=bool(args.origin), keep=keep)
    table, notes = content.table, content.notes
    if content.tracks:
        _refuse_options(args, [*catalogue.NEEDED, options.REMOVE_EVOKED], "a table of series")
        return _load_tracks(content.tracks, args, notes)
    _refuse_options(args, [*options.GEOMETRY, *options.TRACKS], "tracked agents, with --origin")
    if args.remove_evoked:
        table = trajectories.remove_evoked(table)
        notes.append("Subtracted the mean over trials.")
    prepare: partial[pd.DataFrame] = partial(
        trajectories.prepare, **given(args, options.PREPROCESSING)
    )
    done = _preprocessing_notes(args)
    return Loaded(prepare(table) if done else table, notes + done, prepare, table)


def _refuse_options(args: argparse.Namespace, unusable: list[Option], purpose: str) -> None:
    """Refuse an option that would have no effect, since the user must expect it to have one."""
    for name, value in given(args, unusable).items():
        if value:
            raise DataError(f"{flag(name)} is only for {purpose}")


def columns(table: pd.DataFrame, words: list[str] | None) -> list[str]:
    """The columns that an option names."""
    return roles.require(table, _split(words or [], table.columns))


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
        periods[roles.require(table, [name])[0]] = turn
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


def _load_tracks(tracks: trajectories.Tracks, args: argparse.Namespace, notes: list[str]) -> Loaded:
    """Turn tracked agents into their distances from the origin, and that of their centre."""
    if not args.origin:
        raise DataError(
            "The file holds tracked agents. Give the point to measure their distances from, such "
            "as the middle of their range: ",
            Remedy("origin", _middle(tracks.positions)),
        )

    names = [f"agent {name}" if name.isdecimal() else name for name in tracks.agents]
    steps = given(args, [*options.GEOMETRY, *options.PREPROCESSING])
    prepare: partial[pd.DataFrame] = partial(trajectories.series, names=names, **steps)
    data = prepare(tracks.positions)
    complete = int(data.notna().all(axis="columns").sum())
    if complete < 5 * len(names):
        raise DataError(
            f"Only {complete} of {len(data)} frames have all {len(names)} agents, too few to fit. "
            "Keep those seen longest with --agents N, or bridge short gaps with --fill N"
        )
    notes.append(
        f"The micros are the distances of {len(names)} agents from "
        f"({', '.join(tracks.coordinates)}) = ({', '.join(f'{x:g}' for x in args.origin)}), "
        "and the macro is that of their centre of mass."
    )
    positions = _while_together(tracks.positions)
    data, before = prepare(positions), len(data)
    if len(data) < before:
        notes.append(f"Left out {before - len(data)} frames before all arrive or after one leaves.")
    return Loaded(data, notes + _preprocessing_notes(args), prepare, positions, args.origin)


def _middle(positions: Positions) -> list[str]:
    """The middle of the agents' range, with no exponents: argparse takes -1e+04 for an option."""
    frames = np.vstack(positions) if isinstance(positions, list) else positions
    middle = (np.nanmin(frames, axis=(0, 1)) + np.nanmax(frames, axis=(0, 1))) / 2
    return [np.format_float_positional(x, 4, fractional=False, trim="-") for x in middle]


def _while_together(positions: Positions) -> Positions:
    """The frames from when the last agent arrives until the first one leaves.

    The null shifts each agent in time. It would move an absence at either end into the middle,
    and so be left with fewer complete frames than the data has.
    """
    if isinstance(positions, list):
        return [trial for trial in map(np.asarray, map(_while_together, positions)) if len(trial)]
    seen = np.isfinite(positions.sum(axis=2))
    arrived, remaining = seen.cumsum(axis=0) > 0, seen[::-1].cumsum(axis=0)[::-1] > 0
    return positions[(arrived & remaining).all(axis=1)]


def _preprocessing_notes(args: argparse.Namespace) -> list[str]:
    sentences = [
        args.fill and f"Interpolated across gaps of up to {args.fill} rows.",
        args.smooth > 1 and f"Averaged over {args.smooth} rows.",
        args.difference and "Took the differences between rows.",
    ]
    return [sentence for sentence in sentences if sentence]
