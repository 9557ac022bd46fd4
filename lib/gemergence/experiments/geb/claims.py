"""The verdicts of `findings`, with their evidence in sentences. Brackets hold 95% intervals."""

import math
from collections.abc import Collection, Iterator, Sequence

import pandas as pd

from gemergence.experiments import statistics
from gemergence.experiments.claim import Claim
from gemergence.experiments.geb import activity, contests, findings
from gemergence.experiments.geb.findings import Finding
from gemergence.experiments.geb.runs import Run

READINGS = {
    "paper": "our default (paper)",
    "literal": "closest to the text (literal)",
    "channon": "Channon's later program (channon)",
}
COUNTS = {"adults": "counting all adults", "killers": "counting only the killers"}
# Each claim as we test it
_RULES = {
    "geb-growth": "In every run, most genotypes come to hold a rule",
    "geb-early-strategies": (
        "In most runs, one of the two is the commonest behaviour before the spinners take over"
    ),
    "geb-spinners": (
        "In every run that lasts, they are the first of the paper's three strategies to win a "
        "majority"
    ),
    "geb-timing": (
        "The median takeover comes by step 30,000, counting a run with none as infinitely late"
    ),
    "geb-mutual-activation": "They spin more with their fellows than alone",
    "geb-rebels": "More runs have a rebel than the 1% in which luck would find one",
    "geb-later-species": (
        "In most long runs the first species is replaced, and by one that behaves differently"
    ),
    "geb-open-ended": (
        "Each part of Channon's later test holds in most runs, and most runs without selection fail"
    ),
    "geb-coevolution": (
        "Among spinners, agents from after their takeover win more of the genes than earlier "
        "ones do"
    ),
    "geb-signal-channel": (
        "Hiding those outputs cuts spinning more than hiding as many other outputs does"
    ),
    "geb-offspring-beyond": (
        "Over half of the spinners' children appear beyond a mate that dies in the same step"
    ),
    "geb-shared-morphology": (
        "A rebel shares more rules for growth with its own run's spinners than with other runs'"
    ),
    "geb-hybrids": (
        "In a contest, children of two species win less of the genes than children of one"
    ),
}
_DOING = {
    "spinner": "spinning",
    "everything": "doing everything",
    "forward_kill": "going forward and killing",
    "other_killer": "killing in some other way",
    "breeder": "breeding without killing",
    "idle": "neither breeding nor killing",
}


def takeover(milestones: pd.DataFrame) -> Iterator[Claim]:
    """The paper's sequence of events, from `takeovers.milestones`."""
    for reading, table in _by_reading(milestones[milestones["among"] == "adults"]):
        yield _growth(reading, table)
    for judge in (_early_strategies, _spinners_first, _timing):
        for reading, table in _by_reading_and_count(milestones):
            yield judge(reading, table)


def _growth(reading: str, table: pd.DataFrame) -> Claim:
    found = findings.growth(table)
    measured = (
        f"Most genotypes come to hold a rule in {_runs(found)}. "
        f"The slowest run gets there {_when(table['rules_by'].max(), table)}."
    )
    return _claim("geb-growth", reading, measured, found)


def _early_strategies(reading: str, table: pd.DataFrame) -> Claim:
    found = findings.early_strategies(table)
    measured = (
        f"One of the two is the commonest early behaviour in {_runs(found)}. Most often the "
        f"commonest is {_DOING[table['commonest_early'].mode()[0]]}. In the median run the two "
        f"together peak at {table['simple_peak'].median():.0%} of the agents counted."
    )
    return _claim("geb-early-strategies", reading, measured, found)


def _spinners_first(reading: str, table: pd.DataFrame) -> Claim:
    found = findings.spinners_first(table)
    measured = f"Spinners are the first to take over in {_runs(found)}. {_deaths(table['extinct'])}"
    return _claim("geb-spinners", reading, measured, found)


def _timing(reading: str, table: pd.DataFrame) -> Claim:
    found = findings.timing(table)
    median, low, high = found.measured[:3]
    latest = f"{high:,.0f}" if high < math.inf else "never"
    measured = f"The median takeover comes {_when(median, table)} ({max(low, 0):,.0f} to {latest})."
    return _claim("geb-timing", reading, measured, found)


def activation(spinning: pd.DataFrame) -> Iterator[Claim]:
    """Whether spinners keep each other going, from `assays.activation`."""
    for reading, table in _by_reading(spinning):
        found, means = findings.exceeds(table, "fellows", "alone"), table.mean(numeric_only=True)
        measured = (
            f"Spinners spin in {means['alone']:.0%} of steps alone and {means['fellows']:.0%} with "
            f"their fellows, a gain of {_points(found)}. But they also spin in "
            f"{means['early agents']:.0%} with early agents, and {means['founders']:.0%} with the "
            "agents that a run starts with."
        )
        yield _claim("geb-mutual-activation", reading, measured, found)


def rebels(finalists: pd.DataFrame, blind: pd.DataFrame) -> Iterator[Claim]:
    """Whether rebels evolve, from `rebels.search` and its blind control."""
    kinds = {
        "rebel": ("any rebel", "more than chance would have it"),
        "steady": ("only steady rebels", "at least a quarter of the time"),
    }
    for reading, table in _by_reading(finalists):
        control = blind[blind["model"].isin(table["model"])]
        for kind, (name, how_much) in kinds.items():
            found = findings.rebels(table, kind)
            measured = f"Some agent aims its attacks at spinners {how_much} in {_runs(found)}."
            if table[kind].any():
                best = table.loc[table[kind], "score"].max()
                measured += f" The best does so {best:.0%} of the time."
            if len(control):
                measured += f" A search among blinded agents finds {control[kind].sum() or 'none'}."
            yield _claim("geb-rebels", f"{reading}, counting {name}", measured, found)


