"""G-emergence of a moving group, with no origin to choose and a verdict from its null."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gemergence.arguments import one_of, whole_number
from gemergence.arrays import Flags, Floats, Ints
from gemergence.errors import DataError, Remedy
from gemergence.inference.resampling import draw_many
from gemergence.inference.shifts import Shifter, Stretches
from gemergence.measures.g_emergence import emergence
from gemergence.measures.shared_text import documented
from gemergence.results.group import GroupEmergence
from gemergence.series import boxes
from gemergence.series.motion import MACROS, Motion, motion_of
from gemergence.series.positions import Positions, coordinate_trials
from gemergence.series.recording import MAX_REGRESSORS, Recording, Terms
from gemergence.trajectories import Tracks
from gemergence.var.design import Design
from gemergence.var.lags import Lags
from gemergence.var.questions import Question
from gemergence.var.rank import COLLINEAR
from gemergence.var.regression import Fit
from gemergence.var.restrictions import Restrictions
from gemergence.wording import listed

UserMacro = Callable[[Floats, Floats], ArrayLike]

_PAPERS_ORDER = 5
_ROWS_PER_REGRESSOR = 5  # The default order is lowered until it leaves this many,
_LEAST_ROWS_PER_REGRESSOR = 2  # and an order that leaves fewer than this is refused.


@documented
def group_emergence(
    positions: Positions | Tracks,
    macro: str | UserMacro = "polarisation",
    *,
    box: ArrayLike | None = None,
    order: int | str = "auto",
    fill: int = 0,
    smooth: int = 1,
    surrogates: int = 199,
    seed: int = 0,
) -> GroupEmergence:
    """Is a group's polarisation, milling or spread more G-emergent than if its agents were apart?

    Each agent is one micro: its *heading*, the unit vector along its last step. The value is Seth's
    Eq. 4. It is compared with that of *surrogates*, copies of the group in which each agent is
    shifted in time, so that it moves as before but not together with the others. Moving, turning,
    mirroring or zooming the camera changes nothing.

    Parameters
    ----------
    positions : array, list of arrays or Tracks
        (time, agent, coordinate) with NaN for a gap, or a list of those with one for each trial.
    macro : {"polarisation", "milling", "spread"} or callable
        Polarisation is 1 if all agents head the same way, and milling is 1 if all circle their
        centre in one direction. Spread is their root mean square distance from that centre. A
        function takes `positions` and `velocities`, both (frame, agent, coordinate), and returns
        a number for each frame, from that frame alone.
    box : float, list of float or False, optional
        The side of a periodic box, or its side along each axis, with infinity for an axis that
        doesn't wrap round. Positions that seem to wrap round are refused unless this is given, or
        is False.
    order : int or "auto"
        How many lags, or past values, to use. "auto" is the paper's 5, or fewer if that would leave
        under five rows for each regressor. It ignores the values, so it can't bias the test.
    fill : int
        Interpolate positions across gaps of up to this many frames.
    smooth : int
        Average positions over this many frames: the present one and those before it.
    surrogates : int
        How many to make. The smallest possible p-value is 1 / (surrogates + 1).
    $seed

    Returns
    -------
    GroupEmergence
        The value among the surrogates', its p-value, and a verdict in words.

    $raises

    See Also
    --------
    agent_null : The same kind of null, for any measure of any series that you make from agents.

    References
    ----------
    $seth

    Couzin, I. D., Krause, J., James, R., Ruxton, G. D. and Franks, N. R. (2002). Collective memory
    and spatial sorting in animal groups. *Journal of Theoretical Biology*, 218, 1–11.

    Examples
    --------
    >>> import gemergence as ge
    >>> from gemergence.models import boids
    >>> flock = boids.simulate((0.1, 0.3, 0.3, 0.3), steps=2000)
    >>> test = ge.group_emergence(flock.positions, box=flock.size, surrogates=39)
    >>> test.pvalue, test.is_emergent
    (0.025, True)
    """
    trials, agents, notes = _read(positions)
    motion = _checked_motion(trials, box, fill, smooth)
    is_whole = np.asarray(~np.isnan(motion.velocities).any(axis=(1, 2)))
    axes = _axes(motion.headings[is_whole])
    order = _order(order, is_whole, len(axes), motion, agents)
    rows = _rows(is_whole, order)
    trial_of_row = np.cumsum([len(trial) for trial in trials]).searchsorted(rows, side="right")
    shifter = Shifter(motion, rows, trial_of_row, order)

    group = shifter.unshifted()
    _refuse_fixed_headings(group.motion.headings @ axes.T, agents)
    name, function = _named_macro(macro, group.motion, agents)
    encoding = _Encoding(name, function, agents, axes, order)
    result = emergence(encoding.recording(group), name, order=order, test=None, check=False)
    value, mean = encoding.measure(group)
    draw = partial(_measure_surrogate, shifter, encoding)
    null, null_means = draw_many(draw, surrogates, seed, "surrogates").T

    series = np.full(len(is_whole), np.nan)
    series[is_whole] = function(motion.at(np.flatnonzero(is_whole)[:, None]))
    return GroupEmergence(
        measure=f"G-emergence of {name}",
        value=value,
        method=f"against {surrogates} surrogates with each agent shifted in time",
        result=replace(result, diagnostics=None),
        statistic=value,
        statistic_name=f"G-emergence of {name}",
        null=null,
        macro=pd.Series(series, name=name).rename_axis("frame"),
        mean=mean,
        null_means=null_means,
        data_notes=notes,
    )


@dataclass(frozen=True)
class _Encoding:
    """How a group or a surrogate becomes series: the macro, and then each agent's heading."""

    name: str
    macro: Callable[[Motion], Floats]
    agents: Sequence[str]
    axes: Floats  # (axis, coordinate): the directions along which the agents move at all.
    order: int

    def recording(self, stretches: Stretches) -> Recording:
        motion, lengths = stretches
        headings = self.axes @ motion.headings.transpose(1, 2, 0)
        values = np.vstack([self.macro(motion), *headings])
        means, scales = values.mean(axis=1), np.ones(len(values))
        values -= means[:, None]
        scales[0] = values[0].std()
        if not scales[0] > 1e-9 * abs(means[0]):
            raise DataError(
                f"The {self.name} never changes, and a constant can neither predict nor be "
                "predicted. Choose another ",
                Remedy("macro", function="macro"),
                ".",
            )
        values[0] /= scales[0]
        # Columns that share a name are one variable, which is a vector.
        names = pd.Index([self.name, *self.agents]).repeat([1] + [len(self.axes)] * len(headings))
        starts, zeros = lengths.cumsum() - lengths, 0 * lengths
        return Recording(
            values,
            names,
            scales,
            means,
            starts,
            lengths,
            zeros,
            zeros,
            pd.Index([0]),
            terms=Terms(),
        )

    def measure(self, stretches: Stretches) -> tuple[float, float]:
        """Eq. 4, and the macro's mean over the rows."""
        recording = self.recording(stretches)
        fit = Fit(Design(Lags(recording, 1), self.order, Terms()))
        macro, *agents = recording.variables.each()
        [links] = Restrictions(fit, Question([macro, *agents], [macro]), self.order).log_ratios
        autonomy, upward = links[0], links[1:]
        level = recording.values[0, recording.rows(self.order).position].mean()
        return float(autonomy * upward.mean()), recording.means[0] + recording.scales[0] * level


