"""A Geb world: run it, watch it, look inside it, and save it."""

import os
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from tqdm import tqdm

from gemergence.arguments import whole_number
from gemergence.models.geb import census, engine, population
from gemergence.models.geb.anatomy import Agent, Network, kept_rules
from gemergence.models.geb.checkpoint import Saved, pack, unpack
from gemergence.models.geb.genepool import GenePool
from gemergence.models.geb.parameters import ACTIONS, CELL, Parameters, choose
from gemergence.models.geb.state import NO_PARENT
from gemergence.runtime.files import replacing

CENSUS_EVERY = 100


class ExtinctionWarning(UserWarning):
    """A run ended early, because fewer than two agents were left."""


class World:
    """Channon and Damper's world of agents that evolve by natural selection alone.

    ``reading`` is "paper" or "channon", and ``constants`` change any field of `Parameters`.
    A seed and the constants fix the whole run, however it is cut into calls or saved files.
    """

    def __init__(self, seed: int = 0, reading: str = "paper", **constants: Any) -> None:
        parameters = choose(reading, constants)
        count = parameters.size**2 if parameters.founders is None else parameters.founders
        one = GenePool.from_text([parameters.founder_genotype])
        genes = GenePool(one.words.repeat(count, axis=0), one.lengths.repeat(count))
        self._take_up(_founded(genes, None, None, parameters, seed))

    @classmethod
    def arena(
        cls,
        genotypes: Iterable[str],
        positions: ArrayLike | None = None,
        headings: ArrayLike | None = None,
        seed: int = 0,
        reading: str = "paper",
        **constants: Any,
    ) -> Self:
        """Newborns of chosen genotypes, with ids 0, 1, …, in a world where nothing evolves.

        ``positions`` are (x, y) in cells and ``headings`` in degrees clockwise from up; both are
        random by default. Agents try to breed and kill, but to no effect. ``lethal=True`` lets them
        kill, and ``breeding=True`` gives them children that are exact copies of the one who acted.
        """
        fixed = {"breeding": False, "lethal": False, "crossover": False, "mutations": 0}
        parameters = choose(reading, fixed | constants)
        genes = GenePool.from_text(genotypes)
        return cls._from_saved(_founded(genes, positions, headings, parameters, seed))

    @classmethod
    def load(cls, path: str | os.PathLike) -> Self:
        """Open a checkpoint. A damaged one raises `CheckpointError`."""
        return cls._from_saved(unpack(Path(path).read_bytes(), str(path)))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """The inverse of `to_bytes`."""
        return cls._from_saved(unpack(data, "This data"))

    @classmethod
    def _from_saved(cls, saved: Saved) -> Self:
        world = cls.__new__(cls)
        world._take_up(saved)
        return world

    def _take_up(self, saved: Saved) -> None:
        self._seed, self._parameters = saved.seed, saved.parameters
        self._state = population.restore(saved.snapshot, saved.parameters)
        self._history = bytearray(saved.history.tobytes())  # census rows, packed

    def __repr__(self) -> str:
        size, fate = self.parameters.size, ", extinct" * self.extinct
        return f"<Geb world, {size} × {size}, step {self.step:,}, {self.population} alive{fate}>"

    @property
    def seed(self) -> int:
        return self._seed

    @property
    def parameters(self) -> Parameters:
        """The constants, which are fixed for the world's life."""
        return self._parameters

    @property
    def step(self) -> int:
        """The number of steps run so far."""
        return int(self._state.clock["step"][0])

    @property
    def population(self) -> int:
        return int(self._state.clock["population"][0])

    @property
    def extinct(self) -> bool:
        """Whether too few are left to breed. Running does nothing more."""
        return census.is_extinct(self._state)

    @property
    def history(self) -> pd.DataFrame:
        """Every row of statistics since step 0, including those from before a checkpoint."""
        return pd.DataFrame(self._rows_from(0))

    def run(
        self,
        steps: int,
        checkpoint: str | os.PathLike | None = None,
        checkpoint_every: int = 10_000,
        progress: bool = True,
    ) -> pd.DataFrame:
        """Run ``steps`` more steps, and return a row of statistics for each 100th.

        With a ``checkpoint`` path, the world saves itself there at the start, at the end and every
        ``checkpoint_every`` steps; `load` carries on from it. Extinction ends the run with a last
        row and an `ExtinctionWarning`. A progress bar appears after a few seconds.
        """
        last = self.step + whole_number("steps", steps, 0)
        checkpoint_every = whole_number("checkpoint_every", checkpoint_every, 1)
        if checkpoint is not None:
            self._claim(Path(checkpoint))
        start = len(self._history)
        bar = tqdm(desc="Geb", total=steps, unit="step", delay=3, leave=False, disable=not progress)
        with bar:
            while self.step < last and not self.extinct:
                before, due = self.step, _next_multiple(self.step, checkpoint_every)
                self._advance(min(last, due, _next_multiple(before, CENSUS_EVERY)))
                bar.update(self.step - before)
                if checkpoint is not None and (self.step in (due, last) or self.extinct):
                    self.save(checkpoint)
        self._report_extinction()
        return pd.DataFrame(self._rows_from(start))

    def record(self, steps: int, ids: Iterable[int] | None = None) -> pd.DataFrame:
        """Run ``steps`` more steps, and return a row for each agent alive after each of them.

        The columns are step, id, age, x and y (in cells), heading, the five action values and
        behaviour. ``ids`` keeps only those agents.
        """
        last = self.step + whole_number("steps", steps, 0)
        wanted = None if ids is None else [whole_number("an id", one, 0) for one in ids]
        seen, times = [np.empty(0, census.SIGHTING)], [0]
        while self.step < last and not self.extinct:
            self._advance(self.step + 1)
            agents = self._state.agents.take(population.living(self._state))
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
        """The living, indexed by id, with `record`'s columns, nodes and genotype length."""
        agents = self._state.agents[population.living(self._state)]
        table = census.sighting_table(agents, self.step, self.parameters.action_threshold)
        sizes = {"nodes": agents["nodes"].astype(int), "genotype_length": agents["length"]}
        return table.assign(**sizes).set_index("id")

    def gene_pool(self) -> GenePool:
        """The genotypes of the living, in the order of `agents`. An item is a string of bits."""
        return population.gene_pool(self._state, population.living(self._state))

    def agent(self, id: int) -> Agent:
        """A living agent's genotype, rules, network, parents and behaviour."""
        state = self._state
        slots = np.flatnonzero(state.agents["alive"] & (state.agents["id"] == id))
        if not len(slots):
            raise KeyError(f"no living agent has the id {id!r}; agents() lists those that do")
        record, nodes = state.agents[slots[0]], state.nodes[slots[0]]
        threshold = self.parameters.action_threshold
        row = census.sighting_table(state.agents[slots], self.step, threshold).iloc[0]
        genotype = population.gene_pool(state, slots)[0]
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
            network=Network.from_records(record, nodes),
            outputs=nodes["output"][: record["nodes"]].copy(),
        )

    def save(self, path: str | os.PathLike) -> None:
        """Write a checkpoint. A failure leaves any earlier file at ``path`` whole."""
        with replacing(Path(path)) as temporary, temporary.open("wb") as file:
            file.write(self.to_bytes())
            file.flush()
            os.fsync(file.fileno())  # so that a power cut can't leave the new name on no data

    def to_bytes(self) -> bytes:
        """What `save` writes."""
        self._advance(self.step)
        snapshot = population.capture(self._state)
        return pack(Saved(self.seed, self.parameters, snapshot, self._rows_from(0)))

    def _advance(self, last_step: int) -> None:
        """Run to a step no later than the next census, first finishing any interrupted work."""
        for step in (self.step, last_step):
            while (status := engine.advance(self._state, step)) != engine.DONE:
                self._state = population.enlarged(self._state, status)
            due = self.step and (self.step % CENSUS_EVERY == 0 or self.extinct)
            if due and self.step not in self._rows_from(-census.ROW.itemsize)["step"]:
                self._history += np.array(census.count(self._state), census.ROW).tobytes()

    def _rows_from(self, byte: int) -> np.ndarray:
        return np.frombuffer(self._history[byte:], census.ROW)

    def _claim(self, path: Path) -> None:
        """Save at once, so that a bad path fails early, but never over another run's work."""
        if path.exists():
            other = unpack(path.read_bytes(), str(path))
            step = other.snapshot.clock["step"]
            same_run = (other.seed, other.parameters) == (self.seed, self.parameters)
            is_past = step <= self.step and self._history.startswith(other.history.tobytes())
            if not (same_run and is_past):
                raise FileExistsError(
                    f"{path} holds a run at step {step:,} that would be lost. "
                    "Carry on from it with World.load(path), or give another path."
                )
        self.save(path)

    def _report_extinction(self) -> None:
        if self.extinct:
            message = f"Geb's population died out at step {self.step:,}"
            warnings.warn(message, ExtinctionWarning, stacklevel=3)


