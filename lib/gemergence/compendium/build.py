"""Bring the notebooks' outputs up to date: what `gemergence figures` does."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from gemergence.compendium import notebooks, publishing, stamps
from gemergence.compendium.execute import execute, wait_for_one
from gemergence.compendium.notebooks import Notebook
from gemergence.errors import NotebookError
from gemergence.runtime import workspace


def build(
    numbers: Sequence[str] = (),
    out: Path | None = None,
    quick: bool = False,
    with_inputs: bool = True,
    jobs: int = 2,
) -> bool:
    """Run those of the notebooks `numbers` (all, if none) that are out of date.

    Outputs go under `out`, and `jobs` notebooks run at a time. A failure stops only the notebooks
    that read the failed one's results. Returns whether all went well.
    """
    root = (out or workspace.root() / ("build/quick" if quick else "")).resolve()
    everything = notebooks.load_all(notebooks.source_root() / "notebooks")
    chosen = notebooks.chosen(everything, numbers, with_inputs)
    if out or not quick:  # The default folder for the small size holds nothing else.
        for notebook in everything:
            publishing.check_no_results_are_lost(notebook, root, quick)
    if scheduler := os.environ.get("GEMERGENCE_SCHEDULER"):
        _check_cluster(scheduler)

    def update(notebook: Notebook, failed: list[str]) -> None:
        after = notebook.after(everything)
        if blocking := [other.number for other in after if other.number in failed]:
            raise NotebookError(f"it needs the results of {', '.join(blocking)}")
        # Read it again, since it may have been edited while earlier notebooks ran.
        _update(Notebook.load(notebook.path), after, root, quick)

    def must_wait(notebook: Notebook, waiting: list[Notebook], running: list[Notebook]) -> bool:
        needs_results = any(other in waiting + running for other in notebook.after(everything))
        # Two notebooks with an experiment in common take turns, so that its runs are computed once.
        return needs_results or any(notebook.experiments & other.experiments for other in running)

    chosen.sort(key=lambda notebook: not notebook.settings.get("early"))
    if failed := _side_by_side(chosen, update, must_wait, jobs):
        print(f"Failed: {', '.join(sorted(failed))}. Their last outputs are kept.", file=sys.stderr)
    elif quick or workspace.seed_set():
        print(f"The outputs are in {root}")
    return not failed


def _side_by_side(
    waiting: list[Notebook], update: Callable[..., None], must_wait: Callable[..., bool], jobs: int
) -> list[str]:
    """Update the notebooks, `jobs` at a time, and return the numbers of those that fail.

    One notebook keeps all cores busy only while it simulates. Another can use them meanwhile.
    """
    running: dict[Future, Notebook] = {}
    failed: list[str] = []
    with ThreadPoolExecutor(jobs) as threads:
        while waiting or running:
            for notebook in list(waiting):
                if len(running) < jobs and not must_wait(notebook, waiting, [*running.values()]):
                    waiting.remove(notebook)
                    running[threads.submit(update, notebook, failed)] = notebook
            for future in wait_for_one(running):
                notebook = running.pop(future)
                try:
                    future.result()
                except NotebookError as error:
                    failed.append(notebook.number)
                    report = f"{error.details}\n{notebook.path.stem}: FAILED: {error}"
                    print(report.strip(), file=sys.stderr)
    return failed


def _update(notebook: Notebook, after: Sequence[Notebook], root: Path, quick: bool) -> None:
    """Run one notebook, if it is out of date."""
    if missing := notebook.missing_extras():
        remedy = f"pip install {' '.join(notebooks.EXTRAS[extra] for extra in missing)}"
        return _say(notebook, f"skipped, for want of the {' and '.join(missing)} extra: {remedy}")
    inputs = stamps.inputs_of(notebook, quick, after, root)
    if not (reason := stamps.reason_to_run(notebook, root, inputs)):
        return _say(notebook, "up to date")

    root.mkdir(parents=True, exist_ok=True)
    publishing.check_no_edits_are_lost(notebook, root)
    _say(notebook, f"running ({reason})")
    started = time.monotonic()
    # The notebook writes its files to a stage, which is thrown away unless it runs to its end.
    with tempfile.TemporaryDirectory(prefix="gemergence-") as stage:
        parameters = notebook.settings.get("quick") if quick else None
        folders = {"GEMERGENCE_OUT": str(root), "GEMERGENCE_STAGE": stage}
        executed = execute(notebook.document, parameters, folders)
        if changed := stamps.changes(inputs, stamps.inputs_of(notebook, quick, after, root)):
            raise NotebookError(f"{changed} changed while it ran, so run it again")
        written = publishing.publish(notebook, executed, Path(stage), root, quick)
    stamps.write(notebook, root, inputs, written)
    return _say(notebook, f"done in {time.monotonic() - started:.0f} s")


def _say(notebook: Notebook, message: str) -> None:
    """Write over any progress bar, and in one piece, since other threads write too."""
    blank = f"\r{' ' * (shutil.get_terminal_size().columns - 1)}\r" if sys.stdout.isatty() else ""
    print(f"{blank}{notebook.path.stem}: {message}\n", end="", flush=True)


def _check_cluster(scheduler: str) -> None:
    """Fail once, now, and not in the middle of every notebook."""
    try:
        from gemergence.runtime import remote  # Dask is optional, and slow to import.

        with remote.client_for(scheduler) as client:
            workers = len(client.nthreads())
    except (ImportError, OSError, ValueError) as error:
        raise NotebookError(f"can't use the scheduler {scheduler}: {error}") from error
    print(f"{scheduler} has {workers} workers" + ("" if workers else "; runs will wait for one"))
