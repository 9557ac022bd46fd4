"""Dynamical dependence (Barnett and Seth 2023): what the micros' past adds to the macro's own."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import linalg

from gemergence.arrays import Floats, Ints
from gemergence.errors import DataError
from gemergence.measures.subjects import Estimate, Subject
from gemergence.results.result import Result
from gemergence.series.inputs import as_recording
from gemergence.series.macros import members, micro_groups
from gemergence.series.recording import Group, Recording, Terms
from gemergence.series.table import Data
from gemergence.var import refusals
from gemergence.var.analysis import Analysis
from gemergence.var.design import Design
from gemergence.var.lags import Lags

# A macro is linear if the micros leave less than this share of its change from step to step.
_ROUNDING = 0.01


def dynamical_dependence(
    data: Data,
    macro: Any,
    *,
    micros: Any = None,
    order: int | str = "auto",
    test: str | None = "robust",
    check: bool = True,
    estimator: str = "state-space",
) -> Result:
    """G-causality to `macro` from all its micros together. Zero means a law of its own.

    A macro that is a linear function of the micros, exactly or but for rounding, is treated as a
    projection of their autoregression. Any other macro is fitted together with them. As with
    G-causality, the value is twice the transfer entropy of Gaussian series. A small p-value
    speaks *against* emergence.

    Args:
        data: As for `granger`, like `order`, `test`, `check` and `estimator`.
        macro: A variable's name, or a list for a vector.
        micros: The variables that make up the system: all the others by default.
    """
    recording = as_recording(data)
    macros = recording.group(macro)
    recording = recording.select(macros + members(micro_groups(recording, macros, micros).values()))
    k, n = len(macros), recording.n_variables
    weights = _linear_components(recording, k)
    kept = tuple(np.delete(np.arange(n), k + replaceable(weights)).tolist())
    analysis = Analysis(recording.select(kept), order, 1, test)
    result = dependence(Estimate(analysis, check, estimator), tuple(range(k)))
    assert result.diagnostics is not None
    remarks = (_on_linearity(len(weights), k), *result.diagnostics.remarks)
    return replace(result, diagnostics=replace(result.diagnostics, remarks=remarks))


def dependence(subject: Subject, macros: Group) -> Result:
    """The dynamical dependence of some of a subject's variables on the rest."""
    micros = members(micro_groups(subject.recording, macros, None).values())
    return replace(subject.one_link(micros, macros, "dynamical dependence"), source="all micros")


def replaceable(weights: Floats) -> Ints:
    """One micro for each row of `weights`, such that the rows and the other micros span them all.

    Putting the macro in their place is only a change of basis, and leaves nothing collinear.
    """
    k, n = weights.shape
    if k >= n:
        raise DataError(
            "The macro holds all that the micros do, so its dynamical dependence is zero by "
            "construction. Use a macro with fewer components than there are micros."
        )
    return np.asarray(linalg.qr(weights, mode="r", pivoting=True)[1][:k] if k else [], dtype=int)


def _linear_components(recording: Recording, k: int) -> Floats:
    """The micros' weights in each linear combination of the first `k` variables that they fix."""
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
    negligible = _ROUNDING**2 * steps / 2 + (2 * refusals.COLLINEAR) ** 2 * level[macro, macro]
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
