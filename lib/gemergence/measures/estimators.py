"""From a measure's options to the system that answers its questions."""

from typing import NamedTuple

from gemergence.arguments import one_of
from gemergence.measures.systems import System
from gemergence.series.recording import Recording
from gemergence.series.variables import Group
from gemergence.var.estimate import Estimate

AUTOREGRESSIONS = ("regression", "state-space")
MODEL_FREE = ("knn", "discrete")


class Options(NamedTuple):
    """How to estimate. `granger` and `transfer_entropy` describe each of these."""

    order: int | str
    degree: int
    test: str | None
    check: bool
    estimator: str
    surrogates: int
    seed: int
    neighbours: int = 4
    theiler: int = 0
    scale: float = 2.0  # For Gaussian series, G-causality is twice the transfer entropy.

    @property
    def is_autoregression(self) -> bool:
        one_of("estimator", self.estimator, [*AUTOREGRESSIONS, "products", *MODEL_FREE])
        return self.estimator in AUTOREGRESSIONS

    def system(
        self, recording: Recording, targets: Group | None = None, macro: Group = ()
    ) -> System:
        """The system for these series. Only `targets` will be predicted, or all by default."""
        if self.is_autoregression:
            settings = self.order, self.degree, self.test, self.check, self.estimator
            return Estimate(recording, *settings, targets=targets, macro=macro)
        # Loading these estimators only now keeps them from delaying the first linear measure.
        from gemergence.measures.nonlinear import Nonlinear

        return Nonlinear(recording, self, macro)
