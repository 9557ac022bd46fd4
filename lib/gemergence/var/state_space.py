"""State-space G-causality: the restricted model derived from the full one (Barnett and Seth 2015).

Leaving a source out of an autoregression leaves a process with infinite memory. All that its
predictor lacks is the source's last few values. If P is their covariance given the past of the
other variables, and W their weights, the noise covariance rises from Σ to Σ + W P Wᵀ.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from gemergence.arrays import Floats, Ints
from gemergence.errors import DataError, Remedy
from gemergence.series.variables import Group
from gemergence.var.questions import Answer, Question, for_each
from gemergence.var.regression import EXACT, Fit
from gemergence.var.riccati import steady_error
from gemergence.var.stability import LARGEST_STABLE_ROOT, companion, spectral_radius
from gemergence.wording import drop, listed

ESTIMATORS = ("regression", "state-space")

# If the terms of W P Wᵀ outweigh their sum by more than this factor, rounding spoils it.
_MOST_CANCELLATION = 1e7
_BY_REGRESSION = Remedy("estimator", "regression")


class Filter(NamedTuple):
    """A Kalman filter: the best running guess at a source's lags, given the other variables.

    The lags are its hidden *state*. The other variables are its *observations*, in units that make
    their noises uncorrelated and of variance 1.
    """

    transition: Floats
    observation: Floats
    weights: Floats  # W: each variable's weights on the state.
    hidden: Floats  # P: the covariance of the state, given the whole past of the observations.
    noise_root: Floats  # The Cholesky factor of the other variables' noise, which whitens them.
    basis: Floats  # This takes the source's lags to the state.

    def lost(self) -> Floats:
        """W P Wᵀ: how much the covariance of the prediction errors rises without the source."""
        return np.asarray(self.weights @ self.hidden @ self.weights.mT)

    def gain(self) -> Floats:
        """How far the next state's estimate moves with each surprise in the observations."""
        seen = self.observation @ self.hidden
        surprise = seen @ self.observation.mT + np.eye(seen.shape[-2])
        return np.asarray(self.transition @ np.linalg.solve(surprise, seen).mT)


class Process(NamedTuple):
    """A stable autoregression, x(t) = Σₖ Aₖ x(t − k) + e(t).

    Its arrays may have a leading axis, which stacks several processes of one size.
    """

    coefficients: Floats  # [lag, target, source]
    noise: Floats  # The covariance of e.
    lag_errors: Floats | None = None  # Of a fit: E such that E Eᵀ = (XᵀX)⁻¹, a row for each lag.

    def others(self, group: Group) -> Ints:
        return np.delete(np.arange(self.noise.shape[-1]), group)

    def lags_of(self, group: Group) -> Ints:
        """Where the group's lags lie among those of all variables."""
        order, n, _ = self.coefficients.shape[-3:]
        return (n * np.arange(order)[:, None] + group).ravel()

    def weights(self, group: Group) -> Floats:
        """The weights of the group's lags, as [target, lag and member]."""
        chosen = self.coefficients[..., list(group)].swapaxes(-3, -2)
        return chosen.reshape(*chosen.shape[:-2], -1)

    def transition(self, group: Group) -> Floats:
        """The companion matrix: how the group's lags, by themselves, move on by a step."""
        return companion(self.coefficients[..., list(group), :][..., list(group)])

    def without(self, source: Group) -> Filter:
        """The Kalman filter that infers the source's lags from the past of the other variables."""
        m, others = len(source), self.others(source)
        arranged = np.r_[others, source]
        root = np.asarray(np.linalg.cholesky(self.noise[..., arranged[:, None], arranged]))
        weights, transition = self.weights(source), self.transition(source)
        # The part of the source's noise that the others share is observed, and so drops out.
        observation = np.asarray(np.linalg.solve(root[..., :-m, :-m], weights[..., others, :]))
        transition[..., :m, :] -= root[..., -m:, :-m] @ observation
        basis = np.eye(transition.shape[-1])
        shocks = basis[:, :m] @ root[..., -m:, -m:]
        if self.lag_errors is not None:
            # A smooth series' lags are nearly equal. Coordinates in which the fit finds them
            # uncorrelated, given the other lags, keep the equation well conditioned.
            basis = np.asarray(np.linalg.qr(self.lag_errors[..., self.lags_of(source), :].mT, "r"))
            inverse = np.linalg.inv(basis)
            transition, shocks = basis @ transition @ inverse, basis @ shocks
            weights, observation = weights @ inverse, observation @ inverse
        hidden = steady_error(transition, observation, shocks @ shocks.mT)
        kalman = Filter(transition, observation, weights, hidden, root[..., :-m, :-m], basis)
        gross = np.vecdot(abs(weights) @ abs(hidden), abs(weights))
        if not (gross < _MOST_CANCELLATION * np.linalg.diagonal(self.noise + kalman.lost())).all():
            raise DataError(
                "The model is too nearly deterministic for its Riccati equation to be solved, as "
                "happens with low-pass filtered series. Lower the order, or use ",
                _BY_REGRESSION,
                ".",
            )
        return kalman


