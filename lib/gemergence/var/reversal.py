"""G-causality with time run backward, and how much it varies between parts of the data."""

import copy
from collections.abc import Iterator

import numpy as np

from gemergence.arrays import Floats
from gemergence.errors import DataError
from gemergence.var.design import Design
from gemergence.var.questions import Question
from gemergence.var.regression import Fit
from gemergence.var.restrictions import Restrictions
from gemergence.wording import drop


def forward_and_backward(design: Design, gram: Floats, question: Question) -> tuple[Floats, Floats]:
    """The question's values for a linear `design` whose windows have the cross products `gram`.

    A window holds the same samples whichever way time runs. Backward, its oldest sample is the one
    to predict, so the same products serve in another order.
    """
    n, order = design.recording.n_variables, design.order
    # A window's blocks hold lags 1 to `order` and then lag 0. Backward, lag k becomes order − k.
    blocks = [(order - lag - 1) % (order + 1) for lag in [*range(1, order + 1), 0]]
    backward = (n * np.array(blocks)[:, None] + np.arange(n)).ravel()
    return _values(design, gram, question), _values(
        design, gram[np.ix_(backward, backward)], question
    )


def without_each_part(design: Design, parts: int) -> Iterator[Floats]:
    """The design's cross products, with each of `parts` equal runs of its rows left out in turn."""
    ends = np.arange(1, parts + 1) * design.n_rows // parts
    gram, first = design.gram.copy(), 0
    for chunk in design.chunks():
        last = first + chunk.windows.shape[1]
        *finishing, rest = np.split(
            chunk.windows, ends[(ends > first) & (ends <= last)] - first, axis=1
        )
        for windows in finishing:
            yield gram - windows @ windows.T
            gram = design.gram.copy()
        gram -= rest @ rest.T
        first = last


def _values(design: Design, gram: Floats, question: Question) -> Floats:
    design = copy.copy(design)
    design.gram = gram
    fit = Fit(design)
    if not fit.is_well_conditioned:  # The fit has then gone back to the rows, and ignored `gram`.
        raise DataError(
            "Some variable is so nearly determined by the others, or by the past, that time can't "
            "be run backward. ",
            drop(),
            ", or lower the order.",
        )
    return Restrictions(fit, question, design.order).log_ratios
