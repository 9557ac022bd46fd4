"""The compendium's notebooks, and what each declares under `metadata.gemergence`.

quick
    Parameters that shrink it for `--quick`.
extras
    The package's extras that it needs.
after
    The numbers of the notebooks whose results it reads, or "all".
early
    Whether to start it before the others, because a long line of notebooks must follow it.
reads
    Other files that it reads, as patterns under `source_root()`.
"""

import ast
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import nbformat
from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode

from gemergence.errors import NotebookError
from gemergence.runtime import sources, workspace
from gemergence.runtime.imports import Imports

# For each extra, a package whose presence shows that the extra is installed.
EXTRAS = {"data": "trajectorytools", "lab": "ipywidgets", "dask": "distributed"}
# Every notebook uses these, and they simulate nothing.
_BOOKKEEPING = {f"gemergence.experiments.{name}" for name in ("claim", "statistics", "verdicts")}


@dataclass(frozen=True, eq=False)
class Notebook:
    """A numbered notebook, as it was when it was read."""

    path: Path
    document: NotebookNode

    @classmethod
    def load(cls, path: Path) -> "Notebook":
        return cls(path, read(path))

    @property
    def number(self) -> str:
        return self.path.name[:2]

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.document.metadata.get("gemergence", {}))

    @cached_property
    def library_parts(self) -> list[str]:
        """The parts of this package that it uses, directly or not."""
        cells = [cell.source for cell in self.document.cells if cell.cell_type == "code"]
        code = "\n".join(map(_as_python, cells))
        imports = Imports(code)
        if "get_ipython()" in code:  # A magic such as %time hides which names its line uses.
            imports.uses.clear()
        return sources.closure(sources.parts_behind(imports.references()))

    @property
    def experiments(self) -> set[str]:
        """The modules with its simulations, which another notebook may need too."""
        used = {part for part in self.library_parts if part.startswith("gemergence.experiments.")}
        return used - _BOOKKEEPING

    def packages(self) -> dict[str, str]:
        """The extras that it needs, each with the package that stands for it."""
        extras = self.settings.get("extras", [])
        if unknown := sorted(set(extras) - EXTRAS.keys()):
            raise NotebookError(f"unknown extra {', '.join(unknown)}; use {', '.join(EXTRAS)}")
        return {extra: EXTRAS[extra] for extra in extras}

    def missing_extras(self) -> list[str]:
        return [extra for extra, package in self.packages().items() if not find_spec(package)]

    def after(self, notebooks: Sequence["Notebook"]) -> list["Notebook"]:
        """Those of `notebooks` whose results it reads."""
        numbers = self.settings.get("after", [])
        if numbers == "all":
            return [other for other in notebooks if other.settings.get("after") != "all"]
        return numbered(notebooks, numbers)


def _as_python(cell: str) -> str:
    code = TransformerManager().transform_cell(cell)
    try:
        ast.parse(code)
    except SyntaxError:
        return ""  # The run will report it, with its place.
    return code


def source_root() -> Path:
    """The folder that holds `notebooks/` and `docs/models/`: the checkout, or the wheel's copy."""
    return workspace.checkout() or sources.PACKAGE / "_shipped"


def read(path: Path) -> NotebookNode:
    """The notebook file at `path`."""
    try:
        return nbformat.read(path, as_version=4)
    except (ValueError, nbformat.ValidationError) as error:
        raise NotebookError(f"{path} is not a valid notebook") from error


def has_tag(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def authored_cells(document: NotebookNode) -> list[NotebookNode]:
    """The cells, without the one that papermill adds to override the parameters."""
    return [cell for cell in document.cells if not has_tag(cell, "injected-parameters")]


def pictures(document: NotebookNode) -> list[NotebookNode]:
    """What `Outputs` recorded of each figure and animation that an executed notebook shows.

    Each has `file` and `data`, which name the picture and its numbers in `figures/`, and the texts
    `alt` and `answers`. Whatever the notebook didn't give is "".
    """
    outputs = (output for cell in document.cells for output in cell.get("outputs", []))
    return [out.metadata.gemergence for out in outputs if "gemergence" in out.get("metadata", {})]


def authored_text(document: NotebookNode) -> str:
    """All that a person wrote in a notebook, which running it doesn't change."""
    cells = [
        (cell.cell_type, cell.source, cell.metadata.get("tags", []), cell.get("attachments", {}))
        for cell in authored_cells(document)
    ]
    return json.dumps([cells, document.metadata.get("gemergence", {})], sort_keys=True)


def load_all(folder: Path) -> list[Notebook]:
    """The notebooks named NN_*.ipynb in `folder`, in order."""
    found: dict[str, Notebook] = {}
    for path in sorted(folder.glob("[0-9][0-9]_*.ipynb")):
        notebook = Notebook.load(path)
        if other := found.get(notebook.number):
            raise NotebookError(
                f"{other.path.name} and {path.name} share a number, and so their outputs: "
                "give one a number of its own, or a name that starts with a letter"
            )
        found[notebook.number] = notebook
    if not found:
        raise NotebookError(f"{folder} holds no notebooks")
    return list(found.values())


def chosen(
    notebooks: Sequence[Notebook], numbers: Sequence[str], with_inputs: bool
) -> list[Notebook]:
    """The notebooks `numbers` (all, if none) and, `with_inputs`, those whose results they read."""
    inputs = {notebook: notebook.after(notebooks) for notebook in notebooks}
    try:
        order = list(TopologicalSorter(inputs).static_order())
    except CycleError as error:
        cycle = ", ".join(notebook.number for notebook in error.args[1])
        raise NotebookError(f"notebooks wait for each other: {cycle}") from error
    wanted = set(numbered(notebooks, numbers) or notebooks)
    for notebook in reversed(order):
        if with_inputs and notebook in wanted:
            wanted.update(inputs[notebook])
    return [notebook for notebook in notebooks if notebook in wanted]


def numbered(notebooks: Sequence[Notebook], numbers: Sequence[str]) -> list[Notebook]:
    """Look notebooks up by number ("4", "04"), name or path."""
    known = {notebook.number: notebook for notebook in notebooks}
    keys = [Path(str(number)).name.partition("_")[0].zfill(2) for number in numbers]
    if unknown := [str(n) for n, key in zip(numbers, keys, strict=True) if key not in known]:
        raise NotebookError(f"no notebook {', '.join(unknown)}; there are {', '.join(known)}")
    return [known[key] for key in keys]
