"""The least dependent macros of a process (Barnett and Seth 2023), in the user's variables."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gemergence.arguments import whole_number
from gemergence.arrays import Floats
from gemergence.errors import DataError
from gemergence.results.macro import Baselines, Macro, MacroSearch
from gemergence.runtime.blas import one_blas_thread
from gemergence.var.exact import lag_covariance
from gemergence.var.projections import Landscape, widest_angle
from gemergence.var.rank import COLLINEAR, correlations
from gemergence.var.search import optima
from gemergence.var.starts import starting_macros
from gemergence.var.state_space import Process

MOST_VARIABLES = 300  # Their spectral matrices then take up to about a gigabyte.
RANDOM_MACROS = 999

_MOST_OPTIMA = 10
_MOST_STARTS = 10_000
_POINTS = 4  # In each panel of the grid on which the baselines are measured.


@dataclass(frozen=True)
class Units:
    """Translates between the user's variables and those of a process.

    The process has its own units, and may model only the `kept` ones, which determine the rest.
    """

    names: pd.Index
    scales: Floats  # One of the process's units, in each variable's own.
    covariance: Floats  # In the process's units.
    kept: list[int]

    def on_kept(self, weights: Floats) -> Floats:
        """The weights on the kept variables that make the same sums as `weights` on them all.

        `weights` are in the user's units, and the answer is in the process's.
        """
        shared = self.covariance[self.kept] @ (weights * self.scales).T
        return np.asarray(np.linalg.solve(self.covariance[np.ix_(self.kept, self.kept)], shared).T)

    def principal_components(self, count: int) -> Floats:
        """The standardised variables' leading ones, as weights on the kept variables."""
        directions = np.linalg.eigh(correlations(self.covariance)).eigenvectors[:, -count:]
        return self.on_kept(directions.T / (self._deviations * self.scales))

    def described(self, weights: Floats) -> tuple[pd.DataFrame, pd.DataFrame, float]:
        """The weights, loadings and breadth of the macro with these weights on the kept variables.

        Any basis of a macro is as good as another. The one chosen has uncorrelated components of
        variance 1, in order of how much of the standardised variables' variance each explains.
        """
        shared = weights @ self.covariance[self.kept]
        root = np.linalg.cholesky(shared[:, self.kept] @ weights.T)
        _, sizes, directions = np.linalg.svd(
            np.linalg.solve(root, shared) / self._deviations, False
        )
        largest = np.take_along_axis(directions, abs(directions).argmax(axis=1)[:, None], axis=1)
        loadings = sizes[:, None] * np.sign(largest) * directions
        # If some variables determine others, this gives the smallest weights that will do.
        standard = loadings @ np.linalg.pinv(correlations(self.covariance), COLLINEAR**2, True)
        shares = (np.linalg.qr(standard.T).Q ** 2).mean(axis=1)
        axes = (
            pd.RangeIndex(1, len(weights) + 1, name="component"),
            self.names.to_flat_index().rename("variable"),
        )
        return (
            pd.DataFrame(standard / (self._deviations * self.scales), *axes),
            pd.DataFrame(loadings, *axes),
            float(1 / (shares**2).sum()),
        )

    @property
    def _deviations(self) -> Floats:
        return np.asarray(np.sqrt(self.covariance.diagonal()))


def search_in_model(
    process: Process, names: pd.Index, scales: Floats, dimension: int, starts: int, seed: int
) -> MacroSearch:
    """The search in a known process, where every value is exact and nothing need be held out."""
    n = len(names)
    check_search(n, dimension, starts, seed)
    landscape, rng = Landscape(process), np.random.default_rng(seed)
    white = lag_covariance(landscape.process)[:n, :n]
    units = Units(names, scales, landscape.mixing @ white @ landscape.mixing.T, list(range(n)))
    macros = best_macros(landscape, units, starting_macros(landscape, starts, dimension, rng))
    best = units.on_kept(macros[0].weights.to_numpy())
    random = landscape.random_macros(RANDOM_MACROS, dimension, rng) @ landscape.unmixing
    return MacroSearch(
        macros=macros,
        starts=starts,
        baselines=baselines(landscape, best, units.principal_components(dimension), random),
        order=len(process.coefficients),
        n_obs=math.inf,
        estimator="state-space",
    )


def check_search(variables: int, dimension: int, starts: int, seed: int) -> None:
    """Refuse a search that has no answer, or is too large."""
    whole_number("dimension", dimension)
    whole_number("starts", starts, high=_MOST_STARTS)
    whole_number("seed", seed, low=0)
    if dimension >= variables:
        raise DataError(
            f"A macro of dimension {dimension} needs more than {dimension} variables that don't "
            f"determine one another, and there are {variables}. With so few it holds all that they "
            "do, and its dependence is zero by construction."
        )
    if variables > MOST_VARIABLES:
        raise DataError(
            f"The search takes up to {MOST_VARIABLES} variables, not {variables:,}. Average them "
            "by region, or keep their leading principal components."
        )


def best_macros(landscape: Landscape, units: Units, starts: Floats) -> tuple[Macro, ...]:
    """The distinct optima that the `starts` lead to, best first."""
    with one_blas_thread():  # The matrices are small, and the result is then the same everywhere.
        found = optima(landscape, starts, _MOST_OPTIMA)
    return tuple(
        Macro(
            optimum.value,
            *units.described(optimum.macro @ landscape.unmixing),
            starts=optimum.starts,
            angle=float(widest_angle(found[0].macro, optimum.macro)) if number else 0.0,
            has_settled=optimum.has_settled,
        )
        for number, optimum in enumerate(found)
    )


def baselines(landscape: Landscape, found: Floats, principal: Floats, random: Floats) -> Baselines:
    """The dependence of the macro found, and of others to judge it by. Each is given as weights."""
    with one_blas_thread():
        value, floor = landscape.exactly(landscape.macro_of(found))
        grid = landscape.grid(_POINTS)
        return Baselines(
            found=value,
            floor=floor,
            principal_components=landscape.exactly(landscape.macro_of(principal))[0],
            random=np.maximum([grid.dependence(one) for one in landscape.macro_of(random)], 0),
        )
