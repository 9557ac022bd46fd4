"""Fingerprints of the package's source, on which every cache is keyed.

numba's and joblib's own caches look at one function, and miss an edit to anything it calls.
A fingerprint covers a module and all that it imports from this package, directly or not.
"""

import ast
import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from gemergence.errors import StaleCodeError

PACKAGE = Path(__file__).parents[1]


def _module_name(path: Path) -> str:
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
        ".__init__"
    )


# Read when the package is first imported, so that this is the code the process runs.
_PATHS = {_module_name(path): path for path in PACKAGE.rglob("*.py")}
_LOADED = {name: path.read_text("utf-8") for name, path in _PATHS.items()}


def imported_by(source: str, package: str = "") -> set[str]:
    """The package's modules that `source` imports. Relative imports start from `package`."""
    found = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            parents = [package.rsplit(".", node.level - 1)[0]] if node.level else []
            base = ".".join(parents + ([node.module] if node.module else []))
            names = (f"{base}.{alias.name}" for alias in node.names)
            found |= {name if name in _PATHS else base for name in names}
    return found & _PATHS.keys()


@cache
def _direct_imports(module: str) -> set[str]:
    is_package = _PATHS[module].name == "__init__.py"
    return imported_by(_LOADED[module], module if is_package else module.rpartition(".")[0])


def closure(modules: Iterable[str], skip: tuple[str, ...] = ()) -> list[str]:
    """`modules` and all that they import, less imports whose names start with one of `skip`."""
    found, waiting = set(), set(modules)
    while waiting:
        module = waiting.pop()
        found.add(module)
        waiting |= {name for name in _direct_imports(module) - found if not name.startswith(skip)}
    return sorted(found)


def edited(modules: Iterable[str]) -> list[str]:
    """Those of `modules` whose files have changed since the package was imported."""
    return [
        name
        for name in modules
        if not _PATHS[name].exists() or _PATHS[name].read_text("utf-8") != _LOADED[name]
    ]


def fingerprint(modules: Iterable[str]) -> str:
    """A hash of the source of `modules`, refused if this process has an older version of it."""
    modules = sorted(modules)
    if changed := edited(modules):
        raise StaleCodeError(
            f"{', '.join(changed)} changed after it was loaded, so results would come from the "
            "old code. Restart Python (in JupyterLab: Kernel > Restart Kernel) and run again."
        )
    text = "\0".join(name + "\0" + _LOADED[name] for name in modules)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def is_ours(module: str) -> bool:
    """Whether `module` is one of this package's."""
    return module in _PATHS
