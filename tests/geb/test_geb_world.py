import copy
import functools
import io
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tqdm import tqdm

from gemergence.models import geb
from gemergence.models.geb import engine, running


@pytest.mark.parametrize(
    ("reading", "expected"),
    [
        # Mean and standard deviation over 24 runs of an independent implementation
        ("paper", {"population": (302, 27), "births": (205e3, 16e3), "genotype_length": (73, 8)}),
        (
            "channon",
            {"population": (318, 28), "births": (247e3, 22e3), "genotype_length": (91, 12)},
        ),
    ],
)
def test_statistics_at_step_5000(reading, expected):
    ends = pd.concat([geb.World(seed, reading).run(5000).tail(1) for seed in range(3)])
    for column, (mean, deviation) in expected.items():
        assert ends[column].mean() == pytest.approx(
            mean, abs=3 * deviation * (1 / 3 + 1 / 24) ** 0.5
        )


def test_rows_come_every_hundred_steps_and_a_second_run_continues():
    world = geb.World(seed=0, size=10)
    first, second = world.run(250), world.run(150)
    assert (first["step"].tolist(), second["step"].tolist()) == ([100, 200], [300, 400])
    assert world.history.equals(pd.concat([first, second], ignore_index=True))
    assert world.run(0).dtypes.equals(first.dtypes)


def test_seeds_fix_and_vary_a_run():
    a, b, c = (geb.World(seed, size=10).run(300) for seed in (1, 1, 2))
    assert a.equals(b)
    assert not a.equals(c)


def test_the_census_agrees_with_a_recording():
    world = geb.World(seed=0, size=12)
    world.run(3900)
    at_start, before = world.population, world.history.iloc[-1]
    tape = world.record(100)
    row, last = world.history.iloc[-1], tape[tape["step"] == 4000]
    assert row["population"] == len(last)
    assert row["killing"] == (last["kill"] > 500).sum()
    assert row["reproducing"] == ((last["reproduce"] > 500) & (last["kill"] <= 500)).sum()
    counts = last.loc[last["age"] >= geb.ADULT_AGE, "behaviour"].value_counts()
    assert counts.to_dict() == row[list(geb.BEHAVIOURS)].to_dict()
    assert row["genotype_length"] == pytest.approx(np.mean([len(g) for g in world.gene_pool()]))
    assert (
        row["births"] - before["births"] - (row["kills"] - before["kills"]) >= len(last) - at_start
    )
    assert last.set_index("id").drop(columns="step").equals(world.agents().iloc[:, :-2])


def test_recording_chosen_agents():
    tape = geb.World.arena(["0"] * 5).record(7, ids=[1, 3])
    assert tape[["step", "id"]].to_numpy().tolist() == [[s, i] for s in range(1, 8) for i in (1, 3)]


@pytest.mark.parametrize(
    ("strong", "name"),
    [
        ("11100", "spinner"),
        ("11011", "spinner"),
        ("11111", "everything"),
        ("01001", "forward_kill"),
        ("11001", "forward_kill"),
        ("01100", "other_killer"),
        ("10101", "breeder"),
        ("00111", "idle"),
    ],
)
def test_behaviours(strong, name):
    assert geb.BEHAVIOURS[geb.behaviour.classify(np.array(list(strong)) == "1")] == name


def test_an_arena_places_agents_and_nobody_comes_or_goes():
    world = geb.World.arena(["0", "111011001011100000"], [(1.5, 2.25), (-0.5, 2)], [90, -90])
    assert (world.agent(0).position, world.agent(0).heading) == ((1.5, 2.25), 90)
    assert (world.agent(1).position, world.agent(1).heading) == ((19.5, 2), 270)
    crowd = geb.World.arena(["0"] * 30, size=6, idle_noise=1000)
    assert crowd.run(200)[["population", "births", "kills"]].iloc[-1].tolist() == [30, 0, 0]


def test_a_readings_founders_need_not_fit_in_an_arena():
    assert geb.World.arena(["0"], reading="channon", size=4).population == 1


def test_children_in_an_arena_are_copies():
    world = geb.World.arena(["0", "0010", "000"] * 10, size=6, breeding=True)
    assert world.run(100)["births"].item() > 30
    assert set(world.gene_pool()) <= {"0", "0010", "000"}


def test_extinction_ends_the_run_and_is_reported(tmp_path):
    world = geb.World(seed=0, size=5, idle_noise=1000, noise=1)
    with pytest.warns(geb.ExtinctionWarning, match="died out at step"):
        rows = world.run(10**6, checkpoint=tmp_path / "end.npz")
    assert world.extinct
    assert rows["extinct"].tolist() == [False] * (len(rows) - 1) + [True]
    assert rows.iloc[-1][["step", "population"]].tolist() == [world.step, 1]
    with pytest.warns(geb.ExtinctionWarning):
        assert geb.World.load(tmp_path / "end.npz").run(100).empty


