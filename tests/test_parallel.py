"""Work spread over threads and processes leaves the caller's process, and machine, as they were."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import joblib
import psutil
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from gemergence import batch
from gemergence.runtime import parallel

posix_only = pytest.mark.skipif(os.name != "posix", reason="sends SIGTERM")

INTERVAL = """
import joblib, gemergence as ge
from gemergence.models import linear
def interval():
    return ge.interval(linear.simulate(steps=300, seed=0), macro="X1", resamples=40)
with joblib.parallel_config(n_jobs=1):
    expected = interval()
with joblib.parallel_config({}):
    found = interval()
assert (found.low, found.high) == (expected.low, expected.high)
"""


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_overlapping_threads_keep_one_blas_thread_and_then_restore_it():
    entered, may_leave, seen = threading.Event(), threading.Event(), []

    def second():
        with parallel.one_blas_thread():
            entered.set()
            may_leave.wait()
            seen.append(blas_threads())

    thread = threading.Thread(target=second)
    before = blas_threads()
    with parallel.one_blas_thread():
        thread.start()
        entered.wait()
    may_leave.set()
    thread.join()
    assert blas_threads() == before
    assert seen == [{1}]


def test_a_users_own_limit_on_blas_is_restored():
    with threadpool_limits(3):
        assert parallel.run_one(blas_threads) == {1}
        assert blas_threads() == {3}


@pytest.mark.parametrize(
    ("setting", "variables"),
    [("", {"JOBLIB_MULTIPROCESSING": "0"}), ("'multiprocessing', n_jobs=2", {})],
)
def test_an_interval_is_the_same_under_joblibs_other_settings(setting, variables):
    script = [sys.executable, "-c", INTERVAL.format(setting)]
    subprocess.run(script, env=os.environ | variables, check=True)


@pytest.mark.parametrize("backend", ["multiprocessing", "threading", "sequential"])
def test_a_users_own_function_runs_on_every_back_end(backend):
    with joblib.parallel_config(backend, n_jobs=2):
        assert batch.run(lambda x: -x, batch.grid(x=range(40))) == [-x for x in range(40)]


def terminate_when(is_ready, command, temporary):
    """Send SIGTERM, check that nothing is left behind, and return the exit status."""
    temporary.mkdir()
    folders = dict.fromkeys(["TMPDIR", "JOBLIB_TEMP_FOLDER"], str(temporary))
    process = psutil.Popen([sys.executable, *command], env=os.environ | folders)
    deadline = time.monotonic() + 200
    while not is_ready():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.05)
    children = process.children(recursive=True)
    assert children and list(temporary.iterdir())
    process.terminate()
    status = process.wait(60)

    deadline = time.monotonic() + 20
    while (left := list(filter(is_alive, children))) and time.monotonic() < deadline:
        time.sleep(0.1)
    for child in left:
        child.kill()
    assert left == []
    assert list(temporary.iterdir()) == []
    return status


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@posix_only
def test_sigterm_to_a_script_ends_its_workers(tmp_path):
    script = f"""
import joblib, numpy, pathlib, time
from gemergence import batch
def run(large):
    pathlib.Path({str(tmp_path / "ready")!r}).touch()
    time.sleep(1000)
with joblib.parallel_config(n_jobs=2):
    batch.run(run, [dict(large=numpy.zeros(10**6))])
"""
    terminate_when((tmp_path / "ready").exists, ["-c", script], tmp_path / "temporary")


@posix_only
def test_sigterm_during_a_report_ends_its_kernel(tmp_path):
    data, report = Path(__file__).parent / "reference" / "eq7.csv", tmp_path / "report.html"
    command = ["-m", "gemergence", "analyze", str(data), "--report", str(report)]

    def kernel_has_started():
        children = psutil.Process().children(recursive=True)
        return any(is_alive(c) and "ipykernel_launcher" in c.cmdline() for c in children)

    status = terminate_when(kernel_has_started, command, tmp_path / "temporary")
    assert status == 128 + signal.SIGTERM
    assert [path.name for path in tmp_path.iterdir()] == ["temporary"]
