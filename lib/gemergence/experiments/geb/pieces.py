"""One piece of a long Geb run. This is the costly part, so it imports nothing but the model."""

from typing import NamedTuple

import pandas as pd

from gemergence.models import geb
from gemergence.runtime.silence import ignoring

SAMPLE_EVERY = 1000


class Sample(NamedTuple):
    """Everyone alive at one step. The rows of `agents` and of `genes` correspond."""

    step: int
    agents: pd.DataFrame
    genes: geb.GenePool


class Piece(NamedTuple):
    saved: bytes
    samples: list[Sample]


def run_piece(saved: bytes, steps: int) -> Piece:
    """Carry a saved world on, sampling it every 1,000 steps until it dies out."""
    if steps % SAMPLE_EVERY:
        raise ValueError(f"A piece must be a multiple of {SAMPLE_EVERY} steps, not {steps}.")
    world, samples = geb.World.from_bytes(saved), []
    for _ in range(steps // SAMPLE_EVERY):
        with ignoring(geb.ExtinctionWarning):
            world.run(SAMPLE_EVERY, progress=False)
        if world.extinct:
            break
        samples.append(Sample(world.step, world.agents()[["age", "behaviour"]], world.gene_pool()))
    return Piece(world.to_bytes(), samples)
