"""How results show themselves, in a terminal and in a notebook."""

import html
import textwrap

import pandas as pd


def _number(value: float) -> str:
    return f"{value:.3g}"


class Printable:
    """Shows a heading, some captioned tables and notes, as text or as HTML."""

    def _heading(self) -> str:
        raise NotImplementedError

    def _tables(self) -> dict[str, pd.DataFrame]:
        raise NotImplementedError

    def _notes(self) -> tuple[str, ...]:
        return ()

    def __repr__(self) -> str:
        parts = [self._heading()]
        for caption, table in self._tables().items():
            text = table.to_string(float_format=_number, na_rep="", max_rows=40, max_cols=12)
            parts.append(f"{caption}\n{text}".lstrip("\n"))
        notes = [textwrap.fill(f"- {note}", 96, subsequent_indent="  ") for note in self._notes()]
        return "\n\n".join(filter(None, [*parts, "\n".join(notes)]))

    def _repr_html_(self) -> str:
        parts = [f"<p><strong>{html.escape(self._heading())}</strong></p>"]
        for caption, table in self._tables().items():
            parts.append(f"<p>{html.escape(caption)}</p>" if caption else "")
            parts.append(
                table.to_html(float_format=_number, na_rep="", max_rows=40, max_cols=20, border=0)
            )
        notes = "".join(f"<li>{html.escape(note)}</li>" for note in self._notes())
        # These classes keep MathJax from reading a name with dollar signs as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}<ul>{notes}</ul></div>'
