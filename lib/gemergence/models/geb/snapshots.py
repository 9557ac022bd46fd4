"""Snapshots of a world: made for its founders, taken from its arrays, and put back into them."""

from typing import NamedTuple

import numpy as np

from gemergence.models.geb import engine, lives
from gemergence.models.geb.genepool import GenePool
from gemergence.models.geb.parameters import CELL, Parameters
from gemergence.models.geb.randomness import first_random_state
from gemergence.models.geb.state import (
    AGENT,
    COUNTERS,
    LIFE,
    NO_PARENT,
    NOBODY,
    State,
    doubled,
    empty_state,
    search_scratch,
)


class Snapshot(NamedTuple):
    """All that decides a world's future.

    Rules and networks follow from genotypes and ages, so they are left out.
    """

    clock: dict[str, int]
    agents: np.ndarray
    genes: GenePool
    outputs: np.ndarray  # [agent, node]
    lives: np.ndarray = np.zeros(0, LIFE)  # the ancestry, if it is being kept
    most_lives: int = 0  # the number of rows that it may grow to


def founders(
    genes: GenePool, positions: np.ndarray, headings: np.ndarray, parameters: Parameters, seed: int
) -> Snapshot:
    """Newborns at step 0, numbered in the order given."""
    agents = np.zeros(len(genes), AGENT)
    agents["id"] = np.arange(len(genes))
    agents["actor"] = agents["mate"] = NO_PARENT
    agents["x"], agents["y"] = positions.T
    agents["heading"] = headings
    clock = dict.fromkeys(COUNTERS, 0)
    clock |= {"random": int(first_random_state(seed)), "next_id": len(genes)}
    return Snapshot(clock, agents, genes, np.zeros((len(genes), parameters.max_nodes), np.int16))


def living(state: State) -> np.ndarray:
    """The slots of the living, oldest first."""
    slots = state.grid[state.grid != NOBODY]
    return slots[state.agents["id"][slots].argsort()]


def gene_pool(state: State, slots: np.ndarray) -> GenePool:
    return GenePool.from_words(state.genotypes[slots], state.agents["length"][slots])


def capture(state: State) -> Snapshot:
    """A snapshot of a world that is between two steps."""
    slots = living(state)
    agents, outputs = state.agents[slots], state.nodes["output"][slots].astype(np.int16)
    outputs[np.arange(outputs.shape[1]) >= agents["nodes"][:, None]] = 0
    clock = {name: int(state.clock[name][0]) for name in ("random", *COUNTERS)}
    remembered = state.lives[: state.clock["lives"][0]]
    return Snapshot(clock, agents, gene_pool(state, slots), outputs, remembered, len(state.lives))


def restore(snapshot: Snapshot, parameters: Parameters) -> State:
    """The inverse of `capture`."""
    clock, agents, genes, outputs, remembered, most_lives = snapshot
    longest = int(genes.lengths.max(initial=0))
    state = empty_state(parameters, longest)
    for name, value in (clock | {"population": len(agents), "longest": longest}).items():
        state.clock[name] = value
    slots = state.slots[: len(agents)]
    state.agents[slots] = agents
    state.agents["alive"][slots] = True
    state.agents["length"][slots] = genes.lengths
    state.genotypes[slots] = genes.words
    state.grid[agents["y"] // CELL, agents["x"] // CELL] = slots
    while (status := engine.regrow(state)) != engine.DONE:
        state = with_room(state, status)
    state.agents["vetoes"][slots] = agents["vetoes"]
    state.nodes["output"][slots] = outputs
    engine.summarise_all_outputs(state)
    return lives.holding(state, remembered, most_lives)


def with_room(state: State, status: int) -> State:
    """The same world, with room in the storage that ran out."""
    if status == engine.LIVES_FULL:
        return lives.holding(state, lives.pruned(state.lives), len(state.lives))
    if status == engine.RULES_FULL:
        return state._replace(rules=doubled(state.rules))
    genotypes = doubled(state.genotypes)
    return state._replace(genotypes=genotypes, search=search_scratch(genotypes.shape[1]))
