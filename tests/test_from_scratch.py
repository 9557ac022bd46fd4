"""What notebook 00 says, and the answers to its exercises, held against its own code."""

import re
from unittest import mock

import matplotlib
import numpy as np
import pytest

import gemergence as ge
from gemergence.compendium import notebooks
from gemergence.models import boids, geb

CELLS = notebooks.read(notebooks.source_root() / "notebooks" / "00_from_scratch.ipynb").cells


@pytest.fixture(scope="module")
def page():
    """The names that the notebook leaves behind. It saves nothing here."""
    names = {}
    with mock.patch("gemergence.compendium.outputs.Outputs"), matplotlib.rc_context():
        for cell in CELLS:
            if cell.cell_type == "code":
                exec(cell.source, names)
    matplotlib.pyplot.close("all")
    return names


@pytest.fixture(scope="module")
def answers(page):
    """The value of the last line of each exercise's answer."""
    found = []
    for code in re.findall(r"```python\n(.*?)\n```", CELLS[-1].source, re.DOTALL):
        setup, _, last = code.rpartition("\n")
        exec(setup, page)
        found.append(eval(last, page))
    return found


def test_only_the_wind_acts_and_only_the_accumulator_emerges(page):
    assert (page["ours"] > 0.003).stack().loc[lambda x: x].index.tolist() == [
        ("wind", "wind"),
        ("leaf", "wind"),
    ]
    assert (page["scores"] > 0.005).to_numpy().tolist() == [
        [False, True, False],
        [True, False, False],
        [True, True, True],
    ]


def test_the_flock_forms_and_both_factors_are_above_the_floor(page):
    offsets = page["wrap"](page["path"] - page["centres"][:, None], 200)
    assert np.linalg.norm(offsets[500:], axis=2).mean() < 45  # Random points give 59.
    floor = 5 / len(page["flock"])
    assert page["found"]["autonomy"] > 100 * floor
    assert 1.5 * floor < page["found"]["dependence"] < 10 * floor


def test_the_compiled_models_agree_too(page):
    flock = boids.simulate(page["H"], 30, centre="mean", heading_noise=0, speed_noise=0)
    state = flock.positions[0], flock.headings[0], flock.speeds[0]
    for _ in range(29):
        state = page["step"](*state, page["H"])
    np.testing.assert_allclose(state[0], flock.positions[-1], atol=1e-6)

    network = geb.develop(page["genotype"])
    assert network.characters == page["names"]
    assert network.excitatory.tolist() == page["links"].astype(bool).tolist()


def test_a_neighbour_excites_the_agent(page):
    outputs = page["actions"].groupby("neighbour").mean()
    assert (outputs.loc[2000] > 3 * outputs.loc[0]).all()


def test_a_crowd_of_the_agent_keeps_itself_going(page):
    alone, crowd = (
        geb.World.arena([page["genotype"]] * count).record(200, ids=[0])["kill"].mean()
        for count in (1, 300)
    )
    assert crowd > 3 * alone


def test_emergence_is_relative_to_the_observer(page):
    first, second = page["views"]["autonomy"]
    assert first > 0.1
    assert second < 3 * 2 / page["steps"]


def test_the_exercises(page, answers):
    (hidden, recorded), floor, of_a_mean, rigid, mutant = answers
    assert hidden > 0.5
    assert recorded < 0.002
    assert floor > 0.05
    assert of_a_mean == pytest.approx(0, abs=1e-10)
    with pytest.raises(ge.DataError, match="zero by construction"):
        ge.emergence(page["slow_parts"].assign(whole=page["slow_parts"].mean(axis=1)), "whole")
    assert rigid < page["found"]["autonomy"] / 3
    assert mutant[:2] == ["100", "111"]
