import math
import re
import signal
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gemergence.models import elementary
from gemergence.models import predator_prey as model
from gemergence.models.predator_prey import evolution, simulation
from gemergence.reference.predator import World

NETWORKS = {
    "one-sided": {},
    "one-sided-logistic": {"logistic_inputs": True},
    "relay": {"one_sided": False},
    "literal": {"one_sided": False, "logistic_inputs": True},
}


class Replay:
    """Stands in for a random generator, and deals out numbers that were drawn beforehand."""

    def __init__(self, *draws):
        self.draws = iter(draws)

    def uniform(self, low, high, size):
        return low + (high - low) * next(self.draws).reshape(size)


def steps_between(positions, size=200):
    return (np.diff(positions, axis=0) + size / 2) % size - size / 2


@pytest.fixture(scope="module")
def evolved():
    return model.evolve(seed=0, generations=25)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("condition", "options", "steps"),
    [
        (1, {}, 1000),
        # A predator that overshoots its target and turns back amplifies rounding errors.
        (2, {}, 60),
        (2, {"retarget": True}, 60),
        (2, {"wrap_distances": False}, 60),
        (2, {"respawn": True}, 400),
        (3, {}, 200),
        (3, {"respawn": True, "wrap_distances": False}, 400),
        *[(4, {"reading": reading}, 150) for reading in model.READINGS],
    ],
)
def test_a_trial_matches_the_reference(condition, options, steps, seed):
    genes = np.random.default_rng(100 + seed).random(29) if condition == 4 else None
    trial = model.simulate(condition, steps, seed, controller=genes, **options)
    choices = NETWORKS[options["reading"]] if condition == 4 else options
    world = World(np.random.default_rng(seed), condition, genes, **choices)
    for positions, batteries in zip(trial.positions, trial.batteries, strict=True):
        world.step()
        assert np.abs(positions - world.positions).max() < 1e-5
        assert list(batteries) == list(world.batteries)


def test_a_turn_limit_clips_the_references_turn():
    class Limited(World):
        def predator_turn(self):
            return np.clip(super().predator_turn(), -1, 1)

    world = Limited(np.random.default_rng(0), 3)
    for positions in model.simulate(3, 200, turn_limit=1).positions:
        world.step()
        assert np.abs(positions - world.positions).max() < 1e-5


@pytest.mark.parametrize("condition", [1, 2, 3])
def test_pausing_for_ctrl_c_changes_nothing(condition, monkeypatch):
    def results():
        trial = model.simulate(condition, 500, respawn=True)
        return trial.positions.tolist(), model.fitness(condition, 3)

    whole = results()
    monkeypatch.setattr(simulation, "_MOVES_PER_CALL", 70)
    assert results() == whole


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
def test_ctrl_c_stops_an_evaluation_that_would_take_hours():
    model.fitness(1, 1)  # Compile first.
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
        with pytest.raises(KeyboardInterrupt):
            model.fitness(1, lifetime=10**10)
    finally:
        signal.signal(signal.SIGVTALRM, previous)


def test_the_papers_fitness_written_by_hand_gives_the_same_evolution():
    def papers_fitness(trial):
        alive = np.cumprod(trial.batteries.min(axis=1) > 0)
        return alive @ trial.batteries.sum(axis=1) / 600_000

    own, built_in = (
        model.evolve(generations=4, fitness_function=f) for f in (papers_fitness, None)
    )
    np.testing.assert_array_equal(own.fitness, built_in.fitness)
    np.testing.assert_array_equal(own.champions, built_in.champions)


def test_the_manuals_own_fitness_example_raises_autonomy():
    page = (Path(__file__).parents[1] / "docs" / "models" / "predator-prey.md").read_text("utf-8")
    example = re.search(r"## Your own fitness function.*?```python\n(.*?)```", page, re.S)[1]
    names = {"__name__": "__main__"}
    exec(example, names)
    table = names["table"]
    assert len(table) == 4
    assert (table["autonomy"] > 5).all()
    assert (table["hunting"] < model.fitness(3) / 2).all()
    best = model.evolve(1, generations=10, evaluations=2, fitness_function=names["autonomy"]).best
    x, y = steps_between(model.simulate(4, 1000, controller=best).positions[:, 0]).T
    turns = np.diff(np.unwrap(np.arctan2(y, x)))
    assert abs(turns.mean()) > 10 * turns.std()  # It circles.


