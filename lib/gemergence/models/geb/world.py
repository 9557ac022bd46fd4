"""A Geb world: run it, watch it, look inside it, and save it."""

import copy
import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gemergence.arguments import whole_number
from gemergence.docstrings import filled_from
from gemergence.models.geb import census, engine, lives, snapshots
from gemergence.models.geb.anatomy import SHARED, Agent, kept_rules, read_network
from gemergence.models.geb.ancestry import Ancestry
from gemergence.models.geb.checkpoint import Saved, pack, unpack
from gemergence.models.geb.founding import new_world
from gemergence.models.geb.genepool import GenePool
from gemergence.models.geb.parameters import ACTIONS, Constant, Parameters, parameters_for
from gemergence.models.geb.running import Runner, next_multiple
from gemergence.models.geb.state import NO_PARENT
from gemergence.runtime.files import replacing
from gemergence.runtime.progress import progress as progress_bar


class ExtinctionWarning(UserWarning):
    """A run ended early, because fewer than two agents were left.

    Examples
    --------
    >>> import warnings
    >>> from gemergence.models import geb
    >>> doomed = geb.World(size=5, idle_noise=1000, noise=1)
    >>> with warnings.catch_warnings(action="ignore", category=geb.ExtinctionWarning):
    ...     rows = doomed.run(10_000)
    >>> doomed.extinct
    True
    """


