"""The result of `find_macro`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from gemergence.arguments import one_of
from gemergence.arrays import Floats
from gemergence.results.fitted import Columns, Fitted
from gemergence.results.resampled import LEVEL, share_as_high
from gemergence.results.shared_text import documented

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_SHOWN = 12  # A printout shows the variables with the largest loadings.
_FEW_STARTS = 3
_FAR = 30  # Degrees.


class Macro(NamedTuple):
    """One optimum of a search: a macro that no small change improves.

    Attributes
    ----------
    value : float
        Its dynamical dependence in nats, by the exact state-space formula.
    weights : DataFrame
        [component, variable], in the variables' own units: ``data @ weights.T`` is the macro. Its
        components are uncorrelated and have variance 1.
    loadings : DataFrame
        [component, variable]: the correlation of each component with each variable.
    breadth : float
        How many variables it draws on, in effect. That is the dimension if each component is one
        variable, and all of them if they have equal shares in the standardised weights.
    starts : int
        How many starts led to it.
    angle : float
        How far it is from the best macro, in degrees from 0 to 90.
    has_settled : bool
        False if the search ran out of steps while still going down.

    Examples
    --------
    >>> import gemergence as ge
    >>> model = ge.Autoregression([[[0.5, 0], [1, 0]], [[0, 0], [0, 0.5]]])  # 0 drives 1.
    >>> best = model.find_macro().macros[0]
    >>> round(best.value, 6), round(best.breadth, 2)
    (0.0, 1.0)
    """

    value: float
    weights: pd.DataFrame
    loadings: pd.DataFrame
    breadth: float
    starts: int
    angle: float
    has_settled: bool


class Baselines(NamedTuple):
    """Dependence in nats of several macros of one size, all chosen before these rows were seen.

    Attributes
    ----------
    found : float
        The macro that the search found.
    floor : float
        What chance would give that macro if its true dependence were zero.
    principal_components : float
        The leading principal components of the standardised variables.
    random : ndarray
        Each of 999 random macros.

    Examples
    --------
    >>> import gemergence as ge
    >>> others = ge.Autoregression([[0.5, 0], [1, 0]]).find_macro().baselines
    >>> others.found < others.principal_components, others.floor, len(others.random)
    (True, 0.0, 999)
    """

    found: float
    floor: float
    principal_components: float
    random: Floats


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class MacroSearch(Fitted):
    """The macros of least dynamical dependence, and how the search does on rows that it never saw.

    `value`, `weights`, `loadings` and `breadth` are those of the best macro, found on all the rows.

    Attributes
    ----------
    macros : tuple of Macro
        Up to ten distinct optima, best first. `optima` is their table.
    starts : int
        How many macros the search started from.
    baselines : Baselines
        The search's macro beside others. For data, all are chosen on the first half of the rows and
        measured on the second.
    pvalue_interaction : float or None
        The p-value for the null that the macro is made of sources that interact with nothing.
    drift : float or None
        How far the first half's macro is from the best macro of all the rows, in degrees.
    order, n_obs : int
        How many lags were used, and how many rows were predicted.

    Examples
    --------
    >>> import gemergence as ge
    >>> from gemergence.models import linear
    >>> found = ge.find_macro(linear.simulate(), dimension=2)
    >>> found.weights.shape, list(found.optima.columns)
    ((2, 5), ['value', 'starts', 'angle', 'breadth'])
    """

    macros: tuple[Macro, ...]
    starts: int
    baselines: Baselines
    pvalue_interaction: float | None = None
    drift: float | None = None
    data_notes: tuple[str, ...] = ()

    @property
    def value(self) -> float:
        """The least dependence found, in nats. On data it is too low: report `held_out` as well."""
        return self.macros[0].value

    @property
    def weights(self) -> pd.DataFrame:
        """[component, variable]: ``data @ weights.T`` is the best macro."""
        return self.macros[0].weights

    @property
    def loadings(self) -> pd.DataFrame:
        """[component, variable]: how each of the best macro's components correlates with each."""
        return self.macros[0].loadings

    @property
    def breadth(self) -> float:
        """How many variables the best macro draws on, in effect."""
        return self.macros[0].breadth

    @property
    def optima(self) -> pd.DataFrame:
        """A row for each distinct optimum, numbered as in `macros`."""
        table = pd.DataFrame(list(self.macros))[["value", "starts", "angle", "breadth"]]
        return table.rename_axis("optimum")

    @property
    def held_out(self) -> float | None:
        """The dependence, on the second half of the rows, of the macro found on the first."""
        return self.baselines.found if self._is_of_data else None

    @property
    def pvalue_random(self) -> float | None:
        """How often a random macro is no more dependent than `held_out`, on the same rows."""
        found, _, _, random = self.baselines
        return share_as_high(-random, -found) if self._is_of_data else None

    @property
    def pvalue(self) -> float | None:
        """The larger of `pvalue_random` and `pvalue_interaction`: both must hold.

        It is small if the macro beats chance, and isn't just a source that interacts with nothing.
        """
        if self.pvalue_random is None or self.pvalue_interaction is None:
            return None
        return max(self.pvalue_random, self.pvalue_interaction)

    @property
    def verdict(self) -> str:
        """What the held-out rows say, in words. A known model has no verdict."""
        if self.pvalue_random is None or self.pvalue_interaction is None:
            return ""
        if self.pvalue_random > LEVEL:
            return (
                "On held-out rows, the macro is not shown to be less dependent than a random one "
                f"(p = {self.pvalue_random:.3g}). The search may have fitted only noise."
            )
        beats = (
            "On held-out rows, the macro is less dependent than random ones "
            f"(p = {self.pvalue_random:.3g})"
        )
        if self.pvalue_interaction > LEVEL:
            return (
                f"{beats}, but it is not shown to lead or follow anything "
                f"(p = {self.pvalue_interaction:.3g}). It may be only a source that is unrelated "
                "to the rest, and mixed in with them."
            )
        return (
            f"{beats}, and it is not merely a source that interacts with nothing "
            f"(p = {self.pvalue_interaction:.3g}). Even a perfect macro can score two or three "
            "times the floor, since its weights are only estimates."
        )

    def to_frame(self) -> pd.DataFrame:
        """A tidy table of each optimum's weights and loadings, with its row of `optima`."""
        parts = {
            number: pd.DataFrame(
                {"weight": macro.weights.stack(), "loading": macro.loadings.stack()}
            )
            for number, macro in enumerate(self.macros)
        }
        return pd.concat(parts, names=["optimum"]).reset_index().join(self.optima, on="optimum")

    def summary(self) -> Columns:
        """The columns that stand for this result in a table of many."""
        names = ("held_out", "pvalue", "breadth", "order", "n_obs")
        return {"value": [self.value], **{name: getattr(self, name) for name in names}}

    @documented
    def plot(self, ax: "Axes | None" = None, of: str = "loadings") -> "Axes":
        """Draw what the best macro is made of, or how it compares with other macros.

        Parameters
        ----------
        $ax
        of : {"loadings", "baselines", "optima"}
            A map of the loadings; the macro beside principal components and random macros; or each
            optimum's dependence against its breadth.

        $axes
        """
        from gemergence.plots import macros

        one_of("of", of, ("loadings", "baselines", "optima"))
        if of == "baselines":
            return macros.baselines(self.baselines, self._is_of_data, ax)
        if of == "optima":
            return macros.optima(self.optima, ax)
        held_out = "" if self.held_out is None else f" (held out: {self.held_out:.3g})"
        return macros.loadings(self.loadings, f"Dependence {self.value:.3g} nats{held_out}", ax)

    def remarks(self) -> tuple[str, ...]:
        """The sentences to print under a result that was made from this one."""
        return self.data_notes

    @property
    def _is_of_data(self) -> bool:
        return bool(np.isfinite(self.n_obs))

    def _name(self) -> str:
        return "least dynamical dependence"

    def _heading(self) -> str:
        dimension, variables = self.weights.shape
        return (
            f"The least dependent macro of dimension {dimension} in {variables} variables "
            f"({self._settings()})"
        )

    def _tables(self) -> dict[str, pd.DataFrame]:
        found, floor, principal, random = self.baselines
        values = {
            "the macro found": found,
            "principal components": principal,
            "random macros, median": np.median(random),
            "random macros, lowest 5%": np.quantile(random, LEVEL),
        }
        where = ""
        if self._is_of_data:
            values["floor: what chance alone gives"] = floor
            where = ", on the second half of the rows, of macros chosen on the first"
        strongest = np.sort(np.argsort(-(self.loadings.to_numpy() ** 2).sum(axis=0))[:_MOST_SHOWN])
        which = "The" if len(strongest) == self.loadings.shape[1] else "The largest"
        return {
            f"Dependence in nats (0 is a law of its own){where}": pd.DataFrame({"value": values}),
            f"The best optima of {self.starts} starts, with the degrees from the best and the "
            "variables drawn on": self.optima.round(6).round({"angle": 0}).head(5),
            f"{which} loadings: correlations with the best macro's components": (
                self.loadings.iloc[:, strongest].T.round(2) + 0.0
            ),
        }

    def _notes(self) -> tuple[str, ...]:
        best, dimension = self.macros[0], len(self.weights)
        notes = {
            self.verdict: self._is_of_data,
            f"The macro draws on only about {best.breadth:.1f} of the variables. Any that the rest "
            "don't drive make a perfect macro, which says little about the whole.": (
                best.breadth < min(1.25 * dimension, (dimension + self.weights.shape[1]) / 2)
            ),
            f"Only {best.starts} of the starts led to the best macro, so more starts may find a "
            "better one.": best.starts < _FEW_STARTS and best.value > 1e-9,
            "The search was still going slowly down when it stopped.": not best.has_settled,
            f"The first half of the rows gave a macro {self.drift or 0:.0f} degrees from this one, "
            "so don't read much into the loadings. Several macros may be about as good.": (
                (self.drift or 0) > _FAR
            ),
            "At order 1 every mode of the model is a perfect macro, so a value near 0 is no "
            "finding by itself.": self.order == 1,
        }
        return (*(note for note, applies in notes.items() if applies), *self.data_notes)
