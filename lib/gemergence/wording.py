"""Putting names into the sentences of errors and notes."""

from collections.abc import Collection, Iterable

import numpy as np

from gemergence.errors import Remedy


def listed(names: Iterable[object], most: int = 8) -> str:
    """Names for a message: 'a', 'b' and 'c'."""
    quoted = [repr(name.item() if isinstance(name, np.generic) else name) for name in names]
    if len(quoted) > most:
        quoted = [*quoted[: most - 1], f"{len(quoted) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))


def are(names: Collection[object]) -> str:
    """The start of a sentence: 'a' is, or 'a' and 'b' are."""
    return f"{listed(names)} {'is' if len(names) == 1 else 'are'}"


def drop(words: str = "Drop it") -> Remedy:
    """The advice to leave a column out, in the given words."""
    return Remedy("exclude", action=words)
