"""The result of `spectral`, which can be evaluated at any frequency and over any band."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from numbers import Real
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import spence

from gemergence.arguments import whole_number
from gemergence.arrays import Flags, Floats
from gemergence.errors import DataError, Remedy
from gemergence.results.fitted import Columns, Fitted, Values, labelled_like, tidy_labels
from gemergence.results.result import Result
from gemergence.results.shared_text import documented
from gemergence.var import bands
from gemergence.var.spectra import Curves, Roots

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_VALUES = 20_000_000  # Frequencies × links. As a tidy table, they take about 2 GB.
_DEFAULT_FREQUENCIES = 129
_VALUES_AT_A_TIME = 2**16
_ROOTS_AT_A_TIME = 64  # The product of more distances could overflow.
_MOST_LINKS_SHOWN = 20


@documented
@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Spectrum(Fitted):
    """G-causality in nats at each frequency.

    Attributes
    ----------
    frequencies : ndarray
        The frequencies at which `value` is given.
    sampling_rate : float
        Samples per unit of time, which sets the frequencies' unit.
    time_domain : Result
        The state-space values, with the labels and the tests for no causality at any frequency.
    poles, zeros : ndarray
        The complex numbers that shape each link's curve, as [root, target, source] or, for one
        link, [root]. `gemergence.spectral` gives the formula.
    is_empty : ndarray or None
        For filtered data, whether each of some evenly spaced frequencies, from 0 to half the
        sampling rate, holds no signal. `value` is NaN there.
    is_in_hertz : bool
        Whether the data itself gave the sampling rate, so that the frequencies' unit is known.
    curves, chi_squares
        What `band` needs of each link's fit and test.
    $fit

    Examples
    --------
    >>> import gemergence as ge
    >>> from gemergence.models import linear
    >>> spectrum = ge.spectral(linear.simulate(), source="X1", target="X2", sampling_rate=100)
    >>> spectrum.value.shape, round(spectrum.band(8, 13).value, 1)
    ((129,), 0.7)
    """

    frequencies: Floats
    sampling_rate: float
    time_domain: Result
    poles: Roots
    zeros: Roots
    curves: Sequence[Curves]
    chi_squares: Floats | None = None
    is_empty: Flags | None = None
    is_in_hertz: bool = False
    measure: str = "spectral G-causality"

    @classmethod
    def of(
        cls, whole: Result, curves: Sequence[Curves], frequencies: Floats, sampling_rate: float
    ) -> Self:
        """The spectrum of links that have these `curves`, and the values and tests in `whole`."""
        # A smaller source has fewer roots. The spare ones stay at 0, where they cancel.
        shape, most = np.shape(whole.value), max(own.zeros.shape[1] for own in curves)
        poles, zeros = np.zeros((2, most, *shape), dtype=complex)
        for own in curves:
            cells = (slice(own.zeros.shape[1]), *((own.rows, own.columns) if shape else [None]))
            poles[cells], zeros[cells] = own.poles.T, own.zeros.T
        pvalue, statistic, df = map(np.asarray, (whole.pvalue, whole.statistic, whole.df))
        return cls(
            frequencies=frequencies,
            sampling_rate=float(sampling_rate),
            time_domain=whole,
            poles=poles,
            zeros=zeros,
            curves=curves,
            chi_squares=bands.as_chi_squares(pvalue, statistic, df, whole.test)
            if whole.test
            else None,
            order=whole.order,
            n_obs=whole.n_obs,
            test=whole.test,
            diagnostics=whole.diagnostics,
        )

    @property
    def unit(self) -> str:
        """The unit of `frequencies`, in words."""
        return frequency_unit(self.sampling_rate, self.is_in_hertz)

    @cached_property
    def value(self) -> Floats:
        """The values as [frequency, target, source], or [frequency] for one link."""
        values = np.empty((len(self.frequencies), *self.poles.shape[1:]))
        step = max(_VALUES_AT_A_TIME // values[0].size, 1)
        for first in range(0, len(values), step):
            some = slice(first, first + step)
            points = np.exp(2j * np.pi * self.frequencies[some] / self.sampling_rate)
            values[some] = self._from_distances(_log_distances(points, self.poles, self.zeros))
        values[self._in_stop_band(self.frequencies)] = np.nan
        return values

    @property
    def pvalue(self) -> Values | None:
        """Each link's p-value for no causality at any frequency."""
        return self.time_domain.pvalue

    @property
    def statistic(self) -> Values | None:
        """The statistic of that test."""
        return self.time_domain.statistic

    def band(self, low: float, high: float) -> Result:
        """The exact mean over a band, whichever `frequencies` were asked for.

        Its p-value is the chance of so large a mean if there were no link at all. The test and the
        floor follow Gutknecht and Barnett (2023).

        Parameters
        ----------
        low, high : float
            The edges of the band, in the same unit as `frequencies`.

        Returns
        -------
        Result
            Each link's mean `value`, with its `floor`, `debiased` value and `pvalue`.
        """
        edges = checked_frequencies([low, high], self.sampling_rate, links=1)
        if low >= high:
            raise DataError(f"A band runs from low to high, not from {low:g} to {high:g}.")
        if self._in_stop_band(np.linspace(low, high, 101)).mean() > 0.5:
            raise DataError(
                f"A filter has emptied most of the band from {low:g} to {high:g}, so there is no "
                f"signal there to measure. {self._on_signal()}"
            )
        angles = 2 * np.pi * edges / self.sampling_rate
        to_poles, to_zeros = (_mean_log_distance(x, *angles) for x in (self.poles, self.zeros))
        means, whole = self._from_distances((to_poles - to_zeros).sum(axis=0)), self.time_domain
        floors, pvalues = self._chance(means, *angles)
        band = Result(
            measure=f"G-causality from {low:g} to {high:g}" + " Hz" * self.is_in_hertz,
            value=labelled_like(whole.value, means),
            floor=labelled_like(whole.value, floors),
            pvalue=labelled_like(whole.value, pvalues) if self.test else None,
            test=self.test,
            source=whole.source,
            target=whole.target,
            order=whole.order,
            n_obs=whole.n_obs,
            estimator=whole.estimator,
            diagnostics=whole.diagnostics,
        )
        return band.corrected(self.correction) if self.correction else band

    @documented
    def corrected(self, method: str = "fdr") -> Self:
        """Adjust the p-values for the number of links.

        Parameters
        ----------
        $correction

        Returns
        -------
        Spectrum
            The same result with adjusted p-values.
        """
        return replace(self, time_domain=self.time_domain.corrected(method), correction=method)

    def labels(self, values: Values) -> Columns:
        """The frequency, source and target of each entry of `values`, which is like `value`."""
        if not isinstance(values, np.ndarray):
            return super().labels(values)
        whole = self.time_domain
        links = pd.DataFrame(tidy_labels(whole.value, source=whole.source, target=whole.target))
        rows = np.tile(np.arange(len(links)), len(self.frequencies))
        ends = {end: names.array.take(rows) for end, names in links.items()}
        return {"frequency": self.frequencies.repeat(len(links)), **ends}

    def to_frame(self) -> pd.DataFrame:
        """A tidy table with a row for each frequency, source and target."""
        numbers = {"value": self.value.ravel(), "order": self.order, "n_obs": self.n_obs}
        columns = {"measure": self.measure, **self.labels(self.value), **numbers}
        frame = pd.DataFrame(columns, copy=False)
        return frame.dropna(subset="value", ignore_index=True)

    def summary(self) -> Columns:
        """The columns that stand for this result in a table of many, such as `windows` makes."""
        return dict(self.to_frame().items())

    @documented
    def plot(self, ax: "Axes | None" = None, links: int = 8) -> "Axes":
        """Draw the strongest links against frequency.

        Parameters
        ----------
        $ax
        links : int
            How many links to draw.

        $axes
        """
        from gemergence.plots.toolbox import spectra

        return spectra(self.to_frame(), self.unit, whole_number("links", links), ax)

    def _chance(self, means: Floats, start: float, stop: float) -> Floats:
        """The floors and the p-values of the `means` over a band, given in radians per sample."""
        chance = np.array([0 * means, np.nan * means])
        if self.n_obs == np.inf:  # A known model leaves nothing to chance.
            return chance
        for own in self.curves:
            cells = (own.rows, own.columns) if means.ndim else (None,)
            hidden = bands.hidden_in_band(own, start, stop)
            chance[0, *cells] = own.floors(hidden)
            if self.chi_squares is not None:
                sizes = means[cells], self.chi_squares[cells]
                chance[1, *cells] = bands.band_pvalues(own, hidden, *sizes)
        return chance

    def _in_stop_band(self, frequencies: Floats) -> Flags:
        if self.is_empty is None:
            return np.zeros(len(frequencies), dtype=bool)
        places = 2 * frequencies / self.sampling_rate * (len(self.is_empty) - 1)
        return self.is_empty[np.rint(places).astype(int)]

    def _on_signal(self) -> str:
        grid = np.linspace(0, self.sampling_rate / 2, 501)
        kept = grid[~self._in_stop_band(grid)]
        return f"The signal lies between {kept.min():.3g} and {kept.max():.3g}."

    def _from_distances(self, log_ratio: Floats) -> Floats:
        """The values, given the log ratio of the distances to the poles and to the zeros."""
        return np.asarray(np.maximum(np.asarray(self.time_domain.value) + 2 * log_ratio, 0))

    def _name(self) -> str:
        return self.measure

    def _heading(self) -> str:
        span = f"{self.frequencies.min():g} to {self.frequencies.max():g}"
        span += " Hz" * self.is_in_hertz
        return f"Spectral G-causality in nats, at frequencies from {span} ({self._settings()})"

    def _tables(self) -> dict[str, pd.DataFrame]:
        whole = self.time_domain.as_shown()
        links = whole.to_frame()
        shown = links[links.columns.intersection(["source", "target", "value", "pvalue"])]
        curves = np.nan_to_num(self.value.reshape(len(self.frequencies), -1), nan=-np.inf)
        shown = shown.assign(peak=curves.max(axis=0), at=self.frequencies[curves.argmax(axis=0)])
        shown = shown.dropna(subset="value").nlargest(_MOST_LINKS_SHOWN, "value")
        shown = shown.rename(columns={"value": "time domain", "at": "at frequency"})
        caption = "The strongest links" + f", with p-values {whole.how_corrected()}" * bool(
            self.test
        )
        return {caption if len(links) > 1 else "": shown.set_index(["source", "target"])}

    def _notes(self) -> tuple[str, ...]:
        notes = list(super()._notes())
        if self.is_empty is not None and self.is_empty.any():
            notes.append(f"{self._on_signal()} Frequencies that a filter has emptied are NaN.")
        shortfalls = 2 * np.log(np.maximum(abs(self.zeros), 1)).sum(axis=0)
        if shortfalls.max() >= 1e-6:
            notes.append(
                f"For {np.count_nonzero(shortfalls >= 1e-6)} of the links, the mean over frequency "
                f"is below the time-domain value, by up to {shortfalls.max():.2g}: Geweke's "
                "condition for their equality fails, as it can under strong feedback or strongly "
                "correlated noise."
            )
        return tuple(notes)


