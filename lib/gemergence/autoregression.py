"""A known autoregression: simulate it, and compare an analysis with its exact values."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gemergence.arguments import whole_number
from gemergence.arrays import Floats
from gemergence.errors import DataError
from gemergence.measures import partial
from gemergence.measures.dependence import dependence, replaceable
from gemergence.measures.rosas import Psi, informations
from gemergence.measures.spectra import Spectrum, spectrum
from gemergence.measures.subjects import link_ends, optional_ends
from gemergence.results.emergence import Emergence
from gemergence.results.result import Result
from gemergence.series.inputs import as_recording
from gemergence.series.macros import members, micro_groups
from gemergence.series.recording import MAX_REGRESSORS
from gemergence.series.table import Data
from gemergence.var import exact
from gemergence.var.analysis import Analysis
from gemergence.var.diagnostics import LARGEST_STABLE_ROOT, spectral_radius
from gemergence.var.state_space import Process, fitted_process

_MOST_VALUES = 10**9  # In one simulation, which then takes 8 GB.


class Autoregression:
    """The stable process x(t) = mean + Σₖ Aₖ (x(t − k) − mean) + e(t), with Gaussian noise e.

    Each measure's method gives what the function of the same name, with the same defaults, tends
    to with endless data. `order` is by default the model's own, and may be higher.

    Args:
        coefficients: The Aₖ as [lag, target, source], or one [target, source] matrix.
        noise: The covariance of e, or its variances alone. By default they are 1.
        names: The variables' names. By default they are numbered from 0.
        mean: Each variable's mean, which only `simulate` uses.
    """

    def __init__(
        self,
        coefficients: ArrayLike,
        noise: ArrayLike = 1.0,
        names: Iterable[Hashable] | None = None,
        mean: ArrayLike = 0.0,
    ) -> None:
        self.coefficients = _checked_coefficients(coefficients)
        self.order, n, _ = self.coefficients.shape
        self.noise = _checked_noise(noise, n)
        self.names = pd.Index(range(n) if names is None else list(names))
        if len(self.names) != n or not self.names.is_unique:
            raise DataError(f"The model has {n} variables, so it needs {n} different names.")
        self.mean = _numbers("mean", mean, (), (n,))

        # The measures work in units of each variable's noise, so that no scale is extreme.
        self._scales = scales = np.sqrt(self.noise.diagonal())
        self._process = Process(
            self.coefficients * scales / scales[:, None], self.noise / scales / scales[:, None]
        )
        self._recording = exact.unsampled(self.names)
        self.spectral_radius = spectral_radius(self._process.coefficients)
        if self.spectral_radius >= LARGEST_STABLE_ROOT:
            raise DataError(
                f"The model is unstable: its largest root is {self.spectral_radius:.6g}, and it "
                "has a stationary state only if that is below 1. Use smaller coefficients."
            )

    @classmethod
    def fit(cls, data: Data, order: int | str = "auto") -> Self:
        """The model that the measures fit to `data`, in its units, less any trend or offsets."""
        recording = as_recording(data)
        process = fitted_process(Analysis(recording, order, 1, None).fit)
        scales = recording.scales
        coefficients = process.coefficients * scales[:, None] / scales
        noise = process.noise * scales[:, None] * scales
        return cls(coefficients, noise, recording.names, recording.means)

    def __repr__(self) -> str:
        size = f"{len(self.names)} variables, order {self.order}"
        return f"Autoregression({size}, largest root {self.spectral_radius:.4g})"

    def simulate(self, steps: int = 10_000, seed: int = 0, trials: int = 1) -> pd.DataFrame:
        """`steps` samples, stationary from the first. Several trials get a `trial` index level."""
        from gemergence.models.autoregressive import respond  # Only this needs numba.

        order, n = self.order, len(self.names)
        whole_number("trials", trials, high=_MOST_VALUES // (n * (order + 1)))
        whole_number("steps", steps, high=_MOST_VALUES // (n * trials))
        whole_number("seed", seed, low=0)
        series = np.random.default_rng(seed).standard_normal((trials, order + steps, n))
        lags = series[:, :order].reshape(trials, -1) @ _root(exact.lag_covariance(self._process))
        series = series @ _root(self._process.noise)
        series[:, :order] = lags.reshape(trials, order, n)[:, ::-1]
        respond(np.ascontiguousarray(self._process.coefficients.transpose(0, 2, 1)), series)
        series *= self._scales
        series += self.mean
        index = None
        if trials > 1:
            index = pd.MultiIndex.from_product([range(trials), range(steps)], names=["trial", None])
        return pd.DataFrame(series[:, order:].reshape(-1, n), index, self.names, copy=False)

    def granger(self, *, order: int | None = None, estimator: str = "regression") -> Result:
        """G-causality between every pair, with G-autonomy on the diagonal."""
        return self._subject(order, estimator).every_pair()

    def causality(
        self, source: Any, target: Any, *, order: int | None = None, estimator: str = "regression"
    ) -> Result:
        """G-causality from `source` to `target`. A list names a group."""
        return self._subject(order, estimator).one_link(*link_ends(self._recording, source, target))

    def autonomy(
        self, target: Any, *, order: int | None = None, estimator: str = "regression"
    ) -> Result:
        """G-autonomy of `target`."""
        return self.causality(target, target, order=order, estimator=estimator)

    def emergence(
        self, macro: Any, *, order: int | None = None, estimator: str = "regression"
    ) -> Emergence:
        """G-emergence of `macro` from the other variables."""
        return self._subject(order, estimator).emergence(self._recording.group(macro))

    def partial_granger(
        self, source: Any = None, target: Any = None, *, order: int | None = None
    ) -> Result:
        """Partial G-causality between every pair, or from `source` to `target`."""
        subject = replace(self._subject(order, "regression"), is_partial=True)
        return subject.between(optional_ends(self._recording, source, target), partial.MEASURE)

    def spectral(
        self,
        frequencies: ArrayLike | None = None,
        *,
        sampling_rate: float = 1.0,
        source: Any = None,
        target: Any = None,
    ) -> Spectrum:
        """Conditional G-causality by frequency, between every pair or from `source` to `target`."""
        subject = self._subject(None, "state-space")
        ends = optional_ends(self._recording, source, target)
        return spectrum(subject, self._process, ends, frequencies, sampling_rate)

    def psi(
        self, macro: Any = None, *, weights: Any = None, lag: int = 1, micros: Any = None
    ) -> Psi:
        """Ψ, Δ and Γ of the variables named as `macro`, or of a weighted sum of the variables.

        `weights` has an entry for each variable, or maps names to them, with rows for a vector.
        """
        whole_number("lag", lag, high=10**6)
        name, rows = self._macro(macro, weights)
        macros = () if macro is None else self._recording.group(macro)
        parts = micro_groups(self._recording, macros, micros)
        views = np.vstack([rows, np.eye(len(self.names))[list(members(parts.values()))]])
        both = np.kron(np.eye(2), views)
        covariance = both @ exact.pair_covariance(self._process, lag) @ both.T
        sizes = [len(rows), *map(len, parts.values())]
        information = informations(covariance, [name, *parts], sizes)
        return Psi(information=information, order=lag, n_obs=math.inf)

    def dynamical_dependence(
        self,
        macro: Any = None,
        *,
        weights: Any = None,
        order: int | None = None,
        estimator: str = "state-space",
    ) -> Result:
        """Dynamical dependence of the variables named as `macro`, or of `weights` as in `psi`."""
        name, rows = self._macro(macro, weights)
        micros = np.delete(np.eye(len(self.names)), replaceable(rows), axis=0)
        subject = self._subject(order, estimator)
        subject.process = exact.in_basis(subject.process, np.vstack([rows, micros]))
        return replace(dependence(subject, tuple(range(len(rows)))), target=name)

    def _subject(self, order: int | None, estimator: str) -> exact.Exact:
        order = self.order if order is None else order
        whole_number("order", order, self.order, MAX_REGRESSORS // len(self.names))
        padded = np.pad(self._process.coefficients, [(0, order - self.order), (0, 0), (0, 0)])
        return exact.Exact(Process(padded, self._process.noise), self._recording, estimator)

    def _macro(self, macro: Any, weights: Any) -> tuple[Hashable, Floats]:
        """The macro's name, and orthonormal rows that make it from the scaled variables."""
        n = len(self.names)
        if (macro is None) == (weights is None):
            raise DataError("Give either the macro's name, or the weights that make it.")
        if weights is None:
            macros = self._recording.group(macro)
            return self._recording.label(macros), np.eye(n)[list(macros)]
        if isinstance(weights, Mapping | pd.Series | pd.DataFrame):
            self._recording.group(list(weights.keys()))
            weights = np.transpose(np.broadcast_arrays(*(weights.get(v, 0) for v in self.names)))
        rows = np.atleast_2d(_numbers("weights", weights, (n,), (None, n))) * self._scales
        if np.linalg.matrix_rank(rows) < len(rows):
            raise DataError("A row of the weights is zero, or a weighted sum of the other rows.")
        return "the macro", np.asarray(np.linalg.qr(rows.T).Q.T)


