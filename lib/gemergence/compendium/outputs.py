"""What a notebook writes: figures, the numbers behind them, and verdicts."""

import io
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import matplotlib.pyplot as plt
import pandas as pd
import PIL.Image
from IPython.display import Image, Markdown, display
from matplotlib.animation import Animation
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from gemergence.compendium.claims import NOT_CHOICES
from gemergence.compendium.markdown import claim_as_tested, plain, table
from gemergence.compendium.statements import statement
from gemergence.experiments.claim import Claim
from gemergence.experiments.verdicts import VERDICTS, verdict
from gemergence.runtime import workspace
from gemergence.runtime.files import replacing

__all__ = ["Claim", "Outputs", "text_table", "verdict"]


def text_table(frame: pd.DataFrame) -> "TextTable":
    """A table to show in a notebook, with long text wrapped and never cut short.

    Parameters
    ----------
    frame : pandas.DataFrame
        Its index is not shown.

    Returns
    -------
    TextTable

    Examples
    --------
    >>> import pandas as pd
    >>> from gemergence.compendium.outputs import text_table
    >>> text_table(pd.DataFrame({"claim": ["It grows"]}))
       claim
    It grows
    """
    return TextTable(frame)


class TextTable(NamedTuple):
    """What `text_table` returns. A notebook shows it as HTML, and a terminal as plain text."""

    frame: pd.DataFrame

    def _repr_html_(self) -> str:
        with pd.option_context("display.max_colwidth", None):
            html = self.frame.to_html(index=False, border=0, justify="left")
        return str(html).replace("<td>", '<td style="text-align: left">')

    def __repr__(self) -> str:
        return str(self.frame.to_string(index=False))


class Outputs:
    """Writes one notebook's files, under `figures/` and `data/results/`.

    Parameters
    ----------
    number : str
        The notebook's two digits, which go into the name of each file.

    Examples
    --------
    >>> import pandas as pd
    >>> from gemergence.compendium.outputs import Outputs
    >>> out = Outputs("42")
    >>> out.table(pd.DataFrame({"runs": [10]}), "sizes")  # doctest: +SKIP

    That writes `data/results/42_sizes.csv`.
    """

    def __init__(self, number: str) -> None:
        self.number = number
        # During a build the files go to a temporary folder, until the whole notebook has run.
        self._root = Path(os.environ.get("GEMERGENCE_STAGE") or workspace.root())
        self._results = self._root / "data" / "results"

    def figure(
        self,
        figure: Figure,
        name: str,
        *,
        alt: str = "",
        data: pd.DataFrame | None = None,
        answers: str = "",
    ) -> None:
        """Save a figure as PNG and PDF, and show it. No date is stored, so reruns are identical.

        Parameters
        ----------
        figure : matplotlib.figure.Figure
            It is closed afterwards.
        name : str
            The files are `NN_name.png` and `NN_name.pdf`, where NN is the notebook's number.
        alt : str
            What the figure shows, in a sentence or two, for readers who can't see it.
        data : pandas.DataFrame, optional
            The numbers that it draws. They are saved beside it as `NN_name.csv`, as by `table`.
        answers : str
            The part of a paper that it corresponds to, such as "Seth, Figure 5". This is printed
            above the figure.
        """
        png = self._root / "figures" / f"{self.number}_{name}.png"
        page = _with_heading(figure, f"Compare with {answers}") if answers else None
        with replacing(png) as temporary:
            figure.savefig(temporary, bbox_inches=page, metadata={"Software": None})
        with replacing(png.with_suffix(".pdf")) as temporary:
            undated = dict.fromkeys(["CreationDate", "Creator", "Producer"])
            figure.savefig(temporary, bbox_inches=page, metadata=undated)
        plt.close(figure)
        # The notebook embeds a copy in 256 colours, which looks the same at under half the size.
        shown = io.BytesIO()
        with PIL.Image.open(png) as picture:
            picture.convert("RGB").quantize(dither=PIL.Image.Dither.NONE).save(shown, "png")
        image = Image(shown.getvalue(), alt=alt or f"Figure: {name.replace('_', ' ')}")
        display(image, metadata=_described(png, alt, data, answers))

    def animation(
        self,
        animation: Animation,
        name: str,
        fps: int = 15,
        dpi: int = 60,
        *,
        alt: str = "",
        data: pd.DataFrame | None = None,
        answers: str = "",
    ) -> None:
        """Save an animation as a GIF, and show it by a link, which keeps the notebook small.

        Parameters
        ----------
        animation : matplotlib.animation.Animation
        name : str
            The file is `NN_name.gif`.
        fps, dpi : int
            Frames per second, and dots per inch.
        alt, answers : str
            As for `figure`, but nothing is printed on the frames.
        data : pandas.DataFrame, optional
            As for `figure`.
        """
        gif = self._root / "figures" / f"{self.number}_{name}.gif"
        with replacing(gif) as temporary:
            animation.save(temporary, writer="pillow", fps=fps, dpi=dpi)
        plt.close()
        words = alt or f"Animation: {name.replace('_', ' ')}"
        link = Markdown(f"![{plain(words)}](../figures/{gif.name})")
        display(link, metadata=_described(gif, alt, data, answers))

    def table(self, frame: pd.DataFrame, name: str) -> None:
        """Save a table, to six significant digits.

        Parameters
        ----------
        frame : pandas.DataFrame
            Its index is saved only if it has a name.
        name : str
            The file is `NN_name.csv`.
        """
        _write_csv(frame, self._results / f"{self.number}_{name}.csv")

    def claims(self, claims: Iterable[Claim]) -> None:
        """Save the verdicts as `claims_NN.csv`, and show them.

        Parameters
        ----------
        claims : iterable of Claim
            The report quotes the first reading of each claim as its evidence.
        """
        frame = pd.DataFrame(list(claims), columns=Claim._fields)
        _check_verdicts(frame)
        _write_csv(frame, self._results / f"claims_{self.number}.csv")
        display(Markdown(_claims_in_words(frame)))

    def crossed(self, readings: pd.DataFrame) -> None:
        """Save the verdict under every combination of choices as `NN_crossed.csv`.

        For the claims that it names, the report counts these rows in place of the named readings.

        Parameters
        ----------
        readings : pandas.DataFrame
            The columns `id` and `verdict`, and one for each choice. An optional column `apart`
            gives the reason why a row is to be shown but not counted.
        """
        _check_verdicts(readings)
        choices = list(readings.columns.difference(NOT_CHOICES, sort=False))
        if readings.duplicated(["id", *choices]).any():
            raise ValueError("A claim has two rows for one combination of choices.")
        columns = ["id", *choices, "verdict", "apart"]
        self.table(readings.reindex(columns=columns).reset_index(drop=True), "crossed")


