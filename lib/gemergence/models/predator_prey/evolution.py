"""The genetic algorithm that finds condition 4's controller."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gemergence.arguments import number, whole_number
from gemergence.models.predator_prey.constants import Constants, checked
from gemergence.models.predator_prey.network import DEFAULT_READING, Controller, gene_count
from gemergence.models.predator_prey.simulation import LIFETIME, MAX_WORLDS, evaluate, generator
from gemergence.models.predator_prey.stepping import NETWORK


@dataclass(frozen=True, eq=False)
class Evolution:
    """One run of the genetic algorithm. Generation 0 is the random population."""

    fitness: np.ndarray = field(repr=False)  # (generation, rank): from 0 to 1, the fittest first
    champions: np.ndarray = field(repr=False)  # (generation, gene): the fittest genotypes
    reading: str
    constants: Constants

    def champion(self, generation: int) -> Controller:
        """The fittest controller of a generation."""
        generation = whole_number("generation", generation, 0, len(self.champions) - 1)
        return Controller(self.champions[generation].copy(), self.reading, self.constants)

    @property
    def best(self) -> Controller:
        """The fittest controller of the last generation."""
        return self.champion(len(self.champions) - 1)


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
    **constants: Any,
) -> Evolution:
    """Evolve controllers that keep both batteries high. The defaults are the paper's.

    Every genotype, elites included, is scored on fresh `evaluations` in every generation.
    `constants` replace any field of `Constants`.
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
    for generation in range(generations):
        copies = np.repeat(genotypes, evaluations, axis=0)
        scores = evaluate(NETWORK, copies, reading, c, lifetime, rng)
        means = scores.reshape(population, evaluations).mean(axis=1)
        ranking = np.argsort(-means, kind="stable")
        ranked = genotypes[ranking]
        fitness[generation], champions[generation] = means[ranking], ranked[0]
        parents = ranked[select(population, population - elites, rng)]
        genotypes = np.vstack([ranked[:elites], mutate(parents, mutation_rate, mutation_size, rng)])
    return Evolution(fitness, champions, reading, c)


def select(population: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """The ranks of `count` parents, drawn with weights that fall from `population` to 1."""
    weights = np.arange(population, 0, -1)
    return rng.choice(population, count, p=weights / weights.sum())


def mutate(genotypes: np.ndarray, rate: float, size: float, rng: np.random.Generator) -> np.ndarray:
    """Move each gene, with probability `rate`, by up to `size`, reflecting at 0 and 1."""
    changes = size * (2 * rng.random(genotypes.shape) - 1)
    moved = np.abs(genotypes + changes * (rng.random(genotypes.shape) < rate))
    return np.minimum(moved, 2 - moved)
