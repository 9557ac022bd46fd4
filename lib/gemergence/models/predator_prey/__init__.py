"""A predator with two batteries hunts red and green prey on a torus (Seth, §3.2 and Appendix).

The predator steers by one of four conditions:

1. at random;
2. towards the red prey that was nearest at the start;
3. towards the nearest prey of the colour whose battery is lower;
4. by a neural network, which `evolve` finds.

`gemergence.reference.predator` defines a step in plain NumPy. This package is its fast form.
"""

from gemergence.models.predator_prey.constants import Constants
from gemergence.models.predator_prey.evolution import Evolution, evolve
from gemergence.models.predator_prey.network import READINGS, Controller
from gemergence.models.predator_prey.simulation import Trial, fitness, simulate

__all__ = [
    "READINGS",
    "Constants",
    "Controller",
    "Evolution",
    "Trial",
    "evolve",
    "fitness",
    "simulate",
]
