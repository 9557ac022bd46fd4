"""The predator's claims under every combination of the choices that the paper leaves open.

A *program* settles the choices that evolution feels, so each needs its own runs of evolution. The
other choices concern only condition 2 or the analysis, and are crossed within each program.
"""

from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

import pandas as pd

from gemergence import measures
from gemergence.experiments import predator_prey as experiment
from gemergence.experiments import predator_prey_claims as claims
from gemergence.experiments import statistics
from gemergence.experiments.predator_prey import Predator
from gemergence.models import predator_prey
from gemergence.models.predator_prey import READINGS, Evolution, Trial

# Each choice's values, with the column or option that each one selects.
TARGETS = {"fixed at the start": False, "always the nearest": True}
T_TESTS = {"Student's": True, "Welch's": False}
AIC_LIMITS = {"10": "aic_order", "20": "aic_order_to_20"}
# The three claims of a ranking: each one's name, any further choice, and the column that it ranks.
RANKINGS: list[tuple[str, dict[str, str], str]] = [
    ("predator-order", {}, "autonomy"),
    ("predator-order-8", {}, "order_8"),
    ("predator-nonlinear", {"the degree": "2"}, "quadratic"),
    ("predator-nonlinear", {"the degree": "3"}, "nonlinear"),
]
UNEVOLVED_TRIALS = 2  # of each controller of generation 0

_simulate: Callable[..., Trial] = predator_prey.simulate


class Program(NamedTuple):
    """One way to build the model: a reading of the network, and constants that differ."""

    name: str
    reading: str
    constants: dict[str, bool]

    @property
    def choices(self) -> dict[str, str]:
        """How it settles each choice, in words."""
        network = READINGS[self.reading]
        sees_across = self.constants.get("wrap_distances", True)
        return {
            "which sensors respond": "both of a pair" if network.base else "only the prey's side",
            "the input neurons": "logistic" if network.logistic_inputs else "linear",
            "seeing across the edges": "yes" if sees_across else "no",
            "a caught prey": "jumps away" if self.constants.get("respawn") else "carries on",
        }

    @property
    def apart(self) -> str:
        """Why it fails the paper's plain description, or "" if it doesn't."""
        jumps = self.constants.get("respawn")
        return "prey jump, where the paper's move 3 u a step" if jumps else ""


PROGRAMS = (
    *(Program(reading, reading, {}) for reading in READINGS),
    *(Program(f"{r}, blind across edges", r, {"wrap_distances": False}) for r in READINGS),
    Program("one-sided, prey jump", "one-sided", {"respawn": True}),
)


class Sizes(NamedTuple):
    """How much to run. `controllers` gives the runs of evolution for each of `PROGRAMS`."""

    controllers: list[int]
    unevolved: int
    trials: int
    steps: int
    generations: int


class Results(NamedTuple):
    """The crossed experiment's tables.

    Attributes
    ----------
    readings : pandas.DataFrame
        A row for each claim under each combination of the choices that can affect it, with its
        program, what was measured and its verdict.
    summary : pandas.DataFrame
        A row for each program: the share of controllers that give the paper's ranking, the change
        in G-autonomy since generation 0, their intervals, and the fit.
    means : pandas.DataFrame
        The mean G-autonomy of each predator in each program.
    """

    readings: pd.DataFrame
    summary: pd.DataFrame
    means: pd.DataFrame


def run(sizes: Sizes) -> Results:
    """Evolve, measure and judge each of `PROGRAMS`."""
    readings, summary, means = [], {}, []
    for program, count in zip(PROGRAMS, sizes.controllers, strict=True):
        runs, table, unevolved = _measure(program, count, sizes)
        usual = _with_target(table, retarget=False)
        change = statistics.difference(claims.independent_values(usual)[4], unevolved)
        readings += [
            {"program": program.name, "id": claim, **program.choices, **choices}
            | finding._asdict()
            | {"apart": program.apart}
            for claim, choices, finding in _findings(table, runs, change)
        ]
        summary[program.name] = _summary(usual, change)
        means.append(_means(table).assign(program=program.name))
    return Results(
        pd.DataFrame(readings),
        pd.DataFrame.from_dict(summary, orient="index").rename_axis("program"),
        pd.concat(means, ignore_index=True)[["program", "predator", "autonomy"]],
    )


