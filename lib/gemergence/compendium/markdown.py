"""Writing tables of verdicts as Markdown."""

import re
from collections.abc import Iterable


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    """A table whose cells are Markdown already."""
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def plain(text: str) -> str:
    """`text` with the characters that Markdown would act on escaped."""
    return re.sub(r"([\\|*_$\[\]])", r"\\\1", text)
