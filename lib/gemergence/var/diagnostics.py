"""What a reader should know about a fit before trusting it, in plain words."""

from collections.abc import Iterator
from typing import NamedTuple

from gemergence.errors import Advice, Remedy
from gemergence.results.diagnostics import Diagnostics, warn_caller
from gemergence.series import cleaning
from gemergence.series.recording import Recording
from gemergence.series.symbols import are_symbols
from gemergence.var import signs, trials
from gemergence.var.default_test import Disputed
from gemergence.var.model import Model
from gemergence.var.order import WHITE
from gemergence.var.protection import Preparation
from gemergence.var.refusals import FOR_LINEAR_MACROS
from gemergence.var.routes import Route
from gemergence.var.stability import LARGEST_STABLE_ROOT, spectral_radius
from gemergence.var.stationarity import UnitRoots
from gemergence.wording import are, listed

_NEARLY_LINEAR = 0.01
_DIRECTION = Remedy("measure", "direction", function="gemergence.direction")

Check = tuple[bool, str]  # Whether it was passed, and a sentence that says so or why not.


class Handling(NamedTuple):
    """How an estimate dealt with its data."""

    preparation: Preparation
    is_protected: bool  # Whether the data was examined for what would spoil a test of links.
    is_automatic: bool  # Whether prepared series give the links' values as well as their tests.
    has_long_memory: bool
    route: Route
    disputed: Disputed | None
    asks_direction: bool


def diagnose(model: Model, handling: Handling, check: bool) -> Diagnostics:
    """Describe the fit and, if `check`, examine it. Grave findings also go to `warnings.warn`."""
    recording, fit = model.recording, model.fit
    basics = fit.n_obs, recording.values.shape[1], model.terms
    remarks = [*_on_the_fit(model), *_on_the_tests(model, handling)]
    resampled = handling.preparation if handling.is_automatic else None
    if not check:
        return Diagnostics(*basics, tuple(remarks), preparation=resampled)

    grave = list(_grave_findings(model, handling))
    for finding in grave:
        warn_caller(finding)
    radius = spectral_radius(fit.linear().coefficients())
    checks = [_on_stationarity(model, handling)]
    if handling.preparation.lags is None:  # Otherwise links don't rest on this fit.
        checks += [_on_whiteness(model, handling), _on_stability(radius)]
    remarks += [sentence for passed, sentence in checks if passed]
    cautions = [sentence for passed, sentence in checks if not passed]
    pvalues = model.unit_roots.pvalues(model.terms.trend)
    return Diagnostics(
        *basics,
        tuple(remarks),
        (*grave, *cautions, *_on_the_residuals(model, handling)),
        dict(zip(recording.variables.plain_names, pvalues.tolist(), strict=True)),
        model.whiteness,
        radius,
        resampled,
    )


def on_rows(recording: Recording, used: int) -> Iterator[str]:
    """How the data was read, and how much of it was used."""
    given = recording.values.shape[1]
    gaps = given - recording.n_rows(0)
    yield from recording.notes
    yield (
        f"{used:,} of {given:,} rows were used"
        + (f", in {recording.n_trials:,} trials" if recording.n_trials > 1 else "")
        + (
            f"; values are missing or left out in {gaps:,}, and no lag reaches across a gap."
            if gaps
            else "."
        )
    )
    if not recording.names.is_unique:
        angles = are(recording.names[recording.names.duplicated()])
        yield f"{angles} taken as an angle, by its cosine and sine together."


def on_wandering(recording: Recording, roots: UnitRoots) -> Iterator[str]:
    """A caution about series that wander or have a trend, for measures that don't allow for it."""
    if (suspects := roots.suspects(False) | roots.trending).any():
        yield (
            f"{listed(recording.names[suspects])} may not be stationary. A series that wanders or "
            "has a trend tells much of its own future for that reason alone."
        )


