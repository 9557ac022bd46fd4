"""Text that several docstrings share is written once, and filled in here."""

import inspect
import re
from collections.abc import Callable, Mapping
from typing import TypeVar

Documented = TypeVar("Documented")

_PLACEHOLDER = re.compile(r"^\$(\w+)$", re.MULTILINE)


def filled_from(texts: Mapping[str, str]) -> Callable[[Documented], Documented]:
    """A decorator that replaces each docstring line of the form ``$name`` with ``texts[name]``."""

    def fill(documented: Documented) -> Documented:
        if documented.__doc__:  # Python drops docstrings when it runs with -OO.
            own = inspect.cleandoc(documented.__doc__)
            documented.__doc__ = _PLACEHOLDER.sub(lambda line: texts[line[1]].strip("\n"), own)
        return documented

    return fill
