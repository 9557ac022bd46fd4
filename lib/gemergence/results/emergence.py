"""The result of `emergence`."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from gemergence.errors import DataError
from gemergence.results.fitted import Columns, Fitted, drawings
from gemergence.results.result import Result
from gemergence.results.shared_text import documented

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@documented
@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Emergence(Fitted):
    """G-emergence with its two factors, and the links between the macro and each micro.

    Attributes
    ----------
    value : float
        ``autonomy.value * mean_upward``, in nats squared (Seth's Eq. 4).
    autonomy : Result
        The macro's G-autonomy.
    upward, downward : Result
        G-causality from each micro to the macro, and from the macro to each micro.
    joint_upward : Result
        G-causality from all the micros together. Unlike their mean, it doesn't shrink as a group
        grows.
    $fit

    Examples
    --------
    >>> import gemergence as ge
    >>> from gemergence.models import linear
    >>> result = ge.emergence(linear.simulate(), macro="X5")
    >>> result.upward.value.round(1).to_dict()
    {'X1': 0.4, 'X2': 0.0, 'X3': 0.0, 'X4': 0.0}
    """

    value: float
    autonomy: Result[float]
    upward: Result[pd.Series]
    joint_upward: Result[float]
    downward: Result[pd.Series]
    measure: str = "G-emergence"

    @property
    def mean_upward(self) -> float:
        """The mean G-causality from a micro to the macro."""
        return float(self.upward.value.to_numpy().mean())

    @property
    def pvalue(self) -> float | None:
        """The larger of the autonomy's and the joint upward test's: both must hold."""
        return None if self.test is None else self._weaker.pvalue

    @property
    def statistic(self) -> float | None:
        """The statistic of whichever test gives the p-value."""
        return None if self.test is None else self._weaker.statistic

    @property
    def floor(self) -> float:
        """The value to expect if one of the two factors were only chance. With no model it is 0."""
        by_autonomy = (self.autonomy.floor or 0) * self.mean_upward
        return max(by_autonomy, self.autonomy.value * self._upward_floor)

    @property
    def debiased(self) -> float:
        """Eq. 4 with each factor less its own floor."""
        autonomy = max(self.autonomy.value - (self.autonomy.floor or 0), 0.0)
        return autonomy * max(self.mean_upward - self._upward_floor, 0.0)

    @property
    def _upward_floor(self) -> float:
        return 0.0 if self.upward.floor is None else float(np.asarray(self.upward.floor).mean())

    @property
    def _weaker(self) -> Result[float]:
        return max(self.autonomy, self.joint_upward, key=lambda factor: factor.pvalue or 0)

    @documented
    def corrected(self, method: str = "fdr") -> Self:
        """Adjust the p-values of `upward`, and of `downward`, for the number of micros.

        Parameters
        ----------
        $correction

        Returns
        -------
        Emergence
            The same result with adjusted p-values.
        """
        upward, downward = self.upward.corrected(method), self.downward.corrected(method)
        return replace(self, upward=upward, downward=downward, correction=method)

    def to_frame(self) -> pd.DataFrame:
        """A tidy table: G-emergence, its two factors, the joint test, and each micro's links."""
        autonomy, upward = self.autonomy.to_frame(), self.upward.to_frame()
        joint = self.joint_upward.to_frame()
        shared = joint[["source", "target", "order", "degree", "n_obs"]]
        whole = shared.assign(
            measure=self.measure, value=self.value, floor=self.floor, debiased=self.debiased
        )
        if self.test:
            whole["pvalue"] = self.pvalue
        floor = self._upward_floor
        mean = shared.assign(measure="mean upward", value=self.mean_upward, floor=floor)
        mean["debiased"] = max(self.mean_upward - floor, 0)
        parts = [whole, autonomy, mean, joint, upward, self.downward.to_frame()]
        return pd.concat(parts, ignore_index=True)[autonomy.columns]

    def summary(self) -> Columns:
        """The columns, with both factors, that stand for this result in a table of many."""
        names = ("floor", "pvalue", "mean_upward", "order", "degree", "n_obs")
        rest = {name: getattr(self, name) for name in names}
        return {"value": [self.value], "autonomy": self.autonomy.value, **rest}

    @documented
    def plot(
        self, ax: "Axes | None" = None, alpha: float = 0.05, correction: str = "fdr"
    ) -> "Axes":
        """Draw each micro's upward and downward causality. Stars mark significant links.

        Parameters
        ----------
        $ax
        $alpha
        $shown

        $axes
        """
        title = (
            f"G-emergence {self.value:.3g} =\nG-autonomy {self.autonomy.value:.3g} "
            f"× mean upward {self.mean_upward:.3g}"
        )
        upward, downward = self.upward.as_shown(correction), self.downward.as_shown(correction)
        return drawings().up_and_down(upward, downward, title, upward.significance(alpha), ax)

    @documented
    def plot_graph(
        self, ax: "Axes | None" = None, alpha: float = 0.01, correction: str = "fdr"
    ) -> "Axes":
        """Draw the significant links to and from the macro as arrows.

        Parameters
        ----------
        $ax
        $alpha
        $shown

        $axes
        """
        if self.test is None:
            raise DataError("A causal graph needs p-values, and this result has none.")
        upward, downward = self.upward.as_shown(correction), self.downward.as_shown(correction)
        links = [part.to_frame() for part in (self.autonomy, upward, downward)]
        return drawings().graph(pd.concat(links), upward.significance(alpha), ax)

    def remarks(self) -> tuple[str, ...]:
        """The sentences to print under a null or an interval that was made from this result."""
        factors = f"G-autonomy {self.autonomy.value:.3g} and mean upward {self.mean_upward:.3g}"
        return (f"The factors are {factors}.", *super().remarks())

    def _name(self) -> str:
        return self.measure

    def _heading(self) -> str:
        micros = len(self.upward.value)
        return f"G-emergence of {self.autonomy.target} from {micros} micros ({self._settings()})"

    def _tables(self) -> dict[str, pd.DataFrame]:
        frame = self.to_frame().head(4).set_index("measure").rename_axis(None)
        shown = frame.columns.intersection(["value", "floor", "debiased", "pvalue", "f_pvalue"])
        upward, downward = self.upward.as_shown(), self.downward.as_shown()
        pvalues = f", with p-values {upward.how_corrected()}" if self.test else ""
        links = {
            f"{part.measure}{suffix}": values.to_numpy()
            for part in (upward, downward)
            for suffix, values in (("", part.value), (" p", part.pvalue))
            if values is not None
        }
        floor = "; the floor is what chance gives" if "floor" in shown else ""
        return {
            f"G-emergence = G-autonomy × mean upward{floor}": frame[shown],
            f"Each micro's G-causality{pvalues}": pd.DataFrame(
                links, self.upward.value.index.tolist()
            ),
        }
