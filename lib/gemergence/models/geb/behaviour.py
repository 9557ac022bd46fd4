"""Naming what an agent did in its last update."""

import numpy as np

from gemergence.models.geb.parameters import ACTIONS

ADULT_AGE = 5  # younger agents are mostly still developing, so the census doesn't class them
BEHAVIOURS = ("spinner", "everything", "forward_kill", "other_killer", "breeder", "idle")


def _name(reproduce: bool, kill: bool, anticlockwise: bool, clockwise: bool, move: bool) -> str:
    if not kill:
        return "breeder" if reproduce else "idle"
    if reproduce and anticlockwise != clockwise:
        return "spinner"
    if reproduce and anticlockwise and clockwise and move:
        return "everything"
    if move and not (anticlockwise or clockwise):
        return "forward_kill"
    return "other_killer"


# The behaviour of each of the 32 patterns of strong and weak actions, read as a binary number
_BITS = 1 << np.arange(len(ACTIONS))
_CODES = np.array(
    [BEHAVIOURS.index(_name(*(pattern & _BITS > 0))) for pattern in range(1 << len(ACTIONS))],
    np.int8,
)


def classify(strong: np.ndarray) -> np.ndarray:
    """Indices into BEHAVIOURS, from which of the (..., action) values are above the threshold."""
    return _CODES[strong @ _BITS]


def classify_bits(strong: np.ndarray) -> np.ndarray:
    """As `classify`, from numbers that have a bit for each action."""
    return _CODES[strong]
