"""The findings as text, CSV or JSON.

Each format yields its text in pieces, because 1,000 variables make a million rows.
"""

import json
import math
import textwrap
from collections.abc import Iterator

import pandas as pd

from gemergence.analyze.findings import Findings

_MOST_LINKS = 15
_ROWS_IN_A_PIECE = 2000


def as_text(findings: Findings) -> Iterator[str]:
    """The result, its strongest links, any interval or null, and a summary, for people to read."""
    blocks = str(findings.shown).split("\n\n")
    if findings.is_large:  # Keep only the heading and the notes.
        del blocks[1:-1]
    parts = [_paragraph(" ".join(findings.loaded.notes)), *blocks]
    if findings.is_matrix and len(links := findings.significant_links()):
        shown = links.head(_MOST_LINKS).to_string(index=False, float_format="{:.3g}".format)
        parts.append(f"The strongest significant links (--format csv gives all)\n{shown}")
    for extra in filter(None, [findings.interval, findings.null]):
        table = extra.to_frame().drop(columns=["measure", "statistic"], errors="ignore")
        shown = table.to_string(index=False, float_format="{:.3g}".format, max_rows=40)
        parts.append(f"{extra.measure} {extra.method}\n{shown}")
    parts.append(_paragraph(" ".join(findings.summary())))
    yield "\n\n".join(filter(None, parts)) + "\n"


def _paragraph(sentences: str) -> str:
    return textwrap.fill(sentences, 96, break_on_hyphens=False)


def as_csv(findings: Findings) -> Iterator[str]:
    """The table of results, with a line of column names."""
    for number, rows in enumerate(_in_pieces(findings.table)):
        labels = rows.columns.intersection(["source", "target"])
        rows = rows.assign(**{name: rows[name].map(_not_a_formula) for name in labels})
        yield rows.to_csv(index=False, header=number == 0, lineterminator="\n")


def _not_a_formula(name: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    return f"'{name}" if isinstance(name, str) and name.lstrip().startswith(tuple("=+-@")) else name


def as_json(findings: Findings) -> Iterator[str]:
    """One object: the summary and the notes, and then the table's rows, one to a line."""
    about = {
        "file": findings.file_name,
        "summary": " ".join(findings.summary()),
        "test": findings.result.test,
        "correction": findings.corrected and findings.corrected.correction,
        "notes": [*findings.loaded.notes, *findings.remarks],
        "warnings": findings.warnings,
    }
    yield json.dumps(about, indent=2).removesuffix("\n}") + ',\n  "results": ['
    for number, rows in enumerate(_in_pieces(findings.table)):
        lines = (f"\n    {_json_row(row)}" for row in rows.to_dict("records"))
        yield ("," if number else "") + ",".join(lines)
    yield "\n  ]\n}\n"


def _json_row(row: dict[str, object]) -> str:
    """JSON has no NaN or infinity, so those become null."""
    absent = [name for name, x in row.items() if isinstance(x, float) and not math.isfinite(x)]
    return json.dumps(row | dict.fromkeys(absent))


def _in_pieces(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    for start in range(0, len(table), _ROWS_IN_A_PIECE):
        yield table.iloc[start : start + _ROWS_IN_A_PIECE]


WRITERS = {"text": as_text, "csv": as_csv, "json": as_json}
