"""From the names that a caller gives to the positions of variables."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import pandas as pd

from gemergence.errors import DataError
from gemergence.wording import listed

Group = tuple[int, ...]  # The positions of one variable, or of several that are treated as one.
Names = Hashable | Iterable[Hashable]  # One variable's name, or a list that names a group.
Micros = Names | Iterable[Names] | Mapping[Hashable, Names]
#: The names of angles in radians, a map from names to periods, or False if nothing wraps round.
Angles = Names | Mapping[Hashable, float]
Ends = tuple[Group, Group]  # A link's source and target.


@dataclass(frozen=True)
class Variables:
    """The variables of a recording or of a known model, in order.

    An angle is one variable that takes two positions, for its cosine and its sine.
    """

    names: pd.Index

    def each(self) -> list[Group]:
        """Every variable as a group of its own."""
        return list(self._positions.values())

    @cached_property
    def plain_names(self) -> list[Hashable]:
        """The names as a list, which is much quicker to read than an index."""
        return self.names.tolist()

    @cached_property
    def _positions(self) -> dict[Hashable, Group]:
        positions: dict[Hashable, Group] = {}
        for position, name in enumerate(self.plain_names):
            positions[name] = (*positions.get(name, ()), position)
        return positions

    def group(self, names: Names) -> Group:
        """The positions of one variable, or of a list of them."""
        known = self._positions
        is_one = isinstance(names, str) or (isinstance(names, Hashable) and names in known)
        wanted = list(names) if isinstance(names, Iterable) and not is_one else [names]
        if not wanted:
            raise DataError("An empty list names no variable.")
        for name in wanted:
            if not isinstance(name, Hashable) or name not in known:
                raise DataError(
                    f"There is no variable {name!r}. The variables are {listed(self.names, 100)}."
                )
        return joined(known[cast(Hashable, name)] for name in dict.fromkeys(wanted))

    def label(self, group: Group) -> Hashable:
        """A group's name in a result."""
        names = list(dict.fromkeys(self.plain_names[position] for position in group))
        return names[0] if len(names) == 1 else ", ".join(map(str, names))

    def axis(self, title: str, groups: Iterable[Group] | None = None) -> pd.Index:
        """The names of some variables, all by default, to label a result's rows or columns."""
        firsts = [group[0] for group in (self.each() if groups is None else groups)]
        names = self.names if len(firsts) == len(self.names) else self.names.take(firsts)
        return names.to_flat_index().rename(title)

    def link(self, source: Names, target: Names) -> Ends:
        """A link's two ends, which must share no variable or, for autonomy, be the same."""
        sources, targets = self.group(source), self.group(target)
        shared = set(sources) & set(targets)
        if shared and set(sources) != set(targets):
            names = listed(self.names[sorted(shared)])
            raise DataError(
                f"{names} is in both the source and the target. Keep it in one of them."
            )
        return (targets if shared else sources), targets

    def optional_link(self, source: Names, target: Names) -> Ends | None:
        """The ends of a link between different variables, or None if neither is named."""
        if (source is None) != (target is None):
            raise DataError(
                "Name both the source and the target, or neither to measure every pair."
            )
        ends = None if source is None else self.link(source, target)
        if len(self.each()) == 1 or (ends and ends[0] == ends[1]):
            raise DataError("This measure has no autonomy: it needs two different variables.")
        return ends

    def micros_of(self, macro: Group) -> list[Group]:
        """Every variable outside the macro."""
        micros = [group for group in self.each() if group[0] not in macro]
        if not micros:
            raise DataError("Emergence needs at least one micro variable beside the macro.")
        return micros

    def named_micros(self, macro: Group, micros: Micros) -> dict[Hashable, Group]:
        """Each micro's name and variables. By default, every variable outside the macro is one.

        `micros` may list them, with a list for one that is a vector, or map names to such entries.
        """
        if micros is None:
            return {self.label(micro): micro for micro in self.micros_of(macro)}
        if isinstance(micros, Mapping):
            named = [(name, self.group(micro)) for name, micro in micros.items()]
        else:
            is_list = isinstance(micros, Iterable) and not isinstance(micros, str)
            entries = cast(Iterable[Names], micros if is_list else [micros])
            named = [(self.label(group), group) for group in map(self.group, entries)]
        if not named:
            raise DataError("micros is empty. Name at least one, or leave it out to use them all.")
        uses = Counter(macro + joined(group for _, group in named))
        if repeated := [variable for variable, count in uses.items() if count > 1]:
            raise DataError(
                f"{listed(self.names[repeated])} is named more than once among the macro and the "
                "micros. To use a micro as the macro, add a copy of its column."
            )
        return dict(named)


def joined(groups: Iterable[Group]) -> Group:
    """Several groups as one."""
    return tuple(variable for group in groups for variable in group)
