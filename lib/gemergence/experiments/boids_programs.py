"""Every program that the paper's text allows, scored against all that it reports (notebook 14).

A program is one way to make each open choice: a mapping from the choices' names to their values'
names. The choices are of three kinds, by what must be done again when one changes: the flight, the
recording and its measurement, or only the reading of the p-values.
"""

import itertools
import math
from collections.abc import Mapping

import pandas as pd

from gemergence import batch
from gemergence.experiments import boids_claims, boids_contrasts, boids_emergence, boids_sweep
from gemergence.experiments.boids_emergence import Options
from gemergence.experiments.verdicts import NOT_REPRODUCED, REPRODUCED, all_of, verdict

Program = Mapping[str, str]
Choices = Mapping[str, Mapping[str, Options]]

# Each choice's first value is the default, which notebooks 04 to 06 call `nearby`.
#: The choices that change the flight, with their options for `simulate`.
FLIGHT: Choices = {
    "the range of avoidance": {
        "20 u": {},
        "15 u": {"avoidance_range": 15},
        "30 u": {"avoidance_range": 30},
        "unlimited": {"avoidance_range": math.inf},
    },
    "the angle π + θ₂": {"wrapped": {}, "as printed": {"wrap_avoidance": False}},
    "the mean of headings": {"circular": {}, "arithmetic": {"mean_heading": "arithmetic"}},
    "when a boid turns": {"before it moves": {}, "after it moves": {"move_along": "old"}},
    "the kind of centre": {"median": {}, "mean": {"centre": "mean"}},
}
#: The choices that change only the series, with their options for `recorded`.
RECORDING: Choices = {
    "when the centre is recorded": {"after moving": {}, "before moving": {"late_centre": True}},
    "the kind of distance": {"Euclidean": {}, "city-block": {"norm": 1}},
}
#: The choice that changes only what counts as significant. Its values are columns of the runs.
TEST = "the test of the boids"
CHOICES = {
    **{name: list(values) for name, values in {**FLIGHT, **RECORDING}.items()},
    TEST: ["joint", "separate"],
}
DEFAULT = {name: values[0] for name, values in CHOICES.items()}

#: The seven things that the paper reports, on which a program is scored.
REPORTS = [
    "Figure 5's order",
    "Figure 5's significance",
    "Figure 7's order",
    "cohesive H",
    "rigid L",
    "random R",
    "AIC's order",
]
#: The claims that are crossed, each with the choices that can affect it.
CLAIMS = {
    "flock-order": [*FLIGHT, *RECORDING],
    "flock-significance": [*CHOICES],
    "downward-order": [*FLIGHT, *RECORDING],
    "flock-appearance": [*FLIGHT],
    "flock-aic": [*FLIGHT, *RECORDING],
    "flock-phases": [*FLIGHT],
}
#: These claims ask whether there is a flock, so a program without one still counts for them.
DESCRIPTIVE = ("flock-appearance", "flock-phases")


def combinations(choices: Choices) -> list[dict[str, str]]:
    """Every way to make the `choices`, beginning with the default."""
    return [dict(zip(choices, made, strict=True)) for made in itertools.product(*choices.values())]


def options(program: Program, choices: Choices) -> Options:
    """The keyword arguments that carry out a program's `FLIGHT` or `RECORDING` choices."""
    return {key: value for name in choices for key, value in choices[name][program[name]].items()}


def departures(program: Program) -> list[str]:
    """The choices in which a program differs from the default."""
    return [name for name in CHOICES if program[name] != DEFAULT[name]]


def crossed_runs(flights: list[dict[str, str]], runs: int, steps: int) -> pd.DataFrame:
    """`runs` runs of each condition for each of the `flights`, each recorded in every way.

    Parameters
    ----------
    flights : list of dict
        Some or all of `combinations(FLIGHT)`. Each gets seeds of its own.
    runs, steps : int

    Returns
    -------
    DataFrame
        The table of `boids_emergence.measured_runs`, with a column for the condition, and one for
        each choice of flight and of recording.

    Examples
    --------
    >>> from gemergence.experiments.boids_programs import FLIGHT, combinations, crossed_runs
    >>> table = crossed_runs(combinations(FLIGHT)[:1], runs=1, steps=1000)
    >>> table["the kind of distance"].unique().tolist()
    ['Euclidean', 'city-block']
    """
    recordings = combinations(RECORDING)
    settings = {"steps": steps, "recordings": [options(way, RECORDING) for way in recordings]}
    labelled = [
        (flight, task | dict(options(flight, FLIGHT)))
        for flight in flights
        for task in boids_emergence.grouped_tasks(runs, ", ".join(flight.values()), **settings)
    ]
    table = _labelled_runs(labelled)
    return table.join(pd.DataFrame(recordings), on="recording")