def _numbers(name: str, given: Any, *shapes: tuple[int | None, ...]) -> Floats:
    """A read-only copy of finite numbers that have one of `shapes`, where None is any length."""
    try:
        array = np.array(given, dtype=float)
    except (TypeError, ValueError) as error:
        raise DataError(f"{name} must be an array of numbers.") from error
    if not array.size or not np.isfinite(array).all():
        raise DataError(f"{name} is empty, or holds a value that is missing or infinite.")
    for shape in shapes:
        lengths = zip(shape, array.shape, strict=False)
        if len(shape) == array.ndim and all(wanted in (None, has) for wanted, has in lengths):
            array.flags.writeable = False
            return array
    wanted = " or ".join(str(shape).replace("None", "any") for shape in shapes)
    raise DataError(f"{name} must have shape {wanted}, not {array.shape}.")


def _checked_coefficients(given: ArrayLike) -> Floats:
    coefficients = _numbers("coefficients", given, (None,) * 2, (None,) * 3)
    *_, targets, sources = coefficients.shape
    if targets != sources:
        raise DataError(
            f"coefficients must be [lag, target, source], but its shape is {coefficients.shape}. "
            "If the lag comes last, pass coefficients.transpose(2, 0, 1)."
        )
    if coefficients.size // targets > MAX_REGRESSORS:
        raise DataError(f"Variables × order is past the limit of {MAX_REGRESSORS:,}.")
    return coefficients.reshape(-1, targets, sources)


def _checked_noise(given: ArrayLike, n: int) -> Floats:
    noise = _numbers("noise", given, (), (n,), (n, n))
    noise = noise if noise.ndim == 2 else _numbers("noise", np.eye(n) * noise, (n, n))
    if (noise.diagonal() > 0).all():
        scales = np.sqrt(noise.diagonal())
        correlation = noise / scales / scales[:, None]
        if np.allclose(correlation, correlation.T) and np.linalg.eigvalsh(correlation)[0] > 1e-14:
            return noise
    raise DataError(
        "noise must be a covariance, symmetric and positive definite: every variable needs some "
        "noise of its own. For a macro that is a sum of others, use weights= instead."
    )


def _root(covariance: Floats) -> Floats:
    """The symmetric square root, which unlike eigenvectors' signs is the same on every machine."""
    variances, directions = np.linalg.eigh(covariance)
    return np.asarray(directions * np.sqrt(np.maximum(variances, 0)) @ directions.T)
