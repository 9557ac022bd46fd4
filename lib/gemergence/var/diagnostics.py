"""What a reader should know about a fit before trusting it, in plain words."""

import inspect
import warnings
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from gemergence.arrays import Floats
from gemergence.errors import UnreliableResultWarning
from gemergence.series.recording import Recording, Terms
from gemergence.var import trials
from gemergence.var.analysis import Analysis
from gemergence.var.design import Design
from gemergence.var.filtering import low_passed_variables
from gemergence.var.order import NEAR_LAGS, WHITE, Ladder
from gemergence.var.refusals import has_room
from gemergence.var.regression import Fit
from gemergence.wording import are, listed

LARGEST_STABLE_ROOT = 1 - 1e-9
_NEARLY_LINEAR = 0.01
_LONG_MEMORY = 15  # Lags.


@dataclass(frozen=True)
class Diagnostics:
    """Checks on a fit. With `check=False`, only the rows used and what was fitted are told."""

    rows_used: int
    rows_given: int
    terms: Terms = field(default_factory=Terms)
    remarks: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()  # Reasons not to trust the result.
    unit_root_pvalues: dict[Hashable, float] | None = None  # Small means stationary.
    whiteness_pvalue: float | None = None  # Small means that more lags would help.
    spectral_radius: float | None = None  # Below 1 means stable.

    @property
    def notes(self) -> tuple[str, ...]:
        """Every sentence, warnings first."""
        return tuple(f"Warning: {warning}" for warning in self.warnings) + self.remarks

    def __repr__(self) -> str:
        return "\n".join(self.notes)


def diagnose(analysis: Analysis, check: bool) -> Diagnostics:
    """Describe the fit and, if `check`, examine it. Grave findings also go to `warnings.warn`."""
    recording, fit = analysis.recording, analysis.fit
    basics = fit.n_obs, recording.values.shape[1], fit.design.terms
    remarks = list(_what_was_fitted(analysis))
    if not check:
        return Diagnostics(*basics, tuple(remarks))

    grave = list(_grave_findings(analysis))
    for finding in grave:
        warn_caller(finding)
    pvalues = analysis.unit_roots.pvalues(fit.design.terms.trend)
    whiteness = _whiteness(analysis)
    radius = spectral_radius(analysis.linear(fit).coefficients())
    checks = [_on_stationarity(analysis), _on_whiteness(analysis, whiteness), _on_stability(radius)]
    remarks += [sentence for passed, sentence in checks if passed]
    cautions = [sentence for passed, sentence in checks if not passed]
    return Diagnostics(
        *basics,
        tuple(remarks),
        (*grave, *cautions, *_on_size(analysis)),
        dict(zip(recording.names.tolist(), pvalues.tolist(), strict=True)),
        whiteness,
        radius,
    )


def companion(coefficients: Floats) -> Floats:
    """The matrix that moves all lags on by a step, given [lag, target, source] coefficients."""
    order, n, _ = coefficients.shape
    matrix = np.eye(order * n, k=-n)
    matrix[:n] = coefficients.transpose(1, 0, 2).reshape(n, -1)
    return matrix


def spectral_radius(coefficients: Floats) -> float:
    """The largest root of an autoregression with these [lag, target, source] coefficients."""
    return float(abs(np.linalg.eigvals(companion(coefficients))).max())


def warn_caller(message: str) -> None:
    """Warn, pointing at the first line outside this package."""
    package, frame, level = str(Path(__file__).parents[1]), inspect.currentframe(), 1
    while frame is not None and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, UnreliableResultWarning, stacklevel=level)


def _what_was_fitted(analysis: Analysis) -> Iterator[str]:
    recording, fit = analysis.recording, analysis.fit
    given = recording.values.shape[1]
    gaps = given - recording.n_rows(0)
    yield (
        f"{fit.n_obs:,} of {given:,} rows were used"
        + (f", in {recording.n_trials:,} trials" if recording.n_trials > 1 else "")
        + (f"; values are missing in {gaps:,}, and no lag reaches across a gap." if gaps else ".")
    )
    if analysis.searched_to == 1:
        yield "The order is 1 because there are too few rows to try any higher."
    elif analysis.searched_to:
        yield f"The order was chosen from 1 to {analysis.searched_to}."
    if recording.independent_share < 1:
        yield "The mean over trials has been removed, so the tests count one trial fewer."
    if fit.design.terms.offsets:
        yield "The trials differ in offset, so each has its own intercept."
    if fit.design.terms.trend and recording.terms is None:
        names = listed(recording.names[analysis.unit_roots.trending])
        yield f"A linear trend was found in {names}, and fitted in every equation."
    tested = analysis.test_fit
    if tested.design.terms.offsets and not fit.design.terms.offsets:
        yield "The trials may differ slightly in offset, so the tests allow for that."
    if tested.order > fit.order:
        names = listed(recording.names[analysis.unit_roots.suspects(fit.design.terms.trend)])
        trend = " and a trend" if tested.design.terms.trend != fit.design.terms.trend else ""
        yield (
            f"A unit root can't be ruled out in {names}, so the tests add one untested lag "
            f"(Toda–Yamamoto){trend}. The values don't."
        )
    if analysis.test == "robust" and analysis.rare_events.any():
        names = are(recording.names[analysis.rare_events])
        yield f"{names} mostly at one value: as a target, it must pass the F-test as well."


