"""Which fits a matrix of links needs, when it lies between groups or takes each pair alone.

A *node* is a row and column of the matrix: one variable, or a group that is treated as a vector. A
*part* is one fit, with the links that are read off it. Usually a single part gives every link.
"""

import itertools
import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from gemergence.arguments import one_of
from gemergence.arrays import Floats
from gemergence.errors import DataError, Remedy
from gemergence.series.recording import Recording
from gemergence.series.variables import Group, Names, Variables, joined
from gemergence.var import rank
from gemergence.var.questions import Question
from gemergence.wording import are, listed

#: Maps each group's name to the names of its variables.
Groups: TypeAlias = Mapping[Hashable, Names] | Mapping[str, Names] | None

MOST_PAIRS = 100_000  # This is every pair of 447 channels.


class Part(NamedTuple):
    """One fit, and the links that it gives."""

    columns: Group  # The recording's variables that it holds.
    sources: tuple[int, ...]  # These two are the numbers of nodes.
    targets: tuple[int, ...]
    question: Question  # The same nodes, by their places among `columns`.


class Network:
    """The nodes of a matrix, and the parts that give its links. `granger` describes the options."""

    def __init__(
        self,
        recording: Recording,
        groups: Groups,
        conditional: bool,
        source: Names = None,
        target: Names = None,
    ) -> None:
        one_of("conditional", conditional, [True, False])
        self.recording, self.conditional, variables = recording, conditional, recording.variables
        self.remarks: list[str] = []
        self.link: tuple[int, int] | None = None  # The source and target, if only one is wanted.
        is_one_link = source is not None or target is not None
        if groups is not None:
            self.names, self._nodes = _named_groups(variables, groups)
            self.link = self._between_groups(source, target) if is_one_link else None
        elif is_one_link and (ends := variables.optional_link(source, target)):
            self.names, self._nodes = _index(map(variables.label, ends)), list(ends)
            self.link = 0, 1
        else:
            self.names, self._nodes = variables.axis("node"), variables.each()
        self._rest = tuple(sorted({*range(recording.n_variables)} - {*joined(self._nodes)}))
        if groups is None and conditional:  # The fit itself refuses columns of too low a rank.
            self.parts = [self._part(dict(enumerate(self._nodes)), rest=self._rest)]
        else:
            self._reduce_to_rank()
            self.parts = self._given_the_rest() if conditional else self._pairs()

    @property
    def variables(self) -> Variables:
        """The nodes, as the variables of a result."""
        return Variables(self.names)

    def recording_of(self, part: Part) -> Recording:
        is_whole = part.columns == tuple(range(self.recording.n_variables))
        return self.recording if is_whole else self.recording.select(part.columns)

    def label(self, part: Part) -> str:
        """Words for a part, in a message."""
        if self.conditional:
            return f"the links from {listed(self.names[list(part.sources)])}"
        return f"the pair {listed(self.names[list(part.sources + part.targets)])}"

    @cached_property
    def _correlation(self) -> Floats:
        return rank.correlations(self.recording.values @ self.recording.values.T)

    def _independent(self, columns: Group, given: Group = ()) -> Group:
        return rank.independent(self._correlation, columns, given) if columns else ()

    def _reduce_to_rank(self) -> None:
        """Keep in each group only as many columns as it has independent signals."""
        everything = tuple(range(self.recording.n_variables))
        if (total := len(self._independent(everything))) == len(everything):
            return
        self.remarks.append(
            f"The {len(everything)} columns have rank {total}: they hold only that many "
            "independent signals, as after an average reference or the removal of components."
        )
        for number, (name, node) in enumerate(zip(self.names, self._nodes, strict=True)):
            self._nodes[number] = kept = self._independent(node)
            if len(kept) < len(node):
                self.remarks.append(
                    f"The {len(node)} columns of {listed([name])} have rank {len(kept)}, and were "
                    "reduced to that."
                )

    def _between_groups(self, source: Names, target: Names) -> tuple[int, int]:
        ends = self.variables.optional_link(source, target)
        if not ends or len(joined(ends)) > 2:
            raise DataError("With groups, the source and the target must each name one group.")
        return ends[0][0], ends[1][0]

    def _pairs(self) -> list[Part]:
        if not 1 <= (count := math.comb(len(self._nodes), 2)) <= MOST_PAIRS:
            raise DataError(
                f"Pairs are measured alone only if there are from 1 to {MOST_PAIRS:,} of them, "
                f"and there are {count:,}."
            )
        self.remarks.append(
            "Each pair was fitted alone, so a link may run through, or come from, a third variable."
        )
        pairs = [self.link] if self.link else itertools.combinations(range(len(self._nodes)), 2)
        return [part for pair in pairs for part in self._of_pair(*pair)]

    def _of_pair(self, first: int, second: int) -> list[Part]:
        """One part, or one for each direction if two groups determine part of each other."""
        nodes = {first: self._nodes[first], second: self._nodes[second]}
        if min(map(len, nodes.values())) > 1:
            own = self._independent(nodes[first], nodes[second])
            if own and own != nodes[first] and self._independent(nodes[second], nodes[first]):
                return self._from_own_signals(nodes)
        return [self._part(nodes)]

    def _given_the_rest(self) -> list[Part]:
        nodes = dict(enumerate(self._nodes))
        grouped, rest = joined(self._nodes), self._independent(self._rest)
        names = self.recording.names[list(self._rest)]
        if len(self._independent(grouped + rest)) == len(grouped + rest):
            if rest:
                self.remarks.append(
                    f"{are(names)} in no group, but in the model, so every link allows for that. "
                    "Without such columns in the data, there would be room for more lags."
                )
            return [self._part(nodes, rest=rest)]
        if rest:
            self.remarks.append(
                f"{are(names)} in no group, and not in the model either. At this rank, allowing "
                "for such columns would hide some of the groups' own signal."
            )
        if self._independent(grouped) == grouped:
            return [self._part(nodes)]
        return self._from_own_signals(nodes)

    def _from_own_signals(self, nodes: dict[int, Group]) -> list[Part]:
        """A part for each source, among groups that determine part of one another."""
        remark = (
            "Some groups determine part of one another. A link is then from the rest of its "
            "source, and there is no G-autonomy."
        )
        self.remarks += [remark] * (remark not in self.remarks)
        return [self._from_rest_of(own, nodes) for own in (self.link[:1] if self.link else nodes)]

    def _from_rest_of(self, source: int, nodes: dict[int, Group]) -> Part:
        """The links from what a group holds that the other `nodes` don't."""
        others = {number: node for number, node in nodes.items() if number != source}
        given = joined(others.values())
        is_separable = self._independent(given) == given
        if not (own := self._independent(self._nodes[source], given) if is_separable else ()):
            grouped = joined(self._nodes)
            raise DataError(
                f"The groups' {len(grouped)} columns have rank {len(self._independent(grouped))}, "
                f"too low to tell {listed(self.names[[source]])} from the other groups. Put fewer "
                "columns in them, or measure each pair alone, with ",
                Remedy("conditional", False),
                ".",
            )
        return self._part(others | {source: own}, source)

    def _part(self, nodes: dict[int, Group], source: int | None = None, rest: Group = ()) -> Part:
        """A fit of the `nodes` and the `rest`, for all its links or for those from one `source`."""
        sources = tuple(nodes) if source is None else (source,)
        targets = tuple(node for node in nodes if node != source)
        if self.link:
            sources, targets = self.link[:1], self.link[1:]
        columns = tuple(sorted(joined(nodes.values()) + rest))
        places = {column: place for place, column in enumerate(columns)}
        ends = (
            [tuple(places[c] for c in nodes[node]) for node in end] for end in (sources, targets)
        )
        return Part(columns, sources, targets, Question(*ends))


def _index(names: Iterable[Hashable]) -> pd.Index:
    return pd.Index(list(names), tupleize_cols=False)


def _named_groups(variables: Variables, groups: Groups) -> tuple[pd.Index, list[Group]]:
    if not isinstance(groups, Mapping) or not groups:
        raise DataError(
            "groups must map each group's name to its variables, as in "
            f"{{'left': ['a', 'b'], 'right': ['c', 'd']}}, not {groups!r}."
        )
    nodes = []
    for name, members in groups.items():
        try:
            nodes.append(variables.group(members))
        except DataError as error:
            raise DataError(f"In the group {listed([name])}: ", error.advice) from error
    if repeated := [column for column, uses in Counter(joined(nodes)).items() if uses > 1]:
        raise DataError(
            f"{are(variables.names[np.array(repeated)])} in more than one group. A variable can "
            "be in only one."
        )
    return _index(groups), nodes
