"""Which variables are the macro, and which its micros."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from gemergence.errors import DataError
from gemergence.measures.subjects import micros_of
from gemergence.series.recording import Group, Recording
from gemergence.wording import listed


def micro_groups(recording: Recording, macros: Group, micros: Any) -> dict[Any, Group]:
    """Each micro's name and variables. By default, every variable outside the macro is a micro.

    `micros` may list them, with a list for one that is a vector, or map names to such entries.
    """
    if micros is None:
        return {recording.names[micro]: (micro,) for micro in micros_of(recording, macros)}
    if isinstance(micros, str) or not isinstance(micros, Iterable):
        micros = [micros]
    is_named = isinstance(micros, Mapping)
    groups = [recording.group(micro) for micro in (micros.values() if is_named else micros)]
    if not groups:
        raise DataError("micros is empty. Name at least one, or leave it out to use them all.")
    uses = Counter(variable for group in (macros, *groups) for variable in group)
    if repeated := [variable for variable, count in uses.items() if count > 1]:
        raise DataError(
            f"{listed(recording.names[repeated])} is named more than once among the macro and the "
            "micros. To use a micro as the macro, add a copy of its column."
        )
    return dict(zip(micros if is_named else map(recording.label, groups), groups, strict=True))


def members(groups: Iterable[Group]) -> Group:
    """The variables of several groups, in turn."""
    return tuple(variable for group in groups for variable in group)
