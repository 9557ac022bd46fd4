"""A Sphinx extension that gives every picture a link to enlarge it, and links to its files.

A picture's numbers are the CSV file of the same name beside it. One that lacks them, or lacks a
description for readers who can't see it, fails the build.
"""

import shutil
from html import escape
from pathlib import Path

import PIL.Image
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.osutil import relative_uri

FEWEST_WORDS = 6  # in a description; fewer make only a name
DOWNLOADS = {".csv": "Numbers (CSV)", ".pdf": "PDF"}

logger = logging.getLogger(__name__)


def frame_pictures(app: Sphinx, tree: nodes.document) -> None:
    """Replace each image of a page, and copy its files to the same place in the site."""
    page = app.env.docname
    for image in list(tree.findall(nodes.image)):
        name, _ = app.env.relfn2path(image["uri"], page)
        picture, alt = app.srcdir / name, " ".join(image.get("alt", "").split())
        if len(alt.split()) < FEWEST_WORDS:
            logger.warning(f"{picture.name} has no description", location=page)
        if not picture.with_suffix(".csv").is_file():
            logger.warning(f"{picture.name} has no CSV file of its numbers", location=page)
        elif picture.is_file():  # Sphinx itself reports a picture that is missing.
            addresses = _publish(app, Path(name), page)
            image.replace_self(nodes.raw("", _html(picture, alt, addresses), format="html"))


def _publish(app: Sphinx, picture: Path, page: str) -> dict[str, str]:
    """Copy a picture and its companions to the site. Return their addresses, by suffix."""
    addresses = {}
    (app.outdir / picture.parent).mkdir(parents=True, exist_ok=True)
    for file in [picture, *map(picture.with_suffix, DOWNLOADS)]:
        if (app.srcdir / file).is_file():
            shutil.copy(app.srcdir / file, app.outdir / file)
            addresses[file.suffix] = escape(relative_uri(page, file.as_posix()))
    return addresses


def _html(picture: Path, alt: str, addresses: dict[str, str]) -> str:
    """Spans, since a picture lies within a paragraph."""
    with PIL.Image.open(picture) as opened:
        width, height = opened.size
    address = addresses[picture.suffix]
    downloads = "".join(
        f'<a href="{addresses[suffix]}" download>{label}</a>'
        for suffix, label in DOWNLOADS.items()
        if suffix in addresses
    )
    return (
        f'<span class="picture" id="{escape(picture.stem)}" style="--width: {width}px">'
        f'<span class="frame"><a class="enlarge" href="{address}">'
        f'<img src="{address}" alt="{escape(alt)}" width="{width}" height="{height}" '
        'loading="lazy"></a></span>'
        f'<span class="files"><a class="enlarge" href="{address}">Enlarge</a>{downloads}</span>'
        "</span>"
    )


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", frame_pictures, priority=400)  # before Sphinx collects the images
