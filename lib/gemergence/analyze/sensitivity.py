"""The same measure with one choice changed at a time, and what that shows."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gemergence.analyze.options import ALPHA
from gemergence.analyze.preparing import Loaded
from gemergence.errors import DataError
from gemergence.results.fitted import Fitted

_WANDERS = "a series wanders"
# A phrase that a warning may hold, and that warning in a few words.
_GISTS = {
    "not (be )?stationary": _WANDERS,
    "not white": "more lags would help",
    "not stable": "the fit is unstable",
    "nonlinear": "the series are nonlinear",
    "few rows|rows for each": "too few rows",
    "at the same instant": "signals may be mixed",
}


@dataclass(frozen=True)
class Sensitivity:
    """A measure under other choices.

    Attributes
    ----------
    table : pandas.DataFrame
        A row for each choice, after one for the user's own. The columns are `change`, `value`,
        `pvalue` if there is a test, `problem`, which is any reason to doubt it, and `is_sound`,
        which says that the choice has no problem that the user's own lacks.
    """

    table: pd.DataFrame

    @property
    def overturns(self) -> bool:
        """Whether the test passes with the user's choices, but fails with a sound alternative."""
        return "pvalue" in self.table and bool(self._passes.iloc[0]) and not self._passes.all()

    @property
    def _sound(self) -> pd.DataFrame:
        return self.table[self.table["is_sound"]]

    @property
    def _passes(self) -> pd.Series:
        return self._sound["pvalue"] <= ALPHA

    def lesson(self) -> str:
        """What the table shows, in a few sentences."""
        sound, unsound = self._sound, int((~self.table["is_sound"]).sum())
        if len(sound) == 1:
            return (
                "Every other choice has a problem that yours doesn't, so none of them is a reason "
                "to doubt the answer, and none confirms it."
            )
        sentences = [self._on_the_test() if "pvalue" in sound else "", self._on_the_size()]
        if unsound:
            sentences.append(
                f"This leaves out the {unsound} with a problem that yours doesn't have."
            )
        return " ".join(filter(None, sentences))

    def _on_the_test(self) -> str:
        passes = self._passes
        others = " or ".join(self._sound["change"][passes != passes.iloc[0]])
        if not others:
            outcome = "passes" if passes.iloc[0] else "fails"
            return f"The test {outcome} under every sound choice, so that doesn't hang on yours."
        if passes.iloc[0]:
            return f"The answer hangs on your choices: the test fails with {others}."
        return (
            f"The test fails with your choices, but passes with {others}. Picking that after "
            "seeing this table would overstate the evidence, so try it on new data."
        )

    def _on_the_size(self) -> str:
        values = self._sound["value"]
        low, high, own = values.min(), values.max(), values.iloc[0]
        span = f"The value runs from {low:.3g} to {high:.3g}"
        if high - low <= 0.25 * abs(own):
            return f"{span}, so its size is steady."
        furthest = self._sound["change"][(values - own).abs().idxmax()]
        return f"{span}, and moves most with {furthest}, so quote it only with its settings."


def scan(loaded: Loaded, measure: partial[Fitted], result: Fitted, history: str) -> Sensitivity:
    """Measure again with one step of the preprocessing changed, and at other orders.

    `history` is the measure's name for its order: "order" or "lag".
    """
    own = _row(lambda: result)
    rows = {f"your choices ({history} {result.order})": own}
    for order in sorted({1, result.order + 1, 2 * result.order} - {result.order}):
        row = rows[f"{history} {order}"] = _row(partial(measure, loaded.data, **{history: order}))
        if history == "lag":
            row.problems.add("it asks about another time scale")
        elif order < result.order:
            row.problems.add("it sees less of the past")
    for words, change in _changes(loaded).items():
        row = rows[words] = _row(partial(measure, loaded.prepare(loaded.raw, **change)))
        if change.get("difference") and _WANDERS not in own.problems:
            row.problems.add("no series wanders, so none needs it")
    table = pd.DataFrame(
        {
            "change": words,
            "value": row.value,
            "pvalue": row.pvalue,
            "problem": "; ".join(sorted(row.problems)) or None,
            "is_sound": row.problems <= own.problems,
        }
        for words, row in rows.items()
    )
    return Sensitivity(table.dropna(axis="columns", how="all"))


class _Row(NamedTuple):
    value: float
    pvalue: float | None
    problems: set[str]


def _row(call: Callable[[], Any]) -> _Row:
    try:
        result = call()
    except DataError:
        return _Row(np.nan, None, {"it can't be measured"})
    warnings = result.diagnostics.warnings if result.diagnostics else ()
    return _Row(result.value, getattr(result, "pvalue", None), set(map(_gist, warnings)))


def _changes(loaded: Loaded) -> dict[str, dict[str, object]]:
    """Each other way to preprocess: its words, and the keywords for `loaded.prepare`."""
    steps = loaded.prepare.keywords
    other = "values instead of changes" if steps["difference"] else "changes instead of values"
    changes: dict[str, dict[str, object]] = {other: {"difference": not steps["difference"]}}
    if steps["smooth"] > 1:
        changes["no smoothing"] = {"smooth": 1}
    if steps["fill"]:
        changes["gaps left unfilled"] = {"fill": 0}
    if loaded.origin:
        points = loaded.raw if isinstance(loaded.raw, np.ndarray) else np.vstack(loaded.raw)
        changes["the origin at a corner"] = {"origin": np.nanmin(points, axis=(0, 1))}
    return changes


def _gist(warning: str) -> str:
    gists = (gist for phrase, gist in _GISTS.items() if re.search(phrase, warning))
    return next(gists, "another warning")
