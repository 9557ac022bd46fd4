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

VARIABLES = ("X1", "X2", "X3", "X4", "X5")
READINGS = ("printed", "moving-average")
MAX_STEPS = 100_000_000
MAX_ORDER = 100
MAX_FEEDBACK = 0.999  # At 1 the system has no stationary state.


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

    def respond(self, noise: np.ndarray) -> np.ndarray:
        """The variables that a (variable, ..., time) array of noise drives, starting from rest."""
        a, b, c, d = self.a, self.b, self.c, self.d
        x1, e2, e3, e4, e5 = noise
        x2 = a * _delayed(x1, 1) + (1 - a) * e2
        x3 = self._with_feedback((1 - b) * e3, b, e3)
        x4 = c * _delayed(x3, 1) + (1 - c) * e4
        x5 = self._with_feedback(d * _delayed(x1, 2) + d * e5, d, e5)
        return np.stack([x1, x2, x3, x4, x5])

    def _with_feedback(self, drive: np.ndarray, gain: float, noise: np.ndarray) -> np.ndarray:
        if self.reading == "moving-average":
            return drive + gain * _delayed(noise, 2)
        return lfilter([1], [1, 0, -gain], drive)


def _delayed(series: np.ndarray, lag: int) -> np.ndarray:
    delayed = np.roll(series, lag, axis=-1)
    delayed[..., :lag] = 0
    return delayed


def simulate(
    steps: int = 10_000, seed: int = 0, *, reading: str = "printed", **constants: float
) -> pd.DataFrame:
    """`steps` stationary samples of X1 to X5. `constants` replace any of a, b, c and d."""
    system = _System(reading, **constants)
    length = system.memory + whole_number("steps", steps, high=MAX_STEPS)
    noise = np.random.default_rng(whole_number("seed", seed, low=0)).standard_normal((length, 5))
    return pd.DataFrame(system.respond(noise.T).T[system.memory :], columns=list(VARIABLES))


def exact_values(order: int = 2, *, reading: str = "printed", **constants: float) -> pd.DataFrame:
    """What Eqs. 2 and 3 tend to with endless data at this `order`, as [target, source] in nats.

    Each variable at each lag is a weighted sum of independent shocks. Regressing one such vector
    of weights on others is therefore the regression in the population.
    """
    system = _System(reading, **constants)
    order = whole_number("order", order, high=MAX_ORDER)
    if system.a == 1 or system.c == 1 or system.d == 0:
        raise ValueError("With a = 1, c = 1 or d = 0 a variable has no noise, so no finite value.")
    shocks = np.zeros((5, 5, system.memory + order))
    shocks[..., 0] = np.eye(5)
    response = system.respond(shocks)
    weights = np.stack([_delayed(response, lag).reshape(5, -1) for lag in range(order + 1)])

    def error_variance(past: np.ndarray) -> np.ndarray:
        present, regressors = weights[0].T, np.concatenate(list(past)).T
        return np.sum((present - regressors @ np.linalg.lstsq(regressors, present)[0]) ** 2, axis=0)

    restricted = [error_variance(np.delete(weights[1:], source, axis=1)) for source in range(5)]
    return pd.DataFrame(
        np.log(restricted / error_variance(weights[1:])).T.round(12).clip(0) + 0.0,
        index=pd.Index(VARIABLES, name="target"),
        columns=pd.Index(VARIABLES, name="source"),
    )
