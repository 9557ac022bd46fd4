"""What a measure asks of an autoregression, and what it gets back."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gemergence.arrays import Floats, Ints
from gemergence.series.variables import Group


class Question(NamedTuple):
    """How much does the past of each source help to predict each target?"""

    sources: Sequence[Group]
    targets: Sequence[Group]


class Answer(NamedTuple):
    """The answer to a question, as [target, source] matrices. `Result` explains each of them."""

    value: Floats
    floor: Floats | None
    statistic: Floats | None = None
    pvalue: Floats | None = None
    df: Floats | None = None
    f_pvalue: Floats | None = None


def by_size(groups: Sequence[Group]) -> list[list[int]]:
    """The positions of the groups, gathered by the number of their members."""
    positions = defaultdict(list)
    for position, group in enumerate(groups):
        positions[len(group)].append(position)
    return list(positions.values())


def for_each(groups: Sequence[Group], function: Callable[[Ints], Floats]) -> Floats:
    """A value for each group, from a function of a (group, member) array of groups of one size."""
    values = np.empty(len(groups))
    for positions in by_size(groups):
        values[positions] = function(np.array([groups[position] for position in positions]))
    return values
