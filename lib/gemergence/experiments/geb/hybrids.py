"""Whether crosses between two species do worse than crosses within them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gemergence.experiments.geb import contests, species
from gemergence.experiments.geb.arenas import ERA_STEPS, adults, era, next_seed, pick
from gemergence.experiments.geb.runs import Run
from gemergence.models import geb
from gemergence.models.geb.breeding import breed
from gemergence.models.geb.randomness import first_random_state
from gemergence.models.geb.state import CLOCK, constants_record

PARENTS = 50  # the most that are taken from each species
CHILDREN = 400  # of each kind of cross


def crosses(
    firsts: Sequence[str], seconds: Sequence[str], parameters: geb.Parameters, count: int, seed: int
) -> list[str]:
    """Children of one random parent from each list, bred as they would be in a world."""
    random, children = np.random.default_rng(seed), []
    stream, constants = np.zeros(1, CLOCK), constants_record(parameters)
    stream["random"] = first_random_state(next_seed(random))
    for pair in zip(pick(firsts, count, random), pick(seconds, count, random), strict=True):
        room = "0" * (max(map(len, pair)) + parameters.cut_offset)  # The child goes in its place.
        family = geb.GenePool.from_text([*pair, room])
        breed(family.words, family.lengths, 2, 0, 1, stream[0], constants[0])
        children.append(geb.GenePool.from_words(family.words, family.lengths)[2])
    return children


def coexisting(members: pd.DataFrame) -> tuple[int, list[int]]:
    """The end of the 5,000 steps in which the second commonest species had its largest share.

    Also returns the two commonest species of that time, or fewer if no two ever lived together.
    """
    shares = species.abundance(members, ERA_STEPS).drop(columns=species.NO_SPECIES, errors="ignore")
    if shares.shape[1] < 2:
        return 0, []
    step = int(shares.index[np.sort(shares.to_numpy())[:, -2].argmax()])
    largest = shares.transpose()[step].nlargest(2)
    return step, largest.index[largest > 0].tolist()


def hybrid_contests(
    runs: Sequence[Run], members: Sequence[pd.DataFrame], repeats: int
) -> pd.DataFrame:
    """Set crosses among the adults of a time at which two species lived together.

    Parameters
    ----------
    runs : sequence of Run
        Those that never had two species at once are left out.
    members : sequence of DataFrame
        Each run's table from `species.find_species`.
    repeats : int
        The number of contests for each kind of cross.

    Returns
    -------
    DataFrame
        The `share` of the genes won by each kind of `invaders`: crosses "within species",
        "between species", and "between runs". The last have one parent from the previous run in
        the list, and so are as distant as a cross can be.
    """
    tasks = []
    for number, (run, table) in enumerate(zip(runs, members, strict=True)):
        step, pair = coexisting(table)
        if len(pair) < 2:
            continue
        random = np.random.default_rng(run.seed("crosses"))
        then = table[table["step"].between(step - ERA_STEPS + 1, step)]
        a, b = (
            species.genotypes_of(run.samples, group, PARENTS, next_seed(random))
            for group in (then[then["species"] == name] for name in pair)
        )
        strangers = adults(era(runs[number - 1].samples, step))
        matings = {
            "within species": [(a, a), (b, b)],
            "between species": [(a, b), (b, a)],
            "between runs": [(a, strangers), (b, strangers)],
        }
        invaders: dict[str, list[str]] = {kind: [] for kind in matings}
        for kind, halves in matings.items():
            for parents in halves:
                invaders[kind] += crosses(
                    *parents, run.parameters, CHILDREN // 2, next_seed(random)
                )
        contest = {"step": step, "invaders": invaders, "residents": adults(era(run.samples, step))}
        tasks.append(contests.task(run, "hybrids", repeats, **contest))
    return contests.run_all(tasks)
