"""The drawings of flocks, and the explorer's sliders."""

import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from PIL import Image

from gemergence.experiments.boids import CONDITIONS, distances
from gemergence.models import boids
from gemergence.plots.boids import animate, draw_birds, draw_flock, draw_runs
from gemergence.plots.boids_results import mark_contrasts


@pytest.fixture
def ax():
    yield plt.subplots()[1]
    plt.close("all")


def test_a_flock_is_a_line_for_each_boid_and_one_for_the_centre(ax):
    flock = boids.simulate((0.1, 0.1, 0.6, 0.6), 700)
    draw_flock(ax, flock, steps=200)
    *paths, centre = (line.get_xydata() for line in ax.lines)
    assert len(paths) == 10
    np.testing.assert_array_equal(centre[[0, -1]], flock.centre[[500, -1]])
    assert max(np.nanmax(np.abs(np.diff(path, axis=0))) for path in paths) < 10
    red, green, blue = to_rgb(ax.lines[-1].get_color())
    assert red > 5 * max(green, blue)


def test_birds_are_drawn_round_their_centre_with_unbroken_trails(ax):
    flock = boids.simulate(CONDITIONS["R"], 700)
    drawn = draw_birds(ax, flock.positions[-100:], flock.centre[-1], flock.size)
    tracks = drawn.to_numpy().reshape(100, 10, 2)
    assert np.abs(np.diff(tracks, axis=0)).max() < 10
    from_centre = distances(flock.positions[-1], flock.centre[-1], flock.size)
    np.testing.assert_allclose(np.hypot(*tracks[-1].T), from_centre, atol=0.1)


def test_only_a_significant_contrast_gets_a_star(ax):
    mark_contrasts(ax, pd.DataFrame({"contrast": ["H - R", "H - L"], "pvalue": [0.009, 0.011]}), 1)
    spans = [line.get_xdata().max() for line in ax.lines]
    assert dict(zip(spans, (text.get_text() for text in ax.texts), strict=True)) == {
        1: "n.s.",
        2: "*",
    }


def test_runs_are_drawn_at_their_own_condition(ax):
    draw_runs(ax, pd.DataFrame({"condition": list("RRLLHH"), "value": range(6)}), "value")
    dots = [strip.get_offsets()[:, 1].tolist() for strip in ax.collections]
    labels = [label.get_text()[0] for label in ax.get_xticklabels()]
    assert dict(zip(labels, dots, strict=True)) == {"H": [4, 5], "L": [2, 3], "R": [0, 1]}


def test_jittered_dots_are_the_same_in_every_drawing():
    pictures = [io.BytesIO(), io.BytesIO()]
    for picture in pictures:
        figure = Figure()
        runs = pd.DataFrame({"condition": list("HLR" * 4), "value": range(12)})
        draw_runs(figure.subplots(), runs, "value")
        figure.savefig(picture, format="raw", dpi=40)
    assert pictures[0].getvalue() == pictures[1].getvalue()


def test_an_animation_stops_at_the_length_of_the_run(tmp_path):
    flock = boids.simulate((0.1, 0.3, 0.3, 0.3), 4)
    animate({"H": flock}, steps=100).save(tmp_path / "flock.gif", writer="pillow", dpi=40)
    with Image.open(tmp_path / "flock.gif") as gif:
        assert gif.n_frames == 4


def test_the_explorer_redraws_for_every_slider_and_a_button_resets_them_all():
    pytest.importorskip("ipywidgets")
    from gemergence.plots.explorer import Explorer

    drawn = []
    explorer = Explorer(lambda **values: drawn.append(values) or Figure((0.1, 0.1)), CONDITIONS)

    def lit():
        return [name for name, button in explorer.buttons.items() if button.button_style]

    assert lit() == ["H"]
    for key, slider in explorer.sliders.items():
        slider.value = slider.max
        assert drawn[-1][key] == slider.max
        assert not lit()
    assert "your own" in explorer.status.value

    drawn.clear()
    explorer.buttons["L"].click()
    weights = {"a1": 0.1, "a2": 0.1, "a3": 0.6, "a4": 0.6}
    assert drawn == [weights | {"avoidance_range": 20, "count": 10, "seed": 0}]
    assert lit() == ["L"]
    assert "condition L" in explorer.status.value
