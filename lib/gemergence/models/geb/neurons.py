"""Sensing the neighbours and updating the neurons (sections 3.1 and 3.2 of the paper).

`gemergence.reference.geb.neuron` is the plain definition, which the tests hold this equal to.
"""

import numpy as np

from gemergence.models.geb.bits import trailing_zeros
from gemergence.models.geb.characters import TAG_BITS, starts_with
from gemergence.models.geb.compiling import Record, inlined
from gemergence.models.geb.geometry import FORWARD, shortest
from gemergence.models.geb.parameters import CELL, ONE
from gemergence.models.geb.randomness import random_below
from gemergence.models.geb.state import State

# For each tag, a word with a bit for every tag that it starts with. `agent.tags_sent` is the union
# of these over the agent's active outputs, so one bit says whether an input could hear anything.
_PREFIXES = np.array(
    [
        sum(1 << (tag % (1 << bits) + (1 << bits)) for bits in range(tag.bit_length()))
        for tag in range(2 << TAG_BITS)
    ],
    np.uint64,
).view(np.int64)


@inlined
def sense(state: State, slot: int) -> None:
    """Set each input node's `sensed` to the weighted sum of the outputs that it matches."""
    agent, nodes = state.agents[slot], state.nodes[slot]
    wanted = 0
    for index in range(agent.first_input, agent.nodes):
        wanted |= 1 << nodes[index].tag
    left, right = _find_senders(state, agent, wanted)
    # Inputs often share a character, so the sum for a short character is worked out only once.
    # `known` has a bit for each entry of `answers` that is filled. Long characters use entry 0.
    known, answers = 0, state.answers
    for index in range(agent.first_input, agent.nodes):
        node = nodes[index]
        entry = node.character if node.character < len(answers) else 0
        if not known >> entry & 1:
            side = node.character & 1
            answers[entry] = _listen(state, state.heard[side, : right if side else left], node)
            known |= (entry > 0) << entry
        node.sensed = answers[entry]


@inlined
def _find_senders(state: State, agent: Record, wanted: int) -> tuple[int, int]:
    """List in `state.heard` the neighbours on each side that send a wanted tag, and count them.

    A processor can't guess which cells are taken, and each wrong guess is slow. So these loops have
    no ``if``: they always write an entry, and keep it by adding 1 to the count.
    """
    size, gain = state.constants[0].size, state.constants[0].sensing_gain
    x, y = np.int64(agent.x), np.int64(agent.y)
    forward_x, forward_y = FORWARD[agent.heading, 0], FORWARD[agent.heading, 1]
    count = 0
    cells = state.neighbourhoods[y // CELL, x // CELL]
    for index in range(len(cells) if wanted else 0):
        slot = state.grid.flat[cells[index]]
        state.nearby[np.uint64(count)] = slot
        count += state.agents[slot].tags_sent & wanted != 0
    left = right = 0
    for index in range(count):
        other = state.agents[state.nearby[index]]
        dx, dy = shortest(other.x - x, size * CELL), shortest(other.y - y, size * CELL)
        on_right = int(dy * forward_x > dx * forward_y)
        entry = state.heard[np.uint64(on_right), np.uint64(right if on_right else left)]
        entry.slot = state.nearby[index]
        entry.weight = int(gain / np.floor(np.sqrt(dx * dx + dy * dy)))
        left, right = left + 1 - on_right, right + on_right
    return left, right


@inlined
def _listen(state: State, heard: np.ndarray, node: Record) -> int:
    """The weighted sum of the outputs that match an input node, stopping once more can't matter."""
    saturation = state.constants[0].saturation
    total = 0
    for index in range(len(heard)):
        slot, weight = heard[index].slot, heard[index].weight
        if state.agents[slot].tags_sent >> node.tag & 1:
            active = state.agents[slot].active
            while active:
                source = state.nodes[slot][np.uint64(trailing_zeros(active))]
                active &= active - 1
                matches = starts_with(source.character, node.character >> 1)
                total += matches * (weight * source.output // CELL)
            if total >= saturation:
                return saturation
    return total


@inlined
def update_neurons(state: State, slot: int) -> None:
    """Update all of an agent's neurons at once."""
    constants, clock = state.constants[0], state.clock[0]
    agent, nodes = state.agents[slot], state.nodes[slot]
    noise, slope, veto_threshold = constants.noise, constants.slope, constants.veto_threshold
    groups = _tabulate_sums(nodes, agent.nodes, state.sums)
    were_on, vetoes = agent.vetoes, 0
    for index in range(agent.nodes):
        node = nodes[index]
        excitation = np.int64(node.sensed)
        sources = node.excitatory
        for group in range(groups):
            excitation += state.sums[group, sources & 15]
            sources >>= 4
        vetoes |= (excitation >= veto_threshold) << index
        toss = random_below(clock, 2 * noise)  # The lowest bit is the noise's sign.
        noisy = excitation + (toss >> 1) * (1 - 2 * (toss & 1))
        node.output = min(ONE, max(0, noisy) * slope // ONE) * (node.inhibitory & were_on == 0)
    agent.vetoes = vetoes
    summarise_outputs(agent, nodes)


@inlined
def _tabulate_sums(nodes: np.ndarray, count: int, sums: np.ndarray) -> int:
    """For each group of four nodes, sum the outputs of all 16 subsets. Returns how many groups.

    A node's excitation then takes one look-up for each group, however many links it has.
    """
    groups = (count + 3) // 4
    for group in range(groups):
        for member in range(4):
            output = nodes[np.uint64(min(4 * group + member, count - 1))].output
            for subset in range(1 << member):
                sums[group, subset | 1 << member] = sums[group, subset] + output
    return groups


@inlined
def summarise_outputs(agent: Record, nodes: np.ndarray) -> None:
    """Bring `agent.tags_sent` and `agent.active` up to date with the output nodes."""
    tags_sent = active = 0
    for index in range(agent.outputs):
        is_active = -nodes[index].output >> 63  # all 1s if the output is above zero, else 0
        is_active &= (agent.muted >> index & 1) - 1  # A muted node counts as inactive.
        tags_sent |= _PREFIXES[nodes[index].tag] & is_active
        active |= 1 << index & is_active
    agent.tags_sent, agent.active = tags_sent, active