def _next_multiple(step: int, period: int) -> int:
    return step + period - step % period


def _founded(
    genes: GenePool,
    positions: ArrayLike | None,
    headings: ArrayLike | None,
    parameters: Parameters,
    seed: int,
) -> Saved:
    seed, size, count = whole_number("seed", seed, 0), parameters.size, len(genes)
    if count > size**2:
        raise ValueError(f"{count} agents don't fit in {size**2} cells")
    random = np.random.default_rng([seed, 1])
    if positions is None:
        positions = np.c_[np.divmod(random.permutation(size**2)[:count], size)] + 0.5
    if headings is None:
        headings = random.integers(360, size=count)
    units = np.floor(_finite(positions, (count, 2), "positions") * CELL) % (size * CELL)
    if len(np.unique(units // CELL, axis=0)) < count:
        raise ValueError("two of the positions are in one cell, which holds only one agent")
    degrees = np.round(_finite(headings, (count,), "headings")) % 360
    snapshot = population.founders(genes, units, degrees, parameters, seed)
    return Saved(seed, parameters, snapshot, np.empty(0, census.ROW))


def _finite(values: ArrayLike, shape: Sequence[int], name: str) -> np.ndarray:
    array = np.asarray(values, float)
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite numbers of shape {shape}, a row for each genotype")
    return array
