"""The dynamical dependence of every linear macro of one autoregression.

Here a *macro* is a (component, variable) matrix with orthonormal rows. Its variables are *white*:
mixed so that their noises are uncorrelated and of variance 1. Only the space that its rows span
matters, since any other basis of that space holds the same information.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import linalg

from gemergence.arrays import Floats
from gemergence.var import exact
from gemergence.var.kernels import descent
from gemergence.var.questions import Question
from gemergence.var.stability import companion
from gemergence.var.state_space import Process, causalities

_WIDEST = 1.8  # A panel is at most this many times as wide as its distance from the nearest root.


class Grid(NamedTuple):
    """Spectral matrices, and the weights that average over them, laid out for `kernels.descent`."""

    matrices: Floats
    weights: Floats

    def dependence(self, macro: Floats) -> float:
        return descent.dependence(macro, *self)[0]

    def reach(self, macro: Floats) -> Floats:
        """A rough inverse of the curvature at `macro`, which shortens a search on EEG fivefold.

        The ground is steepest towards mixes of variables that have much power where the macro
        has little.
        """
        size = len(self.weights)
        real = self.matrices[:, :, : size - 1]
        power = np.tensordot(macro.T @ macro, real)
        return np.asarray(np.linalg.inv(real @ (self.weights[:-1] / power)))


class Landscape:
    """A process in white units, in which any macro can be measured exactly or on a grid."""

    def __init__(self, process: Process) -> None:
        self.mixing = np.asarray(np.linalg.cholesky(process.noise))  # variables = mixing @ white
        self.unmixing = np.asarray(np.linalg.inv(self.mixing))
        self.process = exact.in_basis(process, self.unmixing)
        self.coefficients = self.process.coefficients

    def macro_of(self, weights: Floats) -> Floats:
        """The macro that these weighted sums of the original variables make, or a stack of them."""
        return orthonormal(weights @ self.mixing)

    def random_macros(self, count: int, dimension: int, rng: np.random.Generator) -> Floats:
        """Macros that favour no direction, however the original variables were mixed or scaled."""
        return orthonormal(rng.standard_normal((count, dimension, len(self.mixing))))

    def exactly(self, macro: Floats) -> tuple[float, float]:
        """The state-space value, and its floor: what chance would give if the truth were 0."""
        k, n = macro.shape
        process = exact.in_basis(self.process, np.vstack([macro, linalg.null_space(macro).T]))
        answer = causalities(process, Question([tuple(range(k, n))], [tuple(range(k))]))
        floor = 0.0 if process.lag_errors is None else np.asarray(answer.floor).item()
        return answer.value.item(), floor

    def grid(self, points: int) -> Grid:
        """The spectrum at some `points` in each panel, placed by Gauss and Legendre's rule."""
        order, n, _ = self.coefficients.shape
        places, shares = np.polynomial.legendre.leggauss(points)
        low, width = self._edges[:-1, None], np.diff(self._edges)[:, None]
        frequencies = (low + width * (places + 1) / 2).ravel()
        matrices = np.zeros((n, n, 2, len(frequencies) + 1))
        for number, frequency in enumerate(frequencies):
            delays = np.exp(-1j * frequency * np.arange(1, order + 1))
            transfer = np.linalg.inv(np.eye(n) - self.coefficients.transpose(1, 2, 0) @ delays)
            spectrum = transfer.conj() @ transfer.T  # Transposed, as the kernel wants it.
            matrices[:, :, 0, number], matrices[:, :, 1, number] = spectrum.real, spectrum.imag
        matrices[:, :, 0, -1] = np.eye(n)
        return Grid(matrices.reshape(n, n, -1), np.append(width * shares / (2 * np.pi), -1.0))

    @cached_property
    def _edges(self) -> Floats:
        """The ends of panels that cover the frequencies from 0 to π.

        A root near the unit circle makes a sharp peak in the spectrum, which an even grid would
        miss. So each panel is halved until it is narrow beside its distance from every root.
        """
        roots = np.linalg.eigvals(companion(self.coefficients))
        edges = np.linspace(0, np.pi, 2 + len(self.coefficients))
        while True:
            middles = (edges[:-1] + edges[1:]) / 2
            distances = abs(np.exp(1j * middles)[:, None] - roots).min(axis=1)
            is_wide = np.diff(edges) > _WIDEST * distances
            if not is_wide.any():
                return edges
            edges = np.union1d(edges, middles[is_wide])


def orthonormal(rows: Floats) -> Floats:
    """Orthonormal rows that span the same space. Leading axes stack several matrices."""
    return np.ascontiguousarray(np.linalg.qr(rows.mT).Q.mT)


def widest_angle(first: Floats, second: Floats) -> Floats:
    """In degrees, how far apart two macros are: 0 if they are the same, and at most 90."""
    cosines = np.linalg.svdvals(first @ second.mT).min(axis=-1)
    return np.asarray(np.degrees(np.arccos(np.minimum(cosines, 1))))
