"""The table with which a notebook that tries many readings sums up its verdicts."""

import pandas as pd

from gemergence.compendium import claims
from gemergence.compendium.statements import statement
from gemergence.experiments.verdicts import VERDICTS


def tally(readings: pd.DataFrame) -> pd.DataFrame:
    """For each claim in a table of readings: its sentence, its verdict and its counts."""
    rows = []
    for name, own in readings.groupby("id", sort=False):
        verdict, counts = claims.overall(own), claims.counted(own)["verdict"].value_counts()
        if verdict == claims.DEPENDS:
            verdict += " on " + " and ".join(claims.deciding(own))
        parts = [f"{counts[each]} {each}" for each in VERDICTS if each in counts]
        if apart := len(own) - counts.sum():
            parts.append(f"{apart} set apart")
        rows.append([statement(str(name), str(name)).sentence, verdict, ", ".join(parts)])
    return pd.DataFrame(rows, columns=["The claim", "Overall", "The readings' verdicts"])
