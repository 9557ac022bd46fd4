"""The spectra of every pair of variables at once, for a given order and with no tests.

One pass over the rows gives the cross products of all variables' lags, and each pair's are a part
of those. The pairs are then fitted as one stack. `Estimate` gives the same numbers pair by pair.
"""

from collections.abc import Iterator

import numpy as np

from gemergence.arrays import Flags, Floats, Ints
from gemergence.errors import DataError
from gemergence.series.recording import MAX_REGRESSORS, Recording, Terms
from gemergence.series.wrapping import refuse_wrapped
from gemergence.var import trials
from gemergence.var.design import Design
from gemergence.var.lags import Lags
from gemergence.var.spectra import Curves, from_filter
from gemergence.var.stability import companion
from gemergence.var.state_space import Process
from gemergence.var.stationarity import UnitRoots

_CELLS_AT_A_TIME = 2**18  # Of the pairs' cross products.
_LEAST_PIVOT = 1e-4  # Below this a pair is poorly conditioned, and needs the care that `Fit` takes.
_SQUARINGS = 16


def stacked_curves(recording: Recording, order: int) -> tuple[list[Curves], Terms] | None:
    """The curves, and the terms that any pair has. None if some pair needs a fit of its own."""
    n = recording.n_variables
    is_plain = recording.links is None and recording.names.is_unique
    if not is_plain or n * order > MAX_REGRESSORS or recording.n_rows(order) < 10 * order:
        return None
    pairs, size = np.transpose(np.triu_indices(n, 1)), _CELLS_AT_A_TIME // (2 * order + 2) ** 2 + 1
    curves: list[Curves] = []
    lags, used = Lags(recording, 1), []
    try:
        if recording.terms is None:
            refuse_wrapped(recording)
        for designs, alike in _candidates(lags, order, pairs):
            for some in np.split(alike, range(size, len(alike), size)):
                process, has_offsets = _fitted(designs, some)
                curves += _both_ways(process, some)
                used.append(Terms(designs[0].terms.trend, has_offsets))
    except (DataError, np.linalg.LinAlgError):
        return None
    return curves, Terms(*map(any, zip(*used, strict=True)))


def _candidates(lags: Lags, order: int, pairs: Ints) -> Iterator[tuple[list[Design], Ints]]:
    """The designs, without and with offsets, between which `choose_model` would pick for pairs."""
    recording = lags.recording
    if recording.terms is not None:
        yield [Design(lags, order, recording.terms)], pairs
        return
    has_trend = UnitRoots(recording).trending[pairs].any(axis=1)
    for trend in np.unique(has_trend).tolist():
        can_offset = trials.can_fit_offsets(recording.select((0, 1)), order, 1, trend)
        designs = [
            Design(lags, order, Terms(trend, own)) for own in (False, True)[: 1 + can_offset]
        ]
        yield designs, pairs[has_trend == trend]


def _fitted(designs: list[Design], pairs: Ints) -> tuple[Process, bool]:
    """The pairs' processes as a stack, and whether any has an intercept for each trial."""
    recording, order = designs[0].recording, designs[0].order
    k, independent = 2 * order, designs[0].n_rows * recording.independent_share
    # Each pair's places in a window of all variables: its lags, and then its current values.
    places = (recording.n_variables * np.arange(order + 1)[:, None] + pairs[:, None]).reshape(
        len(pairs), -1
    )
    norms = designs[0].lags.norms(order)[places]
    grams = np.array([design.gram[places[:, :, None], places[:, None]] for design in designs])
    triangles = np.linalg.cholesky(grams).mT  # (design, pair, …), as in `regression.py`.
    if (np.linalg.diagonal(triangles) / norms).min() < _LEAST_PIVOT:
        raise np.linalg.LinAlgError
    spare_rows = np.array([independent - k - design.n_terms for design in designs])
    chosen = np.zeros(len(pairs), dtype=int)
    if len(designs) == 2:
        squares = (triangles[..., k:, k:] ** 2).sum(axis=-2) / norms[:, k:] ** 2
        pvalues = trials.offsets_pvalue(designs[0], designs[1], spare_rows[1], *squares)
        chosen[pvalues < trials.LEVEL] = 1
    triangle = triangles[chosen, np.arange(len(pairs))]
    inverse, unexplained = np.linalg.inv(triangle[:, :k, :k]), triangle[:, k:, k:]
    coefficients = (inverse @ triangle[:, :k, k:]).reshape(-1, order, 2, 2).mT
    if not _are_stable(coefficients).all():
        raise np.linalg.LinAlgError
    noise = unexplained.mT @ unexplained / spare_rows[chosen, None, None]
    errors = inverse / recording.independent_share**0.5
    return Process(coefficients, noise, errors), designs[chosen.max()].terms.offsets


def _are_stable(coefficients: Floats) -> Flags:
    """A model is stable if some power of its companion matrix shrinks everything.

    Squaring the matrix until it does so is much faster than finding its roots.
    """
    power = companion(coefficients)
    for _ in range(_SQUARINGS):
        sizes = (power**2).sum(axis=(1, 2))
        if sizes.max() < 1 or sizes.max() > 1e50:
            break
        power = np.where(sizes[:, None, None] < 1, 0, power @ power)
    return np.asarray(sizes < 1)


def _both_ways(process: Process, pairs: Ints) -> Iterator[Curves]:
    for source, target in ((0, 1), (1, 0)):
        kalman, cells = process.without((source,)), (pairs[:, target], pairs[:, source])
        yield from_filter(process, kalman, (source,), np.array([[target]]), *cells)
