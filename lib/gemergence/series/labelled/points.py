"""The columns of tracked points: their coordinates, and how sure the tracker was of them."""

import re
from collections.abc import Hashable, Iterable
from functools import lru_cache

import numpy as np
import pandas as pd

from gemergence.arguments import number
from gemergence.arrays import Floats, Ints
from gemergence.errors import Advice, DataError, Remedy
from gemergence.wording import listed

#: For each point's label, such as "nose", the column of each of its axes.
Points = dict[str, dict[str, Hashable]]

_UNIT = re.compile(r"\s*[(\[].*[)\]]$|/\w+$")
_LABEL = r"(?:(?P<label>.*)[\W_])?"
_COORDINATE = [
    re.compile(r"(?i)(?P<label>.+?)(?:[\W_]|(?<=\d))(?P<axis>[xyz])"),
    re.compile(
        r"(?i)(?:(?:pos|position|centroid)[\W_]?)?(?P<axis>[xyz])(?:pos|(?:[\W_]|(?=\d))(?P<label>.*))?"
    ),
    re.compile(rf"(?i){_LABEL}(?P<axis>lon|long|lng|longitude|lat|latitude)"),
]
_CONFIDENCE = re.compile(rf"(?i){_LABEL}(likelihood|confidence|conf|score|visible|visibility)")
_JUMP = 6  # A step this many times the usual one is a jump.


def coordinates(names: Iterable[Hashable]) -> Points:
    """The points that columns such as x1 and y1, nose_x, or lat and lon, belong to."""
    points: Points = {}
    for name in names:
        if found := _label_and_axis(name):
            points.setdefault(found[0], {}).setdefault(found[1], name)
    return {label: dict(sorted(axes.items())) for label, axes in points.items()}


@lru_cache(maxsize=4096)
def _label_and_axis(name: Hashable) -> tuple[str, str] | None:
    plain = _UNIT.sub("", joined(name))
    if not (match := next(filter(None, (form.fullmatch(plain) for form in _COORDINATE)), None)):
        return None
    axis = match["axis"].lower()
    return match["label"] or "", axis if len(axis) == 1 else "y" if axis[:3] == "lat" else "x"


def planar(names: Iterable[Hashable]) -> Points:
    """The points that have both an x and a y, and so are surely positions."""
    return {label: axes for label, axes in coordinates(names).items() if {"x", "y"} <= set(axes)}


def is_longitude(name: Hashable) -> bool:
    return bool(_COORDINATE[-1].fullmatch(_UNIT.sub("", joined(name))))


def joined(name: Hashable) -> str:
    """A name as text. One of several levels, such as an animal, a part and an axis, gets dots."""
    return ".".join(map(str, name)) if isinstance(name, tuple) else str(name)


def confidence_names(names: Iterable[Hashable]) -> dict[Hashable, str]:
    """The columns named like a tracker's confidence in a point, each with that point's label."""
    names = list(names)
    found = {n: m["label"] or "" for n in names if (m := _CONFIDENCE.fullmatch(joined(n)))}
    return found if found and planar(names) else {}


def without_confidence(table: pd.DataFrame, least: float | None, notes: list[str]) -> pd.DataFrame:
    """Drop the columns of confidence, after making a gap of each point that is below `least`.

    A point that is marked as not visible, as Movebank marks outliers, is always a gap.
    """
    found = {
        name: label
        for name, label in confidence_names(table).items()
        if table[name].dtype.kind in "biuf" and not (table[name].astype(float).abs() > 2).any()
    }
    if not found:
        if least is not None:
            raise DataError(
                Remedy("min_confidence"),
                " needs a column such as 'nose.likelihood' beside the coordinates. Leave it out",
            )
        return table
    limit = 0.5 if least is None else number("min_confidence", least)
    points, doubts = planar(table), np.zeros(2, dtype=int)  # Those kept, and those made gaps.
    gaps: dict[Hashable, pd.Series] = {}
    for name, label in found.items():
        is_low = table[name].astype(float) < limit
        governed = [points[label]] if label in points else [] if label else points.values()
        for axes in governed:
            is_gap = least is not None or table[name].dtype.kind == "b"
            doubts[int(is_gap)] += (is_low & table[axes["x"]].notna()).sum()
            if is_gap:
                gaps |= {n: gaps.get(n, table[n]).mask(is_low) for n in axes.values()}
    notes.append(f"Left out the tracker's confidence, in {listed(map(joined, found), 3)}.")
    if doubts[1]:
        notes.append(f"Made gaps of the points that it doubts ({doubts[1]:,} in all).")
    if doubts[0]:
        remedy = Remedy("min_confidence", limit)
        notes.append(Advice(f"It is low at {doubts[0]:,} points. ", remedy, " makes them gaps."))
    table = table.drop(columns=list(found))
    for name, column in gaps.items():
        table[name] = column
    return table


