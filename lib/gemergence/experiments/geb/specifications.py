"""Geb's main findings under every combination of the choices that the paper leaves open."""

from collections.abc import Iterator, Mapping

import pandas as pd

from gemergence.experiments.geb import findings
from gemergence.experiments.geb.findings import Finding
from gemergence.experiments.geb.runs import MODELS
from gemergence.experiments.geb.takeovers import COUNTED

AT_ONCE = 10_000  # A model is set apart if most of its runs die out before this step.
NOISES = {300: "quiet", 500: "as in the later program", 600: "loud"}
REBELS = {"rebel": "any above chance", "steady": "steady only"}
LATER_AGENTS = {"after": "any adults", "after, not spinning": "non-spinners"}
MODEL_CHOICES = ["rules that share bits", "the noise on actions", "the other details"]
ANALYSIS_CHOICES = [
    "who is counted",
    "which rebels count",
    "which later agents invade",
    "how alike a species is",
]


def curve(
    milestones: pd.DataFrame,
    spinning: pd.DataFrame,
    finalists: pd.DataFrame,
    invasions: pd.DataFrame,
    successions: Mapping[str, pd.DataFrame],
) -> pd.DataFrame:
    """Judge each main claim under each combination of the choices that can affect it.

    Parameters
    ----------
    milestones, spinning, finalists, invasions : DataFrame
        The tables of `takeovers.milestones`, `assays.activation`, `rebels.search` and
        `contests.around_takeover`, for the runs of every model.
    successions : mapping of DataFrame
        A table from `succession.succession` for each way to define a species.

    Returns
    -------
    DataFrame
        A row for each claim and combination: its `id`, `model` and choices, the `estimate` with its
        interval, the number of `runs`, the `verdict`, and why it is set `apart`, if it is.
    """
    rows = []
    for model, own in milestones.groupby("model", sort=False):
        tables = (table[table["model"] == model] for table in (spinning, finalists, invasions))
        dies = (own["extinct"] & (own["last_step"] < AT_ONCE)).mean() > 0.5
        shared = {"model": model, "apart": "dies out at once" * bool(dies), **_choices(str(model))}
        rows += [shared | row for row in _findings(own, *tables)]
    for name, table in successions.items():
        row = _row("geb-later-species", findings.later_species(table))
        rows.append(row | {"how alike a species is": name, "apart": ""})
    results = ["estimate", "low", "high", "runs", "verdict", "apart"]
    columns = ["id", "model", *MODEL_CHOICES, *ANALYSIS_CHOICES, *results]
    return pd.DataFrame(rows, columns=columns).sort_values("id", kind="stable", ignore_index=True)


def _choices(model: str) -> dict[str, str]:
    parameters = MODELS[model]
    values = [
        "one is kept" if parameters.overlap_filter else "all are read",
        NOISES[parameters.idle_noise],
        "the later program's" if model == "channon" else "the paper's",
    ]
    return dict(zip(MODEL_CHOICES, values, strict=True))


def _findings(
    milestones: pd.DataFrame,
    spinning: pd.DataFrame,
    finalists: pd.DataFrame,
    invasions: pd.DataFrame,
) -> Iterator[dict[str, object]]:
    yield _row("geb-mutual-activation", findings.exceeds(spinning, "fellows", "alone"))
    for kind, name in REBELS.items():
        yield _row("geb-rebels", findings.rebels(finalists, kind)) | {"which rebels count": name}
    for among in COUNTED:
        choice, own = {"who is counted": among}, milestones[milestones["among"] == among]
        yield _row("geb-spinners", findings.spinners_first(own)) | choice
        yield _row("geb-timing", findings.timing(own)) | choice
        for invaders, name in LATER_AGENTS.items():
            found = findings.beats(invasions[invasions["among"] == among], invaders, "before")
            yield _row("geb-coevolution", found) | choice | {"which later agents invade": name}


def _row(claim: str, finding: Finding) -> dict[str, object]:
    interval = dict(zip(("estimate", "low", "high"), finding.measured[:3], strict=True))
    return {"id": claim, **interval, "runs": finding.runs, "verdict": finding.verdict}
