"""Ψ, Δ and Γ, the criteria for causal emergence of Rosas et al. (2020)."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Unpack

import numpy as np
import pandas as pd

from gemergence.arguments import one_of, whole_number
from gemergence.arrays import Floats
from gemergence.errors import DataError
from gemergence.measures.estimators import MODEL_FREE
from gemergence.measures.protocol import Traits, declared
from gemergence.measures.shared_text import documented
from gemergence.results.diagnostics import Diagnostics, warn_caller
from gemergence.results.fitted import Settings
from gemergence.results.psi import Psi
from gemergence.series.inputs import as_recording
from gemergence.series.recording import Recording, Terms
from gemergence.series.symbols import are_symbols
from gemergence.series.table import Data
from gemergence.series.variables import Angles, Group, Micros, Names, joined
from gemergence.series.wrapping import refuse_wrapped
from gemergence.var.diagnostics import on_trials, on_wandering
from gemergence.var.gaussian_information import informations, looks_gaussian, pair_products
from gemergence.var.lags import Lags
from gemergence.var.order import search_limit
from gemergence.var.stationarity import UnitRoots
from gemergence.var.trials import can_fit_offsets, fit_with_offsets_if_needed

_SPARE_ROWS = 10
_ORDER_FOR_OFFSETS = 3
_CHOICES = {
    "gaussian": "Nothing shows that the series aren't Gaussian, so only correlation was used.",
    "knn": "The series or their links are not Gaussian, so nearest neighbours were used.",
    "discrete": "Every series takes only a few values, so their combinations were counted.",
}


@declared(Traits(history="lag", has_test=False, chooses_estimator=True))
@documented
def psi(
    data: Data,
    macro: Names,
    *,
    lag: int = 1,
    micros: Micros = None,
    estimator: str = "auto",
    theiler: int = 0,
    check: bool = True,
    angles: Angles = None,
) -> Psi:
    """Ψ, Δ and Γ: whether a macro V says more about the future than its micros X do one by one.

    With I for mutual information, and a prime for `lag` samples later::

        Ψ = I(V; V′) − Σⱼ I(Xⱼ; V′)
        Δ = maxⱼ [I(V; Xⱼ′) − Σᵢ I(Xᵢ; Xⱼ′)]
        Γ = maxⱼ I(V; Xⱼ′)

    The macro may be any function of the micros at the same instant, linear or not. A true Ψ above 0
    is enough for causal emergence, but an estimate can get there by chance. `interval` and
    `agent_null` tell whether it did.

    Parameters
    ----------
    $data
    $macro
    lag : int
        How many samples ahead to look.
    micros : list or dict, optional
        By default every other variable is a micro. A list names them instead, with a list for each
        one that is a vector: ``[["x1", "y1"], ["x2", "y2"]]``.
    estimator : {"auto", "gaussian", "knn", "discrete"}
        How to estimate each mutual information: from correlation alone, from nearest neighbours,
        or by counting symbols. "auto" counts if every column has only a few values. Otherwise it is
        "gaussian", unless the data shows that to be wrong.
    $theiler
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
    one_of("estimator", estimator, ["auto", "gaussian", *MODEL_FREE])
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
    is_automatic, terms = estimator == "auto", recording.terms or Terms()
    if is_automatic and are_symbols(recording, 2 * max(sizes)):
        estimator = "discrete"
    if estimator != "discrete" and recording.terms is None:
        refuse_wrapped(recording)
        terms = Terms(offsets=_has_offsets(recording, tuple(range(len(macros)))))
    centred = (
        _from_trial_means(recording) if terms.offsets and estimator != "gaussian" else recording
    )
    if estimator == "auto":
        estimator = "gaussian" if looks_gaussian(centred, lag) else "knn"

    remarks = [_CHOICES[estimator]] if is_automatic else []
    diagnostics = _diagnose(recording, rows, terms, remarks, check and estimator != "discrete")
    settings = Settings(order=lag, n_obs=rows, estimator=estimator, diagnostics=diagnostics)
    if estimator == "gaussian":
        products = pair_products(recording, lag, terms.offsets)
        return criteria(informations(products, names, sizes), **settings)
    rows_of = _without_a_model(centred, names, sizes, lag, estimator, theiler)
    return Psi(
        to_macro=pd.Series(
            rows_of(slice(1))[0], pd.Index(names, name="earlier", tupleize_cols=False)
        ),
        rows_of=rows_of,
        **settings,
    )


def criteria(information: pd.DataFrame, **settings: Unpack[Settings]) -> Psi:
    """Ψ, Δ and Γ from the [later, earlier] mutual informations, in which the macro comes first."""
    settings.setdefault("estimator", "gaussian")
    return Psi(to_macro=information.iloc[0], rows_of=information.to_numpy().__getitem__, **settings)


def _without_a_model(
    recording: Recording, names: list[Hashable], sizes: list[int], lag: int, kind: str, theiler: int
) -> Callable[[slice], Floats]:
    """A function that estimates some rows of the [later, earlier] mutual informations."""
    from gemergence.information.pairs import Pairs  # The Gaussian estimator doesn't load this.

    edges = pairwise(accumulate(sizes, initial=0))
    groups = [tuple(range(first, end)) for first, end in edges]
    return Pairs(recording, names, groups, lag, kind, theiler).informations


def _from_trial_means(recording: Recording) -> Recording:
    """The recording with each trial measured from its own mean."""
    rows, values = recording.rows(0), recording.values.copy()
    trials = recording.trials[rows.stretch]
    for series in values:
        means = np.bincount(trials, series[rows.position]) / np.bincount(trials).clip(1)
        series[rows.position] -= means[trials]
    return replace(recording, values=values)


def _has_offsets(recording: Recording, macro: Group) -> bool:
    """Whether trials differ in offset. With too many variables to fit, the macro decides."""
    if recording.n_trials == 1:
        return False
    for judged in (recording, recording.select(macro)):
        order = search_limit(judged, 1, _ORDER_FOR_OFFSETS)
        if can_fit_offsets(judged, order):
            return fit_with_offsets_if_needed(Lags(judged, 1), order).fit.design.terms.offsets
    return False


def _diagnose(
    recording: Recording, rows: int, terms: Terms, choice: list[str], check: bool
) -> Diagnostics:
    given = recording.values.shape[1]
    remarks = [*choice, *recording.notes, f"{rows:,} pairs of rows were used, from {given:,} rows."]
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
    if wandering := list(on_wandering(recording, roots)):
        findings += wandering
    elif roots.is_possible:
        remarks.append("No series wanders (Dickey–Fuller p < 0.05).")
    pvalues = dict(zip(recording.names, roots.pvalues(False).tolist(), strict=True))
    return Diagnostics(rows, given, terms, tuple(remarks), tuple(findings), pvalues)
