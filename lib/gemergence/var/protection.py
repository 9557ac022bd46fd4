"""Preparing awkward data so that links between different variables can be tested on it.

Most recordings need none of this. For the rest, what the variables share for other reasons than a
link is taken out, and a short model is fitted to what remains. G-autonomy is never measured on the
result, because a filter changes a series' memory of itself.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import fft

from gemergence.arrays import Floats, Ints
from gemergence.errors import DataError, Remedy
from gemergence.series import cleaning
from gemergence.series.preprocessing import less_evoked
from gemergence.series.recording import LinkSeries, Recording, Terms, ranges
from gemergence.series.variables import Group
from gemergence.var import refusals, shocks, signs
from gemergence.var.default_test import Testbed, terms_to_test
from gemergence.var.design import Design
from gemergence.var.drift import brief_drift, shared_drift
from gemergence.var.flattening import (
    LONGEST_FILTER,
    flattened,
    flattening_filter,
    has_hole,
    stop_band,
)
from gemergence.var.lags import Lags
from gemergence.var.model import Model, choose_model, reaching_distant_link
from gemergence.var.order import search_limit
from gemergence.var.regression import Fit
from gemergence.var.residuals import Residuals, across_pairs, inverse_root
from gemergence.var.stationarity import UnitRoots
from gemergence.var.trials import evoked_variables
from gemergence.wording import listed, spans

_LEAST_TESTED = 4  # Flattening spreads a link over a few lags.
_ROWS_PER_REGRESSOR = 3
_MOST_ROUNDS = 10  # Of finding shocks and fitting the filter again without them.
_MOST_SEARCHES = 4  # For what is left after the filter.
_LONGEST_RINGING = 150  # At most this many rows, and a tenth of a stretch, go for ringing.
_LEAST_KEPT = 0.6  # Gaps for further shocks must leave this share of the rows.
_AROUND_A_STEP = np.arange(-3, 4)  # A step is placed only to within a few rows.
# A filter that leaves less than this share of the deviation is digging in rounding.
_DEEPEST = 1e-6
_MOST_INFLATION = 2.0
# With a hole in the spectrum, up to this share of a link shows in the opposite direction.
_ECHO = 0.05


def _no_rows() -> Ints:
    return np.empty(0, dtype=np.intp)


@dataclass(frozen=True)
class Preparation:
    """What was done to a recording, in a form that can be done again to resample it."""

    copies: list[int] = field(default_factory=list)  # Trials that repeat an earlier one.
    outages: Ints = field(default_factory=_no_rows)
    evoked: Ints = field(default_factory=_no_rows)  # The variables that showed a shared response.
    shocks: Ints = field(default_factory=_no_rows)
    distorted: int = 0  # How many rows at the end of each stretch are left out.
    weights: Floats | None = None  # Of the flattening filter.
    filtered_shocks: Ints = field(default_factory=_no_rows)  # These become gaps after that filter.
    lags: tuple[int, int, Terms] | None = None  # As in `LinkSeries`.

    @property
    def changes_rows(self) -> bool:
        """Whether anything at all was done."""
        return bool(self.copies or len(self.outages) or self.lags)

    def cleaned(self, recording: Recording) -> Recording:
        """The recording without the rows that hold no new data."""
        if self.copies:
            recording = recording.without(cleaning.positions_in(recording, self.copies))
        return recording.without(self.outages)

    def prepared(self, cleaned: Recording, degree: int = 1) -> Recording:
        """A cleaned recording after every other step."""
        recording = _without_evoked(cleaned) if len(self.evoked) else cleaned
        recording = recording.without(np.r_[self.shocks, _last_rows(cleaned, self.distorted)])
        if self.weights is None:
            return recording
        return flattened(recording, self.weights, degree).without(self.filtered_shocks)

    def link_series(self, cleaned: Recording, degree: int) -> LinkSeries | None:
        """The series on which links are measured, if they aren't the cleaned ones."""
        return self.lags and LinkSeries(self.prepared(cleaned, degree), *self.lags)

    def described(self, recording: Recording) -> Iterator[str]:
        """A sentence for each thing that was done."""
        if self.copies:
            names = listed(recording.trial_names[self.copies])
            yield f"Trials that are copies of earlier ones were left out: {names}."
        if len(self.outages):
            yield (
                f"Several variables are exactly 0 together in {spans(self.outages)}. That was "
                "taken for an outage, and made a gap."
            )
        if len(self.evoked):
            yield (
                f"The trials share a time course in {listed(recording.names[self.evoked])}, such "
                "as an evoked response. For links, the mean over trials was removed."
            )
        if len(self.shocks) or len(self.filtered_shocks):
            shocks = np.union1d(self.shocks, self.filtered_shocks)
            yield (
                f"A spike, a step or a brief drift strikes several variables at once in "
                f"{spans(shocks)}. For links, these were made gaps."
            )
        if self.distorted:
            yield (
                "A filter seems to have been used, and may have distorted the end of each stretch. "
                f"For links, the last {self.distorted} rows of each were left out."
            )
        if self.weights is not None and self.lags:
            yield (
                "The series have a long memory, as from a filter, a cycle or a slow change. For "
                f"links, all passed through one filter of {len(self.weights) - 1} lags that "
                f"flattens their spectrum. A source's first {self.lags[0]} lags were then tested, "
                f"in a model with {self.lags[1]}."
            )