def fresh_runs(programs: pd.DataFrame, runs: int, steps: int, **settings: object) -> pd.DataFrame:
    """`runs` runs of each condition for each row of `programs`, on seeds that played no part."""
    labelled = []
    for _, program in programs.iterrows():
        recordings = [options(program, RECORDING)]
        labels = {name: program[name] for name in [*FLIGHT, *RECORDING]}
        for task in boids_emergence.grouped_tasks(runs, "confirmation", steps=steps, **settings):
            labelled.append((labels, task | {"recordings": recordings, **options(program, FLIGHT)}))
    return _labelled_runs(labelled).drop_duplicates([*FLIGHT, *RECORDING, "seed", "analysis"])


def runs_of(program: Program, runs: pd.DataFrame) -> pd.DataFrame:
    """One program's rows of a table from `crossed_runs` or `fresh_runs`."""
    names = [*FLIGHT, *RECORDING]
    return runs[(runs[names] == [program[name] for name in names]).all(axis=1)]


def _labelled_runs(labelled: list[tuple[dict[str, str], dict[str, object]]]) -> pd.DataFrame:
    tables = batch.run(boids_emergence.measured_runs, [task for _, task in labelled], "flocks")
    frames = (
        table.assign(condition=task["condition"], **labels)
        for (labels, task), table in zip(labelled, tables, strict=True)
    )
    return pd.concat(frames, ignore_index=True)


