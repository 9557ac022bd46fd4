"""What the plots must show, measured on the drawn figure."""

import itertools

import numpy as np
import pandas as pd
import pytest
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, BboxTransformTo

import gemergence as ge
from gemergence.experiments import study

LONG_NAMES = [f"dorsolateral_prefrontal_cortex_{number}" for number in range(20)]


@pytest.fixture(scope="module")
def dense():
    """Twenty variables with long memories and long names, each weakly driven by six others."""
    weights = 0.7 * np.eye(20)
    for step in range(1, 7):
        weights += 0.04 * np.roll(np.eye(20), step, axis=0)
    return ge.granger(
        ge.Autoregression(weights, names=LONG_NAMES).simulate(20_000),
        order=1,
        test="F",
        check=False,
    )


def outline(text):
    """A text's own rectangle on the page, which is turned as it is."""
    turn, anchor = text.get_rotation(), text.get_transform().transform(text.get_position())
    text.set_rotation(0)
    box = text.get_window_extent()
    text.set_rotation(turn)
    rectangle = Path.unit_rectangle().transformed(BboxTransformTo(box))
    return rectangle.transformed(Affine2D().rotate_deg_around(*anchor, turn))


def test_the_diagonal_is_off_the_colour_scale(dense):
    links = dense.value.mask(np.eye(20, dtype=bool))
    assert np.diag(dense.value).min() > 20 * links.max(axis=None)
    assert dense.plot().collections[0].get_clim() == (0, links.max(axis=None))


def test_a_large_graph_keeps_its_names_whole_and_apart(dense):
    ax = dense.plot_graph()
    ax.figure.canvas.draw()
    assert [text.get_text().replace("\n", "") for text in ax.texts] == LONG_NAMES
    outlines = list(map(outline, ax.texts))
    assert not any(a.intersects_path(b) for a, b in itertools.combinations(outlines, 2))
    assert all(ax.figure.bbox.contains(*corner) for own in outlines for corner in own.vertices)
    assert sum(isinstance(patch, FancyArrowPatch) for patch in ax.patches) == 60 + 20
    assert "Only the strongest 60 of" in ax.get_title("left") + ax.get_title()


def test_emergence_without_a_floor_can_be_drawn():
    result = ge.emergence(
        study.recording(0.1, 1, 0).iloc[:, 1:3], "middle 1", estimator="knn", test=None
    )
    assert not result.plot().lines


def test_names_stay_text_in_comparisons_and_spectrograms():
    rng, names = np.random.default_rng(0), [r"$\oops$", "_b"]
    people = [pd.DataFrame(rng.standard_normal((200, 2)), columns=names) for _ in range(8)]
    options = {"measure": ge.spectral, "names": (r"$\one$", "_two"), "permutations": 19}
    curves = ge.compare(people[:4], people[4:], **options)
    in_bands = ge.compare(people[:4], people[4:], bands={r"$\band$": (0, 0.1)}, **options)
    picture = ge.spectrogram(people[0], size=100)
    for ax in (curves.plot(), in_bands.plot(), in_bands.plot_subjects(), picture.plot()):
        ax.figure.canvas.draw()  # Read as mathematics, the names would fail here.
        assert any(names[0] in text.get_text() for text in ax.findobj(Text))


def test_a_spectrogram_shows_when_and_at_what_frequency_a_link_acts():
    data = study.recording(0.1 * (np.arange(study.SAMPLES) >= 125), trials=30, seed=0)
    data.loc[(slice(None), slice(0, 49)), "side 1"] = np.nan  # The first window has no rows.
    picture = ge.spectrogram(
        data,
        [2, 10, 40],
        size=50,
        step=50,
        order=2,
        groups=study.REGIONS,
        sampling_rate=study.RATE,
        start=-1,
    )
    link = picture.link("back", "middle")
    assert link.columns.tolist() == pytest.approx([-0.804, -0.404, -0.004, 0.396, 0.796])
    assert link.iloc[:, 0].isna().all()
    assert link.loc[10].iloc[1] < 0.1 < 0.5 < link.loc[10].iloc[3:].min()
    assert link.loc[40].max() < 0.05
    assert "windows have a problem" in str(picture)
    with pytest.raises(ge.DataError, match="target must be one of"):
        picture.plot(source="back", target="back")
