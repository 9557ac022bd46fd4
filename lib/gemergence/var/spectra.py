"""The curve of spectral G-causality for each link of a process (Geweke 1984).

Predict a target without the source. Its error is then the target's own noise, passed through a
filter G, plus what the source would have explained. The curve is the log ratio of the whole error's
power to that of the first part, so G's roots, which are its *poles* and *zeros*, give all of it.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gemergence.arrays import Floats, Ints
from gemergence.series.variables import Group
from gemergence.var.questions import Question, by_size
from gemergence.var.regression import Fit
from gemergence.var.state_space import Filter, Process

Roots = NDArray[np.complex128]


class Curves(NamedTuple):
    """Some links, all of one size. The first axis runs over them, or is 1 long if they share it.

    The *state* is the error in a running guess at the source's lags, as `Filter` describes.
    """

    rows: Ints  # Where the links lie in a [target, source] matrix.
    columns: Ints
    poles: Roots  # (link, root)
    zeros: Roots
    transition: Floats  # A: how the state moves on by a step.
    hidden: Floats  # P: its covariance.
    weights: Floats  # W: (link, member, state), in units that make the target's noise 1.
    # The same weights in the fit that is tested, where they are independent if there is no link.
    tested: Floats | None = None
    to_tested: Floats | None = None  # This takes the state to their coordinates.

    def values(self) -> Floats:
        """Each link's G-causality over all frequencies, ln |I + W P Wᵀ|."""
        lost = np.linalg.eigvalsh(self.weights @ self.hidden @ self.weights.mT)
        return np.asarray(np.log1p(np.maximum(lost, 0)).sum(axis=-1))

    def floors(self, hidden: Floats) -> Floats:
        """The mean of W `hidden` Wᵀ where W is only sampling error, as in a fit with no link."""
        return np.asarray(self.weights.shape[1] * np.linalg.trace(hidden))


def sizes_of(curves: Iterable[Curves], n: int) -> Floats:
    """The value and the floor over all frequencies, each as an n × n [target, source] matrix."""
    value, floor = sizes = np.full((2, n, n), np.nan)
    for own in curves:
        value[own.rows, own.columns] = own.values()
        floor[own.rows, own.columns] = own.floors(own.hidden)
    return sizes


def curves_of(process: Process, question: Question, tested: Fit | None = None) -> Iterator[Curves]:
    """The curves of every link between different variables. `tested` is the fit of their tests."""
    other = None if tested is None else _unchecked_process(tested, process)
    for column, source in enumerate(question.sources):
        rows = [row for row, target in enumerate(question.targets) if target != source]
        kalman = process.without(source)
        for places in by_size([question.targets[row] for row in rows]):
            alike = np.array(rows)[places]
            targets = np.array([question.targets[row] for row in alike])
            curves = from_filter(process, kalman, source, targets, alike, np.array([column]))
            yield curves if other is None else _with_test(curves, other, kalman, source, targets)


def from_filter(
    process: Process, kalman: Filter, source: Group, targets: Ints, rows: Ints, columns: Ints
) -> Curves:
    """The curves to several (target, member) `targets`, or to one in a stack of processes.

    With B what the state takes from the target's own noise, G(z) = I − W (z − A)⁻¹ B.
    """

    def each_link(matrices: Floats) -> Floats:
        return matrices.reshape(-1, *matrices.shape[-2:])

    gain = each_link(kalman.gain())
    transition = each_link(kalman.transition) - gain @ kalman.observation
    whitener = each_link(_whitener(process, targets))
    weights = whitener @ each_link(kalman.weights[..., targets, :])
    places = process.others(source).searchsorted(targets)
    own_noise = whitener @ each_link(kalman.noise_root[..., places, :])
    poles, zeros = (
        np.linalg.eigvals(matrix).astype(complex)
        for matrix in (transition, transition + gain @ own_noise.mT @ weights)
    )
    return Curves(rows, columns, poles, zeros, transition, each_link(kalman.hidden), weights)


def _whitener(process: Process, targets: Ints) -> Floats:
    """For each target, the matrix that makes its members' noises uncorrelated and of variance 1."""
    noise = process.noise[..., targets[:, :, None], targets[:, None, :]]
    return np.asarray(np.linalg.inv(np.linalg.cholesky(noise)))


def _unchecked_process(fit: Fit, fallback: Process) -> Process:
    """What `fit` describes, stable or not. If it dropped redundant lags, `fallback` stands in."""
    n = fit.recording.n_variables
    if len(fit.columns) < fit.order * n:
        return fallback
    errors = fit.inverse_factor / fit.norms[:-n, None]
    return Process(fit.coefficients(), fit.noise_covariance(), errors)


def _with_test(
    curves: Curves, tested: Process, kalman: Filter, source: Group, targets: Ints
) -> Curves:
    """Add the weights of the tested fit, which may hold further lags and other series."""
    assert tested.lag_errors is not None
    size = len(kalman.basis)
    root = np.asarray(np.linalg.qr(tested.lag_errors[tested.lags_of(source)[:size]].T, mode="r"))
    weights = _whitener(tested, targets) @ tested.weights(source)[targets, :size]
    return curves._replace(
        tested=weights @ np.linalg.inv(root), to_tested=(root @ np.linalg.inv(kalman.basis))[None]
    )
