"""One step of a flock, as a rule of your own sees it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gemergence.arrays import Floats
from gemergence.errors import DataError


@dataclass(eq=False)
class Step:
    """What `simulate` hands to your `rule`, after the boids have steered and before they move.

    Change `new_headings` and `new_speeds` to change what the boids do.

    Attributes
    ----------
    time : int
        The row of the run that is being made, counting from 1.
    positions : ndarray of shape (boid, xy)
        Where the boids are. Read only.
    headings, speeds : ndarray of shape (boid,)
        Their headings and speeds before this step. Read only.
    new_headings, new_speeds : ndarray of shape (boid,)
        The headings and speeds that the paper's rule has given them, noise included.
    size : float
        The side of the torus.
    rng : numpy.random.Generator
        Random numbers for your rule, fixed by the run's seed.
    memory : dict
        Yours to fill. It starts empty, lasts for the whole run, and ends as `Flock.memory`.

    Examples
    --------
    >>> from gemergence.models import boids
    >>> def homing(step):
    ...     step.new_headings += 0.2 * step.bearings_to((100, 100))
    >>> boids.simulate((0.1, 0.3, 0.3, 0.3), steps=100, rule=homing)
    Flock(10 boids, 100 steps, on a torus of side 200)
    """

    time: int
    positions: Floats
    headings: Floats
    speeds: Floats
    new_headings: Floats
    new_speeds: Floats
    size: float
    rng: np.random.Generator
    memory: dict[str, object]

    def __setattr__(self, name: str, value: object) -> None:
        # Once the last field is set, any other assignment would silently do nothing.
        if hasattr(self, "memory") and name not in ("new_headings", "new_speeds"):
            raise AttributeError(f"A rule can set new_headings or new_speeds, but not {name}.")
        super().__setattr__(name, value)

    def offsets_to(self, place: ArrayLike) -> Floats:
        """The shortest (boid, xy) way from each boid to `place`: one (x, y), or one for each."""
        return _wrap(np.asarray(place) - self.positions, self.size)

    def distances_to(self, place: ArrayLike) -> Floats:
        """The length of each boid's shortest way to `place`."""
        return np.linalg.norm(self.offsets_to(place), axis=1)

    def bearings_to(self, place: ArrayLike) -> Floats:
        """The turn, from −π to π, that would point each boid at `place`."""
        return self._turns_along(self.offsets_to(place))

    def bearings_from(self, place: ArrayLike) -> Floats:
        """The turn, from −π to π, that would point each boid straight away from `place`."""
        return self._turns_along(-self.offsets_to(place))

    def _turns_along(self, offsets: Floats) -> Floats:
        return _wrap(np.arctan2(offsets[:, 1], offsets[:, 0]) - self.headings, 2 * np.pi)


Rule = Callable[[Step], None]


def apply(rule: Rule, step: Step) -> tuple[Floats, Floats]:
    """Call `rule`, and return the headings and speeds that it leaves, if they can be flown."""
    if rule(step) is not None:  # type: ignore[func-returns-value]
        raise DataError(
            "The rule returned a value, which would be ignored. "
            "Have it change step.new_headings or step.new_speeds, and return nothing."
        )
    for name in ("new_headings", "new_speeds"):
        values = getattr(step, name)
        if np.shape(values) not in ((), step.headings.shape) or not np.isfinite(values).all():
            raise DataError(
                f"At step {step.time} the rule set {name} to {values!r}. "
                f"It must be a finite number for each of the {len(step.headings)} boids."
            )
    return step.new_headings, step.new_speeds


def _wrap(offsets: Floats, period: float) -> Floats:
    return offsets - period * np.rint(offsets / period)
