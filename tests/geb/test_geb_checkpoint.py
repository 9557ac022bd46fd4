import copy
import hashlib
import io
import json
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gemergence.models import geb

FIXTURE = Path(__file__).parents[1] / "reference" / "geb_v1.npz"


def rewritten(header=None, **changes):
    arrays = dict(np.load(FIXTURE, allow_pickle=False))
    text = json.dumps(json.loads(arrays["header"].tobytes()) | (header or {}))
    arrays["header"] = np.frombuffer(text.encode(), np.uint8)
    for name, change in changes.items():
        arrays[name] = change(arrays[name])
    archive = io.BytesIO()
    np.savez(archive, **arrays)
    return archive.getvalue()


def test_the_first_format_opens_whole_and_runs_on_as_it_did():
    world, stored = geb.World.load(FIXTURE), np.load(FIXTURE, allow_pickle=False)
    assert (world.seed, world.step, world.parameters) == (1, 6050, geb.Parameters(size=12))
    assert world.agents().index.tolist() == stored["id"].tolist()
    assert world.history["births"].tolist() == stored["history"]["births"].tolist()
    assert world.run(450).iloc[-1][["population", "births", "kills"]].tolist() == [
        98,
        102930,
        11792,
    ]


def fingerprint(world):
    tables = (table.to_csv(lineterminator="\n") for table in (world.history, world.agents()))
    return hashlib.sha256(("".join(tables) + " ".join(world.gene_pool())).encode()).hexdigest()[:16]


@pytest.mark.parametrize("ancestry", [False, True])
def test_the_first_format_resumes_exactly_as_its_own_release_did(ancestry):
    world = geb.World.load(FIXTURE.with_name("geb_v1_channon.npz"))
    if ancestry:
        world.keep_ancestry()
    world.run(450)
    assert fingerprint(world) == "823d1ce25ae33e87"


def test_a_world_that_needs_nothing_newer_is_written_in_the_first_format():
    stored, written = np.load(FIXTURE), np.load(io.BytesIO(geb.World.load(FIXTURE).to_bytes()))
    assert list(written) == list(stored)
    assert all(np.array_equal(written[name], stored[name]) for name in stored)


def test_the_second_format_opens_whole_and_runs_on_as_it_did():
    world = geb.World.load(FIXTURE.with_name("geb_v2.npz"))
    assert (world.step, len(world.ancestry().table)) == (4050, 534)
    world.run(450)
    assert (fingerprint(world), len(world.ancestry().tree())) == ("5e7b060ce80ed456", 114)


@given(st.lists(st.tuples(st.integers(0, 130), st.booleans()), max_size=4), st.booleans())
def test_a_run_is_the_same_however_it_is_cut(pieces, from_start):
    whole = geb.World(2, "channon", size=8) if from_start else geb.World.load(FIXTURE)
    cut = copy.deepcopy(whole)
    whole.run(sum(steps for steps, _ in pieces))
    for steps, recorded in pieces:
        cut = geb.World.from_bytes(cut.to_bytes())
        (cut.record if recorded else cut.run)(steps)
    assert cut.to_bytes() == whole.to_bytes()


def test_an_interrupted_run_resumes_from_its_own_checkpoint(tmp_path, monkeypatch):
    path, count = tmp_path / "run.npz", geb.census.count

    def interrupt_at_700(state):
        if state.clock["step"] == 700:
            raise KeyboardInterrupt
        return count(state)

    interrupted = geb.World(size=8)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(geb.census, "count", interrupt_at_700)
        interrupted.run(1000, checkpoint=path, checkpoint_every=250)
    resumed = geb.World.load(path)
    assert resumed.step == 500
    resumed.run(500, checkpoint=path)
    interrupted.run(300)
    unbroken = geb.World(size=8)
    unbroken.run(1000)
    assert path.read_bytes() == interrupted.to_bytes() == unbroken.to_bytes()


@pytest.mark.parametrize("seed", [0, 1])
def test_a_new_run_does_not_overwrite_a_checkpoint(tmp_path, seed):
    path = tmp_path / "run.npz"
    geb.World(0, size=8).run(200, checkpoint=path)
    with pytest.raises(FileExistsError, match=r"World\.load"):
        geb.World(seed, size=8).run(300, checkpoint=path)
    assert geb.World.load(path).step == 200


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def disk_full(descriptor):
        raise OSError("No space left on device")

    path = tmp_path / "run.npz"
    path.write_bytes(FIXTURE.read_bytes())
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match="No space"):
        geb.World(size=8).save(path)
    assert path.read_bytes() == FIXTURE.read_bytes()
    assert list(tmp_path.iterdir()) == [path]


@settings(max_examples=300)
@given(st.integers(0, 10**9), st.integers(0, 7), st.booleans())
def test_damage_is_refused_or_harmless(place, bit, cut_short):
    data = bytearray(FIXTURE.read_bytes())
    place %= len(data)
    data[place] ^= 1 << bit
    try:
        world = geb.World.from_bytes(bytes(data[:place] if cut_short else data))
    except geb.CheckpointError as error:
        assert "damaged" in str(error)
    else:  # the bit was in a date, or another field that readers ignore
        assert world.to_bytes() == geb.World.load(FIXTURE).to_bytes()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"header": {"format": 3}}, "format 3.*Upgrade"),
        ({"header": {"kind": "other"}}, "isn't a Geb checkpoint"),
        ({"header": {"clock": {}}}, "lacks 'step'"),
        ({"x": lambda x: x + 10**6}, "its x"),
        ({"x": np.zeros_like}, "its positions"),
        ({"lengths": lambda lengths: lengths + 10**6}, "its lengths"),
        ({"outputs": lambda outputs: outputs[1:]}, "its outputs"),
        ({"id": lambda ids: ids.astype(object)}, "pickle"),
    ],
)
def test_impossible_contents_are_refused(changes, message):
    with pytest.raises(geb.CheckpointError, match=message):
        geb.World.from_bytes(rewritten(**changes))
