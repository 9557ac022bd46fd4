"""The arrays that hold a world. They are made here, so that the kernels allocate nothing."""

from dataclasses import asdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from gemergence.models.geb.bits import words_for
from gemergence.models.geb.characters import (
    LONGEST_CHARACTER,
    TAG_BITS,
    character_text,
    to_character,
)
from gemergence.models.geb.parameters import ACTIONS, ONE, Parameters

NOBODY = 0  # the slot that empty cells point to: never alive, and always silent
NO_RULE = -1
NO_PARENT = -1
ALIVE = -1  # in place of the step of an agent's death
NO_ACTION = len(ACTIONS)


def _record(**fields: DTypeLike) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


AGENT = _record(
    tags_sent=np.int64,  # a bit for each tag that one of its active outputs starts with
    active=np.int64,  # a bit for each output node that is above zero
    x=np.int32,
    y=np.int32,
    heading=np.int16,
    nodes=np.uint8,  # how many it has; they are in the order outputs, hidden, inputs
    outputs=np.uint8,  # how many of them are outputs
    first_input=np.uint8,  # the index of its first input node
    alive=np.bool_,
    developing=np.bool_,
    decoded=np.bool_,  # whether its rules have been read from its genotype
    vetoes=np.int64,  # a bit for each node whose veto is on
    muted=np.int64,  # a bit for each output node that other agents can't sense
    born=np.int64,
    actions=(np.int16, len(ACTIONS) + 1),  # each action's last value, then NO_ACTION's
    length=np.int32,  # of its genotype
    id=np.int64,
    actor=np.int64,  # the id of the parent that acted
    mate=np.int64,  # the id of the parent that stood in front
)
NODE = _record(
    character=np.int64,
    excitatory=np.int64,  # a bit for each node that excites it
    inhibitory=np.int64,  # a bit for each node that inhibits it
    sensed=np.int32,
    rule=np.int32,  # the index of the rule that will rewrite it
    output=np.int32,
    tag=np.uint8,  # of what an output node sends, or an input node listens for
)
# A neighbour that an agent can hear, and how loudly
HEARD = _record(slot=np.uint32, weight=np.int32)
RULE = _record(
    predecessor=np.int64,
    replacement=np.int64,
    new=np.int64,
    chooser=np.int64,  # the last character for which this was the best rule
    offset=np.int32,  # of its opening 11
    end=np.int32,
    replacement_rule=np.int32,  # the index of the rule that will rewrite each successor
    new_rule=np.int32,
    links=np.uint8,  # b1 is the lowest bit
    visited=np.bool_,  # whether its successors' rules have been looked for
)
# What the ancestry remembers of one agent. Checkpoints hold these as they are.
LIFE = np.dtype(
    [
        ("id", "<i8"),
        ("actor", "<i8"),
        ("mate", "<i8"),
        ("ancestor", "<i8"),  # the nearest that is remembered, in the line of its main parents
        ("generation", "<i8"),  # how many of that line have been born since the record began
        ("born", "<i8"),
        ("died", "<i8"),
        ("length", "<i4"),  # of its genotype
        ("from_actor", "<i4"),  # how many of those bits came from the parent that acted
        ("replaced_mate", "?"),
        ("strong", "u1"),  # a bit for each action above the threshold, in its last update
        ("actor_strong", "u1"),  # the same for the parent that acted, as it bred
    ]
)
COUNTERS = ("step", "births", "kills", "updates", "truncated", "next_id")
# The world's step and running totals, and the state of its random numbers
CLOCK = _record(
    random=np.uint64,
    **dict.fromkeys(COUNTERS, np.int64),
    population=np.int64,
    lives=np.int64,  # how many rows of the ancestry are filled
    longest=np.int64,  # no genotype is longer
    turn=np.int64,  # how many in this step's queue have had their turn
    queued=np.int64,  # how many are in the queue
)
_NUMBERS = [name for name, value in asdict(Parameters()).items() if isinstance(value, int)]
CONSTANTS = _record(
    **dict.fromkeys(_NUMBERS, np.int64),
    axiom=(np.int64, 3),
    action_of_tag=(np.uint8, 2 << TAG_BITS),
    saturation=np.int64,  # more excitation than this changes neither of a node's outputs
)


