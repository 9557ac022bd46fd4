"""Whether a notebook's outputs are up to date. A *stamp* records what went in and what came out.

Stamps lie in the cache, which git ignores, so a fresh clone takes no committed result on trust.
"""

import hashlib
import json
import platform
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from gemergence.compendium.notebooks import Notebook, authored_text
from gemergence.errors import NotebookError
from gemergence.runtime import sources, workspace
from gemergence.runtime.files import replacing

_LIBRARIES = ("matplotlib", "numba", "numpy", "pandas", "pillow", "scipy", "statsmodels")


def digest(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def files_of(notebook: Notebook, root: Path) -> list[Path]:
    """The figures and tables under `root` that bear the notebook's number."""
    patterns = ("figures/{}_*", "data/results/{}_*", "data/results/claims_{}.csv")
    return sorted(path for p in patterns for path in root.glob(p.format(notebook.number)))


def inputs_of(
    notebook: Notebook, quick: bool, after: Sequence[Notebook], root: Path
) -> dict[str, object]:
    """All that the notebook's outputs depend on. The keys are the words that report a change."""
    if edited := sources.edited(notebook.library_parts):
        raise NotebookError(f"{', '.join(edited)} was edited during the build, so run it again")
    home = notebook.path.parents[1]
    read = [path for pattern in notebook.settings.get("reads", []) for path in home.glob(pattern)]
    packages = [*_LIBRARIES, *notebook.packages().values()]
    return {
        "its cells": digest(authored_text(notebook.document)),
        "its size": "small" if quick else "full",
        "the seeds": workspace.seed_set(),
        "the library": sources.fingerprint(notebook.library_parts),
        "the style sheet": _digests(sources.PACKAGE.rglob("*.mplstyle"), sources.PACKAGE),
        "package versions": [platform.python_version(), *map(version, packages)],
        "results that it reads": _digests((p for n in after for p in files_of(n, root)), root),
        "files that it reads": _digests(read, home),
    }


def changes(before: Mapping[str, object], now: Mapping[str, object]) -> str:
    """The inputs that differ, in words."""
    return " and ".join(name for name in now if now[name] != before.get(name))


def reason_to_run(notebook: Notebook, root: Path, inputs: Mapping[str, object]) -> str | None:
    """Why the notebook's outputs under `root` are out of date, or None if they aren't."""
    try:
        stamp = json.loads(_path(notebook, root).read_bytes())
    except (FileNotFoundError, ValueError):
        return "first run"
    if changed := changes(stamp["inputs"], inputs):
        return f"{changed} changed"
    present = _digests((root / name for name in stamp["outputs"]), root)
    for name, written in stamp["outputs"].items():
        if present.get(name) != written:
            return f"{name} {'changed' if name in present else 'is missing'}"
    return None


def write(notebook: Notebook, root: Path, inputs: object, outputs: Iterable[Path]) -> None:
    with replacing(_path(notebook, root)) as temporary:
        temporary.write_text(json.dumps({"inputs": inputs, "outputs": _digests(outputs, root)}))


def _path(notebook: Notebook, root: Path) -> Path:
    return root / "data" / "cache" / "stamps" / f"{notebook.number}.json"


def _digests(paths: Iterable[Path], root: Path) -> dict[str, str]:
    return {p.relative_to(root).as_posix(): digest(p.read_bytes()) for p in paths if p.is_file()}
