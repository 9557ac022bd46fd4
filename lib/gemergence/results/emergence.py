"""G-emergence as a result: Eq. 4, built from its parts."""

from dataclasses import dataclass, replace
from typing import Any, Self

import pandas as pd

from gemergence.errors import DataError
from gemergence.results.result import Fitted, Result, drawings


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Emergence(Fitted):
    """G-emergence (Seth's Eq. 4): the macro's G-autonomy times its mean G-causality from micros.

    `upward` and `downward` have an entry for each micro. `joint_upward` is the causality from all
    micros together, which unlike their mean doesn't shrink as a group grows.
    """

    autonomy: Result
    upward: Result
    joint_upward: Result
    downward: Result
    measure: str = "G-emergence"

    @property
    def mean_upward(self) -> float:
        return float(self.upward.value.to_numpy().mean())

    @property
    def value(self) -> float:
        return float(self.autonomy.value * self.mean_upward)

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
        """The value to expect if one of the two factors were only chance."""
        by_autonomy = self.autonomy.floor * self.mean_upward
        return float(max(by_autonomy, self.autonomy.value * self.upward.floor.mean()))

    @property
    def debiased(self) -> float:
        """Eq. 4 with each factor less its own floor."""
        return float(self.autonomy.debiased * max(self.mean_upward - self.upward.floor.mean(), 0))

    @property
    def _weaker(self) -> Result:
        return max(self.autonomy, self.joint_upward, key=lambda factor: factor.pvalue)

    def corrected(self, method: str = "fdr") -> Self:
        """The same with the p-values of `upward`, and of `downward`, adjusted over the micros."""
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
        floor = upward["floor"].mean()
        mean = shared.assign(measure="mean upward", value=self.mean_upward, floor=floor)
        mean["debiased"] = max(self.mean_upward - floor, 0)
        parts = [whole, autonomy, mean, joint, upward, self.downward.to_frame()]
        return pd.concat(parts, ignore_index=True)[autonomy.columns]

    def summary(self) -> dict[str, Any]:
        """The columns, with both factors, that stand for this result in a table of many."""
        names = ("floor", "pvalue", "mean_upward", "order", "degree", "n_obs")
        rest = {name: getattr(self, name) for name in names}
        return {"value": [self.value], "autonomy": self.autonomy.value, **rest}

    def plot(self, ax: Any = None, alpha: float = 0.05) -> Any:
        """Draw each micro's upward and downward causality. Stars mark p < `alpha`."""
        title = (
            f"G-emergence {self.value:.3g} =\nG-autonomy {self.autonomy.value:.3g} "
            f"× mean upward {self.mean_upward:.3g}"
        )
        return drawings().up_and_down(self.upward, self.downward, title, alpha, ax)

    def plot_graph(self, ax: Any = None, alpha: float = 0.01) -> Any:
        """Draw the links to and from the macro with p < `alpha` as arrows."""
        if self.test is None:
            raise DataError("A causal graph needs p-values, and this result has none.")
        links = [part.to_frame() for part in (self.autonomy, self.upward, self.downward)]
        return drawings().graph(pd.concat(links), alpha, ax)

    def _heading(self) -> str:
        micros = len(self.upward.value)
        return f"G-emergence of {self.autonomy.target} from {micros} micros ({self._settings()})"

    def _tables(self) -> dict[str, pd.DataFrame]:
        frame = self.to_frame().head(4).set_index("measure").rename_axis(None)
        shown = frame.columns.intersection(["value", "floor", "debiased", "pvalue", "f_pvalue"])
        links = {
            f"{part.measure}{suffix}": values.to_numpy()
            for part in (self.upward, self.downward)
            for suffix, values in (("", part.value), (" p", part.pvalue))
            if values is not None
        }
        return {
            "G-emergence = G-autonomy × mean upward; the floor is what chance gives": frame[shown],
            "Each micro's G-causality": pd.DataFrame(links, self.upward.value.index.tolist()),
        }
