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
    paper = "Genotypes lengthen until they can hold a rule for growing a network."
    return Claim("geb-growth", reading, paper, measured, found.verdict)


def _early_strategies(reading: str, table: pd.DataFrame) -> Claim:
    found = findings.early_strategies(table)
    measured = (
        f"One of the two is the commonest early behaviour in {_runs(found)}. Most often the "
        f"commonest is {_DOING[table['commonest_early'].mode()[0]]}. In the median run the two "
        f"together peak at {table['simple_peak'].median():.0%} of the agents counted."
    )
    paper = 'Agents that "do everything" or "go forwards and kill" dominate before the spinners.'
    return Claim("geb-early-strategies", reading, paper, measured, found.verdict)


def _spinners_first(reading: str, table: pd.DataFrame) -> Claim:
    found = findings.spinners_first(table)
    measured = f"Spinners are the first to take over in {_runs(found)}. {_deaths(table['extinct'])}"
    paper = "Spinners are the first species to dominate, in every run."
    return Claim("geb-spinners", reading, paper, measured, found.verdict)


def _timing(reading: str, table: pd.DataFrame) -> Claim:
    found = findings.timing(table)
    median, low, high = found.measured[:3]
    latest = f"{high:,.0f}" if high < math.inf else "never"
    measured = f"The median takeover comes {_when(median, table)} ({max(low, 0):,.0f} to {latest})."
    paper = "Spinners take over after 10,000 to 20,000 steps."
    return Claim("geb-timing", reading, paper, measured, found.verdict)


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
        paper = "Spinners keep each other going."
        yield Claim("geb-mutual-activation", reading, paper, measured, found.verdict)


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
            paper = "Rebels evolve, which face the spinners and hold course as they kill and mate."
            yield Claim("geb-rebels", f"{reading}, counting {name}", paper, measured, found.verdict)


def later_species(successions: pd.DataFrame, runs: Sequence[Run]) -> Claim:
    """Whether further species emerge, from `succession.succession` of the long `runs`."""
    found = findings.later_species(successions)
    measured = (
        f"The first species is replaced in {successions['replaced'].sum()} of {found.runs} long "
        f"runs, and by one that behaves differently in {_runs(found)}. "
        f"{_deaths([run.extinct for run in runs])}"
    )
    paper = "Further species emerge, which are like the earlier ones but different."
    return Claim("geb-later-species", "the long runs", paper, measured, found.verdict)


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
        paper = "The paper leaves it open, but Channon later found that Geb's evolution never ends."
        yield Claim("geb-open-ended", reading, paper, measured, found.verdict)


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
        paper = "One species sets a problem that another evolves to overcome."
        yield Claim("geb-coevolution", reading, paper, measured, found.verdict)


def signals(lesioned: pd.DataFrame) -> Iterator[Claim]:
    """Whether spinners need the outputs that cause no action, from `assays.lesions`."""
    for reading, table in _by_reading(lesioned):
        found = findings.exceeds(table, "control", "signals")
        measured = (
            f"Hiding such outputs cuts spinning by {_points(found)} more than hiding as many "
            f"others does. {table['listening'].mean():.0%} of spinners can sense such outputs."
        )
        paper = "Spinners sense each other through outputs that cause no action."
        yield Claim("geb-signal-channel", reading, paper, measured, found.verdict)


def offspring(births: pd.DataFrame) -> Iterator[Claim]:
    """Where the spinners' children appear, from each run's `descent.births`."""
    for reading, table in _by_reading(births):
        found = findings.offspring_beyond(table)
        share = _percent(table["beyond"].dropna())
        measured = f"Over {found.runs} runs, {share} of spinners' children appear beyond the mate."
        paper = "Spinners' children normally appear beyond the mate that they kill."
        yield Claim("geb-offspring-beyond", reading, paper, measured, found.verdict)


def morphology(kinship: pd.DataFrame) -> Claim:
    """Whether rebels are built like spinners, from `morphology.kinship`."""
    found = findings.exceeds(kinship, "own run", "other runs")
    measured = (
        f"A spinner of its own run has {kinship['own run'].mean():.0%} of a rebel's rules for "
        f"growth, which is {_points(found)} more than a spinner of another run has. But it has "
        f"{kinship['any adult'].mean():.0%} of any adult's."
    )
    paper = "Rebels' networks share some of the spinners' structure."
    return Claim("geb-shared-morphology", "all readings together", paper, measured, found.verdict)


def hybrids(crosses: pd.DataFrame) -> Claim:
    """Whether a child of two species is unfit, from `hybrids.hybrid_contests`."""
    found = findings.beats(crosses, "within species", "between species")
    distant = findings.beats(crosses, "within species", "between runs")
    measured = (
        f"Children of one species win more of the genes than children of two by {_points(found)}, "
        f"and more than children of two separate runs by {_points(distant)}."
    )
    paper = "A child of two species is probably unfit, or joins one of them."
    return Claim("geb-hybrids", "the long runs", paper, measured, found.verdict)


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
