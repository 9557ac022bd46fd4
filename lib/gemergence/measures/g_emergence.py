"""G-emergence (Seth 2010, Eqs. 4 and 6)."""

from collections.abc import Callable

import pandas as pd

from gemergence.arrays import Floats
from gemergence.measures.estimators import Options
from gemergence.measures.protocol import Traits, declared
from gemergence.measures.shared_text import documented
from gemergence.measures.systems import System, labelled, one_number
from gemergence.results.emergence import Emergence
from gemergence.series.inputs import as_recording
from gemergence.series.table import Data
from gemergence.series.variables import Angles, Group, Names, joined
from gemergence.var.questions import Question


@declared(Traits(has_degree=True))
@documented
def emergence(
    data: Data,
    macro: Names,
    *,
    order: int | str = "auto",
    degree: int = 1,
    test: str | None = "robust",
    check: bool = True,
    estimator: str = "regression",
    surrogates: int = 99,
    seed: int = 0,
    covariates: Names = None,
    angles: Angles = None,
) -> Emergence:
    """G-emergence of `macro` from all the other variables, which are called its micros.

    A macro is emergent as far as it is both autonomous from its micros and caused by them (Eq. 4,
    or Eq. 6 if `degree` is above 1)::

        G-emergence = G-autonomy of the macro × mean G-causality from a micro to the macro

    Parameters
    ----------
    $data
    $macro
    $order
    $degree
    $test
    $check
    $any_estimator
    $surrogates
    $seed
    $covariates
    $angles

    Returns
    -------
    Emergence
        The value and its p-value, with both factors and each micro's links.

    $raises

    See Also
    --------
    gemergence.reference.emergence : The same value in plain NumPy.
    agent_null : Compare a group's value with that of agents that move independently.

    References
    ----------
    $seth

    Examples
    --------
    $imports
    >>> result = ge.emergence(data, macro="X5")
    >>> round(result.autonomy.value, 1), round(result.mean_upward, 1), round(result.value, 2)
    (0.2, 0.1, 0.02)
    """
    recording = as_recording(data, covariates, angles)
    macros = recording.variables.group(macro)
    options = Options(order, degree, test, check, estimator, surrogates, seed)
    return emergence_in(options.system(recording, macro=macros), macros)


def emergence_in(system: System, macro: Group) -> Emergence:
    """G-emergence in fitted data or in a known model."""
    variables = system.variables
    micros = variables.micros_of(macro)
    autonomy, upward, joint_upward, downward = system.answers(
        Question(sources=[macro], targets=[macro]),
        Question(sources=micros, targets=[macro]),
        Question(sources=[joined(micros)], targets=[macro]),
        Question(sources=[macro], targets=micros),
    )
    factors = autonomy.value.item(), upward.value.mean()
    value = factors[0] * factors[1]  # Eq. 4
    if max(factors) < 0:  # Without a model, chance can put both below zero. That isn't emergence.
        value = -value

    def by_micro(title: str) -> Callable[[Floats], pd.Series]:
        names = variables.axis(title, micros)
        return lambda numbers: pd.Series(numbers.ravel(), names)

    name, settings = variables.label(macro), system.settings()
    return Emergence(
        value=float(value),
        autonomy=labelled("G-autonomy", autonomy, one_number, settings, name, name),
        upward=labelled("upward", upward, by_micro("source"), settings, target=name),
        joint_upward=labelled(
            "joint upward", joint_upward, one_number, settings, "all micros", name
        ),
        downward=labelled("downward", downward, by_micro("target"), settings, source=name),
        **settings,
    )
