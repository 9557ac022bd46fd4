"""Putting names into the sentences of errors and notes."""

from collections.abc import Collection, Iterable

import numpy as np

from gemergence.arrays import Ints
from gemergence.errors import Remedy


def listed(names: Iterable[object], most: int = 8) -> str:
    """Names for a message: 'a', 'b' and 'c'."""
    quoted = [repr(name.item() if isinstance(name, np.generic) else name) for name in names]
    quoted = list(dict.fromkeys(quoted))
    if len(quoted) > most:
        quoted = [*quoted[: most - 1], f"{len(quoted) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))


def are(names: Collection[object]) -> str:
    """The start of a sentence: 'a' is, or 'a' and 'b' are."""
    return f"{listed(names)} {'is' if len(set(names)) == 1 else 'are'}"


def spans(numbers: Ints, most: int = 6) -> str:
    """Increasing row numbers for a message: "row 3", or "rows 3, 10–14 and 20"."""
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) != 1) + 1)
    named = [f"{run[0]}" if len(run) == 1 else f"{run[0]}–{run[-1]}" for run in runs[:most]]
    if rest := sum(map(len, runs[most:])):
        named.append(f"{rest:,} more")
    words = " and ".join(filter(None, [", ".join(named[:-1]), named[-1]]))
    return f"row{'s' * (len(numbers) > 1)} {words}"


def drop(words: str = "Drop it") -> Remedy:
    """The advice to leave a column out, in the given words."""
    return Remedy("exclude", action=words)
