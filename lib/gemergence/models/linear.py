"""Seth's Eq. 7: five variables whose causal links are known by construction.

    X1(t) = e1(t)
    X2(t) = a X1(t-1) + (1 - a) e2(t)
    X3(t) = b X3(t-2) + (1 - b) e3(t)
    X4(t) = c X3(t-1) + (1 - c) e4(t)
    X5(t) = d X1(t-2) + d X5(t-2) + d e5(t)

The noises e are independent and standard normal. The reading "printed" is this system. In
"moving-average", X3 and X5 feed back their own noise of two steps ago in place of their value.
"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from gemergence.arguments import number, one_of, whole_number
from gemergence.arrays import Floats
from gemergence.docstrings import filled_from

VARIABLES = ("X1", "X2", "X3", "X4", "X5")
READINGS = ("printed", "moving-average")
MAX_STEPS = 100_000_000
MAX_ORDER = 100
MAX_FEEDBACK = 0.999  # At 1 the system has no stationary state.

_PARAMETERS = {
    "system": """
reading : {"printed", "moving-average"}
    The equations as printed, or with X3 and X5 feeding back their noise in place of their value.
**constants : float
    New values for any of a, b and c (each 1/2) and d (1/3)."""
}


@dataclass(frozen=True)
class _System:
    reading: str
    a: float = 1 / 2
    b: float = 1 / 2
    c: float = 1 / 2
    d: float = 1 / 3

    def __post_init__(self) -> None:
        one_of("reading", self.reading, READINGS)
        number("a", self.a)
        number("b", self.b, -MAX_FEEDBACK, MAX_FEEDBACK)
        number("c", self.c)
        number("d", self.d, -MAX_FEEDBACK, MAX_FEEDBACK)

    @property
    def memory(self) -> int:
        """The steps after which a shock has faded below rounding error."""
        return 2 * math.ceil(math.log(1e-16) / math.log(max(abs(self.b), abs(self.d), 0.5)))

    def respond(self, noise: Floats) -> Floats:
        """The variables that a (variable, ..., time) array of noise drives, starting from rest."""
        a, b, c, d = self.a, self.b, self.c, self.d
        x1, e2, e3, e4, e5 = noise
        x2 = a * _delayed(x1, 1) + (1 - a) * e2
        x3 = self._with_feedback((1 - b) * e3, b, e3)
        x4 = c * _delayed(x3, 1) + (1 - c) * e4
        x5 = self._with_feedback(d * _delayed(x1, 2) + d * e5, d, e5)
        return np.stack([x1, x2, x3, x4, x5])

    def _with_feedback(self, drive: Floats, gain: float, noise: Floats) -> Floats:
        """The series x(t) = drive(t) + gain × x(t-2), or its moving-average form."""
        if self.reading == "moving-average":
            return drive + gain * _delayed(noise, 2)
        return lfilter([1], [1, 0, -gain], drive)


def _delayed(series: Floats, lag: int) -> Floats:
    delayed = np.roll(series, lag, axis=-1)
    delayed[..., :lag] = 0
    return delayed


@filled_from(_PARAMETERS)
def simulate(
    steps: int = 10_000, seed: int = 0, *, reading: str = "printed", **constants: float
) -> pd.DataFrame:
    """Run the system, after a start-up long enough to make it stationary.

    Parameters
    ----------
    steps : int
        How many samples to return.
    seed : int
        The same seed gives the same series.
    $system

    Returns
    -------
    pandas.DataFrame
        A row for each step, and the columns X1 to X5.

    References
    ----------
    Seth, A. K. (2010). Measuring autonomy and emergence via Granger causality. Artificial Life,
    16(2), 179-196. Eq. 7.

    Examples
    --------
    >>> from gemergence.models import linear
    >>> linear.simulate(steps=100).shape
    (100, 5)
    """
    system = _System(reading, **constants)
    length = system.memory + whole_number("steps", steps, high=MAX_STEPS)
    noise = np.random.default_rng(whole_number("seed", seed, low=0)).standard_normal((length, 5))
    return pd.DataFrame(system.respond(noise.T).T[system.memory :], columns=list(VARIABLES))


@filled_from(_PARAMETERS)
def exact_values(order: int = 2, *, reading: str = "printed", **constants: float) -> pd.DataFrame:
    """The G-causalities and G-autonomies (Eqs. 2 and 3) that endless data would give.

    Parameters
    ----------
    order : int
        How many past values of each variable the regressions use.
    $system

    Returns
    -------
    pandas.DataFrame
        In nats, with a row for each target and a column for each source. The diagonal is
        G-autonomy.

    Examples
    --------
    X1 explains half of the variance of X2, so its G-causality is ln 2.

    >>> from gemergence.models import linear
    >>> print(linear.exact_values().loc["X2", "X1"].round(4))
    0.6931
    """
    system = _System(reading, **constants)
    order = whole_number("order", order, high=MAX_ORDER)
    if system.a == 1 or system.c == 1 or system.d == 0:
        raise ValueError("With a = 1, c = 1 or d = 0 a variable has no noise, so no finite value.")
    # Each variable at each lag is a weighted sum of independent shocks. Regressing one such list of
    # weights on the others gives the same answer as regressing the variables with endless data.
    shocks = np.zeros((5, 5, system.memory + order))
    shocks[..., 0] = np.eye(5)
    response = system.respond(shocks)
    weights = np.stack([_delayed(response, lag).reshape(5, -1) for lag in range(order + 1)])

    def error_variance(past: Floats) -> Floats:
        present, regressors = weights[0].T, np.concatenate(list(past)).T
        return np.sum((present - regressors @ np.linalg.lstsq(regressors, present)[0]) ** 2, axis=0)

    restricted = [error_variance(np.delete(weights[1:], source, axis=1)) for source in range(5)]
    values = np.log(restricted / error_variance(weights[1:])).T
    return pd.DataFrame(
        np.abs(values.round(12)),  # Without this, rounding errors would stand where 0 should.
        index=pd.Index(VARIABLES, name="target"),
        columns=pd.Index(VARIABLES, name="source"),
    )