def _on_the_fit(model: Model) -> Iterator[str]:
    recording = model.recording
    yield from on_rows(recording, model.fit.n_obs)
    if model.searched_to and model.order > model.searched_to:
        yield f"The order was raised to {model.order}, to reach a strong link at about that lag."
    elif model.searched_to == 1:
        yield "The order is 1 because there are too few rows to try any higher."
    elif model.searched_to:
        yield f"The order was chosen from 1 to {model.searched_to}."
    if recording.n_covariates:
        yield "Every equation also holds the covariates, at the same time and at each lag."
    if recording.independent_share < 1:
        yield "The mean over trials has been removed, so the tests count one trial fewer."
    if model.terms.offsets:
        yield "The trials differ in offset, so each has its own intercept."
    if model.terms.trend and recording.terms is None:
        names = listed(recording.names[model.unit_roots.trending])
        yield f"A linear trend was found in {names}, and fitted in every equation."


def _on_the_tests(model: Model, handling: Handling) -> Iterator[str]:
    names, tested, rare = model.recording.names, handling.route.testbed.fit, handling.route.rare
    if tested.design.terms.offsets and not model.terms.offsets:
        yield "The trials may differ slightly in offset, so the tests allow for that."
    if tested.order > model.order and handling.preparation.lags is None:
        suspects = listed(names[model.unit_roots.suspects(model.terms.trend)])
        trend = " and a trend" if tested.design.terms.trend != model.terms.trend else ""
        yield (
            f"A unit root can't be ruled out in {suspects}, so the tests add one untested lag "
            f"(Toda–Yamamoto){trend}. The values don't."
        )
    if rare is not None and rare.any():
        yield f"{are(names[rare])} mostly at one value: as a target, it must pass the F-test too."
    yield from handling.preparation.described(model.recording)
    if handling.preparation.lags and not handling.is_automatic:
        yield "That was for the tests alone. With a given order, values are of the data as given."
    if handling.has_long_memory and handling.route.method.has_autonomy:
        yield "G-autonomy is that of the series as given, to which a filter or a cycle adds."


def _grave_findings(model: Model, handling: Handling) -> Iterator[str]:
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
    if handling.route.test == "F" and signs.has_long_memory(model.residuals):
        yield Advice(
            "The series have a longer memory than the model, as from a filter, a cycle or a slow "
            "change, so the F-test's p-values can't be trusted. The default test, ",
            Remedy("test", "robust"),
            ", allows for that.",
        )
    if model.recording.n_trials > 1:
        yield from on_trials(model.recording, handling.is_protected)


def on_trials(recording: Recording, is_protected: bool = False) -> Iterator[str]:
    """A sentence for each flat channel and, unless they were dealt with, copies and responses."""
    names, trial_names = recording.names, recording.trial_names
    if not is_protected and (copies := cleaning.copied_trials(recording)):
        sets = "; ".join(listed(trial_names[same]) for same in copies[:8])
        more = f"; and {len(copies) - 8} more sets" if len(copies) > 8 else ""
        yield Advice(
            f"These trials are identical, so they count twice: {sets}{more}. ",
            Remedy("drop_trials", action="Drop the copies"),
            ".",
        )
    for variable, where in cleaning.flat_channels(recording).items():
        yield (
            f"{listed([names[variable]])} is flat in trial{'s' * (len(where) > 1)} "
            f"{listed(trial_names[where])}. If it was not recorded there, mark it as NaN."
        )
    if not is_protected and len(evoked := trials.evoked_variables(recording)):
        yield Advice(
            f"The trials share a time course in {listed(names[evoked])}, such as an evoked "
            "response, which makes independent variables look linked. Remove the mean over "
            "trials with ",
            Remedy("remove_evoked", True, "gemergence.trajectories.remove_evoked(data)"),
            ".",
        )


