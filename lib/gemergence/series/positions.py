"""Agents' positions as a list of trials."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from gemergence.arrays import Floats
from gemergence.errors import DataError
from gemergence.series.labelled import objects
from gemergence.series.table import unmasked

#: A (time, agent, ...) array, or a list of them with one for each trial.
Positions: TypeAlias = ArrayLike | Sequence[ArrayLike]


def position_trials(positions: Positions) -> list[np.ndarray]:
    """Each trial's array, with NaN for a masked value. A list of arrays is a list of trials."""
    is_list = isinstance(positions, list | tuple) and len(positions) > 0
    if is_list and (_has_axes(positions[0]) or np.ndim(positions[0]) == 3):  # type: ignore[index]
        return [_one_trial(trial) for trial in positions]  # type: ignore[union-attr]
    return [_one_trial(positions)]


def coordinate_trials(positions: Positions) -> list[Floats]:
    """Each trial's (time, agent, coordinate) array. Any other shape is refused."""
    trials = [np.asarray(trial, dtype=float) for trial in position_trials(positions)]
    if trials[0].ndim != 3:  # One array of several trials, or one trial as a list of frames.
        stacked = np.asarray(trials[0] if len(trials) == 1 else trials)
        trials = list(stacked) if stacked.ndim == 4 else [stacked]
    for trial in trials:
        if trial.ndim != 3 or trial.shape[2] > 3 or trial.shape[1:] != trials[0].shape[1:]:
            raise DataError(
                f"Positions must be (time, agent, coordinate), with up to 3 coordinates and the "
                f"same agents in every trial, not {trial.shape}"
            )
    return trials


def _has_axes(trial: object) -> bool:
    return hasattr(trial, "shape") or hasattr(trial, "dims")


def _one_trial(trial: object) -> np.ndarray:
    return objects.positions_of(trial) if hasattr(trial, "dims") else unmasked(trial)  # type: ignore[arg-type]
