"""The pieces of the HTML report: text, tables with words for headings, and pictures."""

import html
from collections.abc import Hashable, Iterable
from itertools import starmap

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import HTML, display
from matplotlib.axes import Axes

from gemergence.analyze import conclusions
from gemergence.analyze.findings import Findings
from gemergence.analyze.options import ALPHA
from gemergence.analyze.tables import in_words
from gemergence.plots import COLOURS
from gemergence.wording import listed

ANSWERS = {
    conclusions.EVIDENCE: "Yes, the data bears that out.",
    conclusions.TENTATIVE: "It seems so, but read the warnings.",
    conclusions.NO_EVIDENCE: "The data doesn't show that.",
    conclusions.INCONCLUSIVE: "The analysis is inconclusive.",
}
TERMS = (
    "Values are in nats, the unit of a natural logarithm, and 0 means no effect. p is how often "
    "chance alone would give as much, and a corrected p allows for making many tests. The order is "
    "how many past steps, or lags, a prediction uses. A link from a variable to itself is its "
    "autonomy."
)

_MOST_ROWS = 20
_LONGEST_WORD = 24
_MOST_SERIES = 12
_MOST_POINTS = 1500  # A longer series is drawn as its range within each of this many stretches.


def say(text: str, tag: str = "p", style: str = "") -> None:
    """Show text in an HTML element with this tag and class."""
    display(HTML(f'<{tag} class="{style}">{html.escape(text)}</{tag}>'))


def itemise(sentences: Iterable[str]) -> None:
    """Show a list."""
    items = "".join(f"<li>{html.escape(sentence)}</li>" for sentence in sentences)
    display(HTML(f"<ul>{items}</ul>"))


def tabulate(table: pd.DataFrame) -> None:
    """Show a table's first rows. Each cell knows its heading, for the layout on a narrow page."""
    shown = in_words(table.head(_MOST_ROWS)).map(html.escape).rename(columns=html.escape)
    if len(shown) == 1:  # One row is easier to read upright.
        pairs = shown.iloc[0].items()
        head, body = "", "".join(f"<tr><th>{name}</th>{_cell('', x)}</tr>" for name, x in pairs)
    else:
        head = "<tr>" + "".join(f"<th>{heading}</th>" for heading in shown) + "</tr>"
        rows = shown.to_dict("records")
        body = "".join(f"<tr>{''.join(starmap(_cell, row.items()))}</tr>" for row in rows)
    display(HTML(f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"))
    if len(table) > _MOST_ROWS:
        say(
            f"These are the first {_MOST_ROWS} of {len(table):,} rows. --format csv gives them all."
        )


def _cell(heading: str, text: str) -> str:
    has_long_word = any(len(word) > _LONGEST_WORD for word in text.split())
    style = ' class="long"' if has_long_word else ""  # Then the text may break anywhere.
    return f'<td data-heading="{heading}"{style}>{text}</td>'


def show(ax: Axes, description: str) -> None:
    """Show a picture, with `description` as its alt text."""
    display(ax.figure, metadata={"image/png": {"alt": description}})
    plt.close()


def series_to_draw(findings: Findings) -> tuple[list[Hashable], list[Hashable], str]:
    """The series that matter most, those of them that are warned of, and words for the choice."""
    loaded = findings.loaded
    every = list(loaded.data.select_dtypes(["number", "bool"]).columns)
    groups = {name: [name] for name in every} | loaded.groups

    def columns_of(names: list[Hashable]) -> list[Hashable]:
        return list(dict.fromkeys(column for name in names for column in groups.get(name, [])))

    warnings = " ".join(findings.warnings)
    named = [name for name in groups if listed([name]) in warnings]
    checks = getattr(findings.result, "diagnostics", None)
    if checks and "not be stationary" in warnings:  # That warning names only the first few.
        named += [name for name, p in (checks.unit_root_pvalues or {}).items() if p > ALPHA]
    warned = columns_of(named)
    asked = columns_of([name for names in findings.named.values() for name in names])
    ends = findings.significant_links.filter(["source", "target"]) if findings.has_links else []
    linked = columns_of(list(np.ravel(ends)[: 2 * _MOST_SERIES]))
    reasons = {
        "those that a warning is about": warned,
        "those that you asked about": asked,
        "the ends of the strongest links": linked,
        "the first in the file": every,
    }
    chosen: list[Hashable] = []
    used = []
    for reason, names in reasons.items():
        if new := [name for name in names if name not in chosen][: _MOST_SERIES - len(chosen)]:
            chosen += new
            used.append(reason)
    words = f"Here are {len(chosen)} of them: {', then '.join(used)}."
    if len(chosen) == len(every):
        chosen, words = every, "All are drawn here."
    return chosen, warned, words + " Those that a warning is about are orange." * bool(warned)


def draw_series(data: pd.DataFrame, warned: list[Hashable]) -> Axes:
    """Every row of each series, each on its own scale."""
    _, ax = plt.subplots(figsize=(7, 1.1 + 0.35 * data.shape[1]))
    data = data.reset_index(drop=True).astype(float)
    scaled = 0.85 * ((data - data.min()) / (data.max() - data.min()) - 0.5) - range(data.shape[1])
    stretch = -(-len(data) // _MOST_POINTS)
    for name, series in scaled.items():
        colour = COLOURS["red" if name in warned else "blue"]
        if stretch == 1:
            ax.plot(series, color=colour, linewidth=0.7)
        else:
            ends = series.groupby(series.index // stretch * stretch).agg(["min", "max"])
            ax.fill_between(ends.index, ends["min"], ends["max"], color=colour, linewidth=0.6)
    labels = [f"{name} (see warning)" if name in warned else str(name) for name in data]
    ax.set_yticks(-np.arange(data.shape[1]), labels, parse_math=False)
    ax.set(xlabel="row", title="The series as measured, each on its own scale")
    return ax
