"""What notebooks 02, 03 and 16 find about the predators, as tables and as claims.

`runs` maps each reading of the network to its runs of evolution, and `trials` is a table from
`predator_prey.run_trials`. The rules themselves are in `predator_prey_claims`.
"""

from collections.abc import Callable, Mapping, Sequence

import pandas as pd

from gemergence.experiments import predator_prey_claims as rules
from gemergence.experiments import predator_prey_crossed as crossed
from gemergence.experiments import statistics
from gemergence.experiments.claim import Claim
from gemergence.experiments.statistics import Difference
from gemergence.models.predator_prey import Controller, Evolution, Trial

Runs = Mapping[str, Sequence[Evolution]]

START = "its own generation 0"
_PAPER_SAYS = {
    "predator-order": "G-autonomy ranks the predators random, evolved, battery-led, chasing, and "
    "every pair differs at p < 0.001",
    "predator-nonlinear": "The same ranking holds when squares and cubes join the prediction",
    "predator-order-8": "The same ranking holds at order 8",
    "predator-stationary": "Every series passes the Dickey–Fuller test for drift at p < 0.01",
    "predator-aic": "The order that Akaike's criterion picks is, on average, within 1 of 3.9",
    "predator-fit": "The share of variance explained is, on average, within 0.07 of 0.86",
    "evolution-converges": "At least 80% of runs reach a fitness of 0.85 by generation 100",
    "evolution-raises-autonomy": "Evolved predators are more G-autonomous than their ancestors of "
    "generation 0",
}


def paths(trials: Mapping[int, Trial]) -> pd.DataFrame:
    """Every agent's x and y at every step, in the trial of each condition."""
    tracks = {
        (condition, name): pd.DataFrame(trial.positions[:, agent], columns=["x", "y"])
        for condition, trial in trials.items()
        for agent, name in enumerate(trial.agents)
    }
    return pd.concat(tracks, names=["condition", "agent", "step"]).round(1)


def learning_curves(runs: Runs) -> pd.DataFrame:
    """The best and the mean fitness in every generation of every run."""
    curves = {
        (reading, number): pd.DataFrame(
            {"best_fitness": run.fitness[:, 0], "mean_fitness": run.fitness.mean(axis=1)}
        )
        for reading in runs
        for number, run in enumerate(runs[reading], start=1)
    }
    return pd.concat(curves, names=["reading", "controller", "generation"]).round(3).reset_index()


def under(trials: pd.DataFrame, reading: str) -> pd.DataFrame:
    """The trials of the three rules, and of the predators that evolved under one reading."""
    return trials[(trials["condition"] < 4) | (trials["reading"] == reading)]


def leads(history: pd.Series, rivals: Mapping[str, pd.DataFrame]) -> pd.Series:
    """Each reading's evolved predators' lead over the `rivals`' trials, and over generation 0.

    `history` is the mean G-autonomy by reading, generation and controller. Each lead is a
    `Difference`.
    """
    found = {}
    for reading, autonomy in history.groupby("reading", sort=False):
        stages = autonomy.unstack("generation")
        before, after = stages.iloc[:, 0], stages.iloc[:, -1]
        for name, trials in rivals.items():
            found[reading, name] = statistics.difference(after, trials["autonomy"])
        found[reading, START] = statistics.difference(after, before, paired=True)
    return pd.Series(found).rename_axis(["reading", "rival"])


def claims(
    trials: pd.DataFrame, runs: Runs, leads: pd.Series, retest: Callable[[Controller], float]
) -> list[Claim]:
    """Every claim under every reading. `retest` gives a controller's fitness on fresh tests."""
    found = {}
    for reading, evolutions in runs.items():
        table = under(trials, reading)
        found[reading] = {
            "predator-order": rules.ranking(table),
            "predator-nonlinear": rules.ranking(table, "nonlinear"),
            "predator-order-8": rules.ranking(table, "order_8"),
            "predator-stationary": rules.stationarity(table),
            "predator-aic": rules.aic_order(table),
            "predator-fit": rules.fit(table),
            "evolution-converges": _convergence(evolutions, retest),
            "evolution-raises-autonomy": _rise(leads[reading].to_dict()),
        }
    return [
        Claim(name, f"the {reading} network", paper, *found[reading][name])
        for name, paper in _PAPER_SAYS.items()
        for reading in runs
    ]


def _convergence(runs: Sequence[Evolution], retest: Callable[[Controller], float]) -> rules.Finding:
    measured, verdict = rules.convergence(runs)
    champions = [run.champion(min(100, len(run.fitness) - 1)) for run in runs]
    passed = statistics.share([retest(champion) >= rules.HIGH_FITNESS for champion in champions])
    return rules.Finding(f"{measured}. On a retest: {passed}", verdict)


def _rise(leads: Mapping[str, Difference]) -> rules.Finding:
    measured, verdict = rules.rise(leads[START])
    others = (
        f"the lead over {rival} is {lead.estimate:+.2f} ({lead.low:+.2f} to {lead.high:+.2f})"
        for rival, lead in leads.items()
        if rival != START
    )
    return rules.Finding("; ".join([measured, *others]), verdict)


def ranked_by_network(summary: pd.DataFrame) -> pd.DataFrame:
    """How many controllers give the paper's ranking, by sensors and input neurons.

    `summary` is from `predator_prey_crossed.run`. The program that is set apart is left out.
    """
    choices = {program.name: program.choices for program in crossed.PROGRAMS if not program.apart}
    programs = pd.DataFrame(choices).T.join(summary)
    programs["ranked"] = (programs["ranking"] * programs["controllers"]).round()
    networks = programs.groupby(["which sensors respond", "the input neurons"])
    tallies = networks[["ranked", "controllers"]].sum().astype(int).astype(str)
    return (tallies["ranked"] + " of " + tallies["controllers"]).unstack()
