"""The sliders and buttons of notebook 13. They need ipywidgets, from the `lab` extra."""

import io
from collections.abc import Callable, Mapping, Sequence

import ipywidgets as widgets
import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from gemergence.plots.boids import CONDITION_TITLES

_WEIGHTS = {
    "a1": "Aggregation a₁",
    "a2": "Avoidance a₂",
    "a3": "Heading match a₃",
    "a4": "Speed match a₄",
}
# The other sliders: each one's label, its value in every preset, and its least and greatest value.
_OTHERS = {
    "avoidance_range": ("Avoidance range (u)", 20, 0, 150),
    "count": ("Boids", 10, 4, 20),
    "seed": ("Seed", 0, 0, 100),
}


class Explorer:
    """Sliders that redraw a picture, and a button for each of the paper's conditions.

    A button sets every slider, so that it always shows the same flock. It stays lit for as long
    as the sliders are at its values.

    Parameters
    ----------
    picture : callable
        Takes each slider's value as a keyword, and returns a figure.
    conditions : mapping
        The four weights of "H", "L" and "R".

    Attributes
    ----------
    sliders, buttons : dict
        The widgets, by keyword and by condition.
    status, image, panel : Widget
        The line that says what is shown, the picture, and the whole of it, to display.
    """

    def __init__(
        self, picture: Callable[..., Figure], conditions: Mapping[str, Sequence[float]]
    ) -> None:
        self._picture, self._choosing = picture, False
        usual = {key: value for key, (_, value, _, _) in _OTHERS.items()}
        self._presets = {
            letter: dict(zip(_WEIGHTS, weights, strict=True)) | usual
            for letter, weights in conditions.items()
        }
        self.sliders = _sliders()
        for slider in self.sliders.values():
            slider.observe(self._redraw, "value")
        self.buttons = {
            name: widgets.Button(description=CONDITION_TITLES[name]) for name in conditions
        }
        for letter, button in self.buttons.items():
            button.on_click(lambda _, letter=letter: self.choose(letter))
        self.status = widgets.Label()
        self.image = widgets.Image(format="png", layout={"max_width": "100%"})

        sliders, wrapping = list(self.sliders.values()), {"flex_flow": "row wrap"}
        columns = [widgets.VBox(sliders[:4]), widgets.VBox(sliders[4:])]
        top = widgets.HBox([*self.buttons.values(), self.status], layout=wrapping)
        self.panel = widgets.VBox([top, widgets.HBox(columns, layout=wrapping), self.image])
        self.choose("H")

    def choose(self, condition: str) -> None:
        """Set every slider to a condition's value, and draw once."""
        self._choosing = True
        for key, value in self._presets[condition].items():
            self.sliders[key].value = value
        self._choosing = False
        self._redraw()

    def _redraw(self, change: object = None) -> None:
        if self._choosing:
            return
        values = {key: slider.value for key, slider in self.sliders.items()}
        self.status.value = "Showing your own settings. A button resets every slider."
        for letter, button in self.buttons.items():
            is_shown = values == self._presets[letter]
            button.button_style = "primary" if is_shown else ""
            if is_shown:
                self.status.value = f"Showing Seth's condition {letter}."
        figure, png = self._picture(**values), io.BytesIO()
        figure.savefig(png, dpi=100)
        plt.close(figure)
        self.image.value = png.getvalue()


def _sliders() -> dict[str, widgets.Widget]:
    style = {
        "style": {"description_width": "150px"},
        "layout": {"width": "430px"},
        "continuous_update": False,  # Draw on release, so that a drag doesn't queue up pictures.
    }
    weights = {
        key: widgets.FloatSlider(min=0, max=1, step=0.01, description=label, **style)
        for key, label in _WEIGHTS.items()
    }
    return weights | {
        key: widgets.IntSlider(value, min=low, max=high, description=label, **style)
        for key, (label, value, low, high) in _OTHERS.items()
    }