def _measure_surrogate(
    shifter: Shifter, encoding: _Encoding, rng: np.random.Generator
) -> tuple[float, float]:
    return encoding.measure(shifter.shifted(rng))


def _read(positions: Positions | Tracks) -> tuple[list[Floats], list[str], tuple[str, ...]]:
    """The trials, the agents' names, and any notes on how they were read."""
    if isinstance(positions, Tracks):
        return coordinate_trials(positions.positions), positions.agents, positions.notes
    if isinstance(positions, pd.DataFrame):
        raise DataError("Turn the table into tracks first, with trajectories.from_table(table).")
    trials = coordinate_trials(positions)
    return trials, [f"agent {number}" for number in range(trials[0].shape[1])], ()


def _checked_motion(trials: list[Floats], box: ArrayLike | None, fill: int, smooth: int) -> Motion:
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


def _rows(is_whole: Flags, order: int) -> Ints:
    """The frames that have every agent's step, as do the `order` frames before them."""
    frames = np.arange(len(is_whole))
    last_gap = np.maximum.accumulate(np.where(is_whole, 0, frames))  # No trial begins with a step.
    return np.flatnonzero(frames - last_gap > order)


def _order(
    order: int | str, is_whole: Flags, axes: int, motion: Motion, agents: Sequence[str]
) -> int:
    """The order to use, unless there are too few rows for it."""
    per_lag = 1 + len(agents) * axes

    def leaves(lags: int, rows_each: int) -> bool:
        regressors = lags * per_lag
        return regressors <= MAX_REGRESSORS and len(_rows(is_whole, lags)) > rows_each * regressors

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
        f"were just before, but there are {len(_rows(is_whole, order)):,}. "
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


