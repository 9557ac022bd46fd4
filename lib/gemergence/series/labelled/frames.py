"""One way through the rules, for a DataFrame and for a table that was read from a file."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from gemergence.arrays import Ints
from gemergence.errors import DataError
from gemergence.series.labelled import clocks, objects, points, roles, shapes, timeline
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
    """Apply every rule. `timeline.arrange` describes `unexplained`."""
    notes = list(frame.attrs.get("notes", []))
    if frame.index.name == "line":  # A text file, whose line numbers errors can name.
        table = frame.copy(deep=False)
        table.attrs = {}
    else:
        table, indexed = shapes.without_index(frame)
        choices = replace(_with_earlier_choices(choices, frame, table), indexed=indexed)
    unturned = shapes.with_unique_names(table, notes)
    table = unturned if choices.time is not None else shapes.with_time_down(unturned, notes)
    is_reshaped = table is not unturned
    if is_reshaped:
        choices, unexplained = replace(choices, indexed=()), ()
    width = table.shape[1]
    if not set(points.confidence_names(table)) & set(choices.variables):
        table = points.without_confidence(table, min_confidence, notes)
    attrs = {"is_pose": True} if table.shape[1] < width or frame.attrs.get("is_pose") else {}

    table, rows = timeline.arrange(table, choices, notes, unexplained)
    attrs |= table.attrs
    numbers = [name for name in table if not is_text(table[name])]
    is_long = "agent" in table.index.names and not choices.keeps_agents
    if is_long and len(numbers) == 1 and "agent" not in frame.index.names:
        # Each agent is one variable.
        table = timeline.widen(table[numbers], notes).droplevel(0, axis="columns")
        table, is_reshaped = table.rename(columns=str).rename_axis(columns=None), True
    if is_reshaped or frame.attrs.get("has_only_variables"):
        attrs["has_only_variables"] = True
    table.attrs = attrs | {"notes": list(dict.fromkeys(notes))}
    objects.with_rate(table, objects.sampling_rate(frame))
    return Settled(table, None if is_reshaped else rows)


def _with_earlier_choices(choices: Choices, frame: pd.DataFrame, table: pd.DataFrame) -> Choices:
    """A table that has been read once remembers what it was said not to have."""
    earlier = frame.attrs.get("roles", {})
    for role in ("time", "trial", "agent"):
        if earlier.get(role) is False and getattr(choices, role) is None:
            choices = replace(choices, **{role: False})  # type: ignore[arg-type]
    if frame.attrs.get("has_only_variables") and frame.index.names[-1]:
        return replace(choices, variables=list(table.columns[: frame.shape[1]]))
    return choices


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
    text = [name for name in table if name not in keep and is_text(table[name])]
    if not text:
        return table
    if len(text) == table.shape[1]:
        raise DataError(f"The table has no numbers: there is only text in {listed(text)}.")
    notes.append(f"Left out the text in {listed(text)}.")
    return table.drop(columns=text)


def is_text(column: pd.Series) -> bool:
    """Whether most of a column's cells are words. A few would be faults among numbers."""
    if column.dtype.kind != "O":
        return False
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
    has_labels = any(map(roles.kind, others)) or points.confidence_names(others)
    return not (has_labels or shapes.time_columns(others))


def is_regular(stamps: pd.Index, starts: Ints) -> bool:
    """Whether an index rises evenly within each trial. `starts` are the trials' first rows."""
    values = stamps.values
    if not isinstance(values, np.ndarray) or values.dtype.kind not in "iufMm" or len(values) < 2:
        return False
    if stamps.name and roles.kind(stamps.name) == "trial":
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
    absent = clocks.absent_before(values, is_start, roles.is_count(stamps))
    return absent is not None and not absent.any()
