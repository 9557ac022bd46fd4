"""The papers' equations and rules in plain NumPy: the definitions that the fast code must match.

Read these to learn what is computed. The tests hold the fast code equal to them.
"""

from gemergence.reference import boids, geb, predator
from gemergence.reference.equations import emergence, granger

__all__ = ["boids", "emergence", "geb", "granger", "predator"]