def _on_stationarity(model: Model, handling: Handling) -> Check:
    names, roots, trend = model.recording.names, model.unit_roots, model.terms.trend
    if not roots.is_possible:
        return False, "There are too few rows to test for stationarity."
    if not trend and roots.trending.any():
        return False, (
            f"A linear trend in {listed(names[roots.trending])} was not fitted. Shared "
            "trends make independent series look linked; the default test fits them."
        )
    if (suspects := roots.suspects(trend)).any():
        is_allowed_for = handling.route.testbed.fit.order > model.order
        allowed = (
            "The tests allow for that, but values" if is_allowed_for else "Values and p-values"
        )
        return False, (
            f"{listed(names[suspects])} may not be stationary (Dickey–Fuller p > 0.05). {allowed} "
            "assume stationarity, and a wandering series has high G-autonomy for that reason alone."
        )
    return True, "No series wanders (Dickey–Fuller p < 0.05)."


def _on_whiteness(model: Model, handling: Handling) -> Check:
    names, pvalue = model.recording.names, model.whiteness
    if link := model.distant_link:
        source, target = (listed([names[end]]) for end in (link.source, link.target))
        return False, Advice(
            f"The residuals are not white: {source} seems to act on {target} at a lag of about "
            f"{link.lag}, which the model doesn't reach. To include it, use ",
            Remedy("order", link.lag),
            ".",
        )
    if pvalue is None:
        return False, "There are too few rows to test whether the residuals are white."
    if pvalue >= WHITE:
        return True, f"The residuals pass the whiteness test at the 1% level (p = {pvalue:.2g})."
    return False, (
        f"The residuals are not white (p {'< 1e-10' if pvalue < 1e-10 else f'= {pvalue:.2g}'}): "
        f"lags beyond {model.order} would still help, and leaving them out can create links."
    )


def _on_stability(radius: float) -> Check:
    if radius < LARGEST_STABLE_ROOT:
        return True, f"The fitted model is stable (largest root {radius:.5f})."
    kind = "not stable, if only just" if radius < 1.001 else "not stable"
    return False, f"The fitted model is {kind} (largest root {radius:.5f})."


def _on_the_residuals(model: Model, handling: Handling) -> Iterator[str]:
    names, residuals = model.recording.names, model.residuals
    ratio = model.fit.n_obs / len(model.fit.columns)
    if ratio < 5:
        yield (
            f"There are only {ratio:.1f} rows for each regressor, so values are mostly chance "
            "and the tests are weak. Use fewer variables or lags."
        )
    if not len(handling.preparation.shocks) and (found := signs.nonlinearity(residuals)):
        yield _on_nonlinearity(model, found)
    if disputed := handling.disputed:
        source, target = (listed(names[list(end)]) for end in (disputed.source, disputed.target))
        yield (
            f"From {source} to {target}, the F-test would give p ≈ {disputed.f_pvalue:.0e}, but "
            "the default test finds no link. A few rows with very large values carry that link, as "
            "tracking errors can. They make its value too high."
        )
    if not handling.asks_direction and (pair := signs.correlated_pair(residuals)):
        *ends, correlation = pair
        yield Advice(
            f"The residuals of {listed(names[ends])} correlate at the same instant (r = "
            f"{correlation:.2f}). If that is because sensors mix their signals or add noise, a "
            "link shows both ways where there is none. ",
            _DIRECTION,
            " tells a true lead from that.",
        )


def _on_nonlinearity(model: Model, found: signs.Nonlinearity) -> str:
    names, (first, second) = model.recording.names, found.factors
    kind = "square" if first == second else "product"
    finding = (
        f"The dynamics are nonlinear: the {kind} of {listed(names[[first, second]])} predicts what "
        f"the model leaves of {listed([names[found.target]])}. A model that lacks such a term can "
        "miss links and find false ones. "
    )
    return Advice(
        finding,
        "G-causality needs no model with ",
        Remedy("estimator", "discrete" if are_symbols(model.recording) else "knn"),
        ". If there are too many variables for that, ",
        Remedy("estimator", "products"),
        " adds every such term.",
    )
