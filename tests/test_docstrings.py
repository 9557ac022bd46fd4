"""Everything on the API pages has a full docstring, and every example in the library runs."""

import doctest
import inspect
import pkgutil
import re
from importlib import import_module
from pathlib import Path

import pytest

import gemergence as ge

API = Path(__file__).parents[1] / "site" / "api"
PAGE = "\n".join(path.read_text("utf-8") for path in sorted(API.glob("*.rst")))
MODULE = r"automodule:: ([\w.]+)\n(?! +:no-members:)(?: +:members: (.*))?"
METHODS = {"gemergence.measures", "gemergence.reference.equations"}


def public_objects():
    found = [pkgutil.resolve_name(name) for name in re.findall(r"autoclass:: ([\w.]+)", PAGE)]
    for name, members in re.findall(MODULE, PAGE):
        module = import_module(name)
        own = [n for n, v in vars(module).items() if getattr(v, "__module__", None) == name]
        names = members.split(", ") if members else getattr(module, "__all__", own)
        found += [getattr(module, member) for member in names if not member.startswith("_")]
    return [item for item in found if inspect.isfunction(item) or inspect.isclass(item)]


def has(item, section):
    return bool(re.search(rf"^{section}\n-+$", inspect.getdoc(item) or "", re.MULTILINE))


@pytest.mark.parametrize("item", public_objects(), ids=lambda item: item.__qualname__)
def test_public_names_are_documented(item):
    if inspect.isclass(item) and issubclass(item, Exception):
        assert inspect.getdoc(item)
        return
    assert has(item, "Examples")
    if inspect.isclass(item):
        assert has(item, "Attributes") or has(item, "Parameters")
        return
    signature, text = inspect.signature(item), inspect.getdoc(item)
    assert not re.search(r"\bAny\b(?!,|\])", str(signature))
    for name in signature.parameters:
        assert re.search(rf"^(\w+, )*\**{name}\b(, \w+)*( :|$)", text, re.MULTILINE), name
    assert signature.return_annotation is None or has(item, "Returns") or has(item, "Yields")
    if item.__module__.startswith(tuple(METHODS)):
        assert has(item, "References")


def test_every_result_with_examples_is_on_the_page():
    listed = public_objects()
    for module in pkgutil.iter_modules(import_module("gemergence.results").__path__):
        for _, kind in inspect.getmembers(import_module(f"gemergence.results.{module.name}")):
            if inspect.isclass(kind) and kind.__module__ == f"gemergence.results.{module.name}":
                assert kind in listed or ">>> " not in (kind.__doc__ or ""), kind


def modules_with_examples():
    root = Path(ge.__file__).parent
    paths = [path for path in sorted(root.rglob("*.py")) if ">>> " in path.read_text("utf-8")]
    names = [".".join(path.relative_to(root.parent).with_suffix("").parts) for path in paths]
    return [name.removesuffix(".__init__") for name in names]


@pytest.mark.parametrize("name", modules_with_examples())
def test_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert doctest.testmod(import_module(name), optionflags=flags).failed == 0
