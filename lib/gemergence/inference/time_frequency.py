"""Spectral G-causality through time."""

from numpy.typing import ArrayLike

from gemergence.arguments import number
from gemergence.inference.scans import windows
from gemergence.measures.shared_text import documented
from gemergence.measures.spectral_causality import spectral
from gemergence.results.spectrogram import Spectrogram
from gemergence.results.spectrum import checked_frequencies, frequency_unit
from gemergence.series.table import Data, as_table


@documented
def spectrogram(
    data: Data,
    frequencies: ArrayLike | None = None,
    *,
    size: int,
    step: int | None = None,
    sampling_rate: float | None = None,
    start: float = 0.0,
    **options: object,
) -> Spectrogram:
    """Spectral G-causality in windows that slide through time, as a time–frequency picture.

    With trials, a window takes the same times from each, so it can be short. All windows have one
    order, and so are measured as given: first remove any response that the trials share.

    Parameters
    ----------
    $data
    frequencies : array_like, optional
        Any from 0 to half the sampling rate. By default there are 129, evenly spaced.
    size : int
        The samples in a window.
    step : int, optional
        The samples from one window to the next. By default it is half of `size`.
    $sampling_rate
    start : float
        The time of the first sample, such as -0.2 if a trial begins 0.2 s before its event.
    **options
        Passed to `spectral`, such as ``groups=``, ``order=``, or ``source=`` and ``target=``.

    Returns
    -------
    Spectrogram
        Its `plot` draws one link, and its `link` gives that link's numbers.

    $raises

    References
    ----------
    Ding, M., Bressler, S. L., Yang, W. and Liang, H. (2000). Short-window spectral analysis of
    cortical event-related potentials by adaptive multivariate autoregressive modeling. *Biological
    Cybernetics*, 83, 35–45.

    Examples
    --------
    $imports
    >>> result = ge.spectrogram(data, size=2000, sampling_rate=100, source="X1", target="X2")
    >>> result.link().shape
    (129, 9)
    """
    table, start = as_table(data), number("start", start)
    rate = (table.sampling_rate or 1.0) if sampling_rate is None else sampling_rate
    frequencies = checked_frequencies(frequencies, rate, links=1)
    options = {"test": None, "frequencies": frequencies, "sampling_rate": rate} | options
    found = windows(table, spectral, size=size, step=step, **options)
    found.insert(0, "time", start + found["middle"] / rate)
    is_in_hertz = rate == table.sampling_rate
    time = "s" if is_in_hertz else "samples" if rate == 1 else "samples ÷ sampling rate"
    return Spectrogram(table=found, units=(time, frequency_unit(rate, is_in_hertz)))
