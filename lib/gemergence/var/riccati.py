"""The steady state of a Kalman filter."""

import numpy as np
from scipy import linalg

from gemergence.arrays import Floats

# SciPy's QZ method takes minutes on a thousand states, where doubling takes seconds.
_MOST_STATES_FOR_QZ = 24
_MOST_DOUBLINGS = 64


def steady_error(transition: Floats, observation: Floats, state_noise: Floats) -> Floats:
    """The covariance of a state's error, given every earlier observation.

    With F the `transition`, C the `observation` matrix, Q the `state_noise` and unit observation
    noise, it solves P = F P Fᵀ − F P Cᵀ (C P Cᵀ + I)⁻¹ C P Fᵀ + Q. It is NaN if no solution
    can be found. Leading axes stack several equations.
    """
    try:
        if transition.ndim > 2 or len(transition) > _MOST_STATES_FOR_QZ:
            return _by_doubling(transition.mT, observation.mT @ observation, state_noise)
        return _by_scipy(transition, observation, state_noise)
    except ValueError:  # As LinAlgError is.
        return np.full_like(transition, np.nan)


def _by_scipy(transition: Floats, observation: Floats, state_noise: Floats) -> Floats:
    if not len(observation):
        return np.asarray(linalg.solve_discrete_lyapunov(transition, state_noise))
    # Only CᵀC matters, so there need be no more observations than states.
    reduced = np.asarray(np.linalg.qr(observation, mode="r"))
    unit = np.eye(len(reduced))
    return np.asarray(linalg.solve_discrete_are(transition.T, reduced.T, state_noise, unit))


def _by_doubling(step: Floats, information: Floats, error: Floats) -> Floats:
    """Each pass doubles the length of the past that the filter has seen."""
    unit = np.eye(step.shape[-1])
    for _ in range(_MOST_DOUBLINGS):
        both = np.concatenate([step, information], axis=-1)
        solved = np.linalg.solve(unit + information @ error, both)
        damped_step, damped_information = np.split(solved, 2, axis=-1)
        gained = step.mT @ error @ damped_step
        error = error + (gained + gained.mT) / 2
        if (abs(np.linalg.diagonal(gained)) <= 1e-13 * np.linalg.diagonal(error)).all():
            return error
        information = information + step @ damped_information @ step.mT
        step = step @ damped_step
    raise np.linalg.LinAlgError("The Riccati equation has no steady state.")