def _claims_in_words(claims: pd.DataFrame) -> str:
    """For each claim, its sentence and a table of its readings, as Markdown."""
    parts = []
    for name, rows in claims.groupby("id", sort=False):
        tested = rows["paper"].iloc[0]
        sentence, source = statement(str(name), tested)
        where = f" ({source})" if source else ""
        cells = [
            [plain(row["reading"]), plain(row["measured"]), f"**{row['verdict']}**"]
            for _, row in rows.astype(str).iterrows()
        ]
        parts += [
            f"**The claim**{where}: {claim_as_tested(sentence, tested)}",
            table(["Reading of the paper", "What we measured", "Verdict"], cells),
        ]
    return "\n\n".join(parts)


def _with_heading(figure: Figure, text: str) -> Bbox:
    """Write `text` in a strip above the figure, and return the page that holds both, in inches."""
    width, height = figure.get_size_inches()
    figure.text(
        0.06, height + 0.06, text, transform=figure.dpi_scale_trans, color="0.35", style="italic"
    ).set_in_layout(False)
    return Bbox.from_bounds(0, 0, width, height + 0.26)


def _described(
    picture: Path, alt: str, data: pd.DataFrame | None, answers: str
) -> dict[str, dict[str, str]]:
    """Save a picture's numbers, and return the metadata by which `notebooks.pictures` finds it."""
    record = {"file": picture.name, "alt": alt, "answers": answers, "data": ""}
    if data is not None:
        _write_csv(data, numbers := picture.with_suffix(".csv"))
        record["data"] = numbers.name
    return {"gemergence": record}


def _write_csv(frame: pd.DataFrame, path: Path) -> None:
    with replacing(path) as temporary:
        frame.to_csv(
            temporary, index=any(frame.index.names), float_format="%.6g", lineterminator="\n"
        )


def _check_verdicts(frame: pd.DataFrame) -> None:
    if unknown := set(frame["verdict"]) - set(VERDICTS):
        raise ValueError(f"Unknown verdicts {sorted(map(str, unknown))}: use one of {VERDICTS}.")