def cleaning_for(recording: Recording) -> Preparation:
    """Find the rows that hold no new data."""
    copies = [trial for same in cleaning.copied_trials(recording) for trial in same[1:]]
    return Preparation(sorted(copies), cleaning.outages(recording))


def shared_signs(model: Model, was_searched: bool) -> tuple[Ints, Ints, bool]:
    """The variables with an evoked response, the shared shocks, and whether memory is long."""
    recording, residuals = model.recording, model.residuals
    evoked = evoked_variables(recording) if recording.n_trials > 2 else _no_rows()
    struck = _no_rows()
    if len(residuals.variables) > 1 and residuals.overview.has_large_row:
        found = shocks.shared_shocks(residuals.standardised())
        struck = recording.locate(model.order, found).position
    ran_out = was_searched and model.order == model.searched_to and not model.is_white
    is_long = ran_out or _has_long_memory(model) or _wanders_twice(model)
    return evoked, struck, is_long or bool(shared_drift(residuals.overview))


def _has_long_memory(model: Model) -> bool:
    if not signs.has_long_memory(model.residuals):
        return False
    if len(model.targets) == model.recording.n_variables:
        return True
    # A noiseless source, such as a periodic stimulus, has a long memory that does no harm.
    # It also accounts for any peak in the spectra of the variables that it drives.
    longest = Fit(Design(model.lags.linear(), search_limit(model.recording, 1), model.terms))
    noiseless = np.setdiff1d(longest.exact_variables(), model.targets)
    return not len(noiseless) or signs.has_long_memory(
        Residuals(model.fit, noiseless), looks_for_peaks=False
    )


def _wanders_twice(model: Model) -> bool:
    """Whether some variable's steps wander too, as when a position has a persistent velocity."""
    recording, suspects = model.recording, model.unit_roots.suspects(model.terms.trend)
    if not suspects.any() or model.fit.n_obs < 100:
        return False
    steps = flattened(recording.select(tuple(np.flatnonzero(suspects))), np.array([1.0, -1.0]))
    return bool(UnitRoots(steps).suspects(False).any())


