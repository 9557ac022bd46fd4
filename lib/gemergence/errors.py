"""The package's exceptions, and the advice that they carry."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Remedy:
    """An option that would solve a problem. Python and the command each spell it in their own way.

    Python usually spells it as a keyword argument, such as ``decimal=','``. Where it has no such
    keyword, either `function` or `action` gives its words.

    Attributes
    ----------
    option : str
        The option's name, such as "decimal" or "exclude".
    value : object
        The value to give it, or None if the user must choose one.
    function : str
        A function that does in Python what the option does in the command.
    action : str
        What to do in Python, in words such as "Drop it". The command adds "with" and the option.
    """

    option: str
    value: object = None
    function: str = ""
    action: str = ""

    def __str__(self) -> str:
        keyword = f"{self.option}={'' if self.value is None else repr(self.value)}"
        return self.function or self.action or keyword


class Advice(str):
    """A message in Python's wording that remembers which of its parts are remedies."""

    parts: tuple[str | Remedy, ...]

    def __new__(cls, *parts: str | Remedy) -> Self:
        advice = super().__new__(cls, "".join(map(str, parts)))
        advice.parts = tuple(piece for part in parts for piece in getattr(part, "parts", [part]))
        return advice

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        """The options that the message suggests."""
        return tuple(part for part in self.parts if isinstance(part, Remedy))

    def spelled(self, spell: Callable[[Remedy], str]) -> str:
        """The message, with each remedy in the words that `spell` gives it."""
        return "".join(spell(part) if isinstance(part, Remedy) else part for part in self.parts)


class DataError(ValueError):
    """The data or an argument can't answer the question. The message names the cause and a way out.

    Parameters
    ----------
    *parts : str or Remedy
        The pieces of the message, in order.

    Attributes
    ----------
    advice : Advice
        The message. Its `remedies` are the options that would solve the problem.

    Examples
    --------
    >>> import gemergence as ge
    >>> try:
    ...     ge.granger({"x": [1, 4, 2, 8, 5, 7], "flat": [3, 3, 3, 3, 3, 3]})
    ... except ge.DataError as error:
    ...     print(error)
    'flat' is constant, and a constant can neither predict nor be predicted. Drop it.
    """

    def __init__(self, *parts: str | Remedy) -> None:
        self.advice = Advice(*parts)
        super().__init__(self.advice)


class StaleCodeError(RuntimeError):
    """The package's source on disk is no longer the code that this process runs."""


class NotebookError(RuntimeError):
    """A notebook can't be built. `details` holds the traceback, if a cell failed."""

    def __init__(self, message: str, details: str = "") -> None:
        super().__init__(message)
        self.details = details


class UnreliableResultWarning(UserWarning):
    """A result was computed, but something in the data makes it untrustworthy."""
