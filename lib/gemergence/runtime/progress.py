"""Progress bars that appear only when a job turns out to be long."""

import sys
from collections.abc import Iterable
from contextvars import ContextVar
from typing import Any

from tqdm import tqdm

# True inside one task of a parallel job, which has a bar of its own.
in_task: ContextVar[bool] = ContextVar("in_task", default=False)


def progress(label: str, total: int, items: Iterable[Any] | None = None) -> tqdm:
    """A bar of `total` steps. Loop over it to get `items`, or call its `update` in a with block."""
    is_watched = sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel")
    # A log file keeps every redrawn bar, so there it is drawn seldom.
    timing: dict[str, Any] = {"delay": 1} if is_watched else {"delay": 30, "mininterval": 30}
    return tqdm(items, label, total, leave=False, disable=in_task.get(), **timing)
