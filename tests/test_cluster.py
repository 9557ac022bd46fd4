"""Runs on a real Dask scheduler and worker processes, all on 127.0.0.1."""

import os
import threading
import time
from functools import partial

import joblib
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_notebook

import gemergence as ge
from gemergence import batch
from gemergence.compendium.execute import execute
from gemergence.models import boids, linear
from gemergence.runtime import parallel, workspace

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")

from gemergence import cluster  # noqa: E402

PATIENCE = 600  # Seconds. Dask's own limits, of 15 and 30, are too short for a busy machine.
FLOCKS = batch.grid(weights=[(0.1, 0.3, 0.3, 0.3)], steps=[300], seed=batch.seeds(6, "cluster"))


@pytest.fixture(scope="module")
def workers_disk(tmp_path_factory):
    return tmp_path_factory.mktemp("workers")


@pytest.fixture(scope="module")
def patient_dask():
    limits = [
        "distributed.comm.timeouts.connect",
        "distributed.comm.timeouts.tcp",
        # A killed worker that takes longer than this to restart is closed for good.
        "distributed.deploy.lost-worker-timeout",
    ]
    with dask.config.set(dict.fromkeys(limits, f"{PATIENCE}s")):
        yield


@pytest.fixture(scope="module")
def running(patient_dask, workers_disk, tmp_path_factory):
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "allowed_failures": 1},
        local_directory=str(tmp_path_factory.mktemp("dask")),
        env={"GEMERGENCE_OUT": str(workers_disk)},
        silence_logs="CRITICAL",
    ) as local:
        yield local


@pytest.fixture
def address(running):
    running.wait_for_workers(2, timeout=PATIENCE)
    return running.scheduler_address


def test_a_sweep_is_bit_identical_and_cached_by_the_caller_alone(address, workers_disk):
    with cluster.connect(address):
        flocks = batch.run(boids.simulate, FLOCKS)
    for task, flock in zip(FLOCKS, flocks, strict=True):
        assert flock.positions.tobytes() == boids.simulate(**task).positions.tobytes()
    assert len(list(workspace.root().rglob("*.pickle"))) == len(FLOCKS)
    assert list(workers_disk.iterdir()) == []


def test_a_null_is_bit_identical(address):
    data = linear.simulate(steps=300, seed=0)
    test = partial(ge.permutation_test, data, source="X1", target="X2", order=2)
    with cluster.connect(address):
        remote = test()
    assert remote.null.tobytes() == test().null.tobytes()


def test_joblibs_own_configuration_reaches_the_cluster(address):
    with distributed.Client(address) as client, joblib.parallel_config(backend="dask"):
        assert set(parallel.run_all([os.getpid] * 4, "")) <= set(client.run(os.getpid).values())


def test_a_notebook_uses_the_scheduler_that_it_is_given(address):
    cell = "import os\nfrom gemergence import batch\nbatch.run(os.getpid, [{}])[0]"
    notebook = new_notebook(cells=[new_code_cell(cell)])
    executed = execute(notebook, environment={"GEMERGENCE_SCHEDULER": address})
    with distributed.Client(address) as client:
        pids = client.run(os.getpid).values()
    assert int(executed.cells[0].outputs[-1].data["text/plain"]) in pids


def test_an_error_in_a_run_reaches_the_caller(address):
    with cluster.connect(address), pytest.raises(ZeroDivisionError):
        parallel.run_all([partial(divmod, 1, 0)] * 2, "")


def test_killing_a_worker_in_mid_sweep_loses_nothing(address, tmp_path):
    data = np.random.default_rng(0).normal(size=(100, 100))
    killed = tmp_path / "killed"

    def run(data, power, deadly=False):
        if deadly and not killed.exists():
            killed.touch()
            os._exit(9)
        time.sleep(0.02)
        return np.linalg.matrix_power(data, power)

    with cluster.connect(address):
        results = parallel.run_all([partial(run, data, n, n == 10) for n in range(20)], "")
    assert killed.exists()
    for n, result in enumerate(results):
        assert result.tobytes() == parallel.run_one(partial(run, data, n)).tobytes()


def test_failed_runs_are_named_and_the_others_finish(address):
    def run(x):
        return os._exit(9) if x == 3 else 12 // x

    tasks = batch.grid(x=[1, 0, 2, 3, threading.Lock(), 4, 6])
    with cluster.connect(address), pytest.raises(batch.SweepError) as caught:
        batch.run(run, tasks)
    assert caught.value.results == [12, None, 6, None, None, 3, 2]
    causes = ["division", "KilledWorker", "cannot pickle"]
    assert all(c in str(f) for c, f in zip(causes, caught.value.failures, strict=True))


def test_the_seed_set_reaches_workers_that_lack_the_callers_environment(address, monkeypatch):
    monkeypatch.setenv("GEMERGENCE_SEEDS", "second")
    with cluster.connect(address):
        assert batch.run(lambda: batch.seeds(2, "a"), [{}]) == [batch.seeds(2, "a")]


def test_a_run_that_kills_every_worker_is_reported(address):
    with cluster.connect(address), pytest.raises(RuntimeError, match="KilledWorker"):
        parallel.run_all([partial(os._exit, 9)], "")
