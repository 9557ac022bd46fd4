"""The default test: the robust test, made on a fit that allows for what the data shows."""

import numpy as np

from gemergence.arrays import Flags
from gemergence.series.recording import Recording, Terms
from gemergence.var import refusals
from gemergence.var.design import Design
from gemergence.var.model import Model
from gemergence.var.regression import Fit
from gemergence.var.restrictions import Restrictions
from gemergence.var.significance import Outcome, f_test

# Offsets too faint to find can still pass for autonomy, so the test allows for them on a hint.
_OFFSETS_SUSPECTED = 0.2
_RARE = 0.25  # A variable is one of rare events if it leaves its usual value less often than this.


def fit_to_test(model: Model) -> Fit:
    """The model's own fit, or one with more terms that keep the statistic χ².

    If a variable may have a unit root, that is, may wander with no level to return to, the fit
    gets one more lag, which is not tested. This is Toda and Yamamoto's remedy.
    """
    recording, order, trend = model.recording, model.order, model.terms.trend
    offsets = model.terms.offsets or model.offsets_pvalue < _OFFSETS_SUSPECTED
    n_terms = 1 + (recording.n_trials if offsets else 1)
    may_wander = model.unit_roots.suspects(trend).any()
    if may_wander and refusals.has_room(recording, order + 1, model.lags.degree, n_terms):
        order, trend = order + 1, trend or any(model.unit_roots.drifting)
    if (order, Terms(trend, offsets)) == (model.order, model.terms):
        return model.fit
    fit = Fit(Design(model.lags, order, Terms(trend, offsets)))
    refusals.refuse_degenerate(fit, model.targets)
    return fit


def rare_events(recording: Recording) -> Flags:
    """Which variables nearly always have one value, as spike counts do."""
    total = recording.n_rows(0)
    numbers = np.arange(0, total, max(total // 100, 1) | 1)
    sample = recording.values.take(recording.locate(0, numbers).position, axis=1)
    sample.sort()
    median = sample[:, len(numbers) // 2, None]
    return np.asarray((sample == median).sum(axis=1) > (1 - _RARE) * len(numbers))


def safe_for_rare_events(outcome: Outcome, tested: Restrictions, rare: Flags) -> Outcome:
    """Make a target of rare events pass the F-test as well as the robust test.

    Where such a target happens never to follow a rare source, the robust test sees no noise at all
    and finds a link. The F-test errs only in the other direction.
    """
    if not rare.any():
        return outcome
    is_rare = [[rare[list(own)].any()] for own in tested.question.targets]
    both = np.maximum(outcome.pvalue, f_test(tested).pvalue)
    return outcome._replace(pvalue=np.where(is_rare, both, outcome.pvalue))
