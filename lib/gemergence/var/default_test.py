"""The default test: the robust test, made on a fit that allows for what the data shows."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.special import chdtrc

from gemergence.arrays import Flags, Floats
from gemergence.series.recording import Recording, Terms
from gemergence.series.variables import Group
from gemergence.var import refusals
from gemergence.var.design import Design
from gemergence.var.model import Model
from gemergence.var.questions import Answer, Question
from gemergence.var.regression import Fit
from gemergence.var.restrictions import Restrictions
from gemergence.var.significance import Outcome, f_test

# Offsets too faint to find can still pass for autonomy, so the test allows for them on a hint.
_OFFSETS_SUSPECTED = 0.2
_INFLATION_ERROR = 0.08
_RARE = 0.25  # A variable is one of rare events if it leaves its usual value less often than this.


class Testbed(NamedTuple):
    """The fit on which a test is made, and how its statistic is to be read."""

    fit: Fit
    lags: int  # How many of a source's lags are tested.
    inflation: float = 1.0  # The statistic is divided by this.
    echo: float = 0.0  # This share of a link's statistic may show in the opposite direction.

    def slack(self, df: Floats) -> Floats:
        """How far a link between groups may exceed its `df` by an error in `inflation` alone.

        After a filter that error can be 8%. It is lost in the noise of one pair's few coefficients,
        but would be significant among the hundreds between two groups.
        """
        return np.asarray(_INFLATION_ERROR * (df - self.lags))

    @classmethod
    def of(cls, model: Model) -> Self:
        """The model's own fit, or one with more terms that keep the statistic χ².

        If a variable may have a unit root, that is, may wander with no level to return to, the fit
        gets one more lag, which is not tested. This is Toda and Yamamoto's remedy.
        """
        recording, order, terms = model.recording, model.order, terms_to_test(model)
        n_terms = 1 + (recording.n_trials if terms.offsets else 1)
        may_wander = model.unit_roots.suspects(terms.trend).any()
        if may_wander and refusals.has_room(recording, order + 1, model.lags.degree, n_terms):
            order += 1
            terms = terms._replace(trend=terms.trend or any(model.unit_roots.drifting))
        if (order, terms) == (model.order, model.terms):
            return cls(model.fit, model.order)
        fit = Fit(Design(model.lags, order, terms))
        refusals.refuse_degenerate(fit, model.targets)
        return cls(fit, model.order)


def terms_to_test(model: Model) -> Terms:
    """The model's terms, with an intercept for each trial if there is even a hint of offsets."""
    return Terms(
        model.terms.trend, model.terms.offsets or model.offsets_pvalue < _OFFSETS_SUSPECTED
    )


def echo_size(opposite: Floats, df: Floats, share: float) -> Floats:
    """How much of a link's statistic may be only an echo of the `opposite` link's.

    Where a filter has left only rounding error, the variables are unrelated. A link is then known
    over part of the spectrum only, which blurs its timing, so that some of it seems to run back.
    """
    return np.asarray(share * np.maximum(np.nan_to_num(opposite) - df, 0))


def beyond_echo(outcome: Outcome, df: Floats, echo: Floats) -> Outcome:
    """The outcome of testing for more than an `echo`, where the statistic is noncentral χ²."""
    from scipy.stats import ncx2  # This is slow to import, and seldom needed.

    pvalue = np.maximum(outcome.pvalue, ncx2.sf(outcome.statistic, df, np.maximum(echo, 1e-9)))
    return outcome._replace(pvalue=pvalue)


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


class Disputed(NamedTuple):
    """A link that the F-test would find beyond all doubt, but the robust test doesn't."""

    source: Group
    target: Group
    f_pvalue: float


def disputed_link(questions: Sequence[Question], answers: Sequence[Answer]) -> Disputed | None:
    """The link on which the two tests disagree most, if they do so hugely."""
    found = []
    for (sources, targets), (value, floor, _, pvalue, df, _) in zip(
        questions, answers, strict=True
    ):
        assert floor is not None and pvalue is not None and df is not None
        # A value over its floor is close to the F statistic.
        doubted = (pvalue > 0.05) * (value > 3 * floor)
        if doubted.any():
            f_pvalues = np.where(doubted, chdtrc(df, df * value / floor), 1)
            row, column = divmod(int(f_pvalues.argmin()), len(sources))
            found.append(Disputed(sources[column], targets[row], float(f_pvalues[row, column])))
    return min((d for d in found if d.f_pvalue < 1e-6), key=lambda d: d.f_pvalue, default=None)
