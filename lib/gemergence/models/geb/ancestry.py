"""Who descends from whom in a Geb world: lineages, family trees and shares of the genes."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from gemergence.models.geb.behaviour import BEHAVIOURS, classify_bits
from gemergence.models.geb.compiling import compiled
from gemergence.models.geb.lives import ancestor_rows, branches_towards
from gemergence.models.geb.state import ALIVE


class Ancestry:
    """The living and the remembered dead of a world, as `World.ancestry` returns them.

    An agent's *main parent* is the one that gave it more of its bits, and its *lineage* is its
    main parent, that agent's main parent, and so on back to the start of the record.

    Every birth is remembered until the record reaches its limit. From then on, the newer half
    stays whole. Of the older half, only the lineages of the living stay. If even these take over a
    quarter of the limit, they keep every second generation, or every fourth, and so on, and always
    the agents at which two of them part.

    Attributes
    ----------
    table : DataFrame
        A row for each agent, indexed by id, with these columns:

        actor, mate
            The ids of the parent that acted and of the other, or -1 for a founder.
        ancestor
            The id of the nearest agent in its lineage that is remembered, or -1.
        generation
            The length of its lineage. This is 0 for those alive when the record began.
        born, died
            The steps of its birth and death. For the living, ``died`` is missing.
        genotype_length, behaviour
            Its number of bits, and which of `BEHAVIOURS` its last update showed.
        from_actor, actor_behaviour, replaced_mate
            The share of its bits that came from the actor, the actor's behaviour as it bred, and
            whether it took the mate's place and not the cell beyond. Generation 0 lacks these.

    Examples
    --------
    >>> from gemergence.models import geb
    >>> world = geb.World(seed=0, size=10)
    >>> world.keep_ancestry()
    >>> statistics = world.run(500)
    >>> youngest = world.agents().index[-1]
    >>> line = world.ancestry().lineage(youngest)
    >>> bool(line.index[0] == youngest), int(line["born"].iloc[-1])
    (True, 0)
    """

    def __init__(self, lives: np.ndarray) -> None:
        self._lives, self._ids = lives, pd.Index(lives["id"], name="id")

    def __repr__(self) -> str:
        living = np.count_nonzero(self._lives["died"] == ALIVE)
        return f"<Geb ancestry of {living:,} living and {len(self._lives) - living:,} dead>"

    @cached_property
    def table(self) -> pd.DataFrame:
        """Every agent that is remembered, in order of birth."""
        return _table(self._lives)

    def lineage(self, id: int) -> pd.DataFrame:
        """Follow one agent's main parents back through the dead. `Ancestry` has an example.

        Parameters
        ----------
        id : int
            Any agent in `table`, living or dead.

        Returns
        -------
        DataFrame
            Rows of `table`, from the agent itself back to the start of the record.
        """
        return self.tree([id]).iloc[::-1]

    def tree(self, ids: Iterable[int] | None = None) -> pd.DataFrame:
        """The lineages of several agents, which join to make their phylogeny.

        Parameters
        ----------
        ids : iterable of int, optional
            Agents in `table`. By default, all of the living.

        Returns
        -------
        DataFrame
            Rows of `table`, oldest first. `gemergence.plots.geb.draw_phylogeny` draws them.

        Examples
        --------
        In time, all of the living descend from one founder.

        >>> from gemergence.models import geb
        >>> world = geb.World(seed=0, size=6, protected_population=15)
        >>> world.keep_ancestry()
        >>> statistics = world.run(5000)
        >>> len(world.ancestry().tree().query("generation == 0"))
        1
        """
        tips = self._lives["died"] == ALIVE if ids is None else self._flags(ids)
        return _table(self._lives[tips | (branches_towards(ancestor_rows(self._lives), tips) > 0)])

    def descendants(self, ids: Iterable[int]) -> float:
        """How many of the living descend from some agents, through both parents.

        A child counts towards each parent by the share of its bits that the parent gave. So the
        descendants of all the founders add up to the population. A longer genotype gives more bits,
        so to compare two kinds of agent fairly, make their genotypes one length.

        Parameters
        ----------
        ids : iterable of int
            Agents in `table`. No birth since the first of them may have been forgotten.

        Returns
        -------
        float
            The number of descendants, in which any of ``ids`` that still lives counts as one.

        Examples
        --------
        >>> from gemergence.models import geb
        >>> world = geb.World(seed=0, size=10)
        >>> world.keep_ancestry()
        >>> statistics = world.run(200)
        >>> round(world.ancestry().descendants(range(100))) == world.population
        True
        """
        sources, lives = self._flags(ids), self._lives
        if not sources.any():
            return 0.0
        actors, mates = (self._ids.get_indexer(pd.Index(lives[name])) for name in ("actor", "mate"))
        first = lives["id"][sources][0]  # No agent older than this can descend from them.
        lost = (actors < 0) & (lives["actor"] > first) | (mates < 0) & (lives["mate"] > first)
        if (lost & (lives["generation"] > 0)).any():
            raise ValueError(
                "some births since these agents' have been forgotten, so their descendants can't "
                "be counted. Give keep_ancestry() a higher limit."
            )
        shares = np.append(sources, 0.0)  # The last entry stands for any parent not in the table.
        _inherit(shares, actors, mates, lives["from_actor"] / lives["length"], lives["generation"])
        return float(shares[:-1][lives["died"] == ALIVE].sum())

    def _flags(self, ids: Iterable[int]) -> np.ndarray:
        """Whether each row is one of ``ids``."""
        wanted = pd.Index(list(ids))
        if len(unknown := wanted.difference(self._ids)):
            raise KeyError(f"agent {unknown[0]} isn't remembered; `table` lists those that are")
        return self._ids.isin(wanted)


@compiled
def _inherit(
    shares: np.ndarray,
    actors: np.ndarray,
    mates: np.ndarray,
    from_actor: np.ndarray,
    generations: np.ndarray,
) -> None:
    """Give each child, in order of birth, the weighted mean of its parents' shares."""
    for row in range(len(actors)):
        if generations[row] > 0 and shares[row] == 0:
            weight = from_actor[row]
            shares[row] = weight * shares[actors[row]] + (1 - weight) * shares[mates[row]]


def _table(lives: np.ndarray) -> pd.DataFrame:
    unseen_birth = lives["generation"] == 0
    actors = np.where(unseen_birth, -1, classify_bits(lives["actor_strong"]))
    columns: dict[str, object] = {
        name: lives[name] for name in ("actor", "mate", "ancestor", "generation", "born")
    }
    columns |= {
        "died": pd.arrays.IntegerArray(lives["died"].copy(), lives["died"] == ALIVE),
        "genotype_length": lives["length"],
        "behaviour": pd.Categorical.from_codes(classify_bits(lives["strong"]), BEHAVIOURS),
        "from_actor": np.where(unseen_birth, np.nan, lives["from_actor"] / lives["length"]),
        "actor_behaviour": pd.Categorical.from_codes(actors, BEHAVIOURS),
        "replaced_mate": pd.arrays.BooleanArray(lives["replaced_mate"].copy(), unseen_birth),
    }
    return pd.DataFrame(columns, pd.Index(lives["id"], name="id"))
