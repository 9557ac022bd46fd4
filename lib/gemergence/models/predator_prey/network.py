"""The neural controller of condition 4: sensors, one hidden layer and two wheels."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gemergence.arguments import one_of
from gemergence.jit import kernel
from gemergence.models.elementary import clip, logistic
from gemergence.models.predator_prey.constants import Constants

SENSORS = 6  # red left, red right, green left, green right, red battery, green battery
WHEELS = 2  # left, right


class Reading(NamedTuple):
    """One way to read the Appendix.

    A prey in view gives both sensors of its pair `base` times its nearness. The one on its side
    gets `gain` times nearness more at the edge of the view, falling to no more straight ahead.
    """

    base: float
    gain: float
    logistic_inputs: bool


READINGS = {
    "one-sided": Reading(base=0.0, gain=1.0, logistic_inputs=False),
    "relay": Reading(base=2 / 3, gain=1 / 3, logistic_inputs=False),
    "literal": Reading(base=2 / 3, gain=1 / 3, logistic_inputs=True),
}
DEFAULT_READING = "one-sided"


@dataclass(frozen=True, eq=False)
class Controller:
    """A genotype, with the reading and the constants under which it means what it does.

    The genes, each from 0 to 1, are the hidden neurons' biases, the wheels' biases, and then the
    weights, grouped by receiving neuron.
    """

    genes: np.ndarray
    reading: str = DEFAULT_READING
    constants: Constants = Constants()  # noqa: RUF009  (a named tuple can't be changed)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.genes, dtype=dtype, copy=copy)

    def __len__(self) -> int:
        return len(self.genes)


class Networks(NamedTuple):
    """Many networks side by side. The last axis of every array picks the network."""

    reading: Reading
    hidden_biases: np.ndarray
    wheel_biases: np.ndarray
    hidden_weights: np.ndarray  # [to, from, network]
    wheel_weights: np.ndarray
    sensors: np.ndarray  # this and the next two are the neurons' current activities
    hidden: np.ndarray
    wheels: np.ndarray


def gene_count(constants: Constants) -> int:
    return constants.hidden_neurons * (1 + SENSORS + WHEELS) + WHEELS


def decode(genotypes: np.ndarray, reading: str, constants: Constants) -> Networks:
    """The networks that a (network, gene) array encodes."""
    one_of("reading", reading, READINGS)
    count, hidden = len(genotypes), constants.hidden_neurons
    values = np.ascontiguousarray(constants.weight_scale * (2 * genotypes.T - 1))
    hidden_biases, wheel_biases, hidden_weights, wheel_weights = np.split(
        values, np.cumsum([hidden, WHEELS, hidden * SENSORS])
    )
    return Networks(
        READINGS[reading],
        hidden_biases,
        wheel_biases,
        hidden_weights.reshape(hidden, SENSORS, count),
        wheel_weights.reshape(WHEELS, hidden, count),
        sensors=np.zeros((SENSORS, count)),
        hidden=np.zeros((hidden, count)),
        wheels=np.zeros((WHEELS, count)),
    )


@kernel(error_model="numpy")
def steer(
    nets: Networks,
    distance: np.ndarray,
    bearing: np.ndarray,
    batteries: np.ndarray,
    c: Constants,
    turn: np.ndarray,
) -> None:
    """Set each predator's `turn` from its nearest prey and its batteries, all [colour, network]."""
    _sense(nets.reading, distance, bearing, batteries, c, nets.sensors)
    if nets.reading.logistic_inputs:
        _squash(nets.sensors, c.input_limit)
    _layer(nets.sensors, nets.hidden_weights, nets.hidden_biases, c.input_limit, nets.hidden)
    _layer(nets.hidden, nets.wheel_weights, nets.wheel_biases, c.input_limit, nets.wheels)
    wheels = nets.wheels
    for n in range(len(turn)):
        turn[n] = (wheels[1, n] - wheels[0, n]) * (c.wheel_speed / c.diameter)


@kernel(error_model="numpy")
def _sense(
    reading: Reading,
    distance: np.ndarray,
    bearing: np.ndarray,
    batteries: np.ndarray,
    c: Constants,
    sensors: np.ndarray,
) -> None:
    for colour in range(2):
        for n in range(sensors.shape[1]):
            leftward = bearing[colour, n] / c.field_of_view
            nearness = max(0.0, 1 - distance[colour, n] / (c.sensor_range * c.size))
            nearness *= abs(leftward) <= 1
            left = nearness * (reading.base + reading.gain * max(leftward, 0.0))
            right = nearness * (reading.base + reading.gain * max(-leftward, 0.0))
            sensors[2 * colour, n] = c.sensor_scale * (2 * left - 1)
            sensors[2 * colour + 1, n] = c.sensor_scale * (2 * right - 1)
        for n in range(sensors.shape[1]):
            sensors[4 + colour, n] = c.sensor_scale * (2 * batteries[colour, n] / c.battery - 1)


@kernel(error_model="numpy")
def _layer(
    inputs: np.ndarray, weights: np.ndarray, biases: np.ndarray, limit: float, outputs: np.ndarray
) -> None:
    for neuron in range(len(outputs)):
        for n in range(outputs.shape[1]):
            outputs[neuron, n] = biases[neuron, n]
        for source in range(len(inputs)):
            for n in range(outputs.shape[1]):
                outputs[neuron, n] += weights[neuron, source, n] * inputs[source, n]
    _squash(outputs, limit)


@kernel(error_model="numpy")
def _squash(activities: np.ndarray, limit: float) -> None:
    for neuron in range(len(activities)):
        for n in range(activities.shape[1]):
            activities[neuron, n] = logistic(clip(activities[neuron, n], limit))
