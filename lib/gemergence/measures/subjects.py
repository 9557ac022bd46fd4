"""What measures are asked of, and how its answers are laid out as results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from gemergence.arguments import one_of
from gemergence.arrays import Floats
from gemergence.errors import DataError
from gemergence.results.emergence import Emergence
from gemergence.results.result import Result, Values
from gemergence.series.recording import Group, Recording
from gemergence.var.analysis import Analysis, Links
from gemergence.var.diagnostics import diagnose
from gemergence.var.significance import Question
from gemergence.var.state_space import Process, causalities, fitted_process
from gemergence.wording import listed

ESTIMATORS = ("regression", "state-space")

Ends = tuple[Group, Group]  # A link's sources and targets.


class Subject:
    """A fit to data, or a known model. `recording` names its variables."""

    recording: Recording

    def links(self, questions: Sequence[Question]) -> Links:
        raise NotImplementedError

    def settings(self) -> dict[str, Any]:
        """The fields of `Fitted`."""
        raise NotImplementedError

    def every_pair(self, measure: str = "G-causality", diagonal: bool = True) -> Result:
        """A [target, source] matrix. Without the `diagonal`, it holds NaN there."""
        names, n = self.recording.names, self.recording.n_variables
        everyone = np.arange(n).reshape(n, 1)
        asked = [everyone if diagonal else np.delete(everyone, s, axis=0) for s in range(n)]
        links = self.links([Question((s,), asked[s]) for s in range(n)])
        targets, sources = axis(names, "target"), axis(names, "source")

        def matrix(numbers: Floats) -> pd.DataFrame:
            if not diagonal:
                numbers = np.insert(numbers.astype(float), n * np.arange(n), np.nan)
            return pd.DataFrame(numbers.reshape(n, n).T, targets, sources, copy=False)

        return _result(measure, links, matrix, **self.settings())

    def between(self, ends: Ends | None, measure: str) -> Result:
        """One link or, without `ends`, every pair, for a measure that has no autonomy."""
        return self.one_link(*ends, measure) if ends else self.every_pair(measure, diagonal=False)

    def one_link(self, sources: Group, targets: Group, measure: str | None = None) -> Result:
        """The result for one source and one target."""
        return _result(
            measure or ("G-autonomy" if sources == targets else "G-causality"),
            self.links([Question(sources, np.array([targets]))]),
            lambda numbers: numbers.item(),
            source=self.recording.label(sources),
            target=self.recording.label(targets),
            **self.settings(),
        )

    def emergence(self, macros: Group) -> Emergence:
        """G-emergence of `macros` from all the other variables."""
        recording, micros = self.recording, micros_of(self.recording, macros)
        sources = [macros, micros, *((micro,) for micro in micros)]
        questions = [Question(source, np.array([macros])) for source in sources]
        links = self.links([*questions, Question(macros, np.array(micros)[:, None])])

        settings = self.settings()
        name, names, n = recording.label(macros), recording.names[list(micros)], len(micros)
        up, down = axis(names, "source"), axis(names, "target")

        def part(measure: str, shape: Callable[[Floats], Values], **ends: Any) -> Result:
            return _result(measure, links, shape, **ends, **settings)

        joint = part("joint upward", lambda x: x[1].item(), source="all micros", target=name)
        return Emergence(
            autonomy=part("G-autonomy", lambda x: x[0].item(), source=name, target=name),
            joint_upward=joint,
            upward=part("upward", lambda x: pd.Series(x[2:-n], up), target=name),
            downward=part("downward", lambda x: pd.Series(x[-n:], down), source=name),
            **settings,
        )


@dataclass
class Estimate(Subject):
    """Answers from data. Both estimators share the tests, since they share the null hypothesis."""

    analysis: Analysis
    check: bool
    estimator: str = "regression"

    def __post_init__(self) -> None:
        one_of("estimator", self.estimator, ESTIMATORS)
        self.recording = self.analysis.recording

    @cached_property
    def process(self) -> Process:
        return fitted_process(self.analysis.fit)

    def links(self, questions: Sequence[Question]) -> Links:
        if self.estimator == "regression":
            return self.analysis.links(questions)
        value, floor = causalities(self.process, questions)
        return self.analysis.links(questions)._replace(value=value, floor=floor)

    def settings(self) -> dict[str, Any]:
        analysis = self.analysis
        return {
            "order": analysis.order,
            "degree": analysis.lags.degree,
            "n_obs": analysis.fit.n_obs,
            "test": analysis.test,
            "estimator": self.estimator,
            "diagnostics": diagnose(analysis, self.check),
        }


def link_ends(recording: Recording, source: Any, target: Any) -> Ends:
    """The positions of a link's two ends, which must be apart or, for autonomy, the same."""
    sources, targets = recording.group(source), recording.group(target)
    shared = set(sources) & set(targets)
    if shared and set(sources) != set(targets):
        names = listed(recording.names[sorted(shared)])
        raise DataError(f"{names} is in both the source and the target. Keep it in one of them.")
    return (targets if shared else sources), targets


def optional_ends(recording: Recording, source: Any, target: Any) -> Ends | None:
    """The ends of a link between different variables, or None if neither is named."""
    if (source is None) != (target is None):
        raise DataError("Name both the source and the target, or neither to measure every pair.")
    ends = None if source is None else link_ends(recording, source, target)
    if recording.n_variables == 1 or (ends and ends[0] == ends[1]):
        raise DataError("This measure has no autonomy: it needs two different variables.")
    return ends


def micros_of(recording: Recording, macros: Group) -> Group:
    """Every variable but the macro."""
    micros = tuple(number for number in range(recording.n_variables) if number not in macros)
    if not micros:
        raise DataError("Emergence needs at least one micro variable beside the macro.")
    return micros


def axis(names: pd.Index, name: str) -> pd.Index:
    """`names` as the labels of a result's rows or columns."""
    return names.to_flat_index().rename(name)


def _result(measure: str, links: Links, shape: Callable[[Floats], Values], **rest: Any) -> Result:
    given = {
        name: shape(numbers) for name, numbers in links._asdict().items() if numbers is not None
    }
    return Result(measure=measure, **given, **rest)
