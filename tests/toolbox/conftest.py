import numpy as np
import pandas as pd
import pytest

import gemergence as ge
from gemergence.var.stability import spectral_radius


@pytest.fixture(scope="session")
def random_model():
    """Make a dense, stable model with correlated noise."""

    def make(seed, n=3, order=2, radius=0.8):
        rng = np.random.default_rng(seed)
        coefficients = rng.standard_normal((order, n, n))
        shrink = radius / spectral_radius(coefficients)
        coefficients *= shrink ** np.arange(1, order + 1)[:, None, None]
        mixing = np.eye(n) + 0.3 * rng.standard_normal((n, n))
        return ge.Autoregression(coefficients, mixing @ mixing.T + 0.1 * np.eye(n))

    return make


@pytest.fixture(scope="session")
def equation_7():
    """Seth's Eq. 7 as an autoregression."""
    first, second = np.zeros((2, 5, 5))
    first[1, 0] = first[3, 2] = second[2, 2] = 1 / 2
    second[4, 0] = second[4, 4] = 1 / 3
    variances = [1, 1 / 4, 1 / 4, 1 / 4, 1 / 9]
    return ge.Autoregression([first, second], variances, ["X1", "X2", "X3", "X4", "X5"])


@pytest.fixture(scope="session")
def with_mean():
    """Turn (time, agent) into a table of the agents and their mean, `M`."""

    def series(agents):
        return pd.DataFrame(np.asarray(agents)).assign(M=np.mean(np.asarray(agents), axis=1))

    return series
