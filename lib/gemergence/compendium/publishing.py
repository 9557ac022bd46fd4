"""Putting a finished notebook and its files in place, without losing anything that was there."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import nbformat

from gemergence.compendium.notebooks import Notebook, authored_text, read
from gemergence.compendium.stamps import digest, files_of
from gemergence.errors import NotebookError
from gemergence.runtime import workspace
from gemergence.runtime.files import replacing

# Under this key, an executed notebook's metadata says how it was run and which files it wrote.
# Unlike a stamp, this record is committed, so a fresh clone has it too.
_RECORD = "gemergence_run"


def check_no_results_are_lost(notebook: Notebook, root: Path, quick: bool) -> None:
    """Refuse to replace full-size results with small ones, or with those of other seeds."""
    if _target(notebook, root).exists() or files_of(notebook, root):
        record = _last_run(notebook, root)
        seeds = record.get("seeds", "")
        if not record.get("quick") and (quick or seeds != workspace.seed_set()):
            origin = f"the seeds called {seeds}" if seeds else "the default seeds"
            raise NotebookError(
                f"this would overwrite the full-size results from {origin} in {root}: "
                "choose another folder with --out"
            )


def check_no_edits_are_lost(notebook: Notebook, root: Path) -> None:
    """Refuse to overwrite a notebook in which somebody has written."""
    target = _target(notebook, root)
    if target.exists() and (text := authored_text(read(target))) != authored_text(
        notebook.document
    ):
        if target.samefile(notebook.path):
            raise NotebookError("it was edited while it ran; the edit is kept, so run it again")
        if digest(text) != _last_run(notebook, root).get("copy_of"):
            raise NotebookError(f"{target} has edits that would be lost: move it away")


def publish(
    notebook: Notebook, executed: nbformat.NotebookNode, stage: Path, root: Path, quick: bool
) -> list[Path]:
    """Move a run's files from `stage` to `root` and list them. Remove those it no longer writes."""
    check_no_edits_are_lost(notebook, root)
    target, earlier = _target(notebook, root), _last_run(notebook, root).get("files", [])
    names = sorted(p.relative_to(stage).as_posix() for p in stage.rglob("*") if p.is_file())
    is_copy = target.resolve() != notebook.path.resolve()
    copy_of = digest(authored_text(executed)) if is_copy else ""
    notes = {"quick": quick, "seeds": workspace.seed_set(), "copy_of": copy_of}
    executed.metadata[_RECORD] = {"files": names} | {k: note for k, note in notes.items() if note}

    contents = {target: f"{nbformat.writes(executed)}\n".encode()}
    contents |= {root / name: (stage / name).read_bytes() for name in names}
    # No file is renamed before all are written, so that a full disk leaves the old set whole.
    with ExitStack() as renames:
        for path, content in contents.items():
            if not path.is_file() or path.read_bytes() != content:
                renames.enter_context(replacing(path)).write_bytes(content)
    for path in files_of(notebook, root):
        if path not in contents and path.relative_to(root).as_posix() in earlier:
            path.unlink()
    return list(contents)


def _target(notebook: Notebook, root: Path) -> Path:
    return root / "notebooks" / notebook.path.name


def _last_run(notebook: Notebook, root: Path) -> dict[str, Any]:
    target = _target(notebook, root)
    return read(target).metadata.get(_RECORD, {}) if target.exists() else {}
