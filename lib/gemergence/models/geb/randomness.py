"""Geb's random numbers: the generator SplitMix64, whose whole state is one 64-bit word."""

import numpy as np

from gemergence.models.geb.bits import shift_down
from gemergence.models.geb.compiling import Record, inlined


def first_random_state(seed: int) -> np.uint64:
    """The generator's state at the start of the run with this seed."""
    return np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]


@inlined
def random_below(stream: Record, count: int) -> int:
    """A uniform whole number from 0 to ``count - 1``. The state is the field ``stream.random``."""
    stream.random += np.uint64(0x9E3779B97F4A7C15)
    mixed = stream.random
    mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return shift_down(shift_down(mixed, 32) * count, 32)
