"""Execute one notebook with this Python, so that two runs give the same bytes.

A notebook runs in a Jupyter *kernel*, which is a Python process of its own.
"""

import ast
import copy
import os
import re
import shutil
import signal
import sys
import tempfile
from collections.abc import Collection, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any
from weakref import WeakSet

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbclient.util import run_sync
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from gemergence.compendium.notebooks import INJECTED, authored_cells, has_tag, read
from gemergence.errors import NotebookError
from gemergence.runtime import sources, workspace

_KERNELSPEC = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
_WIDGET = "application/vnd.jupyter.widget-view+json"
_LONGEST_SOCKET_FOLDER = 90

_kernels: WeakSet[AsyncKernelManager] = WeakSet()


def execute(
    notebook: Path | NotebookNode,
    parameters: Mapping[str, object] | None = None,
    environment: Mapping[str, str] | None = None,
) -> NotebookNode:
    """Run `notebook` in an empty working directory and return it with its outputs.

    `parameters` override the cell tagged "parameters", and `environment` adds to the kernel's
    variables. Progress bars and warnings go to this process's stderr, not into the result.
    A failure raises `NotebookError`.
    """
    document = read(notebook) if isinstance(notebook, Path) else copy.deepcopy(notebook)
    document.cells = authored_cells(document)
    if parameters:
        _inject(document.cells, parameters)
    # In the main thread, nbclient would take over Ctrl-C and SIGTERM and never give them back.
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(_run, document, environment or {})
        wait_for_one([running])
    running.result()
    return _without_traces_of_the_run(document)


def wait_for_one(running: Collection[Future]) -> set[Future]:
    """Wait for one of the threads that run notebooks. If interrupted, stop all their kernels."""
    try:
        while not (done := wait(running, 1, FIRST_COMPLETED).done):
            pass  # On Windows, Ctrl-C can end only a wait that has a time limit.
        return done
    except KeyboardInterrupt:
        # A kernel ignores Ctrl-C between two cells and in compiled code, so SIGTERM follows.
        stop = signal.SIGINT
        while not all(future.done() for future in running):
            for kernel in list(_kernels):
                with suppress(RuntimeError):  # It has stopped already, or not yet started.
                    run_sync(kernel.signal_kernel)(stop)
            wait(running, timeout=3)
            stop = signal.SIGTERM
        raise


def _inject(cells: list[NotebookNode], parameters: Mapping[str, object]) -> None:
    """Add a cell that sets `parameters`, after the one that sets their defaults."""
    place = next((n for n, cell in enumerate(cells) if has_tag(cell, "parameters")), None)
    try:
        nodes = list(ast.walk(ast.parse("" if place is None else cells[place].source)))
    except SyntaxError as error:
        raise NotebookError(f"the parameters cell is not plain Python: {error.msg}") from error
    known = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    if (unknown := sorted(parameters.keys() - known)) or place is None:
        raise NotebookError(
            f"unknown parameter {', '.join(unknown)}; "
            f"the cell tagged 'parameters' sets {', '.join(sorted(known)) or 'nothing'}"
        )
    source = "\n".join(f"{name} = {value!r}" for name, value in parameters.items())
    cells.insert(place + 1, new_code_cell(source, metadata={"tags": [INJECTED]}))


class _Client(NotebookClient):
    def output(self, outs: Any, msg: dict[str, Any], *args: Any) -> NotebookNode | None:
        """Show progress bars and warnings as they come, and keep them out of the notebook."""
        if msg["content"].get("name") != "stderr":
            return super().output(outs, msg, *args)
        print(msg["content"]["text"], end="", file=sys.stderr, flush=True)
        return None


def _run(document: NotebookNode, environment: Mapping[str, str]) -> None:
    with tempfile.TemporaryDirectory(prefix="gemergence-", ignore_cleanup_errors=True) as scratch:
        # With no folders to search, the kernel "python3" can only be the Python that is running.
        kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        # Socket files are private, and can't clash with another build's as ports can.
        if os.name == "posix" and len(os.fsencode(scratch)) < _LONGEST_SOCKET_FOLDER:
            kernel.transport, kernel.ip = "ipc", f"{scratch}/kernel"
        kernel.connection_file = f"{scratch}/kernel.json"
        _kernels.add(kernel)
        client = _Client(document, kernel, startup_timeout=300, record_timing=False)
        # Otherwise a kernel that is interrupted in a cell logs its own shutdown as an error.
        client.extra_arguments = ["--IPKernelApp.log_level=CRITICAL"]
        try:
            client.execute(cwd=scratch, env=_variables(scratch) | {**environment}, cleanup_kc=True)
        except CellExecutionError as error:
            cause = f"raised {error.ename}: {error.evalue}"
            cause = "exited before the end" if error.ename == "SystemExit" else cause
            details = re.sub(r"\x1b\[[0-9;]*m", "", error.traceback)  # Remove the colours.
            raise NotebookError(f"cell [{client.code_cells_executed}] {cause}", details) from error
        except DeadKernelError as error:
            raise NotebookError("the kernel died, perhaps for lack of memory") from error


def _variables(scratch: str) -> dict[str, str]:
    """The kernel's environment, with fixed values for the settings that change what it shows."""
    variables = dict(
        os.environ,
        IPYTHONDIR=scratch,
        MPLBACKEND="module://matplotlib_inline.backend_inline",
        PYDEVD_DISABLE_FILE_VALIDATION="1",  # Older kernels warn about their debugger otherwise.
        PYTHONHASHSEED="0",
        SOURCE_DATE_EPOCH="0",
    )
    if workspace.checkout():
        folders = [str(sources.PACKAGE.parent), os.environ.get("PYTHONPATH")]
        variables["PYTHONPATH"] = os.pathsep.join(filter(None, folders))
    # Redraw progress bars slowly: notebooks share one line of a terminal, and a log keeps them all.
    variables.setdefault("TQDM_MININTERVAL", "1" if sys.stderr.isatty() else "30")
    variables.setdefault("TQDM_NCOLS", str(shutil.get_terminal_size().columns - 1))
    return variables


def _without_traces_of_the_run(document: NotebookNode) -> NotebookNode:
    document.metadata.pop("widgets", None)
    document.metadata.kernelspec = NotebookNode(_KERNELSPEC)
    document.metadata.language_info = NotebookNode(name="python", pygments_lexer="ipython3")
    for number, cell in enumerate(document.cells):
        cell.id = f"cell-{number}"
        cell.metadata.pop("execution", None)
        if not cell.metadata.get("tags"):
            cell.metadata.pop("tags", None)
        if cell.cell_type == "code":
            cell.outputs = _steady_outputs(cell.outputs)
    document.nbformat_minor = max(document.nbformat_minor, 5)  # The first version with cell ids.
    return document


def _steady_outputs(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Drop live widgets and memory addresses, and join text that came in pieces."""
    kept: list[NotebookNode] = []
    for output in outputs:
        data = output.get("data", {})
        if "text/plain" in data:
            data["text/plain"] = re.sub(r" at 0x[0-9a-fA-F]+", "", data["text/plain"])
        if kept and output.output_type == kept[-1].output_type == "stream":
            kept[-1].text += output.text
        elif _WIDGET not in data:
            kept.append(output)
    return kept
