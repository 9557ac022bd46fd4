"""Seth's (2010) Eqs. 2 to 6, with one ordinary least-squares fit for each model.

`data` is a (time, variable) array with no gaps, and a variable is named by its column number.
`gemergence.granger` and `gemergence.emergence` give the same numbers much faster, with tests.
"""

import numpy as np
from numpy.typing import ArrayLike

from gemergence.arrays import Floats
from gemergence.docstrings import filled_from

_documented = filled_from(
    {
        "model": """
data : array_like
    The series, as (time, variable).
order : int
    How many past values of each variable the model uses (the paper's p).
degree : int
    The highest power of each past value (the paper's q). Above 1, this is Eq. 5's model.
""",
        "references": """
References
----------
Seth, A. K. (2010). Measuring autonomy and emergence via Granger causality. *Artificial Life*,
16(2), 179–196.
""",
    }
)


def _error_variance(data: Floats, target: int, given: list[int], order: int, degree: int) -> float:
    """The variance of the error in predicting `target` from the past of the `given` variables."""
    present = data[order:, target]
    lags, powers = range(1, order + 1), range(1, degree + 1)
    past = [data[order - lag : -lag, given] ** power for lag in lags for power in powers]
    regressors = np.column_stack([np.ones(len(present)), *past])
    weights = np.linalg.lstsq(regressors, present)[0]
    return float(np.var(present - regressors @ weights))


@_documented
def granger(data: ArrayLike, order: int, degree: int = 1) -> Floats:
    """G-causality between every pair (Eq. 2), with G-autonomy on the diagonal (Eq. 3).

    Parameters
    ----------
    $model

    Returns
    -------
    ndarray
        The values in nats, as [target, source].

    $references

    Examples
    --------
    >>> from gemergence import reference
    >>> from gemergence.models import linear
    >>> float(reference.granger(linear.simulate(), order=2)[1, 0].round(1))  # X1 drives X2.
    0.7
    """
    series = np.asarray(data, dtype=float)
    series = (series - series.mean(axis=0)) / series.std(axis=0)  # Units change no value.
    everyone = list(range(series.shape[1]))
    values = np.empty((len(everyone), len(everyone)))
    for target in everyone:
        unrestricted = _error_variance(series, target, everyone, order, degree)
        for source in everyone:
            the_rest = [variable for variable in everyone if variable != source]
            restricted = _error_variance(series, target, the_rest, order, degree)
            values[target, source] = np.log(restricted / unrestricted)
    return values


@_documented
def emergence(data: ArrayLike, macro: int, order: int, degree: int = 1) -> float:
    """G-emergence of one variable from all the others (Eq. 4, or Eq. 6 if `degree` is above 1).

    Parameters
    ----------
    $model
    macro : int
        The column of the macro variable. Every other column is a micro variable.

    Returns
    -------
    float
        The macro's G-autonomy times the mean G-causality from a micro to the macro.

    $references

    Examples
    --------
    >>> from gemergence import reference
    >>> from gemergence.models import linear
    >>> round(reference.emergence(linear.simulate(), macro=4, order=2), 2)
    0.02
    """
    to_macro = granger(data, order, degree)[macro]
    autonomy, from_micros = to_macro[macro], np.delete(to_macro, macro)
    return float(autonomy * from_micros.mean())
