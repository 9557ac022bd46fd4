"""One filter for all variables, which makes their mean spectrum flat.

G-causality is unchanged when every variable passes through the same invertible filter (Barnett and
Seth 2011). But a filter, a cycle or a slow curve gives a series a longer memory than a short model
can hold, and what the model leaves out passes for a link. Flattening takes that memory away.
"""

from dataclasses import replace

import numpy as np

from gemergence.arrays import Flags, Floats
from gemergence.series.recording import Recording, ranges
from gemergence.var.kernels.burg import reflections

LONGEST_FILTER = 400
_MOST_SAMPLES = 300_000  # The filter is fitted to no more than about this many values.
_TYPICAL = 97  # This percentile of the power stands for the signal. The peak may be only a hum.
_EMPTY = 1e-4  # Only a filter takes a whole band below this share of that power.
_WEAK = 1e-2  # Below this share, too little signal is left to measure.
_GRID = 1024


def flattening_filter(recording: Recording) -> Floats:
    """The filter's weights, from lag 0. AIC chooses its length, up to a quarter of a stretch."""
    longest = int(min(LONGEST_FILTER, recording.typical_length() / 4))
    budget = max(_MOST_SAMPLES // recording.n_variables, 8 * longest)
    lengths = np.clip(
        budget - (recording.lengths.cumsum() - recording.lengths), 0, recording.lengths
    )
    series = recording.values[:, ranges(recording.starts, lengths)]
    series /= np.maximum(series.std(axis=1, keepdims=True), 1e-300)
    lengths = np.tile(lengths[lengths > 0], len(series))
    stages = reflections(series.ravel(), lengths.cumsum() - lengths, lengths, longest)
    aic = series.size * np.log1p(-(stages**2)).cumsum() + 2 * np.arange(1, longest + 1)
    weights = np.ones(1)
    for stage in stages[: np.r_[0, aic].argmin()]:
        weights = np.r_[weights, 0] + stage * np.r_[0, weights[::-1]]
    return weights


def flattened(recording: Recording, weights: Floats, degree: int = 1) -> Recording:
    """The recording after the filter, less the first rows of each stretch, which it uses up.

    Powers are taken before the filter, so that a link through a power stays one.
    """
    if degree > 1:
        powers = np.vstack([recording.values**power for power in range(2, degree + 1)])
        recording = replace(recording, powers=powers)
    size = recording.values.shape[1]
    filtered = recording.mapped(lambda x: np.array([np.convolve(row, weights)[:size] for row in x]))
    return filtered.keeping(recording.is_present(len(weights) - 1))


def _signal_levels(weights: Floats) -> Floats:
    """The power at evenly spaced frequencies over the typical power, given the flattening filter.

    The spectrum of a wandering series falls steeply, but that of its steps is flat. So each level
    is the higher of those two spectra's.
    """
    grid = np.linspace(0, 0.5, _GRID + 1)
    power = 1 / np.maximum(abs(np.fft.rfft(weights, 2 * _GRID)) ** 2, 1e-300)
    spectra = np.array([power, power * np.sin(np.pi * grid) ** 2])
    return np.asarray(
        (spectra / np.percentile(spectra, _TYPICAL, axis=1, keepdims=True)).max(axis=0)
    )


def has_hole(weights: Floats) -> bool:
    """Whether some frequency has almost no signal, given the flattening filter."""
    return bool(_signal_levels(weights).min() < _WEAK)


def stop_band(weights: Floats) -> Flags:
    """Which of some evenly spaced frequencies a filter has emptied, if it has emptied a band."""
    levels = _signal_levels(weights)
    return np.asarray(((levels < _EMPTY).mean() > 0.02) & (levels < _WEAK))