def scores(runs: pd.DataFrame, chance: Mapping[str, float]) -> pd.DataFrame:
    """A row for each program in `runs`: its choices, its verdicts, and the numbers behind them.

    Parameters
    ----------
    runs : DataFrame
        From `crossed_runs` or `fresh_runs`.
    chance : mapping
        From `boids_appearance.chance`.

    Returns
    -------
    DataFrame
        "score" counts the `REPORTS` that a program reproduces, and "failures" those that it
        doesn't, so the rest are undecided. A program is set "apart" unless its H is shown to be
        cohesive. A run that the measure refused is left out, and counted under "refused".

    Examples
    --------
    >>> from gemergence.experiments import boids_programs as programs
    >>> from gemergence.experiments.boids_appearance import chance
    >>> runs = programs.crossed_runs(programs.combinations(programs.FLIGHT)[:1], 4, steps=1000)
    >>> len(programs.scores(runs, chance(seed=0, samples=1000)))  # 4 recordings × 2 tests
    8
    """
    rows = []
    for flight, flown in runs.groupby([*FLIGHT], sort=False):
        flocks = flown.drop_duplicates(["condition", "seed", "analysis"])
        looks = _of_looks(flocks, chance)
        for recording, taken in flown.groupby([*RECORDING], sort=False):
            kept = taken[taken["refused"] == ""]
            row = dict(zip([*FLIGHT, *RECORDING], flight + recording, strict=True))
            row |= looks | _of_measures(kept) | {"refused": (len(taken) - len(kept)) // 2}
            rows += [row | _of_significance(kept, test) for test in CHOICES[TEST]]
    table = pd.DataFrame(rows)
    table["score"] = (table[REPORTS] == REPRODUCED).sum(axis=1)
    table["failures"] = (table[REPORTS] == NOT_REPRODUCED).sum(axis=1)
    first = [*CHOICES, "score", "failures", "apart", *REPORTS]
    return table[[*first, *table.columns.drop(first)]]


def _of_looks(runs: pd.DataFrame, chance: Mapping[str, float]) -> dict[str, object]:
    looks = boids_claims.appearance(runs, chance)
    return {
        "cohesive H": looks.H,
        "rigid L": looks.L,
        "random R": looks.R,
        "apart": "" if looks.H == REPRODUCED else "the lifelike birds form no flock",
        "flock-appearance": verdict(*looks),
        "flock-phases": verdict(*boids_claims.phases(runs, chance)),
        **_means(runs, "spread"),
        **_means(runs, "deformation"),
        **_means(runs, "polarisation"),
        **_means(runs, "neighbour_memory"),
    }


def _of_measures(runs: pd.DataFrame) -> dict[str, object]:
    emergence, downward = boids_contrasts.of_emergence(runs), boids_contrasts.of_downward(runs)
    row: dict[str, object] = {}
    row["flock-order"] = row["Figure 5's order"] = boids_claims.order(emergence)
    row["downward-order"] = row["Figure 7's order"] = boids_claims.order(downward)
    row["flock-aic"] = row["AIC's order"] = boids_claims.aic(runs)
    row["aic_order"] = boids_claims.mean_order(runs).estimate
    for name, contrasts in {"emergence": emergence, "links": downward}.items():
        # The first contrast is the linear analysis's H - L.
        row |= {f"{name} H - L {end}": contrasts[end][0] for end in ("estimate", "low", "high")}
    return row | _means(runs, "emergence") | _means(runs, "linked")


def _of_significance(runs: pd.DataFrame, test: str) -> dict[str, object]:
    parts = boids_claims.significance(runs, test)
    verdicts = {"Figure 5's significance": all_of(*parts), "flock-significance": verdict(*parts)}
    return {TEST: test, **verdicts, **_means(runs, test, name="significant")}


def _means(runs: pd.DataFrame, column: str, name: str = "") -> dict[str, float]:
    """Each condition's mean of `column` in the linear analysis, under names like "spread H"."""
    values = zip("HLR", boids_claims.by_condition(runs, column), strict=True)
    return {f"{name or column} {condition}": float(each.mean()) for condition, each in values}


def ranked(table: pd.DataFrame) -> pd.DataFrame:
    """The `scores`, best first: by score, then by fewest failures, then nearest the default."""
    distance = table.apply(lambda program: len(departures(program)), axis=1)
    keys = pd.DataFrame({"score": -table["score"], "failures": table["failures"], "far": distance})
    return table.loc[keys.sort_values(list(keys), kind="stable").index]


def finalists(table: pd.DataFrame, count: int = 3) -> pd.DataFrame:
    """The programs to try again on fresh seeds, lettered, with the reason for each under "why".

    They are the best `count` that differ in their flight; for any report that none of those
    reproduces, the best program that does; and the default.
    """
    best = ranked(table)
    reasons = dict.fromkeys(best.drop_duplicates([*FLIGHT]).index[:count], "a top score")
    for report in REPORTS:
        able = best.index[best[report] == REPRODUCED]
        if len(able) and not able.isin(reasons).any():
            reasons[able[0]] = f"the best with {report}"
    is_default = (table[[*DEFAULT]] == pd.Series(DEFAULT)).all(axis=1)
    reasons.setdefault(is_default.idxmax(), "the default")
    chosen = table.loc[list(reasons)].assign(why=list(reasons.values()))
    return chosen.set_axis(pd.Index(list("ABCDEFGHIJK")[: len(chosen)], name="program"))


def sections(programs: pd.DataFrame, levels: list[float], repeats: int, steps: int) -> pd.DataFrame:
    """`boids_sweep.cell_stationarity` over Figure 6's cells, for each row of `programs`."""
    cells, tables = boids_sweep.section_tasks(levels, repeats, steps=steps), {}
    for name, program in programs.iterrows():
        settings = {"model": options(program, FLIGHT), "recording": options(program, RECORDING)}
        tasks = [cell | settings for cell in cells]
        tables[name] = batch.table(boids_sweep.cell_stationarity, tasks, f"cells of {name}")
    return pd.concat(tables, names=["program", None]).reset_index("program")


def readings(table: pd.DataFrame) -> pd.DataFrame:
    """The `scores` as the replication report takes them: a row for each claim and combination."""
    frames = []
    for claim, choices in CLAIMS.items():
        rows = table.drop_duplicates(choices)
        apart = "" if claim in DESCRIPTIVE else rows["apart"]
        frames.append(rows[choices].assign(id=claim, verdict=rows[claim], apart=apart))
    return pd.concat(frames, ignore_index=True)[["id", *CHOICES, "verdict", "apart"]]
