"""seaborn's strips of dots, made to come out the same in every run."""

from typing import Any

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes


def draw_strips(ax: Axes, **options: Any) -> None:
    """Call `seaborn.stripplot` with a fixed jitter, which it takes from NumPy's global state."""
    state = np.random.get_state()  # noqa: NPY002
    np.random.seed(0)  # noqa: NPY002
    try:
        sns.stripplot(ax=ax, **{"size": 3.5, "alpha": 0.7, "jitter": 0.25} | options)
    finally:
        np.random.set_state(state)  # noqa: NPY002
