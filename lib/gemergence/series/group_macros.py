"""Numbers that describe a whole group in each frame: three of our own, or the user's."""

import inspect
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from gemergence.arguments import one_of
from gemergence.arrays import Floats
from gemergence.errors import DataError
from gemergence.series.motion import Motion, directions, lengths, mean_over_agents

UserMacro = Callable[[Floats, Floats], ArrayLike]


def polarisation(motion: Motion) -> Floats:
    """The length of the mean heading: 1 if all head the same way, and near 0 if they don't."""
    return lengths(mean_over_agents(motion.headings))


def milling(motion: Motion) -> Floats:
    """The length of the mean of (direction from the centre × heading): 1 if all circle one way."""
    products = directions(motion.from_centre()).mT @ motion.headings / motion.headings.shape[1]
    # In two dimensions or three, these differences are the terms of the cross product.
    turning = (products - products.mT).reshape(len(products), -1)
    return np.asarray(lengths(turning) / np.sqrt(2))


def spread(motion: Motion) -> Floats:
    """The root mean square distance from the centre."""
    offsets = motion.from_centre()
    return np.asarray(lengths(offsets.reshape(len(offsets), -1)) / np.sqrt(offsets.shape[1]))


MACROS: dict[str, Callable[[Motion], Floats]] = {
    "polarisation": polarisation,
    "milling": milling,
    "spread": spread,
}


def named_macro(
    macro: str | UserMacro, motion: Motion, agents: Sequence[str]
) -> tuple[str, Callable[[Motion], Floats]]:
    """The macro's name and function. The user's own is tried on `motion` first."""
    if not callable(macro):
        one_of("macro", macro, MACROS, " or a function")
        return macro, MACROS[macro]
    try:
        inspect.signature(macro).bind("positions", "velocities")
    except TypeError as error:
        raise DataError("macro must take two arguments: positions and velocities.") from error
    function = partial(_users_macro, macro)
    values = function(motion)
    mixed = np.random.default_rng(0).permutation(len(values))
    if abs(function(motion.at(mixed[:, None])) - values[mixed]).max() > 1e-6 * abs(values).max():
        raise DataError(
            "macro must work on each frame alone, since surrogates join frames that weren't "
            "neighbours. Don't smooth or difference in it: its second argument is the velocities."
        )
    name = getattr(macro, "__name__", "")
    return (name if name.isidentifier() and name not in agents else "macro"), function


def _users_macro(macro: UserMacro, motion: Motion) -> Floats:
    values = np.asarray(macro(motion.in_box().copy(), motion.velocities.copy()), dtype=float)
    if values.shape != (len(motion.positions),):
        raise DataError(
            f"macro must return one number for each of the {len(motion.positions):,} frames, not "
            f"an array of shape {values.shape}."
        )
    if not np.isfinite(values).all():
        raise DataError(
            "macro gave a value that is missing or infinite, though no agent was missing. Does it "
            "divide by the speed of an agent at rest?"
        )
    return values
