"""Agents' positions as a list of trials."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from gemergence.series.table import unmasked

#: A (time, agent, ...) array, or a list of them with one for each trial.
Positions: TypeAlias = ArrayLike | Sequence[ArrayLike]


def position_trials(positions: Positions) -> list[np.ndarray]:
    """Each trial's array, with NaN for a masked value. A list of arrays is a list of trials."""
    is_list = isinstance(positions, list | tuple) and len(positions) > 0
    if is_list and (hasattr(positions[0], "shape") or np.ndim(positions[0]) == 3):  # type: ignore[index]
        return [unmasked(trial) for trial in positions]  # type: ignore[union-attr]
    return [unmasked(positions)]  # type: ignore[arg-type]
