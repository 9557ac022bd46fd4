"""Invasions: agents from one time or of one kind are set among others, under Geb's full rules.

Invaders are scored by their share of the genes at the end, which is read from the ancestry.
"""

import warnings
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from gemergence import batch
from gemergence.experiments.geb import arenas, takeovers
from gemergence.experiments.geb.arenas import adults, era, next_seed, pick
from gemergence.experiments.geb.runs import Run
from gemergence.models import geb

INVADERS, RESIDENTS = 40, 120  # together, about the population of a world of spinners
FAIR_SHARE = INVADERS / (INVADERS + RESIDENTS)
SIDE = 20  # cells
STEPS = 200


def padded(genotypes: Sequence[str]) -> list[str]:
    """The genotypes, with zeros added to make them all one length.

    Otherwise the longer would win whatever their behaviour: they give a child more of its bits, and
    each child's one mutation is less likely to hit their rules.
    """
    longest = max(map(len, genotypes))
    return [genotype.ljust(longest, "0") for genotype in genotypes]


def gene_share(
    invaders: Sequence[str], residents: Sequence[str], parameters: geb.Parameters, seed: int
) -> float:
    """Scatter newborn invaders and residents over a world, and let them kill, cross and mutate.

    Returns the share of the living, after `STEPS` steps, that descends from the invaders. If they
    are no better and no worse than the residents, its expected value is `FAIR_SHARE`.
    """
    random = np.random.default_rng(seed)
    genotypes = padded(pick(invaders, INVADERS, random) + pick(residents, RESIDENTS, random))
    rules = {name: getattr(parameters, name) for name in arenas.EVOLUTION}
    world = arenas.arena(genotypes, parameters, next_seed(random), size=SIDE, **rules)
    world.keep_ancestry()
    with warnings.catch_warnings(action="ignore", category=geb.ExtinctionWarning):
        world.run(STEPS, progress=False)
    return world.ancestry().descendants(range(INVADERS)) / world.population


def invade(
    invaders: Mapping[str, list[str]],
    residents: list[str],
    parameters: geb.Parameters,
    repeats: int,
    seed: int,
    **label: str | int,
) -> pd.DataFrame:
    """A row for each kind of `invaders`, with its mean `gene_share` among the same residents."""
    seeds = np.random.default_rng(seed).integers(2**32, size=repeats).tolist()
    shares = {
        name: np.mean([gene_share(group, residents, parameters, one) for one in seeds])
        for name, group in invaders.items()
        if group
    }
    return pd.DataFrame(label | {"invaders": list(shares), "share": list(shares.values())})


def run_all(tasks: list[dict[str, object]]) -> pd.DataFrame:
    """The rows of `invade` for every task, over all cores."""
    empty = pd.DataFrame(columns=["model", "run", "invaders", "share"]).astype({"share": float})
    return pd.concat(batch.run(invade, tasks) or [empty], ignore_index=True)


def by_run(contests: pd.DataFrame) -> pd.DataFrame:
    """One contest's shares, with a row for each run and a column for each kind of invader."""
    return contests.pivot(index=["model", "run"], columns="invaders", values="share").reset_index()


def task(run: Run, purpose: str, repeats: int, **arguments: object) -> dict[str, object]:
    """The arguments of `invade` for one contest within a run."""
    setting = {"parameters": run.parameters, "repeats": repeats, "seed": run.seed(purpose)}
    return {**run.label, **setting, **arguments}


def around_takeover(runs: Iterable[Run], gap: int, repeats: int) -> pd.DataFrame:
    """Set agents from before and after each run's takeover among the spinners that took over.

    Parameters
    ----------
    runs : iterable of Run
    gap : int
        A run is left out unless it went on for this many steps after the takeover, and had
        spinners in the samples that follow it.
    repeats : int
        The number of contests for each kind of invader.

    Returns
    -------
    DataFrame
        The `share` of each kind of `invaders`, for the takeover `among` adults and among killers.
        "before" are the adults of halfway to the takeover, "same" the resident spinners
        themselves, "after" the adults at the run's end, and "after, not spinning" those of them
        that weren't spinning when they were sampled.
    """
    tasks = []
    for run in runs:
        for among in takeovers.COUNTED:
            step = takeovers.takeover(run, among)
            if step + gap > run.step:
                continue
            spinners = adults(era(run.samples, step + arenas.ERA_STEPS), "spinner")
            if not spinners:
                continue
            end = era(run.samples, run.step)
            still_spinning = set(adults(end, "spinner"))
            invaders = {
                "before": adults(era(run.samples, step / 2)),
                "same": spinners,
                "after": adults(end),
                "after, not spinning": [one for one in adults(end) if one not in still_spinning],
            }
            contest = {"among": among, "invaders": invaders, "residents": spinners}
            tasks.append(task(run, f"takeover among {among}", repeats, **contest))
    return run_all(tasks)


def rebels_among_spinners(runs: Iterable[Run], found: pd.DataFrame, repeats: int) -> pd.DataFrame:
    """Set each run's rebels, from `rebels.search`, among the spinners that they were tried on.

    The control is "any adult" of the time that the rebels came from.
    """
    tasks = []
    for run in runs:
        if rebels := rebels_of(run, found):
            spinners = arenas.dominant_spinners(run.samples)
            invaders = {"rebels": rebels, "any adult": adults(run.samples[len(run.samples) // 2 :])}
            contest = {"invaders": invaders, "residents": spinners}
            tasks.append(task(run, "rebels' invasion", repeats, **contest))
    return run_all(tasks)


def rebels_of(run: Run, found: pd.DataFrame) -> list[str]:
    """The genotypes of one run's rebels, in a table from `rebels.search`."""
    own = found[(found["model"] == run.model) & (found["run"] == run.number) & found["rebel"]]
    return own["genotype"].tolist()


def time_shifts(runs: Iterable[Run], steps: Sequence[int], repeats: int) -> pd.DataFrame:
    """Set the adults of each of `steps` among those of each, in every run that got so far.

    The columns `invaders` and `residents_step` hold the two steps.
    """
    tasks = []
    for run in runs:
        pools = {str(step): adults(era(run.samples, step)) for step in steps if step <= run.step}
        for step, residents in pools.items():
            contest = {"residents_step": int(step), "invaders": pools, "residents": residents}
            tasks.append(task(run, f"time shift to {step}", repeats, **contest))
    return run_all(tasks).astype({"invaders": int})
