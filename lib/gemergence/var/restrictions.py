"""Eqs. 2 and 3: how much worse a target is predicted when a source's past is left out.

The model without the source is called *restricted*. It is never fitted: `Fit.unique_directions`
gives the part of each target that only the source explains, which is all that it would lose.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gemergence.arrays import Floats, Ints
from gemergence.errors import DataError
from gemergence.var.questions import Question, by_size
from gemergence.var.regression import Directions, Fit
from gemergence.wording import listed


class Block(NamedTuple):
    """Part of a question whose sources are all of one size, as are its targets."""

    columns: list[int]  # Where its sources and targets lie in the question.
    rows: list[int]
    directions: Directions  # What only each source explains.
    targets: Ints  # (source, target, member), where a target of several members is a group.


class Restrictions:
    """The models that each leave out the first `lags` lags of one of the question's sources."""

    def __init__(self, fit: Fit, question: Question, lags: int) -> None:
        self.fit, self.question = fit, question
        self.blocks = list(_blocks(fit, question, lags))
        # How many variables each target has, and how many regressors each source has.
        self.members = np.array([[len(target)] for target in question.targets])
        self.dropped = np.empty(len(question.sources), dtype=int)
        for block in self.blocks:
            self.dropped[block.columns] = block.directions.weights.shape[1]
        self.df = self.members * self.dropped
        self.df_residual: float | Floats = fit.df_residual

    @cached_property
    def log_ratios(self) -> Floats:
        """ln(restricted / full residual variance), as [target, source]."""
        return self.assembled([self._log_ratios(block) for block in self.blocks])

    def _log_ratios(self, block: Block) -> Floats:
        lost, targets = self.lost(block), block.targets[0]
        if targets.shape[1] > 1:
            return np.array([[self._of_group(group, own) for group in targets] for own in lost])
        full = self.fit.residual_products.diagonal()[targets[:, 0]]
        rise = np.vecdot(lost.mT, lost.mT)[:, targets[:, 0]]
        # The restricted sum of squares is full + rise, so this is ln(restricted / full).
        return np.asarray(np.log1p(rise / full))

    def _of_group(self, group: Ints, lost: Floats) -> float:
        """For a group of targets, the determinant of the covariance takes the variance's place."""
        residuals = self.fit.unexplained[:, group]
        root = np.asarray(np.linalg.qr(residuals, mode="r"))
        if (abs(root.diagonal()) < 1e-8 * np.linalg.norm(residuals, axis=0)).any():
            raise DataError(
                f"Given the past, one of {listed(self.fit.recording.names[group])} determines "
                "another exactly, so they can't be a target together. Drop one."
            )
        relative = np.linalg.solve(root.T, lost[:, group].T)
        return float(np.log1p(np.linalg.svdvals(relative) ** 2).sum())

    def lost(self, block: Block) -> Floats:
        """What each variable's prediction loses without each source: (source, direction, variable).

        The sum of squares over the directions is the rise in that variable's squared residuals.
        """
        return block.directions.of(self.fit.weights)

    def assembled(self, parts: Sequence[Floats]) -> Floats:
        """The question's [target, source] matrix, from a [source, target] part for each block."""
        if len(parts) == 1:
            return parts[0].T
        matrix = np.empty(self.df.shape)
        for block, part in zip(self.blocks, parts, strict=True):
            matrix[np.ix_(block.rows, block.columns)] = part.T
        return matrix


def _blocks(fit: Fit, question: Question, lags: int) -> Iterator[Block]:
    """Split a question into blocks, so that each can be worked on as one array."""
    # An ill-conditioned fit may have left out some regressors, so sources may differ in size.
    alone = [[column] for column in range(len(question.sources))]
    for columns in by_size(question.sources) if fit.is_well_conditioned else alone:
        directions = fit.unique_directions([question.sources[column] for column in columns], lags)
        for rows in by_size(question.targets):
            targets = np.array([[question.targets[row] for row in rows]])
            yield Block(columns, rows, directions, targets.repeat(len(columns), axis=0))
