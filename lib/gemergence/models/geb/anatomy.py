"""An agent as a person reads it: its rules, its network and its descent."""

from dataclasses import dataclass, field

import numpy as np

from gemergence.arguments import whole_number
from gemergence.docstrings import filled_from
from gemergence.models.geb import snapshots
from gemergence.models.geb.characters import character_text
from gemergence.models.geb.decoding import LINK_BITS
from gemergence.models.geb.genepool import GenePool
from gemergence.models.geb.parameters import Constant, Parameters, parameters_for

# Text that the docstrings here and in `world.py` share
SHARED = {
    "reading": """
reading : str
    Which of `READINGS` gives the constants.
**constants
    Changes to any of the fields of `Parameters`.
""",
    "paper": """
References
----------
Channon, A. D. and Damper, R. I. (1998). The evolutionary emergence of socially intelligent agents.
In *Socially Situated Intelligence: a workshop held at SAB’98*, 41–49.
""",
}


@dataclass(frozen=True, order=True)
class Rule:
    """A rule of development, which prints as ``predecessor -> replacement, new; links``.

    Attributes
    ----------
    offset : int
        Where the rule's opening 11 lies in the genotype.
    predecessor : str
        The rule matches a node whose character starts with this.
    replacement : str
        The node's next character. If this is empty, the node is removed.
    new : str
        The character of a node to add beside it. If this is empty, none is added.
    links : str
        The paper's six bits b1 to b6, which say how the new node is linked.

    Examples
    --------
    >>> from gemergence.models import geb
    >>> (rule,) = geb.decode("111011001011100")
    >>> rule
    Rule(offset=0, predecessor='', replacement='1', new='0', links='011100')
    """

    offset: int
    predecessor: str
    replacement: str
    new: str
    links: str

    def __str__(self) -> str:
        successors = f"{self.replacement or 'none'}, {self.new or 'none'}"
        return f"{self.predecessor or 'any'} -> {successors}; {self.links}"


def kept_rules(genotype: str, parameters: Parameters) -> tuple[Rule, ...]:
    """The rules that development can reach, in genotype order."""
    _, records = GenePool.from_text([genotype]).rules(parameters)
    fields = ["offset", "predecessor", "replacement", "new", "links"]
    return tuple(
        Rule(offset, *map(character_text, [*characters, links | 1 << LINK_BITS]))
        for offset, *characters, links in sorted(records[fields].tolist())
    )


@dataclass(frozen=True, eq=False)
class Network:
    """An agent's neural network. Its nodes are in the order outputs, hidden, inputs.

    Attributes
    ----------
    characters : list of str
        The string of bits that names each node.
    kinds : list of str
        "output", "hidden" or "input", for each node.
    excitatory, inhibitory : ndarray of bool
        Whether there is a link of that type, indexed [from, to].

    Examples
    --------
    >>> from gemergence.models import geb
    >>> axiom = geb.develop("0")
    >>> axiom.labels
    ['o01', 'h000', 'i001']
    >>> axiom.excitatory.astype(int).tolist()
    [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
    """

    characters: list[str]
    kinds: list[str]
    excitatory: np.ndarray = field(repr=False)
    inhibitory: np.ndarray = field(repr=False)

    @property
    def labels(self) -> list[str]:
        """The nodes as the paper writes them: o101 is an output with the character 101."""
        return [kind[0] + text for kind, text in zip(self.kinds, self.characters, strict=True)]


def read_network(agent: np.void, nodes: np.ndarray) -> Network:
    """The network held in an agent's record and in its row of nodes."""
    count, outputs, inputs = (int(agent[name]) for name in ("nodes", "outputs", "first_input"))
    nodes, sources = nodes[:count], np.arange(count)[:, None]
    kinds = ["output"] * outputs + ["hidden"] * (inputs - outputs)
    return Network(
        characters=[character_text(character) for character in nodes["character"].tolist()],
        kinds=kinds + ["input"] * (count - inputs),
        excitatory=nodes["excitatory"] >> sources & 1 == 1,
        inhibitory=nodes["inhibitory"] >> sources & 1 == 1,
    )