def _grave_findings(analysis: Analysis) -> Iterator[str]:
    recording, names = analysis.recording, analysis.recording.names
    if analysis.macro:
        share = analysis.unexplained_shares[list(analysis.macro)].min()
        if share < _NEARLY_LINEAR:
            yield (
                f"The macro is nearly a linear function of the micros: they leave only {share:.2%} "
                "of its deviation, which may be mere rounding. G-emergence is then near zero by "
                "construction; gemergence.psi and gemergence.dynamical_dependence suit such macros."
            )
    if smooth := sorted({*low_passed_variables(recording).tolist()} & {*analysis.targets}):
        yield (
            f"{are(names[smooth])} low-pass filtered or very smooth. No order "
            "describes such a series, and independent ones often look linked, so the p-values "
            "can't be trusted. Use the unfiltered data, or downsample to twice the cut-off."
        )
    if recording.n_trials > 1:
        yield from on_trials(recording)


def on_trials(recording: Recording) -> Iterator[str]:
    """A sentence for each copied trial, flat channel or shared response."""
    names, trial_names = recording.names, recording.trial_names
    copies, flat = trials.copies_and_flat_channels(recording)
    if copies:
        sets = "; ".join(listed(trial_names[same]) for same in copies[:8])
        more = f"; and {len(copies) - 8} more sets" if len(copies) > 8 else ""
        yield f"These trials are identical, so they count twice: {sets}{more}. Drop the copies."
    for variable, where in flat.items():
        yield (
            f"{listed([names[variable]])} is flat in trial{'s' * (len(where) > 1)} "
            f"{listed(trial_names[where])}. If it was not recorded there, mark it as NaN."
        )
    if len(evoked := trials.evoked_variables(recording)):
        yield (
            f"The trials share a time course in {listed(names[evoked])}, such as an evoked "
            "response, which makes independent variables look linked. Remove the mean over "
            "trials with gemergence.trajectories.remove_evoked(data)."
        )


def _whiteness(analysis: Analysis) -> float | None:
    ladder, fit = analysis.linear_ladder, analysis.fit
    if ladder is None or ladder.fit.order <= fit.order:
        higher = fit.order + NEAR_LAGS
        if not has_room(analysis.recording, higher, 1, fit.design.n_terms):
            return None
        design = Design(analysis.lags.linear(), higher, fit.design.terms)
        ladder = Ladder(Fit(design), analysis.targets)
    return ladder.whiteness(fit.order)


def _on_stationarity(analysis: Analysis) -> tuple[bool, str]:
    names, roots = analysis.recording.names, analysis.unit_roots
    trend = analysis.fit.design.terms.trend
    if not roots.is_possible:
        return False, "There are too few rows to test for stationarity."
    if not trend and roots.trending.any():
        return False, (
            f"A linear trend in {listed(names[roots.trending])} was not fitted. Shared "
            "trends make independent series look linked; the default test fits them."
        )
    if (suspects := roots.suspects(trend)).any():
        allowed = (
            "The tests allow for that, but values"
            if analysis.test_fit.order > analysis.order
            else "Values and p-values"
        )
        return False, (
            f"{listed(names[suspects])} may not be stationary (Dickey–Fuller p > 0.05). {allowed} "
            "assume stationarity, and a wandering series has high G-autonomy for that reason alone."
        )
    return True, "Every series is stationary (Dickey–Fuller p < 0.05)."


def _on_whiteness(analysis: Analysis, pvalue: float | None) -> tuple[bool, str]:
    if pvalue is None:
        return False, "There are too few rows to test whether the residuals are white."
    if pvalue >= WHITE:
        return True, f"The residuals pass the whiteness test at the 1% level (p = {pvalue:.2g})."
    return False, (
        f"The residuals are not white (p {'< 1e-10' if pvalue < 1e-10 else f'= {pvalue:.2g}'}): "
        f"lags beyond {analysis.order} would still help, and leaving them out can create links."
    )


def _on_stability(radius: float) -> tuple[bool, str]:
    if radius < LARGEST_STABLE_ROOT:
        return True, f"The fitted model is stable (largest root {radius:.5f})."
    kind = "not stable, if only just" if radius < 1.001 else "not stable"
    return False, f"The fitted model is {kind} (largest root {radius:.5f})."


def _on_size(analysis: Analysis) -> Iterator[str]:
    if analysis.searched_to and analysis.order >= _LONG_MEMORY:
        yield (
            f"The data needs as many as {analysis.order} lags, as a moving average would. No "
            "order fits such a series exactly, so p-values may be somewhat too small."
        )
    ratio = analysis.fit.n_obs / len(analysis.fit.columns)
    if ratio < 5:
        yield (
            f"There are only {ratio:.1f} rows for each regressor, so values are mostly chance "
            "and the tests are weak. Use fewer variables or lags."
        )
