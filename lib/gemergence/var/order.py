"""Choosing the number of lags, with every candidate read off one fit at the largest."""

import numpy as np

from gemergence.arrays import Floats
from gemergence.series.recording import Recording
from gemergence.series.variables import Group
from gemergence.var.refusals import has_room
from gemergence.var.regression import EXACT, Fit
from gemergence.var.significance import raos_f

CRITERIA = ("auto", "aic", "bic", "hq")
MAX_ORDER = 20
WHITE = 0.01  # Residuals count as white when their p-value is above this.
NEAR_LAGS = 2  # The test of whiteness looks at this many lags just beyond the order.

_ROWS_PER_REGRESSOR = 5  # The search tries no order that leaves fewer than this,
_ROWS_KEPT = 0.75  # or that can use a smaller share of the rows than this.


def search_limit(recording: Recording, degree: int, max_order: int = MAX_ORDER) -> int:
    """The largest order worth trying: one that keeps most rows, and several for each regressor."""
    least_rows = _ROWS_KEPT * recording.n_rows(0)
    for order in range(max_order, 1, -1):
        regressors = order * (degree * recording.n_variables + recording.n_covariates)
        enough = recording.n_rows(order) >= max(least_rows, _ROWS_PER_REGRESSOR * regressors)
        if enough and has_room(recording, order, degree):
            return order
    return 1


class Ladder:
    """The models of every order up to that of `fit`, all fitted to the same rows as it is.

    Entry k of each array belongs to order k. Residuals are called *white* if no earlier value
    helps to predict them.
    """

    def __init__(self, fit: Fit, targets: Group) -> None:
        self.fit = fit
        # A noiseless source, such as a stimulus, says nothing about the order.
        explained, unexplained = fit.explained, fit.unexplained
        if not fit.is_well_conditioned:
            noiseless = np.setdiff1d(fit.exact_variables(), targets)
            explained = np.delete(explained, noiseless, axis=1)
            unexplained = np.delete(unexplained, noiseless, axis=1)
        self.n_equations = explained.shape[1]
        self.n_regressors = fit.column_lags.searchsorted(np.arange(fit.order + 1), side="right")

        products, ends = [unexplained.T @ unexplained], self.n_regressors.tolist()
        for order in range(fit.order, 0, -1):
            gained = explained[ends[order - 1] : ends[order]]
            products.append(products[-1] + gained.T @ gained)
        residuals = np.array(products[::-1])
        self.deviations = np.sqrt(np.maximum(residuals.diagonal(axis1=1, axis2=2), EXACT**2))
        self.log_determinants = _log_determinants(residuals, self.deviations)
        if fit.design.terms.offsets:
            # A trial's own intercept biases each own-lag weight by about −1 / its length
            # (Nickell's bias), which would pass for a gain from every further lag.
            bias = fit.design.n_terms / fit.n_obs
            self.log_determinants += bias**2 * self.n_equations * np.arange(fit.order + 1)

    def best(self, criterion: str) -> int:
        """The order, never 0, that minimises AIC, BIC or HQ."""
        rows = self.fit.n_independent
        penalty = {"aic": 2.0, "bic": np.log(rows), "hq": 2 * np.log(np.log(rows))}[criterion]
        scores = self.log_determinants + penalty * self.n_equations * self.n_regressors / rows
        return int(scores[1 : self._highest_usable() + 1].argmin()) + 1

    def first_white(self, order: int, clustering: float) -> int:
        """The first order, from `order` up, whose residuals are white."""
        highest = self._highest_usable()
        while order < highest and self.whiteness(order, clustering) < WHITE:
            order += 1
        return order

    def whiteness(self, order: int, clustering: float = 1.0) -> float:
        """The p-value for no later lag helping, looking both just beyond `order` and far.

        `clustering` is the factor by which changing variance enlarges what lags gain by chance.
        """
        horizons = {min(order + NEAR_LAGS, self.fit.order), self.fit.order}
        pvalues = [self._no_gain(order, higher, clustering) for higher in horizons]
        return min(1.0, len(pvalues) * min(pvalues))

    def _no_gain(self, order: int, higher: int, clustering: float) -> float:
        """The p-value for the lags from `order` to `higher` helping no equation."""
        added = int(self.n_regressors[higher] - self.n_regressors[order])
        spare_rows = self.fit.n_independent - self.n_regressors[higher] - self.fit.design.n_terms
        gain = max(self.log_determinants[order] - self.log_determinants[higher], 0) / clustering
        return float(raos_f(gain, self.n_equations, added, spare_rows).pvalue) if added else 1.0

    def _highest_usable(self) -> int:
        """The highest order whose residuals are more than rounding error.

        With each further lag, a heavily smoothed series is predicted more nearly exactly.
        """
        smallest = self.deviations.min(axis=1)
        sunk = np.flatnonzero(smallest < 100 * EXACT)
        is_gradual = len(sunk) and sunk[0] > 2 and smallest[sunk[0] - 1] < 1e-5
        return int(sunk[0]) - 1 if is_gradual else self.fit.order


def _log_determinants(products: Floats, deviations: Floats) -> Floats:
    correlations = products / deviations[:, None] / deviations[:, :, None]
    ridge = 1e-12 * np.eye(deviations.shape[1])  # Without this, a singular matrix would give −∞.
    scales = 2 * np.log(deviations).sum(axis=1)
    return np.asarray(scales + np.linalg.slogdet(correlations + ridge).logabsdet)
