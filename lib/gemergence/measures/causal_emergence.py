"""Ψ, Δ and Γ, the criteria for causal emergence of Rosas et al. (2020), for Gaussian series."""

from typing import Unpack

import pandas as pd

from gemergence.arguments import whole_number
from gemergence.errors import DataError
from gemergence.measures.protocol import Traits, declared
from gemergence.measures.shared_text import documented
from gemergence.results.diagnostics import Diagnostics, warn_caller
from gemergence.results.fitted import Settings
from gemergence.results.psi import Psi
from gemergence.series.inputs import as_recording
from gemergence.series.recording import Recording, Terms
from gemergence.series.table import Data
from gemergence.series.variables import Angles, Group, Micros, Names, joined
from gemergence.series.wrapping import refuse_wrapped
from gemergence.var.diagnostics import on_trials
from gemergence.var.gaussian_information import informations, pair_products
from gemergence.var.lags import Lags
from gemergence.var.order import search_limit
from gemergence.var.stationarity import UnitRoots
from gemergence.var.trials import can_fit_offsets, fit_with_offsets_if_needed
from gemergence.wording import listed

_SPARE_ROWS = 10
_ORDER_FOR_OFFSETS = 3


@declared(Traits(history="lag", has_test=False))
@documented
def psi(
    data: Data,
    macro: Names,
    *,
    lag: int = 1,
    micros: Micros = None,
    check: bool = True,
    angles: Angles = None,
) -> Psi:
    """Ψ, Δ and Γ: whether a macro V says more about the future than its micros X do one by one.

    With I for mutual information, and a prime for `lag` samples later::

        Ψ = I(V; V′) − Σⱼ I(Xⱼ; V′)
        Δ = maxⱼ [I(V; Xⱼ′) − Σᵢ I(Xᵢ; Xⱼ′)]
        Γ = maxⱼ I(V; Xⱼ′)

    Each mutual information is that of Gaussian variables, so only correlation counts. The macro
    may be any function of the micros at the same instant, linear or not.

    Parameters
    ----------
    $data
    $macro
    lag : int
        How many samples ahead to look.
    micros : list or dict, optional
        By default every other variable is a micro. A list names them instead, with a list for each
        one that is a vector: ``[["x1", "y1"], ["x2", "y2"]]``.
    $check
    $angles

    Returns
    -------
    Psi
        Ψ as its `value`, with `delta`, `gamma` and every mutual information.

    $raises

    References
    ----------
    Rosas, F. E., Mediano, P. A. M., Jensen, H. J., Seth, A. K., Barrett, A. B., Carhart-Harris,
    R. L. and Bor, D. (2020). Reconciling emergences: an information-theoretic approach to identify
    causal emergence in multivariate data. *PLOS Computational Biology*, 16(12), e1008289.

    Examples
    --------
    $imports
    >>> result = ge.psi(data.assign(M=data.sum(axis="columns")), macro="M")
    >>> result.value < 0  # The parts say more about the future of their sum than it does.
    True
    """
    recording = as_recording(data, angles=angles)
    if recording.terms is None:
        refuse_wrapped(recording)
    macros = recording.variables.group(macro)
    parts = recording.variables.named_micros(macros, micros)
    sizes = [len(group) for group in (macros, *parts.values())]
    names = [recording.variables.label(macros), *parts]
    recording = recording.select(macros + joined(parts.values()))

    lag = whole_number("lag", lag)
    rows, needed = recording.n_rows(lag), 2 * max(sizes) + _SPARE_ROWS
    if rows < needed:
        raise DataError(
            f"Only {rows} pairs of rows are {lag} apart with no gap between, and at least {needed} "
            "are needed. Use a shorter lag or more data."
        )
    terms = recording.terms or Terms(offsets=_has_offsets(recording, tuple(range(len(macros)))))
    information = informations(pair_products(recording, lag, terms.offsets), names, sizes)
    diagnostics = _diagnose(recording, rows, terms, check)
    return criteria(information, order=lag, n_obs=rows, diagnostics=diagnostics)


def criteria(information: pd.DataFrame, **settings: Unpack[Settings]) -> Psi:
    """Ψ, Δ and Γ from the [later, earlier] mutual informations, in which the macro comes first."""
    from_macro, from_micros = information.to_numpy()[:, 0], information.to_numpy()[:, 1:]
    excess = from_macro - from_micros.sum(axis=1)
    micros = information.index[1:].rename("target")
    return Psi(
        value=float(excess[0]),
        deltas=pd.Series(excess[1:], micros),
        gammas=pd.Series(from_macro[1:], micros),
        information=information,
        **settings,
    )


def _has_offsets(recording: Recording, macro: Group) -> bool:
    """Whether trials differ in offset. With too many variables to fit, the macro decides."""
    if recording.n_trials == 1:
        return False
    for judged in (recording, recording.select(macro)):
        order = search_limit(judged, 1, _ORDER_FOR_OFFSETS)
        if can_fit_offsets(judged, order):
            return fit_with_offsets_if_needed(Lags(judged, 1), order).fit.design.terms.offsets
    return False


def _diagnose(recording: Recording, rows: int, terms: Terms, check: bool) -> Diagnostics:
    given = recording.values.shape[1]
    remarks = [f"{rows:,} pairs of rows were used, from {given:,} rows."]
    if terms.offsets:
        remarks.append(
            "The trials differ in offset, so each is measured from its own mean. In trials not "
            "much longer than the series' memory, that lowers every term."
        )
    if not check:
        return Diagnostics(rows, given, terms, tuple(remarks))
    findings = list(on_trials(recording)) if recording.n_trials > 1 else []
    for finding in findings:
        warn_caller(finding)
    roots = UnitRoots(recording)
    if (suspects := roots.suspects(False) | roots.trending).any():
        findings.append(
            f"{listed(recording.names[suspects])} may not be stationary. A series that wanders or "
            "has a trend tells much of its own future for that reason alone."
        )
    elif roots.is_possible:
        remarks.append("No series wanders (Dickey–Fuller p < 0.05).")
    pvalues = dict(zip(recording.names, roots.pvalues(False).tolist(), strict=True))
    return Diagnostics(rows, given, terms, tuple(remarks), tuple(findings), pvalues)