def test_worlds_stepped_together_score_as_each_does_alone():
    # Enough worlds to fill the widest vector loop and leave a remainder.
    count, lifetime = 37, 400
    genotypes = np.random.default_rng(1).random((count, 29))
    scores = simulation.evaluate(
        4, genotypes, "one-sided", model.Constants(), lifetime, np.random.default_rng(2)
    )
    rng = np.random.default_rng(2)
    starts, draws = rng.random((3, 7, count)), rng.random((lifetime, 6, count))
    expected, survivors = np.zeros(count), 0
    for n in range(count):
        world = World(Replay(starts[:2, :, n], starts[2, :, n], *draws[..., n]), 4, genotypes[n])
        for _ in range(lifetime):
            world.step()
            if 0 in world.batteries:
                break
            expected[n] += sum(world.batteries) / (600 * lifetime)
        else:
            survivors += 1
    assert 0 < survivors < count
    np.testing.assert_allclose(scores, expected)


@given(angle=st.floats(-math.pi, math.pi), radius=st.floats(1e-9, 1e9), x=st.floats(-100, 100))
def test_elementary_functions_match_the_standard_library(angle, radius, x):
    cos, sin = math.cos(angle), math.sin(angle)
    assert elementary.cos_sin(angle) == pytest.approx((cos, sin), abs=1e-13)
    assert elementary.atan2(radius * sin, radius * cos) == pytest.approx(angle, abs=1e-13)
    assert elementary.logistic(x) == pytest.approx(1 / (1 + math.exp(-x)), abs=1e-13)


def test_a_target_at_the_predators_own_place_has_a_direction():
    assert elementary.atan2(0.0, 0.0) == 0


@settings(max_examples=30)
@given(
    condition=st.integers(1, 3),
    seed=st.integers(0, 2**64),
    size=st.floats(30, 1000),
    speeds=st.tuples(st.floats(0, 10), st.floats(0, 10)),
    prey=st.integers(1, 5),
)
def test_agents_keep_their_speeds_and_stay_in_the_world(condition, seed, size, speeds, prey):
    constants = {"predator_speed": speeds[0], "prey_speed": speeds[1], "prey_per_colour": prey}
    trial = model.simulate(condition, 300, seed, size=size, battery=20, **constants)
    assert trial.positions.shape == (300, len(trial.agents), 2)
    assert 0 <= trial.positions.min() <= trial.positions.max() < size
    assert 0 <= trial.batteries.min() <= trial.batteries.max() <= 20
    moved = np.linalg.norm(steps_between(trial.positions, size), axis=2)
    assert np.abs(moved - np.repeat(speeds, [1, 2 * prey])).max() < 1e-9


@pytest.mark.parametrize("name", model.Constants._fields)
def test_every_constant_changes_a_trial(name, evolved):
    default = getattr(model.Constants(), name)
    value = not default if isinstance(default, bool) else type(default)(default / 4 + 0.4)
    condition = {"predator_turn": 1, "retarget": 2, "turn_limit": 3}.get(name, 4)
    genes = evolved.best.genes if condition == 4 else None
    before = model.simulate(condition, 2000, controller=genes)
    genes = genes[:11] if name == "hidden_neurons" else genes
    after = model.simulate(condition, 2000, controller=genes, **{name: value})
    assert not np.array_equal(before.positions[:, 0], after.positions[:, 0])


def test_the_fitness_of_a_predator_that_never_eats_or_always_does():
    assert model.fitness(1, reach=0) == pytest.approx(2 * sum(range(300)) / 600_000)
    assert model.fitness(1, reach=200) == 1


def test_evolution_finds_a_better_controller(evolved):
    assert evolved.fitness.shape == (25, 30)
    assert (np.diff(evolved.fitness, axis=1) <= 0).all()
    first, last = (model.fitness(controller=evolved.champion(n)) for n in (0, 24))
    assert last > max(first, model.fitness(1)) + 0.1


def test_without_mutation_no_new_genotype_appears():
    run = model.evolve(seed=5, generations=8, population=4, mutation_rate=0)
    founders = np.random.default_rng(5).random((4, 29)).tolist()
    assert all(genes in founders for genes in run.champions.tolist())


