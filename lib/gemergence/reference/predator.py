"""One step of Seth's predator and prey (2010, §3.2.1 and Appendix), with the paper's numbers.

This is the definition. `gemergence.models.predator_prey` is the fast form, and the tests hold it
equal to this one. Agent 0 is the predator, agents 1 to 3 are red prey, and 4 to 6 are green.

Examples
--------
>>> import numpy as np
>>> from gemergence.reference.predator import World
>>> world = World(np.random.default_rng(0), condition=3)
>>> for _ in range(100):
...     world.step()
>>> world.batteries.tolist()
[300, 288]
"""

from dataclasses import dataclass

import numpy as np

from gemergence.arrays import Floats

RED, GREEN = [1, 2, 3], [4, 5, 6]
SPEEDS = np.array([4, 3, 3, 3, 3, 3, 3])


@dataclass
class World:
    """A predator and six prey, placed at random on a torus of side 200.

    Parameters
    ----------
    rng : numpy.random.Generator
    condition : {1, 2, 3, 4}
        How the predator steers: see `predator_turn`.
    genes : ndarray, optional
        The network of condition 4, as 29 numbers from 0 to 1.
    one_sided, logistic_inputs, wrap_distances, retarget, respawn : bool
        What the paper leaves open. The defaults are those of the fast form.
    """

    rng: np.random.Generator
    condition: int
    genes: Floats | None = None
    one_sided: bool = True
    logistic_inputs: bool = False
    wrap_distances: bool = True
    retarget: bool = False
    respawn: bool = False

    def __post_init__(self) -> None:
        self.positions = self.rng.uniform(0, 200, (2, 7)).T
        self.headings = self.rng.uniform(-np.pi, np.pi, 7)
        self.batteries = np.array([300, 300])  # red, green
        self.first_red = self.nearest(RED)

    def step(self) -> None:
        """Everyone turns and moves. The batteries drain, and a prey within 10 refills its own."""
        self.headings[0] += self.predator_turn()
        self.headings[1:] += self.rng.uniform(-np.pi / 8, np.pi / 8, 6)
        directions = np.column_stack([np.cos(self.headings), np.sin(self.headings)])
        self.positions = (self.positions + SPEEDS[:, None] * directions) % 200
        self.batteries = np.maximum(self.batteries - 1, 0)
        for prey in RED + GREEN:
            if self.distance(prey) <= 10:
                self.batteries[0 if prey in RED else 1] = 300
                if self.respawn:
                    self.positions[prey] = self.rng.uniform(0, 200, 2)

    def predator_turn(self) -> float:
        """The predator's turn in radians, positive to the left, in each of the four conditions."""
        red, green = self.nearest(RED), self.nearest(GREEN)
        if self.condition == 1:
            return self.rng.uniform(-np.pi / 8, np.pi / 8)
        if self.condition == 2:
            return self.bearing(red if self.retarget else self.first_red)
        if self.condition == 3:
            return self.bearing(red if self.batteries[0] < self.batteries[1] else green)
        sensors = np.hstack([self.sensor_pair(red), self.sensor_pair(green), self.batteries / 300])
        sensors = 6 * sensors - 3  # Like the genes, they are scaled to run from -3 to 3.
        inputs = sigmoid(sensors) if self.logistic_inputs else sensors
        b1, b2, w1, w2 = np.split(6 * np.asarray(self.genes) - 3, [3, 5, 23])  # biases, weights
        left, right = 5 * sigmoid(w2.reshape(2, 3) @ sigmoid(w1.reshape(3, 6) @ inputs + b1) + b2)
        return float(right - left) / 5  # The wheels are 5 apart.

    def sensor_pair(self, prey: int) -> Floats:
        """The left and right sensors' responses to a prey, from 0 to 1."""
        bearing, nearness = self.bearing(prey), max(0, 1 - self.distance(prey) / np.hypot(100, 100))
        if abs(bearing) > np.pi / 2:
            return np.zeros(2)
        increase = 0.5 * abs(bearing) / (np.pi / 2) * np.array([bearing > 0, bearing < 0])
        return np.asarray(nearness * (2 * increase if self.one_sided else (1 + increase) / 1.5))

    def nearest(self, colour: list[int]) -> int:
        """The nearest of the `RED` or of the `GREEN` prey."""
        return min(colour, key=self.distance)

    def distance(self, prey: int) -> float:
        """How far a prey is from the predator."""
        return float(np.hypot(*self._offset(prey)))

    def bearing(self, prey: int) -> float:
        """The turn, from -π to π, that would point the predator at a prey."""
        dx, dy = self._offset(prey)
        return float((np.arctan2(dy, dx) - self.headings[0] + np.pi) % (2 * np.pi) - np.pi)

    def _offset(self, prey: int) -> Floats:
        offset = self.positions[prey] - self.positions[0]
        return np.asarray((offset + 100) % 200 - 100 if self.wrap_distances else offset)


def sigmoid(x: Floats) -> Floats:
    """A neuron's output, from 0 to 1, for an input from -10 to 10."""
    return 1 / (1 + np.exp(-np.clip(x, -10, 10)))
