"""Ψ, Δ and Γ, the criteria for causal emergence of Rosas et al. (2020), for Gaussian series."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from gemergence.arguments import whole_number
from gemergence.arrays import Floats, Ints
from gemergence.errors import DataError
from gemergence.results.result import Fitted
from gemergence.series.inputs import as_recording
from gemergence.series.macros import members, micro_groups
from gemergence.series.recording import Group, Recording, Terms
from gemergence.series.table import Data
from gemergence.var import refusals
from gemergence.var.design import Design
from gemergence.var.diagnostics import Diagnostics, on_trials, warn_caller
from gemergence.var.lags import Lags
from gemergence.var.order import search_limit
from gemergence.var.regression import Fit
from gemergence.var.stationarity import UnitRoots
from gemergence.var.trials import offsets_pvalue
from gemergence.wording import listed

_SPARE_ROWS = 10
_CERTAIN = 1e-12  # A share of variance this small is only rounding.
_ORDER_FOR_OFFSETS = 3
_OFFSETS_FOUND = 0.01


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Psi(Fitted):
    """Ψ (`value`), Δ and Γ in nats, with the mutual informations behind them.

    `information` is [later, earlier], with the macro first and then each micro. `order` is the lag.
    """

    information: pd.DataFrame
    measure: str = "Ψ"
    can_be_negative: ClassVar = ("value", "delta", "deltas")
    largest_of: ClassVar = {"delta": "deltas", "gamma": "gammas"}

    @property
    def value(self) -> float:
        """What the macro tells of its own future, less all that the micros tell one by one."""
        return float(self._excess[0])

    @property
    def delta(self) -> float:
        """The same for a micro's future, at its highest. Above 0, there is downward causation."""
        return float(self.deltas.max())

    @property
    def gamma(self) -> float:
        """The most that the macro tells of a micro's future. At 0 with Ψ > 0, it is decoupled."""
        return float(self.gammas.max())

    @property
    def deltas(self) -> pd.Series:
        """Each micro's term of Δ."""
        return pd.Series(self._excess[1:], self.information.index[1:].rename("target"))

    @property
    def gammas(self) -> pd.Series:
        """Each micro's term of Γ."""
        return pd.Series(self.information.to_numpy()[1:, 0], self.deltas.index)

    @property
    def from_macro(self) -> float:
        """The first term of Ψ."""
        return float(self.information.iloc[0, 0])

    @property
    def from_micros(self) -> float:
        """The sum that Ψ takes away. It counts what micros share once for each of them."""
        return self.from_macro - self.value

    @property
    def _excess(self) -> Floats:
        information = self.information.to_numpy()
        return np.asarray(information[:, 0] - information[:, 1:].sum(axis=1))

    def to_frame(self) -> pd.DataFrame:
        """A tidy table of Ψ, its two terms, Δ and Γ."""
        values = {
            "Ψ": self.value,
            "from the macro": self.from_macro,
            "from the micros": self.from_micros,
            "Δ": self.delta,
            "Γ": self.gamma,
        }
        frame = pd.Series(values, name="value").rename_axis("measure").reset_index()
        return frame.assign(lag=self.order, n_obs=self.n_obs)

    def summary(self) -> dict[str, Any]:
        """The columns that stand for this result in a table of many."""
        rest = {name: getattr(self, name) for name in ("delta", "gamma", "order", "n_obs")}
        return {"value": [self.value], **rest}

    def plot(self, ax: Any = None) -> Any:
        """Draw what the macro tells of its own future beside what the micros do, stacked."""
        from gemergence.plots.toolbox import psi_terms

        title = f"Ψ = {self.value:.3g}, Δ = {self.delta:.3g}, Γ = {self.gamma:.3g}"
        return psi_terms(self.information.iloc[0], title, ax)

    def _heading(self) -> str:
        macro, *micros = self.information.index
        settings = self._settings().replace("order", "lag", 1)
        return f"Causal emergence of {macro} from {len(micros)} micros, in nats ({settings})"

    def _tables(self) -> dict[str, pd.DataFrame]:
        shown = self.to_frame().set_index("measure").rename_axis(None)[["value"]]
        return {"Ψ = from the macro − from the micros": shown}

    def _notes(self) -> tuple[str, ...]:
        reading = (
            "Ψ > 0 is enough for causal emergence, but not needed: micros that carry the same "
            "information push it below 0."
        )
        return (reading, *super()._notes())


def psi(data: Data, macro: Any, *, lag: int = 1, micros: Any = None, check: bool = True) -> Psi:
    """Ψ, Δ and Γ of a macro V and its micros X, with a prime marking `lag` samples later::

        Ψ = I(V; V′) − Σⱼ I(Xⱼ; V′)
        Δ = maxⱼ [I(V; Xⱼ′) − Σᵢ I(Xᵢ; Xⱼ′)]
        Γ = maxⱼ I(V; Xⱼ′)

    Each mutual information is that of Gaussian variables, so only correlation counts. The macro
    may be any function of the micros at the same instant, linear or not.

    Args:
        data: As for `granger`, like `check`.
        macro: A variable's name, or a list for a vector.
        lag: How many samples ahead to look.
        micros: By default every other variable is a micro. A list names them instead, with a list
            for each one that is a vector: `[["x1", "y1"], ["x2", "y2"]]`.
    """
    recording = as_recording(data)
    macros = recording.group(macro)
    parts = micro_groups(recording, macros, micros)
    sizes = [len(group) for group in (macros, *parts.values())]
    names = [recording.label(macros), *parts]
    recording = recording.select(macros + members(parts.values()))

    whole_number("lag", lag)
    rows, needed = recording.n_rows(lag), 2 * max(sizes) + _SPARE_ROWS
    if rows < needed:
        raise DataError(
            f"Only {rows} pairs of rows are {lag} apart with no gap between, and at least {needed} "
            "are needed. Use a shorter lag or more data."
        )
    terms = recording.terms or Terms(offsets=_has_offsets(recording, sizes[0]))
    return Psi(
        information=informations(_pair_products(recording, lag, terms.offsets), names, sizes),
        order=int(lag),
        n_obs=rows,
        diagnostics=_diagnose(recording, rows, terms, check),
    )


