"""Geb's drawings show what they claim to, and the manual's examples run."""

import re
from itertools import combinations
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import PIL.Image
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from matplotlib.text import Text

from gemergence.experiments.geb import portraits
from gemergence.models import geb
from gemergence.plots import geb as draw
from gemergence.plots import geb_findings, geb_histories, geb_networks

ROOT = Path(__file__).parents[2]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 2**32))
def test_a_drawn_network_accounts_for_every_node_and_link(seed):
    network = geb.develop("".join(np.random.default_rng(seed).choice(["0", "1"], 300)))
    nodes = geb_networks.boxed_nodes(network, geb.Parameters()).sort_index()
    assert list(nodes["label"]) == network.labels
    assert (nodes.groupby("box")[["kind", "job"]].nunique() == 1).all(axis=None)
    boxes, arrows = nodes["box"].to_numpy(), 0
    for links in (network.excitatory, network.inhibitory):
        arrows += len({(boxes[source], boxes[target]) for source, target in np.argwhere(links)})
        for _, members in nodes[nodes["kind"] != "output"].groupby("box"):
            assert len({tuple(sorted(boxes[links[:, node]])) for node in members.index}) == 1
    ax = Figure().subplots()
    geb_networks.draw_network(ax, network)
    assert len(ax.patches) == len(set(boxes))
    assert sum(not text.get_text() for text in ax.texts) == arrows


def test_the_neuron_follows_its_equation():
    table = portraits.neuron_response()
    excitation = table["excitation"]
    for column, noise in {"output": 0, "lowest": -0.585, "highest": 0.585}.items():
        expected = ((excitation + noise) / 2).clip(0, 1)
        assert table[column].to_numpy() == pytest.approx(expected, abs=0.002)
    assert list(table["veto"]) == list(excitation >= 500 / 1024)


def test_species_have_colours_and_labels_of_their_own():
    shares = pd.DataFrame(np.full((60, 20), 0.01), columns=range(1, 21))
    shares.iloc[-1] = 0.05  # All twenty peak at once, at the very edge.
    figure = Figure(figsize=(8, 2))
    ax = figure.subplots()
    geb_histories.draw_species(ax, shares)
    figure.draw_without_rendering()
    assert len({tuple(band.get_facecolor()[0].round(2)) for band in ax.collections}) == 20
    boxes = [Text.get_window_extent(label) for label in ax.texts]
    assert len(boxes) == 20
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_the_bar_is_the_mean_of_the_runs_and_not_of_the_rows():
    table = pd.DataFrame({"model": "quiet", "run": [0, 0, 0, 1], "a": [0, 0, 0, 1], "b": 2})
    ax = Figure().subplots()
    geb_findings.draw_runs(ax, table, {"a": "A", "b": "B"})
    (bars,) = (line for line in ax.lines if line.get_label() == "mean")
    assert bars.get_xydata().tolist() == [[0, 0.5], [1, 2]]


def test_a_drawn_agent_points_the_way_it_faces():
    _, ax = plt.subplots()
    shapes = draw.draw_world(ax, geb.World.arena(["0"], [(3, 3)], [90]).agents(), 20)
    plt.close()
    assert shapes.get_paths()[0].vertices[0] == pytest.approx([3.45, 3])


def test_the_manual_shows_how_to_watch_a_world(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "models" / "geb.md").read_text("utf-8")
    code = "".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    exec(re.sub(r"\d+(_000)+", "200", code).replace("record(60)", "record(3)"), {})
    plt.close()
    with PIL.Image.open("geb.gif") as film:
        assert film.n_frames == 3
