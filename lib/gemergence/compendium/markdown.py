"""Writing tables of verdicts as Markdown."""

import re
from collections.abc import Iterable


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    """A table whose cells are Markdown already."""
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def claim_as_tested(sentence: str, tested: str) -> str:
    """A claim's sentence, followed by its notebook's own words if they differ."""
    tested = tested.removesuffix(".")
    exactly = "" if tested == sentence.removesuffix(".") else f" *Tested as:* {plain(tested)}."
    return f"{plain(sentence.removesuffix('.'))}.{exactly}"


def plain(text: str) -> str:
    """`text` with the characters that Markdown would act on escaped."""
    return re.sub(r"([\\|*_$\[\]])", r"\\\1", text)
