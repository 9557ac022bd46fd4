"""What `gemergence analyze` concludes where the answer is known, and how its report says so."""

import ast
import html
import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gemergence as ge
from gemergence.analyze import catalogue, parser, report
from gemergence.analyze.page import series_to_draw
from gemergence.analyze.sensitivity import Sensitivity
from gemergence.cli import main
from gemergence.errors import Remedy
from gemergence.models import boids, linear

ILL, WELL = (
    "ill0.csv ill1.csv ill2.csv ill3.csv ill4.csv",
    "well0.csv well1.csv well2.csv well3.csv well4.csv",
)
TRACKS = "--axes time,agent,coordinate"


def linked(seed, strength, rows=400):
    x, y, z = np.random.default_rng(seed).normal(size=(3, rows))
    return pd.DataFrame({"x": x, "y": y + strength * np.roll(x, 1), "z": z})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("files"), np.random.default_rng(0)
    bits = rng.integers(2, size=(2, 600))
    # The sum of these two series depends only on its own past.
    closed = ge.Autoregression([[[0.9, 0.5], [-0.4, 0.0]], [[-0.2, -0.6], [0.0, 0.4]]], names="xy")
    first = rng.integers(2, size=1000)
    parity = (rng.random(1000) < 0.02).cumsum() % 2
    wide = pd.DataFrame(rng.normal(size=(2500, 15))).add_prefix("s")
    tables = {
        "seth": linear.simulate(2000),
        "square": linked(0, 0).assign(y=lambda t: np.roll(t["x"], 1) ** 2 + 0.3 * t["y"]),
        "xor": pd.DataFrame({"x": bits[0], "y": bits[1], "z": np.roll(bits[0] ^ bits[1], 1)}),
        "parity": pd.DataFrame({"a": first, "b": first ^ parity, "M": parity}),
        "closed": closed.simulate(2000),
        "wide": wide.assign(s1=wide["s1"].cumsum(), s13=wide["s13"] + np.roll(wide["s14"], 1)),
        **{f"ill{n}": linked(n, 0.8) for n in range(5)},
        **{f"well{n}": linked(10 + n, 0) for n in range(5)},
    }
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    np.save(folder / "flock.npy", boids.simulate((0.1, 0.3, 0.3, 0.3), steps=2000).positions)
    steps = rng.normal(size=(500, 3, 2))
    np.save(folder / "walkers.npy", steps.cumsum(axis=0))
    steps[1:, 2] += steps[:-1, 0]
    np.save(folder / "follower.npy", steps.cumsum(axis=0))
    return folder


@pytest.fixture
def analyze(folder, monkeypatch, capsys):
    monkeypatch.chdir(folder)

    def run(command):
        assert main(["analyze", *shlex.split(command)]) == 0
        return capsys.readouterr().out

    return run


