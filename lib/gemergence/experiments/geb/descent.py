"""What a run's ancestry shows: its phylogeny, and where children are born."""

import warnings

import numpy as np
import pandas as pd

from gemergence.models import geb

LIMIT = 200_000  # agents remembered, which leaves whole lineages of some 50,000 generations


def phylogeny(saved: bytes, steps: int, every: int, tips: int, seed: int) -> pd.DataFrame:
    """Rerun a saved world, and join the lineages of adults that are sampled along the way.

    Parameters
    ----------
    saved : bytes
        A checkpoint.
    steps : int
        How far to run it.
    every, tips : int
        After each `every` steps, up to `tips` random adults are sampled.
    seed : int
        Fixes which adults those are.

    Returns
    -------
    DataFrame
        Rows of `Ancestry.table`, as each agent was first seen. The column `sampled` holds the step
        at which an adult was sampled, and `common_ancestor_age` how long before that step the
        latest common ancestor of all the living was born.
    """
    world, random, trees = geb.World.from_bytes(saved), np.random.default_rng(seed), []
    world.keep_ancestry(LIMIT)
    for _ in range(steps // every):
        with warnings.catch_warnings(action="ignore", category=geb.ExtinctionWarning):
            world.run(every, progress=False)
        if world.extinct:
            break
        ancestry, agents = world.ancestry(), world.agents()
        chosen = random.permutation(agents.index[agents["age"] >= geb.ADULT_AGE])[:tips]
        tree = ancestry.tree(chosen)
        tree.loc[chosen, "sampled"] = world.step
        tree.loc[chosen, "common_ancestor_age"] = world.step - common_ancestor_born(ancestry.tree())
        trees.append(tree)
    # An adult's own row comes first, so that it keeps the behaviour that it was sampled with.
    joined = pd.concat(trees).sort_values("sampled", kind="stable")
    return joined[~joined.index.duplicated()].sort_index()


def common_ancestor_born(tree: pd.DataFrame) -> float:
    """When the latest common ancestor of a tree's living was born, or NaN if they have none."""
    if (tree["ancestor"] < 0).sum() > 1:
        return np.nan
    children = tree["ancestor"].value_counts().reindex(tree.index, fill_value=0)
    return float(tree.loc[(children > 1) | tree["died"].isna(), "born"].iloc[0])


def births(saved: bytes, steps: int) -> dict[str, float]:
    """Run a saved world on, and see where the children of spinners and of others appear.

    Returns the number of spinners' `children`, the share of them that appeared `beyond` a mate
    that died in the same step, and the share of all `other` children that appeared beyond theirs.
    """
    world = geb.World.from_bytes(saved)
    world.keep_ancestry(LIMIT)
    with warnings.catch_warnings(action="ignore", category=geb.ExtinctionWarning):
        world.run(steps, progress=False)
    table = world.ancestry().table
    children = table[table["generation"] > 0]
    beyond = ~children["replaced_mate"].astype(bool)
    mate_killed = children["mate"].map(table["died"].fillna(-1)) == children["born"]
    spinners = children["actor_behaviour"] == "spinner"
    return {
        "children": int(spinners.sum()),
        "beyond": (beyond & mate_killed.astype(bool))[spinners].mean(),
        "other": beyond[~spinners].mean(),
    }