def side_by_side(names: Iterable[Hashable]) -> Points:
    """The agents of a table with columns such as x1, y1, x2, y2, or none if it is not one."""
    found = coordinates(names)
    if len(found.pop("", ())) > 1 or len({tuple(axes) for axes in found.values()}) != 1:
        return {}
    return found if len(found) > 1 else {}


def stacked(table: pd.DataFrame, agents: Points) -> Floats:
    """The (time, agent, coordinate) positions of agents that are `side_by_side`."""
    names = [name for axes in agents.values() for name in axes.values()]
    for name in table[names].select_dtypes(exclude="number"):
        raise DataError(f"The coordinate {name!r} holds text, not numbers")
    values = table[names].to_numpy(float, na_value=np.nan)
    return np.asarray(values.reshape(len(table), len(agents), -1))


def on_swapped_columns(table: pd.DataFrame) -> list[str]:
    """`on_swaps` for a table, if its columns are agents' positions. X1, X2 and X3 are not."""
    agents = side_by_side(table.select_dtypes("number").columns)
    is_numbered = all(label.isdecimal() and len(axes) == 1 for label, axes in agents.items())
    return [] if is_numbered else on_swaps(stacked(table, agents), table.index)


def on_swaps(positions: Floats, index: pd.Index) -> list[str]:
    """A sentence on the times at which the tracker seems to have swapped two agents, if any."""
    with np.errstate(invalid="ignore", over="ignore"):
        times = index.get_level_values(-1)[_swaps(positions)]
    if times.empty:
        return []
    clock = index.names[-1] if index.names[-1] not in (None, "trial") else "row"
    some = ", ".join(map(str, times[:10])) + f" and {len(times) - 10:,} more" * (len(times) > 10)
    return [
        f"Two agents jump to each other's places at {clock} {some}, as when a tracker swaps their "
        "identities. Mend that if you can, because it can make false links."
    ]


def _swaps(positions: Floats) -> Ints:
    """The times at which two agents jump to each other's places, in (time, agent, coordinate)."""
    if len(positions) < 20:
        return np.empty(0, dtype=np.int64)
    moves = np.diff(positions, axis=0)
    lengths = np.sqrt(np.einsum("tac,tac->ta", moves, moves))
    moving = lengths[:: len(lengths) // 1000 + 1]
    moving = moving[moving > 0]
    is_jump = lengths > _JUMP * (np.median(moving) if len(moving) else np.inf)
    # In a periodic box, agents leap from edge to edge, mostly alone but at times two at once.
    spans = np.array([np.fmax.reduce(x, None) - np.fmin.reduce(x, None) for x in positions.T])
    times, agents = np.nonzero(is_jump)
    is_leap = (np.abs(moves[times, agents]) > 0.8 * spans).any(axis=1)
    if (np.bincount(times[is_leap]) == 1).sum() > 2:
        is_jump[times[is_leap], agents[is_leap]] = False
    found = []
    for time in np.flatnonzero(is_jump.sum(axis=1) > 1)[:1000].tolist():
        jumpers = np.flatnonzero(is_jump[time])[:100]
        before, after = positions[time, jumpers], positions[time + 1, jumpers]
        distances = np.linalg.norm(after[:, None] - before, axis=2)
        lands_on = distances < 0.3 * lengths[time, jumpers, None]
        if (lands_on & lands_on.T).any():
            found.append(time + 1)
    return np.array(found, dtype=np.int64)
