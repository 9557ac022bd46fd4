"""The compiled step, which moves many independent worlds at once.

It does what `gemergence.reference.predator` does for one world, and that is the one to read first.

The world is the last axis of every array and the innermost loop of every function, so that the
processor can work on several worlds with each instruction. Agent 0 is the predator; the red prey
follow, then the green. Throughout, `w` is the worlds, `c` the constants and `n` one world's number.
"""

import math
from typing import NamedTuple

import numpy as np

from gemergence.arrays import Floats, Ints
from gemergence.jit import kernel
from gemergence.models.elementary import arithmetic, atan2, clip, cos_sin, wrap
from gemergence.models.predator_prey import network
from gemergence.models.predator_prey.constants import Constants
from gemergence.models.predator_prey.network import Networks

WANDER, CHASE, FORAGE, NETWORK = CONDITIONS = (1, 2, 3, 4)
RED, GREEN = 0, 1


class Worlds(NamedTuple):
    """The state of every world."""

    # Indexed by [agent, world].
    x: Floats
    y: Floats
    heading: Floats
    turn: Floats
    # Indexed by [colour, world]: the battery, and the nearest prey as seen from the predator.
    batteries: Floats
    nearest: Ints
    dx: Floats
    dy: Floats
    distance: Floats
    bearing: Floats


class History(NamedTuple):
    """What each world keeps of its past, from one call of `advance` to the next."""

    first_red: Ints  # the red prey that was nearest at the start, or 0 before the first step
    alive: Floats  # 1 until either battery runs out, and 0 from then on
    summed_levels: Floats  # of both batteries, over the steps while alive


def random_worlds(count: int, c: Constants, rng: np.random.Generator) -> Worlds:
    """`count` worlds with random positions and headings, and full batteries."""
    x, y, heading = rng.random((3, c.agents, count))
    dx, dy, distance, bearing = np.zeros((4, 2, count))
    return Worlds(
        x=x * c.size,
        y=y * c.size,
        heading=(2 * heading - 1) * math.pi,
        turn=np.zeros_like(x),
        batteries=np.full((2, count), c.battery),
        nearest=np.zeros((2, count), dtype=np.intp),
        dx=dx,
        dy=dy,
        distance=distance,
        bearing=bearing,
    )


def no_history(count: int) -> History:
    """The history of `count` worlds that haven't yet been stepped."""
    return History(np.zeros(count, dtype=np.intp), np.ones(count), np.zeros(count))


@kernel(error_model="numpy")
def advance(
    w: Worlds,
    history: History,
    nets: Networks,
    condition: int,
    c: Constants,
    rng: np.random.Generator,
    positions: Floats,
    batteries: Floats,
) -> None:
    """Take one step for each row of the records, and write the new state there.

    The records are `positions` [step, world, agent, xy] and `batteries` [step, world, colour].
    To record nothing, give them a world axis of length 0.
    """
    first_red, alive, summed_levels = history
    _find_nearest(w, c)
    for n in range(len(first_red)):
        if first_red[n] == 0:
            first_red[n] = w.nearest[RED, n]
    predator_turn = w.turn[0]
    for step in range(len(positions)):
        _turn_at_random(w.turn, condition == WANDER, c, rng)
        if condition == NETWORK:
            network.steer(nets, w.distance, w.bearing, w.batteries, c, predator_turn)
        elif condition != WANDER:
            _pursue(w, condition, first_red, c)
        _move(w.x, w.y, w.heading, w.turn, c)
        _find_nearest(w, c)
        _feed(w.batteries, w.distance, c)
        if c.respawn:
            _respawn(w.x, w.y, c, rng)
            _find_nearest(w, c)
        _add_to_fitness(w.batteries, alive, summed_levels)
        _record(w.x, w.y, w.batteries, step, positions, batteries)


@arithmetic
def _separation(difference: float, c: Constants) -> float:
    """A difference in x or in y as the predator sees it: normally the short way round."""
    return wrap(difference, c.size) if c.wrap_distances else difference


@arithmetic
def _bearing(dx: float, dy: float, heading: float) -> float:
    """The angle from `heading` to the direction (dx, dy), positive to the left."""
    return wrap(atan2(dy, dx) - heading, math.tau)


@arithmetic
def _onto_torus(coordinate: float, size: float) -> float:
    """Bring a coordinate that has crossed an edge back in from the opposite one."""
    coordinate = coordinate + size if coordinate < 0 else coordinate
    return coordinate - size if coordinate >= size else coordinate


