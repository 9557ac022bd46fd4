"""Where the compendium keeps its figures, results and cache."""

import os
from pathlib import Path

from gemergence.runtime.sources import PACKAGE


def checkout() -> Path | None:
    """The repository that the package is run from, or None if it is installed."""
    folder = PACKAGE.parents[1]
    return folder if PACKAGE.parent.name == "lib" and (folder / "notebooks").is_dir() else None


def root() -> Path:
    """The folder that holds `figures/` and `data/`, whatever the working directory."""
    if chosen := os.environ.get("GEMERGENCE_OUT"):
        return Path(chosen)
    here = Path.cwd()
    return checkout() or (here.parent if here.name == "notebooks" else here)
