"""Conditional mutual information between symbols, from how often each combination occurs.

With n[…] for the number of rows that agree with a given row in those columns, its share is::

    ln(n[source, target, given] × n[given] / (n[source, given] × n[target, given]))

The mean of that is too high by about (degrees of freedom) / (2 × rows), which is taken off (Miller
and Madow's correction). Only combinations that occur are counted, so memory grows with the rows.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import xlogy

from gemergence.arrays import Floats, Ints
from gemergence.information import history, limits
from gemergence.information.kernels import tables
from gemergence.information.kernels.tree import Whole
from gemergence.information.links import Columns, Link, Sample, Test, all_series, whole_past
from gemergence.information.pvalues import ranked
from gemergence.information.threads import spread
from gemergence.series.recording import Recording
from gemergence.series.symbols import FEW_LEVELS
from gemergence.series.variables import Group, joined

_FIRST_LOOK = 1024  # This many samples usually show every level that a series has.
_SURROGATES_PER_TASK = 10


class States(NamedTuple):
    """For each row, a number below `size` that stands for its values in some columns."""

    labels: Whole
    size: int

    def joined(self, codes: np.ndarray, levels: int) -> "States":
        """The states with one more column. They are renumbered if most of them can't occur."""
        if self.size * levels <= max(4 * len(codes), _FIRST_LOOK):
            labels = self.labels * levels
            labels += codes
            return States(labels, self.size * levels)
        renumbered, distinct = pd.factorize(self.labels.astype(np.int64) * levels + codes)
        return States(renumbered.astype(np.int32), len(distinct))


class Table(NamedTuple):
    """One row of a sample for each combination that occurs in it, and how often that is."""

    examples: Sample
    counts: Ints


class Counts:
    """The counting estimator for one recording. `Estimator` describes its methods."""

    def __init__(self, recording: Recording, seed: int) -> None:
        self.recording, self.seed = recording, seed
        self._codes, self._levels = zip(*map(_encoded, all_series(recording)), strict=True)
        # A matrix's links share their pasts, and those to one target share a table.
        self._tables: dict[object, Table] = {}
        self._last_pasts: tuple[object, States] | None = None

    def value(self, link: Link, sample: Sample) -> float:
        examples, counts = self._table(link, sample)
        return float(counts @ self._shares(link, examples, counts) / sample.size)

    def floor(self, link: Link, sample: Sample) -> None:
        return None

    def local(self, link: Link, sample: Sample) -> Floats:
        """Each row's own share, whose mean is the estimate."""
        return self._shares(link, sample, np.ones(sample.size, np.intp))

    def test(self, link: Link, sample: Sample, surrogates: int) -> Test:
        """Shuffle the target among rows that agree in what is given.

        Of the four counts, that changes only the one for all the columns together.
        """
        examples, counts = self._table(link, sample)
        given, with_source, with_target = (
            self._states(part + link.given, examples).labels for part in ((), *link[:2])
        )
        order = np.lexsort([with_source, given])
        edges = np.concatenate([[0], counts[order].cumsum()])
        strata, runs = (
            edges[np.flatnonzero(np.diff(labels[order], prepend=-1, append=-1))]
            for labels in (given, with_source)
        )
        targets, sizes = (
            with_target[order].repeat(counts[order]),
            np.arange(np.diff(runs).max() + 1),
        )
        weights = (xlogy(sizes, sizes) - 0.5) / sample.size

        def draw(sums: Floats, rng: np.random.Generator) -> None:
            tables.shuffled_sums(sums, targets.copy(), strata, runs, weights, rng)

        sums, firsts = np.empty(surrogates), range(0, surrogates, _SURROGATES_PER_TASK)
        pieces = np.split(sums, firsts[1:])
        tasks = zip(pieces, link.generator(self.seed).spawn(len(pieces)), strict=True)
        spread([partial(draw, *task) for task in tasks], "surrogates")
        value = self.value(link, sample)
        return ranked(value, value + (sums - weights[counts].sum()))

    def excess(self, link: Link, sample: Sample) -> str | None:
        return limits.for_counts(self._table(link, sample).counts)

    def needs_more_lags(self, targets: Sequence[Group], order: int) -> bool:
        sample = Sample.of(self.recording, order, history.MOST_ROWS)
        past = self._states(whole_past(self.recording, order), sample).labels
        errors = np.array([sample.lagged(self._codes[n], 0) for n in joined(targets)], dtype=float)
        errors -= [(np.bincount(past, own) / np.bincount(past).clip(1))[past] for own in errors]
        return history.has_cycle(errors) or history.shuffles_find_memory(
            self, self.recording, targets, order
        )

    def _shares(self, link: Link, sample: Sample, repeats: Ints) -> Floats:
        """Each row's share of the estimate, where each stands for some number of `repeats`."""
        source, target, given = link
        shares = np.zeros(sample.size)
        for sign, columns in ((1, source + target), (1, ()), (-1, source), (-1, target)):
            labels = self._states(columns + given, sample).labels
            counts = np.bincount(labels, repeats)
            correction = np.count_nonzero(counts) / (2 * counts.sum())
            shares += sign * (np.log(counts[labels]) - correction)
        return shares

    def _table(self, link: Link, sample: Sample) -> Table:
        key = (link.pasts, sample.order, sample.size)
        if (key, link.target) not in self._tables:
            last = self._last_pasts
            if last is None or last[0] != key:
                last = self._last_pasts = key, self._states(link.pasts, sample)
            counts, rows = tables.tally(*self._states(link.target, sample, last[1]))
            self._tables[key, link.target] = Table(
                sample.some(rows[counts > 0]), counts[counts > 0]
            )
        return self._tables[key, link.target]

    def _states(self, columns: Columns, sample: Sample, start: States | None = None) -> States:
        states = start or States(np.zeros(sample.size, np.int32), 1)
        for series, lag in columns:
            states = states.joined(sample.lagged(self._codes[series], lag), self._levels[series])
        return states


def _encoded(series: Floats) -> tuple[np.ndarray, int]:
    """Each value's number among the distinct values, and how many of those there are."""
    levels, codes = np.unique(series[:_FIRST_LOOK]), np.zeros(len(series), np.uint8)
    are_few = len(levels) <= FEW_LEVELS and (np.diff(levels) > 1e-12).all()
    if are_few and tables.encode(codes, series, levels):
        return codes, len(levels)
    numbers, distinct = pd.factorize(series.round(12))  # The series' range is 1.
    return numbers.astype(np.int32), len(distinct)
