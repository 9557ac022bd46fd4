"""What notebooks 04 to 06 and 14 find about the flocks, put into words as claims.

`runs` is a table of `boids_emergence.measured_runs`, with the columns "condition" and "reading".
The rules themselves are in `boids_claims` and `boids_landscape`.
"""

from collections.abc import Iterable, Mapping
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

from gemergence.experiments import boids_claims, boids_contrasts, boids_landscape
from gemergence.experiments.boids_claims import by_condition
from gemergence.experiments.boids_emergence import AIC_LIMIT, DEGREES
from gemergence.experiments.claim import Claim
from gemergence.experiments.statistics import Estimate, mean, share
from gemergence.experiments.verdicts import all_of, significant, verdict, within

Chance = Mapping[str, float]

_READINGS = {
    "nearby": "birds avoid only those nearby",
    "unlimited": "birds avoid each other at any distance",
}
_TESTS = {"joint": "are tested together", "separate": "are tested one by one"}


def of_figure_5(runs: pd.DataFrame, chance: Chance) -> list[Claim]:
    """The claims about H, L and R's order, significance, looks and model order."""
    readings = [rows for _, rows in runs.groupby("reading", sort=False)]
    return [
        *map(_order, readings),
        *(_significance(rows, test) for rows in readings for test in _TESTS),
        *(_appearance(rows, chance) for rows in readings),
        *map(_aic, readings),
    ]


def _order(runs: pd.DataFrame) -> Claim:
    contrasts = boids_contrasts.of_emergence(runs)
    values = "; ".join(
        f"{analysis}, "
        + _each(f"{1000 * v.mean():.2f}" for v in by_condition(runs, "emergence", analysis))
        for analysis in DEGREES
    )
    lead = Estimate(*1000 * contrasts.iloc[0][["estimate", "low", "high"]])
    return Claim(
        "flock-order",
        _reading(runs),
        "G-emergence is highest in the lifelike flock, at p < 0.01, in both the linear and the "
        "nonlinear analysis",
        f"G-emergence in thousandths: {values}. "
        f"The lifelike flock's linear lead over the rigid one is {_interval(lead)}",
        boids_claims.order(contrasts),
    )


def _significance(runs: pd.DataFrame, test: str) -> Claim:
    counts = "; ".join(
        f"{analysis}, " + _each(share(v.astype(bool)) for v in by_condition(runs, test, analysis))
        for analysis in DEGREES
    )
    return Claim(
        "flock-significance",
        f"{_reading(runs)}, and {_TESTS[test]}",
        "G-emergence is significant in at least 90% of lifelike and of rigid flocks, and in at "
        "most 20% of random ones",
        f"Significant runs: {counts}",
        verdict(*boids_claims.significance(runs, test)),
    )


def _appearance(runs: pd.DataFrame, chance: Chance) -> Claim:
    spread, _, _ = by_condition(runs, "spread")
    high, low, _ = by_condition(runs, "deformation")
    _, _, polarisation = by_condition(runs, "polarisation")
    return Claim(
        "flock-appearance",
        _reading(runs),
        "The lifelike flock stays together, the rigid one changes shape more slowly, and the "
        "random one's birds don't line up",
        f"Lifelike birds fly {_interval(mean(spread), 1)} units from their centre, against "
        f"{chance['spread']:.1f} by chance. The gap between two rigid birds changes by "
        f"{low.mean():.2f} units a step, and between two lifelike ones by {high.mean():.2f}. "
        f"On a scale from 0 to 1, the random birds line up to {_interval(mean(polarisation))}, "
        f"against {chance['polarisation']:.2f} by chance",
        verdict(*boids_claims.appearance(runs, chance)),
    )


def _aic(runs: pd.DataFrame) -> Claim:
    overall = _interval(boids_claims.mean_order(runs), 1)
    each = _each(f"{orders.mean():.1f}" for orders in by_condition(runs, "aic_order"))
    return Claim(
        "flock-aic",
        _reading(runs),
        "The number of past steps that Akaike's criterion picks is, on average, within 1 of 5",
        f"Allowed up to {AIC_LIMIT}, it picks {overall}: {each}",
        boids_claims.aic(runs),
    )


def of_figure_6(runs: pd.DataFrame) -> list[Claim]:
    """The claims about the grid of weights. Here `runs` is a table of `boids_sweep.cell_runs`."""
    cells = boids_landscape.cell_means(runs)
    return [_correlation(runs, cells), _smoothness(runs), _transition(cells), _drift(runs, cells)]


def _correlation(runs: pd.DataFrame, cells: pd.DataFrame) -> Claim:
    rho = boids_landscape.with_interval(boids_landscape.correlation, runs)
    return Claim(
        "sweep-correlation",
        _READINGS["nearby"],
        "The rank correlation of linear with nonlinear G-emergence is above 0.9",
        f"It is {_interval(rho, 3)}, over {len(cells):,} settings",
        within(rho, low=0.9),
    )


