"""An agent as a person reads it: its rules, its network and its descent."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from gemergence.arguments import whole_number
from gemergence.models.geb import population
from gemergence.models.geb.bits import character_text
from gemergence.models.geb.decoding import LINK_BITS
from gemergence.models.geb.genepool import GenePool
from gemergence.models.geb.parameters import Parameters, choose


@dataclass(frozen=True, order=True)
class Rule:
    """``predecessor -> replacement, new; links``, whose opening 11 is at ``offset``."""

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
    """Nodes in order (outputs, hidden, inputs), and boolean link matrices indexed [from, to]."""

    characters: list[str]
    kinds: list[str]
    excitatory: np.ndarray = field(repr=False)
    inhibitory: np.ndarray = field(repr=False)

    @property
    def labels(self) -> list[str]:
        """The nodes as the paper writes them: o101 is an output with the character 101."""
        return [kind[0] + text for kind, text in zip(self.kinds, self.characters, strict=True)]

    @classmethod
    def from_records(cls, agent: np.void, nodes: np.ndarray) -> Self:
        count, outputs, inputs = (int(agent[name]) for name in ("nodes", "outputs", "first_input"))
        nodes, sources = nodes[:count], np.arange(count)[:, None]
        kinds = ["output"] * outputs + ["hidden"] * (inputs - outputs)
        return cls(
            characters=[character_text(character) for character in nodes["character"].tolist()],
            kinds=kinds + ["input"] * (count - inputs),
            excitatory=nodes["excitatory"] >> sources & 1 == 1,
            inhibitory=nodes["inhibitory"] >> sources & 1 == 1,
        )


@dataclass(frozen=True, eq=False)
class Agent:
    """One agent at one moment. Founders have no ``parents``; others have (actor, mate) ids."""

    id: int
    parents: tuple[int, ...]
    age: int
    position: tuple[float, float]  # in cells
    heading: int  # degrees clockwise from up
    actions: dict[str, int]  # values in its last update, out of 1024
    behaviour: str
    genotype: str
    rules: tuple[Rule, ...]
    network: Network
    outputs: np.ndarray  # each node's excitatory output, out of 1024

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


def decode(genotype: str, reading: str = "paper", **constants: Any) -> tuple[Rule, ...]:
    """The rules that development can reach in a string of bits, in genotype order."""
    return kept_rules(genotype, choose(reading, constants))


def develop(
    genotype: str, steps: int | None = None, reading: str = "paper", **constants: Any
) -> Network:
    """The network that a genotype has grown after ``steps`` steps, or when it has finished."""
    parameters = choose(reading, constants | {"size": 3})
    age = parameters.development_steps if steps is None else whole_number("steps", steps, 0)
    genes = GenePool.from_text([genotype])
    alone = population.founders(genes, np.zeros((1, 2)), np.zeros(1), parameters, seed=0)
    alone.clock["step"] = min(age, parameters.development_steps)
    state = population.restore(alone, parameters)
    (slot,) = population.living(state)
    return Network.from_records(state.agents[slot], state.nodes[slot])
