"""The model's constants, and the values that they may take."""

import math
from typing import NamedTuple

from gemergence.arguments import number, one_of, whole_number


class Constants(NamedTuple):
    """The model's constants. Distances are in the paper's unit u, and angles in radians.

    Attributes
    ----------
    size : float
        The side of the world.
    prey_per_colour : int
    prey_speed, predator_speed : float
        The distance moved in a step.
    prey_turn, predator_turn : float
        The largest random turn of a prey, and of the predator in condition 1.
    turn_limit : float
        The predator's largest turn towards its target, in conditions 2 and 3.
    reach : float
        A prey this near is caught, which refills the battery of its colour.
    battery, drain : float
        The level of a full battery, and how much it loses in a step.
    respawn : bool
        Whether a caught prey jumps to a random place.
    retarget : bool
        Whether condition 2 chooses the nearest red prey afresh at every step.
    wrap_distances : bool
        Whether the predator sees and catches across the world's edges.
    hidden_neurons : int
        This and the rest concern the network of condition 4.
    field_of_view : float
        How far to either side the sensors see.
    sensor_range : float
        The distance at which a sensor falls silent, as a share of `size`. The default is the
        greatest distance on a torus.
    sensor_scale, weight_scale, input_limit : float
        The largest magnitude of a sensor's value, of a weight or bias, and of a neuron's input.
    wheel_speed, diameter : float
        A wheel's top speed, and the distance between the wheels. Their ratio is the largest turn.

    Examples
    --------
    >>> from gemergence.models import predator_prey
    >>> predator_prey.simulate(condition=1, steps=5, reach=20).constants.reach
    20.0
    """

    size: float = 200.0
    prey_per_colour: int = 3
    prey_speed: float = 3.0
    predator_speed: float = 4.0
    prey_turn: float = math.pi / 8
    predator_turn: float = math.pi / 8
    turn_limit: float = math.pi
    reach: float = 10.0
    battery: float = 300.0
    drain: float = 1.0
    respawn: bool = False
    retarget: bool = False
    wrap_distances: bool = True
    hidden_neurons: int = 3
    field_of_view: float = math.pi / 2
    sensor_range: float = math.sqrt(0.5)
    sensor_scale: float = 3.0
    weight_scale: float = 3.0
    input_limit: float = 10.0
    wheel_speed: float = 5.0
    diameter: float = 5.0

    @property
    def agents(self) -> int:
        """How many agents there are: the predator, and the prey of both colours."""
        return 1 + 2 * self.prey_per_colour


_DIVISORS = ("size", "battery", "field_of_view", "sensor_range", "diameter")
_ANGLES = ("prey_turn", "predator_turn", "turn_limit", "field_of_view")
_MAX_COUNT = 1000


def checked(changes: dict[str, float]) -> Constants:
    """The constants after `changes`. Each keeps its type, or numba would compile again."""
    valid = {name: _checked(name, value) for name, value in changes.items()}
    constants = Constants._make((Constants._field_defaults | valid).values())
    if max(constants.prey_speed, constants.predator_speed) > constants.size:
        raise ValueError("prey_speed and predator_speed must be no greater than size.")
    if constants.wheel_speed / constants.diameter > math.pi:
        raise ValueError("wheel_speed / diameter is the network's largest turn: at most pi.")
    return constants


def _checked(name: str, value: float) -> float:
    if name not in Constants._fields:
        raise TypeError(f"Unknown constant {name!r}. Choose from {', '.join(Constants._fields)}.")
    default = Constants._field_defaults[name]
    if isinstance(default, bool):
        one_of(name, value, (False, True))
        return bool(value)
    if isinstance(default, int):
        return whole_number(name, value, high=_MAX_COUNT)
    value = number(name, value, 0, math.pi if name in _ANGLES else math.inf)
    if value == 0 and name in _DIVISORS:
        raise ValueError(f"{name} must be above 0.")
    return value
