"""Whether a notebook's outputs are up to date: a record of what went in and what came out.

Stamps lie in the ignored cache, so a fresh clone takes none of the committed results on trust.
"""

import hashlib
import json
import platform
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from gemergence.compendium.notebooks import Notebook, authored_text
from gemergence.runtime import sources, workspace
from gemergence.runtime.files import replacing

_LIBRARIES = ("matplotlib", "numba", "numpy", "pandas", "pillow", "scipy", "statsmodels")


def digest(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def files_of(notebook: Notebook, root: Path) -> list[Path]:
    """The figures and tables under `root` that bear the notebook's number."""
    patterns = ("figures/{}_*", "data/results/{}_*", "data/results/claims_{}.csv")
    return sorted(
        path for pattern in patterns for path in root.glob(pattern.format(notebook.number))
    )


def inputs_of(
    notebook: Notebook, quick: bool, after: Sequence[Notebook], root: Path
) -> dict[str, Any]:
    """All that the notebook's outputs depend on, under the words that report a change in it."""
    home = notebook.path.parents[1]
    read = [path for pattern in notebook.settings.get("reads", []) for path in home.glob(pattern)]
    packages = [*_LIBRARIES, *notebook.packages().values()]
    return {
        "its cells": digest(authored_text(notebook.document)),
        "its size": "small" if quick else "full",
        "the seeds": workspace.seed_set(),
        "the library": sources.fingerprint(notebook.modules()),
        "the style sheet": _digests(sources.PACKAGE.rglob("*.mplstyle"), sources.PACKAGE),
        "package versions": [platform.python_version(), *map(version, packages)],
        "results that it reads": _digests((p for n in after for p in files_of(n, root)), root),
        "files that it reads": _digests(read, home),
    }


class Stamp:
    """The record of a notebook's last good run under `root`."""

    def __init__(self, notebook: Notebook, root: Path) -> None:
        self._root = root
        self._path = root / "data" / "cache" / "stamps" / f"{notebook.number}.json"
        self._record: dict[str, Any] = {}
        with suppress(FileNotFoundError, ValueError):
            self._record = json.loads(self._path.read_bytes())

    @property
    def outputs(self) -> dict[str, str]:
        """The files that the run wrote, relative to the root, with their digests."""
        return dict(self._record.get("outputs", {}))

    def reason_to_run(self, inputs: Mapping[str, Any]) -> str | None:
        """Why the outputs are out of date, or None if they aren't."""
        if not self._record:
            return "first run"
        if changed := [name for name in inputs if inputs[name] != self._record["inputs"].get(name)]:
            return f"{' and '.join(changed)} changed"
        present = _digests((self._root / name for name in self.outputs), self._root)
        for name, written in self.outputs.items():
            if present.get(name) != written:
                return f"{name} {'changed' if name in present else 'is missing'}"
        return None

    def write(self, inputs: Mapping[str, Any], outputs: Iterable[Path]) -> None:
        self._record = {"inputs": inputs, "outputs": _digests(outputs, self._root)}
        with replacing(self._path) as temporary:
            temporary.write_text(json.dumps(self._record, indent=1))


def _digests(paths: Iterable[Path], root: Path) -> dict[str, str]:
    return {p.relative_to(root).as_posix(): digest(p.read_bytes()) for p in paths if p.is_file()}
