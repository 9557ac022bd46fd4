"""What a reader should know about a fit before trusting it, in plain words."""

from collections.abc import Iterator

from gemergence.arrays import Flags
from gemergence.errors import Advice, Remedy
from gemergence.results.diagnostics import Diagnostics, warn_caller
from gemergence.series.recording import Recording
from gemergence.var import trials
from gemergence.var.design import Design
from gemergence.var.model import Model
from gemergence.var.order import NEAR_LAGS, WHITE, Ladder
from gemergence.var.refusals import FOR_LINEAR_MACROS, has_room
from gemergence.var.regression import Fit
from gemergence.var.smoothness import low_passed_variables
from gemergence.var.stability import LARGEST_STABLE_ROOT, spectral_radius
from gemergence.wording import are, listed

_NEARLY_LINEAR = 0.01
_LONG_MEMORY = 15  # Lags.


def diagnose(model: Model, tested: Fit, rare: Flags | None, check: bool) -> Diagnostics:
    """Describe the fit and, if `check`, examine it. Grave findings also go to `warnings.warn`."""
    recording, fit = model.recording, model.fit
    basics = fit.n_obs, recording.values.shape[1], fit.design.terms
    remarks = list(_what_was_fitted(model, tested, rare))
    if not check:
        return Diagnostics(*basics, tuple(remarks))

    grave = list(_grave_findings(model))
    for finding in grave:
        warn_caller(finding)
    pvalues = model.unit_roots.pvalues(fit.design.terms.trend)
    whiteness = _whiteness(model)
    radius = spectral_radius(fit.linear().coefficients())
    checks = [
        _on_stationarity(model, tested),
        _on_whiteness(model, whiteness),
        _on_stability(radius),
    ]
    remarks += [sentence for passed, sentence in checks if passed]
    cautions = [sentence for passed, sentence in checks if not passed]
    return Diagnostics(
        *basics,
        tuple(remarks),
        (*grave, *cautions, *_on_size(model)),
        dict(zip(recording.names.tolist(), pvalues.tolist(), strict=True)),
        whiteness,
        radius,
    )


def _what_was_fitted(model: Model, tested: Fit, rare: Flags | None) -> Iterator[str]:
    recording, fit = model.recording, model.fit
    given = recording.values.shape[1]
    gaps = given - recording.n_rows(0)
    yield (
        f"{fit.n_obs:,} of {given:,} rows were used"
        + (f", in {recording.n_trials:,} trials" if recording.n_trials > 1 else "")
        + (f"; values are missing in {gaps:,}, and no lag reaches across a gap." if gaps else ".")
    )
    if model.searched_to == 1:
        yield "The order is 1 because there are too few rows to try any higher."
    elif model.searched_to:
        yield f"The order was chosen from 1 to {model.searched_to}."
    if recording.independent_share < 1:
        yield "The mean over trials has been removed, so the tests count one trial fewer."
    if fit.design.terms.offsets:
        yield "The trials differ in offset, so each has its own intercept."
    if fit.design.terms.trend and recording.terms is None:
        names = listed(recording.names[model.unit_roots.trending])
        yield f"A linear trend was found in {names}, and fitted in every equation."
    if tested.design.terms.offsets and not fit.design.terms.offsets:
        yield "The trials may differ slightly in offset, so the tests allow for that."
    if tested.order > fit.order:
        names = listed(recording.names[model.unit_roots.suspects(fit.design.terms.trend)])
        trend = " and a trend" if tested.design.terms.trend != fit.design.terms.trend else ""
        yield (
            f"A unit root can't be ruled out in {names}, so the tests add one untested lag "
            f"(Toda–Yamamoto){trend}. The values don't."
        )
    if rare is not None and rare.any():
        names = are(recording.names[rare])
        yield f"{names} mostly at one value: as a target, it must pass the F-test as well."


def _grave_findings(model: Model) -> Iterator[str]:
    recording, names = model.recording, model.recording.names
    if model.macro:
        share = model.unexplained_shares[list(model.macro)].min()
        if share < _NEARLY_LINEAR:
            yield Advice(
                f"The macro is nearly a linear function of the micros: they leave only {share:.2%} "
                "of its deviation, which may be mere rounding. G-emergence is then near zero by "
                "construction; ",
                FOR_LINEAR_MACROS,
                " suit such macros.",
            )
    if smooth := sorted({*low_passed_variables(recording).tolist()} & {*model.targets}):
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
        yield Advice(
            f"These trials are identical, so they count twice: {sets}{more}. ",
            Remedy("drop_trials", action="Drop the copies"),
            ".",
        )
    for variable, where in flat.items():
        yield (
            f"{listed([names[variable]])} is flat in trial{'s' * (len(where) > 1)} "
            f"{listed(trial_names[where])}. If it was not recorded there, mark it as NaN."
        )
    if len(evoked := trials.evoked_variables(recording)):
        yield Advice(
            f"The trials share a time course in {listed(names[evoked])}, such as an evoked "
            "response, which makes independent variables look linked. Remove the mean over "
            "trials with ",
            Remedy("remove_evoked", True, "gemergence.trajectories.remove_evoked(data)"),
            ".",
        )


def _whiteness(model: Model) -> float | None:
    ladder, fit = model.ladder, model.fit
    if ladder is None or ladder.fit.order <= fit.order:
        higher = fit.order + NEAR_LAGS
        if not has_room(model.recording, higher, 1, fit.design.n_terms):
            return None
        design = Design(model.lags.linear(), higher, fit.design.terms)
        ladder = Ladder(Fit(design), model.targets)
    return ladder.whiteness(fit.order)


def _on_stationarity(model: Model, tested: Fit) -> tuple[bool, str]:
    names, roots = model.recording.names, model.unit_roots
    trend = model.fit.design.terms.trend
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
            if tested.order > model.order
            else "Values and p-values"
        )
        return False, (
            f"{listed(names[suspects])} may not be stationary (Dickey–Fuller p > 0.05). {allowed} "
            "assume stationarity, and a wandering series has high G-autonomy for that reason alone."
        )
    return True, "Every series is stationary (Dickey–Fuller p < 0.05)."


def _on_whiteness(model: Model, pvalue: float | None) -> tuple[bool, str]:
    if pvalue is None:
        return False, "There are too few rows to test whether the residuals are white."
    if pvalue >= WHITE:
        return True, f"The residuals pass the whiteness test at the 1% level (p = {pvalue:.2g})."
    return False, (
        f"The residuals are not white (p {'< 1e-10' if pvalue < 1e-10 else f'= {pvalue:.2g}'}): "
        f"lags beyond {model.order} would still help, and leaving them out can create links."
    )


def _on_stability(radius: float) -> tuple[bool, str]:
    if radius < LARGEST_STABLE_ROOT:
        return True, f"The fitted model is stable (largest root {radius:.5f})."
    kind = "not stable, if only just" if radius < 1.001 else "not stable"
    return False, f"The fitted model is {kind} (largest root {radius:.5f})."


def _on_size(model: Model) -> Iterator[str]:
    if model.searched_to and model.order >= _LONG_MEMORY:
        yield (
            f"The data needs as many as {model.order} lags, as a moving average would. No "
            "order fits such a series exactly, so p-values may be somewhat too small."
        )
    ratio = model.fit.n_obs / len(model.fit.columns)
    if ratio < 5:
        yield (
            f"There are only {ratio:.1f} rows for each regressor, so values are mostly chance "
            "and the tests are weak. Use fewer variables or lags."
        )