def _smoothness(runs: pd.DataFrame) -> Claim:
    rough = {
        name: boids_landscape.with_interval(partial(boids_landscape.roughness, analysis=name), runs)
        for name in DEGREES
    }
    ratios = (
        f"{name}, {r.estimate:.0%} ({r.low:.0%} to {r.high:.0%})" for name, r in rough.items()
    )
    return Claim(
        "sweep-smooth",
        _READINGS["nearby"],
        "Neighbouring settings typically differ by under half as much as any two settings do",
        f"Their median difference, as a share of that between any two: {'; '.join(ratios)}",
        all_of(*(within(ratio, high=0.5) for ratio in rough.values())),
    )


def _transition(cells: pd.DataFrame) -> Claim:
    findings, larger = [], []
    for analysis in DEGREES:
        steps = boids_landscape.steps(cells, analysis)
        leaves_zero = (steps["weight"] == "a1") & (steps["start"] == 0)
        first, rest = steps.loc[leaves_zero, "step"], steps.loc[~leaves_zero, "step"]
        test = stats.mannwhitneyu(first, rest)
        lead = test.statistic - len(first) * len(rest) / 2
        larger.append(significant(lead, test.pvalue, level=0.02))  # One tail of this is 0.01.
        sizes = f"{1000 * first.median():.2f} against {1000 * rest.median():.2f}"
        one_tailed = test.pvalue / 2 if lead > 0 else 1 - test.pvalue / 2
        findings.append(f"{analysis}, {sizes} (p = {one_tailed:.1g})")
    return Claim(
        "sweep-transition",
        _READINGS["nearby"],
        "G-emergence changes more when the pull towards the flock is switched on than between "
        "other neighbouring settings, at p < 0.01",
        f"The median change in thousandths, there and elsewhere: {'; '.join(findings)}",
        all_of(*larger),
    )


def _drift(runs: pd.DataFrame, cells: pd.DataFrame) -> Claim:
    failing, repeats = share(runs["nonstationary"]), runs["repeat"].nunique()
    reliable, drifting = (cells[["nonstationary_runs", "drifting_runs"]] == repeats).sum()
    return Claim(
        "sweep-nonstationary",
        _READINGS["nearby"],
        "At some setting, every run has a series that fails the Dickey–Fuller test for drift",
        f"That is so at {reliable} of {len(cells):,} settings, and in {failing.hits:,} of "
        f"{failing.runs:,} single runs ({failing.low:.2%} to {failing.high:.2%}). If distances "
        f"were tested in place of their changes, it would be so at {drifting:,} settings",
        boids_landscape.nonstationary_verdict(reliable, failing.hits),
    )


def of_figure_7(runs: pd.DataFrame) -> list[Claim]:
    """The claim about downward causation, under each reading."""
    return [_downward(rows) for _, rows in runs.groupby("reading", sort=False)]


def _downward(runs: pd.DataFrame) -> Claim:
    contrasts = boids_contrasts.of_downward(runs)
    links = {
        analysis: [np.concatenate(each) for each in by_condition(runs, "links", analysis)]
        for analysis in DEGREES
    }
    counts = "; ".join(f"{name}, {_each(map(np.count_nonzero, links[name]))}" for name in links)
    lead = Estimate(*contrasts.iloc[0][["estimate", "low", "high"]])
    return Claim(
        "downward-order",
        _reading(runs),
        "G-causality from the flock's centre to a bird is highest in the lifelike flock, at "
        "p < 0.001, in both the linear and the nonlinear analysis",
        f"Birds that the centre helps to predict, of {len(links['linear'][0])}: {counts}. "
        f"The lifelike flock's linear value less the rigid one's is {_interval(lead, 4)} nats",
        boids_claims.order(contrasts),
    )


def of_phases(runs: pd.DataFrame, chance: Chance) -> Claim:
    """The conjecture about gas, liquid and solid, from the runs of the default program."""
    liquid, solid, gas = boids_claims.phase_shares(runs, chance)
    return Claim(
        "flock-phases",
        _READINGS["nearby"],
        "Most lifelike flocks are liquid, most rigid ones solid, and most random ones gas",
        f"Lifelike flocks that are liquid: {liquid}. Rigid ones that are solid: {solid}. "
        f"Random ones that are gas: {gas}",
        verdict(*boids_claims.phases(runs, chance)),
    )


def _reading(runs: pd.DataFrame) -> str:
    return _READINGS[runs["reading"].iloc[0]]


def _each(values: Iterable[object]) -> str:
    """A value for each of H, L and R, with the conditions in words."""
    return "lifelike {}, rigid {}, random {}".format(*values)


def _interval(value: Estimate, digits: int = 2) -> str:
    return f"{value.estimate:.{digits}f} ({value.low:.{digits}f} to {value.high:.{digits}f})"
