"""`gemergence figures`, on tiny notebooks in a private copy of the checkout."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from gemergence import batch
from gemergence.runtime import sources

PREAMBLE = """
import os, pathlib, sys
def write(name, text):
    path = pathlib.Path(os.environ["GEMERGENCE_STAGE"], name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(str(text))
root = pathlib.Path(os.environ["GEMERGENCE_OUT"])
"""
PAUSE = """
import time
(root / "ready").touch()
while not (root / "go").exists():
    time.sleep(0.05)
"""
TABLE = 'write("data/results/01_size.csv", size)'
COMMAND = [sys.executable, "-m", "gemergence", "figures"]


class Checkout:
    """A copy of the package, beside notebooks and library code that a test makes up."""

    def __init__(self, root):
        self.root = root
        self.package = root / "lib" / "gemergence"
        shutil.copytree(sources.PACKAGE, self.package)
        self.write(self.package / "__init__.py", "")  # Spares each process the measures.
        (root / "notebooks").mkdir()
        self.environment = dict(os.environ, PYTHONPATH="lib")
        del self.environment["GEMERGENCE_OUT"]

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text, "utf-8")

    def read(self, path):
        return (self.root / path).read_text("utf-8")

    def notebook(self, name, *cells, **settings):
        parameters = new_code_cell("size = 100", metadata={"tags": ["parameters"]})
        cells = [parameters, *map(new_code_cell, [PREAMBLE, *cells])]
        document = new_notebook(cells=cells, metadata={"gemergence": settings})
        self.write(f"notebooks/{name}.ipynb", nbformat.writes(document))

    def edit(self, path, old, new):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new))

    def start(self, *arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(
            [*COMMAND, *arguments], cwd=self.root, env=self.environment, **pipes
        )

    def build(self, *arguments, status=0):
        process = self.start(*arguments)
        said = process.communicate(timeout=300)[0]
        assert process.returncode == status, said
        return said

    def outputs(self):
        patterns = ["notebooks/*", "figures/*", "data/results/*"]
        return {path: path.read_bytes() for p in patterns for path in self.root.glob(p)}


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path / "a checkout")


def ran(said):
    return {line[:2] for line in said.splitlines() if ": running" in line}


def wait_for(path):
    deadline = time.monotonic() + 120
    while not path.exists():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_an_edit_reruns_just_what_depends_on_it(checkout):
    checkout.write(checkout.package / "inner.py", "FACTOR = 2")
    checkout.write(checkout.package / "outer.py", "from gemergence.inner import FACTOR")
    checkout.notebook("01_first", "%pwd\nfrom gemergence import outer\nsize *= outer.FACTOR", TABLE)
    checkout.notebook("02_second")
    copy = 'write("figures/00_copy.txt", (root / "data/results/01_size.csv").read_text())'
    checkout.notebook("00_report", copy, after="all")

    assert ran(checkout.build("0")) == {"00", "01", "02"}
    assert ran(checkout.build()) == set()

    checkout.write(checkout.package / "inner.py", "FACTOR = 30")
    assert ran(checkout.build("00", "--no-deps")) == set()
    assert ran(checkout.build()) == {"00", "01"}
    assert checkout.read("figures/00_copy.txt") == "3000"

    (checkout.root / "data/results/01_size.csv").unlink()
    assert ran(checkout.build()) == {"01"}


def test_notebooks_run_side_by_side_unless_they_share_an_experiment(checkout):
    checkout.write(checkout.package / "experiments" / "shared.py", "")
    shared = "from gemergence.experiments import shared"
    checkout.notebook("01_first", shared, PAUSE, TABLE)
    checkout.notebook("02_reuses", shared, "(root / 'data/results/01_size.csv').read_text()")
    checkout.notebook("03_beside", "(root / 'go').touch()")
    assert ran(checkout.build()) == {"01", "02", "03"}


def test_two_runs_give_the_same_bytes_in_this_interpreter(checkout):
    broken = {"argv": ["no-such-python"], "display_name": "Other", "language": "python"}
    checkout.write("jupyter/kernels/python3/kernel.json", json.dumps(broken))
    checkout.write("ipython/profile_default/startup/00.py", "print = None")
    checkout.environment["JUPYTER_PATH"] = str(checkout.root / "jupyter")
    checkout.environment["IPYTHONDIR"] = str(checkout.root / "ipython")
    noisy = """
print({"a", "b", "c", "d"}, flush=True)
print("progress", os.getpid(), file=sys.stderr, flush=True)
print(sys.executable)
object()
"""
    checkout.notebook("01_noisy", noisy)
    assert "progress" in checkout.build()
    first = checkout.outputs()
    shutil.rmtree(checkout.root / "data" / "cache")
    assert ran(checkout.build()) == {"01"}
    assert checkout.outputs() == first
    printed, _ = nbformat.read(checkout.root / "notebooks/01_noisy.ipynb", 4).cells[-1].outputs
    assert printed.text.splitlines()[1:] == [sys.executable]


@pytest.mark.parametrize(
    ("fault", "message"),
    [("1 / 0", "ZeroDivisionError"), ("sys.exit()", "exited before"), ("os._exit(1)", "died")],
)
def test_a_failure_fails_the_build_and_keeps_the_last_outputs(checkout, fault, message):
    checkout.notebook("01_first", TABLE, fault)
    checkout.notebook("02_report", after=["01"])
    checkout.write("data/results/01_size.csv", "last good")
    before = checkout.outputs()
    said = checkout.build(status=1)
    assert message in said
    assert "02_report: FAILED: it needs the results of 01" in said
    assert checkout.outputs() == before


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_keeps_the_last_outputs_and_leaves_nothing(checkout, tmp_path, stop):
    (tmp_path / "temporary").mkdir()
    checkout.environment["TMPDIR"] = str(tmp_path / "temporary")
    checkout.notebook("01_first", TABLE, "(root / 'pid').write_text(str(os.getpid()))", PAUSE)
    deaf = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"
    checkout.notebook("02_beside", deaf + PAUSE.replace("ready", "deaf"))
    checkout.notebook("03_waiting", TABLE)
    checkout.write("data/results/01_size.csv", "last good")
    before = checkout.outputs()
    # Tests that run as a shell's background job ignore Ctrl-C, and the build would inherit that.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = checkout.start()
    signal.signal(signal.SIGINT, previous)
    wait_for(checkout.root / "ready")
    wait_for(checkout.root / "deaf")
    process.send_signal(stop)
    said = process.communicate(timeout=100)[0]
    assert process.returncode == 128 + stop, said
    assert list((tmp_path / "temporary").iterdir()) == []
    assert "FAILED" not in said
    assert ran(said) == {"01", "02"}
    assert checkout.outputs() == before
    with pytest.raises(ProcessLookupError):
        os.kill(int(checkout.read("pid")), 0)


def test_outputs_no_longer_written_are_removed_even_in_a_fresh_clone(checkout):
    checkout.notebook("01_first", 'write("figures/01_old.png", size)')
    checkout.build()
    shutil.rmtree(checkout.root / "data" / "cache")
    checkout.write("figures/01_mine.png", "a reader's own file")
    checkout.edit("notebooks/01_first.ipynb", '01_old.png\\"', '01_new.png\\"')
    checkout.build()
    assert {path.stem for path in checkout.root.glob("figures/*")} == {"01_mine", "01_new"}


def test_an_edit_saved_during_the_run_is_kept(checkout):
    checkout.notebook("01_first", TABLE, PAUSE)
    process = checkout.start()
    wait_for(checkout.root / "ready")
    checkout.edit("notebooks/01_first.ipynb", "size = 100", "size = 7")
    edited = checkout.outputs()
    checkout.write("go", "")
    assert "edited while it ran" in process.communicate(timeout=100)[0]
    assert process.returncode == 1
    assert checkout.outputs() == edited


@pytest.mark.parametrize("undone", ["during the build", "afterwards"])
def test_numbers_from_a_library_edit_that_is_undone_do_not_count(checkout, undone):
    module = checkout.package / "inner.py"
    checkout.write(module, "FACTOR = 2")
    use = "from gemergence.inner import FACTOR\nsize *= FACTOR"
    checkout.notebook(
        "01_first", PAUSE, use, TABLE, PAUSE.replace('"go"', '"end"').replace("ready", "used")
    )
    process = checkout.start()
    wait_for(checkout.root / "ready")
    checkout.write(module, "FACTOR = 30")
    checkout.write("go", "")
    wait_for(checkout.root / "used")
    if undone == "during the build":
        checkout.write(module, "FACTOR = 2")
    checkout.write("end", "")
    said = process.communicate(timeout=100)[0]
    checkout.write(module, "FACTOR = 2")
    checkout.build()
    assert checkout.read("data/results/01_size.csv") == "200"
    assert "gemergence.inner was edited during the build" in said


def test_quick_runs_elsewhere_and_spares_an_edited_copy(checkout):
    checkout.notebook("01_first", TABLE, quick={"size": 3})
    before = checkout.outputs()
    checkout.build("--quick")
    assert checkout.read("build/quick/data/results/01_size.csv") == "3"
    assert "would overwrite" in checkout.build("--quick", "--out", ".", status=1)
    assert checkout.outputs() == before

    checkout.notebook("01_first", TABLE, quick={"size": 4})
    checkout.build("--quick")
    assert checkout.read("build/quick/data/results/01_size.csv") == "4"

    checkout.edit("build/quick/notebooks/01_first.ipynb", "size = 100", "size = 7")
    assert "edits that would be lost" in checkout.build("--quick", status=1)
    assert "size = 7" in checkout.read("build/quick/notebooks/01_first.ipynb")


def test_other_seeds_run_elsewhere_and_full_size_results_are_never_replaced(checkout):
    seed = "from gemergence import batch\nsize = batch.seeds(1, 'linear')[0]"
    checkout.notebook("01_first", seed, TABLE)
    checkout.build("--out", "full")
    checkout.build("--seeds", "second")
    tables = [f"{folder}/data/results/01_size.csv" for folder in ("full", "build/seeds-second")]
    before = [checkout.read(table) for table in tables]
    assert before[0] == str(batch.seeds(1, "linear")[0]) != before[1]

    shutil.rmtree(checkout.root / "full" / "data" / "cache")  # As in another clone.
    for mistake in [
        "--quick --out full",
        "--seeds second --out full",
        "--seeds second --out .",
        "--out build/seeds-second",
        "--quick --seeds second --out build/seeds-second",
    ]:
        assert "would overwrite the full-size" in checkout.build(*mistake.split(), status=1)
    assert [checkout.read(table) for table in tables] == before
    assert "part of a folder's name" in checkout.build("--seeds", "../..", status=1)


def test_mistakes_are_named(checkout):
    checkout.notebook("01_first", quick={"sise": 3})
    assert "unknown parameter sise" in checkout.build("--quick", status=1)
    assert checkout.build("7", status=1) == "gemergence: no notebook 7; there are 01\n"
    checkout.notebook("02_waits", after=["02"])
    assert "wait for each other: 02" in checkout.build(status=1)
    checkout.notebook("01_first-Copy1")
    assert "share a number" in checkout.build(status=1)
    checkout.write("notebooks/01_first-Copy1.ipynb", "<<<<<<< HEAD")
    assert "01_first-Copy1.ipynb is not a valid notebook" in checkout.build(status=1)


def test_a_missing_extra_skips_the_notebook(checkout):
    checkout.edit(checkout.package / "compendium/notebooks.py", "trajectorytools", "absent_data")
    checkout.notebook("01_first", "1 / 0", extras=["data"])
    assert "skipped, for want of the data extra: pip install absent_data" in checkout.build()


def test_a_notebook_marked_early_starts_first(checkout):
    checkout.notebook("01_late", "(root / 'begun').read_text()")
    checkout.notebook("02_early", "(root / 'begun').touch()", early=True)
    assert ran(checkout.build("--jobs", "1")) == {"01", "02"}
