"""Sweeps, and the caches of finished runs and of compiled kernels."""

import os
import shutil
import subprocess
import sys
import time
from functools import partial

import joblib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_notebook

import gemergence as ge
from gemergence import batch
from gemergence.compendium.execute import execute
from gemergence.experiments import boids_emergence
from gemergence.runtime import runs, sources, workspace
from gemergence.runtime.files import replacing
from gemergence.runtime.imports import Imports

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
    assert "task 1 (x=0): ZeroDivisionError" in python(package, "run(1, 0, 2)")
    (package / "io" / "unrelated.py").write_text("")
    assert python(package, "run(1, 2, 3, 3)") == "ran 3\n[112, 106, 104, 104]\n"
    (package / "callee.py").write_text(CALLEE.format(200))
    assert python(package, "run(1)") == "ran 1\n[212]\n"
    assert not list(package.rglob("*.nbi"))


def test_an_edit_under_a_running_kernel_is_refused(package):
    edit = "open('gemergence/callee.py', 'a').write('# edited')\nrun(1)"
    assert "gemergence.callee changed after it was loaded" in python(package, edit)


def test_an_edit_that_was_imported_and_then_undone_is_refused(package):
    (package / "late.py").write_text("def run(): return 1")
    edit = """
from pathlib import Path
Path("gemergence/late.py").write_text("def run(): return 2")
from gemergence import late
Path("gemergence/late.py").write_text("def run(): return 1")
print(batch.run(late.run, [{}]))
"""
    assert "gemergence.late changed after it was loaded" in python(package, edit)


def test_a_run_depends_on_just_the_code_that_it_uses(package):
    tools = package / "tools"
    tools.mkdir()
    exports = "from gemergence.tools.used import used\nfrom .unused import unused\n"
    used = "def used(x):\n    return x\ndef other(x):\n    return -x\n"
    (tools / "__init__.py").write_text(exports)
    (tools / "used.py").write_text(used)
    (tools / "unused.py").write_text("unused = 1")
    (package / "caller.py").write_text("""
from typing import TYPE_CHECKING
from gemergence import tools
if TYPE_CHECKING:
    from gemergence.tools import unused
def run(x):
    print("ran")
    return tools.used(x)
""")
    assert python(package, "run(1)") == "ran\n[1]\n"

    (tools / "unused.py").write_text("unused = 2")
    (tools / "new.py").write_text("new = 3")
    (tools / "__init__.py").write_text(exports + "from .new import new\n__all__ = ['new', 'used']")
    (tools / "used.py").write_text(used.replace(":\n", ":  # A comment.\n    'A docstring.'\n"))
    assert python(package, "run(1)") == "[1]\n"

    for file, text, result in [
        ("used.py", used.replace("return x", "return 2 * x"), 2),
        ("__init__.py", "from gemergence.tools.used import other as used", -1),
        ("__init__.py", exports + "used = lambda x, inner=used: inner(x) + 1", 3),
        ("__init__.py", exports + "used = lambda x, inner=used: inner(x) + 2", 4),
    ]:
        (tools / file).write_text(text)
        assert python(package, "run(1)") == f"ran\n[{result}]\n"


def modules_used_by(source):
    return sources.closure(sources.parts_behind(Imports(source).references()))


@pytest.mark.parametrize(
    ("source", "uses_psi"),
    [
        ("from gemergence.experiments import boids_emergence", False),
        ("import gemergence as ge; ge.emergence", False),
        ("import gemergence as ge; ge.emergence, ge.psi", True),
        ("import gemergence.batch; gemergence.emergence, gemergence.psi", True),
        ("from gemergence import measures; getattr(measures, name), measures.emergence", True),
        ("from gemergence.measures import *", True),
    ],
)
def test_only_the_measures_that_are_used_count(source, uses_psi):
    found = modules_used_by(source)
    assert ge.emergence.__module__ in found
    assert (ge.psi.__module__ in found) == uses_psi


def test_a_flock_run_enters_no_module_outside_its_fingerprint():
    entered = set()
    run = partial(boids_emergence.measured_runs, "H", seeds=[0], steps=1000)
    run()  # Compile first.
    sys.setprofile(lambda frame, *_: entered.add(frame.f_globals.get("__name__")))
    try:
        run()
    finally:
        sys.setprofile(None)
    entered = set(filter(sources.is_ours, entered)) - {"gemergence"}
    assert ge.emergence.__module__ in entered
    assert entered <= set(sources.closure([boids_emergence.__name__]))


