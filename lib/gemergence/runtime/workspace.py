"""Where the compendium keeps its figures, results and cache."""

import os
import re
from pathlib import Path

from gemergence.errors import DataError
from gemergence.runtime.sources import PACKAGE


def checkout() -> Path | None:
    """The repository that the package is run from, or None if it is installed."""
    folder = PACKAGE.parents[1]
    return folder if PACKAGE.parent.name == "lib" and (folder / "notebooks").is_dir() else None


def seed_set() -> str:
    """The name that changes every seed of `batch.seeds`. It is empty for the default seeds."""
    name = os.environ.get("GEMERGENCE_SEEDS", "")
    if not re.fullmatch(r"[\w.-]{0,100}", name):
        raise DataError(
            f"The seeds' name (GEMERGENCE_SEEDS or --seeds) is {name!r}. It becomes part of a "
            "folder's name, so use up to 100 letters, digits, dots, hyphens and underscores."
        )
    return name


def root() -> Path:
    """The folder that holds `figures/` and `data/`, whatever the working directory."""
    if chosen := os.environ.get("GEMERGENCE_OUT"):
        return Path(chosen)
    here = Path.cwd()
    home = checkout() or (here.parent if here.name == "notebooks" else here)
    return home / "build" / f"seeds-{seed_set()}" if seed_set() else home
