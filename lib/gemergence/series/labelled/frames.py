"""One way through the rules, for a DataFrame and for a table that was read from a file."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gemergence.arrays import Ints
from gemergence.errors import DataError
from gemergence.series.labelled import arranging, clocks, objects, points, shapes, signs, timeline
from gemergence.series.labelled.refusals import LINE
from gemergence.series.labelled.roles import Choices
from gemergence.wording import listed

_SAMPLE = 200


class Settled(NamedTuple):
    """A table whose columns are variables, and whose index holds the trial, agent and time."""

    table: pd.DataFrame  # Its ``attrs`` hold the notes, the roles and any sampling rate.
    rows: Ints | None  # Where each row came from, or -1. None if the table has a new shape.


def settle(
    frame: pd.DataFrame,
    choices: Choices,
    min_confidence: float | None = None,
    unexplained: Sequence[int] = (),
) -> Settled:
    """Apply every rule. `arranging.arrange` describes `unexplained`."""
    notes = list(notes_of(frame))
    table, choices = _unindexed(frame, choices)
    unturned = shapes.with_unique_names(table, notes)
    table = unturned if choices.time is not None else shapes.with_time_down(unturned, notes)
    is_reshaped, width = table is not unturned, table.shape[1]
    if not set(points.confidence_names(table)) & set(choices.variables):
        table = points.without_confidence(table, min_confidence, notes)
    is_pose = table.shape[1] < width or frame.attrs.get("is_pose")

    indexed = [] if is_reshaped else [name for name in choices.indexed if name in table]
    agent = "agent" if "agent" in indexed and choices.agent is None else choices.agent
    choices = replace(choices, indexed=indexed, agent=agent)
    table, rows = arranging.arrange(table, choices, notes, () if is_reshaped else unexplained)
    roles = table.attrs["roles"]
    if roles["agent"] == ["agent"]:  # Remember the column that the level came from.
        roles["agent"] = _roles_of(frame).get("agent") or ["agent"]
    numbers = table.columns.drop(_text_names(table))
    is_long = "agent" in table.index.names and "agent" not in indexed
    if is_long and len(numbers) == 1 and not choices.keeps_agents:  # Each agent is one variable.
        table = timeline.widen(table[numbers], notes).droplevel(0, axis="columns")
        table, is_reshaped = table.rename(columns=str).rename_axis(columns=None), True
    if known := list(table) if is_reshaped else _roles_of(frame).get("variables"):
        roles["variables"] = [name for name in known if signs.kind(name)]

    table.attrs = {"notes": list(dict.fromkeys(notes)), "roles": roles}
    table.attrs |= {"is_pose": True} if is_pose else {}
    objects.with_rate(table, objects.sampling_rate(frame))
    return Settled(table, None if is_reshaped else rows)


def notes_of(frame: pd.DataFrame) -> tuple[str, ...]:
    """What was done when the frame was read. A caller's own "notes" may be anything."""
    notes = frame.attrs.get("notes")
    return tuple(n for n in notes if isinstance(n, str)) if isinstance(notes, list) else ()


def _roles_of(frame: pd.DataFrame) -> dict[str, Any]:
    roles = frame.attrs.get("roles")
    return roles if isinstance(roles, dict) else {}


def _unindexed(frame: pd.DataFrame, choices: Choices) -> tuple[pd.DataFrame, Choices]:
    """The frame with its rows numbered, and the choices with those of any earlier reading."""
    if frame.index.name == LINE:  # A text file, whose line numbers errors can name.
        table = frame.copy(deep=False)
        table.attrs = {}
        return table, choices
    table, indexed = shapes.without_index(frame)
    earlier = _roles_of(frame)
    for role in ("time", "trial", "agent"):
        if earlier.get(role) is False and getattr(choices, role) is None:
            choices = replace(choices, **{role: False})  # type: ignore[arg-type]
    variables = [*choices.variables, *(n for n in earlier.get("variables", ()) if n in frame)]
    return table, replace(choices, indexed=indexed, variables=variables)


def for_measuring(frame: pd.DataFrame, variables: Collection[Hashable] = ()) -> Settled:
    """`settle` a caller's DataFrame, and leave out its columns of text."""
    try:
        table, rows = settle(frame, Choices(variables=variables, in_memory=True))
    except DataError as error:
        if not error.advice.remedies:
            raise
        raise DataError(
            error.advice, ". Give that to gemergence.read_table, which takes a DataFrame too."
        ) from None
    return Settled(without_text(table, table.attrs["notes"], variables), rows)


def without_text(
    table: pd.DataFrame, notes: list[str], keep: Collection[Hashable] = ()
) -> pd.DataFrame:
    """The table less its columns of text, such as remarks."""
    text = [name for name in _text_names(table) if name not in keep]
    if not text:
        return table
    if len(text) == table.shape[1]:
        raise DataError(
            f"There is only text in {listed(text)}. If it holds symbols, write each as a number."
        )
    notes.append(f"Left out the text in {listed(text)}.")
    return table.drop(columns=text)


def _text_names(table: pd.DataFrame) -> list[Hashable]:
    return [n for n, dtype in table.dtypes.items() if dtype.kind == "O" and _is_text(table[n])]


def _is_text(column: pd.Series) -> bool:
    """Whether most of a column's cells are words. A few would be faults among numbers."""
    cells = column.dropna()
    cells = cells.iloc[:: len(cells) // _SAMPLE + 1].tolist()
    starts_as_number = pd.Series(map(str, cells), dtype=object).str.match(r"\W*\d|True|False")
    return bool(2 * starts_as_number.sum() < len(cells))


@lru_cache(maxsize=256)
def are_plain(names: tuple[Hashable, ...]) -> bool:
    """Whether columns of numbers with these names are all variables, but for one named "trial"."""
    others = [name for name in names if str(name).lower() != "trial"]
    if len(set(names)) < len(names) or len(others) < len(names) - 1:
        return False
    has_labels = any(map(signs.kind, others)) or points.confidence_names(others)
    return not (has_labels or shapes.time_columns(others))


def is_regular(stamps: pd.Index, starts: Ints) -> bool:
    """Whether an index rises evenly within each trial. `starts` are the trials' first rows."""
    if isinstance(stamps.dtype, pd.DatetimeTZDtype):
        stamps = stamps.tz_convert(None)
    if (
        not isinstance(stamps.dtype, np.dtype)
        or stamps.dtype.kind not in "iufMm"
        or len(stamps) < 2
    ):
        return False
    values = stamps.to_numpy()
    if stamps.name and signs.kind(stamps.name) == "trial":
        return False
    counts = values.view("int64") if values.dtype.kind in "Mm" else values.astype(float)
    steps = counts[1:] - counts[:-1]
    steps[starts[1:] - 1] = steps[0]
    least = steps.min()
    if not least > 0 or (values.dtype.kind in "Mm" and stamps.hasnans):
        return False
    if steps.max() < 1.001 * least:
        return True
    is_start = np.isin(np.arange(len(values)), starts)
    absent = clocks.absent_before(values, is_start, signs.is_count(stamps))
    return absent is not None and not absent.any()
