import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def chain(rng):
    """x drives y, y drives z, and z remembers itself."""
    values = rng.standard_normal((600, 3))
    for t in range(1, len(values)):
        values[t, 1:] += 0.5 * values[t - 1, :2]
        values[t, 2] += 0.4 * values[t - 1, 2]
    return pd.DataFrame(values, columns=["x", "y", "z"])


class Refit:
    """What goes beyond `gemergence.reference`, the slow way: trials, gaps, groups and the test."""

    def __init__(self, trials, order, degree=1, offsets=False, trend=False):
        trials = [np.asarray(trial, dtype=float) for trial in trials]
        pooled = np.concatenate(trials)
        mean, deviation = np.nanmean(pooled, axis=0), np.nanstd(pooled, axis=0)
        rows, self.current, self.trial = [], [], []
        for number, trial in enumerate(trials):
            z = (trial - mean) / deviation
            for t in range(order, len(z)):
                if np.isfinite(z[t - order : t + 1]).all():
                    past = z[t - order : t][::-1]
                    lags = np.concatenate([past**q for q in range(1, degree + 1)], axis=1)
                    intercepts = np.eye(len(trials))[number] if offsets else [1]
                    rows.append([*lags.ravel(), *intercepts, *[t] * trend])
                    self.current.append(z[t])
                    self.trial.append(number)
        self.regressors, self.current = np.array(rows), np.array(self.current)
        self.order, self.n, self.per_lag = order, pooled.shape[1], pooled.shape[1] * degree

    def split(self, sources, lags=None):
        columns = np.arange(self.regressors.shape[1])
        is_lag = columns < (lags or self.order) * self.per_lag
        tested = is_lag & np.isin(columns % self.n, sources)
        return self.regressors[:, tested], self.regressors[:, ~tested]

    @staticmethod
    def residuals(regressors, values):
        basis = np.linalg.qr(regressors)[0]
        return values - basis @ (basis.T @ values)

    def value(self, sources, targets):
        y = self.current[:, targets]
        full, restricted = (self.residuals(x, y) for x in (self.regressors, self.split(sources)[1]))
        return np.linalg.slogdet(restricted.T @ restricted)[1] - np.linalg.slogdet(full.T @ full)[1]

    def matrix(self):
        return np.array([[self.value([s], [t]) for s in range(self.n)] for t in range(self.n)])

    def score(self, sources, targets, lags=None):
        tested, others = self.split(sources, lags)
        e, u = self.residuals(others, self.current[:, targets]), self.residuals(others, tested)
        leverage = (np.linalg.qr(others)[0] ** 2).sum(axis=1)
        terms = np.array([np.kron(*pair) for pair in zip(e, u, strict=True)])
        total = terms.sum(axis=0)
        return total @ np.linalg.solve(terms.T @ (terms / (1 - leverage[:, None])), total)


@pytest.fixture(scope="session")
def refit():
    return Refit