@filled_from(SHARED)
class World:
    """Channon and Damper's world of agents that evolve by natural selection alone.

    A seed and the constants fix the whole run, however it is cut into calls or saved files, and
    even if Ctrl-C interrupts it. `copy.copy` gives a second world that shares nothing with this.

    Parameters
    ----------
    seed : int
        Fixes every random choice.
    $reading

    $paper

    Examples
    --------
    >>> from gemergence.models import geb
    >>> world = geb.World(seed=0, size=10)
    >>> world
    <Geb world, 10 × 10, step 0, 100 alive>
    >>> statistics = world.run(500)
    >>> world.step
    500
    """

    def __init__(self, seed: int = 0, reading: str = "paper", **constants: Constant) -> None:
        parameters = parameters_for(reading, constants)
        count = parameters.size**2 if parameters.founders is None else parameters.founders
        one = GenePool.from_text([parameters.founder_genotype])
        genes = GenePool(one.words.repeat(count, axis=0), one.lengths.repeat(count))
        self._restore(new_world(genes, None, None, parameters, seed))

    @classmethod
    @filled_from(SHARED)
    def arena(
        cls,
        genotypes: Iterable[str],
        positions: ArrayLike | None = None,
        headings: ArrayLike | None = None,
        seed: int = 0,
        reading: str = "paper",
        **constants: Constant,
    ) -> Self:
        """Newborns of chosen genotypes, with ids 0, 1, …, in a world where nothing evolves.

        Agents try to breed and kill, but to no effect. ``lethal=True`` lets them kill, and
        ``breeding=True`` gives them children that are exact copies of the one who acted.

        Parameters
        ----------
        genotypes : iterable of str
            A string of 0s and 1s for each agent.
        positions : array_like, optional
            Each agent's (x, y), in cells. By default they stand at the centres of random cells.
        headings : array_like, optional
            Degrees clockwise from up. By default they are random.
        seed : int
            Fixes every random choice.
        $reading

        Returns
        -------
        World

        Examples
        --------
        >>> from gemergence.models import geb
        >>> arena = geb.World.arena(["0", "0"], [(5.5, 5.5), (6.5, 5.5)], headings=[90, 270])
        >>> arena.agent(1).position
        (6.5, 5.5)
        """
        fixed = {"breeding": False, "lethal": False, "crossover": False, "mutations": 0}
        parameters = parameters_for(reading, fixed | constants)
        genes = GenePool.from_text(genotypes)
        return cls._from_saved(new_world(genes, positions, headings, parameters, seed))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Open a checkpoint. `save` has an example.

        Parameters
        ----------
        path : str or path
            A file written by `save` or `run`. A damaged one raises `CheckpointError`.

        Returns
        -------
        World
        """
        return cls._from_saved(unpack(Path(path).read_bytes(), str(path)))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Open a checkpoint that is held in memory. `to_bytes` has an example.

        Parameters
        ----------
        data : bytes
            What `to_bytes` returned.

        Returns
        -------
        World
        """
        return cls._from_saved(unpack(data, "This data"))

    @classmethod
    def _from_saved(cls, saved: Saved) -> Self:
        world = cls.__new__(cls)
        world._restore(saved)
        return world

    def _restore(self, saved: Saved) -> None:
        self._seed, self._parameters, self._runner = saved.seed, saved.parameters, Runner(saved)

    def __copy__(self) -> Self:
        return copy.deepcopy(self)

    def __repr__(self) -> str:
        size, fate = self.parameters.size, ", extinct" * self.extinct
        return f"<Geb world, {size} × {size}, step {self.step:,}, {self.population} alive{fate}>"

    @property
    def seed(self) -> int:
        """The seed that the world started from."""
        return self._seed

    @property
    def parameters(self) -> Parameters:
        """The constants, which are fixed for the world's life."""
        return self._parameters

    @property
    def step(self) -> int:
        """The number of steps run so far."""
        return self._runner.step

    @property
    def population(self) -> int:
        """The number of living agents."""
        return int(self._runner.whole_state().clock["population"][0])

    @property
    def extinct(self) -> bool:
        """Whether too few are left to breed. Running then does nothing more."""
        return census.is_extinct(self._runner.whole_state())

    @property
    def history(self) -> pd.DataFrame:
        """Every row of statistics since step 0, including those from before a checkpoint."""
        return pd.DataFrame(self._runner.rows())

    def run(
        self,
        steps: int,
        checkpoint: str | os.PathLike[str] | None = None,
        checkpoint_every: int = 10_000,
        progress: bool = True,
    ) -> pd.DataFrame:
        """Run the world on. Extinction ends the run with a last row and an `ExtinctionWarning`.

        Parameters
        ----------
        steps : int
            How many more steps to run.
        checkpoint : str or path, optional
            Where the world saves itself at the start, at the end and in between, for `load`.
        checkpoint_every : int
            The steps between those saves.
        progress : bool
            Whether a long run shows a progress bar.

        Returns
        -------
        DataFrame
            A row of statistics for every 100th step: the population, the numbers that try to
            reproduce and to kill, running totals, mean sizes, and the adults by behaviour.

        Examples
        --------
        >>> from gemergence.models import geb
        >>> world = geb.World(seed=0, size=10)
        >>> world.run(250)["step"].tolist(), world.run(150)["step"].tolist()
        ([100, 200], [300, 400])
        """
        last = self.step + whole_number("steps", steps, 0)
        checkpoint_every = whole_number("checkpoint_every", checkpoint_every, 1)
        if checkpoint is not None:
            self._start_checkpoint(Path(checkpoint))
        first_step, first_row = self.step, self._runner.row_count()
        with progress_bar("Geb's steps", steps) as bar:

            def show_progress() -> None:
                if progress:
                    bar.update(self.step - first_step - bar.n)

            while self.step < last and not self.extinct:
                due = next_multiple(self.step, checkpoint_every)
                self._runner.advance(min(last, due), show_progress)
                show_progress()
                if checkpoint is not None and (self.step in (due, last) or self.extinct):
                    self.save(checkpoint)
        self._report_extinction()
        return pd.DataFrame(self._runner.rows(first_row))

    def record(self, steps: int, ids: Iterable[int] | None = None) -> pd.DataFrame:
        """Run the world on, and note what each agent does at every step.

        Parameters
        ----------
        steps : int
            How many more steps to run.
        ids : iterable of int, optional
            The agents to follow. By default, all are followed.

        Returns
        -------
        DataFrame
            A row for each agent alive after each step. The columns are step, id, age, x and y
            (in cells), heading, the five action values and behaviour.

        Examples
        --------
        >>> from gemergence.models import geb
        >>> tape = geb.World.arena(["0"] * 5).record(2, ids=[1, 3])
        >>> tape[["step", "id"]].to_numpy().tolist()
        [[1, 1], [1, 3], [2, 1], [2, 3]]
        """
        steps = whole_number("steps", steps, 0)
        wanted = None if ids is None else np.array([whole_number("an id", one, 0) for one in ids])
        seen, times = [np.empty(0, census.SIGHTING)], [0]
        for _ in progress_bar("Geb's steps", steps, range(steps)):
            if self.extinct:
                break
            self._runner.advance(self.step + 1)
            agents = self._living()
            if wanted is not None:
                agents = agents[np.isin(agents["id"], wanted)]
            seen.append(census.sightings(agents))
            times.append(self.step)
        self._report_extinction()
        when = np.repeat(times, [len(agents) for agents in seen])
        table = census.sighting_table(np.concatenate(seen), when, self.parameters.action_threshold)
        table.insert(0, "step", when)
        return table

    def agents(self) -> pd.DataFrame:
        """A table of the living, oldest first.

        Returns
        -------
        DataFrame
            Indexed by id, with the columns of `record`, and nodes and genotype_length.

        Examples
        --------
        >>> from gemergence.models import geb
        >>> geb.World.arena(["0", "0110"]).agents()["genotype_length"].to_dict()
        {0: 1, 1: 4}
        """
        agents = self._living()
        table = census.sighting_table(agents, self.step, self.parameters.action_threshold)
        sizes = {"nodes": agents["nodes"].astype(int), "genotype_length": agents["length"]}
        return table.assign(**sizes).set_index("id")

    def gene_pool(self) -> GenePool:
        """The genotypes of the living.

        Returns
        -------
        GenePool
            In the order of `agents`.

        Examples
        --------
        >>> from gemergence.models import geb
        >>> list(geb.World.arena(["0", "0110"]).gene_pool())
        ['0', '0110']
        """
        state = self._runner.whole_state()
        return snapshots.gene_pool(state, snapshots.living(state))

    def agent(self, id: int) -> Agent:
        """Look inside one living agent.

        Parameters
        ----------
        id : int
            One of the ids that index `agents`.

        Returns
        -------
        Agent
            Its genotype, rules, network, parents and behaviour.

        Examples
        --------
        >>> from gemergence.models import geb
        >>> print(*geb.World.arena(["111011001011100"]).agent(0).rules)
        any -> 1, 0; 011100
        """
        state, slots = self._runner.whole_state(), np.array([self._slot(id)])
        record, nodes = state.agents[slots[0]], state.nodes[slots[0]]
        threshold = self.parameters.action_threshold
        row = census.sighting_table(state.agents[slots], self.step, threshold).iloc[0]
        genotype = snapshots.gene_pool(state, slots)[0]
        return Agent(
            id=int(id),
            parents=tuple(int(record[n]) for n in ("actor", "mate") if record[n] != NO_PARENT),
            age=int(row["age"]),
            position=(float(row["x"]), float(row["y"])),
            heading=int(row["heading"]),
            actions={name: int(row[name]) for name in ACTIONS},
            behaviour=row["behaviour"],
            genotype=genotype,
            rules=kept_rules(genotype, self.parameters),
            network=read_network(record, nodes),
            outputs=nodes["output"][: record["nodes"]].copy(),
        )

    def mute(self, id: int, nodes: Iterable[int]) -> None:
        """Make a lesion: hide some of an agent's output nodes from the other agents' senses.

        The nodes still drive the agent's own actions, and its children don't inherit the lesion.

        Parameters
        ----------
        id : int
            A living agent, whose network has finished growing.
        nodes : iterable of int
            Positions of output nodes in its network. These replace any that were muted before.

        Examples
        --------
        >>> from gemergence.models import geb
        >>> arena = geb.World.arena(["0"] * 2)
        >>> statistics = arena.run(1)
        >>> arena.mute(0, [arena.agent(0).network.labels.index("o01")])
        """
        state = self._runner.whole_state()
        record = state.agents[self._slot(id)]
        if record["developing"]:
            raise ValueError(
                f"agent {id} is still growing, so its nodes have no fixed positions. Run the world "
                f"until its age is {self.parameters.development_steps}."
            )
        last = int(record["outputs"]) - 1
        chosen = {whole_number("an output node's position", node, 0, last) for node in nodes}
        record["muted"] = np.bitwise_or.reduce(1 << np.array([*chosen], np.int64))
        engine.summarise_all_outputs(state)

    def keep_ancestry(self, limit: int | None = None) -> None:
        """From now on, remember who descends from whom. This changes nothing in the run.

        Parameters
        ----------
        limit : int, optional
            The most agents to remember, at 67 bytes each. `Ancestry` says which are forgotten. The
            default is 100,000, or the smallest limit allowed if that is more: 16 for each cell.

        Examples
        --------
        >>> from gemergence.models import geb
        >>> world = geb.World(size=10)
        >>> world.keep_ancestry()
        >>> len(world.ancestry().table)
        100
        """
        if len(self._runner.whole_state().lives):
            raise ValueError("this world is keeping its ancestry already")
        self._runner.keep_ancestry(lives.checked_limit(limit, self.parameters))

    def ancestry(self) -> Ancestry:
        """The living and the remembered dead, since `keep_ancestry` was called.

        Returns
        -------
        Ancestry
            A copy, which doesn't change as the world runs on. `Ancestry` has examples.
        """
        state = self._runner.whole_state()
        if not len(state.lives):
            raise ValueError("this world keeps no ancestry: call keep_ancestry() before running it")
        return Ancestry(lives.up_to_date(state))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a checkpoint, from which `load` carries on exactly.

        Parameters
        ----------
        path : str or path
            Where to write. A failure leaves any earlier file there whole.

        Examples
        --------
        >>> import tempfile
        >>> from gemergence.models import geb
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     geb.World(size=10).save(f"{folder}/run.npz")
        ...     geb.World.load(f"{folder}/run.npz")
        <Geb world, 10 × 10, step 0, 100 alive>
        """
        with replacing(Path(path)) as temporary, temporary.open("wb") as file:
            file.write(self.to_bytes())
            file.flush()
            os.fsync(file.fileno())  # Without this, a power cut could leave an empty file.

    def to_bytes(self) -> bytes:
        """A checkpoint in memory.

        Returns
        -------
        bytes
            What `save` writes.

        Examples
        --------
        >>> from gemergence.models import geb
        >>> geb.World.from_bytes(geb.World(size=10).to_bytes())
        <Geb world, 10 × 10, step 0, 100 alive>
        """
        snapshot = snapshots.capture(self._runner.whole_state())
        return pack(Saved(self.seed, self.parameters, snapshot, self._runner.rows()))

    def _slot(self, id: int) -> int:
        agents = self._runner.whole_state().agents
        slots = np.flatnonzero(agents["alive"] & (agents["id"] == id))
        if not len(slots):
            raise KeyError(f"no living agent has the id {id!r}; agents() lists those that do")
        return int(slots[0])

    def _living(self) -> np.ndarray:
        state = self._runner.whole_state()
        return state.agents.take(snapshots.living(state))

    def _start_checkpoint(self, path: Path) -> None:
        """Save at once, so that a bad path fails early, but never over another run's work."""
        if path.exists():
            other = unpack(path.read_bytes(), str(path))
            step = other.snapshot.clock["step"]
            same_run = (other.seed, other.parameters) == (self.seed, self.parameters)
            same_past = self._runner.rows().tobytes().startswith(other.history.tobytes())
            if not (same_run and same_past and step <= self.step):
                raise FileExistsError(
                    f"{path} holds a run at step {step:,} that would be lost. "
                    "Carry on from it with World.load(path), or give another path."
                )
        self.save(path)

    def _report_extinction(self) -> None:
        if self.extinct:
            message = f"Geb's population died out at step {self.step:,}"
            warnings.warn(message, ExtinctionWarning, stacklevel=3)
