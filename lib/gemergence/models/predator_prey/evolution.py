"""The genetic algorithm that finds condition 4's controller."""

from dataclasses import dataclass, field

import numpy as np

from gemergence.arguments import number, whole_number
from gemergence.arrays import Floats, Ints
from gemergence.docstrings import filled_from
from gemergence.models.predator_prey.constants import Constants, checked
from gemergence.models.predator_prey.network import DEFAULT_READING, Controller, gene_count
from gemergence.models.predator_prey.simulation import (
    LIFETIME,
    MAX_WORLDS,
    PARAMETERS,
    FitnessFunction,
    evaluate,
    generator,
)
from gemergence.models.predator_prey.stepping import NETWORK
from gemergence.runtime.progress import progress


@dataclass(frozen=True, eq=False)
class Evolution:
    """One run of the genetic algorithm. Generation 0 is the random population.

    Attributes
    ----------
    fitness : ndarray of shape (generations, population)
        Every genotype's fitness, with the fittest of each generation first.
    champions : ndarray of shape (generations, genes)
        The fittest genotype of each generation.
    reading : str
    constants : Constants

    Examples
    --------
    >>> from gemergence.models import predator_prey
    >>> run = predator_prey.evolve(generations=3)
    >>> run.fitness.shape, run.champions.shape
    ((3, 30), (3, 29))
    """

    fitness: Floats = field(repr=False)
    champions: Floats = field(repr=False)
    reading: str
    constants: Constants

    def champion(self, generation: int) -> Controller:
        """The fittest controller of a generation.

        Parameters
        ----------
        generation : int
            Generation 0 has not yet evolved.

        Returns
        -------
        Controller
        """
        generation = whole_number("generation", generation, 0, len(self.champions) - 1)
        return Controller(self.champions[generation].copy(), self.reading, self.constants)

    @property
    def best(self) -> Controller:
        """The fittest controller of the last generation."""
        return self.champion(len(self.champions) - 1)


@filled_from(PARAMETERS)
def evolve(
    seed: int = 0,
    *,
    reading: str = DEFAULT_READING,
    generations: int = 250,
    population: int = 30,
    evaluations: int = 5,
    lifetime: int = LIFETIME,
    elites: int = 1,
    mutation_rate: float = 0.09,
    mutation_size: float = 0.2,
    fitness_function: FitnessFunction | None = None,
    **constants: float,
) -> Evolution:
    """Evolve controllers for condition 4. The defaults are the paper's.

    Parameters
    ----------
    $seed
    $reading
    generations, population : int
        How many generations there are, and how many genotypes in each.
    evaluations : int
        A genotype's fitness is its mean over this many, made afresh in every generation.
    $evaluation
    elites : int
        How many of the fittest pass into the next generation unchanged.
    mutation_rate, mutation_size : float
        The chance that a gene mutates, and the most that it then changes by.
    $constants

    Returns
    -------
    Evolution

    References
    ----------
    Seth, A. K. (2010). Measuring autonomy and emergence via Granger causality. Artificial Life,
    16(2), 179-196. Appendix.

    Examples
    --------
    Evolve a predator that cares only for red prey.

    >>> from gemergence.models import predator_prey
    >>> def red_battery(trial):
    ...     return trial.batteries[:, 0].mean()
    >>> run = predator_prey.evolve(generations=10, fitness_function=red_battery)
    >>> run.fitness.mean(axis=1)[[0, -1]].round().tolist()
    [193.0, 273.0]
    """
    c, rng = checked(constants), generator(seed)
    generations = whole_number("generations", generations)
    population = whole_number("population", population, high=MAX_WORLDS)
    evaluations = whole_number("evaluations", evaluations, high=MAX_WORLDS // population)
    elites = whole_number("elites", elites, 0, population)
    mutation_rate = number("mutation_rate", mutation_rate, 0, 1)
    mutation_size = number("mutation_size", mutation_size, 0, 1)

    genotypes = rng.random((population, gene_count(c)))
    fitness, champions = np.empty((generations, population)), np.empty((generations, gene_count(c)))
    for generation in progress("evolution", generations, range(generations)):
        copies = np.repeat(genotypes, evaluations, axis=0)
        scores = evaluate(NETWORK, copies, reading, c, lifetime, rng, fitness_function)
        means = scores.reshape(population, evaluations).mean(axis=1)
        ranking = np.argsort(-means, kind="stable")
        ranked = genotypes[ranking]
        fitness[generation], champions[generation] = means[ranking], ranked[0]
        parents = ranked[select(population, population - elites, rng)]
        genotypes = np.vstack([ranked[:elites], mutate(parents, mutation_rate, mutation_size, rng)])
    return Evolution(fitness, champions, reading, c)


def select(population: int, count: int, rng: np.random.Generator) -> Ints:
    """The ranks of `count` parents, drawn with weights that fall from `population` to 1."""
    weights = np.arange(population, 0, -1)
    return rng.choice(population, count, p=weights / weights.sum())


def mutate(genotypes: Floats, rate: float, size: float, rng: np.random.Generator) -> Floats:
    """Move each gene, with probability `rate`, by up to `size`, reflecting at 0 and 1."""
    changes = size * (2 * rng.random(genotypes.shape) - 1)
    moved = np.abs(genotypes + changes * (rng.random(genotypes.shape) < rate))
    return np.minimum(moved, 2 - moved)
