"""Keeping the ancestry: a table of lives that never outgrows its limit.

`ancestry.py` says what is remembered, and has the questions that a user can ask of it.
"""

import numpy as np

from gemergence.arguments import whole_number
from gemergence.models.geb.compiling import Record, compiled, inlined
from gemergence.models.geb.parameters import ACTIONS, Parameters
from gemergence.models.geb.state import ALIVE, LIFE, NO_ACTION, NO_PARENT, State

USUAL_LIMIT = 100_000
LARGEST_LIMIT = 10**8
# Pruning keeps up to three quarters of the table, and besides that the living and the forks in
# their tree: at most two rows for each cell. With this many rows to a cell, an eighth is freed.
ROWS_PER_CELL = 16


def checked_limit(limit: int | None, parameters: Parameters) -> int:
    """The number of rows to use, given the number that the caller asked for, if any."""
    least = ROWS_PER_CELL * parameters.size**2
    if limit is None:
        return max(USUAL_LIMIT, least)
    return whole_number("limit", limit, least, LARGEST_LIMIT)


def roots(agents: np.ndarray) -> np.ndarray:
    """Rows for the agents that are alive when the record begins."""
    lives = np.zeros(len(agents), LIFE)
    for name in ("id", "actor", "mate", "born", "length"):
        lives[name] = agents[name]
    lives["ancestor"], lives["died"] = NO_PARENT, ALIVE
    return lives


def holding(state: State, lives: np.ndarray, limit: int) -> State:
    """The same world, with these lives at the head of a table of ``limit`` rows."""
    table, clock = np.zeros(limit, LIFE), state.clock.copy()
    table[: len(lives)], clock["lives"] = lives, len(lives)
    return state._replace(lives=table, clock=clock)


def up_to_date(state: State) -> np.ndarray:
    """A copy of the filled rows, with the last actions of the living written in."""
    lives = state.lives[: state.clock["lives"][0]].copy()
    agents = state.agents[state.agents["alive"]]
    strong = agents["actions"][:, :NO_ACTION] > state.constants["action_threshold"][0]
    lives["strong"][lives["id"].searchsorted(agents["id"])] = strong @ (1 << np.arange(NO_ACTION))
    return lives


def is_whole(lives: np.ndarray, living_ids: np.ndarray, next_id: int, cells: int) -> bool:
    """Whether rows read from a file are in order, and hold the living and every ancestor named."""
    ids, children = lives["id"], lives[lives["ancestor"] != NO_PARENT]
    return bool(
        (np.diff(ids, append=next_id) > 0).all()
        and np.array_equal(ids[lives["died"] == ALIVE], np.sort(living_ids))
        and np.isin(children["ancestor"], ids).all()
        and (children["ancestor"] < children["id"]).all()
        and np.count_nonzero(lives["generation"] <= 0) <= cells
        and np.maximum(lives["strong"], lives["actor_strong"]).max(initial=0) < 1 << len(ACTIONS)
    )


@compiled
def note_birth(state: State, slot: int, actor_slot: int, from_actor: int, replaced: bool) -> None:
    """Add a row for the child in ``slot``. Its *main parent* is the one that gave it more bits."""
    clock, child = state.clock[0], state.agents[slot]
    life = state.lives[clock.lives]
    life.id, life.actor, life.mate = child.id, child.actor, child.mate
    life.born, life.died = child.born, ALIVE
    life.length, life.from_actor, life.replaced_mate = child.length, from_actor, replaced
    life.actor_strong = _strong_actions(state, actor_slot)
    life.ancestor = child.actor if 2 * from_actor >= child.length else child.mate
    life.generation = _life_of(state, life.ancestor).generation + 1
    clock.lives += 1


@compiled
def note_death(state: State, slot: int) -> None:
    life = _life_of(state, state.agents[slot].id)
    life.died, life.strong = state.clock[0].step, _strong_actions(state, slot)


@inlined
def _life_of(state: State, id: int) -> Record:
    return state.lives[np.searchsorted(state.lives["id"][: state.clock[0].lives], id)]


@inlined
def _strong_actions(state: State, slot: int) -> int:
    """A bit for each of an agent's actions that is above the threshold."""
    strong = 0
    for action in range(NO_ACTION):
        is_strong = state.agents[slot].actions[action] > state.constants[0].action_threshold
        strong |= is_strong << action
    return strong


def pruned(lives: np.ndarray) -> np.ndarray:
    """The rows of a full table that are worth keeping."""
    above, alive = ancestor_rows(lives), lives["died"] == ALIVE
    branches = branches_towards(above, alive)
    in_tree = alive | (branches > 0)
    spacing = 1  # Doubling it keeps a subset of the generations that earlier prunings kept.
    while (spaced := in_tree & (lives["generation"] % spacing == 0)).sum() > len(lives) // 4:
        spacing *= 2
    keep = alive | (branches > 1) | spaced
    keep[len(lives) // 2 :] = True
    _skip_forgotten(above, keep)
    kept = lives[keep]
    kept["ancestor"] = np.where(above == NO_PARENT, NO_PARENT, lives["id"][above])[keep]
    return kept


def ancestor_rows(lives: np.ndarray) -> np.ndarray:
    """The row of each agent's ancestor, or NO_PARENT."""
    rows = np.ascontiguousarray(lives["id"]).searchsorted(lives["ancestor"])
    return np.where(lives["ancestor"] == NO_PARENT, NO_PARENT, rows)


def branches_towards(above: np.ndarray, tips: np.ndarray) -> np.ndarray:
    """For each row, how many of the lines that leave it lead to one of the flagged ``tips``."""
    branches = np.zeros(len(above), np.int64)
    _count_branches(above, tips, branches)
    return branches


@compiled
def _count_branches(above: np.ndarray, tips: np.ndarray, branches: np.ndarray) -> None:
    for row in range(len(above) - 1, -1, -1):  # Children come after their ancestors.
        if (tips[row] or branches[row]) and above[row] != NO_PARENT:
            branches[above[row]] += 1


@compiled
def _skip_forgotten(above: np.ndarray, keep: np.ndarray) -> None:
    """Point each row at its nearest ancestor that is to be kept."""
    for row in range(len(above)):
        if above[row] != NO_PARENT and not keep[above[row]]:
            above[row] = above[above[row]]
