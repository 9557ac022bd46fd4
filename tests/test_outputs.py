"""What `Outputs` saves and shows."""

import matplotlib.pyplot as plt
import pandas as pd
import PIL.Image
import pytest

from gemergence.compendium import outputs


@pytest.fixture
def shown(tmp_path, monkeypatch):
    monkeypatch.setenv("GEMERGENCE_STAGE", str(tmp_path))
    calls = []
    monkeypatch.setattr(outputs, "display", lambda what, **rest: calls.append((what, rest)))
    return calls


def test_a_figure_keeps_its_words_and_numbers(tmp_path, shown):
    out, data = outputs.Outputs("00"), pd.DataFrame({"x": [1, 2], "y": [0.5, 1 / 3]})
    out.figure(plt.figure(), "plain")
    out.figure(plt.figure(), "full", alt="A line falls.", data=data, answers="Seth, Figure 5")

    image, rest = shown[1]
    assert image.alt == "A line falls."
    assert rest["metadata"]["gemergence"] == {
        "file": "00_full.png",
        "alt": "A line falls.",
        "answers": "Seth, Figure 5",
        "data": "00_full.csv",
    }
    folder = tmp_path / "figures"
    assert (folder / "00_full.csv").read_text() == "x,y\n1,0.5\n2,0.333333\n"
    assert not (folder / "00_plain.csv").exists()
    with PIL.Image.open(folder / "00_plain.png") as plain:
        width, height = plain.size
    with PIL.Image.open(folder / "00_full.png") as full:
        strip = full.convert("L").crop((0, 0, width, full.height - height))
    assert strip.getextrema()[0] < 128  # The paper's figure is written above the drawing.


def test_claims_are_shown_as_sentences(shown):
    claim = outputs.Claim("flock-order", "nearby", "H > L", "6.8 and 2.0", "reproduced")
    outputs.Outputs("04").claims([claim])
    text = shown[0][0].data
    assert "(Seth, Figure 5): A lifelike flock is more emergent" in text
    assert "| nearby | 6.8 and 2.0 | **reproduced** |" in text
    assert "flock-order" not in text
