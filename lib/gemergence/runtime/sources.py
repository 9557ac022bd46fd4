"""Fingerprints of the package's source, on which every cache is keyed.

numba's and joblib's own caches look at one function, and miss an edit to anything that it calls.
A fingerprint covers a module and every module of this package that it uses, directly or not.

A package's `__init__.py` often just re-exports names, that is, imports them for others to use.
Code that calls `measures.emergence` then depends on the module that defines `emergence` and on the
line that re-exports it, but not on the other measures. So a dependency, called a *part* here, is
either a module, as in "gemergence.batch", or one re-export, as in "gemergence.measures:emergence".
"""

import ast
import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from gemergence.errors import StaleCodeError
from gemergence.runtime.imports import Imports, Reference

PACKAGE = Path(__file__).parents[1]


def _module_name(path: Path) -> str:
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
        ".__init__"
    )


def _read(path: Path) -> tuple[int, str] | None:
    """When a file was last saved, and its text."""
    try:
        return path.stat().st_mtime_ns, path.read_text("utf-8")
    except FileNotFoundError:
        return None


# These are read when the package is first imported, so they are the code that this process runs.
_PATHS = {_module_name(path): path for path in PACKAGE.rglob("*.py")}
_LOADED = {name: found for name, path in _PATHS.items() if (found := _read(path))}


def is_ours(module: str) -> bool:
    """Whether `module` is one of this package's."""
    return module in _LOADED


def closure(parts: Iterable[str], skip: tuple[str, ...] = ()) -> list[str]:
    """`parts` and all that they use, except for parts whose names start with one of `skip`."""
    found, waiting = set(), set(parts)
    while waiting:
        part = waiting.pop()
        found.add(part)
        waiting |= {name for name in _used_directly(part) - found if not name.startswith(skip)}
    return sorted(found)


def parts_behind(references: Iterable[Reference]) -> set[str]:
    """The parts of this package that `references` lead to."""
    found = set()
    for module, attributes in references:
        if not is_ours(module):
            continue
        if not attributes or not _is_package(module):
            found.add(module)
            continue
        name, rest = attributes[0], attributes[1:]
        submodule, origins = f"{module}.{name}", _origins(module, name)
        onward = [Reference(origin.module, origin.attributes + rest) for origin in origins]
        found |= parts_behind([Reference(submodule, rest), *onward])
        if name in _imports(module).uses or not (origins or is_ours(submodule)):
            found.add(module)  # The package's own code defines the name, or may change it.
        elif origins:
            found.add(f"{module}:{name}")
    return found


def fingerprint(parts: Iterable[str], code_only: bool = False) -> str:
    """A hash of `parts` as they were loaded. `code_only` ignores comments and docstrings."""
    text = "\0".join(f"{part}\0{_text(part, code_only)}" for part in sorted(parts))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def edited(parts: Iterable[str]) -> list[str]:
    """The modules among `parts` that have been saved since the package was imported.

    An edit that was undone counts, since the module may have been imported in between.
    """
    modules = sorted({part.partition(":")[0] for part in parts})
    return [module for module in modules if _read(_PATHS[module]) != _LOADED[module]]


def check_unedited(parts: Iterable[str]) -> None:
    """Raise `StaleCodeError` if this process may hold another version of `parts` than the disk."""
    if changed := edited(parts):
        raise StaleCodeError(
            f"{', '.join(changed)} changed after it was loaded, so results would come from the "
            "old code. Restart Python (in JupyterLab: Kernel > Restart Kernel) and run again."
        )


def _is_package(module: str) -> bool:
    return _PATHS[module].name == "__init__.py"


@cache
def _imports(module: str) -> Imports:
    _, source = _LOADED[module]
    if _is_package(module):  # One that loads its names on first use lists them for type checkers.
        return Imports(source, module, with_type_checking=True)
    return Imports(source, module.rpartition(".")[0])


def _origins(package: str, name: str) -> list[Reference]:
    """The other modules from which `package` imports `name`."""
    references = _imports(package).imported.get(name, set())
    return sorted(reference for reference in references if reference.module != package)


@cache
def _used_directly(part: str) -> set[str]:
    # Whoever uses a re-export has been led to its origin already.
    return set() if ":" in part else parts_behind(_imports(part).references())


@cache
def _text(part: str, code_only: bool) -> str:
    module, _, name = part.partition(":")
    if name:
        return repr(_origins(module, name))
    _, source = _LOADED[module]
    if not code_only:
        return source
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(
            node
        ):
            del node.body[0]
    return ast.dump(tree)
