"""Telling from its spectrum that a series has been low-pass filtered."""

from functools import cache

import numpy as np

from gemergence.arrays import Floats, Ints
from gemergence.series.recording import Recording

_SEGMENTS = 16
_STOP_BAND = 1e-4  # Of the peak power.


def low_passed_variables(recording: Recording) -> Ints:
    """The variables with almost no power at the highest frequencies.

    Spectra are of first differences, so that a random walk's steep but harmless one is flat.
    """
    length = next((size for size in (64, 32, 16) if recording.n_rows(size) >= 4), 0)
    if not length:
        return np.empty(0, dtype=int)
    numbers = np.arange(_SEGMENTS) * (recording.n_rows(length) - 1) // (_SEGMENTS - 1)
    ends = recording.locate(length, numbers).position
    segments = recording.values.take(ends[:, None] + np.arange(-length, 1), axis=1)
    parts = segments.reshape(-1, length + 1) @ _spectrum_of_steps(length)
    parts = parts.reshape(len(segments), _SEGMENTS, -1).mT
    power = np.vecdot(parts, parts)
    power = power[:, ::2] + power[:, 1::2]
    top = length // 16 + 1
    highest = power[:, -top:].sum(axis=1) / top
    return np.flatnonzero(highest < _STOP_BAND * power[:, 2:].max(axis=1))


@cache
def _spectrum_of_steps(length: int) -> Floats:
    """The matrix that differences, tapers and transforms a segment, to cosine and sine parts."""
    return np.fft.rfft(np.diff(np.eye(length + 1)) * np.blackman(length)).view(float)
