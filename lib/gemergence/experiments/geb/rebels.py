"""The search for rebels: agents that turn to face spinners, and hold course as they attack."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from scipy import stats

from gemergence import batch
from gemergence.experiments.geb.arenas import (
    SETTLE,
    adults,
    arena,
    dominant_spinners,
    next_seed,
    pick,
)
from gemergence.experiments.geb.runs import Run
from gemergence.models import geb

FACING = 45  # degrees either way
HOLDING = 5  # steps
STATION = 8  # cells between trials that share an arena, which is out of each other's range
STATIONS = 400  # trials in one arena
TARGET_DISTANCES = (1.0, 2.45)  # two spinners in line, so that each keeps the other going
LEVEL = 0.01  # the chance that a run with no rebel is taken to have one
STEADY = 0.25  # the score of an agent that attacks all the time, and never turns


def search(
    runs: Iterable[Run],
    candidates: int,
    rounds: Sequence[Sequence[int]],
    trials: int,
    blind: bool = False,
) -> pd.DataFrame:
    """Look for rebels among the adults of the second half of each run that spinners dominated.

    Parameters
    ----------
    runs : iterable of Run
    candidates : int
        The most adults to screen from each run.
    rounds : sequence of pairs
        For each round of screening, the trials for each candidate and the number to keep.
    trials : int
        The fresh trials for each finalist.
    blind : bool
        Whether nobody can sense anything, which is the control.

    Returns
    -------
    DataFrame
        A row for each finalist. It is a `rebel` if its `score` is above `chance` by a test that is
        corrected for the run's finalists, and a `steady` one if that score is also `STEADY`.
    """
    labels, tasks = [], []
    for run in runs:
        if spinners := dominant_spinners(run.samples):
            random = np.random.default_rng(run.seed("rebels"))
            pool = adults(run.samples[len(run.samples) // 2 :])
            chosen = pick(pool, min(candidates, len(pool)), random)
            parameters = replace(run.parameters, sensing_gain=0) if blind else run.parameters
            labels.append((run.model, run.number))
            tasks.append(
                {"candidates": chosen, "spinners": spinners, "parameters": parameters}
                | {"rounds": rounds, "trials": trials, "seed": next_seed(random)}
            )
    found = pd.concat(batch.run(find_rebels, tasks), keys=labels, names=["model", "run"])
    return found.droplevel(-1).reset_index()


def confront(
    genotypes: list[str],
    spinners: list[str],
    parameters: geb.Parameters,
    seed: int,
    steps: int = 40,
) -> tuple[np.ndarray, np.ndarray]:
    """Stand each genotype near two spinners, at a random bearing. All may turn, but none can move.

    Returns, by (trial, step), the degrees from the spinners' bearing to the agent's heading, and
    whether it tried both to kill and to reproduce.
    """
    random = np.random.default_rng(seed)
    groups = [genotypes[start : start + STATIONS] for start in range(0, len(genotypes), STATIONS)]
    results = [_confront_together(group, spinners, parameters, random, steps) for group in groups]
    errors, attacks = map(np.concatenate, zip(*results, strict=True))
    return errors, attacks


def bearings(
    genotype: str, spinners: list[str], parameters: geb.Parameters, seed: int, trials: int = 1000
) -> dict[str, np.ndarray]:
    """An agent's heading from the spinners at every step of many trials, sighted and blind."""
    senses = {"sighted": parameters, "blind": replace(parameters, sensing_gain=0)}
    return {
        name: confront([genotype] * trials, spinners, constants, seed)[0].ravel()
        for name, constants in senses.items()
    }


def _confront_together(
    genotypes: list[str],
    spinners: list[str],
    parameters: geb.Parameters,
    random: np.random.Generator,
    steps: int,
) -> tuple[np.ndarray, np.ndarray]:
    count = len(genotypes)
    side = math.ceil(math.sqrt(count))
    centres = STATION * np.c_[np.divmod(np.arange(count), side)] + 0.5
    bearings = random.uniform(0, 360, count)
    towards = np.c_[np.sin(np.radians(bearings)), -np.cos(np.radians(bearings))]
    targets = [spinners[index] for index in random.integers(len(spinners), size=count)]
    world = arena(
        genotypes + targets * len(TARGET_DISTANCES),
        parameters,
        next_seed(random),
        np.concatenate([centres + distance * towards for distance in (0, *TARGET_DISTANCES)]),
        size=STATION * side,
        max_speed=0,
    )
    world.run(SETTLE, progress=False)
    tape = world.record(steps, ids=range(count))
    headings = tape["heading"].to_numpy().reshape(steps, count).T
    attacks = (tape[["reproduce", "kill"]] > parameters.action_threshold).all(axis=1)
    return _signed(headings - bearings[:, None]), attacks.to_numpy().reshape(steps, count).T


def _signed(degrees: np.ndarray) -> np.ndarray:
    return (degrees + 180) % 360 - 180


def rebel_scores(errors: np.ndarray, attacks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each trial's share of time in a held attack towards the spinners, and the share by chance.

    Chance is the mean over all four quarters of the compass. An agent that takes no notice of where
    the spinners are has the same expected score in each.
    """
    quarters = []
    for turned in range(0, 360, 2 * FACING):
        on_target = attacks & (np.abs(_signed(errors - turned)) < FACING)
        quarters.append(sliding_window_view(on_target, HOLDING, axis=1).all(axis=2).mean(axis=1))
    return quarters[0], np.mean(quarters, axis=0)


def find_rebels(
    candidates: list[str],
    spinners: list[str],
    parameters: geb.Parameters,
    rounds: Sequence[Sequence[int]],
    trials: int,
    seed: int,
) -> pd.DataFrame:
    """Screen the candidates, then test the best on fresh trials, so that picking adds no bias."""
    random, best = np.random.default_rng(seed), candidates

    def scores(genotypes: list[str], repeats: int) -> list[np.ndarray]:
        repeated = [genotype for genotype in genotypes for _ in range(repeats)]
        outcome = confront(repeated, spinners, parameters, next_seed(random))
        return [part.reshape(-1, repeats) for part in rebel_scores(*outcome)]

    for repeats, keep in rounds:
        score, chance = scores(best, repeats)
        ranking = np.argsort((chance - score).mean(axis=1), kind="stable")
        best = [best[index] for index in ranking[:keep]]
    score, chance = scores(best, trials)
    table = pd.DataFrame(
        {
            "genotype": best,
            "score": score.mean(axis=1),
            "chance": chance.mean(axis=1),
            "pvalue": [_above_zero(excess) for excess in score - chance],
        }
    )
    table["rebel"] = table["pvalue"] < LEVEL / len(table)
    return table.assign(steady=table["rebel"] & (table["score"] >= STEADY))


def _above_zero(values: np.ndarray) -> float:
    """A one-sided t-test, which gives 1 to an agent that never scored."""
    return stats.ttest_1samp(values, 0, alternative="greater").pvalue if values.any() else 1.0
