"""Conditional spectral G-causality (Geweke 1984), in state-space form (Barnett and Seth 2015).

Without the source, the target's prediction error is white. Part of it is the target's own noise,
passed through a filter G(z), and the causality at a frequency is ln(whole / that part). G is a
ratio of polynomials, so with F the time-domain value and z = exp(iω),

    f(ω) = F + 2 Σ ln|z − pole| − 2 Σ ln|z − zero|,

which can be evaluated anywhere, and averaged over any band, exactly.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import spence

from gemergence.arrays import Floats, Ints
from gemergence.errors import DataError
from gemergence.measures.subjects import Ends, Estimate, Subject, optional_ends
from gemergence.results.result import Fitted, Result, Values, labelled_like, tidy_labels
from gemergence.series.inputs import as_recording
from gemergence.series.recording import Group
from gemergence.series.table import Data
from gemergence.var.analysis import Analysis
from gemergence.var.state_space import Process

Roots = NDArray[np.complex128]

_DEFAULT_FREQUENCIES = 129
_MOST_LINKS_SHOWN = 20


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Spectrum(Fitted):
    """G-causality in nats at each frequency, as `value[frequency, target, source]`.

    The diagonal is NaN, and for one link `value` has only its first axis. `time_domain` holds the
    state-space values, with the labels and the tests of 'no causality at any frequency'.
    """

    frequencies: Floats
    sampling_rate: float
    time_domain: Result
    poles: Roots  # Both are [root, target, source], or [root] for one link.
    zeros: Roots
    measure: str = "spectral G-causality"

    @cached_property
    def value(self) -> Floats:
        points = np.exp(2j * np.pi * self.frequencies / self.sampling_rate)
        return self._summed(lambda roots: np.log(abs(np.subtract.outer(points, roots))))

    @property
    def pvalue(self) -> Values:
        return self.time_domain.pvalue

    @property
    def statistic(self) -> Values:
        return self.time_domain.statistic

    def band(self, low: float, high: float) -> Result:
        """The exact mean from `low` to `high`, whichever `frequencies` were asked for."""
        edges = _checked_frequencies([low, high], self.sampling_rate)
        if low >= high:
            raise DataError(f"A band runs from low to high, not from {low:g} to {high:g}.")
        angles = 2 * np.pi * edges / self.sampling_rate
        means = self._summed(lambda roots: _mean_log_distance(roots, *angles))
        untested: dict[str, Any] = dict.fromkeys(["test", "statistic", "df", "pvalue", "f_pvalue"])
        return replace(
            self.time_domain,
            measure=f"G-causality from {low:g} to {high:g}",
            value=labelled_like(self.time_domain.value, means),
            floor=None,
            **untested,
        )

    def corrected(self, method: str = "fdr") -> Self:
        """The same with p-values adjusted over all links: "bonferroni" or "fdr"."""
        return replace(self, time_domain=self.time_domain.corrected(method), correction=method)

    def labels(self) -> dict[str, Any]:
        """The frequency, source and target of each entry of `value`."""
        whole, count = self.time_domain, len(self.frequencies)
        links = tidy_labels(whole.value, source=whole.source, target=whole.target)
        repeated = {end: names * count for end, names in links.items()}
        return {"frequency": self.frequencies.repeat(np.size(whole.value)), **repeated}

    def to_frame(self) -> pd.DataFrame:
        """A tidy table with a row for each frequency, source and target."""
        numbers = {"value": self.value.ravel(), "order": self.order, "n_obs": self.n_obs}
        frame = pd.DataFrame({"measure": self.measure, **self.labels(), **numbers})
        return frame.dropna(subset="value", ignore_index=True)

    def summary(self) -> dict[str, Any]:
        """The columns that stand for this result in a table of many."""
        return dict(self.to_frame().items())

    def plot(self, ax: Any = None, links: int = 8) -> Any:
        """Draw the strongest `links` against frequency."""
        from gemergence.plots.toolbox import spectra

        unit = "cycles per sample" if self.sampling_rate == 1 else "cycles per unit of time"
        return spectra(self.to_frame(), unit, links, ax)

    def _summed(self, log_distance: Callable[[Roots], Floats]) -> Floats:
        pairs = zip(self.poles, self.zeros, strict=True)
        terms = sum(log_distance(poles) - log_distance(zeros) for poles, zeros in pairs)
        return np.asarray(np.maximum(np.asarray(self.time_domain.value) + 2 * terms, 0))

    def _heading(self) -> str:
        span = f"{self.frequencies.min():g} to {self.frequencies.max():g}"
        return f"Spectral G-causality in nats, at frequencies from {span} ({self._settings()})"

    def _tables(self) -> dict[str, pd.DataFrame]:
        links = self.time_domain.to_frame()
        shown = links[links.columns.intersection(["source", "target", "value", "pvalue"])]
        curves = self.value.reshape(len(self.frequencies), -1)
        shown = shown.assign(peak=curves.max(axis=0), at=self.frequencies[curves.argmax(axis=0)])
        shown = shown.dropna(subset="value").nlargest(_MOST_LINKS_SHOWN, "value")
        shown = shown.rename(columns={"value": "time domain", "at": "at frequency"})
        return {"The strongest links" * (len(links) > 1): shown.set_index(["source", "target"])}

    def _notes(self) -> tuple[str, ...]:
        shortfalls = 2 * np.log(np.maximum(abs(self.zeros), 1)).sum(axis=0)
        if shortfalls.max() < 1e-6:
            return super()._notes()
        return (
            *super()._notes(),
            f"For {np.count_nonzero(shortfalls >= 1e-6)} of the links, the mean over frequency is "
            f"below the time-domain value, by up to {shortfalls.max():.2g}: Geweke's condition for "
            "their equality fails, as it can under strong feedback or strongly correlated noise.",
        )


def spectral(
    data: Data,
    frequencies: ArrayLike | None = None,
    *,
    sampling_rate: float = 1.0,
    source: Any = None,
    target: Any = None,
    order: int | str = "auto",
    test: str | None = "robust",
    check: bool = True,
) -> Spectrum:
    """Conditional G-causality by frequency, between every pair or from `source` to `target`.

    Its mean over frequency is the state-space value, unless a note on the result says otherwise.

    Args:
        data: As for `granger`, like `order`, `test` and `check`.
        frequencies: Any from 0 to half the sampling rate. By default, 129 evenly spaced.
        sampling_rate: Samples per unit of time. In Hz, it makes every frequency Hz. At the
            default of 1, frequencies are cycles per sample.
        source, target: One link's ends. A list names a group.
    """
    recording = as_recording(data)
    ends = optional_ends(recording, source, target)
    estimate = Estimate(Analysis(recording, order, 1, test), check, "state-space")
    return spectrum(estimate, estimate.process, ends, frequencies, sampling_rate)


def band_causality(
    data: Data,
    low: float,
    high: float,
    *,
    sampling_rate: float = 1.0,
    source: Any = None,
    target: Any = None,
    order: int | str = "auto",
    check: bool = True,
) -> Result:
    """`spectral(...).band(low, high)` as a measure, for `interval`, `agent_null` and `windows`."""
    link: dict[str, Any] = {"source": source, "target": target, "order": order, "check": check}
    return spectral(data, sampling_rate=sampling_rate, test=None, **link).band(low, high)


def spectrum(
    subject: Subject, process: Process, ends: Ends | None, frequencies: Any, sampling_rate: float
) -> Spectrum:
    """The spectrum of one link, or of every pair, of the process that `subject` describes."""
    frequencies = _checked_frequencies(frequencies, sampling_rate)
    if ends:
        poles, zeros = _roots(process, ends[0], np.array([ends[1]]))
        poles, zeros = poles[:, 0], zeros[:, 0]
    else:
        poles, zeros = np.zeros((2, *process.coefficients.shape), dtype=complex)
        for source in range(len(process.noise)):
            others = process.others((source,))
            found = _roots(process, (source,), others[:, None])
            poles[:, others, source], zeros[:, others, source] = found
    whole = subject.between(ends, "G-causality")
    settings = ("order", "n_obs", "test", "diagnostics")
    return Spectrum(
        frequencies=frequencies,
        sampling_rate=float(sampling_rate),
        time_domain=whole,
        poles=poles,
        zeros=zeros,
        **{name: getattr(whole, name) for name in settings},
    )


def _roots(process: Process, source: Group, targets: Ints) -> tuple[Roots, Roots]:
    """The poles and zeros of G for each row of `targets`, as [root, target].

    With A the transition of the filter's error, W the target's weights on that error, and B what
    the target's own noise takes from it, G(z) = I − W (z − A)⁻¹ B.
    """
    kalman = process.without(source)
    gain = kalman.gain()
    closed_loop = kalman.transition - gain @ kalman.observation
    own_noise = kalman.noise_root[process.others(source).searchsorted(targets)]
    feedback = gain @ np.linalg.pinv(own_noise) @ kalman.weights[targets]
    poles, zeros = np.linalg.eigvals(closed_loop), np.linalg.eigvals(closed_loop + feedback).T
    return np.broadcast_to(poles[:, None], zeros.shape).astype(complex), zeros.astype(complex)


def _mean_log_distance(roots: Roots, start: float, stop: float) -> Floats:
    """The mean of ln|exp(iω) − root| over an arc. Its integral is a dilogarithm."""
    sizes = np.maximum(abs(roots), 1)
    inside = roots / sizes**2  # A root's mirror image in the unit circle is as far, to scale.
    first, last = (spence(1 - inside * np.exp(-1j * angle)).imag for angle in (start, stop))
    return np.asarray(np.log(sizes) + (last - first) / (stop - start))


def _checked_frequencies(frequencies: Any, sampling_rate: Any) -> Floats:
    if not isinstance(sampling_rate, Real) or not 0 < float(sampling_rate) < np.inf:
        raise DataError(f"sampling_rate must be a number above 0, not {sampling_rate!r}.")
    highest = float(sampling_rate) / 2
    if frequencies is None:
        return np.linspace(0, highest, _DEFAULT_FREQUENCIES)
    given = np.atleast_1d(frequencies)
    if given.ndim > 1 or given.dtype.kind not in "iuf" or not len(given):
        raise DataError(f"frequencies must be a list of numbers, not {frequencies!r}.")
    outside = ~((given >= 0) & (given <= highest * (1 + 1e-12)))
    if outside.any():
        raise DataError(
            f"The frequency {given[outside][0]:g} is not between 0 and {highest:g}, half the "
            "sampling rate. For frequencies in Hz, give sampling_rate in Hz."
        )
    return np.asarray(given.astype(float))
