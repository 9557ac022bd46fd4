"""From the file and the options to the series that are measured."""

import argparse
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from gemergence import trajectories
from gemergence.analyze.options import READING
from gemergence.errors import DataError
from gemergence.io import read_table, roles


@dataclass(frozen=True)
class Loaded:
    """The series, and how to get them from the file's content under other preprocessing."""

    data: pd.DataFrame
    notes: list[str]
    prepare: partial[Any]  # of `raw`; takes fill, smooth and difference
    raw: pd.DataFrame | trajectories.Positions
    origin: list[float] | None = None  # set if `raw` holds positions


def load(args: argparse.Namespace) -> Loaded:
    reading = {name: getattr(args, name) for name in READING}
    if args.origin and args.file.suffix.lower() in (".npy", ".npz"):
        reading["axes"] = args.axes or "time,agent,coordinate"
    table = read_table(args.file, **reading)
    notes = table.attrs.pop("notes")
    table = _select(table, args)
    if args.drop_trials:
        notes.append(f"Left out these trials: {', '.join(args.drop_trials)}.")
    steps = {"fill": args.fill, "smooth": args.smooth, "difference": args.difference}

    if args.origin or "agent" in table.index.names:
        refuse_options(args, ["macro", "source", "target", "remove_evoked"], "a table of series")
        return _load_tracks(table, args, steps, notes)
    refuse_options(args, ["coordinates", "agents", "surrogates"], "tracked agents, with --origin")
    if args.remove_evoked:
        table = trajectories.remove_evoked(table)
        notes.append("Subtracted the mean over trials.")
    prepare: partial[Any] = partial(trajectories.prepare, **steps)
    done = _describe(args)
    return Loaded(prepare(table) if done else table, notes + done, prepare, table)


def refuse_options(args: argparse.Namespace, names: list[str], purpose: str) -> None:
    """An option that would have no effect is a misunderstanding, so say so."""
    for name in names:
        if getattr(args, name):
            raise DataError(f"--{name.replace('_', '-')} is only for {purpose}")


def columns(table: pd.DataFrame, given: list[str] | None) -> list[str]:
    """The columns that an option names. Commas separate them, unless one has that very name."""
    parts = [[name] if name in table else name.split(",") for name in given or []]
    return roles.require(table, list(dict.fromkeys(name for part in parts for name in part)))


def _select(table: pd.DataFrame, args: argparse.Namespace) -> pd.DataFrame:
    excluded = columns(table, args.exclude)
    if args.columns:
        named = [*args.columns, *(args.macro or []), *(args.source or []), *(args.target or [])]
        table = table[columns(table, named)]
    table = table.drop(columns=excluded, errors="ignore")
    if args.drop_trials:
        if "trial" not in table.index.names:
            raise DataError("--drop-trials needs trials, and the file has none")
        trials = table.index.get_level_values("trial").astype(str)
        dropped = ",".join(args.drop_trials).split(",")
        for label in set(dropped).difference(trials.unique()):
            raise DataError(
                f"There is no trial {label!r}. They run {trials[0]!r} to {trials[-1]!r}"
            )
        table = table[~trials.isin(dropped)]
    if table.empty:
        raise DataError("The options leave no data")
    return table


def _load_tracks(
    table: pd.DataFrame, args: argparse.Namespace, steps: dict[str, Any], notes: list[str]
) -> Loaded:
    tracks = trajectories.from_table(table, columns(table, args.coordinates))
    everyone = len(tracks.agents)
    if args.agents:
        tracks = tracks.longest(args.agents)
    frames = np.vstack(tracks.positions) if isinstance(tracks.positions, list) else tracks.positions
    if not args.origin:
        middle = (np.nanmin(frames, axis=(0, 1)) + np.nanmax(frames, axis=(0, 1))) / 2
        raise DataError(
            "The file holds tracked agents. Give the point to measure their distances from, such "
            f"as the middle of their range: --origin {' '.join(f'{x:.4g}' for x in middle)}"
        )

    origin = [number for part in args.origin for number in part]
    names = [f"agent {name}" if name.isdecimal() else name for name in tracks.agents]
    prepare: partial[Any] = partial(trajectories.series, origin=origin, names=names, **steps)
    data = prepare(tracks.positions)
    complete = int(data.notna().all(axis="columns").sum())
    if complete < 5 * len(names):
        raise DataError(
            f"Only {complete} of {len(data)} frames have all {len(names)} agents, too few to fit. "
            "Keep those seen longest with --agents N, or bridge short gaps with --fill N"
        )
    of_all = f" of the {everyone}" if args.agents else ""
    notes.append(
        f"The micros are the distances of {len(names)}{of_all} agents from "
        f"({', '.join(tracks.coordinates)}) = ({', '.join(f'{x:g}' for x in origin)}), "
        "and the macro is that of their centre of mass."
    )
    positions = _while_together(tracks.positions)
    data, before = prepare(positions), len(data)
    if len(data) < before:
        notes.append(f"Left out {before - len(data)} frames before all arrive or after one leaves.")
    return Loaded(data, notes + _describe(args), prepare, positions, origin)


def _while_together(positions: trajectories.Positions) -> trajectories.Positions:
    """Trim the ends where an agent is absent. The null would shift them over the other frames."""
    if isinstance(positions, list):
        return [trial for trial in map(np.asarray, map(_while_together, positions)) if len(trial)]
    seen = np.isfinite(positions.sum(axis=2))
    arrived, remaining = seen.cumsum(axis=0) > 0, seen[::-1].cumsum(axis=0)[::-1] > 0
    return positions[(arrived & remaining).all(axis=1)]


def _describe(args: argparse.Namespace) -> list[str]:
    sentences = [
        args.fill and f"Interpolated across gaps of up to {args.fill} rows.",
        args.smooth > 1 and f"Averaged over {args.smooth} rows.",
        args.difference and "Took the differences between rows.",
    ]
    return [sentence for sentence in sentences if sentence]
