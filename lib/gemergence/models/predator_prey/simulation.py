"""One trial with its trajectories, and the fitness of a way of steering."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from gemergence.arguments import number, one_of, whole_number
from gemergence.arrays import Floats
from gemergence.docstrings import filled_from
from gemergence.models.predator_prey import network, stepping
from gemergence.models.predator_prey.constants import Constants, checked
from gemergence.models.predator_prey.network import DEFAULT_READING, Controller
from gemergence.models.predator_prey.stepping import CONDITIONS, NETWORK
from gemergence.runtime.progress import progress

LIFETIME = 1000  # steps in one evaluation
MAX_POSITIONS = 500_000_000  # recorded at one time, which takes 8 GB
MAX_WORLDS = 1_000_000  # evaluations stepped together
_MOVES_PER_CALL = 5_000_000  # Compiled code can't heed Ctrl-C, so it returns after this many.

PARAMETERS = {
    "condition": """
condition : {1, 2, 3, 4}
    How the predator steers: at random; towards one red prey; towards the nearest prey of the
    colour whose battery is lower; or by a neural network.""",
    "seed": """
seed : int
    The same seed gives the same result.""",
    "controller": """
controller : Controller or array_like, optional
    Condition 4's network: an evolution's `best`, or an array of genes from 0 to 1. An evolved one
    brings its own reading and constants, which apply unless others are given here.""",
    "reading": """
reading : str, optional
    How the network's sensors work: a key of `READINGS`. The default is "one-sided".""",
    "evaluation": """
lifetime : int
    The steps in one evaluation, which is one life in a new random world.
fitness_function : callable, optional
    Takes an evaluation's `Trial`, which lasts the whole lifetime, and returns a number. Higher is
    fitter. The default is the paper's: the mean level of the two batteries as a share of full,
    counting nothing after either runs out.""",
    "constants": """
**constants : float or bool
    New values for any fields of `Constants`.""",
}


@dataclass(frozen=True, eq=False)
class Trial:
    """The state of one world after each step.

    Attributes
    ----------
    positions : ndarray of shape (steps, agents, 2)
        The x and y of the predator, then of the red prey, then of the green.
    batteries : ndarray of shape (steps, 2)
        The levels of the red battery and the green.
    condition : int
        How the predator steered.
    constants : Constants

    Examples
    --------
    >>> from gemergence.models import predator_prey
    >>> predator_prey.simulate(condition=1, steps=5, prey_per_colour=1).agents
    ['predator', 'red 1', 'green 1']
    """

    positions: Floats = field(repr=False)
    batteries: Floats = field(repr=False)
    condition: int
    constants: Constants

    @property
    def agents(self) -> list[str]:
        """The agents' names, in the order of `positions`."""
        numbers = range(1, self.constants.prey_per_colour + 1)
        return ["predator"] + [f"{colour} {n}" for colour in ("red", "green") for n in numbers]


FitnessFunction = Callable[[Trial], float]