@dataclass(frozen=True, eq=False)
class Agent:
    """One agent at one moment, as `World.agent` returns it.

    Attributes
    ----------
    id : int
        Agents are numbered in order of birth.
    parents : tuple of int
        The ids of the parent that acted and of its mate. A founder has none.
    age : int
        The steps since its birth.
    position : tuple of float
        Its (x, y), in cells.
    heading : int
        Degrees clockwise from up.
    actions : dict
        The value of each of `ACTIONS` in its last update, out of 1024.
    behaviour : str
        Which of `BEHAVIOURS` those values make.
    genotype : str
        Its string of bits.
    rules : tuple of Rule
        The rules that its development can reach.
    network : Network
        Its network, as far as it has grown.
    outputs : ndarray of int
        Each node's excitatory output, out of 1024.

    Examples
    --------
    >>> from gemergence.models import geb
    >>> founder = geb.World(seed=0).agent(7)
    >>> founder.genotype, founder.parents, founder.network.labels
    ('0', (), ['o01', 'h000', 'i001'])
    """

    id: int
    parents: tuple[int, ...]
    age: int
    position: tuple[float, float]
    heading: int
    actions: dict[str, int]
    behaviour: str
    genotype: str
    rules: tuple[Rule, ...]
    network: Network
    outputs: np.ndarray

    def __repr__(self) -> str:
        origin = "child of {} and {}".format(*self.parents) if self.parents else "a founder"
        lines = [
            f"Agent {self.id}, {origin}, aged {self.age}: {self.behaviour}",
            "actions   " + ", ".join(f"{name} {value}" for name, value in self.actions.items()),
            f"genotype  {len(self.genotype)} bits",
            *(f"rule      {rule}" for rule in self.rules),
            "nodes     " + " ".join(self.network.labels),
        ]
        return "\n".join(lines)


@filled_from(SHARED)
def decode(genotype: str, reading: str = "paper", **constants: Constant) -> tuple[Rule, ...]:
    """Read the rules of a genotype, as in section 3.4 of the paper.

    `gemergence.reference.geb.decode` does the same in plain Python.

    Parameters
    ----------
    genotype : str
        A string of 0s and 1s.
    $reading

    Returns
    -------
    tuple of Rule
        The rules that development can reach, in genotype order.

    $paper

    Examples
    --------
    >>> from gemergence.models import geb
    >>> print(*geb.decode("111011001011100000", overlap_filter=False), sep=" and ")
    any -> 1, 0; 011100 and 1 -> 0, 1; 100000
    """
    return kept_rules(genotype, parameters_for(reading, constants))


@filled_from(SHARED)
def develop(
    genotype: str, steps: int | None = None, reading: str = "paper", **constants: Constant
) -> Network:
    """Grow a genotype's network, as in section 3.3 of the paper.

    `gemergence.reference.geb.develop` does the same in plain Python.

    Parameters
    ----------
    genotype : str
        A string of 0s and 1s.
    steps : int, optional
        How many steps to grow for. By default, the network grows until it has finished.
    $reading

    Returns
    -------
    Network

    $paper

    Examples
    --------
    >>> from gemergence.models import geb
    >>> geb.develop("111011001011100000", steps=1).labels
    ['o1', 'o0', 'h1', 'h0', 'i1', 'i0']
    """
    parameters = parameters_for(reading, constants | {"size": 3})
    age = parameters.development_steps if steps is None else whole_number("steps", steps, 0)
    genes = GenePool.from_text([genotype])
    alone = snapshots.founders(genes, np.zeros((1, 2)), np.zeros(1), parameters, seed=0)
    alone.clock["step"] = min(age, parameters.development_steps)
    state = snapshots.restore(alone, parameters)
    (slot,) = snapshots.living(state)
    return read_network(state.agents[slot], state.nodes[slot])
