"""G-autonomy and G-emergence of Geb's population, against the killing in its regions."""

from functools import cache, partial

import numpy as np
import pandas as pd

from gemergence import inference, measures
from gemergence.experiments.geb.regions import KILLING, POPULATION

ORDER = 5
# Each macro, from the (step, region) populations and killers. None is a plain sum of the killers.
MACROS = {
    "population": lambda agents, killers: agents.sum(axis=1),
    "growth": lambda agents, killers: np.r_[np.nan, np.diff(agents.sum(axis=1))],
    "unevenness": lambda agents, killers: killers.std(axis=1),
}


def series(counts: np.ndarray, macro: str) -> pd.DataFrame:
    """A macro variable beside the killing in each region."""
    killing = counts[..., KILLING]
    values = MACROS[macro](counts[..., POPULATION], killing)
    table = np.column_stack([values, killing]).astype(float)
    return pd.DataFrame(table, columns=_names(macro, killing.shape[1]), copy=False)


@cache
def _names(macro: str, regions: int) -> pd.Index:
    return pd.Index([macro, *(f"region {number}" for number in range(regions))])


def measure(counts: np.ndarray, macro: str, surrogates: int, seed: int) -> pd.DataFrame:
    """A row for each measure: its value, and its null with each region shifted in time."""
    null = partial(
        inference.agent_null,
        counts,
        partial(series, macro=macro),
        surrogates=surrogates,
        seed=seed,
        order=ORDER,
        test=None,
        check=False,
    )
    tests = [null(measures.autonomy, target=macro), null(measures.emergence, macro=macro)]
    table = pd.concat([test.to_frame() for test in tests], ignore_index=True)
    unit_root = measures.dickey_fuller(series(counts, macro))["pvalue"].max()
    return table.drop(columns=["statistic", "draws"]).assign(unit_root_pvalue=unit_root)
