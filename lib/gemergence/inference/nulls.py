"""The null for a group of agents: the same agents, each shifted in time."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gemergence.arrays import Floats
from gemergence.errors import DataError
from gemergence.inference.resampling import draw_many, remeasured
from gemergence.measures.g_emergence import emergence
from gemergence.measures.protocol import Measure, repeating
from gemergence.measures.shared_text import documented
from gemergence.results.resampled import NullTest
from gemergence.series.positions import Positions, position_trials
from gemergence.series.table import unmasked

Series = Callable[[Floats], pd.DataFrame | ArrayLike]
Shifted = Callable[[Floats, np.random.Generator], pd.DataFrame]


@documented
def agent_null(
    positions: Positions,
    series: Series,
    measure: Measure = emergence,
    *,
    surrogates: int = 199,
    seed: int = 0,
    of: str = "value",
    **options: object,
) -> NullTest:
    """Compare a group with *surrogates*: copies whose agents move as before, but not together.

    Each surrogate shifts every agent round in time by its own random offset, and recomputes the
    macro. No lag reaches across the seam where an agent's end meets its beginning. The group and
    its surrogates are all measured as they are given, at one order.

    Parameters
    ----------
    positions : array or list of arrays
        A (time, agent, ...) array, or a list of them with one for each trial.
    series : callable
        Turns such an array into the DataFrame to measure, macro included. It is called on each
        stretch between seams, so it may difference or smooth.
    measure : callable
        `emergence`, `psi`, `dynamical_dependence`, or any measure with one value.
    surrogates : int
        How many to make. The smallest possible p-value is 1 / (surrogates + 1).
    $seed
    of : str
        The attribute of the result to compare, such as "mean_upward" or "delta".
    **options
        Passed to `measure`, such as ``macro="centre"`` and ``order=5``.

    Returns
    -------
    NullTest
        The group's value among the surrogates', with a p-value for each direction.

    $raises

    References
    ----------
    Lancaster, G., Iatsenko, D., Pidde, A., Ticcinelli, V. and Stefanovska, A. (2018). Surrogate
    data for hypothesis testing of physical systems. *Physics Reports*, 748, 1–60.

    Examples
    --------
    >>> from functools import partial
    >>> import numpy as np
    >>> import gemergence as ge
    >>> walkers = np.random.default_rng(0).normal(size=(500, 4, 2)).cumsum(axis=0)
    >>> series = partial(ge.trajectories.series, origin=(0, 0), difference=True)
    >>> ge.agent_null(walkers, series, macro="centre", surrogates=19).pvalue > 0.05
    True
    """
    trials, measure = position_trials(positions), partial(measure, **options)
    if any(trial.ndim < 2 or not 2 <= trial.shape[1] < len(trial) for trial in trials):
        raise DataError(
            "positions must be (time, agent, ...), with at least two agents and more times than "
            f"agents, not of shape {trials[0].shape}."
        )
    frames = [pd.DataFrame(series(trial)) for trial in trials]
    data = frames if len(frames) > 1 else frames[0]
    observed = measure(data)
    name, value, *_ = observed.quantity(of)
    if not isinstance(value, float):
        raise DataError("The null needs a measure with one value, such as emergence or causality.")
    again = repeating(measure, observed)
    if (
        observed.diagnostics
        and (prepared := observed.diagnostics.preparation)
        and prepared.changes_rows
    ):
        # Surrogates aren't prepared as the data was, so the data is measured as they are too.
        value = float(np.asarray(remeasured(again, data, of, "The data").value))
        name = f"{name} of the series as given"
    shifted = partial(_shifted_series, series, frames[0].columns, observed.order)
    draw = partial(_measure_surrogate, trials, shifted, again, of)
    return NullTest(
        measure=name,
        value=value,
        method=f"against {surrogates} surrogates with each agent shifted in time",
        result=observed,
        statistic=value,
        statistic_name=name,
        null=draw_many(draw, surrogates, seed, "surrogates"),
    )


def _measure_surrogate(
    trials: list[Floats], shifted: Shifted, measure: Measure, of: str, rng: np.random.Generator
) -> ArrayLike:
    frames = [shifted(trial, rng) for trial in trials]
    what = "A surrogate, which loses rows at each agent's seam,"
    return remeasured(measure, frames if len(frames) > 1 else frames[0], of, what).value


def _shifted_series(
    series: Series, columns: pd.Index, order: int, positions: Floats, rng: np.random.Generator
) -> pd.DataFrame:
    """The series of shifted agents, with a row of NaN at every seam."""
    seams = rng.integers(len(positions), size=(positions.shape[1],))
    shifted = np.empty_like(positions)
    for agent, seam in enumerate(seams):
        head, tail = np.split(positions[:, agent], [len(positions) - seam])
        shifted[seam:, agent], shifted[:seam, agent] = head, tail
    gap = np.full((1, len(columns)), np.nan)
    parts = [gap]
    for stretch in np.split(shifted, np.sort(seams)):
        if len(stretch) > order:
            made = series(stretch)
            values = made.to_numpy() if isinstance(made, pd.DataFrame) else unmasked(made)
            parts += [values.reshape(len(values), len(columns)), gap]
    return pd.DataFrame(np.concatenate(parts), columns=columns, copy=False)