def _log_distances(points: Roots, poles: Roots, zeros: Roots) -> Floats:
    """Σ ln|point − pole| − Σ ln|point − zero|. Multiplying first saves most of the logarithms."""
    points = points.reshape(-1, *[1] * (poles.ndim - 1))
    total = np.zeros((len(points), *poles.shape[1:]))
    for roots, sign in ((poles, 1), (zeros, -1)):
        for first in range(0, len(roots), _ROOTS_AT_A_TIME):
            distances = (points - root for root in roots[first : first + _ROOTS_AT_A_TIME])
            total += sign * np.log(abs(reduce(np.multiply, distances)))
    return total


def _mean_log_distance(roots: Roots, start: float, stop: float) -> Floats:
    """The mean of ln|exp(iω) − root| over an arc. Its integral is a dilogarithm."""
    sizes = np.maximum(abs(roots), 1)
    # A root outside the unit circle is as far from each point of it as its mirror image inside is,
    # times its size.
    inside = roots / sizes**2
    first, last = (spence(1 - inside * np.exp(-1j * angle)).imag for angle in (start, stop))
    return np.asarray(np.log(sizes) + (last - first) / (stop - start))


def frequency_unit(sampling_rate: float, is_in_hertz: bool) -> str:
    """Words for the unit of frequencies. Only a rate that the data states is known to be in Hz."""
    if is_in_hertz:
        return "Hz"
    return "cycles per sample" if sampling_rate == 1 else "cycles per unit of time"


