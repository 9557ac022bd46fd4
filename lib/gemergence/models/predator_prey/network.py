"""The neural controller of condition 4: sensors, one hidden layer and two wheels."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from gemergence.arguments import one_of
from gemergence.arrays import Floats
from gemergence.jit import kernel
from gemergence.models.elementary import clip, logistic
from gemergence.models.predator_prey.constants import Constants

SENSORS = 6  # red left, red right, green left, green right, red battery, green battery
WHEELS = 2  # left, right


class Reading(NamedTuple):
    """One way to read the Appendix.

    A sensor's response to a prey in view is nearness × (base + gain × side). Side runs from 0 for
    a prey straight ahead to 1 at the edge of the view, and is 0 for the sensor on the other side.

    Attributes
    ----------
    base, gain : float
    logistic_inputs : bool
        Whether the input neurons apply the sigmoid, or just pass their sensors' values on.
    """

    base: float
    gain: float
    logistic_inputs: bool


READINGS = {
    "one-sided": Reading(base=0.0, gain=1.0, logistic_inputs=False),
    "one-sided-logistic": Reading(base=0.0, gain=1.0, logistic_inputs=True),
    "relay": Reading(base=2 / 3, gain=1 / 3, logistic_inputs=False),
    "literal": Reading(base=2 / 3, gain=1 / 3, logistic_inputs=True),
}
DEFAULT_READING = "one-sided"


@dataclass(frozen=True, eq=False)
class Controller:
    """A network's genes, with the reading and the constants that it evolved under.

    Attributes
    ----------
    genes : ndarray
        Each is from 0 to 1. They are the hidden neurons' biases, the wheels' biases, and then the
        weights, grouped by receiving neuron.
    reading : str
        A key of `READINGS`.
    constants : Constants

    Examples
    --------
    >>> from gemergence.models import predator_prey
    >>> controller = predator_prey.evolve(generations=2, reading="literal").best
    >>> len(controller.genes), controller.reading
    (29, 'literal')
    """

    genes: Floats
    reading: str = DEFAULT_READING
    constants: Constants = Constants()  # noqa: RUF009  (a named tuple can't be changed)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Floats:
        return np.array(self.genes, dtype=dtype, copy=copy)

    def __len__(self) -> int:
        return len(self.genes)


class Networks(NamedTuple):
    """Many networks side by side. The last axis of every array picks the network."""

    reading: Reading
    hidden_biases: Floats
    wheel_biases: Floats
    hidden_weights: Floats  # [to, from, network]
    wheel_weights: Floats
    # The neurons' current activities, as [neuron, network].
    sensors: Floats
    hidden: Floats
    wheels: Floats


def gene_count(constants: Constants) -> int:
    """How many biases and weights a network has."""
    return constants.hidden_neurons * (1 + SENSORS + WHEELS) + WHEELS


def decode(genotypes: Floats, reading: str, constants: Constants) -> Networks:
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
    distance: Floats,
    bearing: Floats,
    batteries: Floats,
    c: Constants,
    turn: Floats,
) -> None:
    """Write each network's decision into `turn`.

    `distance` and `bearing` are those of the nearest prey. Like `batteries`, they are indexed by
    [colour, network].
    """
    _sense(nets.reading, distance, bearing, batteries, c, nets.sensors)
    if nets.reading.logistic_inputs:
        _apply_sigmoid(nets.sensors, c.input_limit)
    _layer(nets.sensors, nets.hidden_weights, nets.hidden_biases, c.input_limit, nets.hidden)
    _layer(nets.hidden, nets.wheel_weights, nets.wheel_biases, c.input_limit, nets.wheels)
    wheels = nets.wheels
    for n in range(len(turn)):
        turn[n] = (wheels[1, n] - wheels[0, n]) * (c.wheel_speed / c.diameter)


@kernel(error_model="numpy")
def _sense(
    reading: Reading,
    distance: Floats,
    bearing: Floats,
    batteries: Floats,
    c: Constants,
    sensors: Floats,
) -> None:
    for colour in range(2):
        for n in range(sensors.shape[1]):
            leftward = bearing[colour, n] / c.field_of_view
            nearness = max(0.0, 1 - distance[colour, n] / (c.sensor_range * c.size))
            nearness *= abs(leftward) <= 1  # A prey out of view counts for nothing.
            left = nearness * (reading.base + reading.gain * max(leftward, 0.0))
            right = nearness * (reading.base + reading.gain * max(-leftward, 0.0))
            sensors[2 * colour, n] = c.sensor_scale * (2 * left - 1)
            sensors[2 * colour + 1, n] = c.sensor_scale * (2 * right - 1)
        for n in range(sensors.shape[1]):
            sensors[4 + colour, n] = c.sensor_scale * (2 * batteries[colour, n] / c.battery - 1)


@kernel(error_model="numpy")
def _layer(inputs: Floats, weights: Floats, biases: Floats, limit: float, outputs: Floats) -> None:
    for neuron in range(len(outputs)):
        for n in range(outputs.shape[1]):
            outputs[neuron, n] = biases[neuron, n]
        for source in range(len(inputs)):
            for n in range(outputs.shape[1]):
                outputs[neuron, n] += weights[neuron, source, n] * inputs[source, n]
    _apply_sigmoid(outputs, limit)


@kernel(error_model="numpy")
def _apply_sigmoid(activities: Floats, limit: float) -> None:
    for neuron in range(len(activities)):
        for n in range(activities.shape[1]):
            activities[neuron, n] = logistic(clip(activities[neuron, n], limit))
