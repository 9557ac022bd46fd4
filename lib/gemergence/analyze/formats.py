"""The findings as text, CSV or JSON.

Each format yields its text in pieces, because 1,000 variables make a million rows.
"""

import json
import math
import textwrap
from collections.abc import Iterator

import pandas as pd

from gemergence.analyze.conclusions import conclude, summary
from gemergence.analyze.findings import Findings
from gemergence.analyze.tables import in_words

_MOST_LINKS = 15
_MOST_ROWS = 40
_ROWS_IN_A_PIECE = 2000


def as_text(findings: Findings) -> Iterator[str]:
    """The result, its strongest links, any interval or null, and a conclusion, for people."""
    blocks = str(findings.shown).split("\n\n")
    if findings.is_large:  # Keep only the heading and the notes.
        del blocks[1:-1]
    parts = [_paragraph(" ".join(findings.loaded.notes)), *blocks]
    if (
        findings.is_matrix
        and not findings.is_comparison
        and len(links := findings.significant_links)
    ):
        caption = "The strongest significant links (--format csv gives all)"
        parts.append(_captioned(caption, links.head(_MOST_LINKS)))
    for extra in filter(None, [findings.interval, findings.null]):
        table = extra.to_frame().drop(columns="measure")
        parts.append(_captioned(f"{extra.measure} {extra.method}", table))
    if scan := findings.sensitivity:
        parts += [_captioned("Under other choices", scan.table), _paragraph(scan.lesson())]
    if (answer := summary(findings)) not in findings.remarks:  # Those are printed already.
        parts.append(_paragraph(answer))
    parts.append(_paragraph(f"Conclusion: {conclude(findings).text}"))
    yield "\n\n".join(filter(None, parts)) + "\n"


def _captioned(caption: str, table: pd.DataFrame) -> str:
    shown = in_words(table.head(_MOST_ROWS))
    is_long_row = len(shown) == 1 and shown.shape[1] > 5
    text = shown.T.to_string(header=False) if is_long_row else shown.to_string(index=False)
    more = f"\n... and {len(table) - len(shown):,} more rows" if len(table) > len(shown) else ""
    return f"{caption}\n{text}{more}"


def _paragraph(sentences: str) -> str:
    return textwrap.fill(sentences, 96, break_on_hyphens=False)


def as_csv(findings: Findings) -> Iterator[str]:
    """The table of results, with a line of column names."""
    for number, rows in enumerate(_in_pieces(findings.table)):
        labels = rows.columns.intersection(["source", "target", "variable"])
        rows = rows.assign(**{name: rows[name].map(_not_a_formula) for name in labels})
        yield rows.to_csv(index=False, header=number == 0, lineterminator="\n")


def _not_a_formula(name: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    return f"'{name}" if isinstance(name, str) and name.lstrip().startswith(tuple("=+-@")) else name


def as_json(findings: Findings) -> Iterator[str]:
    """One object: the summary and the notes, and then the table's rows, one to a line."""
    verdict, conclusion = conclude(findings)
    about: dict[str, object] = {
        "file": findings.name,
        "measure": findings.measure.name,
        "summary": summary(findings),
        "verdict": verdict,
        "conclusion": conclusion,
        "test": getattr(findings.result, "test", None),
        "correction": findings.correction,
        "notes": [*findings.loaded.notes, *findings.remarks],
        "warnings": findings.warnings,
    }
    if scan := findings.sensitivity:
        rows = [json.loads(_json_row(row)) for row in scan.table.to_dict("records")]
        about["sensitivity"] = {"lesson": scan.lesson(), "results": rows}
    yield json.dumps(about, indent=2).removesuffix("\n}") + ',\n  "results": ['
    for number, piece in enumerate(_in_pieces(findings.table)):
        lines = (f"\n    {_json_row(row)}" for row in piece.to_dict("records"))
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
