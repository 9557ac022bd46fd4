"""Species found from the rules that agents share, with no look at how they behave."""

from collections import Counter
from dataclasses import asdict

import numpy as np
import pandas as pd
from scipy import sparse

from gemergence.experiments.geb.pieces import Sample
from gemergence.models import geb

NO_SPECIES = 0
ERA = 10_000  # steps
SIMILAR = 0.5  # rules shared with the type specimen, over rules that either has
SMALLEST = 0.005  # of a run's adults


def typical(genotypes: list[str], parameters: geb.Parameters) -> str:
    """A genotype that grows the commonest of their networks."""
    networks = [geb.develop(one, **asdict(parameters)) for one in genotypes]
    keys = [(*n.labels, n.excitatory.tobytes(), n.inhibitory.tobytes()) for n in networks]
    return genotypes[keys.index(Counter(keys).most_common(1)[0][0])]


def shared_rules(first: list[str], second: list[str], parameters: geb.Parameters) -> float:
    """The share of one genotype's rules that another has too, averaged over all such pairs."""
    owners, rewrites = _rewrites(geb.GenePool.from_text(first + second), parameters)
    holds = _holdings(owners, rewrites, len(first + second)).toarray()
    own, others = holds[: len(first)], holds[len(first) :]
    return float(np.mean(own @ others.mean(axis=0) / np.maximum(own.sum(axis=1), 1)))


def _rewrites(genes: geb.GenePool, parameters: geb.Parameters) -> tuple[np.ndarray, np.ndarray]:
    """The owner of each kept rule, and the rule's three characters. Link bits are left out."""
    owners, kept = genes.rules(parameters)
    return owners, np.c_[kept["predecessor"], kept["replacement"], kept["new"]]


def _holdings(owners: np.ndarray, rewrites: np.ndarray, agents: int) -> sparse.csr_array:
    """An (agent, rule) table with a 1 where the agent has the rule."""
    kind = pd.DataFrame(rewrites).groupby([0, 1, 2]).ngroup().to_numpy()
    entries = (np.ones(len(kind)), (owners, kind))
    holds = sparse.csr_array(entries, shape=(agents, kind.max(initial=0) + 1))
    holds.data[:] = 1  # A genotype may keep two copies of a rule.
    return holds


def find_species(
    samples: list[Sample], parameters: geb.Parameters, similar: float = SIMILAR
) -> pd.DataFrame:
    """A row for each adult of each sample: its step, its row there, its behaviour and its species.

    Rules count as the same when they rewrite the same characters, whatever their link bits.
    Species are numbered from 1 in order of their members' median step.
    """
    tables, owners, rules, seen = [], [], [], 0
    for step, agents, genes in samples:
        rows = np.flatnonzero(agents["age"].to_numpy() >= geb.ADULT_AGE)
        grown = geb.GenePool(genes.words[rows], genes.lengths[rows])
        owner, rewrites = _rewrites(grown, parameters)
        owners.append(owner + seen)
        rules.append(rewrites)
        behaviours = agents["behaviour"].array[rows]
        tables.append(pd.DataFrame({"step": step, "row": rows, "behaviour": behaviours}))
        seen += len(rows)
    table = pd.concat(tables, ignore_index=True)
    holds = _holdings(np.concatenate(owners), np.concatenate(rules), seen)
    table["species"] = cluster(holds[:, _established(holds, table["step"].to_numpy())], similar)
    arrival = table[table["species"] != NO_SPECIES].groupby("species")["step"].median()
    numbers = arrival.rank(method="first").astype(int).to_dict() | {NO_SPECIES: NO_SPECIES}
    return table.assign(species=table["species"].map(numbers))


def _established(holds: sparse.csr_array, steps: np.ndarray) -> np.ndarray:
    """The rules that most adults held during some ERA. The rest are mostly passing mutations."""
    eras = (steps - 1) // ERA
    weights = 1 / np.bincount(eras)[eras]
    shares = sparse.csr_array((weights, (eras, np.arange(len(eras))))) @ holds
    return np.unique(shares.indices[shares.data > 0.5])


def cluster(holds: sparse.csr_array, similar: float = SIMILAR) -> np.ndarray:
    """Group the rows of an (agent, rule) table round type specimens.

    The commonest set of rules not yet in a species becomes the next type specimen, and claims all
    that are `similar` to it. This ends when a type claims too few. Each agent then joins the type
    that is most like it.
    """
    sizes = holds.sum(axis=1)
    rule_sets = np.split(holds.sorted_indices().indices, holds.indptr[1:-1])
    sets, _ = pd.factorize(pd.Series([rules.tobytes() for rules in rule_sets], dtype=object))
    species, best = np.full(len(sizes), NO_SPECIES), np.zeros(len(sizes))
    while (unplaced := (species == NO_SPECIES) & (sizes > 0)).any():
        specimen = np.argmax(sets == np.bincount(sets[unplaced]).argmax())
        shared = holds @ holds[[specimen]].toarray()[0]
        likeness = shared / (sizes + sizes[specimen] - shared)
        if np.mean(unplaced & (likeness >= similar)) < SMALLEST:
            break
        species[(likeness >= similar) & (likeness > best)] = species.max() + 1
        best = np.maximum(best, likeness)
    return species


def abundance(members: pd.DataFrame, block: int) -> pd.DataFrame:
    """Each species' share of the adults, by the last step of each block."""
    ends = -(-members["step"] // block) * block
    return pd.crosstab(ends, members["species"], normalize="index")


def commonest(members: pd.DataFrame) -> int:
    """The species with most of these members, or NO_SPECIES if none has any."""
    placed = members.loc[members["species"] != NO_SPECIES, "species"]
    return int(np.bincount(placed, minlength=1).argmax())


def genotypes_of(samples: list[Sample], members: pd.DataFrame, count: int, seed: int) -> list[str]:
    """The genotypes of up to `count` random rows of a table from `find_species`."""
    genes = {sample.step: sample.genes for sample in samples}
    chosen = members.sample(min(count, len(members)), random_state=seed)
    return [genes[step][row] for step, row in zip(chosen["step"], chosen["row"], strict=True)]
