"""The one verdict that a claim gets over all of its readings.

A reading is one way to settle what a paper leaves open. A table of readings has a row for each
claim under each reading, with the columns `id`, `verdict` and `apart`. Every other column is a
choice. `apart` is empty, or says how the reading fails the paper's plain description, and then
the row isn't counted.
"""

import pandas as pd

from gemergence.experiments.verdicts import NOT_REPRODUCED, PARTLY, REPRODUCED, UNDECIDED

DEPENDS = "depends"
NOT_CHOICES = ["id", "verdict", "apart"]


def overall(readings: pd.DataFrame) -> str:
    """One claim's verdict over all of its readings that count.

    Parameters
    ----------
    readings : pandas.DataFrame
        The claim's rows of a table of readings.

    Returns
    -------
    str
        "reproduced" or "partly" if at least three quarters of the readings say so.
        "not reproduced" if under one in twenty reproduce, counting an undecided one as half.
        "depends" if at least one in twenty reproduce, while over a quarter fail wholly or in part.
        Otherwise "undecided".

    Examples
    --------
    >>> import pandas as pd
    >>> from gemergence.compendium.claims import overall
    >>> overall(pd.DataFrame({"verdict": ["reproduced", "not reproduced"], "apart": ""}))
    'depends'
    """
    verdicts = counted(readings)["verdict"]
    whole, partly, undecided, failed = (
        (verdicts == name).mean() for name in (REPRODUCED, PARTLY, UNDECIDED, NOT_REPRODUCED)
    )
    if whole >= 3 / 4:
        return REPRODUCED
    if partly >= 3 / 4:
        return PARTLY
    if whole + undecided / 2 < 1 / 20:
        return NOT_REPRODUCED
    if whole >= 1 / 20 and partly + failed > 1 / 4:
        return DEPENDS
    return UNDECIDED


def influence(readings: pd.DataFrame) -> pd.Series:
    """How far each choice decides whether one claim reproduces.

    Parameters
    ----------
    readings : pandas.DataFrame
        The claim's rows of a table of readings.

    Returns
    -------
    pandas.Series
        For each choice that varies, the share of the variance in "it reproduces" that the choice
        alone explains, largest first. It is 1 for a choice that settles the matter.

    Examples
    --------
    >>> import pandas as pd
    >>> from gemergence.compendium.claims import influence
    >>> verdicts = ["reproduced", "reproduced", "not reproduced", "not reproduced"]
    >>> choices = {"range": [10, 10, 20, 20], "test": ["t", "F", "t", "F"]}
    >>> influence(pd.DataFrame({**choices, "verdict": verdicts, "apart": ""})).to_dict()
    {'range': 1.0, 'test': 0.0}
    """
    rows = counted(readings)
    holds = (rows["verdict"] == REPRODUCED).astype(float)
    explained = {
        name: holds.groupby(rows[name]).transform("mean").var() / (holds.var() or 1.0)
        for name in rows.columns.difference(NOT_CHOICES, sort=False)
        if rows[name].nunique() > 1
    }
    return pd.Series(explained, dtype=float).sort_values(ascending=False, kind="stable")


def deciding(readings: pd.DataFrame) -> list[str]:
    """The choice with the most `influence` on a claim, and up to two that come near it.

    Undecided readings are left out, since they tell of too few runs rather than of a choice.
    """
    explained = influence(readings[readings["verdict"] != UNDECIDED])
    return list(explained.index[explained > 0.6 * explained.max()][:3])


def counted(readings: pd.DataFrame) -> pd.DataFrame:
    """The rows of a table of readings that are not set apart."""
    return readings[readings["apart"].fillna("") == ""]