def _axes(headings: Floats) -> Floats:
    """The directions along which agents move. Tracks in three dimensions may lie in one plane."""
    vectors = headings.reshape(-1, headings.shape[2])
    squares, directions = np.linalg.eigh(vectors.T @ vectors)
    return np.asarray(directions.T[squares >= COLLINEAR**2 * squares.max()])


def _refuse_fixed_headings(headings: Floats, agents: Sequence[str]) -> None:
    centred = (headings - headings.mean(axis=0)).transpose(1, 0, 2)
    is_fixed = np.linalg.eigvalsh(centred.mT @ centred / len(headings))[:, 0] < COLLINEAR**2
    if is_fixed.any():
        raise DataError(
            f"The heading of {listed(np.array(agents)[is_fixed])} doesn't vary in every direction, "
            "as when an agent stays still or keeps to a straight line. Leave out such agents."
        )


def _named_macro(
    macro: str | UserMacro, motion: Motion, agents: Sequence[str]
) -> tuple[str, Callable[[Motion], Floats]]:
    """The macro's name and function. The user's own is tried on `motion` first."""
    if not callable(macro):
        one_of("macro", macro, MACROS, " or a function")
        return macro, MACROS[macro]
    try:
        inspect.signature(macro).bind("positions", "velocities")
    except TypeError as error:
        raise DataError("macro must take two arguments: positions and velocities.") from error
    function = partial(_users_macro, macro)
    values = function(motion)
    mixed = np.random.default_rng(0).permutation(len(values))
    if abs(function(motion.at(mixed[:, None])) - values[mixed]).max() > 1e-6 * abs(values).max():
        raise DataError(
            "macro must work on each frame alone, since surrogates join frames that weren't "
            "neighbours. Don't smooth or difference in it: its second argument is the velocities."
        )
    name = getattr(macro, "__name__", "")
    return (name if name.isidentifier() and name not in agents else "macro"), function


def _users_macro(macro: UserMacro, motion: Motion) -> Floats:
    values = np.asarray(macro(motion.in_box().copy(), motion.velocities.copy()), dtype=float)
    if values.shape != (len(motion.positions),):
        raise DataError(
            f"macro must return one number for each of the {len(motion.positions):,} frames, not "
            f"an array of shape {values.shape}."
        )
    if not np.isfinite(values).all():
        raise DataError(
            "macro gave a value that is missing or infinite, though no agent was missing. Does it "
            "divide by the speed of an agent at rest?"
        )
    return values