@kernel(error_model="numpy")
def _find_nearest(w: Worlds, c: Constants) -> None:
    """Find each predator's nearest prey of each colour."""
    x, y, heading, nearest = w.x, w.y, w.heading, w.nearest
    dx, dy, distance, bearing = w.dx, w.dy, w.distance, w.bearing
    for colour in range(2):
        first = 1 + colour * c.prey_per_colour
        for prey in range(first, first + c.prey_per_colour):
            for n in range(x.shape[1]):
                east, north = (
                    _separation(x[prey, n] - x[0, n], c),
                    _separation(y[prey, n] - y[0, n], c),
                )
                if (prey == first) | (east**2 + north**2 < dx[colour, n] ** 2 + dy[colour, n] ** 2):
                    nearest[colour, n], dx[colour, n], dy[colour, n] = prey, east, north
        for n in range(x.shape[1]):
            distance[colour, n] = math.sqrt(dx[colour, n] ** 2 + dy[colour, n] ** 2)
            bearing[colour, n] = _bearing(dx[colour, n], dy[colour, n], heading[0, n])


@kernel(error_model="numpy")
def _turn_at_random(
    turn: Floats, predator_too: bool, c: Constants, rng: np.random.Generator
) -> None:
    """Draw each prey's turn, and the predator's if it wanders too."""
    for agent in range(0 if predator_too else 1, len(turn)):
        largest = c.prey_turn if agent else c.predator_turn
        for n in range(turn.shape[1]):
            turn[agent, n] = largest * (2 * rng.random() - 1)


@kernel(error_model="numpy")
def _pursue(w: Worlds, condition: int, first_red: Ints, c: Constants) -> None:
    """Turn each predator towards its target, by the rule of condition 2 or 3."""
    for n in range(w.x.shape[1]):
        if condition == FORAGE:
            needs_red = w.batteries[RED, n] < w.batteries[GREEN, n]
            bearing = w.bearing[RED if needs_red else GREEN, n]
        elif c.retarget:
            bearing = w.bearing[RED, n]
        else:
            dx = _separation(w.x[first_red[n], n] - w.x[0, n], c)
            dy = _separation(w.y[first_red[n], n] - w.y[0, n], c)
            bearing = _bearing(dx, dy, w.heading[0, n])
        w.turn[0, n] = clip(bearing, c.turn_limit)


@kernel(error_model="numpy")
def _move(x: Floats, y: Floats, heading: Floats, turn: Floats, c: Constants) -> None:
    for agent in range(len(x)):
        speed = c.prey_speed if agent else c.predator_speed
        for n in range(x.shape[1]):
            heading[agent, n] = wrap(heading[agent, n] + turn[agent, n], math.tau)
        for n in range(x.shape[1]):
            cos, sin = cos_sin(heading[agent, n])
            x[agent, n] = _onto_torus(x[agent, n] + speed * cos, c.size)
            y[agent, n] = _onto_torus(y[agent, n] + speed * sin, c.size)


@kernel(error_model="numpy")
def _feed(batteries: Floats, distance: Floats, c: Constants) -> None:
    for colour in range(2):
        for n in range(batteries.shape[1]):
            drained = max(batteries[colour, n] - c.drain, 0.0)
            batteries[colour, n] = c.battery if distance[colour, n] <= c.reach else drained


@kernel(error_model="numpy")
def _respawn(x: Floats, y: Floats, c: Constants, rng: np.random.Generator) -> None:
    for prey in range(1, len(x)):
        for n in range(x.shape[1]):
            dx, dy = _separation(x[prey, n] - x[0, n], c), _separation(y[prey, n] - y[0, n], c)
            if math.sqrt(dx**2 + dy**2) <= c.reach:
                x[prey, n], y[prey, n] = c.size * rng.random(), c.size * rng.random()


@kernel(error_model="numpy")
def _add_to_fitness(batteries: Floats, alive: Floats, totals: Floats) -> None:
    """Add up the battery levels, for as long as neither has ever run out."""
    for n in range(len(totals)):
        alive[n] *= min(batteries[RED, n], batteries[GREEN, n]) > 0
        totals[n] += alive[n] * (batteries[RED, n] + batteries[GREEN, n])


@kernel(error_model="numpy")
def _record(
    x: Floats, y: Floats, levels: Floats, step: int, positions: Floats, batteries: Floats
) -> None:
    for n in range(positions.shape[1]):
        for agent in range(len(x)):
            positions[step, n, agent, 0] = x[agent, n]
            positions[step, n, agent, 1] = y[agent, n]
        for colour in range(2):
            batteries[step, n, colour] = levels[colour, n]
