"""Gathering the notebooks' verdicts and the models' pages for the replication report."""

import re
from pathlib import Path

import pandas as pd

from gemergence.compendium import claims, markdown, notebooks, statements
from gemergence.compendium.markdown import plain
from gemergence.compendium.notebooks import source_root
from gemergence.experiments.verdicts import NOT_REPRODUCED, PARTLY, REPRODUCED, UNDECIDED, VERDICTS
from gemergence.runtime import workspace

# How the headline words each verdict, for one claim and for several. Claims are listed in this
# order too, so that failures come first.
_PHRASES = {
    NOT_REPRODUCED: ("doesn't reproduce", "don't reproduce"),
    claims.DEPENDS: ("depends on how the paper is read", "depend on how the paper is read"),
    PARTLY: ("partly reproduces", "partly reproduce"),
    UNDECIDED: ("is undecided", "are undecided"),
    REPRODUCED: ("reproduces", "reproduce"),
}
# Notebooks name a choice briefly, to label a plot. Away from its notebook, it needs more words.
_CHOICES = {
    "the input neurons": "how the predator's input neurons respond",
    "when a boid turns": "whether a bird turns before or after it moves",
    "the range of avoidance": "how near a bird must be to be avoided",
}


def summary(results: Path | None = None) -> pd.DataFrame:
    """A row for each claim, from the files in `results`: main findings first, and failures first.

    The columns are its kind, its sentence and source, its verdict over all readings, the choices
    that decide it, how many readings give each verdict, how many are set apart, and the notebook
    that has those readings. The rest is the evidence of its first named reading.
    """
    evidence = _named_readings(results).drop_duplicates("id").set_index("id")
    rows = {}
    for name, (notebook, readings) in readings_by_claim(results).items():
        verdict, counted = claims.overall(readings), claims.counted(readings)["verdict"]
        deciding = claims.deciding(readings) if verdict == claims.DEPENDS else []
        rows[name] = {
            "kind": statements.kind(name),
            **statements.statement(name, evidence.loc[name, "paper"])._asdict(),
            "verdict": verdict,
            "depends_on": ", and on ".join(_CHOICES.get(choice, choice) for choice in deciding),
            **{outcome: (counted == outcome).sum() for outcome in VERDICTS},
            "apart": len(readings) - len(counted),
            "counted_in": notebook,
        }
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("id")
    listed = [*statements.STATEMENTS, *rows]

    def place(name: str) -> tuple[int, int, int]:
        kind, verdict = table.loc[name, ["kind", "verdict"]]
        return statements.KINDS.index(kind), list(_PHRASES).index(verdict), listed.index(name)

    return table.loc[sorted(rows, key=place)].join(evidence.drop(columns="verdict"))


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


def headline(table: pd.DataFrame, kind: str = statements.MAIN) -> str:
    """The count of verdicts on one kind of claim in a `summary`, as a sentence."""
    verdicts = table.loc[table["kind"] == kind, "verdict"]
    counts = verdicts.value_counts()
    parts = [
        f"{counts[v]} {words[int(counts[v] > 1)]}" for v, words in _PHRASES.items() if v in counts
    ]
    listed = ", ".join(parts[:-1]) + ", and " * (len(parts) > 1) + parts[-1]
    return f"Of the {len(verdicts)} {kind}, {listed}."


def findings_table(table: pd.DataFrame, folder: str = "", kind: str = statements.MAIN) -> str:
    """One kind of claim in a `summary`, as Markdown. Links lead to the notebooks in `folder`."""
    rows = [
        [
            f"{plain(claim['sentence'])}{_in_brackets(claim['source'])}",
            _verdict(claim),
            f"[{_tally(claim)}]({folder}{_notebook(claim['counted_in'])})",
        ]
        for _, claim in table[table["kind"] == kind].iterrows()
    ]
    return markdown.table(["The claim", "Our verdict", "Readings in which it holds"], rows)


def evidence_table(table: pd.DataFrame, kind: str) -> str:
    """What was measured for one kind of claim in a `summary`, under one reading, as Markdown."""
    rows = [
        [
            markdown.claim_as_tested(claim["sentence"], claim["paper"]),
            f"{plain(claim['measured'].removesuffix('.'))}. *Reading:* {plain(claim['reading'])} "
            f"([notebook {claim['notebook']}]({_notebook(claim['notebook'])})).",
        ]
        for _, claim in table[table["kind"] == kind].iterrows()
    ]
    return markdown.table(["The claim", "What we measured, under one reading"], rows)


def choices_table(table: pd.DataFrame, results: Path | None = None) -> str:
    """For each claim that depends, how often it reproduces under each deciding choice."""
    rows, by_claim = [], readings_by_claim(results)
    for name, claim in table[table["verdict"] == claims.DEPENDS].iterrows():
        _, readings = by_claim[str(name)]
        counted = claims.counted(readings)
        for choice in claims.deciding(readings):
            shares = (counted["verdict"] == REPRODUCED).groupby(counted[choice]).mean()
            listed = "; ".join(f"{value}: {share:.0%}" for value, share in shares.items())
            cells = [claim["sentence"], _CHOICES.get(choice, choice), listed]
            rows.append([plain(cell) for cell in cells])
    return markdown.table(["The claim", "The choice", "Share of readings in which it holds"], rows)


def apart_table(table: pd.DataFrame, results: Path | None = None) -> str:
    """The readings that aren't counted, by claim and reason, with their own verdicts."""
    rows = []
    for name, (_, readings) in readings_by_claim(results).items():
        for reason, apart in readings[readings["apart"] != ""].groupby("apart", sort=False):
            counts = apart["verdict"].value_counts()
            listed = ", ".join(f"{counts[v]} {v}" for v in VERDICTS if v in counts)
            rows.append([plain(table.loc[name, "sentence"]), plain(str(reason)), listed])
    return markdown.table(["The claim", "Why some readings aren't counted", "Their verdicts"], rows)


def curves() -> str:
    """The specification curves that the other notebooks drew, as Markdown."""
    return "\n\n".join(
        f"From [notebook {notebook.number}]({notebook.path.name}):\n\n"
        f"![{plain(picture.alt)}](../figures/{picture.file})"
        for notebook in notebooks.load_all(workspace.root() / "notebooks")
        for picture in notebooks.pictures(notebook.document)
        if picture.file == f"{notebook.number}_curve.png"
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


def _in_brackets(source: str) -> str:
    return f" ({plain(source)})" if source else ""


def _verdict(claim: pd.Series) -> str:
    on_what = f" on {plain(claim['depends_on'])}" if claim["depends_on"] else ""
    return f"**{claim['verdict']}**{on_what}"


def _tally(claim: pd.Series) -> str:
    """Such as "4 of 32 (fails in 20, undecided in 8)"."""
    words = {NOT_REPRODUCED: "fails in", PARTLY: "partly holds in", UNDECIDED: "undecided in"}
    others = ", ".join(f"{said} {claim[v]}" for v, said in words.items() if claim[v])
    tally = f"{claim[REPRODUCED]} of {sum(claim[v] for v in VERDICTS)}"
    return f"{tally} ({others})" if others else tally
