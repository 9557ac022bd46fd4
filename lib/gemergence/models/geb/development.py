"""Growing a network from the axiom by the genotype's rules (section 3.3 of the paper).

A node holds its incoming links as two words, with a bit for each node that excites or inhibits it.
`gemergence.reference.geb.development` is the plain definition, which the tests hold this equal to.
"""

import numpy as np

from gemergence.models.geb.bits import low_bits, shift_down
from gemergence.models.geb.characters import EMPTY, TAG_BITS, first_bits
from gemergence.models.geb.compiling import Record, compiled, inlined
from gemergence.models.geb.decoding import NO_ROOM, decode, is_truncated
from gemergence.models.geb.state import NO_RULE

# A rule's link bits, b1 to b6
REVERSE_INPUTS, REVERSE_OUTPUTS = 1, 2
INHIBIT_NEW, EXCITE_NEW, INHIBIT_OLD, EXCITE_OLD = 4, 8, 16, 32


@inlined
def plant_axiom(agent: Record, nodes: np.ndarray, constants: Record) -> None:
    """Give an agent the *axiom*, the network that all start with: input -> hidden -> output."""
    agent.nodes, agent.outputs, agent.first_input = 3, 1, 2
    agent.vetoes = agent.tags_sent = agent.active = 0
    agent.decoded = False
    agent.developing = constants.max_nodes > 3 and constants.development_steps > 0
    for index in range(3):
        node = nodes[index]
        _rename(agent, nodes, index, constants.axiom[index], NO_RULE)
        node.excitatory = 2 << index & 0b111  # Each node but the last is excited by the next.
        node.inhibitory = node.output = node.sensed = 0


@compiled
def read_genotype(
    agent: Record,
    nodes: np.ndarray,
    genotype: np.ndarray,
    rules: np.ndarray,
    search: np.ndarray,
    constants: Record,
) -> int:
    """Decode a newborn's rules. Returns how many of them were truncated, or NO_ROOM."""
    count = decode(genotype, np.int64(agent.length), rules, nodes["rule"], search, constants)
    if count == NO_ROOM:
        return NO_ROOM
    agent.decoded = True
    truncated = 0
    for index in range(count):
        truncated += is_truncated(rules[index])
    return truncated


@compiled
def develop(
    agent: Record, nodes: np.ndarray, rules: np.ndarray, age: int, constants: Record
) -> None:
    """Rewrite each node once. ``age`` is 1 in an agent's first step of development."""
    index, changed = 0, False
    while index < agent.nodes < constants.max_nodes:
        node = nodes[index]
        if node.rule == NO_RULE:
            index += 1
            continue
        rule = rules[node.rule]
        changed |= (rule.replacement != node.character) | (rule.new != EMPTY)
        if rule.replacement == EMPTY and rule.new == EMPTY:
            _delete(agent, nodes, index)
            continue
        if rule.replacement == EMPTY:
            _take_over(agent, nodes, index, rule.links)
        else:
            _rename(agent, nodes, index, rule.replacement, rule.replacement_rule)
            if rule.new != EMPTY:
                _divide(agent, nodes, index, rule.links)
                index += 1
        if rule.new != EMPTY:
            _rename(agent, nodes, index, rule.new, rule.new_rule)
            nodes[index].output = nodes[index].sensed = 0
        index += 1
    # If this pass changed nothing then no later one would, so development is over.
    agent.developing = (
        changed and agent.nodes < constants.max_nodes and age < constants.development_steps
    )


@inlined
def _rename(agent: Record, nodes: np.ndarray, index: int, character: int, rule: int) -> None:
    """Give a node a character, and the index of the rule that this character will take."""
    node = nodes[index]
    node.character, node.rule = character, rule
    # An input's first bit only picks a side, so its tag starts at the second.
    node.tag = first_bits(character >> (index >= agent.first_input), TAG_BITS)


@inlined
def _divide(agent: Record, nodes: np.ndarray, old: int, links: int) -> None:
    """Insert a node after ``old``, with the links that it inherits and those the rule adds."""
    new = old + 1
    for index in range(np.int64(agent.nodes), new, -1):
        nodes[index] = nodes[index - 1]
    agent.nodes += 1
    agent.outputs += old < agent.outputs
    agent.first_input += old < agent.first_input
    agent.vetoes = _open_gap(agent.vetoes, new)

    # The new node inherits the old one's outgoing links, unless it has a link to the old one.
    inherited = 0 if links & (INHIBIT_OLD | EXCITE_OLD) else 1 << old
    same, swapped = (0, inherited) if links & REVERSE_OUTPUTS else (inherited, 0)
    for index in range(agent.nodes):
        target = nodes[index]
        excitatory, inhibitory = target.excitatory, target.inhibitory
        target.excitatory = (
            _open_gap(excitatory, new) | (excitatory & same | inhibitory & swapped) << 1
        )
        target.inhibitory = (
            _open_gap(inhibitory, new) | (inhibitory & same | excitatory & swapped) << 1
        )

    # It inherits the incoming links too, unless it has a link from the old one.
    parent, child = nodes[old], nodes[new]
    if links & (INHIBIT_NEW | EXCITE_NEW):
        child.excitatory = (links & EXCITE_NEW != 0) << old
        child.inhibitory = (links & INHIBIT_NEW != 0) << old
    elif links & REVERSE_INPUTS:
        child.excitatory, child.inhibitory = parent.inhibitory, parent.excitatory
    else:
        child.excitatory, child.inhibitory = parent.excitatory, parent.inhibitory
    parent.excitatory |= (links & EXCITE_OLD != 0) << new
    parent.inhibitory |= (links & INHIBIT_OLD != 0) << new


@inlined
def _take_over(agent: Record, nodes: np.ndarray, index: int, links: int) -> None:
    """Put a new node in the place of the old one, with all its links."""
    node, bit = nodes[index], 1 << index
    agent.vetoes &= ~bit
    if links & REVERSE_INPUTS:
        node.excitatory, node.inhibitory = node.inhibitory, node.excitatory
    if links & REVERSE_OUTPUTS:
        for other in range(agent.nodes):
            target = nodes[other]
            differing = (target.excitatory ^ target.inhibitory) & bit
            target.excitatory ^= differing
            target.inhibitory ^= differing


@inlined
def _delete(agent: Record, nodes: np.ndarray, gone: int) -> None:
    """Remove a node with its links, and move the later nodes down by one."""
    agent.nodes -= 1
    agent.outputs -= gone < agent.outputs
    agent.first_input -= gone < agent.first_input
    agent.vetoes = _close_gap(agent.vetoes, gone)
    for index in range(agent.nodes):
        nodes[index] = nodes[index + (index >= gone)]
        nodes[index].excitatory = _close_gap(nodes[index].excitatory, gone)
        nodes[index].inhibitory = _close_gap(nodes[index].inhibitory, gone)


@inlined
def _open_gap(mask: int, index: int) -> int:
    """Insert a 0 at ``index``: adding the higher bits to themselves moves them up."""
    return mask + (mask & ~low_bits(index))


@inlined
def _close_gap(mask: int, index: int) -> int:
    """Remove the bit at ``index``, and move the higher bits down."""
    return mask & low_bits(index) | shift_down(mask, 1) & ~low_bits(index)