def later_species(successions: pd.DataFrame, runs: Sequence[Run]) -> Claim:
    """Whether further species emerge, from `succession.succession` of the long `runs`."""
    found = findings.later_species(successions)
    measured = (
        f"The first species is replaced in {successions['replaced'].sum()} of {found.runs} long "
        f"runs, and by one that behaves differently in {_runs(found)}. "
        f"{_deaths([run.extinct for run in runs])}"
    )
    return _claim("geb-later-species", "the long runs", measured, found)


def open_ended(tests: pd.DataFrame, runs: Sequence[Run]) -> Iterator[Claim]:
    """Whether evolution goes on, from `open_ended.tests` of the long `runs`."""
    methods = {
        "screened": "each run's own threshold",
        "Channon's": "Channon's threshold and median",
    }
    for method, reading in methods.items():
        parts = tests.xs(method)[activity.PARTS]
        real, control = pd.DataFrame(parts.xs("real")), pd.DataFrame(parts.xs("control"))
        found, held = findings.open_ended(real, control), real.sum()
        measured = (
            f"Channon's test for unending evolution is passed in {_runs(found)}, and in "
            f"{control.all(axis=1).sum()} of {len(control)} without selection. Of its three parts, "
            f"total activity keeps growing in {held['total_grows']} runs, median activity in "
            f"{held['median_grows']}, and new activity stays positive in "
            f"{held['new_stays_positive']}. {_deaths([run.extinct for run in runs])}"
        )
        yield _claim("geb-open-ended", reading, measured, found)


def coevolution(invasions: pd.DataFrame) -> Iterator[Claim]:
    """Whether later agents overcome the spinners, from `contests.around_takeover`."""
    for reading, table in _by_reading_and_count(invasions):
        found = findings.beats(table, "after", "before")
        measured = "There are too few runs to compare later agents with earlier ones."
        if found.runs > 1:
            measured = (
                f"Among spinners, later agents win more of the genes than earlier ones do by "
                f"{_points(found)}. They win {_percent(contests.by_run(table)['after'])}, where a "
                f"fair share is {contests.FAIR_SHARE:.0%}."
            )
        yield _claim("geb-coevolution", reading, measured, found)


def signals(lesioned: pd.DataFrame) -> Iterator[Claim]:
    """Whether spinners need the outputs that cause no action, from `assays.lesions`."""
    for reading, table in _by_reading(lesioned):
        found = findings.exceeds(table, "control", "signals")
        measured = (
            f"Hiding such outputs cuts spinning by {_points(found)} more than hiding as many "
            f"others does. {table['listening'].mean():.0%} of spinners can sense such outputs."
        )
        yield _claim("geb-signal-channel", reading, measured, found)


def offspring(births: pd.DataFrame) -> Iterator[Claim]:
    """Where the spinners' children appear, from each run's `descent.births`."""
    for reading, table in _by_reading(births):
        found = findings.offspring_beyond(table)
        share = _percent(table["beyond"].dropna())
        measured = f"Over {found.runs} runs, {share} of spinners' children appear beyond the mate."
        yield _claim("geb-offspring-beyond", reading, measured, found)


def morphology(kinship: pd.DataFrame) -> Claim:
    """Whether rebels are built like spinners, from `morphology.kinship`."""
    found = findings.exceeds(kinship, "own run", "other runs")
    measured = (
        f"A spinner of its own run has {kinship['own run'].mean():.0%} of a rebel's rules for "
        f"growth, which is {_points(found)} more than a spinner of another run has. But it has "
        f"{kinship['any adult'].mean():.0%} of any adult's."
    )
    return _claim("geb-shared-morphology", "all readings together", measured, found)


def hybrids(crosses: pd.DataFrame) -> Claim:
    """Whether a child of two species is unfit, from `hybrids.hybrid_contests`."""
    found = findings.beats(crosses, "within species", "between species")
    distant = findings.beats(crosses, "within species", "between runs")
    measured = (
        f"Children of one species win more of the genes than children of two by {_points(found)}, "
        f"and more than children of two separate runs by {_points(distant)}."
    )
    return _claim("geb-hybrids", "the long runs", measured, found)


def _claim(name: str, reading: str, measured: str, found: Finding) -> Claim:
    return Claim(name, reading, _RULES[name], measured, found.verdict)


def _by_reading(table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """The rows of each named reading, even if it has none, under a name that explains itself."""
    return ((name, table[table["model"] == model]) for model, name in READINGS.items())


def _by_reading_and_count(table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    for reading, own in _by_reading(table):
        for among, count in COUNTS.items():
            yield f"{reading}, {count}", own[own["among"] == among]


def _runs(found: Finding) -> str:
    """A share of the runs."""
    share, low, high = found.measured[:3]
    hits = round(share * found.runs) if found.runs else 0
    return f"{hits} of {found.runs} runs ({low:.0%} to {high:.0%})"


def _points(found: Finding) -> str:
    """A difference between two shares."""
    if found.runs < 2:
        return "an unknown amount (there are too few runs)"
    estimate, low, high = (100 * value for value in found.measured[:3])
    return f"{estimate:.1f} percentage points ({low:.1f} to {high:.1f}, over {found.runs} runs)"


def _percent(shares: pd.Series) -> str:
    estimate, low, high = (min(max(value, 0), 1) for value in statistics.mean(shares))
    return f"{estimate:.0%} ({low:.0%} to {high:.0%})"


def _when(step: float, milestones: pd.DataFrame) -> str:
    end = milestones["last_step"].max()
    return f"at step {step:,.0f}" if step <= end else f"after step {end:,}, if ever"


def _deaths(extinct: Collection[bool]) -> str:
    return f"{sum(extinct) or 'None'} of the {len(extinct)} runs died out."
