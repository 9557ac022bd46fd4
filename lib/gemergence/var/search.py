"""The search for the macros of least dynamical dependence, from many starts."""

from typing import NamedTuple

import numpy as np

from gemergence.arrays import Floats
from gemergence.runtime.progress import progress
from gemergence.var.kernels import descent
from gemergence.var.projections import Grid, Landscape, orthonormal, widest_angle

SAME_ANGLE = 5.0  # Macros fewer degrees apart than this count as one optimum.

_ROUGH, _FINE, _FINEST = 3, 6, 24  # The grids' points in each panel.
_AGREEMENT = 1e-6  # A grid is fine enough if it gives the exact value to within this many nats.
_STEPS_PER_ROUND = 50
_MOST_ROUNDS = 20


class Optimum(NamedTuple):
    """A macro that no small change improves."""

    macro: Floats
    value: float
    starts: int = 1  # How many starts led to it.
    has_settled: bool = True  # False if the search ran out of steps while still going down.


def optima(landscape: Landscape, starts: Floats, most: int) -> list[Optimum]:
    """Up to `most` distinct optima, best first, each with its exact state-space value."""
    rough = landscape.grid(_ROUGH)
    ends = [_descended(rough, start, 3e-5) for start in progress("searching", len(starts), starts)]
    found = _distinct(ends, most)
    points = _FINE
    while True:  # A grid can mislead, so refine it until it is right at the best optimum.
        grid = landscape.grid(points)
        polished = [_descended(grid, old.macro, 1e-6)._replace(starts=old.starts) for old in found]
        found = _distinct(polished, most)
        best = landscape.exactly(found[0].macro)[0]
        if abs(best - found[0].value) < _AGREEMENT or points >= _FINEST:
            break
        points *= 2
    values = [best, *(landscape.exactly(optimum.macro)[0] for optimum in found[1:])]
    found = [optimum._replace(value=value) for optimum, value in zip(found, values, strict=True)]
    return sorted(found, key=lambda optimum: optimum.value)


def _descended(grid: Grid, macro: Floats, flat: float) -> Optimum:
    """Go down from `macro`. Between rounds, its rows are made orthonormal again."""
    for _ in range(_MOST_ROUNDS):
        reach = grid.reach(macro)
        macro, value, has_settled = descent.descend(macro, *grid, reach, _STEPS_PER_ROUND, flat)
        macro = orthonormal(macro)
        if has_settled:
            break
    return Optimum(macro, value, has_settled=has_settled)


def _distinct(ends: list[Optimum], most: int) -> list[Optimum]:
    """The best `most` of `ends` that differ, each credited with the starts of those like it."""
    left, kept = sorted(ends, key=lambda end: end.value), list[Optimum]()
    while left and len(kept) < most:
        is_same = widest_angle(left[0].macro, np.array([end.macro for end in left])) < SAME_ANGLE
        starts = sum(end.starts for end, same in zip(left, is_same, strict=True) if same)
        kept.append(left[0]._replace(starts=starts))
        left = [end for end, same in zip(left, is_same, strict=True) if not same]
    return kept
