"""Trials of evolved genotypes in a small arena, where nobody is born and nobody dies."""

import copy
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from scipy import stats

from gemergence import batch
from gemergence.experiments.geb import arenas
from gemergence.experiments.geb.arenas import SETTLE, next_seed, pick
from gemergence.experiments.geb.runs import Run
from gemergence.models import geb

SIDE = 6  # cells: with 16 agents, the arena is about as crowded as a world of spinners
COMPANY = 16
EARLY = 5000  # the step from which early agents are taken
SCORED = 100  # steps


def profile(
    genotype: str, company: Sequence[str], parameters: geb.Parameters, seed: int
) -> dict[str, float]:
    """The share of steps that an agent spends spinning, and on each action, in given company."""
    world = arenas.arena([genotype, *company], parameters, seed, size=SIDE)
    world.run(SETTLE, progress=False)
    tape = world.record(SCORED, ids=[0])
    strong = tape[list(geb.ACTIONS)] > parameters.action_threshold
    return {"spinning": (tape["behaviour"] == "spinner").mean(), **strong.mean()}


def activation(runs: Iterable[Run], count: int) -> pd.DataFrame:
    """How much spinners spin alone, and in three kinds of company.

    Parameters
    ----------
    runs : iterable of Run
        Those that spinners never dominated are left out.
    count : int
        The number of spinners to try from each.

    Returns
    -------
    DataFrame
        A row for each spinner, with its share of steps spent spinning: `alone`, with its `fellows`,
        with its run's `early agents`, and with `founders`.
    """
    tasks = [
        run.label
        | {"spinners": spinners, "early": arenas.adults(arenas.era(run.samples, EARLY))}
        | {"parameters": run.parameters, "count": count, "seed": run.seed("activation")}
        for run in runs
        if (spinners := arenas.dominant_spinners(run.samples))
    ]
    return pd.concat(batch.run(in_company, tasks), ignore_index=True)


def in_company(
    spinners: list[str],
    early: list[str],
    parameters: geb.Parameters,
    count: int,
    seed: int,
    **label: str | int,
) -> pd.DataFrame:
    """One run's rows of `activation`."""
    random, rows = np.random.default_rng(seed), []
    pools = {"fellows": spinners, "early agents": early, "founders": ["0"]}
    for genotype in pick(spinners, count, random):
        others = {name: pick(pool, COMPANY - 1, random) for name, pool in pools.items()}
        trial, row = next_seed(random), dict[str, object](label)
        for name, company in {"alone": [], **others}.items():
            row[name] = profile(genotype, company, parameters, trial)["spinning"]
        rows.append(row)
    return pd.DataFrame(rows)


def lesions(runs: Iterable[Run], groups: int) -> pd.DataFrame:
    """How much groups of spinners spin when some of their outputs are hidden from each other.

    A *signal* is an output that causes no action. A hidden output still drives its own action.

    Parameters
    ----------
    runs : iterable of Run
        Those that spinners never dominated are left out.
    groups : int
        The number of groups of 16 spinners to try from each.

    Returns
    -------
    DataFrame
        A row for each group, with its share of steps spent spinning when it is `intact`, and with
        `all signals` or `all outputs` hidden. The matched pair, `signals` and `control`, hide the
        same number of each agent's signals and of its action outputs: as many as it has of the
        rarer kind. `hidden` is the mean of that number, and `listening` is the share of agents
        that have an input which matches one of their own signals.
    """
    tasks = [
        run.label
        | {"spinners": spinners, "parameters": run.parameters}
        | {"groups": groups, "seed": run.seed("lesions")}
        for run in runs
        if (spinners := arenas.dominant_spinners(run.samples))
    ]
    return pd.concat(batch.run(lesioned, tasks), ignore_index=True)


def lesioned(
    spinners: list[str], parameters: geb.Parameters, groups: int, seed: int, **label: str | int
) -> pd.DataFrame:
    """One run's rows of `lesions`."""
    random, rows = np.random.default_rng(seed), []
    for _ in range(groups):
        members = pick(spinners, COMPANY, random)
        grown = arenas.arena(members, parameters, next_seed(random), size=SIDE)
        grown.run(parameters.development_steps, progress=False)
        networks = [geb.develop(one, overlap_filter=parameters.overlap_filter) for one in members]
        plans = [lesion_plan(network, parameters, random) for network in networks]
        row = {name: _spinning_with(grown, [plan[name] for plan in plans]) for name in plans[0]}
        row["hidden"] = float(np.mean([len(plan["signals"]) for plan in plans]))
        row["listening"] = float(np.mean([listens_for_signals(n, parameters) for n in networks]))
        rows.append(label | row)
    return pd.DataFrame(rows)


def _outputs(network: geb.Network, parameters: geb.Parameters) -> tuple[list[int], list[int]]:
    """The positions of a network's signals, and of its action outputs."""
    outputs = network.characters[: network.kinds.count("output")]
    acting = [n for n, text in enumerate(outputs) if text.startswith(parameters.action_characters)]
    return [node for node in range(len(outputs)) if node not in acting], acting


def lesion_plan(
    network: geb.Network, parameters: geb.Parameters, random: np.random.Generator
) -> dict[str, list[int]]:
    """The output nodes that each of the `lesions` hides."""
    signals, acting = _outputs(network, parameters)
    matched = min(len(signals), len(acting))
    return {
        "intact": [],
        "signals": random.permutation(signals)[:matched].tolist(),
        "control": random.permutation(acting)[:matched].tolist(),
        "all signals": signals,
        "all outputs": signals + acting,
    }


def listens_for_signals(network: geb.Network, parameters: geb.Parameters) -> bool:
    """Whether one of a network's inputs matches one of its own signals, as in Figure 3."""
    signals, _ = _outputs(network, parameters)
    wanted = tuple(label[2:] for label in network.labels if label[0] == "i")
    return any(network.characters[node].startswith(wanted) for node in signals)


def _spinning_with(grown: geb.World, hidden: list[list[int]]) -> float:
    world = copy.copy(grown)
    for id, nodes in enumerate(hidden):
        world.mute(id, nodes)
    world.run(SETTLE, progress=False)
    return float((world.record(SCORED)["behaviour"] == "spinner").mean())


def among_copies(genotypes: list[str], parameters: geb.Parameters, seed: int) -> pd.DataFrame:
    """Each genotype's `profile` among copies of itself: the same surroundings for all."""
    random = np.random.default_rng(seed)
    rows = [profile(one, [one] * (COMPANY - 1), parameters, next_seed(random)) for one in genotypes]
    return pd.DataFrame(rows, columns=["spinning", *geb.ACTIONS], dtype=float)


def compare(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """The change in each trait between two groups' profiles, with corrected rank-sum p-values."""
    pvalues = stats.mannwhitneyu(first, second).pvalue * first.shape[1]
    table = {"change": second.mean() - first.mean(), "pvalue": np.minimum(pvalues, 1)}
    return pd.DataFrame(table).rename_axis("trait")
