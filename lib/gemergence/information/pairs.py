"""The mutual information between each variable and each other some time later."""

from collections.abc import Hashable
from functools import partial
from itertools import product

import numpy as np

from gemergence.arrays import Floats
from gemergence.errors import DataError, Remedy
from gemergence.information.counts import Counts
from gemergence.information.limits import sample_of
from gemergence.information.links import Estimator, Link, lags_of
from gemergence.information.neighbours import Neighbours
from gemergence.information.threads import spread
from gemergence.series.recording import Recording
from gemergence.series.variables import Group
from gemergence.wording import listed


class Pairs:
    """Every pair of some groups of variables, `lag` samples apart.

    Nearest neighbours work on ranks here. Ψ is a difference of informations, and would otherwise
    pick up the difference between their biases for a skewed variable and for a symmetric one.
    """

    def __init__(
        self,
        recording: Recording,
        names: list[Hashable],
        groups: list[Group],
        lag: int,
        kind: str,
        theiler: int,
    ) -> None:
        self.groups, self.sample = groups, sample_of(recording, lag)
        self.estimator: Estimator = (
            Counts(recording, seed=0)
            if kind == "discrete"
            else Neighbours(recording, seed=0, theiler=theiler, by_rank=True)
        )
        if recording.terms is not None:  # A resample is measured as its original was.
            return
        for (first, earlier), (second, later) in product(zip(names, groups, strict=True), repeat=2):
            if excess := self.estimator.excess(self._link(earlier, later), self.sample):
                raise DataError(
                    f"For {listed([first, second])}, {excess} Use more rows, or another ",
                    Remedy("estimator", action="estimator"),
                    ".",
                )

    def informations(self, rows: slice) -> Floats:
        """Some rows of the [later, earlier] matrix."""
        calls = [
            partial(self.estimator.value, self._link(earlier, later), self.sample)
            for later in self.groups[rows]
            for earlier in self.groups
        ]
        return np.reshape(spread(calls, "pairs"), (-1, len(self.groups)))

    def _link(self, earlier: Group, later: Group) -> Link:
        lag = self.sample.order
        return Link(lags_of(earlier, lag, lag), lags_of(later, 0, 0))
