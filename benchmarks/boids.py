"""The boids beside an untuned numba version, and beside Mesa's flocking example."""

import math
from functools import partial
from importlib.util import find_spec

from benchmarks.timing import UNTUNED, Row, best_time, best_times, yardstick_seconds
from gemergence.experiments.boids import CONDITIONS
from gemergence.models import boids

# Mesa's step costs the same throughout a run. Ours costs most at the start, while the boids are
# scattered and their centre is ill defined, so it is averaged over a run.
STEPS = 500


def rows() -> list[Row]:
    flock = Row(
        "A 5,000-step flock with its centre",
        best_time(lambda: boids.simulate(CONDITIONS["H"], steps=5000)),
        "untuned numba",
        UNTUNED["boids"] * yardstick_seconds(),
        target=3,
    )
    if not find_spec("mesa"):
        print("Mesa is not installed, so its rows are skipped: pip install '.[bench]'")
        return [flock]
    return [flock, _beside_mesa(10, target=100), _beside_mesa(1000, target=50)]


def _beside_mesa(count: int, target: float) -> Row:
    from mesa.examples.basic.boid_flockers.model import BoidFlockers

    size = boids.SIZE
    theirs = BoidFlockers(population_size=count, width=size, height=size, vision=size, seed=0)
    options = {"boids": count, "matching_range": math.inf, "avoidance_range": math.inf}
    ours = partial(boids.simulate, CONDITIONS["H"], STEPS + 1, **options)
    seconds, step = best_times(ours, theirs.step)
    return Row(
        f"One step of {count:,} boids, all in view",
        seconds / STEPS,
        "Mesa's flocking example",
        step,
        target,
    )