def log_ratios(larger: Floats, smaller: Floats, targets: Ints) -> Floats:
    """The log ratio of two matrices' determinants, over each row of `targets`."""
    blocks = targets[:, :, None], targets[:, None, :]
    above, below = (np.linalg.slogdet(matrix[blocks]).logabsdet for matrix in (larger, smaller))
    return np.asarray(np.maximum(above - below, 0))


def causalities(process: Process, question: Question) -> Answer:
    """The state-space value and the chance floor of each link, for a fitted process."""
    values, floors = [], []
    for source in question.sources:
        kalman = process.without(source)
        restricted = process.noise + kalman.lost()
        values.append(for_each(question.targets, partial(log_ratios, restricted, process.noise)))
        # With no link, W is only sampling error. In the filter's coordinates its entries are
        # independent, so on average W P Wᵀ is the noise's variance times the trace of P.
        floors.append([len(target) * kalman.hidden.trace() for target in question.targets])
    return Answer(np.transpose(values), np.transpose(floors))


def fitted_process(fit: Fit) -> Process:
    """The process that `fit` describes, in its recording's scaled units, if it is a proper one."""
    if fit.design.lags.degree > 1:
        raise DataError(
            "State-space measures are derived from a linear model, so degree must be 1. ",
            _BY_REGRESSION,
            " takes powers.",
        )
    refuse_singular_noise(fit)
    n, coefficients = fit.recording.n_variables, fit.coefficients()
    if len(fit.columns) < fit.order * n:
        redundant = np.unique(np.delete(np.arange(fit.order * n), fit.columns) % n)
        raise DataError(
            f"Other lags determine those of {listed(fit.recording.names[redundant])} exactly, so "
            "no single model fits. Drop a variable that is a delayed copy or a sum of others."
        )
    lag_errors = fit.inverse_factor / fit.norms[:-n, None] / fit.recording.independent_share**0.5
    process = Process(coefficients, fit.noise_covariance(), lag_errors)
    if spectral_radius(coefficients) >= LARGEST_STABLE_ROOT:
        raise DataError(
            f"The fitted model is unstable: {_on_largest_root(process)} State-space and spectral "
            "measures need every root below 1; G-causality with ",
            _BY_REGRESSION,
            " doesn't.",
        )
    return process


def _on_largest_root(process: Process) -> str:
    roots = np.linalg.eigvals(companion(process.coefficients))
    root = roots[abs(roots).argmax()]
    frequency = abs(np.angle(root)) / (2 * np.pi)
    cause = "A series grows, drifts or wanders. Difference it or remove its trend."
    if frequency > 0.005:
        cause = (
            f"It is an oscillation that doesn't fade, at {frequency:.3g} cycles per sample, such "
            "as mains hum or a season. Give it as a covariate, or try a lower order."
        )
    return f"its largest root is {abs(root):.8g}. {cause}"


def refuse_singular_noise(fit: Fit) -> None:
    """Refuse a variable that has no noise of its own, beyond what earlier columns share."""
    own, whole = abs(fit.unexplained.diagonal()), np.sqrt(fit.residual_products.diagonal())
    if (noiseless := own < np.maximum(1e-7 * whole, EXACT)).any():
        raise DataError(
            f"{listed(fit.recording.names[noiseless])} has no noise of its own: the past and the "
            "other variables determine it, as they do a periodic stimulus or a running sum. This "
            "measure needs noise in every variable. ",
            drop(),
            ", or measure one link with ",
            _BY_REGRESSION,
            ".",
        )
