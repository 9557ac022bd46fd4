"""The cached map, and the fingerprints that keep it and the kernel cache fresh."""

import os
import shutil
import subprocess
import sys

import joblib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gemergence import batch
from gemergence.runtime import sources, workspace
from gemergence.runtime.files import replacing

CALLER = """
from gemergence.callee import constant
from gemergence.jit import kernel

@kernel
def compiled():
    return constant()

def run(x):
    print("ran", x)
    return 12 // x + compiled()
"""
CALLEE = "from gemergence.jit import kernel\n\n@kernel\ndef constant():\n    return {}\n"
RUN = """
import joblib
from gemergence import batch, caller
def run(*xs):
    with joblib.parallel_config(n_jobs=1):
        print(batch.run(caller.run, batch.grid(x=xs)))
"""


@pytest.fixture
def package(tmp_path):
    """A copy of the package with a kernel that calls one in another file."""
    folder = shutil.copytree(
        sources.PACKAGE, tmp_path / "gemergence", ignore=shutil.ignore_patterns("__pycache__")
    )
    (folder / "caller.py").write_text(CALLER)
    (folder / "callee.py").write_text(CALLEE.format(100))
    return folder


def python(package, code):
    environment = os.environ | {"PYTHONPATH": "", "NUMBA_CACHE_DIR": str(package.parent / "numba")}
    command = [sys.executable, "-B", "-c", RUN + code]
    done = subprocess.run(
        command, cwd=package.parent, env=environment, capture_output=True, text=True
    )
    return done.stdout + done.stderr


def test_finished_runs_are_kept_until_something_they_call_is_edited(package):
    assert "ZeroDivisionError" in python(package, "run(1, 2, 0)")
    (package / "io" / "unrelated.py").write_text("")
    assert python(package, "run(1, 2, 3, 3)") == "ran 3\n[112, 106, 104, 104]\n"
    (package / "callee.py").write_text(CALLEE.format(200))
    assert python(package, "run(1)") == "ran 1\n[212]\n"
    assert not list(package.rglob("*.nbi"))


def test_an_edit_under_a_running_kernel_is_refused(package):
    edit = "open('gemergence/callee.py', 'a').write('# edited')\nrun(1)"
    assert "gemergence.callee changed after it was loaded" in python(package, edit)


def test_a_damaged_cache_entry_is_run_again():
    tasks = [{"count": 2, "name": "a"}]
    expected = batch.run(batch.seeds, tasks)
    (entry,) = workspace.root().rglob("*.pickle")
    entry.write_bytes(entry.read_bytes()[:5])
    assert batch.run(batch.seeds, tasks) == expected


def test_functions_from_outside_the_package_are_never_cached():
    with joblib.parallel_config(n_jobs=1):
        for power in (2, 3):
            table = batch.table(lambda x, power=power: {"y": x**power}, batch.grid(x=[2, 3]))
            assert table.to_dict("list") == {"x": [2, 3], "y": [2**power, 3**power]}


@given(count=st.integers(0, 30), name=st.text(min_size=1))
def test_seeds_extend_and_differ_between_streams(count, name):
    seeds = batch.seeds(count + 1, name)
    assert seeds[:-1] == batch.seeds(count, name)
    assert len({*seeds, *batch.seeds(count + 1, name + "x")}) == 2 * len(seeds)


def test_a_seed_set_changes_every_seed_and_is_part_of_the_cache_key(monkeypatch):
    tasks = [{"count": 20, "name": "linear"}]
    streams = np.random.SeedSequence(list(b"linear")).spawn(20)
    found = {}
    for name in ["", "a", "b"]:
        monkeypatch.setenv("GEMERGENCE_SEEDS", name)
        (found[name],) = batch.run(batch.seeds, tasks)
    assert found[""] == [stream.generate_state(1)[0] for stream in streams]
    assert len({seed for seeds in found.values() for seed in seeds}) == 60


def test_simulations_do_not_depend_on_the_measures():
    models = sources.closure(["gemergence.models.geb", "gemergence.models.predator_prey"])
    assert "gemergence.jit" in models
    assert not [name for name in models if "measures" in name]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "result.txt"
    path.write_text("old")
    with pytest.raises(RuntimeError), replacing(path) as temporary:
        temporary.write_text("half")
        raise RuntimeError
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
