"""Simulated groups whose agents are known to heed one another, or not to."""

from typing import NamedTuple

import numba
import numpy as np

_SETTLING = 300  # These first steps are not recorded.


class Swarm(NamedTuple):
    """Self-propelled agents that may align with their neighbours, and be drawn to the others."""

    arena: str = "box"  # "box" is periodic, "tank" has a round wall, and "open" has no bounds.
    alignment: float = 0.0
    attraction: float = 0.0
    noise: float = 0.2  # The random part of each turn, in radians.
    smoothness: float = 0.0  # The share of each turn that carries over to the next step.
    speed_change: float = 0.0  # The deviation of the logarithm of an agent's speed.
    jitter: float = 0.0  # The tracker's error, as a share of a step.
    agents: int = 10
    dimensions: int = 2
    steps: int = 1000
    side: float = 30.0  # In steps. Neighbours are those within a quarter of this.

    @property
    def box(self) -> float | None:
        return self.side if self.arena == "box" else None

    def simulate(self, rng: np.random.Generator) -> np.ndarray:
        """Positions as (time, agent, coordinate). In the open, recording starts at the release."""
        positions = _move(self, self.arena == "box", self.arena == "tank", rng)
        positions = positions[: self.steps] if self.arena == "open" else positions[_SETTLING:]
        positions = positions + self.jitter * rng.standard_normal(positions.shape)
        return positions % self.side if self.box else positions


@numba.njit
def _move(swarm, has_box, has_wall, rng):
    n, d, side = swarm.agents, swarm.dimensions, swarm.side
    path = np.empty((swarm.steps + _SETTLING, n, d))
    place, heading = side * (rng.random((n, d)) - 0.5) / 2, rng.standard_normal((n, d))
    turn, pace = np.zeros((n, d)), rng.standard_normal(n)
    offset, aligned, drawn = np.empty(d), np.empty(d), np.empty(d)
    for time in range(len(path)):
        for i in range(n):
            aligned[:], drawn[:], neighbours = 0.0, 0.0, 0
            for j in range(n):
                for c in range(d):
                    offset[c] = place[j, c] - place[i, c]
                    offset[c] -= has_box * side * np.rint(offset[c] / side)
                distance = _length(offset) + 1e-9
                is_near = distance < side / 4
                neighbours += is_near
                for c in range(d):
                    aligned[c] += is_near * (heading[j, c] - heading[i, c])
                    drawn[c] += offset[c] / distance / n
            from_wall = has_wall * max(_length(place[i]) / side - 0.4, 0) * 8 / side
            for c in range(d):
                wish = swarm.alignment * aligned[c] / neighbours + swarm.attraction * drawn[c]
                wish += swarm.noise * rng.standard_normal() - from_wall * place[i, c]
                turn[i, c] += (1 - swarm.smoothness) * (wish - turn[i, c])
        for i in range(n):
            pace[i] = 0.9 * pace[i] + 0.436 * rng.standard_normal()  # Its variance stays at 1.
            for c in range(d):
                heading[i, c] += turn[i, c]
            length = _length(heading[i])
            for c in range(d):
                heading[i, c] /= length
                place[i, c] += heading[i, c] * np.exp(swarm.speed_change * pace[i])
                path[time, i, c] = place[i, c]
    return path


@numba.njit
def _length(vector):
    total = 0.0
    for part in vector:
        total += part * part
    return np.sqrt(total)


FISHLIKE = Swarm("tank", smoothness=0.6, speed_change=0.3, jitter=0.03, agents=15, side=100.0)
COUPLED = {
    "Vicsek flock, ordered": Swarm(alignment=1.0),
    "Vicsek flock, noisy": Swarm(alignment=1.0, noise=0.5, agents=20),
    "Vicsek flock in 3-D": Swarm(alignment=1.0, dimensions=3, side=20.0),
    "School in a tank": FISHLIKE._replace(alignment=0.3, attraction=0.1),
    "Loose school in a tank": FISHLIKE._replace(alignment=0.05, attraction=0.03),
    "Swarm in a tank, attraction alone": FISHLIKE._replace(attraction=0.2),
    "Flock in the open": FISHLIKE._replace(arena="open", alignment=0.3, attraction=0.1),
}
