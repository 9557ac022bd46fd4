"""Sphinx's settings. `build.py` gathers the pages."""

import re

from docutils import nodes

project = "gemergence"
author = "The gemergence contributors"
extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinx-mathjax-offline",
    "pictures",
]
include_patterns = ["*.md", "*.rst", "api/*", "docs/**.md", "notebooks/[0-9][0-9]_*.ipynb"]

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
toc_object_entries_show_parents = "hide"
napoleon_google_docstring = False
# Attributes are listed as parameters are. Otherwise a field would be described twice.
napoleon_custom_sections = [("Attributes", "params_style")]

html_theme = "furo"
html_title = project
html_static_path = ["_static"]
html_css_files = ["site.css"]
html_js_files = ["site.js"]
html_show_copyright = False
html_copy_source = False
html_domain_indices = False


def link_tables_to_pages(app, tree, name):
    """Links inside a cell's HTML output name source files, as JupyterLab needs."""
    for raw in tree.findall(nodes.raw):
        html = re.sub(r'(href="[^":]+)\.(ipynb|md)(?=["#])', r"\1.html", raw.astext())
        raw[:] = [nodes.Text(html)]


def keep_code_from_search(app, tree):
    """A search should find where a word is explained, and not every cell that uses it."""
    for cell in tree.findall(nodes.container):
        if "cell_input" in cell["classes"]:
            cell["classes"].append("no-search")


def skip_tuple_fields(app, what, name, member, skip, options):
    """Python describes a named tuple's field by its number. The class's Attributes say more."""
    return True if (member.__doc__ or "").startswith("Alias for field number") else None


def keep_summary_whole(app, what, name, member, options, lines):
    """Napoleon takes whatever precedes a property's first colon for its type, so give it none."""
    if what in ("attribute", "data", "property") and lines and ":" in lines[0]:
        lines[0] = f": {lines[0]}"


def setup(app):
    app.connect("doctree-read", keep_code_from_search)
    app.connect("doctree-resolved", link_tables_to_pages)
    app.connect("autodoc-skip-member", skip_tuple_fields)
    app.connect("autodoc-process-docstring", keep_summary_whole, priority=400)  # before Napoleon
