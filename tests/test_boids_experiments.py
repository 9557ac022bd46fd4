"""The flock's series and descriptions on known cases, and the experiments built on them."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.tsa.api import VAR

from gemergence import batch, trajectories
from gemergence.errors import DataError
from gemergence.experiments import (
    boids_claims,
    boids_contrasts,
    boids_controls,
    boids_emergence,
    boids_landscape,
    boids_sweep,
)
from gemergence.experiments.boids import CONDITIONS, centre_one_step_late, series, settled
from gemergence.experiments.boids_appearance import appearance, chance, neighbour_memory
from gemergence.models import boids

CROSS = np.array([[10.0, 0], [-10, 0], [0, 10], [0, -10]])


def test_series_are_changes_in_distance_from_the_middle():
    positions = np.array([[100, 100], [103, 104], [94, 108]])[:, None] + CROSS
    assert series(positions)["centre"].tolist() == pytest.approx([5, 5])
    assert series(positions, norm=1)["centre"].tolist() == pytest.approx([7, 7])
    assert series(positions)["boid 1"].tolist() == pytest.approx(np.diff([10, 185**0.5, 80**0.5]))
    pd.testing.assert_frame_equal(series(positions - 400), series(positions))


def test_series_agree_with_the_helper_for_users_tracks():
    positions = settled(boids.simulate(CONDITIONS["H"], 600))
    # The paper measures plain distances, whatever the edges of its world do to them.
    general = trajectories.series(
        positions, (100, 100), centre=boids.centre_of, difference=True, box=False
    )
    np.testing.assert_allclose(series(positions), general.dropna(), atol=1e-12)
    assert len(positions) == 100


def test_a_late_centre_is_that_of_the_positions_one_step_before():
    flock = boids.simulate(CONDITIONS["H"], 600, centre="mean")
    positions = settled(flock)
    late = centre_one_step_late(series(positions, centre="mean", norm=1))
    expected = series(positions[1:], centre="mean", norm=1)
    expected["centre"] = series(positions[:-1], centre="mean", norm=1)["centre"]
    pd.testing.assert_frame_equal(late, expected)
    pd.testing.assert_frame_equal(boids_emergence.recorded(flock, True, norm=1), expected)


def test_a_run_that_is_all_transient_is_refused():
    with pytest.raises(ValueError, match="first 500 steps"):
        settled(boids.simulate(CONDITIONS["H"], 500))


def test_a_rigid_formation_that_crosses_the_edge():
    positions = (np.arange(100)[:, None, None] * [5, 1] + CROSS) % 200
    expected = {"spread": 10, "deformation": 0, "polarisation": 1, "jumps": 0}
    assert appearance(positions, np.full((100, 4), 0.2), 200) == pytest.approx(expected, abs=1e-9)


def test_a_pair_that_parts_and_leaps():
    positions = np.array([[[0, 0], [10, 0]], [[0, 0], [12, 0]], [[0, 50], [14, 50]]])
    expected = {"spread": 6.5, "deformation": 2, "polarisation": 0, "jumps": 0.5}
    looks = appearance(positions, np.tile([0, np.pi], (3, 1)), 200)
    assert looks == pytest.approx(expected, abs=1e-6)


def test_chance_polarisation_is_that_of_a_random_walk():
    rayleigh_mean = np.sqrt(np.pi / 4 / 10)
    assert chance(0, 5000)["polarisation"] == pytest.approx(rayleigh_mean, abs=0.01)


def test_neighbours_are_forgotten_in_a_shuffle_and_kept_across_the_edge():
    rng = np.random.default_rng(0)
    assert neighbour_memory(rng.uniform(0, 200, (2000, 10, 2)), 200, 1) == pytest.approx(
        0, abs=0.02
    )
    drifting = (rng.uniform(0, 40, (10, 2)) + 7 * np.arange(100)[:, None, None]) % 200
    assert neighbour_memory(drifting, 200, lag=13) == 1


def test_a_measured_run_matches_statsmodels():
    data = series(settled(boids.simulate(CONDITIONS["L"], 2500, seed=3)))
    full = VAR(data.to_numpy()).fit(5)

    def causality(source, target):
        kept = [0] + [1 + k for k in range(55) if k % 11 != source]
        restricted = np.linalg.lstsq(full.endog_lagged[:, kept], data.iloc[5:, target])[1][0]
        return np.log(restricted / (full.resid[:, target] ** 2).sum())

    def passes(value):
        statistic = np.expm1(value) * full.df_resid / 5
        return stats.f.sf(statistic, 5, full.df_resid) < 1e-5

    upward = np.array([causality(boid, 10) for boid in range(10)])
    downward = np.array([causality(10, boid) for boid in range(10)])
    run = boids_emergence.measured_runs("L", [3], steps=2500).iloc[0]
    assert run["emergence"] == pytest.approx(causality(10, 10) * upward.mean())
    assert run["downward"] == pytest.approx(downward.mean())
    assert run["links"] == pytest.approx(downward * passes(downward))
    assert run["linked"] == passes(downward).mean() > 0
    assert run["separate"] == passes(np.append(upward, causality(10, 10))).all()


def test_without_aggregation_the_centre_does_not_affect_the_flight():
    median, mean = (
        boids_emergence.measured_runs("L", [1], 1000, aggregation=False, centre=kind)
        for kind in ("median", "mean")
    )
    assert median["deformation"][0] == mean["deformation"][0]


def test_a_refused_recording_keeps_its_cause_and_its_looks(monkeypatch):
    def refuse(data, degree):
        raise DataError("The series are collinear.")

    monkeypatch.setattr(boids_emergence, "measure", refuse)
    runs = boids_emergence.measured_runs("L", [1], steps=1000)
    assert runs["refused"].tolist() == ["The series are collinear."] * 2
    assert (runs["spread"] > 0).all()


def test_a_sweep_cell_yokes_the_matching_weights():
    cell = boids_sweep.cell_runs(0.1, 0.1, 0.6, seeds=[1, 2], steps=1000)
    runs = boids_emergence.measured_runs("L", [1, 2], steps=1000)
    expected = runs.pivot(index="seed", columns="analysis", values="emergence")
    np.testing.assert_allclose(cell[["linear", "nonlinear"]], expected)
    assert not cell["nonstationary"].any()


def test_the_cross_sections_have_the_cells_of_three_planes():
    levels = [step / 10 for step in range(11)]
    assert len(boids_sweep.section_tasks(levels, 1)) == 11**3 - 10**3


def test_one_random_walk_makes_a_run_nonstationary():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(1000, 3)))
    assert boids_sweep.is_stationary(noise)
    assert not boids_sweep.is_stationary(noise.assign(walk=noise[0].cumsum()))


@pytest.mark.parametrize(
    ("stationary", "expected"),
    [([True], (False, False)), ([False, True], (True, False)), ([False] * 3, (True, True))],
)
def test_a_cell_is_flown_until_a_run_is_stationary(stationary, expected, monkeypatch):
    answers = iter(stationary)
    monkeypatch.setattr(boids_sweep, "is_stationary", lambda data: next(answers))
    cell = boids_sweep.cell_stationarity(0.1, 0.1, 0.1, [1, 2, 3], 600, {}, {})
    assert (cell["first_run"], cell["every_run"]) == expected


def landscape(slope, noise):
    runs = pd.DataFrame(batch.grid(a1=range(8), a2=range(8), a3=range(8), repeat=range(3)))
    values = 100 + slope * runs["a1"] + np.random.default_rng(0).normal(0, noise, len(runs))
    return runs.assign(linear=values, nonlinear=values, nonstationary=False, drifting=False)


def test_a_slope_has_steps_only_along_its_own_axis():
    steps = boids_landscape.steps(boids_landscape.cell_means(landscape(2, 0)), "linear")
    assert steps.groupby("weight")["step"].agg(set).to_dict() == {"a1": {2}, "a2": {0}, "a3": {0}}
    assert len(steps) == 3 * 7 * 8 * 8


def test_noise_is_as_rough_as_can_be_and_a_slope_is_smooth():
    noise, slope = (boids_landscape.cell_means(landscape(rise, 1)) for rise in (0, 5))
    assert boids_landscape.roughness(noise, "linear") == pytest.approx(1, abs=0.1)
    assert boids_landscape.roughness(slope, "linear") < 0.2


def test_the_jackknife_of_a_mean_is_students_interval():
    runs = landscape(1, 1)
    found = boids_landscape.with_interval(lambda cells: cells["linear"].mean(), runs)
    expected = stats.ttest_1samp(runs.groupby("repeat")["linear"].mean(), 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(expected))


def test_conditions_and_streams_share_no_seeds():
    tasks = boids_emergence.tasks(25) + boids_emergence.tasks(25, "other")
    assert len({task["seed"] for task in tasks}) == 150
    grouped = [seed for task in boids_emergence.grouped_tasks(25) for seed in task["seeds"]]
    assert grouped == [task["seed"] for task in tasks[:75]]


def runs_with_means(**means):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(batch.grid(analysis=["linear"], condition=means, seed=range(20)))
    links = table["condition"].map(means).to_numpy()[:, None] + rng.normal(0, 0.1, (len(table), 2))
    return table.assign(emergence=links[:, 0], links=list(links))


@pytest.mark.parametrize("contrasts", [boids_contrasts.of_emergence, boids_contrasts.of_downward])
def test_a_contrast_holds_only_where_h_is_significantly_higher(contrasts):
    found = contrasts(runs_with_means(H=2, L=3, R=1))
    assert found["contrast"].tolist() == ["H - L", "H - R"]
    assert found["verdict"].tolist() == ["not reproduced", "reproduced"]
    assert found["estimate"].tolist() == pytest.approx([-1, 1], abs=0.1)
    assert boids_claims.order(found) == "not reproduced"
    assert boids_claims.order(contrasts(runs_with_means(H=3, L=2, R=1))) == "reproduced"
    assert "reproduced" not in contrasts(runs_with_means(H=2, L=2, R=2))["verdict"].tolist()


@pytest.mark.parametrize(
    ("hits", "expected"),
    [
        ((25, 25, 0), ("reproduced", "reproduced", "reproduced")),
        ((24, 25, 2), ("undecided", "undecided", "undecided")),
        ((15, 25, 20), ("not reproduced", "undecided", "not reproduced")),
    ],
)
def test_significance_is_judged_against_the_interval_of_each_share(hits, expected):
    runs = pd.DataFrame(
        batch.grid(analysis=["linear", "nonlinear"], condition="HLR", run=range(25))
    )
    runs["joint"] = runs["run"] < runs["condition"].map(dict(zip("HLR", hits, strict=True)))
    assert boids_claims.significance(runs, "joint") == expected


def test_phases_go_by_spread_and_then_by_memory():
    runs = pd.DataFrame({"spread": [55, 55, 20, 20], "neighbour_memory": [0, 0.9, 0.4, 0.6]})
    assert boids_claims.phase(runs, {"spread": 60}).tolist() == ["gas", "gas", "liquid", "solid"]


def test_flock_h_stands_above_its_null():
    run = boids_controls.null("H", seed=0, surrogates=19)
    assert run["null_low"] < run["null_median"] < run["null_high"] < run["emergence"]
    assert (run["pvalue_above"], run["pvalue_below"]) == (0.05, 1)
