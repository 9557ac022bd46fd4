"""Render the executed notebooks and the docs as static HTML, in build/site."""

import shutil
import sys
import tempfile
from pathlib import Path

import nbformat
import pages
from links import broken_links
from sphinx.cmd.build import build_main

from gemergence.compendium import notebooks

HERE = Path(__file__).parent
ROOT = HERE.parent
SITE = ROOT / "build" / "site"
# Pages, and the files that they may link to. Each keeps its place, so relative links hold.
FOLDERS = ["benchmarks", "data/results", "docs", "figures", "lib", "notebooks", "tests"]


def gather(source: Path) -> None:
    """Put all that Sphinx is to read in the folder `source`."""
    for folder in FOLDERS:
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns(".*", "*.pyc")
        )
    shutil.copytree(HERE / "api", source / "api")
    for path in [*ROOT.iterdir(), HERE / "index.md", HERE / "api.rst"]:
        if path.is_file():
            shutil.copy(path, source)
    copies = notebooks.load_all(source / "notebooks")
    (source / "gallery.md").write_text(pages.gallery(copies), "utf-8")
    (source / "findings.txt").write_text(pages.findings(), "utf-8")
    for notebook in copies:
        pages.fold_long_cells(notebook)
        pages.show_saved_pictures(notebook)
        nbformat.write(notebook.document, notebook.path)


def main() -> int:
    shutil.rmtree(SITE, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        gather(source)
        options = ["--quiet", "--fail-on-warning", "--conf-dir", HERE, "--doctree-dir", scratch]
        status = build_main([str(argument) for argument in [*options, source, SITE]])
    problems = list(broken_links(SITE))
    if status or problems:
        print(*problems, "The site has the faults above.", sep="\n", file=sys.stderr)
        return 1
    print(f"Open {SITE / 'index.html'}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
