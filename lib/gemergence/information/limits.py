"""Where the estimators fail. `benchmarks/information.py` measures that on known systems."""

import math

import numpy as np

from gemergence.arrays import Ints
from gemergence.errors import DataError
from gemergence.information.links import Sample
from gemergence.series.recording import Recording

LEAST_ROWS = 50
MOST_DIMENSIONS = 16
MOST_SINGLES = 0.05  # The share of rows that may hold a combination which occurs only once.
MOST_TERMS = 1000
ROWS_PER_TERM = 10


def sample_of(recording: Recording, order: int) -> Sample:
    """The rows that have `order` lags, if there are enough."""
    # A resample may be half as long as its original.
    if (rows := recording.n_rows(order)) < (LEAST_ROWS if recording.terms is None else 20):
        raise DataError(
            f"Only {rows} rows have {order} before them with no gap between, and this estimator "
            f"needs at least {LEAST_ROWS}. Use more data, or look less far back."
        )
    return Sample.of(recording, order)


def most_dimensions(rows: int) -> int:
    """The dimension past which nearest neighbours find less than half of a Gaussian link."""
    return min(int(1.5 * math.log2(rows / 7)), MOST_DIMENSIONS)


def for_neighbours(dimension: int, rows: int) -> str | None:
    """Why neighbours can't be used in this many dimensions, if they can't."""
    if dimension <= most_dimensions(rows):
        return None
    return (
        f"the estimate would lie in {dimension} dimensions, one for each value of a target and of "
        f"a lag. With {rows:,} rows, nearest neighbours fail above {most_dimensions(rows)}."
    )


def for_counts(counts: Ints) -> str | None:
    """Why a table with these counts is too sparse, if it is."""
    singles = np.count_nonzero(counts == 1) / counts.sum()
    if singles <= MOST_SINGLES:
        return None
    return (
        f"{singles:.0%} of the {counts.sum():,} rows hold a combination of values that occurs only "
        f"once, and counting fails above {MOST_SINGLES:.0%}."
    )


def for_products(terms: int, rows: int) -> str | None:
    """Why a regression can't have this many terms, if it can't."""
    most = min(rows // ROWS_PER_TERM, MOST_TERMS)
    if terms <= most:
        return None
    return f"the lags and their products make {terms:,} terms, and {rows:,} rows allow {most:,}."
