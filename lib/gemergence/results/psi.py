"""The result of `psi`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gemergence.results.fitted import Columns, Fitted, Quantity
from gemergence.results.shared_text import documented

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@documented
@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Psi(Fitted):
    """Ψ, Δ and Γ in nats, with the mutual informations behind them. Its `order` is the lag.

    Attributes
    ----------
    value : float
        Ψ: what the macro tells of its own future, less all that the micros tell of it one by one.
    deltas, gammas : Series
        Each micro's term of Δ and of Γ.
    information : DataFrame
        Every mutual information, as [later, earlier], with the macro first and then each micro.
    $fit

    Examples
    --------
    >>> import gemergence as ge
    >>> model = ge.Autoregression([[0.5, 0], [0, 0.5]])
    >>> round(model.psi(weights=[1, 1]).value, 3)
    0.01
    """

    value: float
    deltas: pd.Series
    gammas: pd.Series
    information: pd.DataFrame
    measure: str = "Ψ"

    @property
    def delta(self) -> float:
        """Δ: as Ψ, but for the micro whose future gives most. Above 0, causation is downward."""
        return float(self.deltas.max())

    @property
    def gamma(self) -> float:
        """Γ: the most that the macro tells of a micro's future. With Ψ > 0, 0 means decoupled."""
        return float(self.gammas.max())

    @property
    def from_macro(self) -> float:
        """The first term of Ψ."""
        return float(self.information.iloc[0, 0])

    @property
    def from_micros(self) -> float:
        """The sum that Ψ takes away. It counts what micros share once for each of them."""
        return self.from_macro - self.value

    def quantity(self, of: str = "value") -> Quantity:
        """The attribute called `of`. Ψ and Δ can be negative, and Δ and Γ are maxima of terms."""
        terms = {"delta": self.deltas.to_numpy(), "gamma": self.gammas.to_numpy()}.get(of)
        least = -np.inf if of in ("value", "delta", "deltas") else 0.0
        return super().quantity(of)._replace(least=least, terms=terms)

    def to_frame(self) -> pd.DataFrame:
        """A tidy table of Ψ, its two terms, Δ and Γ."""
        values = {
            "Ψ": self.value,
            "from the macro": self.from_macro,
            "from the micros": self.from_micros,
            "Δ": self.delta,
            "Γ": self.gamma,
        }
        frame = pd.Series(values, name="value").rename_axis("measure").reset_index()
        return frame.assign(lag=self.order, n_obs=self.n_obs)

    def summary(self) -> Columns:
        """The columns that stand for this result in a table of many, such as `windows` makes."""
        rest = {name: getattr(self, name) for name in ("delta", "gamma", "order", "n_obs")}
        return {"value": [self.value], **rest}

    @documented
    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw what the macro tells of its own future beside what the micros do, stacked.

        Parameters
        ----------
        $ax

        $axes
        """
        from gemergence.plots.toolbox import psi_terms

        title = f"Ψ = {self.value:.3g}, Δ = {self.delta:.3g}, Γ = {self.gamma:.3g}"
        return psi_terms(self.information.iloc[0], title, ax)

    def _name(self) -> str:
        return self.measure

    def _heading(self) -> str:
        macro, *micros = self.information.index
        settings = self._settings().replace("order", "lag", 1)
        return f"Causal emergence of {macro} from {len(micros)} micros, in nats ({settings})"

    def _tables(self) -> dict[str, pd.DataFrame]:
        shown = self.to_frame().set_index("measure").rename_axis(None)[["value"]]
        return {"Ψ = from the macro − from the micros": shown}

    def _notes(self) -> tuple[str, ...]:
        reading = (
            "Ψ > 0 is enough for causal emergence, but not needed: micros that carry the same "
            "information push it below 0."
        )
        return (reading, *super()._notes())
