"""What the experiments on evolved agents share: specimens from a run, and arenas to try them in."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict

import numpy as np
from numpy.typing import ArrayLike

from gemergence.experiments.geb.pieces import SAMPLE_EVERY, Sample
from gemergence.models import geb
from gemergence.models.geb.parameters import Constant

ERA_SAMPLES = 5
ERA_STEPS = ERA_SAMPLES * SAMPLE_EVERY
SETTLE = 20  # steps for a network to grow before it is scored
EVOLUTION = ("breeding", "lethal", "crossover", "mutations")  # An arena switches these off.


def adults(samples: Iterable[Sample], behaviour: str | None = None) -> list[str]:
    """The distinct genotypes of the samples' adults, or of those with one behaviour."""
    found = []
    for _, agents, genes in samples:
        chosen = agents["age"] >= geb.ADULT_AGE
        if behaviour:
            chosen &= agents["behaviour"] == behaviour
        found += [genes[row] for row in np.flatnonzero(chosen).tolist()]
    return list(dict.fromkeys(found))


def era(samples: Sequence[Sample], step: float) -> Sequence[Sample]:
    """The five samples up to a step. If there is none so early, the first stands in."""
    return [sample for sample in samples if sample.step <= step][-ERA_SAMPLES:] or samples[:1]


def dominant_spinners(samples: Iterable[Sample]) -> list[str]:
    """The spinners of the last five samples in which they were most of the adults, if any."""

    def is_theirs(sample: Sample) -> bool:
        behaviours = sample.agents["behaviour"][sample.agents["age"] >= geb.ADULT_AGE]
        return bool(2 * (behaviours == "spinner").sum() > len(behaviours))

    return adults(list(filter(is_theirs, samples))[-ERA_SAMPLES:], "spinner")


def pick(genotypes: Sequence[str], count: int, random: np.random.Generator) -> list[str]:
    """`count` genotypes at random, with none picked twice until all have been picked once."""
    rows = np.resize(random.permutation(len(genotypes)), count)
    return [genotypes[int(row)] for row in rows]


def arena(
    genotypes: Sequence[str],
    parameters: geb.Parameters,
    seed: int,
    positions: ArrayLike | None = None,
    **changes: Constant,
) -> geb.World:
    """`World.arena` with the constants of the run that the genotypes come from."""
    kept = {name: value for name, value in asdict(parameters).items() if name not in EVOLUTION}
    return geb.World.arena(genotypes, positions, None, seed, "paper", **kept | changes)


def next_seed(random: np.random.Generator) -> int:
    """A seed for one trial."""
    return int(random.integers(2**32))
