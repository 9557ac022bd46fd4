"""One style sheet, and the drawings that notebooks and results share."""

from pathlib import Path

import matplotlib.style
from matplotlib.figure import Figure

STYLE = Path(__file__).with_name("gemergence.mplstyle")

# Okabe and Ito's palette, which survives the common kinds of colour blindness.
COLOURS = {
    "blue": "#0072B2",
    "orange": "#E69F00",
    "green": "#009E73",
    "red": "#D55E00",
    "purple": "#CC79A7",
    "sky": "#56B4E9",
    "yellow": "#F0E442",
    "black": "#000000",
    "grey": "#888888",
}
# The palette's "red" is a vermilion. Whatever a paper itself draws in red gets this true red.
RED = "#D7191C"


def use_style() -> None:
    """Draw all later figures in the compendium's style."""
    matplotlib.style.use(STYLE)


def headline(figure: Figure, text: str) -> Figure:
    """Say at the top of a figure what it shows, so that it can be read without a caption."""
    figure.suptitle(text, x=0.008, ha="left", size=12, weight="bold")
    return figure
