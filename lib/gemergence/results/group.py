"""The result of `group_emergence`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import stdtr

from gemergence.arguments import one_of
from gemergence.arrays import Floats
from gemergence.results.emergence import Emergence
from gemergence.results.resampled import LEVEL, NullTest, share_as_high
from gemergence.results.shared_text import documented

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class GroupEmergence(NullTest):
    """A group's G-emergence beside that of *surrogates*: the same agents, each shifted in time.

    Only the upper tail, `pvalue`, is a valid test. In a short recording of slow agents, independent
    ones fall below their surrogates too often for `pvalue_below` to be one.

    Attributes
    ----------
    value : float
        The macro's G-autonomy times its mean G-causality from an agent, in nats squared.
    null : ndarray
        The same for each surrogate.
    result : Emergence
        Both factors, and each agent's links. They have no tests, since only the null is valid here.
    macro : Series
        The macro in each frame, with trials end to end. It is NaN where an agent's step is unknown.
    mean : float
        The macro's mean over the rows that were measured.
    null_means : ndarray
        The same for each surrogate.

    Examples
    --------
    >>> import gemergence as ge
    >>> import numpy as np
    >>> walkers = np.random.default_rng(0).normal(size=(500, 4, 2)).cumsum(axis=0)
    >>> test = ge.group_emergence(walkers, surrogates=39)
    >>> test.is_emergent, test.is_coordinated
    (False, False)
    """

    result: Emergence
    macro: pd.Series
    mean: float
    null_means: Floats
    data_notes: tuple[str, ...] = ()

    @property
    def is_emergent(self) -> bool:
        """Whether the group's G-emergence is above its surrogates', at the 5% level."""
        return self.pvalue <= LEVEL

    @property
    def pvalue_mean(self) -> float:
        """The two-sided p-value for the macro's mean being like the surrogates'.

        If the macro changes slowly, surrogates understate how far its mean can stray by chance. So
        this is the larger of their p-value and that of a t-test over the quarters of the recording.
        """
        quarters = [part.mean() for part in np.array_split(self.macro.dropna().to_numpy(), 4)]
        gap, error = abs(np.mean(quarters) - self.null_means.mean()), np.std(quarters, ddof=1) / 2
        return max(self._pvalue_of_shifts, 2 * float(stdtr(3, -gap / error)))

    @property
    def _pvalue_of_shifts(self) -> float:
        above, below = (share_as_high(sign * self.null_means, sign * self.mean) for sign in (1, -1))
        return min(1.0, 2 * min(above, below))

    @property
    def is_coordinated(self) -> bool:
        """Whether the macro's mean differs from its surrogates', at the 5% level."""
        return self.pvalue_mean <= LEVEL

    @property
    def verdict(self) -> str:
        """What the null says of G-emergence and of coordination, in two sentences."""
        name, usual = self.macro.name, np.median(self.null_means)
        emergence = (
            f"The group's {name} is {'' if self.is_emergent else 'not shown to be '}more "
            f"G-emergent than that of the same agents shifted in time (p = {self.pvalue:.3g})."
        )
        coordination = (
            f"The agents are {'' if self.is_coordinated else 'not shown to be '}coordinated: their "
            f"{name} averages {self.mean:.3g}, against {usual:.3g} when they are shifted "
            f"(p = {self.pvalue_mean:.3g})."
        )
        return f"{emergence} {coordination}"

    def to_frame(self) -> pd.DataFrame:
        """A table of one row: the null's summary, both factors, and the macro's mean."""
        extra = {
            "autonomy": self.result.autonomy.value,
            "mean_upward": self.result.mean_upward,
            "mean": self.mean,
            "null_mean": np.median(self.null_means),
            "pvalue_mean": self.pvalue_mean,
            "order": self.order,
            "n_obs": self.n_obs,
        }
        return super().to_frame().drop(columns=["statistic", "pvalue_below"]).assign(**extra)

    @documented
    def plot(self, ax: "Axes | None" = None, of: str = "value") -> "Axes":
        """Draw the surrogates, and where the group falls among them.

        Parameters
        ----------
        $ax
        of : {"value", "mean"}
            Whether to show G-emergence, or the macro's mean.

        $axes
        """
        from gemergence.plots.groups import among_surrogates

        one_of("of", of, ("value", "mean"))
        if of == "mean":
            label = f"mean {self.macro.name}"
            return among_surrogates(self.null_means, self.mean, label, self.pvalue_mean, ax)
        return among_surrogates(
            self.null, self.statistic, f"{self.measure} (nats²)", self.pvalue, ax
        )

    def _tables(self) -> dict[str, pd.DataFrame]:
        tests = {
            "G-emergence": (self.value, self.null, self.pvalue),
            f"mean {self.macro.name}": (self.mean, self.null_means, self.pvalue_mean),
        }
        rows = {
            name: [value, *np.quantile(null, [0.5, 0.025, 0.975]), pvalue]
            for name, (value, null, pvalue) in tests.items()
        }
        table = pd.DataFrame(rows, ["group", "surrogates", "low", "high", "pvalue"]).T
        return {"The group, and the median and middle 95% of its surrogates": table}

    def _notes(self) -> tuple[str, ...]:
        notes = [
            self.verdict,
            f"G-emergence is the G-autonomy of the {self.macro.name}, "
            f"{self.result.autonomy.value:.3g}, times its mean G-causality from an agent's "
            f"heading, {self.result.mean_upward:.3g}. Of {len(self.macro):,} frames, "
            f"{self.n_obs:,} had every agent in view for long enough to be used.",
        ]
        if self._pvalue_of_shifts <= LEVEL < self.pvalue_mean:
            notes.append(
                "The mean lies outside most surrogates', but that alone isn't enough: it must "
                "also differ steadily from one quarter of the recording to the next."
            )
        if self.is_emergent or self.is_coordinated:
            notes.append(
                "Agents that all follow one outside cue, such as a feeder or a change of light, "
                "differ from their surrogates too, even if they ignore each other."
            )
        if len(self.null) < 2 / LEVEL - 1:
            notes.append("Coordination can't reach the 5% level with fewer than 39 surrogates.")
        return (*notes, *self.data_notes)
