"""Lagged copies of a recording, and their cross products, without a whole lag matrix.

A *window* is one sample's regressors followed by the sample itself: lags 1 to `order` in turn,
each holding powers 1 to `degree` of every variable, and then the variables' current values.
"""

import numpy as np

from gemergence.arrays import Floats, Ints
from gemergence.runtime.blocks import BLAS_HEIGHT, LINE
from gemergence.series.recording import Recording, chunk_rows, watched
from gemergence.var.kernels import lags as kernels


class Lags:
    """A recording's powers up to `degree`, with the products of their lags kept for reuse."""

    def __init__(self, recording: Recording, degree: int) -> None:
        self.recording = recording
        self.degree = degree
        self.per_lag = recording.n_variables * degree
        # The kernels raise these series to powers up to this one, unless that is done already.
        self._series, self._highest = recording.values, degree
        if degree > 1 and recording.powers is not None:
            self._series, self._highest = np.vstack([recording.values, recording.powers]), 1
        self._products: Floats = np.empty((0, self.per_lag, self.per_lag))
        self._sums = np.empty(0)

    def linear(self) -> "Lags":
        """The same without powers. Products already computed carry over."""
        if self.degree == 1:
            return self
        linear = Lags(self.recording, 1)
        n = linear.per_lag
        linear._products, linear._sums = self._products[:, :n, :n].copy(), self._sums[:n]
        return linear

    def width(self, order: int) -> int:
        """The length of a window."""
        return order * self.per_lag + self.recording.n_variables

    def windows(
        self, positions: Ints, order: int, centres: Floats | None = None, groups: Ints | None = None
    ) -> Floats:
        """The windows at these increasing positions, one to a column.

        Samples outside the recording count as zero. Each window has a column of `centres`
        subtracted from it, and `groups` says which.
        """
        centres = np.zeros((self.width(order), 1)) if centres is None else centres
        groups = np.zeros(len(positions), np.intp) if groups is None else groups
        series, degree = self._series, self._highest
        return np.asarray(kernels.windows(series, positions, order, degree, centres, groups))

    def moments(self, order: int) -> tuple[Floats, Floats]:
        """The sums of w wᵀ and of w, over the windows w that lie within a stretch.

        Pad the recording with zeros and sum over *every* window. The product of two lags then
        depends only on how far apart they are, so order + 1 products fill the whole matrix (it is
        "block-Toeplitz"). The few windows that leave a stretch are then taken away. If stretches
        are so short that such windows are many, the rest are summed directly instead.
        """
        recording, width = self.recording, self.width(order)
        if 2 * order * len(recording.starts) > recording.n_rows(order):
            gram, sums, sign = np.zeros((width, width)), np.zeros(width), 1.0
            pieces = (rows.position for rows in recording.chunks(order, width))
        else:
            gram, sign = kernels.toeplitz(self.products(order), width), -1.0
            sums = np.concatenate([self._sums] * (order + 1))[:width]
            edges, size = self._edges(order), chunk_rows(width)
            pieces = (edges[first : first + size] for first in range(0, len(edges), size))
        for positions in pieces:
            windows = self.windows(positions, order)
            gram += (sign * windows) @ windows.T
            sums += sign * windows.sum(axis=1)
        return gram, sums

    def same_time_products(self) -> Floats:
        """The centred cross products of the variables, over all their samples."""
        n = self.recording.n_variables
        return self.products(0)[0, :n, :n]

    def norms(self, order: int) -> Floats:
        """The size of each entry of a window over the whole recording, to scale by."""
        norms = np.sqrt(self.products(0)[0].diagonal())
        return np.concatenate([norms] * (order + 1))[: self.width(order)]

    def products(self, order: int) -> Floats:
        """Σ z(t) z(t − k)ᵀ for k from 0 to `order`, where z holds the powers."""
        if order >= len(self._products):
            self._multiply(order)
        return self._products[: order + 1]

    def _multiply(self, order: int) -> None:
        """Compute the products and sums in one pass. For few variables, our kernel beats NumPy."""
        size, values = self.per_lag, self._series
        products, sums = np.zeros((order + 1, size, size)), np.zeros(size)
        step, history = chunk_rows(size), _whole_lines(order)
        work = products.size * values.shape[1]
        for first in watched(range(0, values.shape[1], step), work, "fitting"):
            end = history + _whole_lines(min(step, values.shape[1] - first))
            powers = kernels.powers(values, self._highest, first - history, end)
            if size < BLAS_HEIGHT:
                kernels.add_lag_products(products, sums, powers, history)
                continue
            sums += powers[:, history:].sum(axis=1)
            for lag in range(order + 1):
                products[lag] += powers[:, history:] @ powers[:, history - lag : end - lag].T
        self._products, self._sums = products, sums

    def _edges(self, order: int) -> Ints:
        """The positions of windows that hold part of a stretch but don't lie within it."""
        starts, lengths = self.recording.starts, self.recording.lengths
        edges = np.concatenate([starts, starts + lengths])[:, None] + np.arange(order)
        return edges.ravel() if len(starts) == 1 else np.unique(edges)


def _whole_lines(rows: int) -> int:
    """`rows` rounded up, so that every column of an aligned array starts on a cache line."""
    return rows + -rows % LINE
