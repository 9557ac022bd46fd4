"""Ensembles of Geb runs, cut into cached pieces that the notebooks share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace

import pandas as pd

from gemergence import batch
from gemergence.experiments.geb.pieces import Piece, Sample, run_piece
from gemergence.models import geb
from gemergence.models.geb.parameters import Constant

PIECE = 50_000  # steps
FEW = 20  # A population this small is nearly extinct. Channon's later program allows no smaller.

# The three named readings, and the other ways to combine the overlap filter with the noise on
# actions. Quiet noise has the range of a resting neuron's output, and loud noise that of the noise
# inside a neuron.
MODELS = geb.READINGS | {
    "no filter": geb.Parameters(overlap_filter=False),
    "quiet": geb.Parameters(idle_noise=300),
    "loud": geb.Parameters(idle_noise=600),
    "loud, no filter": geb.Parameters(idle_noise=600, overlap_filter=False),
}


@dataclass
class Run:
    """One run of one model.

    Attributes
    ----------
    model : str
        Its key in `MODELS`.
    number : int
        Its place among that model's runs.
    parameters : Parameters
        Its constants.
    history : DataFrame
        Its statistics, as `World.history` gives them.
    saved : dict
        Its checkpoint at the end of each piece, by step.
    samples : list of Sample
        Everyone alive at each 1,000th step.
    """

    model: str
    number: int
    parameters: geb.Parameters = field(repr=False)
    history: pd.DataFrame = field(repr=False)
    saved: dict[int, bytes] = field(repr=False)
    samples: list[Sample] = field(repr=False, default_factory=list)

    @property
    def step(self) -> int:
        """The last step that it reached."""
        return max(self.saved)

    @property
    def extinct(self) -> bool:
        """Whether it died out."""
        return bool(self.history["extinct"].any())

    @property
    def label(self) -> dict[str, str | int]:
        """The columns that name it in a table."""
        return {"model": self.model, "run": self.number}

    def seed(self, purpose: str) -> int:
        """A seed for one experiment on this run, independent of every other."""
        return batch.seeds(self.number + 1, f"geb {purpose}, {self.model}")[-1]

    def between(self, first: float, last: float) -> list[Sample]:
        """The samples after the step `first`, up to and including the step `last`."""
        return [sample for sample in self.samples if first < sample.step <= last]

    def last_save(self, step: int) -> bytes:
        """The latest checkpoint at or before a step."""
        return self.saved[max(saved for saved in self.saved if saved <= step)]

    def world(self, step: int) -> geb.World:
        """The world as it was at a step, rerun from the last save before it."""
        world = geb.World.from_bytes(self.last_save(step))
        world.run(step - world.step, progress=False)
        return world

    def add(self, piece: Piece) -> None:
        """Extend the run by its next piece."""
        world = geb.World.from_bytes(piece.saved)
        self.history, self.saved[world.step] = world.history, piece.saved
        self.samples += piece.samples


def ensemble(counts: Mapping[str, int], steps: int, **changes: Constant) -> list[Run]:
    """Run several models side by side, each run to `steps` or to its extinction.

    Asking for more runs or more steps extends the same runs, and reuses what is cached.

    Parameters
    ----------
    counts : mapping
        The number of runs for each of some keys of `MODELS`.
    steps : int
        A multiple of 1,000.
    **changes
        Changes to the constants of every model.

    Returns
    -------
    list of Run
        In the order of `counts`.
    """
    runs = [
        _unstarted(model, number, replace(MODELS[model], **changes), seed)  # type: ignore[arg-type]
        for model, count in counts.items()
        for number, seed in enumerate(batch.seeds(count, f"geb world, {model}"))
    ]
    for start in range(0, steps, PIECE):
        length = min(PIECE, steps - start)
        # The busiest go first, so that no core waits long for the last.
        going = sorted((run for run in runs if not run.extinct), key=_recent_births, reverse=True)
        tasks = [{"saved": run.saved[start], "steps": length} for run in going]
        pieces = batch.run(run_piece, tasks, f"Geb to step {start + length:,} of {steps:,}")
        for run, piece in zip(going, pieces, strict=True):
            run.add(piece)
    return runs


def long_ensemble(sizes: Mapping[str, Sequence[int]], **changes: Constant) -> list[Run]:
    """An `ensemble` in which each model has its own [number of runs, number of steps]."""
    parts = (ensemble({model: count}, steps, **changes) for model, (count, steps) in sizes.items())
    return [run for part in parts for run in part]


def _unstarted(model: str, number: int, parameters: geb.Parameters, seed: int) -> Run:
    world = geb.World(seed, **asdict(parameters))
    return Run(model, number, parameters, world.history, {0: world.to_bytes()})


def _recent_births(run: Run) -> int:
    return int(run.history["births"].diff().tail(10).sum())


def block_means(runs: Iterable[Run], steps: int) -> pd.DataFrame:
    """Every run's statistics averaged over blocks of `steps`, labelled by their last step."""
    columns = ["population", "reproducing", "killing", "genotype_length", "nodes", "adults"]
    tables = {}
    for run in runs:
        ends = (-(-run.history["step"] // steps) * steps).rename("step")
        means = run.history[[*columns, *geb.BEHAVIOURS]].groupby(ends).mean()
        tables[run.model, run.number] = means
    return pd.concat(tables, names=["model", "run"]).reset_index()


def fates(runs: Iterable[Run]) -> pd.DataFrame:
    """A row for each run: how far it got, and how near it came to dying out.

    `fewest` is its lowest population at a census, `steps_with_few` the time that it spent with no
    more than `FEW` agents, and `truncated` its count of rules with a character too long to store.
    """
    rows = []
    for run in runs:
        populations, end = run.history["population"], run.history.iloc[-1]
        durations = run.history["step"].diff().fillna(run.history["step"])
        rows.append(
            run.label
            | {"step": run.step, "extinct": run.extinct, "fewest": populations.min()}
            | {"steps_with_few": int(durations[populations <= FEW].sum())}
            | {name: round(end[name]) for name in ("births", "genotype_length", "truncated")}
        )
    return pd.DataFrame(rows)