@filled_from(PARAMETERS)
def simulate(
    condition: int = NETWORK,
    steps: int = 10_000,
    seed: int = 0,
    *,
    controller: Controller | ArrayLike | None = None,
    reading: str | None = None,
    **constants: float,
) -> Trial:
    """Run one trial. The predator carries on when a battery is empty.

    To read what one step does, see `gemergence.reference.predator`.

    Parameters
    ----------
    $condition
    steps : int
        The length of the trial.
    $seed
    $controller
    $reading
    $constants

    Returns
    -------
    Trial

    References
    ----------
    Seth, A. K. (2010). Measuring autonomy and emergence via Granger causality. Artificial Life,
    16(2), 179-196. Section 3.2.1.

    Examples
    --------
    >>> from gemergence.models import predator_prey
    >>> trial = predator_prey.simulate(condition=3, steps=100)
    >>> trial.positions.shape, trial.batteries[-1].tolist()
    ((100, 7, 2), [300.0, 288.0])
    """
    genes, reading, c = _setup(condition, controller, reading, constants)
    steps = whole_number("steps", steps, high=MAX_POSITIONS // c.agents)
    return _trials(int(condition), genes[None], reading, c, steps, generator(seed))[0]


@filled_from(PARAMETERS)
def fitness(
    condition: int = NETWORK,
    evaluations: int = 100,
    seed: int = 0,
    *,
    controller: Controller | ArrayLike | None = None,
    reading: str | None = None,
    lifetime: int = LIFETIME,
    fitness_function: FitnessFunction | None = None,
    **constants: float,
) -> float:
    """A predator's mean fitness over fresh evaluations.

    Parameters
    ----------
    $condition
    evaluations : int
        How many evaluations to average.
    $seed
    $controller
    $reading
    $evaluation
    $constants

    Returns
    -------
    float
        The paper's fitness runs from 0 to 1, where both batteries are always full.

    Examples
    --------
    >>> from gemergence.models import predator_prey
    >>> round(predator_prey.fitness(condition=3), 2)
    0.95
    """
    genes, reading, c = _setup(condition, controller, reading, constants)
    copies = np.tile(genes, (whole_number("evaluations", evaluations, high=MAX_WORLDS), 1))
    rng = generator(seed)
    scores = evaluate(int(condition), copies, reading, c, lifetime, rng, fitness_function)
    return float(scores.mean())


def evaluate(
    condition: int,
    genotypes: Floats,
    reading: str,
    c: Constants,
    lifetime: int,
    rng: np.random.Generator,
    fitness_function: FitnessFunction | None = None,
) -> Floats:
    """The fitness of each genotype in one evaluation, each in a world of its own."""
    if fitness_function is None:
        lifetime = whole_number("lifetime", lifetime)
        no_records = np.empty((lifetime, 0, 0, 0)), np.empty((lifetime, 0, 0))
        history = _run(condition, genotypes, reading, c, rng, *no_records)
        return history.summed_levels / (2 * c.battery * lifetime)
    if not callable(fitness_function):
        raise TypeError(
            f"fitness_function must be a function of a trial, not {fitness_function!r}."
        )
    longest = MAX_POSITIONS // (c.agents * len(genotypes))
    lifetime = whole_number("lifetime", lifetime, high=longest)
    trials = _trials(condition, genotypes, reading, c, lifetime, rng)
    return np.array([_one_number(fitness_function(trial)) for trial in trials])


def generator(seed: int) -> np.random.Generator:
    """The random numbers of a seed, which is checked."""
    return np.random.default_rng(whole_number("seed", seed, low=0))


def _trials(
    condition: int,
    genotypes: Floats,
    reading: str,
    c: Constants,
    steps: int,
    rng: np.random.Generator,
) -> list[Trial]:
    """One recorded trial of each genotype."""
    count = len(genotypes)
    positions, batteries = np.empty((steps, count, c.agents, 2)), np.empty((steps, count, 2))
    _run(condition, genotypes, reading, c, rng, positions, batteries)
    return [Trial(positions[:, n], batteries[:, n], condition, c) for n in range(count)]


def _run(
    condition: int,
    genotypes: Floats,
    reading: str,
    c: Constants,
    rng: np.random.Generator,
    positions: Floats,
    batteries: Floats,
) -> stepping.History:
    """Step a new world for each genotype, filling the records as `stepping.advance` does."""
    worlds = stepping.random_worlds(len(genotypes), c, rng)
    history, nets = stepping.no_history(len(genotypes)), network.decode(genotypes, reading, c)
    steps = len(positions)
    stride = max(1, _MOVES_PER_CALL // (len(genotypes) * (c.agents + c.hidden_neurons)))
    starts = range(0, steps, stride)
    for start in progress("predator and prey", len(starts), starts) if steps > stride else starts:
        part = slice(start, start + stride)
        stepping.advance(worlds, history, nets, condition, c, rng, positions[part], batteries[part])
    return history


def _one_number(score: ArrayLike) -> float:
    """A fitness function's answer, checked."""
    array = np.asarray(score)
    if array.size != 1:
        raise ValueError(f"fitness_function must return one number, not {array.size:,}.")
    return number("What fitness_function returns", array.item())


def _setup(
    condition: int,
    controller: Controller | ArrayLike | None,
    reading: str | None,
    changes: dict[str, float],
) -> tuple[Floats, str, Constants]:
    """The checked genes, reading and constants. Conditions 1 to 3 get genes that go unused."""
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
    return genes, DEFAULT_READING if reading is None else reading, c


def _genes(controller: Controller | ArrayLike, count: int) -> Floats:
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
