"""What a notebook writes: figures, the numbers behind them, and verdicts."""

import io
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import pandas as pd
import PIL.Image
from IPython.display import Image, Markdown, display
from matplotlib.animation import Animation
from matplotlib.figure import Figure

from gemergence.compendium.claims import NOT_CHOICES
from gemergence.experiments.verdicts import VERDICTS, verdict
from gemergence.runtime import workspace
from gemergence.runtime.files import replacing

__all__ = ["Claim", "Outputs", "text_table", "verdict"]


class Claim(NamedTuple):
    """One of a paper's claims under one reading of its model."""

    id: str
    reading: str
    paper: str
    measured: str
    verdict: str


def text_table(frame: pd.DataFrame) -> Any:
    """`frame` for display in a notebook, with long text wrapped and never cut short."""
    return _WholeTable(frame)


class _WholeTable(NamedTuple):
    frame: pd.DataFrame

    def _repr_html_(self) -> str:
        with pd.option_context("display.max_colwidth", None):
            html = self.frame.to_html(index=False, border=0, justify="left")
        return str(html).replace("<td>", '<td style="text-align: left">')

    def __repr__(self) -> str:
        return str(self.frame.to_string(index=False))


class Outputs:
    """The files of the notebook numbered `number`, under `figures/` and `data/results/`."""

    def __init__(self, number: str) -> None:
        self.number = number
        # A build stages the files, and moves them into place once the whole notebook has run.
        self._root = Path(os.environ.get("GEMERGENCE_STAGE") or workspace.root())

    def figure(self, figure: Figure, name: str) -> None:
        """Save `figure` as PNG and PDF, without dates or version stamps, and show it."""
        png = self._root / "figures" / f"{self.number}_{name}.png"
        with replacing(png) as temporary:
            figure.savefig(temporary, metadata={"Software": None})
        with replacing(png.with_suffix(".pdf")) as temporary:
            figure.savefig(
                temporary, metadata=dict.fromkeys(["CreationDate", "Creator", "Producer"])
            )
        plt.close(figure)
        shown = io.BytesIO()  # In 256 colours it looks the same, and is under half the size.
        with PIL.Image.open(png) as picture:
            picture.convert("RGB").quantize(dither=PIL.Image.Dither.NONE).save(shown, "png")
        display(Image(shown.getvalue(), alt=f"Figure: {name.replace('_', ' ')}"))

    def animation(self, animation: Animation, name: str, fps: int = 15, dpi: int = 60) -> None:
        """Save `animation` as a GIF and show it by a link, which keeps the notebook small."""
        gif = self._root / "figures" / f"{self.number}_{name}.gif"
        with replacing(gif) as temporary:
            animation.save(temporary, writer="pillow", fps=fps, dpi=dpi)
        plt.close()
        display(Markdown(f"![Animation: {name.replace('_', ' ')}](../figures/{gif.name})"))

    def table(self, frame: pd.DataFrame, name: str) -> None:
        """Save a tidy table to six significant digits. A named index becomes columns."""
        self._write_csv(frame, f"{self.number}_{name}")

    def claims(self, claims: Iterable[Claim]) -> None:
        """Save the verdicts and show them. A claim's first row is its default reading."""
        frame = pd.DataFrame(list(claims), columns=Claim._fields)
        _check_verdicts(frame)
        self._write_csv(frame, f"claims_{self.number}")
        display(text_table(frame))

    def crossed(self, readings: pd.DataFrame) -> None:
        """Save the verdicts under every combination of choices, for the report to count."""
        _check_verdicts(readings)
        choices = list(readings.columns.difference(NOT_CHOICES, sort=False))
        if readings.duplicated(["id", *choices]).any():
            raise ValueError("A claim has two rows for one combination of choices.")
        columns = ["id", *choices, "verdict", "apart"]
        self.table(readings.reindex(columns=columns).reset_index(drop=True), "crossed")

    def _write_csv(self, frame: pd.DataFrame, stem: str) -> None:
        with replacing(self._root / "data" / "results" / f"{stem}.csv") as temporary:
            frame.to_csv(
                temporary, index=any(frame.index.names), float_format="%.6g", lineterminator="\n"
            )


def _check_verdicts(frame: pd.DataFrame) -> None:
    if unknown := set(frame["verdict"]) - set(VERDICTS):
        raise ValueError(f"Unknown verdicts {sorted(map(str, unknown))}: use one of {VERDICTS}.")
