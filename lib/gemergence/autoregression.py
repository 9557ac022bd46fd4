"""A known autoregression: simulate it, and compare an analysis with its exact values."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gemergence.arguments import whole_number
from gemergence.arrays import Floats
from gemergence.docstrings import filled_from
from gemergence.errors import DataError
from gemergence.measures import partial_causality
from gemergence.measures.causal_emergence import criteria
from gemergence.measures.dependence import dependence_in, replaceable
from gemergence.measures.g_emergence import emergence_in
from gemergence.measures.macro_search import search_in_model
from gemergence.measures.shared_text import TEXTS
from gemergence.measures.spectral_causality import spectrum_of
from gemergence.measures.systems import between_variables, every_pair, one_link
from gemergence.results.emergence import Emergence
from gemergence.results.macro import MacroSearch
from gemergence.results.psi import Psi
from gemergence.results.result import Result
from gemergence.results.spectrum import Spectrum
from gemergence.series.inputs import as_recording
from gemergence.series.recording import MAX_REGRESSORS
from gemergence.series.table import Data
from gemergence.series.variables import Micros, Names, Variables, joined
from gemergence.var import exact
from gemergence.var.gaussian_information import informations
from gemergence.var.model import choose_model
from gemergence.var.stability import LARGEST_STABLE_ROOT, spectral_radius
from gemergence.var.state_space import Process, fitted_process

Weights: TypeAlias = ArrayLike | Mapping[Hashable, ArrayLike] | pd.Series | pd.DataFrame

_documented = filled_from(
    TEXTS
    | {
        "own_order": """
order : int, optional
    The order of the model that is imagined to be fitted. By default it is this model's own, and
    it may be higher.
""",
        "weights": """
weights : array_like or dict, optional
    In place of `macro`, the weights of a sum of the variables: one for each variable, or a map
    from names to weights. Several rows make a vector.
