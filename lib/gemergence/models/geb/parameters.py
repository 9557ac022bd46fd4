"""Geb's constants and the two readings of the paper.

Values that the paper omits are those of Channon's later program, Geb v08b3.
"""

from dataclasses import dataclass, field, fields, replace
from itertools import permutations
from typing import Any

import numpy as np

from gemergence.arguments import one_of, whole_number
from gemergence.models.geb.bits import LONGEST_CHARACTER, TAG_BITS, check_bits

ONE = 1024  # a signal of 1.0
CELL = 64  # the side of a cell, in units of position
ACTIONS = ("reproduce", "kill", "anticlockwise", "clockwise", "move")
REPRODUCE, KILL, ANTICLOCKWISE, CLOCKWISE, MOVE = range(len(ACTIONS))


def _between(default: int | None, low: int, high: int) -> Any:
    return field(default=default, metadata={"limits": (low, high)})


@dataclass(frozen=True)
class Parameters:
    """Every constant of the model. Signals count 1024 as 1.0; lengths count 64 to a cell."""

    # The world
    size: int = _between(20, 3, 1000)  # cells along each side of the torus
    founders: int | None = _between(None, 0, 1000**2)  # first agents; None fills every cell
    founder_genotype: str = "0"
    # Sensing
    radius: int = _between(2, 0, 50)  # cells each way: 2 is a 5 × 5 neighbourhood
    sensing_gain: int = _between(16384, 0, 2**20)  # a neighbour's weight is this over its distance
    # Neurons
    noise: int = _between(600, 1, 16 * ONE)  # a neuron's noise is smaller than this
    slope: int = _between(512, 1, 16 * ONE)  # output per 1024 of excitation
    veto_threshold: int = _between(500, 0, 64 * ONE)
    newborn_updates: int = _between(0, 0, 100)  # neuron updates at birth, after sensing once
    # Actions
    action_characters: tuple[str, ...] = ("01", "100", "101", "110", "111")  # as in ACTIONS
    action_threshold: int = _between(500, 0, ONE)  # reproducing and killing need more than this
    idle_noise: int = _between(500, 1, ONE + 1)  # an action with no node gets less than this
    max_turn: int = _between(60, 0, 360)  # degrees a step
    max_speed: int = _between(64, 0, 3 * CELL)  # units a step
    protected_population: int = _between(0, 0, 1000**2)  # kills fail at or below this
    lethal: bool = True  # whether a kill takes effect
    breeding: bool = True  # whether an attempt to reproduce takes effect
    # Inheritance
    crossover: bool = True  # otherwise the child copies the agent that acted
    cut_offset: int = _between(1, 0, 64)  # how far the second parent's cut lies from the first's
    mutations: int = _between(1, 0, 1000)  # bit flips in each child
    # Development
    axiom: tuple[str, ...] = ("01", "000", "001")  # the first output, hidden and input node
    max_nodes: int = _between(20, 3, 64)
    development_steps: int = _between(99, 0, 10**6)
    overlap_filter: bool = True  # pass over a rule that shares bits with one already kept

    def __post_init__(self) -> None:
        for entry in fields(self):
            name, value = entry.name, getattr(self, entry.name)
            if entry.metadata and not (name == "founders" and value is None):
                value = whole_number(name, value, *entry.metadata["limits"])
            elif entry.type is bool:
                if not isinstance(value, bool | np.bool_):
                    raise TypeError(f"{name} must be True or False, not {value!r}")
                value = bool(value)
            elif isinstance(entry.default, tuple):
                value = _characters(value, name, len(entry.default))
            object.__setattr__(self, name, value)
        check_bits(self.founder_genotype, "founder_genotype")
        if (self.size * (2 * self.radius + 1)) ** 2 > 10**8:
            raise ValueError("size × (2 × radius + 1) must be at most 10,000")
        if any(a.startswith(b) for a, b in permutations(self.action_characters, 2)):
            raise ValueError("none of action_characters may be the start of another")


def choose(reading: str, changes: dict[str, Any]) -> Parameters:
    """A reading's constants with the caller's changes."""
    one_of("reading", reading, READINGS)
    names = [entry.name for entry in fields(Parameters)]
    if unknown := sorted(set(changes) - set(names)):
        raise TypeError(f"Geb has no constant {unknown[0]!r}; it has {', '.join(names)}")
    return replace(READINGS[reading], **changes)


def _characters(values: Any, name: str, count: int) -> tuple[str, ...]:
    if isinstance(values, str) or len(values) != count:
        raise ValueError(f"{name} must be {count} strings of bits, not {values!r}")
    longest = LONGEST_CHARACTER if name == "axiom" else TAG_BITS
    if any(len(check_bits(value, name)) > longest for value in values):
        raise ValueError(f"{name} can't have a character of over {longest} bits")
    return tuple(values)


READINGS = {
    "paper": Parameters(),
    "channon": Parameters(radius=3, founders=50, protected_population=20, newborn_updates=2),
}
