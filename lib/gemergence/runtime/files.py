"""Writing a file whole or not at all, and clearing out the folders of a cache."""

import os
import re
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_SECONDS_IN_A_DAY = 24 * 60 * 60


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, and rename it to `path` on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def mark_as_used(folder: Path) -> None:
    """Tell `prune` that a folder of a cache is still wanted."""
    with suppress(OSError):
        os.utime(folder)


def prune(cache: Path, days: int, is_valid: Callable[[Path], bool] = lambda folder: False) -> None:
    """Delete the folders in `cache` that nobody has used for `days`, unless they are still valid.

    Going by age spares what another checkout or a running build needs, and what an edit has put
    out of date only until it is undone. Only names that end in a fingerprint are ours to delete.
    """
    oldest = time.time() - days * _SECONDS_IN_A_DAY
    for folder in cache.glob("*"):
        with suppress(OSError):  # The cache is read-only, or another process got there first.
            is_ours = re.fullmatch(r"(.*-)?[0-9a-f]{16}", folder.name)
            if is_ours and folder.stat().st_mtime < oldest and not is_valid(folder):
                shutil.rmtree(folder)
