"""Boids on a torus (Seth 2010, section 4), and the centre of a flock.

To read the rule, start with `gemergence.reference.boids`. In this package, `flock` has the public
functions, `step` is what a rule of your own is handed, and the other modules are compiled kernels.
"""

from gemergence.models.boids.flock import READINGS, SIZE, Flock, centre_of, simulate
from gemergence.models.boids.step import Step

__all__ = ["READINGS", "SIZE", "Flock", "Step", "centre_of", "simulate"]