def informations(covariance: Floats, names: list[Hashable], sizes: list[int]) -> pd.DataFrame:
    """The [later, earlier] mutual informations of consecutive groups of variables.

    `covariance` is that of every variable at the earlier time, and then at the later one.
    """
    n, starts = sum(sizes), np.cumsum(sizes) - sizes
    labels = pd.Index(names, tupleize_cols=False)
    # Groups of one size are handled together.
    kinds = [np.flatnonzero(np.equal(sizes, size)) for size in set(sizes)]
    places = [starts[kind, None] + np.arange(sizes[kind[0]]) for kind in kinds]
    unexplained = np.empty((len(sizes), len(sizes)))
    for later, rows in zip(kinds, places, strict=True):
        left = _whitening(covariance, n + rows, labels[later])[:, None]
        for earlier, columns in zip(kinds, places, strict=True):
            right = _whitening(covariance, columns, labels[earlier]).swapaxes(-1, -2)
            across = covariance[n + rows[:, None, :, None], columns[:, None, :]]
            correlations = left @ across @ right
            left_over = np.eye(rows.shape[1]) - correlations @ correlations.swapaxes(-1, -2)
            spectrum = np.linalg.eigvalsh(left_over)
            unexplained[np.ix_(later, earlier)] = np.where(spectrum < _CERTAIN, 0, spectrum).prod(
                -1
            )
    if not unexplained.all():
        target, source = np.argwhere(unexplained == 0)[0]
        raise DataError(
            f"{listed([labels[target]])} is deterministic: the past of {listed([labels[source]])} "
            "predicts it exactly, so their mutual information is infinite. Drop one of them."
        )
    values = np.maximum(-np.log(unexplained) / 2, 0)
    return pd.DataFrame(values, labels.rename("later"), labels.rename("earlier"))


def _whitening(covariance: Floats, groups: Ints, labels: pd.Index) -> Floats:
    """For each row of `groups`, a matrix that makes its variables uncorrelated, of variance 1."""
    variances, directions = np.linalg.eigh(covariance[groups[:, :, None], groups[:, None, :]])
    least = np.maximum(refusals.COLLINEAR**2 * variances[:, -1], _CERTAIN)
    if (degenerate := variances[:, 0] < least).any():
        cause = "has collinear components, or one that is" if groups.shape[1] > 1 else "is"
        raise DataError(
            f"{listed(labels[degenerate])} {cause} constant within each trial or but for its "
            "ends. Drop what is redundant."
        )
    return np.asarray(directions.swapaxes(-1, -2) / np.sqrt(variances)[..., None])


def _pair_products(recording: Recording, lag: int, offsets: bool) -> Floats:
    """The covariance of the variables with themselves `lag` later, in units of their deviations."""
    values, width = recording.values, 2 * recording.n_variables
    intercepts = recording.trials * offsets
    counts = np.bincount(intercepts, np.maximum(recording.lengths - lag, 0))
    products, sums = np.zeros((width, width)), np.zeros((width, len(counts)))
    for rows in recording.chunks(lag, width):
        pairs = np.concatenate([values.take(rows.position - back, axis=1) for back in (lag, 0)])
        products += pairs @ pairs.T
        used, firsts = np.unique(intercepts[rows.stretch], return_index=True)
        sums[:, used] += np.add.reduceat(pairs, firsts, axis=1)
    norms = np.tile(np.sqrt(np.vecdot(values, values)), 2)
    return (products - sums / np.maximum(counts, 1) @ sums.T) / np.outer(norms, norms)


def _has_offsets(recording: Recording, macros: int) -> bool:
    """Whether trials differ in offset, judged as elsewhere, or on the macro if that won't fit."""
    if recording.n_trials == 1:
        return False
    macro: Group = tuple(range(macros))
    for judged in (recording, recording.select(macro)):
        lags, order = Lags(judged, 1), search_limit(judged, 1, _ORDER_FOR_OFFSETS)
        n_trials = len(np.unique(judged.trials[judged.lengths > order]))
        if n_trials > 1 and refusals.has_room(judged, order, 1, n_trials):
            fits = [Fit(Design(lags, order, terms)) for terms in (Terms(), Terms(offsets=True))]
            return offsets_pvalue(*fits) < _OFFSETS_FOUND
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
        remarks.append("Every series is stationary (Dickey–Fuller p < 0.05).")
    pvalues = dict(zip(recording.names, roots.pvalues(False).tolist(), strict=True))
    return Diagnostics(rows, given, terms, tuple(remarks), tuple(findings), pvalues)
