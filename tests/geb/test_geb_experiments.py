import re
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from gemergence.experiments.geb import (
    activity,
    arenas,
    assays,
    contests,
    descent,
    emergence,
    findings,
    hybrids,
    rebels,
    regions,
    runs,
    species,
    specifications,
    takeovers,
)
from gemergence.experiments.geb.pieces import Sample
from gemergence.models import geb
from gemergence.plots import geb as draw

FIXTURE = Path(__file__).parents[1] / "reference" / "geb_v1.npz"
# any -> 1, 0; 011100, and the same rule with other links
GROWER, RELINKED = "111011001011100", "111011001000000"
SPINNER = (
    "11001000100101010001010110100010001011111100111111101101000010100000000010100110100011101000"
)
PAPER = geb.Parameters()


def test_an_ensemble_in_pieces_is_the_unbroken_run(monkeypatch):
    monkeypatch.setattr(runs, "PIECE", 2000)
    (run,) = runs.ensemble({"paper": 1}, 3000, size=8)
    whole = geb.World(run.world(0).seed, size=8)
    assert run.history.equals(whole.run(3000))
    assert [sample.step for sample in run.samples] == [1000, 2000, 3000]
    assert list(run.samples[-1].genes) == list(whole.gene_pool())
    assert run.world(2500).history.equals(run.history[:25])


def test_readings_run_together_as_they_do_apart(monkeypatch):
    monkeypatch.setattr(runs, "PIECE", 1000)
    together = runs.ensemble({"paper": 2, "channon": 1}, 2000, size=8)
    assert [(r.model, r.number) for r in together] == [("paper", 0), ("paper", 1), ("channon", 0)]
    for run in together:
        assert run.history.equals(geb.World(run.world(0).seed, run.model, size=8).run(2000))
    assert len({run.seed(purpose) for run in together for purpose in "ab"}) == 6


def test_an_ensemble_leaves_an_extinct_run_behind(monkeypatch):
    monkeypatch.setattr(runs, "PIECE", 1000)
    (run,) = runs.ensemble({"paper": 1}, 5000, size=5, idle_noise=1000, noise=1)
    assert run.extinct
    assert run.step == run.history["step"].iloc[-1] < 5000
    fate = runs.fates([run]).iloc[0]
    assert (fate["extinct"], fate["fewest"], fate["steps_with_few"]) == (True, 1, run.step)


def test_a_takeover_needs_a_pooled_majority():
    history = pd.DataFrame(0, range(40), geb.BEHAVIOURS).assign(step=range(100, 4100, 100))
    history["spinner"] = [0] * 5 + [10] + [0] * 14 + [10] * 20
    history["idle"] = 10 - history["spinner"]
    majorities = takeovers.first_majorities(history)
    assert majorities[majorities < np.inf].to_dict() == {"spinner": 2600, "idle": 1000}
    # Spinners are the only killers, and count as soon as 50 have been seen.
    assert takeovers.first_majorities(history, "killers")["spinner"] == 2500


@given(st.lists(st.tuples(st.integers(30, 200), st.integers(2, 30)), min_size=1, max_size=5))
def test_drift_ends_at_the_population_that_it_mirrors(counts):
    start = geb.GenePool.from_text(["0110" * 20] * 10)
    pool = activity.Drift(geb.Parameters(), 0)(start, np.array(counts))
    assert len(pool) == counts[-1][1]
    assert set(pool) != set(start)


def test_drift_favours_nobody():
    drift = activity.Drift(geb.Parameters(crossover=False, mutations=0), seed=0)
    start = geb.GenePool.from_text(["0"] * 3 + ["1"] * 7)
    ends = [set(drift(start, np.array([[3000, 10]]))) for _ in range(400)]
    assert all(len(end) == 1 for end in ends)
    assert ends.count({"0"}) / 400 == pytest.approx(0.3, abs=0.07)  # fixation equals frequency


def test_activity_statistics_by_hand():
    real = np.array([[1, 0, 1], [1, 1, 1], [1, 1, 0]], bool)
    shadow = np.array([[0, 1, 1], [0, 0, 1], [0, 0, 0]], bool)
    table = activity.statistics(real, shadow)
    assert table["threshold"].tolist() == [2, 2, 2]
    assert table["total"].tolist() == [1, 2, 4]
    assert table["median"].tolist() == [0.5, 0, 2]
    assert table["new"].tolist() == [0, 2 / 3, 0]


def test_screening_counts_only_what_the_real_run_had_a_sample_ago():
    real = np.array([[1, 0, 0], [1, 1, 0], [0, 1, 0]], bool)
    shadow = np.array([[0, 1, 1], [1, 1, 1]], bool)
    in_real, in_shadow = activity.screened(real, shadow)
    assert in_real.tolist() == [[True, False], [False, True]]
    assert in_shadow.tolist() == [[False, False], [True, True]]


