"""Geb: Channon and Damper's world of neural agents that evolve by natural selection alone.

Start from `World`. To read the model's rules, start from `gemergence.reference.geb`, which has them
in plain Python, and then `engine.py`, the compiled main loop.

Examples
--------
>>> from gemergence.models import geb
>>> world = geb.World(seed=0)
>>> world.run(300)["step"].tolist()
[100, 200, 300]
"""

from gemergence.models.geb.anatomy import Agent, Network, Rule, decode, develop
from gemergence.models.geb.ancestry import Ancestry
from gemergence.models.geb.behaviour import ADULT_AGE, BEHAVIOURS
from gemergence.models.geb.checkpoint import CheckpointError
from gemergence.models.geb.genepool import GenePool
from gemergence.models.geb.parameters import ACTIONS, READINGS, Parameters
from gemergence.models.geb.world import ExtinctionWarning, World

__all__ = [
    "ACTIONS",
    "ADULT_AGE",
    "BEHAVIOURS",
    "READINGS",
    "Agent",
    "Ancestry",
    "CheckpointError",
    "ExtinctionWarning",
    "GenePool",
    "Network",
    "Parameters",
    "Rule",
    "World",
    "decode",
    "develop",
]
