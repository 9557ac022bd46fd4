"""A measure can be asked of data or of a known model. Here its answers get their labels."""

from collections.abc import Callable, Hashable
from typing import Protocol

import numpy as np
import pandas as pd

from gemergence.arrays import Floats
from gemergence.results.fitted import Settings
from gemergence.results.result import Result, Shape
from gemergence.series.variables import Ends, Group, Variables
from gemergence.var.questions import Answer, Question


class System(Protocol):
    """Whatever can say how much one past helps to predict another variable (Eqs. 2 and 3).

    `var.estimate.Estimate` answers from data, and `var.exact.Exact` from a known model.
    """

    @property
    def variables(self) -> Variables: ...

    def answers(self, *questions: Question) -> list[Answer]: ...

    def settings(self) -> Settings: ...


def every_pair(
    system: System, measure: str = "G-causality", has_diagonal: bool = True
) -> Result[pd.DataFrame]:
    """The matrix of links from each variable to each. Without its diagonal, it holds NaN there."""
    variables = system.variables
    [answer] = system.answers(Question(sources=variables.each(), targets=variables.each()))
    return labelled(measure, answer, labelled_matrix(variables, has_diagonal), system.settings())


def labelled_matrix(variables: Variables, has_diagonal: bool) -> Callable[[Floats], pd.DataFrame]:
    """The shape of an answer about every pair of variables."""
    targets, sources = variables.axis("target"), variables.axis("source")

    def matrix(numbers: Floats) -> pd.DataFrame:
        if not has_diagonal:
            numbers = np.where(np.eye(len(numbers), dtype=bool), np.nan, numbers)
        return pd.DataFrame(numbers, targets, sources, copy=False)

    return matrix


def one_link(
    system: System, source: Group, target: Group, measure: str | None = None
) -> Result[float]:
    """The link from one source to one target."""
    [answer] = system.answers(Question([source], [target]))
    measure = measure or ("G-autonomy" if source == target else "G-causality")
    ends = system.variables.label(source), system.variables.label(target)
    return labelled(measure, answer, one_number, system.settings(), *ends)


def between_variables(system: System, ends: Ends | None, measure: str) -> Result:
    """One link or, without `ends`, every pair, for a measure that has no autonomy."""
    if ends:
        return one_link(system, *ends, measure)
    return every_pair(system, measure, has_diagonal=False)


def labelled(
    measure: str,
    answer: Answer,
    shape: Callable[[Floats], Shape],
    settings: Settings,
    source: Hashable = None,
    target: Hashable = None,
) -> Result[Shape]:
    """`answer` as a result, with each of its matrices given a `shape` and labels."""
    numbers = {name: shape(x) for name, x in answer._asdict().items() if x is not None}
    return Result(measure=measure, source=source, target=target, **numbers, **settings)  # type: ignore[arg-type]


def one_number(matrix: Floats) -> float:
    """The shape of an answer that has one source and one target."""
    return matrix.item()
