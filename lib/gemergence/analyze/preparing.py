"""From what a file holds to what is measured: series, or the positions of tracked agents."""

import argparse
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from gemergence import trajectories
from gemergence.analyze import catalogue, options
from gemergence.analyze.catalogue import Measure
from gemergence.analyze.loading import Content
from gemergence.analyze.options import Option, given
from gemergence.arrays import Floats
from gemergence.errors import DataError, Remedy
from gemergence.series import boxes
from gemergence.series.preprocessing import cleaned
from gemergence.trajectories import Tracks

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
        Makes the series from `raw`. The null calls it on shifted agents, and the table of
        sensitivity with other values of `fill`, `smooth` and `difference`.
    raw : pandas.DataFrame or positions
        The table before preprocessing, or the positions of tracked agents.
    tracks : Tracks or None
        The tracked agents, for a measure that takes them as they are.
    origin : list of float or None
        For tracked agents, the point that their distances are measured from.
    groups : dict
        If the series are the agents' steps, each agent's columns.
    """

    data: pd.DataFrame
    notes: list[str]
    prepare: partial[pd.DataFrame]
    raw: pd.DataFrame | Positions
    tracks: Tracks | None = None
    origin: list[float] | None = None
    groups: dict[str, list[str]] = field(default_factory=dict)


def prepared(content: Content, measure: Measure, args: argparse.Namespace) -> Loaded:
    """The file's content in the form that the measure takes, preprocessed as the options ask."""
    if content.tracks is None:
        _refuse(args, [*options.GEOMETRY, *options.TRACKS], "is only for tracked agents")
        return _series(content.table, content.notes, args)
    _refuse(args, [options.REMOVE_EVOKED], "is only for a table of series")
    names = [f"agent {name}" if name.isdecimal() else name for name in content.tracks.agents]
    tracks = replace(content.tracks, agents=names, notes=())  # The content's notes hold these.
    if args.origin:
        _refuse(args, [catalogue.MACRO], "is only for a table, since --origin makes the macro")
        return _distances(tracks, content.notes, args)
    if measure.takes_tracks:
        _refuse(args, [options.DIFFERENCE], f"doesn't apply to {measure.name}, which uses steps")
    elif not {catalogue.GROUPS, catalogue.TARGET} & {*measure.options}:
        raise _no_series(tracks, measure)
    return _steps(tracks, content.notes, measure, args)


def _refuse(args: argparse.Namespace, unusable: list[Option], reason: str) -> None:
    """Refuse an option that would have no effect, since the user must expect it to have one."""
    for option in unusable:
        if vars(args)[option.name]:
            raise DataError(f"{option.flag} {reason}")


def _no_series(tracks: Tracks, measure: Measure) -> DataError:
    cause = f"The file holds tracked agents, and {measure.name} takes series. "
    if catalogue.MACRO not in measure.needs:
        return DataError(cause, "To see who leads whom, use ", Remedy("measure", "granger"))
    return DataError(
        cause,
        "Give the point to measure their distances from, such as the middle of their range: ",
        Remedy("origin", _middle(tracks.positions)),
    )


def _series(table: pd.DataFrame, notes: list[str], args: argparse.Namespace) -> Loaded:
    if args.remove_evoked:
        table = trajectories.remove_evoked(table)
        notes = [*notes, "Subtracted the mean over trials."]
    prepare: partial[pd.DataFrame] = partial(
        trajectories.prepare, **given(args, options.PREPROCESSING)
    )
    done = _preprocessing_notes(args)
    return Loaded(prepare(table) if done else table, notes + done, prepare, table)


def _steps(tracks: Tracks, notes: list[str], measure: Measure, args: argparse.Namespace) -> Loaded:
    """Turn each agent into a vector: its step along each coordinate. No origin comes into that."""
    groups = {agent: [f"{agent} {x}" for x in tracks.coordinates] for agent in tracks.agents}
    columns = [column for group in groups.values() for column in group]
    steps = given(args, [options.BOX, *options.PREPROCESSING])
    prepare: partial[pd.DataFrame] = partial(_step_table, columns=columns, **steps)
    note = (
        f"There are {len(groups)} tracked agents. Each is taken as its steps from frame to frame."
    )
    return Loaded(
        prepare(tracks.positions),
        [*notes, note, *_preprocessing_notes(args)],
        prepare,
        tracks.positions,
        tracks=tracks if measure.takes_tracks else None,
        groups=groups,
    )


def _step_table(
    positions: Positions,
    columns: list[str],
    fill: int,
    smooth: int,
    difference: bool,
    box: list[float] | None = None,
) -> pd.DataFrame:
    tables = []
    for trial in positions if isinstance(positions, list) else [positions]:
        if box is None:
            boxes.refuse_undeclared_box(trial)
        elif box:
            trial = boxes.unwrapped(trial, boxes.checked_box(box, trial.shape[2]))
        steps = cleaned(trial, fill, smooth, difference=True)
        table = pd.DataFrame(steps.reshape(len(steps), -1), columns=columns)
        tables.append(table.diff() if difference else table)
    return pd.concat(dict(enumerate(tables)), names=["trial"]) if tables[1:] else tables[0]


def _distances(tracks: Tracks, notes: list[str], args: argparse.Namespace) -> Loaded:
    """Turn tracked agents into their distances from the origin, and that of their centre."""
    names = tracks.agents
    steps = given(args, [*options.GEOMETRY, *options.PREPROCESSING])
    prepare: partial[pd.DataFrame] = partial(trajectories.series, names=names, **steps)
    data = prepare(tracks.positions)
    complete = int(data.notna().all(axis="columns").sum())
    if complete < 5 * len(names):
        raise DataError(
            f"Only {complete} of {len(data)} frames have all {len(names)} agents, too few to fit. "
            "Keep those seen longest with --agents N, or bridge short gaps with --fill N"
        )
    notes = [
        *notes,
        f"The micros are the distances of {len(names)} agents from "
        f"({', '.join(tracks.coordinates)}) = ({', '.join(f'{x:g}' for x in args.origin)}), "
        "and the macro is that of their centre of mass.",
    ]
    positions = _while_together(tracks.positions)
    data, before = prepare(positions), len(data)
    if len(data) < before:
        notes.append(f"Left out {before - len(data)} frames before all arrive or after one leaves.")
    return Loaded(data, notes + _preprocessing_notes(args), prepare, positions, origin=args.origin)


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
