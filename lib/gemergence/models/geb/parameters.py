"""Geb's constants and three readings of the paper.

Values that the paper omits are those of Channon's later program, Geb v08b3.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import permutations
from typing import Any, TypeAlias

import numpy as np

from gemergence.arguments import one_of, whole_number
from gemergence.models.geb.bits import check_bits
from gemergence.models.geb.characters import LONGEST_CHARACTER, TAG_BITS

ONE = 1024  # a signal of 1.0
CELL = 64  # the side of a cell, in units of position
ACTIONS = ("reproduce", "kill", "anticlockwise", "clockwise", "move")
REPRODUCE, KILL, ANTICLOCKWISE, CLOCKWISE, MOVE = range(len(ACTIONS))

# The value of any one field of `Parameters`
Constant: TypeAlias = int | bool | str | Sequence[str] | None


def _between(default: int | None, low: int, high: int) -> Any:
    """A field that takes whole numbers from ``low`` to ``high``."""
    return field(default=default, metadata={"limits": (low, high)})


@dataclass(frozen=True)
class Parameters:
    """Every constant of the model. Signals count 1024 as 1.0, and lengths count 64 to a cell.

    Parameters
    ----------
    size : int
        The number of cells along each side of the torus.
    founders : int or None
        The number of first agents. None fills every cell.
    founder_genotype : str
        The genotype of every first agent.
    radius : int
        How many cells away a neighbour is sensed: 2 gives a neighbourhood of 5 × 5.
    sensing_gain : int
        A neighbour's output counts ``(sensing_gain // distance) / 64`` times. 0 blinds everyone.
    noise : int
        A neuron's noise is smaller than this, and of either sign.
    slope : int
        A neuron's output for each 1024 of excitation.
    veto_threshold : int
        The excitation at which a node silences those that it inhibits.
    newborn_updates : int
        How often a child updates its neurons at birth, after sensing once.
    action_characters : tuple of str
        How the characters of the outputs that drive each of `ACTIONS` start.
    action_threshold : int
        Reproducing and killing need a value above this.
    idle_noise : int
        An action with no output node gets a random value below this.
    max_turn, max_speed : int
        The degrees turned and the units moved in one step, at full output.
    protected_population : int
        Kills fail when the population is this small, or smaller.
    lethal, breeding : bool
        Whether attempts to kill, and to reproduce, take effect.
    crossover : bool
        Whether a child is a cross of its parents. Otherwise it copies the one that acted.
    cut_offset : int
        How many bits the second parent's cut lies from the first parent's.
    mutations : int
        The number of bits flipped in each child.
    axiom : tuple of str
        The characters of the output, hidden and input node with which every network starts.
    max_nodes, development_steps : int
        A network stops growing at this many nodes, or after this many steps.
    overlap_filter : bool
        Whether to pass over a rule that shares bits with one already kept.

    Examples
    --------
    >>> from gemergence.models import geb
    >>> geb.Parameters().radius, geb.READINGS["channon"].radius
    (2, 3)
    >>> geb.World(size=10).parameters == geb.Parameters(size=10)
    True
    """

    # The world
    size: int = _between(20, 3, 1000)
    founders: int | None = _between(None, 0, 1000**2)
    founder_genotype: str = "0"
    # Sensing
    radius: int = _between(2, 0, 50)
    sensing_gain: int = _between(16384, 0, 2**20)
    # Neurons
    noise: int = _between(600, 1, 16 * ONE)
    slope: int = _between(512, 1, 16 * ONE)
    veto_threshold: int = _between(500, 0, 64 * ONE)
    newborn_updates: int = _between(0, 0, 100)
    # Actions
    action_characters: tuple[str, ...] = ("01", "100", "101", "110", "111")
    action_threshold: int = _between(500, 0, ONE)
    idle_noise: int = _between(500, 1, ONE + 1)
    max_turn: int = _between(60, 0, 360)
    max_speed: int = _between(64, 0, 3 * CELL)
    protected_population: int = _between(0, 0, 1000**2)
    lethal: bool = True
    breeding: bool = True
    # Inheritance
    crossover: bool = True
    cut_offset: int = _between(1, 0, 64)
    mutations: int = _between(1, 0, 1000)
    # Development
    axiom: tuple[str, ...] = ("01", "000", "001")
    max_nodes: int = _between(20, 3, 64)
    development_steps: int = _between(99, 0, 10**6)
    overlap_filter: bool = True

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


def parameters_for(reading: str, changes: Mapping[str, Constant]) -> Parameters:
    """A reading's constants with the caller's changes."""
    one_of("reading", reading, READINGS)
    names = [entry.name for entry in fields(Parameters)]
    if unknown := sorted(set(changes) - set(names)):
        raise TypeError(f"Geb has no constant {unknown[0]!r}; it has {', '.join(names)}")
    return replace(READINGS[reading], **changes)  # type: ignore[arg-type]


def _characters(values: Any, name: str, count: int) -> tuple[str, ...]:
    if isinstance(values, str) or len(values) != count:
        raise ValueError(f"{name} must be {count} strings of bits, not {values!r}")
    longest = LONGEST_CHARACTER if name == "axiom" else TAG_BITS
    if any(len(check_bits(value, name)) > longest for value in values):
        raise ValueError(f"{name} can't have a character of over {longest} bits")
    return tuple(values)


READINGS = {
    # The paper's world, with the later program's overlap filter and its noise on actions
    "paper": Parameters(),
    # The text wherever it speaks: every rule is read, and an action with no node gets noise over
    # the same range as the output of a neuron at rest.
    "literal": Parameters(overlap_filter=False, idle_noise=300),
    # The later program throughout
    "channon": Parameters(radius=3, founders=50, protected_population=20, newborn_updates=2),
}
