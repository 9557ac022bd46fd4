"""The main loop: each agent in turn senses, develops, updates its neurons and acts."""

import numpy as np

from gemergence.models.geb.bits import SPARE_WORDS
from gemergence.models.geb.breeding import breed
from gemergence.models.geb.compiling import Record, compiled, inlined
from gemergence.models.geb.decoding import NO_ROOM
from gemergence.models.geb.development import develop, plant_axiom, read_genotype
from gemergence.models.geb.geometry import FORWARD, cell_ahead, shifted
from gemergence.models.geb.lives import note_birth, note_death
from gemergence.models.geb.neurons import sense, summarise_outputs, update_neurons
from gemergence.models.geb.parameters import (
    ANTICLOCKWISE,
    CELL,
    CLOCKWISE,
    KILL,
    MOVE,
    ONE,
    REPRODUCE,
)
from gemergence.models.geb.randomness import random_below
from gemergence.models.geb.state import NO_ACTION, NOBODY, State

# Why a kernel returned
DONE, PAUSED, GENOTYPES_FULL, RULES_FULL, LIVES_FULL = range(5)


@compiled
def advance(state: State, last_step: int, turns: int) -> int:
    """Run to ``last_step`` or to extinction, and return DONE.

    It can also stop early, between two agents' turns, and carries on from there when called again.
    It returns PAUSED after ``turns`` turns, since Python can't notice Ctrl-C while a kernel runs,
    and GENOTYPES_FULL, RULES_FULL or LIVES_FULL if it needs more storage.
    """
    constants, clock = state.constants[0], state.clock[0]
    room = 64 * (state.genotypes.shape[1] - SPARE_WORDS) - constants.cut_offset - 1
    while True:
        while clock.turn < clock.queued:
            slot = state.queue[clock.turn]
            agent = state.agents[slot]
            if agent.alive and agent.born < clock.step:  # A newborn may have taken the slot.
                if turns == 0:
                    return PAUSED
                turns -= 1
                if clock.longest >= room:
                    return GENOTYPES_FULL
                if 0 < clock.lives == len(state.lives):
                    return LIVES_FULL
                if not _update(state, slot):
                    return RULES_FULL
            clock.turn += 1
        if clock.step >= last_step or (constants.breeding and clock.population < 2):
            return DONE
        clock.step += 1
        _shuffle_queue(state)


@inlined
def _shuffle_queue(state: State) -> None:
    """Put the living in a random order for the next step.

    The shuffle starts from the order of their cells. Their slots change when a world is saved and
    loaded, and the run must not.
    """
    clock, queue, grid = state.clock[0], state.queue, state.grid
    count = 0
    for row in range(len(grid)):
        for column in range(len(grid)):
            queue[count] = grid[row, column]
            count += grid[row, column] != NOBODY
    for index in range(1, count):
        other = random_below(clock, index + 1)
        queue[index], queue[other] = queue[other], queue[index]
    clock.turn, clock.queued = 0, count


@inlined
def _update(state: State, slot: int) -> bool:
    """Give one agent its turn. Returns False, with nothing done, if its rules need more room."""
    constants, clock = state.constants[0], state.clock[0]
    agent, nodes, rules = state.agents[slot], state.nodes[slot], state.rules[slot]
    if not agent.decoded:  # This isn't done at birth, since many children never get a turn.
        genotype = state.genotypes[slot]
        truncated = read_genotype(agent, nodes, genotype, rules, state.search, constants)
        if truncated == NO_ROOM:
            return False
        clock.truncated += truncated
    sense(state, slot)
    if agent.developing:
        develop(agent, nodes, rules, clock.step - agent.born, constants)
    update_neurons(state, slot)
    _set_action_values(agent, nodes, clock, constants)
    _act(state, slot)
    clock.updates += 1
    return True


@inlined
def _set_action_values(agent: Record, nodes: np.ndarray, clock: Record, constants: Record) -> None:
    """An action's value is the capped sum of its output nodes, or noise if it has none."""
    values = agent.actions
    for action in range(NO_ACTION + 1):
        values[action] = 0
    wired = 0  # a bit for each action that has an output node
    for index in range(agent.outputs):
        action = constants.action_of_tag[nodes[index].tag]
        values[action] = min(ONE, values[action] + nodes[index].output)
        wired |= 1 << action
    for action in range(NO_ACTION):
        noise = random_below(clock, constants.idle_noise)
        values[action] += noise * (~wired >> action & 1)