def prepare_links(
    preparation: Preparation, model: Model, order: int | None, needs_filter: bool
) -> tuple[Preparation, Testbed]:
    """Finish the preparation, and fit the model on which links are tested.

    `order` is how many lags to test, if the caller gave one. Data on which no valid test can be
    made is refused.
    """
    degree = model.lags.degree
    if not needs_filter:
        # What is left may now be well behaved, or may show a memory that was hidden.
        plain = choose_model(
            preparation.prepared(model.recording), order or "auto", degree, targets=model.targets
        )
        _, struck, needs_filter = shared_signs(plain, order is None)
        if not needs_filter and not len(struck):
            testbed = Testbed.of(plain)
            lags = plain.order, testbed.fit.order, testbed.fit.design.terms
            return replace(preparation, lags=lags), testbed

    drift = shared_drift(model.residuals.overview)
    preparation = _with_filter(preparation, model.recording, bool(drift and drift.is_at_an_end))
    assert preparation.weights is not None
    flat = preparation.prepared(model.recording, degree)
    _refuse_too_deep(flat, model.recording, preparation.weights)
    tested, fitted, terms = _lags_to_test(flat, model.targets, order, degree)
    fit = Fit(Design(Lags(flat, degree), fitted, terms))
    refusals.refuse_degenerate(fit, model.targets)
    testbed = Testbed(fit, tested, _inflation(fit), _ECHO if has_hole(preparation.weights) else 0.0)
    return replace(preparation, lags=(tested, fitted, terms)), testbed


def _with_filter(
    preparation: Preparation, cleaned: Recording, drifts_at_an_end: bool
) -> Preparation:
    """Fit the filter, and find the shocks that flattening shows up."""
    whole = replace(preparation, shocks=_no_rows())
    weights = flattening_filter(whole.prepared(cleaned))
    if drifts_at_an_end or has_hole(weights):
        # A filter that was run backward starts at the end of a stretch, and rings as it does.
        # Read forward, that ringing grows, and it is alike in every variable.
        whole = replace(whole, distorted=int(min(cleaned.typical_length() / 10, _LONGEST_RINGING)))
        preparation = replace(preparation, distorted=whole.distorted)
        weights = flattening_filter(whole.prepared(cleaned))
    if stop_band(weights).any():
        # In filtered data, shocks went through the filter too. Flattening makes them brief again.
        return _with_gaps_after_filter(replace(whole, weights=weights), cleaned, _shocks_in)

    for rounds_left in reversed(range(_MOST_ROUNDS)):
        recording = preparation.prepared(cleaned)
        weights = flattening_filter(recording) if len(preparation.shocks) else weights
        flat = flattened(recording, weights)
        struck = np.union1d(preparation.shocks, _shocks_in(flat, weights))
        if len(struck) == len(preparation.shocks) or not rounds_left:
            break
        # Each gap costs a filter's length of rows. Shocks as common as that are the data itself.
        if recording.without(struck).n_rows(len(weights)) < _LEAST_KEPT * flat.n_rows(0):
            break
        preparation = replace(preparation, shocks=struck)
    preparation = replace(preparation, weights=weights)
    return _with_gaps_after_filter(preparation, cleaned, brief_drift)


def _with_gaps_after_filter(
    preparation: Preparation, cleaned: Recording, find: Callable[[Recording], Ints]
) -> Preparation:
    """Make gaps at the positions that `find` gives in the flattened series, until it gives none."""
    for _ in range(_MOST_SEARCHES):
        struck = np.union1d(preparation.filtered_shocks, find(preparation.prepared(cleaned)))
        if len(struck) == len(preparation.filtered_shocks):
            break
        preparation = replace(preparation, filtered_shocks=struck)
    return preparation


def _last_rows(recording: Recording, count: int) -> Ints:
    """The positions of the last `count` samples of each stretch."""
    counts = np.minimum(recording.lengths, count)
    return ranges(recording.starts + recording.lengths - counts, counts)


def _shocks_in(flat: Recording, weights: Floats | None = None) -> Ints:
    """The positions of shared shocks or, failing those and given the filter, of a shared step."""
    positions = flat.rows(0).position
    values = flat.values[:, positions]
    struck = shocks.shared_shocks(values)
    if not len(struck) and weights is not None:
        struck = np.add.outer(shocks.shared_step(values, weights), _AROUND_A_STEP).ravel()
    return positions[struck.clip(0, len(positions) - 1)]


