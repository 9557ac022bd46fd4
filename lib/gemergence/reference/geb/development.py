"""Growing a network by its rules: section 3.3 of Channon and Damper's paper."""

from dataclasses import dataclass

from gemergence.reference.geb.decoding import AXIOM, Rule, best_first


@dataclass(eq=False)
class Node:
    """A neuron.

    Attributes
    ----------
    character : str
        The string of bits that names it.
    kind : str
        "output", "hidden" or "input".
    sensed : int
        What an input node receives from other agents.
    output : int
        Its excitatory output, with 1024 as 1.0.
    veto : bool
        Its inhibitory output.
    """

    character: str
    kind: str
    sensed: int = 0
    output: int = 0
    veto: bool = False


class Network:
    """A network, which starts as the *axiom*: an input excites a hidden node, and that an output.

    Attributes
    ----------
    nodes : list of Node
        In the order outputs, hidden, inputs.
    links : set of tuple
        Each link is (source, target, whether it is excitatory).
    """

    def __init__(self) -> None:
        self.nodes = list(map(Node, AXIOM, ["output", "hidden", "input"]))
        self.links = {(self.nodes[2], self.nodes[1], True), (self.nodes[1], self.nodes[0], True)}


def develop(network: Network, rules: list[Rule], max_nodes: int = 20) -> None:
    """Take one step of development: rewrite each node by the rule that best matches it.

    Parameters
    ----------
    network : Network
        Changed in place.
    rules : list of Rule
        What `decode` found in the genotype.
    max_nodes : int
        A network that has this many nodes changes no more.

    Examples
    --------
    >>> from gemergence.reference import geb
    >>> network = geb.Network()
    >>> geb.develop(network, geb.decode("111011001011100"))  # any → 1, 0
    >>> [node.character for node in network.nodes]
    ['1', '0', '1', '0', '1', '0']
    """
    for node in list(network.nodes):  # A node that is added in this step waits for the next.
        matching = best_first(rules, node.character)
        if matching and len(network.nodes) < max_nodes:
            _rewrite(network, node, matching[0])


def _rewrite(network: Network, old: Node, rule: Rule) -> None:
    b1, b2, b3, b4, b5, b6 = (bit == "1" for bit in rule.links)
    if not rule.replacement:  # The old node will go, so the new one can't be linked to it.
        b3 = b4 = b5 = b6 = False
    if rule.new:
        new = Node(rule.new, old.kind)
        network.nodes.insert(network.nodes.index(old) + 1, new)
        for source, target, excites in list(network.links):
            if target is old and not (b3 or b4):  # Inherit an input link; b1 reverses its type.
                network.links.add((source, new, excites != b1))
            if source is old and not (b5 or b6):  # Inherit an output link; b2 reverses its type.
                network.links.add((new, target, excites != b2))
        between = [(old, new, False), (old, new, True), (new, old, False), (new, old, True)]
        network.links |= {link for link, bit in zip(between, (b3, b4, b5, b6), strict=True) if bit}
    old.character = rule.replacement
    if not rule.replacement:
        network.nodes.remove(old)
        network.links = {link for link in network.links if old not in link[:2]}
