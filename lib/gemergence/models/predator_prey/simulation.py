"""One trial with its trajectories, and the fitness of a way of steering."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gemergence.arguments import one_of, whole_number
from gemergence.models.predator_prey import network, stepping
from gemergence.models.predator_prey.constants import Constants, checked
from gemergence.models.predator_prey.network import DEFAULT_READING, Controller
from gemergence.models.predator_prey.stepping import CONDITIONS, NETWORK

LIFETIME = 1000  # steps in one evaluation
MAX_POSITIONS = 500_000_000  # steps times agents in one trial: 8 GB
MAX_WORLDS = 1_000_000  # evaluations stepped together


@dataclass(frozen=True, eq=False)
class Trial:
    """The state after each step."""

    positions: np.ndarray = field(repr=False)  # (time, agent, xy): predator, red prey, green prey
    batteries: np.ndarray = field(repr=False)  # (time, colour): red, green
    condition: int
    constants: Constants

    @property
    def agents(self) -> list[str]:
        """The agents' names, in the order of `positions`."""
        numbers = range(1, self.constants.prey_per_colour + 1)
        return ["predator"] + [f"{colour} {n}" for colour in ("red", "green") for n in numbers]


def simulate(
    condition: int = NETWORK,
    steps: int = 10_000,
    seed: int = 0,
    *,
    controller: Controller | ArrayLike | None = None,
    reading: str | None = None,
    **constants: Any,
) -> Trial:
    """One trial. The predator carries on when a battery is empty.

    Condition 4 needs a `controller`: an evolution's `.best`, or an array of genes. An evolved one
    brings its own reading and constants, which apply unless they are given here.
    `constants` replace any field of `Constants`.
    """
    driver = _driver(condition, controller, reading, constants)
    c = driver.constants
    agents = 1 + 2 * c.prey_per_colour
    steps = whole_number("steps", steps, high=MAX_POSITIONS // agents)
    positions, batteries = np.empty((steps, 1, agents, 2)), np.empty((steps, 1, 2))
    nets, rng = network.decode(driver.genes[None], driver.reading, c), generator(seed)
    stepping.live(stepping.scatter(1, c, rng), nets, int(condition), c, rng, positions, batteries)
    return Trial(positions[:, 0], batteries[:, 0], int(condition), c)


def fitness(
    condition: int = NETWORK,
    evaluations: int = 100,
    seed: int = 0,
    *,
    controller: Controller | ArrayLike | None = None,
    reading: str | None = None,
    lifetime: int = LIFETIME,
    **constants: Any,
) -> float:
    """The mean fitness over fresh evaluations, from 0 to 1. Other arguments are `simulate`'s."""
    driver = _driver(condition, controller, reading, constants)
    copies = np.tile(driver.genes, (whole_number("evaluations", evaluations, high=MAX_WORLDS), 1))
    scores = evaluate(
        int(condition), copies, driver.reading, driver.constants, lifetime, generator(seed)
    )
    return float(scores.mean())


def evaluate(
    condition: int,
    genotypes: np.ndarray,
    reading: str,
    c: Constants,
    lifetime: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """One evaluation of each genotype, in a world of its own; 1 is two batteries always full."""
    lifetime = whole_number("lifetime", lifetime)
    worlds, nets = stepping.scatter(len(genotypes), c, rng), network.decode(genotypes, reading, c)
    unrecorded = np.empty((lifetime, 0, 0, 0)), np.empty((lifetime, 0, 0))
    return stepping.live(worlds, nets, condition, c, rng, *unrecorded) / (2 * c.battery * lifetime)


def generator(seed: int) -> np.random.Generator:
    return np.random.default_rng(whole_number("seed", seed, low=0))


def _driver(
    condition: int,
    controller: Controller | ArrayLike | None,
    reading: str | None,
    changes: dict[str, Any],
) -> Controller:
    """The checked controller to run with; one that is never consulted in conditions 1 to 3."""
    one_of("condition", condition, CONDITIONS)
    if condition == NETWORK and controller is None:
        raise ValueError(
            "Condition 4 needs a controller, such as controller=evolve().best. "
            "Conditions 1, 2 and 3 need none."
        )
    if condition != NETWORK and controller is not None:
        raise ValueError(f"Only condition 4 uses a controller, not condition {condition}.")
    if isinstance(controller, Controller):
        reading = controller.reading if reading is None else reading
        changes = controller.constants._asdict() | changes
    c = checked(changes)
    count = network.gene_count(c)
    genes = np.zeros(count) if controller is None else _genes(controller, count)
    return Controller(genes, DEFAULT_READING if reading is None else reading, c)


def _genes(controller: Controller | ArrayLike, count: int) -> np.ndarray:
    genes = np.asarray(controller)
    if genes.dtype.kind not in "iuf":
        raise TypeError(
            "controller must be an evolution's .best or an array of genes, "
            f"not {type(controller).__name__}."
        )
    if genes.shape != (count,):
        raise ValueError(f"controller must have {count} genes, not shape {genes.shape}.")
    if not np.all((genes >= 0) & (genes <= 1)):
        raise ValueError("Every gene of the controller must be from 0 to 1.")
    return genes.astype(float)