CASES = [
    ("ill0.csv", "evidence", "The one link runs from 'x' to 'y'."),
    ("well1.csv", "no evidence", "doesn't rule it out"),
    ("ill0.csv --test none", "inconclusive", "No test was made"),
    ("wide.csv --exclude s1 s14 --correction none", "inconclusive", "5% of the 156 links"),
    ("wide.csv", "tentative evidence", "Read the warnings"),
    ("ill0.csv --source y --target x", "no evidence", "the past of 'y' helps to predict 'x'"),
    ("seth.csv --target X3 --sensitivity", "evidence", "'X3' is autonomous"),
    ("seth.csv --target X1 --sensitivity", "no evidence", "'X1' is autonomous"),
    ("seth.csv --macro X5 --sensitivity", "evidence", "'X5' is G-emergent"),
    ("seth.csv --macro X5 --measure dynamical-dependence", "evidence", "depends on its parts"),
    ("ill0.csv --measure direction", "evidence", "from 'x' to 'y'"),
    ("ill0.csv --groups cause=x,z effect=y", "evidence", "from 'cause' to 'effect'"),
    ("ill0.csv --pairwise", "evidence", "from 'x' to 'y'"),
    ("ill0.csv --measure spectral", "evidence", "from 'x' to 'y'"),
    ("ill0.csv --band 8 13 --sampling-rate 50", "evidence", "in this band"),
    ("ill0.csv --window 100", "inconclusive", "No test was made"),
    ("square.csv --measure transfer-entropy", "evidence", "from 'x' to 'y'"),
    ("square.csv --source x --target y --estimator knn", "evidence", "'x' helps to predict 'y'"),
    ("square.csv --estimator products", "evidence", "from 'x' to 'y'"),
    ("seth.csv --columns X1 --macro X5 --estimator knn --order 2", "evidence", "is G-emergent"),
    ("xor.csv --source x --target z --estimator discrete", "evidence", "'x' helps to predict 'z'"),
    ("parity.csv --macro M --measure psi", "inconclusive", "add --interval"),
    ("parity.csv --macro M --measure psi --interval", "evidence", "causally emergent"),
    ("ill0.csv --macro y --measure psi", "no evidence", "push the value down"),
    ("closed.csv --dimension 1 --starts 5", "evidence", "a law of their own"),
    ("well1.csv --dimension 1 --starts 5", "no evidence", "a law of their own"),
    (f"flock.npy {TRACKS} --box 200 --surrogates 39", "evidence", "group's polarisation"),
    (f"walkers.npy {TRACKS} --macro milling --surrogates 39", "no evidence", "'milling'"),
    (f"follower.npy {TRACKS} --measure granger", "evidence", "from 'agent 0' to 'agent 2'"),
    (f"follower.npy {TRACKS} --source 'agent 0' --target 'agent 2'", "evidence", "of 'agent 0'"),
    ("ill0.csv --columns x", "inconclusive", "One series has no links"),
    ("walkers.npy --origin 0 0 --surrogates 0", "inconclusive", "Even independent agents"),
    (f"{ILL} --against {WELL}", "evidence", "from 'x' to 'y', where it is higher in the first"),
    (f"{WELL} --against {ILL} --source x --target y", "evidence", "It is lower in the first"),
    (f"{ILL} --against {WELL} --source z --target x", "no evidence", "two sets of files differ"),
    (f"{ILL} --against {WELL} --paired", "inconclusive", "so few files"),
]


@pytest.mark.parametrize(("command", "verdict", "words"), CASES)
def test_the_conclusion_is_the_known_answer(analyze, command, verdict, words):
    found = json.loads(analyze(f"{command} --format json"), parse_constant=pytest.fail)
    assert found["verdict"] == verdict
    assert words in found["conclusion"]
    assert found["results"]
    assert " ".join(analyze(command).split()).endswith(f"Conclusion: {found['conclusion']}")


def test_a_comparison_gives_what_the_library_gives(analyze):
    rows = json.loads(analyze(f"{ILL} --against {WELL} --band 0.1 0.2 --format json"))["results"]
    ill, well = ([pd.read_csv(name) for name in names.split()] for names in (ILL, WELL))
    expected = ge.compare(ill, well, ge.band_causality, low=0.1, high=0.2).to_frame()
    numbers = ["value", "pvalue"]
    np.testing.assert_allclose(pd.DataFrame(rows)[numbers], expected[numbers], 1e-8)


def test_files_are_paired_in_the_order_given(analyze):
    order = [3, 0, 4, 1, 2]
    shuffled = " ".join(f"well{n}.csv" for n in order)
    command = f"{ILL} --against {shuffled} --paired --source x --target y --format json"
    [row] = json.loads(analyze(command))["results"]
    ill, well = ([pd.read_csv(name) for name in names.split()] for names in (ILL, shuffled))
    expected = ge.compare(ill, well, ge.causality, paired=True, source="x", target="y")
    assert row["statistic"] == pytest.approx(expected.statistic)


def test_tracks_give_what_the_library_gives(analyze):
    command = f"walkers.npy {TRACKS} --macro spread --smooth 2 --surrogates 19 --seed 4"
    [row] = json.loads(analyze(f"{command} --format json"))["results"]
    expected = ge.group_emergence(np.load("walkers.npy"), "spread", smooth=2, surrogates=19, seed=4)
    assert (row["value"], row["pvalue"]) == pytest.approx((expected.value, expected.pvalue))


