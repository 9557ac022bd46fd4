"""A table of results as people read it: words for headings, and few columns."""

import pandas as pd

_HEADINGS = {
    "change": "with",
    "source": "from",
    "target": "to",
    "first": "first set's mean",
    "second": "second set's mean",
    "effect_size": "in standard deviations",
    "floor": "chance alone gives",
    "pvalue": "p",
    "corrected_pvalue": "corrected p",
    "f_pvalue": "p by the F-test",
    "null_median": "shifted agents' median",
    "pvalue_below": "p for being lower",
    "draws": "shifted copies",
    "autonomy": "G-autonomy",
    "mean_upward": "mean G-causality from an agent",
    "mean": "the macro's mean",
    "null_mean": "the same for shifted agents",
    "pvalue_mean": "p for that difference",
}
# A pair of columns that is shown as one range.
_RANGES = {
    "95% interval": ("low", "high"),
    "shifted agents' middle 95%": ("null_low", "null_high"),
}
# CSV and JSON keep these. The rest of a report states them, or they are for specialists.
_LEFT_OUT = ["order", "lag", "degree", "n_obs", "statistic", "df", "debiased", "level", "is_sound"]


def in_words(table: pd.DataFrame) -> pd.DataFrame:
    """The table as text, with numbers to three digits and without its technical columns."""
    kept = table.drop(columns=_LEFT_OUT, errors="ignore").dropna(axis="columns", how="all")
    shown = kept.map(_text).rename(columns={"value": "difference"} if "first" in kept else {})
    for heading, (low, high) in _RANGES.items():
        if low in shown:
            shown[low] = (shown[low] + " to " + shown.pop(high)).replace(" to ", "")
            shown = shown.rename(columns={low: heading})
    return shown.rename(columns=lambda name: _HEADINGS.get(name, name.replace("_", " ")))


def _text(cell: object) -> str:
    return "" if pd.isna(cell) else f"{cell:.3g}" if isinstance(cell, float) else str(cell)
