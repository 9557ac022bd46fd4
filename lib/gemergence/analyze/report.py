"""A self-contained HTML page, made by running report.ipynb on the findings."""

import html
import pickle
import tempfile
from pathlib import Path
from string import Template

from nbconvert import HTMLExporter

from gemergence.analyze.findings import Findings
from gemergence.compendium.execute import execute

_HERE = Path(__file__).parent


def render(findings: Findings) -> str:
    """The page's HTML."""
    with tempfile.TemporaryDirectory(prefix="gemergence-") as folder:
        findings_file = Path(folder, "findings.pickle")
        with findings_file.open("wb") as file:
            pickle.dump(findings, file)
        notebook = execute(_HERE / "report.ipynb", {"findings_file": str(findings_file)})
    # The basic template has no scripts, so nothing is fetched and no name is read as TeX.
    exporter = HTMLExporter(
        template_name="basic",
        exclude_input=True,
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        exclude_anchor_links=True,
    )
    body, _ = exporter.from_notebook_node(notebook)
    page = Template((_HERE / "report.html").read_text(encoding="utf-8"))
    return page.substitute(title=html.escape(findings.name), body=body)
