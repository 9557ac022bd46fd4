"""Execute one notebook with papermill and this Python, so that two runs give the same bytes.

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

import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbclient.util import run_sync
from nbformat import NotebookNode

from gemergence.compendium.notebooks import authored_cells, has_tag, read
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
    document.metadata.kernelspec = NotebookNode(_KERNELSPEC)
    if parameters:
        _check_parameters(document, parameters)
    # In a thread of its own, the run can clear up after Ctrl-C, even while its kernel is starting.
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(_run, document, dict(parameters or {}), environment or {})
        wait_for_one([running])
    return _without_traces_of_the_run(running.result())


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


def _check_parameters(document: NotebookNode, parameters: Mapping[str, object]) -> None:
    """Refuse an unknown name. papermill would only warn, and run the notebook at full size."""
    source = next((cell.source for cell in document.cells if has_tag(cell, "parameters")), "")
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except SyntaxError as error:
        raise NotebookError(f"the parameters cell is not plain Python: {error.msg}") from error
    known = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    if unknown := sorted(parameters.keys() - known):
        raise NotebookError(
            f"unknown parameter {', '.join(unknown)}; "
            f"the cell tagged 'parameters' sets {', '.join(sorted(known)) or 'nothing'}"
        )


def _run(
    document: NotebookNode, parameters: dict[str, object], environment: Mapping[str, str]
) -> NotebookNode:
    with tempfile.TemporaryDirectory(prefix="gemergence-", ignore_cleanup_errors=True) as scratch:
        try:
            executed = papermill.execute_notebook(
                document,
                output_path=None,
                parameters=parameters,
                kernel_manager_class=_own_kernel(scratch, environment),
                # Otherwise a kernel that is interrupted in a cell logs its shutdown as an error.
                extra_arguments=["--IPKernelApp.log_level=CRITICAL"],
                progress_bar=False,
                stderr_file=sys.stderr,
                start_timeout=300,
            )
        except papermill.PapermillExecutionError as error:
            message = f"cell [{error.exec_count}] raised {error.ename}: {error.evalue}"
            details = re.sub(r"\x1b\[[0-9;]*m", "", "\n".join(error.traceback))  # No colours.
            raise NotebookError(message, details) from error
        except DeadKernelError as error:
            raise NotebookError("the kernel died, perhaps for lack of memory") from error
    # papermill takes `sys.exit()` for success, though the later cells have not run.
    for cell in executed.cells:
        if cell.metadata.papermill.exception:
            raise NotebookError(f"cell [{cell.execution_count}] exited before the end")
    return executed


def _own_kernel(scratch: str, environment: Mapping[str, str]) -> type[AsyncKernelManager]:
    """The class with which papermill is to start a kernel, in the folder `scratch`."""
    variables = _variables(scratch) | dict(environment)

    class OwnKernel(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            # With no folders to search, "python3" can only be the Python that is running.
            super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)
            # Socket files are private, and can't clash with another build's as ports can.
            if os.name == "posix" and len(os.fsencode(scratch)) < _LONGEST_SOCKET_FOLDER:
                self.transport, self.ip = "ipc", f"{scratch}/kernel"
            self.connection_file = f"{scratch}/kernel.json"
            _kernels.add(self)

        def start_kernel(self, *args: Any, **options: Any) -> Any:
            return super().start_kernel(*args, cwd=scratch, env=variables, **options)

    return OwnKernel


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
    document.metadata.pop("papermill", None)
    document.metadata.pop("widgets", None)
    document.metadata.language_info = NotebookNode(name="python", pygments_lexer="ipython3")
    for number, cell in enumerate(document.cells):
        cell.id = f"cell-{number}"
        cell.metadata.pop("papermill", None)
        cell.metadata.pop("execution", None)
        if not cell.metadata.get("tags"):
            cell.metadata.pop("tags", None)
        if cell.cell_type == "code":
            cell.outputs = _steady_outputs(cell.outputs)
    document.nbformat_minor = max(document.nbformat_minor, 5)  # The first version with cell ids.
    return document


def _steady_outputs(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Drop stderr, live widgets and memory addresses, and join text that came in pieces."""
    kept: list[NotebookNode] = []
    for output in outputs:
        data = output.get("data", {})
        if output.get("name") == "stderr" or _WIDGET in data:
            continue
        if "text/plain" in data:
            data["text/plain"] = re.sub(r" at 0x[0-9a-fA-F]+", "", data["text/plain"])
        if kept and output.output_type == kept[-1].output_type == "stream":
            kept[-1].text += output.text
        else:
            kept.append(output)
    return kept
