"""Gathering the notebooks' verdicts and the models' pages for the replication report."""

import re
from pathlib import Path

import pandas as pd

from gemergence.compendium.notebooks import source_root
from gemergence.experiments.verdicts import NOT_REPRODUCED, PARTLY, REPRODUCED
from gemergence.runtime import workspace


def all_readings(results: Path | None = None) -> pd.DataFrame:
    """Every row of every notebook's claims, with the notebook's number."""
    results = results or workspace.root() / "data" / "results"
    paths = sorted(results.glob("claims_*.csv"))
    if not paths:
        raise FileNotFoundError(
            f"There are no verdicts in {results}. Run the other notebooks first."
        )
    frames = [pd.read_csv(path).assign(notebook=path.stem[-2:]) for path in paths]
    return pd.concat(frames, ignore_index=True)


def by_claim(readings: pd.DataFrame) -> pd.DataFrame:
    """Each claim's default reading, with the other readings whose verdict differs from it."""
    claims = readings.drop_duplicates("id").set_index("id")
    differing = readings[readings["verdict"] != readings["id"].map(claims["verdict"])]
    described = differing["reading"] + ": " + differing["verdict"]
    claims["readings"] = readings["id"].value_counts()
    claims["otherwise"] = described.groupby(differing["id"]).agg("; ".join)
    return claims.fillna({"otherwise": ""})


def headline(claims: pd.DataFrame) -> str:
    """The count of verdicts, as the README repeats it."""
    whole, partly, failed = (
        int((claims["verdict"] == verdict).sum())
        for verdict in (REPRODUCED, PARTLY, NOT_REPRODUCED)
    )
    return f"Of {len(claims)} claims, {whole} reproduce, {partly} partly, and {failed} don't."


def fragility(claims: pd.DataFrame) -> str:
    """How many of the reproduced claims depend on the reading."""
    reproduced = claims[claims["verdict"] == REPRODUCED]
    return (
        f"Of those that reproduce, {(reproduced['otherwise'] != '').sum()} fail, wholly or in "
        "part, under another named reading."
    )


def claims_table(claims: pd.DataFrame) -> str:
    """The claims as a Markdown table, each linked to its notebook."""
    names = {path.name[:2]: path.name for path in (source_root() / "notebooks").glob("*.ipynb")}
    lines = ["| Claim | Verdict | The paper says | We measure |", "|---|---|---|---|"]
    for name, claim in claims.iterrows():
        link = f"{name} ([notebook {claim['notebook']}]({names[claim['notebook']]}))"
        otherwise = f" (but {_plain(claim['otherwise'])})" if claim["otherwise"] else ""
        verdict = f"**{claim['verdict']}**{otherwise}"
        cells = [link, verdict, _plain(claim["paper"]), _plain(claim["measured"])]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def robustness(curve: pd.DataFrame) -> str:
    """A sentence on one figure's specification curve."""
    holds = curve.groupby(["choice", "reading"], sort=False)["holds"].all()
    count = f"**The claim holds under {holds.sum()} of {len(holds)} specifications.**"
    if holds.all() or not holds.any():
        return count
    outcome = holds.mean() < 0.5
    names = (
        "the default" if c == "none" else f"{c} ({r})" for c, r in holds.index[holds == outcome]
    )
    return f"{count} It {'holds only' if outcome else 'fails'} for: {'; '.join(names)}."


def model_sections(heading: str) -> str:
    """The section with this heading from each model's page, under the model's name."""
    parts = []
    for path in sorted((source_root() / "docs" / "models").glob("*.md"), reverse=True):
        page = path.read_text("utf-8")
        if section := re.search(rf"^## {heading}\n(.*?)(?=^## |\Z)", page, re.M | re.S):
            title = page.partition("\n")[0].lstrip("# ")
            text = section[1].replace("](../../notebooks/", "](").strip()
            parts.append(f"### {title}\n\n{text}")
    return "\n\n".join(parts)


def _plain(text: str) -> str:
    return re.sub(r"([\\|*_$\[\]])", r"\\\1", text)