@pytest.mark.parametrize(("values", "median"), [([3], 2.5), ([1, 2], 1), ([0, 5, 5, 5], 13 / 3)])
def test_the_interpolated_median(values, median):
    assert activity.interpolated_median(np.array(values)) == pytest.approx(median)


def test_the_activity_test_passes_accumulation_but_not_stasis_or_noise():
    def passes(real, shadow):
        return all(activity.passes(activity.statistics(real, shadow)).values())

    random, nothing = np.random.default_rng(0), np.zeros((200, 40), bool)
    assert passes(np.arange(200)[:, None] >= 5 * np.arange(40), nothing)
    assert not passes(~nothing, nothing)
    assert not any(passes(*random.random((2, 200, 40)) < 0.5) for _ in range(20))


def test_a_run_and_its_control_are_measured_at_the_same_steps():
    (run,) = runs.ensemble({"paper": 1}, 12_000, size=10, protected_population=10)
    pools, steps = [s.genes for s in run.samples], [s.step for s in run.samples]
    real = activity.activity(pools, steps, run.history, geb.Parameters(), seed=0)
    control = activity.control_activity(pools[0], steps, run.history, geb.Parameters(), seed=0)
    real, control = (table[table["method"] == "screened"] for table in (real, control))
    assert real["step"].tolist() == control["step"].tolist() == steps[1:]
    last, before = (activity.components(pool, PAPER) for pool in (pools[-1], pools[-2]))
    assert real["diversity"].iloc[-1] == len(last & before)
    assert not all(activity.passes(control).values())


def test_clusters_follow_shared_rules():
    rows = [[1, 1, 1, 0, 0, 0]] * 5 + [[0, 0, 0, 1, 1, 1]] * 3
    rows += [[1, 1, 0, 0, 0, 0], [0, 0, 1, 1, 1, 1], [0] * 6]
    assert species.cluster(sparse.csr_array(np.array(rows))).tolist() == [1] * 5 + [2] * 3 + [
        1,
        2,
        0,
    ]


def test_species_come_from_genes_and_are_numbered_in_time():
    def sample(step, genotypes):
        agents = pd.DataFrame({"age": [9, 9, 9, 0], "behaviour": pd.Categorical(["idle"] * 4)})
        return Sample(step, agents, geb.GenePool.from_text(genotypes))

    other = "111001011000000"  # any -> 0, 1
    samples = [sample(1000, [GROWER, RELINKED, "0", other])]
    samples += [sample(step, [other] * 4) for step in (11_000, 12_000)]
    members = species.find_species(samples, geb.Parameters())
    assert members["species"].tolist() == [1, 1, 0] + [2] * 6
    assert species.genotypes_of(samples, members[3:], 2, seed=0) == [other] * 2


def test_rebel_scores_need_facing_holding_and_attacking():
    steps = np.arange(24)
    errors = np.array([0 * steps, 0 * steps + 180, (60 * steps + 180) % 360 - 180, 0 * steps])
    attacks = np.array([[True], [True], [True], [False]]).repeat(24, axis=1)
    score, chance = rebels.rebel_scores(errors, attacks)
    assert score.tolist() == [1, 0, 0, 0]
    assert chance.tolist() == [0.25, 0.25, 0, 0]


def test_blind_agents_face_the_spinners_by_chance(monkeypatch):
    monkeypatch.setattr(rebels, "STATIONS", 300)
    errors, _ = rebels.confront(["0"] * 700, ["0"], geb.Parameters(sensing_gain=0), seed=0)
    assert errors.shape == (700, 40)
    assert np.mean(np.abs(errors) < rebels.FACING) == pytest.approx(0.25, abs=0.04)


def test_a_founder_hardly_tries_to_breed_unless_it_has_company():
    alone = assays.profile("0", [], PAPER, seed=0)["reproduce"]
    assert alone < 0.02 < assays.among_copies(["0"], PAPER, seed=0)["reproduce"].item()


def test_picking_repeats_nobody_until_it_must():
    picked = arenas.pick(list("abc"), 7, np.random.default_rng(0))
    assert sorted(map(picked.count, "abc")) == [2, 2, 3]


def test_the_two_lesions_hide_equal_numbers_of_different_outputs():
    characters = ["01", "00", "100", "1", "1011", "000", "100"]
    network = geb.Network(characters, ["output"] * 5 + ["hidden", "input"], None, None)
    plan = assays.lesion_plan(network, PAPER, np.random.default_rng(0))
    assert sorted(plan["signals"]) == plan["all signals"] == [1, 3]
    assert len(set(plan["control"]) & {0, 2, 4}) == len(plan["control"]) == 2
    assert assays.listens_for_signals(network, PAPER)
    assert not assays.listens_for_signals(geb.develop("0"), PAPER)


