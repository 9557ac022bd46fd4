"""Ensembles of Geb runs, cut into cached pieces that the notebooks share."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from gemergence import batch
from gemergence.experiments.geb.pieces import Piece, Sample, run_piece
from gemergence.models import geb

PIECE = 50_000
MAJORITY_ROWS = 10  # a majority must hold over this many rows, which is 1,000 steps


@dataclass
class Run:
    """A run's statistics, its samples, and its saved world at the end of each piece."""

    number: int
    reading: str
    history: pd.DataFrame = field(repr=False)
    saved: dict[int, bytes] = field(repr=False)
    samples: list[Sample] = field(repr=False, default_factory=list)

    @property
    def step(self) -> int:
        return max(self.saved)

    @property
    def extinct(self) -> bool:
        return bool(self.history["extinct"].any())

    def world(self, step: int) -> geb.World:
        """The world as it was at a step, rerun from the last save before it."""
        world = geb.World.from_bytes(self.saved[max(s for s in self.saved if s <= step)])
        world.run(step - world.step, progress=False)
        return world

    def add(self, piece: Piece) -> None:
        world = geb.World.from_bytes(piece.saved)
        self.history, self.saved[world.step] = world.history, piece.saved
        self.samples += piece.samples


def ensemble(count: int, steps: int, reading: str = "paper", **constants: Any) -> list[Run]:
    """The first `count` runs of a reading, each to `steps` or to its extinction."""
    return ensembles({reading: count}, steps, **constants)[reading]


def ensembles(counts: Mapping[str, int], steps: int, **constants: Any) -> dict[str, list[Run]]:
    """An `ensemble` for each reading in `counts`. Run together, they keep more cores busy."""
    runs = [
        _unstarted(number, reading, geb.World(seed, reading, **constants))
        for reading, count in counts.items()
        for number, seed in enumerate(batch.seeds(count, f"geb {reading}"))
    ]
    for start in range(0, steps, PIECE):
        length = min(PIECE, steps - start)
        # The busiest go first, so that no core waits long for the last.
        going = sorted((run for run in runs if not run.extinct), key=_recent_births, reverse=True)
        tasks = [{"saved": run.saved[start], "steps": length} for run in going]
        pieces = batch.run(run_piece, tasks, f"Geb to step {start + length:,} of {steps:,}")
        for run, piece in zip(going, pieces, strict=True):
            run.add(piece)
    return {reading: [run for run in runs if run.reading == reading] for reading in counts}


def _unstarted(number: int, reading: str, world: geb.World) -> Run:
    return Run(number, reading, world.history, {0: world.to_bytes()})


def _recent_births(run: Run) -> int:
    return int(run.history["births"].diff().tail(10).sum())


def shares(history: pd.DataFrame, rows: int = MAJORITY_ROWS) -> pd.DataFrame:
    """Each behaviour's share of the adults, pooled over the last `rows` rows, by step."""
    counts = history.set_index("step")[list(geb.BEHAVIOURS)].rolling(rows).sum().dropna()
    return counts.div(counts.sum(axis=1), axis=0)


def first_majorities(history: pd.DataFrame) -> pd.Series:
    """The first step at which each behaviour had over half the adults, or NaN."""
    majority = shares(history) > 0.5
    steps = {
        name: majority.index[held].min() if held.any() else np.nan
        for name, held in majority.items()
    }
    return pd.Series(steps, dtype=float)


def block_means(runs: Iterable[Run], steps: int) -> pd.DataFrame:
    """Every run's statistics averaged over blocks of `steps`, labelled by their last step."""
    columns = ["population", "reproducing", "killing", "genotype_length", "nodes", "adults"]
    tables = {}
    for run in runs:
        ends = (-(-run.history["step"] // steps) * steps).rename("step")
        means = run.history[[*columns, *geb.BEHAVIOURS]].groupby(ends).mean()
        tables[run.reading, run.number] = means
    return pd.concat(tables, names=["reading", "run"]).reset_index()


def rules_established(run: Run) -> float:
    """The first sampled step at which most genotypes held a rule, or NaN."""
    parameters = run.world(0).parameters
    for sample in run.samples:
        owners, _ = sample.genes.rules(parameters)
        if len(np.unique(owners)) > len(sample.genes) / 2:
            return sample.step
    return np.nan


def milestones(run: Run) -> dict[str, Any]:
    """When things first happened in a run, and what came before the spinners."""
    majorities = first_majorities(run.history)
    takeover = majorities["spinner"]
    early = run.history[~(run.history["step"] >= takeover)]
    counts = early[list(geb.BEHAVIOURS)].sum()
    killers = majorities[["spinner", "everything", "forward_kill", "other_killer"]].dropna()
    return {
        "reading": run.reading,
        "run": run.number,
        "extinct": run.extinct,
        "rules_by": rules_established(run),
        "commonest_early": counts.idxmax(),
        "simple_strategies": (counts["everything"] + counts["forward_kill"]) / counts.sum(),
        "first_killers": killers.idxmin() if len(killers) else "none",
        "takeover": takeover,
        "truncated": run.history["truncated"].iloc[-1],
    }
