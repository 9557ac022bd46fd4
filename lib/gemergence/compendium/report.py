"""Gathering the notebooks' verdicts and the models' pages for the replication report."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from gemergence.compendium import claims
from gemergence.compendium.notebooks import source_root
from gemergence.experiments.verdicts import NOT_REPRODUCED, PARTLY, REPRODUCED, UNDECIDED, VERDICTS
from gemergence.runtime import workspace

# How the headline words each verdict, for one claim and for several.
_PHRASES = {
    REPRODUCED: ("reproduces", "reproduce"),
    PARTLY: ("partly reproduces", "partly reproduce"),
    claims.DEPENDS: ("depends on how the paper is read", "depend on how the paper is read"),
    UNDECIDED: ("is undecided", "are undecided"),
    NOT_REPRODUCED: ("doesn't reproduce", "don't reproduce"),
}


def summary(results: Path | None = None) -> pd.DataFrame:
    """A row for each claim, from the files in `results`, with the main findings first.

    The columns are its kind, its verdict over all readings, the choices that decide it, how many
    readings give each verdict, how many are set apart, and the notebook that has those readings.
    The rest is the evidence of its first named reading.
    """
    evidence = _named_readings(results).drop_duplicates("id").set_index("id")
    rows = {}
    for name, (notebook, readings) in readings_by_claim(results).items():
        verdict, counted = claims.overall(readings), claims.counted(readings)["verdict"]
        deciding = claims.deciding(readings) if verdict == claims.DEPENDS else []
        rows[name] = {
            "kind": claims.kind(name),
            "verdict": verdict,
            "depends_on": " and ".join(deciding),
            **{outcome: (counted == outcome).sum() for outcome in VERDICTS},
            "apart": len(readings) - len(counted),
            "counted_in": notebook,
        }
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("id")
    main = [name for name in claims.MAIN_FINDINGS if name in rows]
    others = sorted(table.index.drop(main), key=lambda name: claims.KINDS.index(claims.kind(name)))
    return table.loc[main + others].join(evidence.drop(columns="verdict"))


def readings_by_claim(results: Path | None = None) -> dict[str, tuple[str, pd.DataFrame]]:
    """For each claim, a notebook's number and the readings there that give it its verdict.

    These are its crossed readings if it has any, and otherwise its named ones.
    """
    named = _named_readings(results).rename(columns={"reading": "the reading"}).assign(apart="")
    crossed = _read(results, "[0-9][0-9]_crossed.csv")
    found = {}
    for name, rows in named.groupby("id", sort=False):
        sources = [table[table["id"] == name] for table in crossed if name in set(table["id"])]
        if len(sources) > 1 or rows["notebook"].nunique() > 1:
            raise ValueError(f"More than one notebook gives verdicts on {name}.")
        chosen = sources[0] if sources else rows.drop(columns=["paper", "measured"])
        found[str(name)] = chosen["notebook"].iloc[0], chosen.drop(columns="notebook")
    if orphans := {name for table in crossed for name in table["id"]} - found.keys():
        raise ValueError(f"No notebook says what these crossed claims are: {sorted(orphans)}.")
    return found


def headline(table: pd.DataFrame, kind: str = claims.MAIN) -> str:
    """The count of verdicts on one kind of claim in a `summary`, as a sentence."""
    verdicts = table.loc[table["kind"] == kind, "verdict"]
    counts = verdicts.value_counts()
    parts = [
        f"{counts[v]} {words[int(counts[v] > 1)]}" for v, words in _PHRASES.items() if v in counts
    ]
    listed = ", ".join(parts[:-1]) + ", and " * (len(parts) > 1) + parts[-1]
    return f"Of the {len(verdicts)} {kind}, {listed}."


def findings_table(table: pd.DataFrame, folder: str = "") -> str:
    """The main findings in a `summary`, as Markdown. Links lead to the notebooks in `folder`."""
    rows = [
        [
            f"[{claims.MAIN_FINDINGS[str(name)]}]({folder}{_notebook(claim['counted_in'])})",
            _verdict(claim),
            _tally(claim),
        ]
        for name, claim in table[table["kind"] == claims.MAIN].iterrows()
    ]
    return _markdown(["Finding", "Verdict", "Readings that reproduce it"], rows)


def evidence_table(table: pd.DataFrame, kind: str) -> str:
    """One kind of claim in a `summary`, with its evidence, as Markdown."""
    rows = [
        [
            f"[{name}]({_notebook(claim['notebook'])})",
            f"{_verdict(claim)}. Reproduced in [{_tally(claim)}]({_notebook(claim['counted_in'])})",
            _plain(claim["paper"]),
            f"*{_plain(claim['reading'])}:* {_plain(claim['measured'])}",
        ]
        for name, claim in table[table["kind"] == kind].iterrows()
    ]
    return _markdown(["Claim", "Over all readings", "The claim", "Under one reading"], rows)


def choices_table(table: pd.DataFrame, results: Path | None = None) -> str:
    """For each claim that depends, how often it reproduces under each deciding choice."""
    rows = []
    for name, (_, readings) in readings_by_claim(results).items():
        if table.loc[name, "verdict"] == claims.DEPENDS:
            counted = claims.counted(readings)
            for choice in claims.deciding(readings):
                shares = (counted["verdict"] == REPRODUCED).groupby(counted[choice]).mean()
                listed = [f"{value}: {share:.0%}" for value, share in shares.items()]
                rows.append([name, _plain(choice), _plain("; ".join(listed))])
    return _markdown(["Claim", "Choice", "Share of readings that reproduce it"], rows)


def apart_table(results: Path | None = None) -> str:
    """The readings that aren't counted, by claim and reason, with their own verdicts."""
    rows = []
    for name, (_, readings) in readings_by_claim(results).items():
        for reason, apart in readings[readings["apart"] != ""].groupby("apart", sort=False):
            counts = apart["verdict"].value_counts()
            listed = ", ".join(f"{counts[v]} {v}" for v in VERDICTS if v in counts)
            rows.append([name, _plain(str(reason)), listed])
    return _markdown(["Claim", "Why they are set apart", "Their verdicts"], rows)


