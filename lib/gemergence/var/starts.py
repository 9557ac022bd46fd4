"""Where a search for a macro starts from.

A perfect macro can lie in so narrow a valley that random starts miss it. Nothing outside such a
macro drives it, so a few starts are built to be nearly closed in that way. The rest are random.
"""

import numpy as np

from gemergence.arrays import Floats
from gemergence.var.projections import Landscape, orthonormal

_GUESSED_SHARE = 0.1  # Of the starts, for each of the two kinds of guess.
_POINTS = 2  # In each panel of the grid on which guesses are ranked.


def starting_macros(
    landscape: Landscape, count: int, dimension: int, rng: np.random.Generator
) -> Floats:
    """`count` macros: the least dependent guesses of each kind, and then random ones."""
    starts, grid = [], landscape.grid(_POINTS)
    for guesses in (_of_variables(landscape, dimension), _of_modes(landscape, dimension, rng)):
        starts += sorted(guesses, key=grid.dependence)[: int(_GUESSED_SHARE * count)]
    return np.array([*starts, *landscape.random_macros(count - len(starts), dimension, rng)])


def _of_variables(landscape: Landscape, dimension: int) -> list[Floats]:
    """Sets of variables. Each grows from one, by adding the variable that drives it most."""
    mixing, noise = landscape.mixing, (landscape.mixing**2).sum(axis=1)
    lags = mixing @ landscape.coefficients @ landscape.unmixing
    drive = (lags**2).sum(axis=0) * noise / noise[:, None]  # [target, source], free of units.
    sets = set()
    for first in range(len(drive)):
        members = [first]
        while len(members) < dimension:
            from_outside = drive[members].sum(axis=0)
            from_outside[members] = -1
            members.append(int(from_outside.argmax()))
        sets.add(tuple(sorted(members)))
    return [orthonormal(mixing[list(members)]) for members in sorted(sets)]


def _of_modes(landscape: Landscape, dimension: int, rng: np.random.Generator) -> list[Floats]:
    """Macros that each grow from one mode, by adding the mix of variables that drives it most.

    A perfect macro is spanned by left eigenvectors, or *modes*, of any weighted sum of the lags.
    """
    lags, guesses = landscape.coefficients, []
    roots, modes = np.linalg.eig(np.tensordot(rng.standard_normal(len(lags)), lags, 1).T)
    for mode in modes.T[roots.imag >= 0]:  # A complex pair's two modes lie in one plane.
        macro = orthonormal(mode.real[None])
        while len(macro) < dimension:
            drivers = (macro @ lags).reshape(-1, len(mode))
            strongest = np.linalg.svd(drivers - drivers @ macro.T @ macro, full_matrices=False).Vh[
                0
            ]
            macro = orthonormal(np.vstack([macro, strongest]))
        guesses.append(macro)
    return guesses
