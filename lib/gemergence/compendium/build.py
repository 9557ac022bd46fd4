"""Bring the notebooks' outputs up to date: what `gemergence figures` does."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import nbformat
from nbformat import NotebookNode

from gemergence.compendium import notebooks, schedule, stamps
from gemergence.compendium.notebooks import Notebook, authored_text
from gemergence.errors import NotebookError, StaleCodeError
from gemergence.runtime import workspace
from gemergence.runtime.files import replacing

# The notebook's own metadata lists the files that it wrote, since a fresh clone has no stamps.
_RECORD = "gemergence_run"


def build(
    numbers: Sequence[str] = (),
    out: Path | None = None,
    quick: bool = False,
    scheduler: str | None = None,
    with_inputs: bool = True,
    jobs: int = 2,
) -> bool:
    """Run those of the notebooks `numbers` (all, if none) that are out of date.

    Outputs go under `out`, and `jobs` notebooks run at a time. A failure stops only the notebooks
    that read the failed one's results. Returns whether all went well.
    """
    home = notebooks.source_root()
    root = (out or workspace.root() / ("build/quick" if quick else "")).resolve()
    everything = notebooks.load_all(home / "notebooks")
    if out or not quick:  # The default folder for the small size holds nothing else.
        _check_folder(root, everything, quick)
    if scheduler:
        _check_cluster(scheduler)
    failed: list[str] = []

    def update(listed: Notebook) -> None:
        after = listed.after(everything)
        try:
            if blocking := [other.number for other in after if other.number in failed]:
                raise NotebookError(f"it needs the results of {', '.join(blocking)}")
            # Read again: it may have been edited while earlier notebooks ran.
            _Job(Notebook.load(listed.path), after, root, quick, scheduler).update()
        except NotebookError as error:
            failed.append(listed.number)
            if not schedule.stopping.is_set():
                _print(f"{error.details}\n{listed.path.stem}: FAILED: {error}".strip(), sys.stderr)

    for wave in schedule.waves(everything, numbers, with_inputs):
        schedule.run(wave, update, jobs)
    if failed:
        print(f"Failed: {', '.join(sorted(failed))}. Their last outputs are kept.", file=sys.stderr)
    elif quick or workspace.seed_set():
        print(f"The outputs are in {root}")
    return not failed


def _check_folder(root: Path, everything: Sequence[Notebook], quick: bool) -> None:
    """Refuse to replace full-size results with small ones, or with those of other seeds."""
    for notebook in everything:
        target = root / "notebooks" / notebook.path.name
        if not target.exists() and not stamps.files_of(notebook, root):
            continue
        record = notebooks.read(target).metadata.get(_RECORD, {}) if target.exists() else {}
        seeds = record.get("seeds", "")
        if not record.get("quick") and (quick or seeds != workspace.seed_set()):
            origin = f"the seeds called {seeds}" if seeds else "the default seeds"
            raise NotebookError(
                f"this would overwrite the full-size results from {origin} in {root}: "
                "choose another folder with --out"
            )


def _print(line: str, stream: TextIO) -> None:
    """Write over any progress bar, and in one piece, since other threads write too."""
    blank = " " * (shutil.get_terminal_size().columns - 1)
    stream.write(f"\r{blank}\r{line}\n" if stream.isatty() else f"{line}\n")
    stream.flush()


def _check_cluster(scheduler: str) -> None:
    """Fail once, now, and not in the middle of every notebook."""
    try:
        from gemergence import cluster

        with cluster.backend(scheduler) as backend:
            workers = len(backend.client.nthreads())
    except (ImportError, OSError, ValueError) as error:
        raise NotebookError(f"can't use the scheduler {scheduler}: {error}") from error
    print(f"{scheduler} has {workers} workers" + ("" if workers else "; runs will wait for one"))


@dataclass(frozen=True)
class _Job:
    notebook: Notebook
    after: Sequence[Notebook]
    root: Path
    quick: bool
    scheduler: str | None

    @property
    def target(self) -> Path:
        return self.root / "notebooks" / self.notebook.path.name

    @property
    def is_in_place(self) -> bool:
        return self.target.resolve() == self.notebook.path.resolve()

    def say(self, message: str) -> None:
        _print(f"{self.notebook.path.stem}: {message}", sys.stdout)

    def update(self) -> None:
        if missing := self.notebook.missing_extras():
            packages = " ".join(notebooks.EXTRAS[extra] for extra in missing)
            self.say(
                f"skipped, for want of the {' and '.join(missing)} extra: pip install {packages}"
            )
            return
        parameters = self.notebook.settings.get("quick", {}) if self.quick else {}
        try:
            inputs = stamps.inputs_of(self.notebook, self.quick, self.after, self.root)
        except StaleCodeError as error:
            raise NotebookError("the library was edited during the build: run it again") from error
        stamp = stamps.Stamp(self.notebook, self.root)
        if not (reason := stamp.reason_to_run(inputs)):
            self.say("up to date")
            return

        from gemergence.compendium.execute import execute  # Slow to import.

        self.root.mkdir(parents=True, exist_ok=True)
        self.check_target_is_unedited()
        self.say(f"running ({reason})")
        started = time.monotonic()
        with tempfile.TemporaryDirectory(prefix="gemergence-") as stage:
            executed = execute(self.notebook.document, parameters, self.environment(stage))
            written = self.publish(executed, Path(stage), stamp)
        stamp.write(inputs, written)
        self.say(f"done in {time.monotonic() - started:.0f} s")

    def environment(self, stage: str) -> dict[str, str]:
        return {
            "GEMERGENCE_OUT": str(self.root),
            "GEMERGENCE_STAGE": stage,
            "GEMERGENCE_SCHEDULER": self.scheduler or os.environ.get("GEMERGENCE_SCHEDULER", ""),
        }

    def check_target_is_unedited(self) -> list[str]:
        """Refuse to overwrite someone's writing. Returns the files that the target last wrote."""
        if not self.target.exists():
            return []
        present = notebooks.read(self.target)
        record = present.metadata.get(_RECORD, {})
        text = authored_text(present)
        if text != authored_text(self.notebook.document):
            if self.is_in_place:
                raise NotebookError("it was edited while it ran; the edit is kept, so run it again")
            if stamps.digest(text) != record.get("copy_of"):
                raise NotebookError(f"{self.target} has edits that would be lost: move it away")
        return list(record.get("files", []))

    def publish(self, executed: NotebookNode, stage: Path, stamp: stamps.Stamp) -> list[Path]:
        """Move a finished run's files into place, and remove those that it no longer writes."""
        earlier = {*self.check_target_is_unedited(), *stamp.outputs}
        names = sorted(p.relative_to(stage).as_posix() for p in stage.rglob("*") if p.is_file())
        kind = {"quick": self.quick, "seeds": workspace.seed_set()}
        executed.metadata[_RECORD] = {"files": names} | {k: v for k, v in kind.items() if v}
        if not self.is_in_place:
            executed.metadata[_RECORD]["copy_of"] = stamps.digest(authored_text(executed))

        contents = {self.target: f"{nbformat.writes(executed)}\n".encode()}
        contents |= {self.root / name: (stage / name).read_bytes() for name in names}
        _write_together(contents)
        for path in stamps.files_of(self.notebook, self.root):
            if path not in contents and path.relative_to(self.root).as_posix() in earlier:
                path.unlink()
        return list(contents)


def _write_together(contents: dict[Path, bytes]) -> None:
    """Rename no file before all are written, so that a full disk leaves the old set whole."""
    with ExitStack() as renames:
        for path, content in contents.items():
            if not path.is_file() or path.read_bytes() != content:
                renames.enter_context(replacing(path)).write_bytes(content)
