"""The result of `psi`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gemergence.arrays import Floats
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
    to_macro : Series
        What the macro, and then each micro, tells of the macro's future.
    $fit

    Examples
    --------
    >>> import gemergence as ge
    >>> model = ge.Autoregression([[0.5, 0], [0, 0.5]])
    >>> round(model.psi(weights=[1, 1]).value, 3)
    0.01
    """

    # Ψ needs only the first row of `information`, so the others are estimated when first wanted.
    to_macro: pd.Series
    rows_of: Callable[[slice], Floats]
    measure: str = "Ψ"

    @property
    def value(self) -> float:
        """Ψ: what the macro tells of its own future, less all that the micros tell one by one."""
        return self.from_macro - self.from_micros

    @cached_property
    def information(self) -> pd.DataFrame:
        """Every mutual information, as [later, earlier], with the macro first."""
        names, rows = self.to_macro.index, [self.to_macro, self.rows_of(slice(1, None))]
        return pd.DataFrame(np.vstack(rows), names.rename("later"), names)

    @property
    def gammas(self) -> pd.Series:
        """Each micro's term of Γ: what the macro tells of its future."""
        return self.information.iloc[1:, 0].rename(None).rename_axis("target")

    @property
    def deltas(self) -> pd.Series:
        """Each micro's term of Δ: that, less all that the micros tell of it one by one."""
        return self.gammas - self.information.to_numpy()[1:, 1:].sum(axis=1)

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
        return float(self.to_macro.iloc[0])

    @property
    def from_micros(self) -> float:
        """The sum that Ψ takes away. It counts what micros share once for each of them."""
        return float(self.to_macro.to_numpy()[1:].sum())

    def quantity(self, of: str = "value") -> Quantity:
        """The attribute called `of`. Ψ and Δ can be negative, and Δ and Γ are maxima of terms."""
        terms = getattr(self, f"{of}s").to_numpy() if of in ("delta", "gamma") else None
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
        rest = {
            name: getattr(self, name) for name in ("delta", "gamma", "estimator", "order", "n_obs")
        }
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
        return psi_terms(self.to_macro, title, ax)

    def _name(self) -> str:
        return self.measure

    def _heading(self) -> str:
        macro, *micros = self.to_macro.index
        settings = self._settings().replace("order", "lag", 1)
        return f"Causal emergence of {macro} from {len(micros)} micros, in nats ({settings})"

    def _tables(self) -> dict[str, pd.DataFrame]:
        shown = self.to_frame().set_index("measure").rename_axis(None)[["value"]]
        return {"Ψ = from the macro − from the micros": shown}

    def _notes(self) -> tuple[str, ...]:
        if self.value <= 0:
            reading = (
                "Ψ is not above 0, which gives no evidence of causal emergence. Nor does it rule "
                "that out: micros that carry the same information push Ψ down."
            )
        elif self.n_obs == np.inf:
            reading = "Ψ is above 0, which is enough for causal emergence."
        else:
            reading = (
                "This estimate of Ψ is above 0, but chance can do that, so it shows nothing alone. "
                "It is evidence of causal emergence only if its interval lies above 0 too, or if "
                "it is above its null."
            )
        return (reading, *super()._notes())