def analysis(**options: object) -> dict[str, float]:
    """The paper's analysis of one trial, with the other degree and the other limit for AIC."""
    data = experiment.series(_simulate(**options))
    return experiment.papers_measures(data) | {
        "quadratic": experiment.autonomy_in(data, degree=2),
        "aic_order_to_20": measures.select_order(data, criterion="aic", max_order=20),
    }


def _measure(
    program: Program, count: int, sizes: Sizes
) -> tuple[list[Evolution], pd.DataFrame, pd.Series]:
    """A program's evolutions, its predators' trials, and the G-autonomies of generation 0."""
    options = {"reading": program.reading, **program.constants}
    # With the usual constants, this extends notebook 03's runs, which come from the cache.
    stream = " ".join(["evolution", *program.constants])
    runs = experiment.evolutions(count, stream, generations=sizes.generations, **options)
    variants = [
        Predator({"condition": 2, "variant": "retarget"}, {"condition": 2, "retarget": True}),
        Predator({"condition": 3, "variant": "turn limited"}, {"condition": 3, "turn_limit": 1}),
    ]
    predators = experiment.rule_followers() + variants + experiment.evolved(runs)
    stream = f"crossed {program.name}"
    table = experiment.run_trials(
        analysis, predators, sizes.trials, stream, steps=sizes.steps, **program.constants
    )
    starts = experiment.evolutions(sizes.unevolved, stream, generations=1, **options)
    before = experiment.run_trials(
        experiment.autonomy,
        experiment.evolved(starts, 0),
        UNEVOLVED_TRIALS,
        stream,
        steps=sizes.steps,
    )
    return runs, table.fillna({"variant": ""}), before.groupby("controller")["autonomy"].mean()


def _with_target(table: pd.DataFrame, retarget: bool) -> pd.DataFrame:
    """The trials of the four conditions, with one of the two forms of condition 2."""
    wanted = table["condition"].map({2: "retarget" if retarget else ""}).fillna("")
    return table[table["variant"] == wanted]


def _findings(
    table: pd.DataFrame, runs: list[Evolution], change: statistics.Difference
) -> Iterator[tuple[str, dict[str, str], claims.Finding]]:
    """Each claim's finding in one program, under each combination of the remaining choices."""
    yield "evolution-converges", {}, claims.convergence(runs)
    yield "evolution-raises-autonomy", {}, claims.rise(change)
    for target, retarget in TARGETS.items():
        trials, chosen = _with_target(table, retarget), {"the chasing predator's target": target}
        yield "predator-stationary", chosen, claims.stationarity(trials)
        yield "predator-fit", chosen, claims.fit(trials)
        for limit, column in AIC_LIMITS.items():
            yield "predator-aic", chosen | {"AIC's limit": limit}, claims.aic_order(trials, column)
        for (claim, degree, column), (test, equal_var) in product(RANKINGS, T_TESTS.items()):
            finding = claims.ranking(trials, column, equal_var)
            yield claim, chosen | degree | {"the t-test": test}, finding


def _summary(table: pd.DataFrame, change: statistics.Difference) -> dict[str, float]:
    ranked = claims.share_ranked(table)
    row = {"controllers": float(ranked.runs)}
    for name, (estimate, low, high) in {"ranking": ranked[:3], "rise": change[:3]}.items():
        row |= {name: estimate, f"{name}_low": low, f"{name}_high": high}
    return row | {"adjusted_r2": claims.mean_of_conditions(table, "adjusted_r2").estimate}


def _means(table: pd.DataFrame) -> pd.DataFrame:
    """One row for each rule, and one for each evolved controller."""
    names = {
        (1, ""): "1: random",
        (2, ""): "2: chasing",
        (2, "retarget"): "2, retargeting",
        (3, ""): "3: battery-led",
        (3, "turn limited"): "3, turn limited",
        (4, ""): "4: evolved",
    }
    predator = [names[key] for key in zip(table["condition"], table["variant"], strict=True)]
    groups = table.assign(predator=predator).groupby(["predator", "controller"], dropna=False)
    return groups["autonomy"].mean().reset_index()
