"""What a piece of Python source takes from other modules, found without running it."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple


class Reference(NamedTuple):
    """A module, and the attributes that are looked up in it one after another.

    After ``from gemergence import measures``, the expression ``measures.emergence`` is
    ``Reference("gemergence", ("measures", "emergence"))``.
    """

    module: str
    attributes: tuple[str, ...] = ()


class Imports:
    """The imports of `source`, and how it uses them. Relative imports start from `package`.

    Imports under ``if TYPE_CHECKING`` never run, so they count only if `with_type_checking` is set.
    """

    def __init__(self, source: str, package: str = "", with_type_checking: bool = False) -> None:
        self.imported: dict[str, set[Reference]] = defaultdict(set)
        # For each name that the code mentions or defines, the attributes that follow it.
        self.uses: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        waiting: list[ast.AST] = [ast.parse(source)]
        while waiting:
            node, attributes = _split_attributes(waiting.pop())
            if isinstance(node, ast.Name):
                self.uses[node.id].add(attributes)
            elif isinstance(node, ast.Import | ast.ImportFrom):
                for name, reference in _bindings(node, package):
                    self.imported[name].add(reference)
            elif isinstance(node, ast.If) and _is_type_checking(node) and not with_type_checking:
                waiting += node.orelse
            else:
                if isinstance(node, ast.FunctionDef | ast.ClassDef):
                    self.uses[node.name].add(())
                waiting += ast.iter_child_nodes(node)

    def references(self) -> Iterator[Reference]:
        """Each use of each import. An import that is never mentioned counts as used whole."""
        for name, references in self.imported.items():
            for module, attributes in references:
                for more in self.uses.get(name, [()]):
                    yield Reference(module, attributes + more)


def _split_attributes(node: ast.AST) -> tuple[ast.AST, tuple[str, ...]]:
    """Split ``a.b.c`` into the node ``a`` and the attributes ("b", "c")."""
    attributes: tuple[str, ...] = ()
    while isinstance(node, ast.Attribute):
        attributes = (node.attr, *attributes)
        node = node.value
    return node, attributes


def _is_type_checking(node: ast.If) -> bool:
    return isinstance(node.test, ast.Name) and node.test.id == "TYPE_CHECKING"


def _bindings(node: ast.Import | ast.ImportFrom, package: str) -> Iterator[tuple[str, Reference]]:
    """The names that an import statement creates, and what each stands for."""
    for alias in node.names:
        if isinstance(node, ast.ImportFrom):
            parents = [package.rsplit(".", node.level - 1)[0]] if node.level else []
            module = ".".join(parents + ([node.module] if node.module else []))
            yield alias.asname or alias.name, Reference(module, (alias.name,))
        else:
            yield alias.asname or alias.name, Reference(alias.name)
            if "." in alias.name and not alias.asname:  # `import a.b` also creates the name `a`.
                top = alias.name.partition(".")[0]
                yield top, Reference(top)
