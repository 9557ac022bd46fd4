from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from gemergence.experiments.geb import activity, assays, emergence, regions, runs, species
from gemergence.experiments.geb.pieces import Sample
from gemergence.models import geb
from gemergence.plots import geb as draw

FIXTURE = Path(__file__).parents[1] / "reference" / "geb_v1.npz"
# any -> 1, 0; 011100, and the same rule with other links
GROWER, RELINKED = "111011001011100", "111011001000000"


def test_an_ensemble_in_pieces_is_the_unbroken_run(monkeypatch):
    monkeypatch.setattr(runs, "PIECE", 2000)
    (run,) = runs.ensemble(1, 3000, size=8)
    whole = geb.World(run.world(0).seed, size=8)
    assert run.history.equals(whole.run(3000))
    assert [sample.step for sample in run.samples] == [1000, 2000, 3000]
    assert list(run.samples[-1].genes) == list(whole.gene_pool())
    assert run.world(2500).history.equals(run.history[:25])


def test_readings_run_together_as_they_do_apart(monkeypatch):
    monkeypatch.setattr(runs, "PIECE", 1000)
    together = runs.ensembles({"paper": 2, "channon": 1}, 2000, size=8)
    assert [(r.reading, r.number) for r in together["paper"]] == [("paper", 0), ("paper", 1)]
    for reading, ensemble in together.items():
        for run in ensemble:
            assert run.history.equals(geb.World(run.world(0).seed, reading, size=8).run(2000))


def test_an_ensemble_leaves_an_extinct_run_behind(monkeypatch):
    monkeypatch.setattr(runs, "PIECE", 1000)
    (run,) = runs.ensemble(1, 5000, size=5, idle_noise=1000, noise=1)
    assert run.extinct
    assert run.step == run.history["step"].iloc[-1] < 5000


def test_a_takeover_needs_a_pooled_majority():
    history = pd.DataFrame(0, range(40), geb.BEHAVIOURS).assign(step=range(100, 4100, 100))
    history["spinner"] = [0] * 5 + [10] + [0] * 14 + [10] * 20
    history["idle"] = 10 - history["spinner"]
    majorities = runs.first_majorities(history)
    assert majorities.dropna().to_dict() == {"spinner": 2600, "idle": 1000}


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
    assert table["threshold"].tolist() == [1, 1, 1]
    assert table["total"].tolist() == [1, 2, 4]
    assert table["median"].tolist() == [0.5, 0, 2]
    assert table["new"].tolist() == [0, 2 / 3, 0]


def test_the_activity_test_passes_accumulation_but_not_stasis_or_noise():
    def passes(real, shadow):
        return all(activity.passes(activity.statistics(real, shadow)).values())

    random, nothing = np.random.default_rng(0), np.zeros((200, 40), bool)
    assert passes(np.arange(200)[:, None] >= 5 * np.arange(40), nothing)
    assert not passes(~nothing, nothing)
    assert not any(passes(*random.random((2, 200, 40)) < 0.5) for _ in range(20))


def test_a_run_and_its_control_are_measured_at_the_same_steps():
    (run,) = runs.ensemble(1, 12_000, size=10, protected_population=10)
    pools, steps = [s.genes for s in run.samples], [s.step for s in run.samples]
    real = activity.activity(pools, steps, run.history, geb.Parameters(), seed=0)
    control = activity.control_activity(pools[0], steps, run.history, geb.Parameters(), seed=0)
    assert real["step"].tolist() == control["step"].tolist() == steps[1:]
    assert real["diversity"].iloc[-1] == len(activity.components(pools[-1], geb.Parameters()))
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
    assert species.specimens(samples, members, 2, seed=0) == [other] * 2


def test_rebel_scores_need_facing_holding_and_attacking():
    steps = np.arange(24)
    errors = np.array([0 * steps, 0 * steps + 180, (60 * steps + 180) % 360 - 180, 0 * steps])
    attacks = np.array([[True], [True], [True], [False]]).repeat(24, axis=1)
    score, chance = assays.rebel_scores(errors, attacks)
    assert score.tolist() == [1, 0, 0, 0]
    assert chance.tolist() == [0.25, 0.25, 0, 0]


def test_blind_agents_face_the_spinners_by_chance(monkeypatch):
    monkeypatch.setattr(assays, "STATIONS", 300)
    errors, _ = assays.confront(["0"] * 700, ["0"], seed=0, blind=True)
    assert errors.shape == (700, 40)
    assert np.mean(np.abs(errors) < assays.FACING) == pytest.approx(0.25, abs=0.04)


def test_a_founder_hardly_tries_to_breed_unless_it_has_company():
    alone = assays.profile("0", [], seed=0)["reproduce"]
    assert alone < 0.02 < assays.among_copies(["0"], seed=0)["reproduce"].item()


def test_regions_add_up_to_the_census():
    counts = regions.regional_counts(FIXTURE.read_bytes(), start=6060, steps=40)
    row = geb.World.load(FIXTURE).run(50).iloc[-1]
    assert counts.shape == (40, 16, 2)
    assert counts[-1].sum(axis=0).tolist() == [row["population"], row["killing"]]
    series = emergence.series(counts, "growth")
    assert series["growth"].sum() == row["population"] - counts[0, :, regions.POPULATION].sum()


def test_a_drawn_network_shows_every_node_and_link():
    network = geb.develop(GROWER, steps=2)
    _, ax = plt.subplots()
    draw.draw_network(ax, network)
    plt.close()
    assert [text.get_text() for text in ax.texts] == network.labels
    solid = [arrow.get_linestyle() in ("-", "solid") for arrow in ax.patches]
    assert (sum(solid), solid.count(False)) == (network.excitatory.sum(), network.inhibitory.sum())


def test_a_drawn_agent_points_the_way_it_faces():
    _, ax = plt.subplots()
    shapes = draw.draw_world(ax, geb.World.arena(["0"], [(3, 3)], [90]).agents(), 20)
    plt.close()
    assert shapes.get_paths()[0].vertices[0] == pytest.approx([3.45, 3])