def age(folder, days):
    then = time.time() - days * 24 * 3600
    for path in folder.iterdir():
        os.utime(path, (then, then))


def test_only_dead_entries_that_have_long_lain_unused_are_pruned(package):
    finished, kernels = workspace.root() / "data/cache/runs", package.parent / "numba/kernels"

    def edit_and_run(constant, code="run(1)"):
        (package / "callee.py").write_text(CALLEE.format(constant))
        return python(package, code)

    edit_and_run(100, "run(1); batch.run(batch.seeds, [dict(count=1, name='a')])")
    edit_and_run(200)
    assert edit_and_run(100) == "[112]\n"  # An edit can be undone at no cost.
    assert len(list(kernels.iterdir())) == 4
    (finished / "mine").mkdir()
    age(finished, 100)
    age(kernels, 100)
    edit_and_run(300)
    names = sorted(folder.name.partition("-")[0] for folder in finished.iterdir())
    assert names == ["gemergence.batch.seeds", "gemergence.caller.run", "mine"]
    assert len(list(kernels.iterdir())) == 2


KERNEL = "print(caller.compiled(), sum(caller.compiled.stats.cache_hits.values()))"


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_truncated_kernel_cache_mends_itself(package, suffix):
    assert python(package, KERNEL) == "100 0\n"
    for path in package.parent.rglob(f"*.{suffix}"):
        path.write_bytes(path.read_bytes()[:40])
    assert python(package, KERNEL) == "100 0\n"
    assert python(package, KERNEL) == "100 1\n"


def test_an_unwritable_kernel_cache_is_done_without(package):
    pytest.importorskip("resource")
    # The limit stands in for a full disk. Unlike permissions, it binds the superuser too.
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))\n"
    assert python(package, full + KERNEL) == "100 0\n"
    for folder in list(package.parent.glob("numba/kernels/*")):
        shutil.rmtree(folder)
        folder.touch()
    assert python(package, KERNEL) == "100 0\n"
    assert not list(package.rglob("*.nb[ic]"))


def test_an_unwritable_cache_of_runs_loses_no_result():
    workspace.root().touch()
    with pytest.warns(UserWarning, match="can't be kept"):
        assert batch.run(batch.seeds, [{"count": 2, "name": "a"}]) == [batch.seeds(2, "a")]


class Mine:
    pass


@pytest.mark.parametrize("value", [modules_used_by, Mine(), partial(modules_used_by), lambda: 0])
def test_a_users_code_anywhere_in_a_task_turns_the_cache_off(value):
    assert runs.store_for(batch.grid, [{"terms": [{"rule": value}]}]) is None


def test_our_own_code_in_a_task_becomes_part_of_the_key():
    store = runs.store_for(batch.grid, [{"measures": [ge.psi], "data": np.zeros(3)}])
    assert ge.psi.__module__ in store.modules


def test_failed_runs_are_named_and_the_others_finish():
    class Unpicklable(Exception):
        def __init__(self, first, second):
            super().__init__(f"{first} and {second}")

    def run(x):
        if x == 3:
            os._exit(9)
        if x == 4:
            raise Unpicklable("this", "that")
        return {"y": 12 // x}

    with joblib.parallel_config(n_jobs=2), pytest.raises(batch.SweepError) as caught:
        batch.table(run, batch.grid(x=[1, 0, 2, 3, 4, 6]))
    error = caught.value
    assert error.table.to_dict("list") == {"x": [1, 2, 6], "y": [12, 6, 2]}
    assert [failure.task["x"] for failure in error.failures] == [0, 3, 4]
    assert isinstance(error.failures[0].error, ZeroDivisionError)
    assert "task 3 (x=3): TerminatedWorkerError" in str(error)
    assert "Unpicklable: this and that" in str(error)
    assert "in run\n" in error.__notes__[0]


def test_a_notebooks_own_functions_can_be_swept():
    cell = """
import joblib
from gemergence import batch
def double(x): return 2 * x
def square(x): return x * x
def trial(rule, x): return {"y": rule(x)}
with joblib.parallel_config(n_jobs=2):
    print(batch.table(trial, batch.grid(rule=[double, square], x=[3])).values.tolist())
"""
    (output,) = execute(new_notebook(cells=[new_code_cell(cell)])).cells[0].outputs
    assert output.text == "[['double', 3, 6], ['square', 3, 9]]\n"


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