@inlined
def _act(state: State, slot: int) -> None:
    """Reproduce, kill, turn and move, in that order."""
    constants, clock, agent = state.constants[0], state.clock[0], state.agents[slot]
    values = agent.actions
    reproduces = (values[REPRODUCE] > constants.action_threshold) & (constants.breeding != 0)
    kills = (values[KILL] > constants.action_threshold) & (constants.lethal != 0)
    if reproduces | kills:
        ahead = cell_ahead(agent.x, agent.y, agent.heading, constants.size)
        if state.grid[ahead] != NOBODY:
            if reproduces:
                _reproduce(state, slot, state.grid[ahead])
            if kills and clock.population > constants.protected_population:
                _remove(state, state.grid[ahead])  # The child may just have taken the mate's place.
                clock.kills += 1
    turn = constants.max_turn * values[CLOCKWISE] // ONE
    turn -= constants.max_turn * values[ANTICLOCKWISE] // ONE
    agent.heading = shifted(agent.heading, turn, 360)
    _move(state, slot, constants.max_speed * values[MOVE] // ONE)


@inlined
def _move(state: State, slot: int, distance: int) -> None:
    """Go forward, unless that would end in a cell that another agent holds."""
    agent, grid = state.agents[slot], state.grid
    period = len(grid) * CELL
    x = shifted(agent.x, int(distance * FORWARD[agent.heading, 0] / CELL), period)
    y = shifted(agent.y, int(distance * FORWARD[agent.heading, 1] / CELL), period)
    holder = grid[y // CELL, x // CELL]
    if (holder == NOBODY) | (holder == slot):
        grid[agent.y // CELL, agent.x // CELL] = NOBODY
        grid[y // CELL, x // CELL] = slot
        agent.x, agent.y = x, y


@inlined
def _reproduce(state: State, slot: int, mate_slot: int) -> None:
    """The child goes beyond the mate, or else takes its place unless the mate is fighting."""
    constants, clock = state.constants[0], state.clock[0]
    agent, mate = state.agents[slot], state.agents[mate_slot]
    row, column = cell_ahead(mate.x, mate.y, agent.heading, constants.size)
    replaces = state.grid[row, column] != NOBODY
    if replaces and mate.actions[KILL] > constants.action_threshold:
        return
    x, y = column * CELL + CELL // 2, row * CELL + CELL // 2
    if replaces:
        x, y = mate.x, mate.y
    child_slot = state.slots[clock.population]
    lengths = state.agents["length"]
    length, from_actor = breed(
        state.genotypes, lengths, child_slot, slot, mate_slot, clock, constants
    )
    clock.longest = max(clock.longest, length)
    clock.population += 1
    if replaces:
        _remove(state, mate_slot)
    child = state.agents[child_slot]
    child.x, child.y, child.heading = x, y, random_below(clock, 360)
    child.id, child.actor, child.mate, child.born = clock.next_id, agent.id, mate.id, clock.step
    child.alive, child.muted = True, 0
    for action in range(NO_ACTION):
        child.actions[action] = 0
    plant_axiom(child, state.nodes[child_slot], constants)
    state.grid[y // CELL, x // CELL] = child_slot
    clock.next_id += 1
    clock.births += 1
    if clock.lives:
        note_birth(state, child_slot, slot, from_actor, replaces)
    if constants.newborn_updates:
        _update_newborn(state, child_slot)


@compiled
def _update_newborn(state: State, slot: int) -> None:
    """Let a child sense and update its neurons at birth, as Channon's later program does."""
    sense(state, slot)
    for _ in range(state.constants[0].newborn_updates):
        update_neurons(state, slot)


@inlined
def _remove(state: State, slot: int) -> None:
    """Take an agent off the grid, and free its slot."""
    clock, agent = state.clock[0], state.agents[slot]
    agent.alive = False
    if clock.lives:
        note_death(state, slot)
    state.grid[agent.y // CELL, agent.x // CELL] = NOBODY
    clock.population -= 1
    state.slots[clock.population] = slot


@compiled
def regrow(state: State) -> int:
    """Grow each living agent's network to its age, at rest. Returns DONE or RULES_FULL."""
    constants, clock = state.constants[0], state.clock[0]
    for slot in range(len(state.agents)):
        agent, nodes, rules = state.agents[slot], state.nodes[slot], state.rules[slot]
        if not agent.alive:
            continue
        plant_axiom(agent, nodes, constants)
        if agent.born == clock.step:
            continue
        genotype = state.genotypes[slot]
        if read_genotype(agent, nodes, genotype, rules, state.search, constants) == NO_ROOM:
            return RULES_FULL
        age = 0
        while agent.developing and age < clock.step - agent.born:
            age += 1
            develop(agent, nodes, rules, age, constants)
    return DONE


@compiled
def summarise_all_outputs(state: State) -> None:
    """Call `summarise_outputs` for every agent, after a snapshot's outputs have been copied in."""
    for slot in range(len(state.agents)):
        summarise_outputs(state.agents[slot], state.nodes[slot])
