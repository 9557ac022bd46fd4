"""The tables and sentences in which notebook 14 sums up its programs.

`scores` is from `boids_programs.scores`, and has a row for each program.
"""

from collections.abc import Mapping, Sequence

import pandas as pd

from gemergence.experiments import boids_appearance, boids_landscape, boids_programs
from gemergence.experiments.boids import CONDITIONS, settled
from gemergence.experiments.boids_programs import CHOICES, FLIGHT, RECORDING, REPORTS, Program
from gemergence.experiments.statistics import mean
from gemergence.experiments.verdicts import REPRODUCED
from gemergence.models import boids

#: What each of the `REPORTS` says.
IN_WORDS = dict(
    zip(
        REPORTS,
        [
            "H is most emergent (Figure 5)",
            "Only H and L are significant",
            "H has most downward causation (Figure 7)",
            "H stays together",
            "L is rigid",
            "R is random",
            "Five past steps fit best",
        ],
        strict=True,
    )
)


def overview(scores: pd.DataFrame) -> str:
    """How many programs there are and how well the best does, as Markdown."""
    flights, cohesive = len(scores.drop_duplicates([*FLIGHT])), (scores["apart"] == "").sum()
    refused = scores.drop_duplicates([*FLIGHT, *RECORDING])["refused"].sum()
    return (
        f"There are {len(scores)} programs, from {flights} ways of flying. In {cohesive} of them H "
        f"is cohesive, and the other {len(scores) - cohesive} are set apart. {refused} recordings "
        f"could not be measured. **The best score is {scores['score'].max()} of {len(REPORTS)}.** "
        "Even if every undecided report went the paper's way, it would be "
        f"{len(REPORTS) - scores['failures'].min()}."
    )


def with_and_without_a_flock(scores: pd.DataFrame, reports: Sequence[str]) -> str:
    """How often each report holds where H is cohesive and where it isn't, as a Markdown list."""
    lines, is_cohesive = [], scores["apart"] == ""
    for report in reports:
        holds = scores[report] == REPRODUCED
        flock, none = (
            f"{holds[rows].sum()} of {rows.sum()}" for rows in (is_cohesive, ~is_cohesive)
        )
        lines.append(
            f"- {report} holds in {flock} programs whose H is cohesive, "
            f"and in {none} whose H is not."
        )
    return "\n".join(lines)


def shortfalls(score: pd.Series, chance: Mapping[str, float]) -> str:
    """The numbers in which one program, a row of `scores`, may differ from the paper."""
    lead, low, high = (1000 * score[f"links H - L {end}"] for end in ("estimate", "low", "high"))
    return (
        f"Its R has a polarisation of {score['polarisation R']:.2f}, against "
        f"{chance['polarisation']:.2f} by chance, and is significant in "
        f"{score['significant R']:.0%} of runs. AIC picks a mean of {score['aic_order']:.1f} past "
        f"steps. Only {score['linked H']:.0%} of H's downward links are significant, against "
        f"{score['linked L']:.0%} of L's. Taking each run as one value, H's lead over L is "
        f"{lead:.2f} thousandths of a nat, with a 95% interval from {low:.2f} to {high:.2f}."
    )


def shares(scores: pd.DataFrame) -> pd.DataFrame:
    """Of the programs that make each choice, the share that reproduce each report."""
    holds = scores[REPORTS] == REPRODUCED
    rows = {
        (choice, value): holds[scores[choice] == value].mean()
        for choice, values in CHOICES.items()
        for value in values
    }
    return pd.DataFrame(rows).T.rename_axis(["choice", "value"])


def always_chosen(scores: pd.DataFrame) -> pd.DataFrame:
    """For each report, how many programs reproduce it, and the choices that all of those make."""
    rows = []
    for report in REPORTS:
        able = scores[scores[report] == REPRODUCED]
        shared = [f"{name}: {able[name].iloc[0]}" for name in CHOICES if able[name].nunique() == 1]
        rows.append([report, len(able), "; ".join(shared)])
    return pd.DataFrame(rows, columns=["Report", "Programs", "Choices that all of them make"])


def one_change_from(program: Program, scores: pd.DataFrame) -> pd.DataFrame:
    """The results of a program, and of those that differ from it in a single choice."""
    differs = scores[[*CHOICES]] != pd.Series(program)[[*CHOICES]]
    near = scores[differs.sum(axis=1) <= 1]
    names = [
        "".join(f"{name}: {row[name]}" for name in CHOICES if row[name] != program[name])
        for _, row in near.iterrows()
    ]
    numbers = [f"{kind} {condition}" for kind in ("linked", "significant") for condition in "HLR"]
    table = near[["Figure 5's order", "Figure 7's order", *numbers]].round(2)
    return table.set_axis([name or "(no change)" for name in names]).sort_index()


def stationarity(cells: pd.DataFrame) -> pd.DataFrame:
    """Each program's count of drifting cells and its verdict, from `boids_programs.sections`."""
    table = cells.groupby("program").agg(
        cells=("a1", "size"), first_run=("first_run", "sum"), every_run=("every_run", "sum")
    )
    verdicts = map(boids_landscape.nonstationary_verdict, table["every_run"], table["first_run"])
    return table.assign(verdict=list(verdicts))


def with_and_without_pull(
    programs: pd.DataFrame, pulled: pd.DataFrame, unpulled: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The `programs`' linear runs from two tables of `fresh_runs`, and a summary of their links."""
    runs = pd.concat(
        (
            boids_programs.runs_of(program, table).assign(program=name, pull=pull)
            for name, program in programs.iterrows()
            for pull, table in {"the paper's a₁": pulled, "a₁ = 0": unpulled}.items()
        ),
        ignore_index=True,
    ).query("analysis == 'linear'")
    groups = runs.groupby(["program", "condition", "pull"])
    summary = groups["linked"].apply(lambda shares: pd.Series(mean(shares)._asdict())).unstack()
    summary = summary.clip(0, 1).rename(columns={"estimate": "linked"})
    return runs, summary.assign(spread=groups["spread"].mean())


def fading_memory(runs: pd.DataFrame, steps: int) -> pd.DataFrame:
    """Neighbour memory at several lags, in the default's first three `runs` of each condition."""
    rows = []
    for condition, seeds in runs.groupby("condition")["seed"].unique().items():
        for seed in seeds[:3]:
            positions = settled(boids.simulate(CONDITIONS[condition], steps, seed))
            for lag in (1, 2, 5, 10, 20, 50, 100, 200):
                memory = boids_appearance.neighbour_memory(positions, boids.SIZE, lag, every=20)
                rows.append({"condition": condition, "seed": seed, "lag": lag, "memory": memory})
    return pd.DataFrame(rows)