def checked_frequencies(frequencies: ArrayLike | None, sampling_rate: float, links: int) -> Floats:
    """The frequencies as an array, if they can be measured for this many links."""
    if not isinstance(sampling_rate, Real) or not 0 < float(sampling_rate) < np.inf:
        raise DataError(f"sampling_rate must be a number above 0, not {sampling_rate!r}.")
    highest = float(sampling_rate) / 2
    if frequencies is None:
        return np.linspace(0, highest, _DEFAULT_FREQUENCIES)
    given = np.atleast_1d(frequencies)
    if given.ndim > 1 or given.dtype.kind not in "iuf" or not len(given):
        raise DataError(f"frequencies must be a list of numbers, not {frequencies!r}.")
    if len(given) > _DEFAULT_FREQUENCIES and len(given) * links > MOST_VALUES:
        raise DataError(
            f"{len(given):,} frequencies for {links:,} links are past the limit of "
            f"{MOST_VALUES:,} values. Ask for fewer, or for one link. The mean over a band is "
            "exact however few there are."
        )
    outside = ~((given >= 0) & (given <= highest * (1 + 1e-12)))
    if outside.any():
        raise DataError(
            f"The frequency {given[outside][0]:g} is not between 0 and {highest:g}, half the "
            "sampling rate. For frequencies in Hz, give ",
            Remedy("sampling_rate", function="sampling_rate"),
            " in Hz.",
        )
    return np.asarray(given.astype(float))
