import io
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gemergence.models import geb

SMALL = {"size": 6, "protected_population": 15}
LEAST = 16 * 6**2


def kept(limit, steps, seed=0, **constants):
    world = geb.World(seed, **SMALL | constants)
    world.keep_ancestry(limit)
    world.run(steps)
    return world


def test_keeping_the_ancestry_changes_nothing_in_the_run():
    plain, world = geb.World(0, **SMALL), kept(LEAST, 1500)
    plain.run(1500)
    assert world.history.equals(plain.history)
    assert list(world.gene_pool()) == list(plain.gene_pool())


def test_the_record_agrees_with_what_a_watcher_sees():
    world = geb.World(1, founder_genotype="0110" * 20, idle_noise=560, **SMALL)
    world.keep_ancestry()
    seen, last_seen = {}, {}
    for _ in range(60):
        for id in world.record(1)["id"]:
            seen[id], last_seen[id] = world.agent(id), world.step
    table = world.ancestry().table
    assert table.index.tolist() == list(range(len(table)))
    assert table["died"].notna().sum() == len(table) - world.population > 30
    for id, agent in seen.items():
        row = table.loc[id]
        assert (row["actor"], row["mate"]) == (agent.parents or (-1, -1))
        assert row["born"] == last_seen[id] - agent.age
        assert row["genotype_length"] == len(agent.genotype)
        if last_seen[id] == world.step:
            assert pd.isna(row["died"])
            assert row["behaviour"] == agent.behaviour
        else:
            assert row["died"] == last_seen[id] + 1
    children = table[table["generation"] > 0]
    replaced = children[children["replaced_mate"]]
    assert 0 < len(replaced) < len(children)
    assert replaced["mate"].map(table["died"]).tolist() == replaced["born"].tolist()
    assert not (children["actor_behaviour"] == "idle").any()


def test_shares_of_descent_match_the_bits_of_a_first_cross():
    rules = {"breeding": True, "crossover": True, "size": 20}
    world = geb.World.arena(["0" * 100, "1" * 100] * 100, idle_noise=1, **rules)
    world.keep_ancestry()
    world.run(12)
    table, checked = world.ancestry().table, 0
    for id, row in table.query("generation == 1 and actor < 200 and mate < 200").iterrows():
        if (row["actor"] + row["mate"]) % 2 and pd.isna(row["died"]):
            genotype, checked = world.agent(id).genotype, checked + 1
            assert row["from_actor"] == genotype.count(str(row["actor"] % 2)) / len(genotype)
            assert row["ancestor"] == row["actor" if row["from_actor"] >= 0.5 else "mate"]
    assert checked > 5


def test_the_descendants_of_copies_are_the_copies():
    world = geb.World.arena(["0", "00"] * 15, size=7, breeding=True)
    world.keep_ancestry()
    world.run(100)
    assert 0 < world.ancestry().descendants(range(0, 30, 2)) == list(world.gene_pool()).count("0")


def test_descendants_add_up_to_the_population():
    world = kept(None, 300)
    ancestry = world.ancestry()
    assert sum(ancestry.descendants([id]) for id in range(36)) == pytest.approx(world.population)
    assert ancestry.descendants([]) == 0


@settings(max_examples=10)
@given(st.integers(0, 100), st.integers(0, 4000), st.integers(LEAST, 3 * LEAST))
def test_a_limited_record_keeps_true_lineages_and_every_fork(seed, steps, limit):
    whole, limited = (kept(size, steps, seed).ancestry() for size in (None, limit))
    assert len(limited.table) <= limit
    others = whole.table.columns.drop("ancestor")
    assert limited.table[others].equals(whole.table.loc[limited.table.index, others])
    for id in limited.table.index[[0, len(limited.table) // 2, -1]]:
        true_line = whole.lineage(id).index
        assert limited.lineage(id).index.equals(true_line[true_line.isin(limited.table.index)])
    tree = whole.tree()
    branches = tree["ancestor"].value_counts().drop(-1)
    needed = {*branches.index[branches > 1], *tree.query("generation == 0").index}
    assert needed <= set(limited.tree().index)


def test_a_long_lineage_is_thinned_evenly_and_reaches_a_founder():
    world = kept(LEAST, 20_000)
    line = world.ancestry().lineage(world.agents().index[-1])
    assert line["generation"].iloc[0] > LEAST > len(line)
    assert line["born"].iloc[-1] == 0
    assert -line["generation"].diff().min() < line["generation"].iloc[0] / 20
    with pytest.raises(ValueError, match="forgotten"):
        world.ancestry().descendants(line.index[-1:])


def test_the_ancestry_is_the_same_however_the_run_is_cut():
    cut = kept(LEAST, 0)
    for steps in (333, 1, 700):
        cut = geb.World.from_bytes(cut.to_bytes())
        cut.run(steps)
    assert cut.to_bytes() == kept(LEAST, 1034).to_bytes()


def test_misuse_is_refused_with_its_cause():
    with pytest.raises(ValueError, match="keep_ancestry"):
        geb.World(size=5).ancestry()
    with pytest.raises(ValueError, match="limit must be a whole number from 400"):
        geb.World(size=5).keep_ancestry(399)
    with pytest.raises(ValueError, match="already"):
        kept(None, 0).keep_ancestry()
    with pytest.raises(KeyError, match="agent 36 isn't remembered"):
        kept(None, 0).ancestry().lineage(36)


@pytest.mark.parametrize(
    ("field", "value"), [("id", 5), ("ancestor", 10**9), ("died", 3), ("strong", 99)]
)
def test_an_impossible_ancestry_is_refused(field, value):
    arrays = dict(np.load(io.BytesIO(kept(None, 50).to_bytes())))
    assert json.loads(arrays["header"].tobytes())["format"] == 2
    arrays["lives"][field] = value
    archive = io.BytesIO()
    np.savez(archive, **arrays)
    with pytest.raises(geb.CheckpointError, match="its lives"):
        geb.World.from_bytes(archive.getvalue())
