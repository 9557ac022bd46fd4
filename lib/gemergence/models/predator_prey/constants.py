"""The model's constants, and the values that they may take."""

import math
from typing import Any, NamedTuple

from gemergence.arguments import number, one_of, whole_number


class Constants(NamedTuple):
    """Distances are in the paper's units u, times in steps and angles in radians."""

    size: float = 200.0
    prey_per_colour: int = 3
    prey_speed: float = 3.0
    predator_speed: float = 4.0
    prey_turn: float = math.pi / 8  # the largest random turn
    predator_turn: float = math.pi / 8  # the same, in condition 1
    turn_limit: float = math.pi  # the largest turn towards a target, in conditions 2 and 3
    reach: float = 10.0  # a prey this near is caught
    battery: float = 300.0  # the level of a full battery
    drain: float = 1.0
    respawn: bool = False  # a caught prey jumps to a random place
    retarget: bool = False  # condition 2 chooses the nearest red prey afresh at every step
    wrap_distances: bool = True  # the predator sees and catches across the world's edges

    # The network of condition 4.
    hidden_neurons: int = 3
    field_of_view: float = math.pi / 2  # to either side
    sensor_range: float = math.sqrt(0.5)  # as a share of `size`: the greatest distance on a torus
    sensor_scale: float = 3.0  # sensors send values within plus or minus this
    weight_scale: float = 3.0  # and so for weights and biases
    input_limit: float = 10.0  # a neuron's input is clipped to plus or minus this
    wheel_speed: float = 5.0
    diameter: float = 5.0


_DIVISORS = ("size", "battery", "field_of_view", "sensor_range", "diameter")
_ANGLES = ("prey_turn", "predator_turn", "turn_limit", "field_of_view")
_MAX_COUNT = 1000


def checked(changes: dict[str, Any]) -> Constants:
    """The constants with `changes` made. Each keeps its type, so kernels are compiled once."""
    constants = Constants(**{name: _checked(name, value) for name, value in changes.items()})
    if max(constants.prey_speed, constants.predator_speed) > constants.size:
        raise ValueError("prey_speed and predator_speed must be no greater than size.")
    if constants.wheel_speed / constants.diameter > math.pi:
        raise ValueError("wheel_speed / diameter is the network's largest turn: at most pi.")
    return constants


def _checked(name: str, value: Any) -> Any:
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