def curves() -> str:
    """The specification curves that the other notebooks drew, as Markdown."""
    return "\n\n".join(
        f"[Notebook {path.name[:2]}]({_notebook(path.name[:2])}):\n\n"
        f"![The specification curve of notebook {path.name[:2]}](../figures/{path.name})"
        for path in sorted((workspace.root() / "figures").glob("[0-9][0-9]_curve.png"))
    )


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


def _named_readings(results: Path | None) -> pd.DataFrame:
    tables = _read(results, "claims_[0-9][0-9].csv")
    if not tables:
        raise FileNotFoundError("There are no verdicts yet. Run the other notebooks first.")
    return pd.concat(tables, ignore_index=True)


def _read(results: Path | None, pattern: str) -> list[pd.DataFrame]:
    """Each matching file as a table of text, with the number of the notebook that wrote it."""
    paths = sorted((results or workspace.root() / "data" / "results").glob(pattern))
    return [
        pd.read_csv(path, dtype=str, keep_default_na=False).assign(
            notebook=re.sub(r"\D", "", path.stem)
        )
        for path in paths
    ]


def _notebook(number: str) -> str:
    return next((source_root() / "notebooks").glob(f"{number}_*.ipynb")).name


def _verdict(claim: pd.Series) -> str:
    on_what = f" on {_plain(claim['depends_on'])}" if claim["depends_on"] else ""
    return f"**{claim['verdict']}**{on_what}"


def _tally(claim: pd.Series) -> str:
    others = ", ".join(f"{claim[v]} {v}" for v in (PARTLY, UNDECIDED) if claim[v])
    tally = f"{claim[REPRODUCED]} of {sum(claim[v] for v in VERDICTS)}"
    return f"{tally} ({others})" if others else tally


def _markdown(header: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def _plain(text: str) -> str:
    """`text` with the characters that Markdown would act on escaped."""
    return re.sub(r"([\\|*_$\[\]])", r"\\\1", text)
