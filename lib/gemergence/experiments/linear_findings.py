"""What notebook 01 finds about Table 1, as tables and as claims.

`estimates` is a table of `linear.cells` over many runs, with the columns "reading" and "seed".
"""

import pandas as pd

from gemergence.experiments import statistics, verdicts
from gemergence.experiments.claim import Claim
from gemergence.experiments.linear import ORDER, STARRED, TABLE_1
from gemergence.models import linear

TOLERANCE = 0.2  #: How near a starred value must come to the paper's.

#: Which cells of Table 1 have a star.
STARS = TABLE_1.apply(lambda column: [(row, column.name) in STARRED for row in column.index])

_SEARCHED = "found by searching for a fit to the table"
_SCALES = {"nats": "as the paper defines them", "log_f": "as the logarithm of the test statistic"}
# The five cells that the paper stars, by their names.
_CELLS = {
    f"{target} itself" if target == source else f"{source} → {target}": (target, source)
    for target, source in STARRED
}


def starred_runs(estimates: pd.DataFrame) -> pd.DataFrame:
    """Each run's values in the five cells that the paper stars, with the name of the "cell"."""
    cells = pd.DataFrame(_CELLS.values(), pd.Index(_CELLS, name="cell"), ["target", "source"])
    return cells.reset_index().merge(estimates)[["reading", "cell", "nats", "log_f"]]


def starred_values(estimates: pd.DataFrame) -> pd.DataFrame:
    """For each reading and starred cell: its exact value, our estimates, and the paper's value."""
    runs, rows = starred_runs(estimates).groupby(["reading", "cell"]), {}
    for reading in linear.READINGS:
        exact = linear.exact_values(order=ORDER, reading=reading)
        for name, cell in _CELLS.items():
            sample = runs.get_group((reading, name))
            rows[reading, name] = {"exact_nats": exact.loc[cell]}
            for scale in _SCALES:
                rows[reading, name][f"mean_{scale}"] = sample[scale].mean()
                rows[reading, name][f"sd_{scale}"] = sample[scale].std()
            rows[reading, name]["paper"] = TABLE_1.loc[cell]
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["reading", "cell"])


def pattern(estimates: pd.DataFrame, alpha: float) -> pd.Series:
    """The `Share` of runs with exactly the paper's stars, by reading and correction."""
    starred = pd.MultiIndex.from_frame(estimates[["target", "source"]]).isin(STARRED)
    levels, shares = {"uncorrected": alpha, "Bonferroni": alpha / TABLE_1.size}, {}
    for reading in linear.READINGS:
        for correction, level in levels.items():
            right = ((estimates["pvalue"] < level) == starred)[estimates["reading"] == reading]
            shares[reading, correction] = statistics.share(right.groupby(estimates["seed"]).all())
    return pd.Series(shares).rename_axis(["reading", "correction"])


def claims(estimates: pd.DataFrame, alpha: float) -> tuple[list[Claim], pd.DataFrame]:
    """The verdicts on Table 1's stars and on its values, as claims and as a table of readings."""
    found = []
    for (reading, correction), share in pattern(estimates, alpha).items():
        claim = Claim(
            "table1-pattern",
            f"the {reading} equations, with {'no' if correction == 'uncorrected' else 'a'} "
            "correction for making 25 tests",
            "Exactly five of the 25 values are significant: three links between variables, and "
            "two variables that drive themselves",
            f"Runs with exactly those five: {share}",
            verdicts.in_most(share),
        )
        found.append((claim, {"the correction": correction}, reading, reading != "printed"))
    for reading, scale in [("printed", "nats"), ("printed", "log_f"), ("moving-average", "log_f")]:
        claim = _values_claim(starred_runs(estimates), reading, scale)
        found.append((claim, {"the scale": _SCALES[scale]}, reading, scale != "nats"))
    crossed = [
        {"id": claim.id, "the equations": reading, **choice, "verdict": claim.verdict}
        | {"apart": _SEARCHED if was_searched else ""}
        for claim, choice, reading, was_searched in found
    ]
    return [claim for claim, *_ in found], pd.DataFrame(crossed)


def _values_claim(runs: pd.DataFrame, reading: str, scale: str) -> Claim:
    samples = runs[runs["reading"] == reading].set_index("cell")[scale]
    means = [statistics.mean(samples[name]) for name in _CELLS]
    printed = [TABLE_1.loc[cell] for cell in STARRED]
    close = [
        verdicts.within(mean, value - TOLERANCE, value + TOLERANCE)
        for mean, value in zip(means, printed, strict=True)
    ]
    return Claim(
        "table1-values",
        f"the {reading} equations, with values {_SCALES[scale]}",
        f"Each of the five is within {TOLERANCE} of the printed value",
        f"Ours are {', '.join(f'{mean.estimate:.2f}' for mean in means)}, "
        f"of which {close.count(verdicts.REPRODUCED)} are near enough",
        verdicts.verdict(*close),
    )
