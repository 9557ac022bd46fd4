"""Between a linear model and none: a regression on the lags and on all their products.

The information is half the logarithm of (the errors' variance without the source) / (the same with
it), where leaving a source out leaves out every product that holds it. That is exact if the errors
are Gaussian and the dynamics polynomial. It needs far fewer rows than nearest neighbours do.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from gemergence.arrays import Floats, Ints
from gemergence.errors import DataError, Remedy
from gemergence.information import history, limits
from gemergence.information.links import Columns, Link, Sample, Test, lags_of, standardised
from gemergence.series.recording import Recording, chunk_rows
from gemergence.series.variables import Group
from gemergence.wording import listed

_ROUNDING = 1e-10  # A share of variance this small is nothing.
_HARMLESS = 5  # Earlier values that tell fewer nats than this in all the rows can be left out.


class Split(NamedTuple):
    """The regression without one source. Each matrix acts on a row's terms and current values."""

    errors: Floats  # This gives each variable's error,
    added: Floats  # and this gives orthonormal regressors for all that the source would add.


class Products:
    """Regression on every product of up to `degree` lags. `Estimator` describes the methods."""

    def __init__(self, recording: Recording, degree: int) -> None:
        self.recording, self.degree, self._series = recording, degree, standardised(recording)
        self._grams: dict[Columns, Floats] = {}
        self._splits: dict[Columns, Split] = {}

    def value(self, link: Link, sample: Sample) -> float:
        errors, added = self._split(link, sample)
        gram, errors = self._gram(link, sample), errors[_targets(link)]
        restricted, gained = errors @ gram @ errors.T, added @ gram @ errors.T
        full = restricted - gained.T @ gained
        if np.linalg.eigvalsh(full)[0] < 10 * _ROUNDING * sample.size:
            raise DataError(
                f"Products of lags predict {listed(self.recording.names[_targets(link)])} exactly, "
                "so its causality would be infinite. For a system without noise, use ",
                Remedy("estimator", "knn"),
                ".",
            )
        return float(np.linalg.slogdet(restricted)[1] - np.linalg.slogdet(full)[1]) / 2

    def floor(self, link: Link, sample: Sample) -> float:
        tested = len(self._split(link, sample).added) * len(link.target)
        return tested / (sample.size - self._n_terms(link)) / 2

    def test(self, link: Link, sample: Sample, surrogates: int) -> Test:
        """A score test that allows for changing variance. It needs no surrogates."""
        errors, added = self._split(link, sample)
        errors = errors[_targets(link)]
        size = len(errors) * len(added)
        if not size:
            return Test(0.0, 1.0)
        sums, variance = np.zeros(size), np.zeros((size, size))
        for columns in self._chunks(link, sample):
            scores = ((errors @ columns)[:, None] * (added @ columns)).reshape(size, -1)
            sums += scores.sum(axis=1)
            variance += scores @ scores.T
        statistic = float(((_whitener(variance / variance.trace()) @ sums) ** 2).sum())
        statistic /= variance.trace()
        return Test(statistic, float(chdtrc(size, statistic)))

    def excess(self, link: Link, sample: Sample) -> str | None:
        return limits.for_products(self._n_terms(link), sample.size)

    def needs_more_lags(self, targets: Sequence[Group], order: int) -> bool:
        least = _HARMLESS / self.recording.n_rows(order)
        return history.regression_finds_memory(self.recording, self._series, targets, order, least)

    def _n_terms(self, link: Link) -> int:
        return math.comb(len(link.source + link.given) + self.degree, self.degree)

    def _factors(self, link: Link) -> Ints:
        """For each term, which pasts it multiplies. They count from 1, and 0 stands for none."""
        choices = range(len(link.source + link.given) + 1)
        return np.array(list(combinations_with_replacement(choices, self.degree)))

    def _chunks(self, link: Link, sample: Sample) -> Iterator[Floats]:
        """The terms and then every variable's current value, as (column, row), in pieces."""
        factors, current = self._factors(link), lags_of(range(self.recording.n_variables), 0, 0)
        step = chunk_rows(len(factors))
        for first in range(0, sample.size, step):
            rows = sample.some(np.arange(first, min(first + step, sample.size)))
            pasts = np.vstack([np.ones(rows.size), rows.table(self._series, link.pasts)])
            yield np.vstack([pasts[factors].prod(axis=1), rows.table(self._series, current)])

    def _gram(self, link: Link, sample: Sample) -> Floats:
        if link.pasts not in self._grams:
            products = (columns @ columns.T for columns in self._chunks(link, sample))
            self._grams[link.pasts] = np.asarray(sum(products))
        return self._grams[link.pasts]

    def _split(self, link: Link, sample: Sample) -> Split:
        if link.source not in self._splits:
            gram, factors = self._gram(link, sample), self._factors(link)
            sources = [1 + link.pasts.index(column) for column in link.source]
            has_source = np.isin(factors, sources).any(axis=1)
            # Each row here picks out one column, and scales it to length 1.
            terms = np.diag((gram.diagonal() + 1e-300) ** -0.5)[: len(factors)]
            kept = _orthonormal(terms[~has_source], gram)
            unexplained = np.eye(len(gram)) - gram @ kept.T @ kept
            added = _orthonormal(terms[has_source] @ unexplained, gram)
            self._splits[link.source] = Split(unexplained[len(factors) :].copy(), added)
        return self._splits[link.source]


def _targets(link: Link) -> list[int]:
    return [series for series, _ in link.target]


def _orthonormal(mixes: Floats, gram: Floats) -> Floats:
    """Orthonormal mixes of the columns, with the span of these. What merely repeats is left out."""
    return _whitener(mixes @ gram @ mixes.T) @ mixes


def _whitener(covariance: Floats) -> Floats:
    variances, directions = np.linalg.eigh(covariance)
    is_real = variances > _ROUNDING
    return np.asarray((directions[:, is_real] / np.sqrt(variances[is_real])).T)
