"""A simulated EEG study whose answer is planted.

Four regions of two channels each form a chain: back → middle → front → side. The back rings at
10 Hz and the front at 22 Hz. Patients differ from controls in one thing only, which is the weight
of the link from the back to the middle. They also have fewer trials, as patients often do.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gemergence.arrays import Floats
from gemergence.autoregression import Autoregression

RATE = 125  # Samples per second.
SAMPLES = 250  # In a trial.
REGIONS = {name: [f"{name} 1", f"{name} 2"] for name in ("back", "middle", "front", "side")}
CHANNELS = [channel for channels in REGIONS.values() for channel in channels]
WEIGHTS = {"patients": 0.08, "controls": 0.05}  # Of the planted link, on average.
TRIALS = {"patients": (4, 8), "controls": (15, 25)}  # The fewest and the most.

_WEIGHT_DEVIATION = 0.01  # Between the people of one group.
_SETTLING = 100  # This many samples are thrown away before a trial begins.


def coefficients(weight: float) -> Floats:
    """The [lag, target, source] weights of the channels, with this one on the planted link."""
    regions = np.zeros((2, 4, 4))
    regions[0, 1, 1] = regions[0, 3, 3] = 0.5
    for region, hertz in ((0, 10), (2, 22)):
        regions[:, region, region] = 1.8 * np.cos(2 * np.pi * hertz / RATE), -0.81
    regions[0, 1, 0], regions[0, 2, 1], regions[0, 3, 2] = weight, 0.15, 0.08
    # Each channel acts on its like in the next region, and a little on its neighbour.
    channels = np.kron(regions, np.eye(2))
    channels[0] += np.kron(np.eye(4), [[0, 0.04], [-0.04, 0]])
    return np.asarray(channels)


def model(weight: float) -> Autoregression:
    """One person's brain, whose measures can be computed exactly."""
    return Autoregression(coefficients(weight), names=CHANNELS)


def people(group: str, count: int, seed: int) -> list[pd.DataFrame]:
    """The trials of `count` "patients" or "controls", as a table for each person."""
    rng = np.random.default_rng([seed, list(WEIGHTS).index(group)])
    weights = rng.normal(WEIGHTS[group], _WEIGHT_DEVIATION, count)
    trials = rng.integers(*TRIALS[group], size=count, endpoint=True)
    return [recording(*person, rng) for person in zip(weights, trials, strict=True)]


def recording(weight: ArrayLike, trials: int, seed: int | np.random.Generator) -> pd.DataFrame:
    """One person's trials. The planted link has one `weight`, or one for each sample of a trial."""
    weights = np.pad(np.broadcast_to(weight, SAMPLES), (_SETTLING, 0), "edge")
    fixed, planted = coefficients(0), coefficients(1) - coefficients(0)
    series = np.random.default_rng(seed).standard_normal((len(weights), trials, len(CHANNELS)))
    for time in range(2, len(weights)):
        first, second = fixed + weights[time] * planted
        series[time] += series[time - 1] @ first.T + series[time - 2] @ second.T
    index = pd.MultiIndex.from_product([range(trials), range(SAMPLES)], names=["trial", "sample"])
    return pd.DataFrame(np.concatenate(series[_SETTLING:].swapaxes(0, 1)), index, CHANNELS)


def true_differences(bands: dict[str, tuple[float, float]]) -> pd.Series:
    """The planted link's exact value in each band: the typical patient's less the control's."""
    link = {"source": REGIONS["back"], "target": REGIONS["middle"]}
    patient, control = (model(w).spectral(sampling_rate=RATE, **link) for w in WEIGHTS.values())
    return pd.Series(
        {name: patient.band(*own).value - control.band(*own).value for name, own in bands.items()}
    )
