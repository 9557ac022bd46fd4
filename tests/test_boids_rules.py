"""Rules of a user's own, and the manual's examples of them."""

import re
from pathlib import Path

import joblib
import numpy as np
import pytest

from gemergence.experiments.boids import CONDITIONS
from gemergence.models import boids
from gemergence.reference.boids import wrap

H = CONDITIONS["H"]


def distances(here, there):
    return np.linalg.norm(wrap(here - there, 200), axis=-1)


@pytest.fixture(scope="module")
def manual():
    """The names that the examples on the model's page leave behind, when run in order."""
    page = (Path(__file__).parents[1] / "docs" / "models" / "boids.md").read_text("utf-8")
    names = {"__name__": "__main__"}
    with joblib.parallel_config(n_jobs=1):
        for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
            exec(example, names)
    return names


def test_the_roost_draws_the_boids(manual):
    free, roosting = (
        distances(manual[name].positions, 60).mean() for name in ("flock", "roosting")
    )
    assert roosting < free / 1.5


def test_the_leader_circles_and_the_rest_follow(manual):
    led = manual["led"]
    np.testing.assert_allclose(wrap(np.diff(led.headings[:, 0])), 0.05)
    np.testing.assert_allclose(distances(led.positions[1:, 0], led.positions[:-1, 0]), 3)
    assert led.speeds[-500:].mean() == pytest.approx(3, abs=0.2)


def test_the_boids_keep_away_from_the_hawk(manual):
    hawk, hunted = manual["hawk_positions"], manual["hunted"]
    np.testing.assert_allclose(distances(hawk[1:], hawk[:-1]), 4)
    away = wrap(hunted.positions[:-1] - hawk[:-1, None], 200) @ [1, 1j]
    fleeing = np.cos(hunted.headings[1:] - np.angle(away))[np.abs(away) < 40]
    assert fleeing.mean() > 0.5


def test_the_sweep_measures_each_run(manual):
    assert manual["runs"]["emergence"].nunique() == 9


@pytest.mark.parametrize("move_along", ["new", "old"])
def test_a_rule_that_changes_nothing_gives_the_papers_run(move_along):
    plain = boids.simulate(H, 300, move_along=move_along)
    ruled = boids.simulate(H, 300, move_along=move_along, rule=lambda step: None)
    for name in ("positions", "centre", "headings", "speeds"):
        np.testing.assert_array_equal(getattr(ruled, name), getattr(plain, name))


def test_a_change_takes_effect_in_the_same_step():
    def north(step):
        step.new_headings, step.new_speeds = np.pi / 2 + 20 * np.pi, step.time

    flock = boids.simulate(H, 3, rule=north)
    moves = wrap(np.diff(flock.positions, axis=0), 200)
    np.testing.assert_allclose(moves, np.broadcast_to([[[0, 1]], [[0, 2]]], (2, 10, 2)), atol=1e-9)


def test_bearings_point_to_and_from_a_place():
    def check(step):
        aimed = np.exp(1j * (step.headings + step.bearings_to((1, 199))))
        reached = step.positions @ [1, 1j] + step.distances_to((1, 199)) * aimed
        np.testing.assert_allclose(reached.real % 200, 1)
        np.testing.assert_allclose(reached.imag % 200, 199)
        np.testing.assert_allclose(
            np.exp(1j * (step.headings + step.bearings_from((1, 199)))), -aimed
        )
        step.memory["checked"] = step.time

    assert boids.simulate(H, 5, rule=check).memory == {"checked": 4}


def test_the_seed_fixes_a_rules_random_numbers():
    def draw(step):
        step.memory.setdefault("draws", []).append(step.rng.random())

    first, again, other = (boids.simulate(H, 4, seed, rule=draw).memory for seed in (1, 1, 2))
    assert first == again != other


def test_a_run_of_one_row_never_calls_its_rule():
    assert boids.simulate(H, 1, rule=lambda step: step.memory.update(called=True)).memory == {}


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda step: step.bearings_to((0, 0)), "returned a value, which would be ignored"),
        (lambda step: step.new_speeds.fill(np.nan), "At step 1 the rule set new_speeds"),
        (lambda step: setattr(step, "new_headings", [1, 2]), "for each of the 10 boids"),
        (lambda step: step.headings.fill(0), "read-only"),
    ],
)
def test_a_mistake_in_a_rule_is_named(rule, message):
    with pytest.raises(ValueError, match=message):
        boids.simulate(H, 5, rule=rule)


@pytest.mark.parametrize("name", ["headings", "new_heading"])
def test_an_assignment_that_would_do_nothing_is_refused(name):
    with pytest.raises(AttributeError, match="new_headings or new_speeds"):
        boids.simulate(H, 5, rule=lambda step: setattr(step, name, 0))
