"""How time and memory grow with the number of samples. Each size runs in a new process (Linux)."""

import multiprocessing
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from threadpoolctl import threadpool_limits

import gemergence as ge
from benchmarks.timing import best_time
from gemergence import plots

ORDER = 5
SIZES = {8: (10**4, 10**5, 10**6, 10**7), 64: (20_000, 200_000), 256: (20_000, 200_000)}
SETTINGS = {"default": {}, "F, unchecked": {"test": "F", "check": False}}
MEMORY_CAP = 500e6


def in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def status_bytes(field: str) -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return 1024.0 * next(int(line.split()[1]) for line in lines if line.startswith(field))


def measure(variables: int, samples: int, setting: str) -> tuple[float, float]:
    """The processor seconds of one call, and the most memory that it adds to the process."""
    data = np.random.default_rng(0).standard_normal((samples, variables))
    ge.granger(data[:1000, :2])  # Loads the code, which is no part of the job's memory.

    def call() -> None:
        ge.granger(data, order=ORDER, **SETTINGS[setting])

    before, start = status_bytes("VmRSS"), time.process_time()
    with threadpool_limits(1):
        call()
    seconds, extra = time.process_time() - start, status_bytes("VmHWM") - before
    return (seconds if seconds > 5 else best_time(call)), extra


def refusal_under_a_cap() -> str:
    """Ask for 51,200 regressors, whose cross products would take 21 GB."""
    data, granger = np.random.default_rng(0).standard_normal((100_000, 256)), ge.granger
    cap = int(status_bytes("VmSize") + MEMORY_CAP)
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    start = time.perf_counter()
    try:
        granger(data, order=200)
    except ge.DataError as error:
        seconds = time.perf_counter() - start
        return (
            f"With {MEMORY_CAP / 1e6:.0f} MB to spare, it is refused in {seconds:.1f} s: “{error}”"
        )
    raise AssertionError("The request was not refused.")


def growth() -> pd.DataFrame:
    rows = [
        (variables, samples, setting, *in_new_process(measure, variables, samples, setting))
        for variables, sizes in SIZES.items()
        for setting in SETTINGS
        for samples in sizes
    ]
    frame = pd.DataFrame(rows, columns=["variables", "samples", "setting", "seconds", "extra"])
    frame["input"] = 8.0 * frame["variables"] * frame["samples"]
    frame["tenfold"] = frame["seconds"] / frame.groupby(["variables", "setting"])["seconds"].shift()
    return frame


def as_table(frame: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Variables × samples": [f"{r.variables} × {r.samples:,}" for r in frame.itertuples()],
            "Settings": frame["setting"],
            "Seconds": frame["seconds"].map("{:.3g}".format),
            "Over the size before": frame["tenfold"].map("{:.1f}×".format, "ignore").fillna(""),
            "Peak extra MB": (frame["extra"] / 1e6).map("{:,.0f}".format),
            "Over the input": (frame["extra"] / frame["input"]).map("{:.1f}×".format),
        }
    )


def draw(frame: pd.DataFrame, path: Path) -> None:
    plots.use_style()
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.8))
    shown = frame.assign(input=frame["input"] / 1e6, extra=np.maximum(frame["extra"] / 1e6, 0.1))
    style = {"hue": "variables", "style": "setting", "marker": "o", "palette": ["C0", "C1", "C2"]}
    sns.lineplot(shown, x="samples", y="seconds", ax=left, **style)
    sns.lineplot(shown, x="input", y="extra", ax=right, legend=False, **style)
    inputs = np.array([frame["input"].min(), frame["input"].max()]) / 1e6
    right.loglog(inputs, 2 * inputs, ":", color="black", label="twice the input")
    left.set(xlabel="Samples", ylabel="Seconds on one core", title=f"Time at order {ORDER}")
    right.set(xlabel="Input (MB)", ylabel="Peak extra memory (MB)", title="Memory")
    left.loglog()
    sns.move_legend(left, "center left", bbox_to_anchor=(1, 0.5))
    right.legend()
    figure.savefig(path, metadata={"Software": None})