@pytest.mark.parametrize(
    ("pvalues", "is_sound", "overturns", "lesson"),
    [
        ([0.01, 0.02], True, False, "passes under every sound choice"),
        ([0.01, 0.5], True, True, "the test fails with order 2"),
        ([0.01, 0.5], False, False, "none confirms it"),
        ([0.5, 0.01], True, False, "passes with order 2. Picking that after seeing"),
    ],
)
def test_the_lesson_of_a_table_of_sensitivity(pvalues, is_sound, overturns, lesson):
    columns = {"change": ["yours", "order 2"], "value": [1.0, 3.0], "pvalue": pvalues}
    scan = Sensitivity(pd.DataFrame(columns | {"is_sound": [True, is_sound]}))
    assert scan.overturns == overturns
    assert lesson in scan.lesson()
    assert ("runs from 1 to 3, and moves most with order 2" in scan.lesson()) == is_sound


def test_a_link_that_is_only_a_shared_drift_is_inconclusive(analyze):
    walks = np.random.default_rng(3).normal(size=(300, 2)).cumsum(axis=0)
    pd.DataFrame(walks, columns=["p", "q"]).to_csv("walks.csv", index=False)
    found = json.loads(analyze("walks.csv --target p --sensitivity --format json"))
    assert found["verdict"] == "inconclusive"
    assert "fails with changes instead of values" in found["sensitivity"]["lesson"]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("wide.csv", "Here are 12 of them: those that a warning is about, then the ends of"),
        (f"{ILL} --against {WELL}", "first set's mean"),
        (f"walkers.npy {TRACKS} --surrogates 19", "shifted agents' middle 95%"),
        ("closed.csv --dimension 1 --starts 5", "loading"),
    ],
)
def test_the_report_ends_in_its_conclusion_and_has_words_for_headings(analyze, command, words):
    found = json.loads(analyze(f"{command} --report out.html --format json"))
    page = html.unescape(Path("out.html").read_text("utf-8"))
    assert words in page
    assert found["conclusion"] in page.rpartition("<h2")[2]
    assert not re.search(r"<th>[^<]*(_|pvalue)", page)
    assert all(len(alt) > 40 for alt in re.findall(r'<img alt="([^"]*)"', page))


def test_every_series_that_is_warned_of_is_marked_and_drawn_first(analyze, monkeypatch):
    table = pd.DataFrame(np.random.default_rng(1).normal(size=(2000, 20))).add_prefix("s")
    walks = list(table.columns[3:13])
    table[walks] = table[walks].cumsum()
    table.to_csv("drifting.csv", index=False)
    chosen = []
    monkeypatch.setattr(report, "render", lambda found: chosen.extend(series_to_draw(found)) or "")
    analyze("drifting.csv --order 1 --report out.html")
    drawn, warned, _ = chosen
    assert warned == drawn[:10] == walks


def remedies_in_the_source():
    for path in Path(ge.__file__).parent.rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(call, ast.Call) and getattr(call.func, "id", "") == "Remedy":
                values = [getattr(argument, "value", None) for argument in call.args[:2]]
                yield Remedy(*(v if isinstance(v, str | bool) else None for v in values))


def test_every_remedy_in_the_package_is_an_option_with_a_value_that_it_takes():
    remedies = {remedy for remedy in remedies_in_the_source() if remedy.option}
    assert len(remedies) > 20
    for remedy in remedies:
        option = parser._BY_NAME[remedy.option]
        if remedy.value is False:
            assert option.none_help or parser.as_option(remedy) != f"--no-{remedy.option}"
        elif remedy.value is not None and "choices" in option.parsing:
            assert remedy.value in option.parsing["choices"]


def test_advice_names_a_measure_that_takes_its_option():
    spectral = next(measure for measure in catalogue.MEASURES if measure.name == "spectral")
    advice = parser.as_option(Remedy("estimator", "knn"), spectral)
    assert advice == "--measure granger --estimator knn"
