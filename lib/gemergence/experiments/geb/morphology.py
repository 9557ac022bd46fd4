"""Whether rebels are built like the spinners of their own run."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gemergence.experiments.geb.arenas import adults, dominant_spinners, pick
from gemergence.experiments.geb.contests import rebels_of
from gemergence.experiments.geb.runs import Run
from gemergence.experiments.geb.species import shared_rules

SPECIMENS = 50


def kinship(runs: Sequence[Run], found: pd.DataFrame) -> pd.DataFrame:
    """The share of a rebel's rules that a spinner has too.

    Parameters
    ----------
    runs : sequence of Run
    found : DataFrame
        Their table from `rebels.search`.

    Returns
    -------
    DataFrame
        A row for each run with rebels. They are compared with the spinners of their `own run` and
        of the `other runs` of the same model. `any adult` is the control: the share for a random
        adult of the time that the rebels came from, against its own run's spinners.
    """
    spinners = {}
    for run in runs:
        if pool := dominant_spinners(run.samples):
            random = np.random.default_rng(run.seed("kinship"))
            spinners[run.model, run.number] = pick(pool, SPECIMENS, random)
    rows = []
    for run in runs:
        same_model = [key for key in spinners if key[0] == run.model and key[1] != run.number]
        if (rebels := rebels_of(run, found)) and same_model:
            own = spinners[run.model, run.number]
            others = [genotype for key in same_model for genotype in spinners[key]]
            random = np.random.default_rng(run.seed("kinship control"))
            anyone = pick(adults(run.samples[len(run.samples) // 2 :]), SPECIMENS, random)
            pairs = {
                "own run": (rebels, own),
                "other runs": (rebels, others),
                "any adult": (anyone, own),
            }
            rows.append(run.label | {n: shared_rules(*p, run.parameters) for n, p in pairs.items()})
    return pd.DataFrame(rows, columns=["model", "run", "own run", "other runs", "any adult"])
