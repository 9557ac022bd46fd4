"""The site refuses a picture that lacks its description or its numbers."""

from pathlib import Path

import PIL.Image
import pytest

sphinx = pytest.importorskip("sphinx.cmd.build")
DESCRIPTION = 'A "plain" square that is <all> black'


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "site")

    def build(alt, has_numbers):
        PIL.Image.new("RGB", (4, 3)).save(tmp_path / "square.png")
        if has_numbers:
            (tmp_path / "square.csv").write_text("side\n4\n")
        (tmp_path / "index.rst").write_text(f".. image:: square.png\n   :alt: {alt}\n")
        options = ["--quiet", "--fail-on-warning", "--isolated", "--define", "extensions=pictures"]
        return sphinx.build_main([*options, str(tmp_path), str(tmp_path / "site")])

    return build


def test_a_picture_is_published_with_its_numbers(build, tmp_path):
    assert build(DESCRIPTION, has_numbers=True) == 0
    page = (tmp_path / "site" / "index.html").read_text("utf-8")
    assert 'alt="A &quot;plain&quot; square that is &lt;all&gt; black"' in page
    assert '<a href="square.csv" download>' in page
    assert (tmp_path / "site" / "square.csv").read_text() == "side\n4\n"


@pytest.mark.parametrize(
    ("alt", "has_numbers", "fault"),
    [("Figure: square", True, "no description"), (DESCRIPTION, False, "no CSV")],
)
def test_a_bare_picture_fails_the_build(build, capsys, alt, has_numbers, fault):
    assert build(alt, has_numbers) != 0
    assert fault in capsys.readouterr().err