def test_muted_outputs_are_not_sensed_but_still_act():
    def crowd(**constants):
        world = geb.World.arena(["0"] * 30, size=6, **constants)
        world.run(1)
        return world

    heard, muted, blind = crowd(), crowd(), crowd(sensing_gain=0)
    for id in range(30):
        muted.mute(id, [0])
    muted = geb.World.from_bytes(muted.to_bytes())
    heard, muted, blind = (world.record(50).tail(1200) for world in (heard, muted, blind))
    assert muted["reproduce"].tolist() == blind["reproduce"].tolist()
    assert 0 < muted["reproduce"].mean() < heard["reproduce"].mean() / 2


def test_only_outputs_of_a_grown_network_can_be_muted():
    world = geb.World.arena(["0"])
    with pytest.raises(ValueError, match="still growing"):
        world.mute(0, [0])
    world.run(1)
    with pytest.raises(ValueError, match="output node's position"):
        world.mute(0, [1])


def test_children_do_not_inherit_a_lesion():
    world = geb.World.arena(["0"] * 30, size=6, breeding=True)
    world.run(1)
    world.mute(world.agents().index[0], [0])
    world.run(1000)
    assert "muted" not in np.load(io.BytesIO(world.to_bytes()))


def test_a_large_world():
    world = geb.World(seed=0, size=80)
    assert world.run(100)["population"].item() > 6000
    assert not world.agents()[["x", "y"]].floordiv(1).duplicated().any()


def test_a_copy_shares_nothing_and_has_the_same_future():
    world = geb.World(seed=0, size=8)
    world.run(150)
    before, twin = world.to_bytes(), copy.copy(world)
    twin.run(200)
    assert world.to_bytes() == before
    world.run(200)
    assert world.to_bytes() == twin.to_bytes()


@pytest.mark.parametrize(
    "look",
    [
        geb.World.to_bytes,
        repr,
        lambda world: world.agents().to_csv(),
        lambda world: list(world.gene_pool()),
        lambda world: world.run(2).to_csv() + world.record(1).to_csv(),
    ],
)
def test_ctrl_c_is_heeded_within_a_step_and_leaves_a_whole_world(monkeypatch, look):
    advance, updates = engine.advance, []

    def interrupt_second_burst(state, *arguments):
        status = advance(state, *arguments)
        updates.append(state.clock["updates"][0])
        if len(updates) == 2:
            raise KeyboardInterrupt
        return status

    interrupted, unbroken = geb.World(size=80), geb.World(size=80)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(engine, "advance", interrupt_second_burst)
        interrupted.run(1000)
    assert 0 < updates[-1] < 80**2
    unbroken.run(interrupted.step)
    assert look(interrupted) == look(unbroken)


@pytest.mark.parametrize("shown", [True, False])
def test_progress_is_shown_long_before_the_first_census(monkeypatch, capsys, shown):
    eager = functools.partial(tqdm, mininterval=0, miniters=1)
    monkeypatch.setattr(geb.world, "progress_bar", lambda label, total: eager(total=total))
    monkeypatch.setattr(running, "LONGEST_BURST", 1000)
    geb.World(size=40).run(5, progress=shown)
    drawn = capsys.readouterr().err
    assert [f"{step}/5" in drawn for step in range(1, 6)] == [shown] * 5


def test_genotypes_outgrow_their_first_storage():
    world = geb.World(size=8, founder_genotype="0" * 200, cut_offset=64, lethal=False)
    assert world.run(1000)["genotype_length"].max() > 64 * geb.bits.words_for(200)


def test_memory_holds_little_but_the_statistics():
    world = geb.World.arena(["0"] * 4, size=4)
    world.run(1000)
    tracemalloc.start()
    world.run(50_000)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 2 * world.history.memory_usage().sum()


@given(st.lists(st.text("01", min_size=1, max_size=200), max_size=5))
def test_a_gene_pool_gives_back_its_genotypes(genotypes):
    assert list(geb.World.arena(genotypes).gene_pool()) == genotypes


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: geb.World(reading="book"), ValueError, "'paper', 'literal', 'channon'"),
        (lambda: geb.World(sise=10), TypeError, "no constant 'sise'"),
        (lambda: geb.World(size=10**6), ValueError, "size must be a whole number from 3"),
        (lambda: geb.World(size=1000, radius=50), ValueError, "radius"),
        (lambda: geb.World(noise=0.6), ValueError, "noise must be a whole number"),
        (lambda: geb.World(seed=-1), ValueError, "seed must be"),
        (lambda: geb.World(size=5, founders=50), ValueError, "don't fit"),
        (lambda: geb.World(lethal="no"), TypeError, "True or False"),
        (lambda: geb.World(action_characters=["0", "01", "10", "110", "111"]), ValueError, "start"),
        (lambda: geb.World().run(-1), ValueError, "steps"),
        (lambda: geb.World().agent(400), KeyError, "no living agent"),
        (lambda: geb.develop("0120"), ValueError, "'2'"),
        (lambda: geb.develop(""), ValueError, "at least one bit"),
        (lambda: geb.develop(101), TypeError, "string"),
        (lambda: geb.World.arena("0101"), TypeError, "list of strings"),
        (lambda: geb.World.arena(["0"] * 10, size=3), ValueError, "don't fit"),
        (lambda: geb.World.arena(["0", "1"], [(1, 1), (1.5, 1.5)]), ValueError, "one cell"),
        (lambda: geb.World.arena(["0"], [(1, np.nan)]), ValueError, "finite"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()
