"""Sphinx's settings. `build.py` gathers the pages."""

import re

from docutils import nodes

project = "gemergence"
author = "The gemergence contributors"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx-mathjax-offline"]
include_patterns = ["*.md", "*.rst", "docs/*.md", "docs/**/*.md", "notebooks/[0-9][0-9]_*.ipynb"]

nb_execution_mode = "off"
nb_render_markdown_format = "myst"
nb_code_prompt_show = "Show the code"
nb_code_prompt_hide = "Hide the code"
myst_enable_extensions = ["amsmath", "dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 4

default_role = "code"
autodoc_member_order = "bysource"
autodoc_default_options = {"members": True}
autodoc_preserve_defaults = True
autodoc_typehints = "none"
# Attributes are listed as parameters are. Otherwise a field would be described twice.
napoleon_custom_sections = [("Attributes", "params_style")]

html_theme = "furo"
html_title = project
html_static_path = ["_static"]
html_css_files = ["site.css"]
html_show_copyright = False
html_copy_source = False


def link_tables_to_pages(app, tree, name):
    """Links inside a cell's HTML output name source files, as JupyterLab needs."""
    for raw in tree.findall(nodes.raw):
        html = re.sub(r'(href="[^":]+)\.(ipynb|md)(?=["#])', r"\1.html", raw.astext())
        raw[:] = [nodes.Text(html)]


def setup(app):
    app.connect("doctree-resolved", link_tables_to_pages)
