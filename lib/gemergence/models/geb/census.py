"""Tables of the population and of its agents."""

import numpy as np
import pandas as pd

from gemergence.models.geb.behaviour import ADULT_AGE, BEHAVIOURS, classify
from gemergence.models.geb.parameters import ACTIONS, CELL, KILL, REPRODUCE
from gemergence.models.geb.snapshots import living
from gemergence.models.geb.state import State

ROW = np.dtype(
    [
        ("step", "<i8"),
        ("population", "<i8"),
        ("reproducing", "<i8"),  # tried to reproduce but not to kill, in its last update
        ("killing", "<i8"),
        ("births", "<i8"),  # this and the next two are running totals
        ("kills", "<i8"),
        ("updates", "<i8"),
        ("genotype_length", "<f8"),  # this and the next are means
        ("nodes", "<f8"),
        ("adults", "<i8"),
        *((name, "<i8") for name in BEHAVIOURS),  # counted among the adults
        ("truncated", "<i8"),  # running total of rules with a character too long to store
        ("extinct", "?"),
    ]
)
# What a recording keeps of each agent at each step
SIGHTING = np.dtype(
    [
        ("id", np.int64),
        ("born", np.int64),
        ("x", np.int32),
        ("y", np.int32),
        ("heading", np.int16),
        ("actions", np.int16, len(ACTIONS) + 1),
    ]
)


def is_extinct(state: State) -> bool:
    """Whether fewer than two are left to breed. The last agent stays, since none can kill it."""
    return bool(state.constants["breeding"][0] and state.clock["population"][0] < 2)


def count(state: State) -> tuple:
    """The world's statistics now, in the order of ROW."""
    clock, agents = state.clock[0], state.agents.take(living(state))
    strong = agents["actions"][:, : len(ACTIONS)] > state.constants["action_threshold"][0]
    adult = agents["born"] <= clock["step"] - ADULT_AGE
    population = len(agents)
    return (
        clock["step"],
        population,
        np.count_nonzero(strong[:, REPRODUCE] > strong[:, KILL]),
        np.count_nonzero(strong[:, KILL]),
        clock["births"],
        clock["kills"],
        clock["updates"],
        agents["length"].sum() / max(population, 1),
        agents["nodes"].sum() / max(population, 1),
        np.count_nonzero(adult),
        *np.bincount(classify(strong)[adult], minlength=len(BEHAVIOURS)),
        clock["truncated"],
        is_extinct(state),
    )


def sightings(agents: np.ndarray) -> np.ndarray:
    """The agents' records, cut down to the fields of SIGHTING."""
    return agents[list(SIGHTING.names or ())].astype(SIGHTING)


def sighting_table(seen: np.ndarray, steps: np.ndarray | int, threshold: int) -> pd.DataFrame:
    """A table, in cells and steps, of agents that were ``seen`` at ``steps``."""
    actions = seen["actions"][:, : len(ACTIONS)]
    return pd.DataFrame(
        {
            "id": seen["id"],
            "age": steps - seen["born"],
            "x": seen["x"] / CELL,
            "y": seen["y"] / CELL,
            "heading": seen["heading"],
            **dict(zip(ACTIONS, actions.T, strict=True)),
            "behaviour": pd.Categorical.from_codes(classify(actions > threshold), BEHAVIOURS),
        }
    )
