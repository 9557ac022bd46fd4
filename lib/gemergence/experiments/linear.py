"""Table 1: every G-causality and G-autonomy in one run of Eq. 7 (Seth 2010, section 3.1)."""

import numpy as np
import pandas as pd

from gemergence import measures
from gemergence.models import linear

ORDER = 2

# As printed in the paper: the column's variable G-causes the row's.
TABLE_1 = pd.DataFrame(
    [
        [0.0, 0.03, 0.0, 0.5, 0.0],
        [8.4, 0.0, 0.0, 0.0, 0.0],
        [0.6, 0.4, 7.9, 0.3, 0.0],
        [0.0, 0.0, 7.7, 0.0, 0.0],
        [7.3, 0.7, 0.3, 0.0, 7.0],
    ],
    index=pd.Index(linear.VARIABLES, name="target"),
    columns=pd.Index(linear.VARIABLES, name="source"),
)
STARRED = (("X2", "X1"), ("X4", "X3"), ("X5", "X1"), ("X3", "X3"), ("X5", "X5"))  # target, source


def log_f(statistic: pd.DataFrame) -> pd.DataFrame:
    """The scale that the printed table fits, which we found by searching: max(0, ln F).

    Parameters
    ----------
    statistic : pandas.DataFrame
        The F statistic of each cell.

    Returns
    -------
    pandas.DataFrame

    Examples
    --------
    >>> import pandas as pd
    >>> from gemergence.experiments.linear import log_f
    >>> log_f(pd.DataFrame([[0.5, 100]])).round(1).to_numpy().tolist()
    [[0.0, 4.6]]
    """
    return np.log(statistic.clip(lower=1))


def cells(seed: int, steps: int, reading: str) -> pd.DataFrame:
    """Table 1 from one run of the system.

    Parameters
    ----------
    seed, steps : int
    reading : {"printed", "moving-average"}
        As for `gemergence.models.linear.simulate`.

    Returns
    -------
    pandas.DataFrame
        A row for each target and source, with its value by Eqs. 2 and 3 ("nats"), its value as
        ln F ("log_f") and the p-value of its F-test.

    Examples
    --------
    >>> from gemergence.experiments.linear import cells
    >>> table = cells(seed=0, steps=10_000, reading="printed")
    >>> table.loc[table["nats"].idxmax(), ["source", "target"]].tolist()
    ['X1', 'X2']
    """
    data = linear.simulate(steps, seed, reading=reading)
    result = measures.granger(data, order=ORDER, test="F", check=False)
    tables = {"nats": result.value, "log_f": log_f(result.statistic), "pvalue": result.pvalue}
    return pd.DataFrame({name: table.stack() for name, table in tables.items()}).reset_index()