def _lags_to_test(
    flat: Recording, targets: Group, order: int | None, degree: int
) -> tuple[int, int, Terms]:
    """How many lags to test, how many to fit, and the other terms.

    Whatever a finite model leaves out collects in its last lags, so those go untested.
    """
    short = links = choose_model(flat, "auto", targets=targets)
    if short.order > _LEAST_TESTED:
        # The order may be high only for memory that the filter missed. That needs no testing.
        links = choose_model(flattened(flat, flattening_filter(flat)), "auto", targets=targets)
    reach, terms = reaching_distant_link(links).order, terms_to_test(short)
    n_terms = terms.trend + (flat.n_trials if terms.offsets else 1)
    for needed in range(max(reach, _LEAST_TESTED), 0, -1):
        tested = order or needed
        fitted = max(tested, needed) + min(needed, 8) + (4 if needed > 1 else 2)
        if needed >= _LEAST_TESTED:
            fitted = max(fitted, min(short.order, 4 * needed + 4))
        regressors = fitted * degree * flat.n_variables
        has_rows = flat.n_rows(fitted) >= _ROWS_PER_REGRESSOR * regressors
        if has_rows and refusals.has_room(flat, fitted, degree, n_terms):
            return tested, fitted, terms
    raise _no_valid_test(
        f"Allowing for that takes {_ROWS_PER_REGRESSOR * regressors:,} rows that have "
        f"{fitted} lags after filtering, and there are {flat.n_rows(fitted):,}. Use fewer "
        "variables or longer recordings"
    )


def _inflation(fit: Fit) -> float:
    """The factor by which the memory that is left inflates the statistic, even with no link.

    Two independent series have larger chance correlations the more their spectra are alike in
    shape. The mean product of the residuals' spectra measures that. It is squared because the
    source's lags are less flat than its residuals; calibration on filtered noise showed this.
    """
    residuals = Residuals(fit)
    if len(residuals.variables) < 2:
        return 1.0
    mixed = inverse_root(residuals.correlation) @ residuals.standardised(most=50_000)
    # Each residual keeps its place in time, since trials may have been cut from one filtered run.
    positions = fit.recording.locate(fit.order, np.arange(mixed.shape[1])).position
    in_place = np.zeros((len(mixed), positions[-1] + 1))
    in_place[:, positions] = mixed
    power = abs(fft.rfft(in_place, fft.next_fast_len(2 * in_place.shape[1]))) ** 2
    likeness = across_pairs(power).mean() / across_pairs(power.mean(axis=1))
    # The test already allows for the likeness of trials from which their mean was taken.
    inflation = max(likeness * fit.recording.independent_share, 1.0) ** 2
    if inflation > _MOST_INFLATION:
        raise _no_valid_test("One filter can't take that memory away. " + _LESS_FILTERED)
    return float(inflation)


_LESS_FILTERED = "Use the data as it was before filtering, a wider band or longer trials"


def _refuse_too_deep(flat: Recording, original: Recording, weights: Floats) -> None:
    is_cut_short = original.typical_length() < 4 * LONGEST_FILTER
    share = np.sqrt(
        np.vecdot(flat.values, flat.values) / np.vecdot(original.values, original.values)
    )
    if is_cut_short and np.median(share) < _DEEPEST:
        raise _no_valid_test(
            "Their past predicts them to better than one part in a million, as when a narrow band "
            "is kept, and stretches this short can't undo that. " + _LESS_FILTERED
        )


def _no_valid_test(cause: str) -> DataError:
    return DataError(
        "No valid test of links can be made. The series have a long memory, as from a filter, a "
        f"cycle or a slow change. {cause}. For the values alone, pass ",
        Remedy("test", "none", function="test=None"),
        ".",
    )


def _without_evoked(recording: Recording) -> Recording:
    rows = recording.rows(0)
    times = recording.times(rows)

    def less_mean(series: Floats) -> Floats:
        changed = np.zeros_like(series)
        changed[:, rows.position] = less_evoked(series[:, rows.position].T, times).T
        return np.nan_to_num(changed)

    return recording.mapped(less_mean).without(rows.position[np.bincount(times)[times] < 2])
