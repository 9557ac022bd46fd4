"""Every notebook runs to its end at quick size, and is committed in good order."""

import itertools

import pandas as pd
import pytest

from gemergence import cli
from gemergence.compendium import notebooks, stamps

HOME = notebooks.source_root()
NOTEBOOKS = notebooks.load_all(HOME / "notebooks")
each_notebook = pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda n: n.path.stem)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quick")
    assert cli.main(["figures", "--quick", "--out", str(folder)]) == 0
    return folder


@each_notebook
def test_runs_at_quick_size(notebook, out):
    if missing := notebook.missing_extras():
        pytest.skip(f"needs the extras {missing}")
    assert (out / "notebooks" / notebook.path.name).exists()
    written = [path.relative_to(out) for path in stamps.files_of(notebook, out)]
    assert [path for path in written if not (HOME / path).exists()] == []


@each_notebook
def test_is_committed_executed_and_small(notebook):
    code = [cell for cell in notebook.document.cells if cell.cell_type == "code" and cell.source]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert notebooks.authored_cells(notebook.document) == notebook.document.cells
    assert notebook.path.stat().st_size < 2**20


def test_notebooks_on_different_models_can_run_side_by_side():
    linear, predator, flock, geb = notebooks.numbered(NOTEBOOKS, ["01", "02", "04", "07"])
    for first, second in itertools.combinations([linear, predator, flock, geb], 2):
        assert not first.experiments & second.experiments
    assert flock.experiments & notebooks.numbered(NOTEBOOKS, ["06"])[0].experiments


@each_notebook
def test_every_committed_picture_has_alt_text_and_its_numbers(notebook):
    pictures = notebooks.pictures(notebook.document)
    files = stamps.files_of(notebook, HOME)
    saved = {path.name for path in files if path.suffix in (".png", ".gif")}
    assert {picture.file for picture in pictures} == saved
    for picture in pictures:
        assert len(picture.alt.split()) >= 8, picture.file
        if picture.data or picture.file.endswith(".png"):  # An animation may have no numbers.
            assert picture.data, picture.file
            assert not pd.read_csv(HOME / "figures" / picture.data).empty
