"""The notes on many fits, with each kind of remark made once."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from gemergence.errors import Advice


def each_kind_once(
    notes: Sequence[Sequence[str]], label: Callable[[int], str], plural: str
) -> Iterator[str]:
    """One example of each kind of sentence. A kind's sentences differ only in names and numbers.

    `notes` has a list for each fit. `label` names a fit by its number, and `plural` names them all.
    """
    kinds: dict[tuple[str, ...], dict[int, str]] = defaultdict(dict)
    for number, sentences in enumerate(notes):
        for sentence in sentences:
            words = re.findall(r"\b[a-zA-Z]{4,}\b", re.sub(r"(?<!\w)'[^']*'|\d more", "", sentence))
            kinds[tuple(words[:4])].setdefault(number, sentence)
    for examples in kinds.values():
        (number, sentence), count = next(iter(examples.items())), len(examples)
        if count == len(notes) and len(set(examples.values())) == 1:
            yield sentence
        else:
            where = f"In {count:,} of {len(notes):,} {plural}, as for" if count > 1 else "For"
            yield Advice(f"{where} {label(number)}: ", sentence)
