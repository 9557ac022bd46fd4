"""Evolutionary activity and G-emergence, measured in every long run and gathered into tables."""

from collections.abc import Mapping, Sequence

import pandas as pd
from scipy import stats

from gemergence import batch
from gemergence.experiments.geb import activity, emergence, regions
from gemergence.experiments.geb.runs import Run

LEVELS = ["kind", "model", "run"]  # A run's `kind` is "real" or "control".
# What the port OEE-one reports of Channon's program at a million steps
PORT = {
    "the port's runs": {"median activity": "17 to 19", "diversity": "43 to 46"},
    "the port's controls": {"median activity": "0 to 2", "diversity": ""},
}


def activities(runs: Sequence[Run]) -> pd.DataFrame:
    """The statistics of `activity.activity` for each run, and for a control without selection."""

    def setting(run: Run, purpose: str) -> dict[str, object]:
        sampled = [sample.step for sample in run.samples]
        fixed = {"steps": sampled, "history": run.history, "parameters": run.parameters}
        return fixed | {"seed": run.seed(purpose)}

    real = [{"pools": [s.genes for s in run.samples]} | setting(run, "shadow") for run in runs]
    controls = [{"start": run.samples[0].genes} | setting(run, "control") for run in runs]
    tables = batch.run(activity.activity, real) + batch.run(activity.control_activity, controls)
    keys = [(kind, run.model, run.number) for kind in ("real", "control") for run in runs]
    return pd.concat(tables, keys=keys, names=LEVELS).droplevel(-1).reset_index()


def in_blocks(measured: pd.DataFrame, steps: int) -> pd.DataFrame:
    """Screened `activities` averaged over blocks of `steps`. `passed` sums the new components."""
    screened = measured[measured["method"] == "screened"]
    ends = -(-screened["step"] // steps) * steps
    means = dict.fromkeys(["total", "median", "new", "diversity"], "mean")
    blocks = screened.groupby([*LEVELS, ends]).agg(means | {"new_components": "sum"})
    passed = blocks.groupby(LEVELS)["new_components"].cumsum()
    return blocks.assign(passed=passed).round(3).reset_index()


def tests(measured: pd.DataFrame) -> pd.DataFrame:
    """Whether each run of `activities` meets each part of the test, by each method."""
    each = measured.groupby(["method", *LEVELS], sort=False)
    parts = pd.DataFrame([activity.passes(table) for _, table in each], each.size().index)
    return parts.assign(passes=parts.all(axis=1), threshold=each["threshold"].first())


def tally(tested: pd.DataFrame) -> pd.DataFrame:
    """The number of runs that meet each part of `tests`, under headings that need no key."""
    return tested.groupby(["kind", "method"], sort=False).agg(
        **{
            "runs": ("passes", "size"),
            "total grows": ("total_grows", "sum"),
            "median grows": ("median_grows", "sum"),
            "new stays positive": ("new_stays_positive", "sum"),
            "pass all three": ("passes", "sum"),
            "lowest threshold": ("threshold", "min"),
            "highest threshold": ("threshold", "max"),
        }
    )


def beside_port(measured: pd.DataFrame) -> pd.DataFrame:
    """The figures in `PORT`, and the same from our `channon` runs."""
    rows = dict(PORT)
    ours = measured.query("method == 'screened' and model == 'channon'")
    for (kind, number), table in ours.groupby(["kind", "run"], sort=False):
        diversity = table["diversity"].tail(len(table) // 2).mean()
        rows[f"our {'run' if kind == 'real' else 'control'} {number}"] = {
            "median activity": f"{table['median'].tail(50).mean():.1f}",
            "diversity": f"{diversity:.1f}" if kind == "real" else "",
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("source")


def emergence_in_windows(
    runs: Sequence[Run], starts: Mapping[str, int], steps: int, surrogates: int
) -> pd.DataFrame:
    """`emergence.measure` of each macro, in a window of `steps` from each named start."""
    windows = [(run, period, start) for run in runs for period, start in starts.items()]
    recordings = [
        {"saved": run.last_save(start), "start": start, "steps": steps} for run, _, start in windows
    ]
    recorded = batch.run(regions.regional_counts, recordings)
    seeds = iter(batch.seeds(len(windows) * len(emergence.MACROS), "geb null"))
    tasks = {
        (run.number, period, macro): {"counts": counts, "macro": macro, "surrogates": surrogates}
        for (run, period, _), counts in zip(windows, recorded, strict=True)
        for macro in emergence.MACROS
    }
    results = batch.run(
        emergence.measure, [task | {"seed": next(seeds)} for task in tasks.values()]
    )
    table = pd.concat(results, keys=list(tasks), names=["run", "period", "macro"])
    return table.droplevel(-1).reset_index()


def against_null(results: pd.DataFrame) -> pd.DataFrame:
    """The median of `emergence_in_windows` over the runs, and how many lie outside their null."""
    flags = {
        "runs above the null": results["pvalue"] <= 0.05,
        "runs below it": results["pvalue_below"] <= 0.05,
        "runs stationary": results["unit_root_pvalue"] < 0.01,
    }
    table = results.assign(excess=results["value"] - results["null_median"], **flags)
    each = table.groupby(["measure", "macro", "period"], sort=False)
    summary = each.agg({"value": "median", "excess": "median"} | dict.fromkeys(flags, "sum"))
    return summary.sort_index(level=[0, 1], sort_remaining=False)


def changes(results: pd.DataFrame) -> pd.DataFrame:
    """In how many runs each value, and its excess over the null, rises from before to after."""
    table = results.assign(excess=results["value"] - results["null_median"])
    rows = {}
    for key, own in table.groupby(["measure", "macro"]):
        wide = own.pivot(index="run", columns="period", values=["value", "excess"])
        row: dict[str, float] = {}
        for name in ("value", "excess"):
            rise = wide[name, "after"] - wide[name, "before"]
            row |= {f"{name} rises in": (rise > 0).sum(), f"{name} p": stats.wilcoxon(rise).pvalue}
        rows[key] = row
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["measure", "macro"])