class State(NamedTuple):
    """An agent lives in a *slot*: one row of `agents`, `nodes`, `genotypes` and `rules`."""

    constants: np.ndarray  # one record
    clock: np.ndarray  # one record
    agents: np.ndarray
    nodes: np.ndarray
    genotypes: np.ndarray
    rules: np.ndarray
    grid: np.ndarray  # [row, column] -> slot
    slots: np.ndarray  # From index `population` up, this is a stack of the free slots.
    queue: np.ndarray  # the order of turns in this step
    neighbourhoods: np.ndarray  # [row, column] -> the cells in range, nearest first
    lives: np.ndarray  # the ancestry, in order of id; it has no rows unless it is being kept
    # Working space for decoding, sensing and the neurons. Nothing in it outlasts a turn.
    search: np.ndarray
    nearby: np.ndarray
    heard: np.ndarray
    answers: np.ndarray
    sums: np.ndarray


def constants_record(parameters: Parameters) -> np.ndarray:
    """The parameters in the form that the kernels read."""
    record = np.zeros(1, CONSTANTS)
    for name in _NUMBERS:
        record[name] = getattr(parameters, name)
    record["axiom"] = [to_character(text) for text in parameters.axiom]
    record["action_of_tag"] = _actions_of_tags(parameters.action_characters)
    full_output = parameters.noise + ONE * ONE // parameters.slope
    record["saturation"] = max(full_output, parameters.veto_threshold)
    return record


@lru_cache(maxsize=8)
def _actions_of_tags(prefixes: tuple[str, ...]) -> list[int]:
    return [_action(character_text(tag), prefixes) for tag in range(2 << TAG_BITS)]


def _action(character: str, prefixes: tuple[str, ...]) -> int:
    matching = (action for action, prefix in enumerate(prefixes) if character.startswith(prefix))
    return next(matching, NO_ACTION)


def search_scratch(words: int) -> np.ndarray:
    """The decoder's working space, for genotypes stored in this many words."""
    # The compiler uses vector instructions only if the rows lie at least 32 words apart.
    return np.zeros((LONGEST_CHARACTER + 1, max(words, 32)), np.int64)


def empty_state(parameters: Parameters, longest: int) -> State:
    """A world with nobody in it, and room for genotypes of ``longest`` bits."""
    cells = parameters.size**2
    slots = cells + 2  # The extra two are NOBODY's, and a child's before it replaces its parent.
    words = words_for(longest)
    neighbourhoods = _neighbourhoods(parameters.radius, parameters.size)
    return State(
        constants=constants_record(parameters),
        clock=np.zeros(1, CLOCK),
        agents=np.zeros(slots, AGENT),
        nodes=np.zeros((slots, parameters.max_nodes), NODE),
        genotypes=np.zeros((slots, words), np.int64),
        rules=np.zeros((slots, 8), RULE),
        grid=np.zeros((parameters.size, parameters.size), np.uint32),
        slots=np.arange(1, slots, dtype=np.uint32),
        queue=np.zeros(cells + 1, np.uint32),
        neighbourhoods=neighbourhoods,
        lives=np.zeros(0, LIFE),
        search=search_scratch(words),
        nearby=np.zeros(neighbourhoods.shape[2], np.uint32),
        heard=np.zeros((2, neighbourhoods.shape[2]), HEARD),
        answers=np.zeros(64, np.int32),
        sums=np.zeros(((parameters.max_nodes + 3) // 4, 16), np.int32),
    )


def doubled(table: np.ndarray) -> np.ndarray:
    """A copy with twice the columns."""
    wider = np.zeros((len(table), 2 * table.shape[1]), table.dtype)
    wider[:, : table.shape[1]] = table
    return wider


def _neighbourhoods(radius: int, size: int) -> np.ndarray:
    """For each (row, column), the flat indices of the other cells in range, nearest first."""
    span = range(-radius, radius + 1)
    offsets = sorted(((x, y) for x in span for y in span), key=lambda at: np.hypot(*at))
    # In a small world, two offsets can lead round the torus to the same cell.
    distinct = list(dict.fromkeys((x % size, y % size) for x, y in offsets))
    across, down = np.array(distinct[1:], np.uint32).reshape(-1, 2).T
    line = np.arange(size, dtype=np.uint32)[:, None]
    return np.ascontiguousarray((line[:, None] + down) % size * size + (line + across) % size)
