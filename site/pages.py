"""The pages that are made from the results, and the notebooks as pages."""

from collections.abc import Iterable
from pathlib import Path

import nbformat

from gemergence.compendium import notebooks, report
from gemergence.compendium.markdown import plain

LONGEST_OPEN_CELL = 12  # lines


def findings() -> str:
    """The verdicts on the papers' main findings, for the home page."""
    table = report.summary()
    return f"**{report.headline(table)}**\n\n{report.findings_table(table, 'notebooks/')}\n"


def gallery(all_notebooks: Iterable[notebooks.Notebook]) -> str:
    """A page of every saved picture, under the title of the notebook that draws it."""
    blocks = [
        "# Gallery",
        "Every figure, with the part of a paper that it answers. Select one to enlarge it.",
    ]
    for notebook in all_notebooks:
        if cards := [_card(picture, notebook) for picture in notebooks.pictures(notebook.document)]:
            title = notebook.document.cells[0].source.partition("\n")[0].lstrip("# ")
            blocks += [f"## {title}", "````{container} gallery no-search", *cards, "````"]
    return "\n\n".join(blocks)


def _card(picture: nbformat.NotebookNode, notebook: notebooks.Notebook) -> str:
    source = picture.answers or "Our own figure, in neither paper"
    place = f"notebooks/{notebook.path.stem}.html#{Path(picture.file).stem}"
    link = f'<a href="{place}">See it in notebook {notebook.number}.</a>'
    parts = [f"**{plain(source)}**", _image(picture, "figures"), f"{plain(picture.alt)} {link}"]
    return "\n\n".join(["```{container} card", *parts, "```"])


def fold_long_cells(notebook: notebooks.Notebook) -> None:
    """Most readers of a page come for the argument, and open the code only at need."""
    is_report = notebook.settings.get("after") == "all"  # Its code only gathers others' results.
    for cell in notebook.document.cells:
        if cell.cell_type != "code":
            continue
        if notebooks.has_tag(cell, "parameters"):
            tags = ["hide-input"] if is_report else []
        elif is_report:
            tags = ["remove-input"]
        else:
            tags = ["hide-input"] if _is_aside(cell) else []
        cell.metadata.tags = sorted({*cell.metadata.get("tags", []), *tags})


def _is_aside(cell: nbformat.NotebookNode) -> bool:
    """Whether a cell sets the notebook up, or draws a figure, or is long and defines nothing."""
    draws = any("gemergence" in output.get("metadata", {}) for output in cell.outputs)
    lines = cell.source.splitlines()
    defines = any(line.startswith("def ") for line in lines)  # as when a method is built by hand
    is_plumbing = any(call in cell.source for call in ("Outputs(", "plt.subplots("))
    return draws or is_plumbing or (len(lines) > LONGEST_OPEN_CELL and not defines)


def show_saved_pictures(notebook: notebooks.Notebook) -> None:
    """Show each picture from its file in figures/, and not from the notebook's smaller copy."""
    for cell in notebook.document.cells:
        for output in cell.get("outputs", []):
            if record := output.get("metadata", {}).get("gemergence"):
                output.data = {"text/markdown": _image(record, "../figures")}
                output.metadata = {}


def _image(picture: nbformat.NotebookNode, folder: str) -> str:
    return f"![{plain(picture.alt)}]({folder}/{picture.file})"
