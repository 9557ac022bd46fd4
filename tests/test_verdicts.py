"""Intervals, the rules judged against them, and a claim's verdict over its readings."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from gemergence.compendium import claims
from gemergence.compendium.outputs import Outputs
from gemergence.experiments import statistics, verdicts
from gemergence.experiments.verdicts import NOT_REPRODUCED, PARTLY, REPRODUCED, UNDECIDED


def share(hits, runs):
    return statistics.share(np.arange(runs) < hits)


@pytest.mark.parametrize("runs", [1, 8, 40])
def test_a_shares_interval_covers_every_true_share(runs):
    intervals = np.array([share(hits, runs)[1:3] for hits in range(runs + 1)])
    for truth in np.linspace(0.01, 0.99, 50):
        covers = (intervals[:, 0] <= truth) & (truth <= intervals[:, 1])
        assert stats.binom.pmf(np.arange(runs + 1), runs, truth) @ covers >= 0.95
    assert intervals[-1, 0] == pytest.approx(0.025 ** (1 / runs))


def test_a_paired_difference_is_the_mean_of_the_differences():
    first, second = np.random.default_rng(0).normal(size=(2, 9))
    paired = statistics.difference(first, second, paired=True)
    assert paired[:3] == pytest.approx(statistics.mean(first - second))


def test_too_few_runs_decide_nothing():
    for measured in (statistics.mean([1]), statistics.median([1] * 5), share(0, 0)):
        assert verdicts.within(measured, 0.5, 2) == UNDECIDED
    assert verdicts.in_every(share(5, 5)) == verdicts.in_most(share(5, 5)) == UNDECIDED
    assert verdicts.in_every(share(6, 6)) == verdicts.in_most(share(6, 6)) == REPRODUCED


@pytest.mark.parametrize("summary", [statistics.share, statistics.median])
def test_a_missing_value_is_refused(summary):
    with pytest.raises(ValueError, match="for each run"):
        summary([1, np.nan])


@pytest.mark.parametrize(
    ("effect", "pvalue", "level", "expected"),
    [
        (1, 0.9, 0.05, UNDECIDED),
        (-1, 1e-9, 0.05, NOT_REPRODUCED),
        (0, np.nan, 0.05, NOT_REPRODUCED),
        (1, 0.53, 0.01, UNDECIDED),
        (1, 0.55, 0.01, NOT_REPRODUCED),
        (1, 0.18, 0.001, UNDECIDED),
        (1, 0.19, 0.001, NOT_REPRODUCED),
        (1, 0.0, 0.001, REPRODUCED),
    ],
)
def test_a_near_miss_is_undecided(effect, pvalue, level, expected):
    assert verdicts.significant(effect, pvalue, level) == expected


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((15, 0, 0, 5), REPRODUCED),
        ((14, 0, 0, 6), claims.DEPENDS),
        ((14, 0, 6, 0), UNDECIDED),
        ((1, 0, 0, 19), claims.DEPENDS),
        ((1, 0, 0, 20), NOT_REPRODUCED),
        ((0, 0, 2, 18), UNDECIDED),
        ((0, 0, 2, 19), NOT_REPRODUCED),
        ((0, 15, 0, 5), PARTLY),
        ((0, 0, 0, 0), UNDECIDED),
    ],
)
def test_the_verdict_over_readings_ignores_those_set_apart(counts, expected):
    rows = [(verdict, "") for verdict in np.repeat(verdicts.VERDICTS, counts)]
    rows += [(REPRODUCED, "no flock")] * 50
    assert claims.overall(pd.DataFrame(rows, columns=["verdict", "apart"])) == expected


def test_crossed_readings_are_saved_in_one_layout(tmp_path, monkeypatch):
    monkeypatch.setenv("GEMERGENCE_STAGE", str(tmp_path))
    readings = pd.DataFrame({"verdict": [REPRODUCED, UNDECIDED], "range": [10, 20], "id": "a"})
    Outputs("99").crossed(readings)
    saved = (tmp_path / "data" / "results" / "99_crossed.csv").read_text()
    assert saved == "id,range,verdict,apart\na,10,reproduced,\na,20,undecided,\n"
    with pytest.raises(ValueError, match="two rows"):
        Outputs("99").crossed(readings.assign(range=10))
