"""G-emergence of a moving group, with no origin to choose and a verdict from its null."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gemergence.arrays import Floats
from gemergence.errors import DataError, Remedy
from gemergence.inference.group_checks import (
    affordable_order,
    axes_of,
    checked_motion,
    refuse_fixed_headings,
    whole_rows,
)
from gemergence.inference.resampling import draw_many
from gemergence.inference.shifts import Shifter, Stretches
from gemergence.measures.g_emergence import emergence
from gemergence.measures.shared_text import documented
from gemergence.results.group import GroupEmergence
from gemergence.series.group_macros import UserMacro, named_macro
from gemergence.series.motion import Motion
from gemergence.series.positions import Positions, coordinate_trials
from gemergence.series.recording import Recording, Terms
from gemergence.trajectories import Tracks
from gemergence.var.design import Design
from gemergence.var.lags import Lags
from gemergence.var.questions import Question
from gemergence.var.regression import Fit
from gemergence.var.restrictions import Restrictions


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
    motion = checked_motion(trials, box, fill, smooth)
    is_whole = np.asarray(~np.isnan(motion.velocities).any(axis=(1, 2)))
    axes = axes_of(motion.headings[is_whole])
    order = affordable_order(order, is_whole, len(axes), motion, agents)
    rows = whole_rows(is_whole, order)
    trial_of_row = np.cumsum([len(trial) for trial in trials]).searchsorted(rows, side="right")
    shifter = Shifter(motion, rows, trial_of_row, order)

    group = shifter.unshifted()
    refuse_fixed_headings(group.motion.headings @ axes.T, agents)
    name, function = named_macro(macro, group.motion, agents)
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
        one_trial = zeros, zeros, pd.Index([0])  # With fixed terms too, all are fitted alike.
        return Recording(values, names, scales, means, starts, lengths, *one_trial, terms=Terms())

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