""",
    }
)

_MOST_VALUES = 10**9  # In one simulation, which then takes 8 GB.


@_documented
class Autoregression:
    """The stable process x(t) = mean + Σₖ Aₖ (x(t − k) − mean) + e(t), with Gaussian noise e.

    Each measure's method gives what the function of the same name, with the same defaults, tends
    to with endless data.

    Parameters
    ----------
    coefficients : array_like
        The Aₖ as [lag, target, source], or one [target, source] matrix.
    noise : array_like
        The covariance of e, or its variances alone. By default they are 1.
    names : list, optional
        The variables' names. By default they are numbered from 0.
    mean : array_like
        Each variable's mean, which only `simulate` uses.

    Attributes
    ----------
    order : int
        The number of lags.
    spectral_radius : float
        The largest root: the factor by which the slowest shock shrinks at each step.

    References
    ----------
    $state_space

    Examples
    --------
    >>> import gemergence as ge
    >>> model = ge.Autoregression([[0, 0], [1, 0]], names=["x", "y"])  # x drives y.
    >>> round(model.causality("x", "y").value, 3)  # This is ln 2.
    0.693
    >>> round(ge.causality(model.simulate(), "x", "y").value, 1)
    0.7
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
        self._variables = Variables(self.names)
        self.spectral_radius = spectral_radius(self._process.coefficients)
        if self.spectral_radius >= LARGEST_STABLE_ROOT:
            raise DataError(
                f"The model is unstable: its largest root is {self.spectral_radius:.6g}, and it "
                "has a stationary state only if that is below 1. Use smaller coefficients."
            )

    @classmethod
    @_documented
    def fit(cls, data: Data, order: int | str = "auto") -> Self:
        """The model that the measures fit to `data`, in its units, less any trend or offsets.

        Parameters
        ----------
        $data
        $order

        Returns
        -------
        Autoregression
            The fitted model.
        """
        recording = as_recording(data)
        process = fitted_process(choose_model(recording, order, 1, None).fit)
        scales = recording.scales
        coefficients = process.coefficients * scales[:, None] / scales
        noise = process.noise * scales[:, None] * scales
        return cls(coefficients, noise, recording.names, recording.means)

    def __repr__(self) -> str:
        size = f"{len(self.names)} variables, order {self.order}"
        return f"Autoregression({size}, largest root {self.spectral_radius:.4g})"

    @_documented
    def simulate(self, steps: int = 10_000, seed: int = 0, trials: int = 1) -> pd.DataFrame:
        """Draw data from the model, stationary from its first sample.

        Parameters
        ----------
        steps : int
            The samples in each trial.
        seed : int
            The same seed gives the same data.
        trials : int
            How many independent trials to draw.

        Returns
        -------
        DataFrame
            A column for each variable. Several trials get a `trial` index level.
        """
        from gemergence.models.autoregressive import respond  # Only simulating needs it.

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

    @_documented
    def granger(self, *, order: int | None = None, estimator: str = "regression") -> Result:
        """G-causality between every pair, with G-autonomy on the diagonal.

        Parameters
        ----------
        $own_order
        $estimator

        Returns
        -------
        Result
            The exact [target, source] matrix, with no tests.
        """
        return every_pair(self._system(order, estimator))

    @_documented
    def causality(
        self,
        source: Names,
        target: Names,
        *,
        order: int | None = None,
        estimator: str = "regression",
    ) -> Result:
        """G-causality from `source` to `target`.

        Parameters
        ----------
        source, target : name or list of names
            The ends of the link. A list names a group.
        $own_order
        $estimator

        Returns
        -------
        Result
            The exact value, with no test.
        """
        return one_link(self._system(order, estimator), *self._variables.link(source, target))

    @_documented
    def autonomy(
        self, target: Names, *, order: int | None = None, estimator: str = "regression"
    ) -> Result:
        """G-autonomy of `target`.

        Parameters
        ----------
        target : name or list of names
            The variable, or a group.
        $own_order
        $estimator

        Returns
        -------
        Result
            The exact value, with no test.
        """
        return self.causality(target, target, order=order, estimator=estimator)

    @_documented
    def emergence(
        self, macro: Names, *, order: int | None = None, estimator: str = "regression"
    ) -> Emergence:
        """G-emergence of `macro` from the other variables.

        Parameters
        ----------
        $macro
        $own_order
        $estimator

        Returns
        -------
        Emergence
            The exact value and its factors, with no tests.
        """
        return emergence_in(self._system(order, estimator), self._variables.group(macro))

    @_documented
    def partial_granger(
        self, source: Names = None, target: Names = None, *, order: int | None = None
    ) -> Result:
        """Partial G-causality between every pair, or from `source` to `target`.

        Parameters
        ----------
        $link
        $own_order

        Returns
        -------
        Result
            The exact value, with no test.
        """
        system = replace(self._system(order, "regression"), is_partial=True)
        ends = self._variables.optional_link(source, target)
        return between_variables(system, ends, partial_causality.MEASURE)

    @_documented
    def spectral(
        self,
        frequencies: ArrayLike | None = None,
        *,
        sampling_rate: float = 1.0,
        source: Names = None,
        target: Names = None,
    ) -> Spectrum:
        """G-causality at each frequency, between every pair or from `source` to `target`.

        Parameters
        ----------
        frequencies : array_like, optional
            Any from 0 to half the sampling rate. By default there are 129, evenly spaced.
        $sampling_rate
        $link

        Returns
        -------
        Spectrum
            The exact spectrum, with no tests.
        """
        system = self._system(None, "state-space")
        ends = self._variables.optional_link(source, target)
        return spectrum_of(system, self._process, ends, frequencies, sampling_rate)

    @_documented
    def psi(
        self,
        macro: Names = None,
        *,
        weights: Weights | None = None,
        lag: int = 1,
        micros: Micros = None,
    ) -> Psi:
        """Ψ, Δ and Γ of the variables named as `macro`, or of a weighted sum of the variables.

        Parameters
        ----------
        $macro
        $weights
        lag : int
            How many samples ahead to look.
        micros : list or dict, optional
            The micros, as for `gemergence.psi`.

        Returns
        -------
        Psi
            The exact values.
        """
        whole_number("lag", lag, high=10**6)
        name, rows = self._macro(macro, weights)
        macros = () if macro is None else self._variables.group(macro)
        parts = self._variables.named_micros(macros, micros)
        views = np.vstack([rows, np.eye(len(self.names))[list(joined(parts.values()))]])
        both = np.kron(np.eye(2), views)
        covariance = both @ exact.pair_covariance(self._process, lag) @ both.T
        sizes = [len(rows), *map(len, parts.values())]
        information = informations(covariance, [name, *parts], sizes)
        return criteria(information, order=lag, n_obs=math.inf)

    @_documented
    def dynamical_dependence(
        self,
        macro: Names = None,
        *,
        weights: Weights | None = None,
        order: int | None = None,
        estimator: str = "state-space",
    ) -> Result:
        """Dynamical dependence of the variables named as `macro`, or of a weighted sum.

        Parameters
        ----------
        $macro
        $weights
        $own_order
        $estimator

        Returns
        -------
        Result
            The exact value, with no test.
        """
        name, rows = self._macro(macro, weights)
        micros = np.delete(np.eye(len(self.names)), replaceable(rows), axis=0)
        system = self._system(order, estimator)
        system.process = exact.in_basis(system.process, np.vstack([rows, micros]))
        return replace(dependence_in(system, tuple(range(len(rows)))), target=name)

    def find_macro(self, dimension: int = 1, *, starts: int = 100, seed: int = 0) -> MacroSearch:
        """Find the weighted sums of the variables that have the least dynamical dependence.

        Parameters
        ----------
        dimension : int
            How many weighted sums make up the macro. It must be less than the number of variables.
        starts : int
            How many macros to start from, most of them random. There are usually many optima.
        seed : int
            The same seed gives the same starts.

        Returns
        -------
        MacroSearch
            The distinct optima and their exact values. Nothing is held out, or tested.
        """
        return search_in_model(self._process, self.names, self._scales, dimension, starts, seed)

    def _system(self, order: int | None, estimator: str) -> exact.Exact:
        order = self.order if order is None else order
        whole_number("order", order, self.order, MAX_REGRESSORS // len(self.names))
        padded = np.pad(self._process.coefficients, [(0, order - self.order), (0, 0), (0, 0)])
        return exact.Exact(Process(padded, self._process.noise), self._variables, estimator)

    def _macro(self, macro: Names, weights: Weights | None) -> tuple[Hashable, Floats]:
        """The macro's name, and orthonormal rows that make it from the scaled variables."""
        n = len(self.names)
        if (macro is None) == (weights is None):
            raise DataError("Give either the macro's name, or the weights that make it.")
        if weights is None:
            macros = self._variables.group(macro)
            return self._variables.label(macros), np.eye(n)[list(macros)]
        if isinstance(weights, Mapping | pd.Series | pd.DataFrame):
            self._variables.group(list(weights.keys()))
            weights = np.transpose(np.broadcast_arrays(*(weights.get(v, 0) for v in self.names)))
        rows = np.atleast_2d(_numbers("weights", weights, (n,), (None, n))) * self._scales
        if np.linalg.matrix_rank(rows) < len(rows):
            raise DataError("A row of the weights is zero, or a weighted sum of the other rows.")
        return "the macro", np.asarray(np.linalg.qr(rows.T).Q.T)


def _numbers(name: str, given: object, *shapes: tuple[int | None, ...]) -> Floats:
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
