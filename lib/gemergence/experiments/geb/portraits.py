"""How one neuron responds to its input, and one agent to its neighbours."""

from collections.abc import Mapping
from dataclasses import asdict
from itertools import product

import pandas as pd

from gemergence.experiments.geb import arenas, rebels
from gemergence.models import geb
from gemergence.reference.geb import Network, update_neurons
from gemergence.reference.geb.neuron import ONE

STEPS = 200
# Which way the spinners lie along x, from an agent that faces up
SIDES = {"alone": 0, "spinners on its left": -1, "spinners on its right": 1}


def neuron_response() -> pd.DataFrame:
    """A neuron's `veto` and `output` at each `excitation`, and the output's range under noise."""
    loudest, rows = geb.Parameters().noise - 1, []
    for excitation in range(0, 3 * ONE, 20):
        row = {"excitation": excitation / ONE}
        for name, noise in {"output": 0, "lowest": -loudest, "highest": loudest}.items():
            network = Network()
            neuron = network.nodes[-1]  # the input node, which no other feeds
            neuron.sensed = excitation
            update_neurons(network, [noise] * len(network.nodes))
            row |= {name: neuron.output / ONE, "veto": int(neuron.veto)}
        rows.append(row)
    return pd.DataFrame(rows)


def responses(genotypes: Mapping[str, str], parameters: geb.Parameters, seed: int) -> pd.DataFrame:
    """Each named agent's mean drive to each action, from 0 to 1, while it is held facing one way.

    Two copies of the one called "spinner" stand in line beside it, as in the search for rebels.
    """
    constants = asdict(parameters) | {"size": 10, "max_speed": 0, "max_turn": 0}
    constants = {name: value for name, value in constants.items() if name not in arenas.EVOLUTION}
    means = {}
    for (name, genotype), (company, side) in product(genotypes.items(), SIDES.items()):
        distances = rebels.TARGET_DISTANCES if side else ()
        agents = [genotype] + [genotypes["spinner"]] * len(distances)
        places = [(5.5 + side * distance, 5.5) for distance in (0, *distances)]
        world = geb.World.arena(agents, places, [0] * len(agents), seed, "paper", **constants)
        world.run(arenas.SETTLE, progress=False)
        means[name, company] = world.record(STEPS, ids=[0])[list(geb.ACTIONS)].mean() / ONE
    return pd.concat(means, names=["agent", "company", "action"]).rename("drive").reset_index()