def test_the_elite_passes_on_unchanged():
    options = {"generations": 3, "population": 1, "mutation_rate": 1}
    kept, lost = model.evolve(elites=1, **options), model.evolve(elites=0, **options)
    assert (kept.champions == kept.champions[0]).all()
    assert len(set(kept.fitness[:, 0])) == 3  # it is evaluated afresh
    assert (lost.champions[1] != lost.champions[0]).all()


def test_selection_is_linear_in_rank():
    counts = np.bincount(evolution.select(4, 100_000, np.random.default_rng(0)))
    np.testing.assert_allclose(counts / 100_000, [0.4, 0.3, 0.2, 0.1], atol=0.005)


@pytest.mark.parametrize("gene", [0.0, 0.5, 1.0])
def test_mutation_has_its_rate_and_reflects_at_the_bounds(gene):
    genes = evolution.mutate(np.full(200_000, gene), 0.09, 0.2, np.random.default_rng(0))
    moves = np.abs(genes - gene)[genes != gene]
    assert 0 <= genes.min() <= genes.max() <= 1
    assert (len(moves) / len(genes), moves.mean()) == pytest.approx((0.09, 0.1), rel=0.03)


def test_a_seed_fixes_evolution_and_a_longer_run_extends_it(evolved):
    np.testing.assert_array_equal(model.evolve(0, generations=3).champions, evolved.champions[:3])
    assert not np.array_equal(model.evolve(1, generations=3).fitness, evolved.fitness[:3])


def test_a_controller_keeps_the_reading_and_constants_it_evolved_under():
    options = {"reading": "literal", "hidden_neurons": 2, "size": 100}
    best = model.evolve(generations=2, **options).best
    carried = model.simulate(steps=50, controller=best).positions
    stated = model.simulate(steps=50, controller=list(best.genes), **options).positions
    np.testing.assert_array_equal(carried, stated)
    assert model.simulate(steps=50, controller=best, size=300).constants.size == 300


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (model.simulate, {"condition": 5}, "condition must be one of 1, 2, 3, 4"),
        (model.simulate, {"condition": 4}, "needs a controller"),
        (model.simulate, {"condition": 2, "controller": [0.5] * 29}, "Only condition 4"),
        (model.simulate, {"controller": [0.5] * 28}, "29 genes"),
        (model.simulate, {"controller": [math.nan] * 29}, "from 0 to 1"),
        (model.simulate, {"controller": "best"}, r"an evolution's \.best"),
        (model.simulate, {"condition": 1, "steps": 0}, "steps must be"),
        (model.simulate, {"condition": 1, "steps": 10**12}, "steps must be"),
        (model.simulate, {"condition": 1, "seed": 0.5}, "seed must be"),
        (model.simulate, {"condition": 1, "reading": "onesided"}, "'relay', 'literal'"),
        (model.simulate, {"condition": 1, "speed": 3}, "Unknown constant 'speed'.*prey_speed"),
        (model.simulate, {"condition": 1, "size": 0}, "size must be above 0"),
        (model.simulate, {"condition": 1, "size": 2}, "no greater than size"),
        (model.simulate, {"condition": 1, "prey_turn": 22.5}, "prey_turn must be"),
        (model.simulate, {"condition": 1, "reach": math.inf}, "reach must be a finite number"),
        (model.simulate, {"condition": 1, "respawn": "no"}, "respawn must be one of"),
        (model.simulate, {"condition": 1, "diameter": 1}, "largest turn"),
        (model.fitness, {"condition": 1, "lifetime": 0}, "lifetime must be"),
        (model.evolve, {"fitness_function": "autonomy"}, "must be a function of a trial"),
        (model.evolve, {"fitness_function": lambda trial: None}, "returns must be a finite number"),
        (model.evolve, {"fitness_function": lambda trial: math.nan}, "not nan"),
        (model.evolve, {"fitness_function": lambda trial: trial.batteries}, "not 2,000"),
        (model.evolve, {"fitness_function": len, "lifetime": 10**7}, "lifetime must be"),
        (model.evolve, {"generations": 0}, "generations must be"),
        (model.evolve, {"elites": 31}, "elites must be a whole number from 0 to 30"),
        (model.evolve, {"mutation_rate": 9}, "mutation_rate must be"),
    ],
)
def test_bad_arguments_are_named(function, arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        function(**arguments)
