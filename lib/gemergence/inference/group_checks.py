"""Which frames, axes and order a group's tracks can support, and when they support none."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from gemergence.arguments import one_of, whole_number
from gemergence.arrays import Flags, Floats, Ints
from gemergence.errors import DataError, Remedy
from gemergence.series import boxes
from gemergence.series.motion import Motion, motion_of
from gemergence.series.recording import MAX_REGRESSORS
from gemergence.var.rank import COLLINEAR
from gemergence.wording import listed

_PAPERS_ORDER = 5
_ROWS_PER_REGRESSOR = 5  # The default order is lowered until it leaves this many,
_LEAST_ROWS_PER_REGRESSOR = 2  # and an order that leaves fewer than this is refused.


def checked_motion(trials: list[Floats], box: ArrayLike | None, fill: int, smooth: int) -> Motion:
    """The motion of a group, unless the positions can't be one."""
    _, agents, dimensions = trials[0].shape
    if agents < 2 or not dimensions or max(map(len, trials)) <= agents:
        raise DataError(
            "positions must be (time, agent, coordinate), with at least two agents and more times "
            f"than agents, not of shape {trials[0].shape}."
        )
    if any(np.isinf(trial).any() for trial in trials):
        raise DataError("A position is infinite. Correct it, or mark it as missing with NaN.")
    if box is None:
        for trial in trials:
            boxes.refuse_undeclared_box(trial)
    sides = None if box is None or box is False else boxes.checked_box(box, dimensions)
    return motion_of([trial for trial in trials if len(trial)], sides, fill, smooth)


def whole_rows(is_whole: Flags, order: int) -> Ints:
    """The frames that have every agent's step, as do the `order` frames before them."""
    frames = np.arange(len(is_whole))
    last_gap = np.maximum.accumulate(np.where(is_whole, 0, frames))  # No trial begins with a step.
    return np.flatnonzero(frames - last_gap > order)


def affordable_order(
    order: int | str, is_whole: Flags, axes: int, motion: Motion, agents: Sequence[str]
) -> int:
    """The order to use, unless there are too few rows for it."""
    per_lag = 1 + len(agents) * axes

    def leaves(lags: int, rows_each: int) -> bool:
        regressors = lags * per_lag
        return (
            regressors <= MAX_REGRESSORS
            and len(whole_rows(is_whole, lags)) > rows_each * regressors
        )

    if isinstance(order, str):
        one_of("order", order, ["auto"], " or a whole number")
        fitting = (p for p in range(_PAPERS_ORDER, 1, -1) if leaves(p, _ROWS_PER_REGRESSOR))
        order = next(fitting, 1)
    order = whole_number("order", order, high=max(MAX_REGRESSORS // per_lag, 1))
    if leaves(order, _LEAST_ROWS_PER_REGRESSOR):
        return order
    cause = (
        f"{len(agents)} agents at order {order} need more than "
        f"{_LEAST_ROWS_PER_REGRESSOR * order * per_lag:,} frames in which all are seen, as they "
        f"were just before, but there are {len(whole_rows(is_whole, order)):,}. "
    )
    if leaves(1, _LEAST_ROWS_PER_REGRESSOR):
        raise DataError(cause, "Lower the order.")
    missing = np.isnan(motion.positions).any(axis=2).mean(axis=0)
    if not missing.any():
        raise DataError(cause, "Use fewer agents, or a longer recording.")
    raise DataError(
        cause,
        f"{listed([agents[missing.argmax()]])} is missing in {missing.max():.0%} of the frames. "
        "Bridge short gaps with ",
        Remedy("fill"),
        ", or keep the agents that are seen most with ",
        Remedy("agents", function="Tracks.longest"),
        ".",
    )


def axes_of(headings: Floats) -> Floats:
    """The directions along which agents move. Tracks in three dimensions may lie in one plane."""
    vectors = headings.reshape(-1, headings.shape[2])
    squares, directions = np.linalg.eigh(vectors.T @ vectors)
    return np.asarray(directions.T[squares >= COLLINEAR**2 * squares.max()])


def refuse_fixed_headings(headings: Floats, agents: Sequence[str]) -> None:
    """Refuse an agent whose heading is constant along some direction, and so predicts nothing."""
    centred = (headings - headings.mean(axis=0)).transpose(1, 0, 2)
    is_fixed = np.linalg.eigvalsh(centred.mT @ centred / len(headings))[:, 0] < COLLINEAR**2
    if is_fixed.any():
        raise DataError(
            f"The heading of {listed(np.array(agents)[is_fixed])} doesn't vary in every direction, "
            "as when an agent stays still or keeps to a straight line. Leave out such agents."
        )
