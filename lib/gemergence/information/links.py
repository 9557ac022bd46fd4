"""What an estimator is asked, and what it must be able to answer."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from gemergence.arrays import Floats, Ints
from gemergence.series.recording import Recording
from gemergence.series.variables import Group

#: Each column is a series and a lag. The covariates' series are numbered after the variables'.
Columns: TypeAlias = tuple[tuple[int, int], ...]


class Link(NamedTuple):
    """Stands for I(source; target | given)."""

    source: Columns
    target: Columns
    given: Columns = ()

    @property
    def dimension(self) -> int:
        return sum(map(len, self))

    @property
    def pasts(self) -> Columns:
        """The source and what is given, in an order that all the links of a matrix share."""
        return tuple(sorted(self.source + self.given))

    def generator(self, seed: int) -> np.random.Generator:
        """Random numbers of this link's own, whichever others are measured with it."""
        numbers = (number for part in self for column in part for number in column)
        return generator(seed, *numbers)


class Test(NamedTuple):
    statistic: float
    pvalue: float


class Sample(NamedTuple):
    """The rows of a recording that have `order` lags."""

    order: int
    rows: Ints | slice  # Counted from the sample at position `order`.
    size: int

    @classmethod
    def of(cls, recording: Recording, order: int, most: int | None = None) -> "Sample":
        """All such rows, or the first `most`."""
        size = min(recording.n_rows(order), most or recording.values.shape[1])
        if len(recording.starts) == 1:  # A slice copies nothing.
            return cls(order, slice(recording.starts[0], recording.starts[0] + size), size)
        return cls(order, recording.locate(order, np.arange(size)).position - order, size)

    def some(self, numbers: Ints) -> "Sample":
        """The rows with these numbers."""
        rows = numbers + self.rows.start if isinstance(self.rows, slice) else self.rows[numbers]
        return Sample(self.order, rows, len(numbers))

    def lagged(self, series: np.ndarray, lag: int) -> np.ndarray:
        """The value of a series `lag` samples before each row."""
        return series[self.order - lag :][self.rows]

    def table(self, series: np.ndarray, columns: Columns) -> np.ndarray:
        """Some columns of a (series, sample) array, as (column, row)."""
        table = np.empty((len(columns), self.size), series.dtype)
        for row, (number, lag) in zip(table, columns, strict=True):
            row[:] = self.lagged(series[number], lag)
        return table


class Estimator(Protocol):
    """A way to estimate the links in one recording."""

    def value(self, link: Link, sample: Sample) -> float:
        """The estimate, in nats."""

    def floor(self, link: Link, sample: Sample) -> float | None:
        """What chance alone gives on average, unless the estimate already allows for that."""

    def test(self, link: Link, sample: Sample, surrogates: int) -> Test:
        """Test the link, with so many *surrogates*: copies of the data that lack it."""

    def excess(self, link: Link, sample: Sample) -> str | None:
        """If the link is past this estimator's limit, a sentence that says how."""

    def needs_more_lags(self, targets: Sequence[Group], order: int) -> bool:
        """Whether values from before the last `order` still help to predict some target."""


def generator(seed: int, *numbers: int) -> np.random.Generator:
    """Random numbers that can't be those from which a user, with the same seed, made the data."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(2**31, *numbers)))


def lags_of(series: Iterable[int], first: int, last: int) -> Columns:
    """The columns for each of these series at every lag from `first` to `last`."""
    return tuple((number, lag) for number in series for lag in range(first, last + 1))


def whole_past(recording: Recording, order: int) -> Columns:
    """Every variable's last `order` values, with the covariates' and their present ones too."""
    n = recording.n_variables
    return lags_of(range(n), 1, order) + lags_of(range(n, n + recording.n_covariates), 0, order)


def transfer(recording: Recording, source: Group, target: Group, order: int) -> Link:
    """Transfer entropy: what the source's past tells of the target, given every other past."""
    given = tuple(column for column in whole_past(recording, order) if column[0] not in source)
    return Link(lags_of(source, 1, order), lags_of(target, 0, 0), given)


def all_series(recording: Recording) -> Floats:
    """The variables and then the covariates, as (series, sample)."""
    if recording.covariates is None:
        return recording.values
    return np.vstack([recording.values, recording.covariates])


def standardised(recording: Recording) -> Floats:
    """Every series in units of its deviation. An angle's cosine and sine share one unit."""
    series = all_series(recording)
    variances = np.einsum("ij,ij->i", series, series) / recording.n_rows(0)
    for angle in (list(group) for group in recording.variables.each() if len(group) > 1):
        squares = recording.scales[angle] ** 2
        variances[angle] = variances[angle] @ squares / squares
    return np.asarray(series / np.sqrt(variances + 1e-300)[:, None])