def test_a_contest_is_fair_between_equals_of_any_length_and_won_by_the_stronger():
    equal = [contests.gene_share(["0" * 400], ["0" * 50], PAPER, seed) for seed in range(12)]
    assert np.mean(equal) == pytest.approx(contests.FAIR_SHARE, abs=0.04)
    assert contests.gene_share([SPINNER], ["0" * 400], PAPER, seed=0) > 0.4


def test_crosses_join_one_parents_front_to_the_others_back():
    children = hybrids.crosses(["0" * 70], ["1" * 70], geb.Parameters(mutations=0), 50, seed=0)
    assert all(re.fullmatch("0*1*|1*0*", child) and 69 <= len(child) <= 71 for child in children)
    assert len(set(children)) > 30


def test_hybrids_come_from_the_time_when_two_species_shared_the_world():
    members = pd.DataFrame({"step": np.repeat([5000, 10_000, 15_000], 4)})
    members["species"] = [1, 1, 1, 2, 3, 3, 2, 2, 0, 0, 3, 3]
    assert hybrids.coexisting(members) == (10_000, [2, 3])
    assert hybrids.coexisting(members.assign(species=1))[1] == []


def test_shared_rules_ignore_link_bits():
    assert species.shared_rules([GROWER], [RELINKED, "0", "111001011000000", GROWER], PAPER) == 0.5


def test_spinners_with_room_put_their_children_beyond_their_victims():
    rules = {"lethal": True, "breeding": True, "max_speed": 0, "idle_noise": 1}
    ring = [(x + 5.5, y + 5.5) for x, y in [(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)]]
    world = geb.World.arena([SPINNER] * 5, ring, **rules)
    found = descent.births(world.to_bytes(), 30)
    assert found["children"] > 0
    assert found["beyond"] > 0.5


def test_the_latest_common_ancestor():
    tree = pd.DataFrame(
        {"ancestor": [-1, 0, 1, 1], "born": [0, 5, 8, 9], "died": [6, 9, None, None]}
    )
    assert descent.common_ancestor_born(tree) == 5
    assert np.isnan(descent.common_ancestor_born(tree.assign(ancestor=[-1, -1, 0, 1])))


def test_a_drawn_phylogeny_has_a_line_to_each_fork_and_each_tip():
    tree = pd.DataFrame(
        {"ancestor": [-1, 0, 0, 1, 1], "born": [0, 2, 3, 5, 9], "behaviour": "idle"}
    )
    _, ax = plt.subplots()
    draw.draw_phylogeny(ax, tree)
    plt.close()
    lines = [segment.tolist() for segment in ax.collections[0].get_segments()]
    assert lines == [
        [[0, 0.75], [0, 0.75]],
        [[0, 1.5], [2, 1.5]],
        [[0, 0], [3, 0]],
        [[2, 1], [5, 1]],
        [[2, 2], [9, 2]],
    ]


@pytest.mark.parametrize(
    ("gaps", "verdict"),
    [
        ([1, 1.1, 1.2], "reproduced"),
        ([-1, -1.1, -1.2], "not reproduced"),
        ([-1, 0.1, 0.2], "undecided"),
        ([1], "undecided"),
    ],
)
def test_a_difference_counts_each_run_once(gaps, verdict):
    table = pd.DataFrame({"model": "m", "run": range(len(gaps)), "a": gaps, "b": 0.0})
    found = findings.exceeds(pd.concat([table] * 100), "a", "b")
    assert (found.verdict, found.runs) == (verdict, len(gaps))


def test_the_activity_test_counts_for_nothing_if_controls_pass_too():
    passing = pd.DataFrame(True, range(6), activity.PARTS)
    assert findings.open_ended(passing, ~passing).verdict == "reproduced"
    assert findings.open_ended(passing[:5], ~passing).verdict == "undecided"
    assert findings.open_ended(passing, passing).verdict == "not reproduced"


def test_a_model_that_dies_out_at_once_is_set_apart():
    ensemble = runs.ensemble({"paper": 1, "loud": 1}, 2000, size=7)
    nothing = pd.DataFrame(
        columns=["model", "run", "among", "invaders", "share", "rebel", "steady"]
    )
    curve = specifications.curve(takeovers.milestones(ensemble), nothing, nothing, nothing, {})
    assert curve.groupby("model")["apart"].first().to_dict() == {
        "loud": "dies out at once",
        "paper": "",
    }
    assert "reproduced" not in set(curve["verdict"])


def test_regions_add_up_to_the_census():
    counts = regions.regional_counts(FIXTURE.read_bytes(), start=6060, steps=40)
    row = geb.World.load(FIXTURE).run(50).iloc[-1]
    assert counts.shape == (40, 16, 2)
    assert counts[-1].sum(axis=0).tolist() == [row["population"], row["killing"]]
    series = emergence.series(counts, "growth")
    assert series["growth"].sum() == row["population"] - counts[0, :, regions.POPULATION].sum()
