"""Dynamical dependence (Barnett and Seth 2023): what the micros' past adds to the macro's own."""

from dataclasses import replace

import numpy as np
from scipy import linalg

from gemergence.arrays import Floats, Ints
from gemergence.errors import DataError
from gemergence.measures.estimators import Options
from gemergence.measures.protocol import Traits, declared
from gemergence.measures.shared_text import documented
from gemergence.measures.systems import System, one_link
from gemergence.results.result import Result
from gemergence.series.inputs import as_recording
from gemergence.series.recording import Recording, Terms
from gemergence.series.table import Data
from gemergence.series.variables import Angles, Group, Micros, Names, joined
from gemergence.var import refusals
from gemergence.var.design import Design
from gemergence.var.lags import Lags
from gemergence.var.rank import COLLINEAR

# A macro counts as linear if the micros explain all but this share of its change from step to step.
_ROUNDING = 0.01


@declared(Traits())
@documented
def dynamical_dependence(
    data: Data,
    macro: Names,
    *,
    micros: Micros = None,
    order: int | str = "auto",
    test: str | None = "robust",
    check: bool = True,
    estimator: str = "state-space",
    surrogates: int = 99,
    seed: int = 0,
    covariates: Names = None,
    angles: Angles = None,
) -> Result[float]:
    """G-causality to `macro` from all its micros together. Zero means that it has a law of its own.

    ::

        value = ln(variance of the macro's error given its own past / the same given all pasts)

    Here *low* is emergent, and a small p-value speaks against emergence. A macro that is a linear
    function of the micros, exactly or but for rounding, is treated as a projection of their
    autoregression. Any other macro is fitted together with them.

    Parameters
    ----------
    $data
    $macro
    micros : list of names, optional
        The variables that make up the system. By default they are all the others.
    $order
    $test
    $check
    $any_estimator
    $surrogates
    $seed
    $covariates
    $angles

    Returns
    -------
    Result
        The value in nats, which for Gaussian series is twice the transfer entropy.

    $raises

    References
    ----------
    Barnett, L. and Seth, A. K. (2023). Dynamical independence: discovering emergent macroscopic
    processes in complex dynamical systems. *Physical Review E*, 108, 014304.

    Examples
    --------
    $imports
    >>> round(ge.dynamical_dependence(data, macro="X3").value, 2)  # Nothing else drives X3.
    0.0
    """
    recording = as_recording(data, covariates, angles)
    macros = recording.variables.group(macro)
    parts = recording.variables.named_micros(macros, micros)
    recording = recording.select(macros + joined(parts.values()))
    k, n = len(macros), recording.n_variables
    options = Options(order, 1, test, check, estimator, surrogates, seed)
    if not options.is_autoregression:  # The other estimators don't mind a macro that is redundant.
        return dependence_in(options.system(recording, tuple(range(k))), tuple(range(k)))
    weights = _linear_components(recording, k)
    kept = tuple(np.delete(np.arange(n), k + replaceable(weights)).tolist())
    result = dependence_in(options.system(recording.select(kept)), tuple(range(k)))
    assert result.diagnostics is not None
    remarks = (_on_linearity(len(weights), k), *result.diagnostics.remarks)
    return replace(result, diagnostics=replace(result.diagnostics, remarks=remarks))


def dependence_in(system: System, macro: Group) -> Result[float]:
    """The dynamical dependence of some of a system's variables on the rest."""
    micros = joined(system.variables.micros_of(macro))
    return replace(one_link(system, micros, macro, "dynamical dependence"), source="all micros")


def replaceable(weights: Floats) -> Ints:
    """Which micros to leave out, so that a linear macro with these `weights` can take their place.

    The macro and the remaining micros then hold all that the micros did, with nothing redundant.
    """
    k, n = weights.shape
    if k >= n:
        raise DataError(
            "The macro holds all that the micros do, so its dynamical dependence is zero by "
            "construction. Use a macro with fewer components than there are micros."
        )
    return np.asarray(linalg.qr(weights, mode="r", pivoting=True)[1][:k] if k else [], dtype=int)


def _linear_components(recording: Recording, k: int) -> Floats:
    """The parts of the macro that are linear in the micros, as a row of micros' weights for each.

    The macro is the first `k` variables. A part is any weighted sum of those.
    """
    macro, micro = slice(k), slice(k, recording.n_variables)
    for part in (macro, micro):
        alone = recording.select(tuple(range(part.stop)[part]))
        refusals.require_room(alone, 1, 1)
        refusals.refuse_collinear(alone, refusals.unexplained_shares(Lags(alone, 1)))

    level = Lags(recording, 1).same_time_products()
    weights = np.linalg.solve(level[micro, micro], level[micro, macro]).T
    unexplained = level[macro, macro] - weights @ level[micro, macro]
    change = np.hstack([-np.eye(k), np.eye(k)])
    steps = change @ Design(Lags(recording.select(tuple(range(k))), 1), 1, Terms()).gram @ change.T
    negligible = _ROUNDING**2 * steps / 2 + (2 * COLLINEAR) ** 2 * level[macro, macro]
    ratios, directions = linalg.eigh(unexplained, negligible)
    return np.asarray(directions.T[ratios < 1] @ weights)


def _on_linearity(linear: int, components: int) -> str:
    if linear == components:
        return "The macro is a linear function of the micros, so it is treated as a projection."
    if linear:
        return (
            f"{linear} of the macro's {components} dimensions is a projection of the micros. "
            "The rest is fitted together with them."
        )
    return (
        "The macro is not a linear function of the micros, so it is fitted together with them. "
        "Noise or coarse rounding in the macro alone then counts as dependence."
    )
