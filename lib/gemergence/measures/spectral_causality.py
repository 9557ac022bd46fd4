"""Spectral G-causality: how a link's strength is spread over frequencies."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from gemergence.measures.protocol import Traits, declared
from gemergence.measures.shared_text import documented
from gemergence.measures.systems import System, between_variables
from gemergence.results.result import Result
from gemergence.results.spectrum import Roots, Spectrum, checked_frequencies
from gemergence.series.inputs import as_recording
from gemergence.series.table import Data
from gemergence.series.variables import Angles, Ends, Group, Names
from gemergence.var.estimate import Estimate
from gemergence.var.questions import by_size
from gemergence.var.routes import Method
from gemergence.var.state_space import Process


@declared(Traits())
@documented
def spectral(
    data: Data,
    frequencies: ArrayLike | None = None,
    *,
    sampling_rate: float = 1.0,
    source: Names = None,
    target: Names = None,
    order: int | str = "auto",
    test: str | None = "robust",
    check: bool = True,
    covariates: Names = None,
    angles: Angles = None,
) -> Spectrum:
    """G-causality at each frequency, given the past of every other variable.

    Predict the target without the source. Part of the error is then the target's own noise, passed
    through a filter G, and the rest is what the source would have explained::

        value at a frequency = ln(power of the whole error / power of that own part)

    G is a ratio of polynomials, whose roots are called its zeros and poles. With F the value over
    all frequencies and z = exp(iω), the value at the frequency ω is therefore::

        F + 2 Σ ln|z − pole| − 2 Σ ln|z − zero|

    Its mean over frequency is F, unless a note on the result says otherwise.

    Parameters
    ----------
    $data
    frequencies : array_like, optional
        Any from 0 to half the sampling rate, up to 20 million values for all links together. By
        default there are 129, evenly spaced.
    $sampling_rate
    $link
    $order
    $test
    $check
    $covariates
    $angles

    Returns
    -------
    Spectrum
        Its `value` is [frequency, target, source], and its `band` gives the mean over a band.

    $raises

    References
    ----------
    Geweke, J. F. (1984). Measures of conditional linear dependence and feedback between time
    series. *Journal of the American Statistical Association*, 79, 907–915.

    $state_space

    Examples
    --------
    $imports
    >>> spectrum = ge.spectral(data, frequencies=[5, 10, 20], sampling_rate=100)
    >>> spectrum.value[:, 1, 0].round(1).tolist()  # X1 drives X2 alike at every frequency.
    [0.7, 0.7, 0.7]
    """
    recording = as_recording(data, covariates, angles)
    ends = recording.variables.optional_link(source, target)
    method = Method(has_autonomy=False)
    estimate = Estimate(recording, order, 1, test, check, "state-space", method=method)
    spectrum = spectrum_of(estimate, estimate.links.process, ends, frequencies, sampling_rate)
    return replace(spectrum, is_empty=estimate.stop_band())


@declared(Traits(has_test=False))
@documented
def band_causality(
    data: Data,
    low: float,
    high: float,
    *,
    sampling_rate: float = 1.0,
    source: Names = None,
    target: Names = None,
    order: int | str = "auto",
    check: bool = True,
    covariates: Names = None,
    angles: Angles = None,
) -> Result:
    """The mean of spectral G-causality over a band of frequencies.

    This is ``spectral(...).band(low, high)`` as one measure, so that `interval`, `agent_null` and
    `windows` can use it.

    Parameters
    ----------
    $data
    low, high : float
        The edges of the band.
    $sampling_rate
    $link
    $order
    $check
    $covariates
    $angles

    Returns
    -------
    Result
        One link's mean, or a matrix with NaN on its diagonal. It has no test.

    $raises

    References
    ----------
    $state_space

    Examples
    --------
    $imports
    >>> round(ge.band_causality(data, 8, 13, sampling_rate=100, source="X1", target="X2").value, 1)
    0.7
    """
    spectrum = spectral(
        data,
        sampling_rate=sampling_rate,
        source=source,
        target=target,
        order=order,
        test=None,
        check=check,
        covariates=covariates,
        angles=angles,
    )
    return spectrum.band(low, high)


def spectrum_of(
    system: System,
    process: Process,
    ends: Ends | None,
    frequencies: ArrayLike | None,
    sampling_rate: float,
) -> Spectrum:
    """The spectrum of one link, or of every pair, in the `process` that `system` describes."""
    each = system.variables.each()
    frequencies = checked_frequencies(frequencies, sampling_rate, 1 if ends else len(each) ** 2)
    if ends:
        poles, zeros = (roots[:, 0] for roots in _roots(process, ends[0], [ends[1]]))
    else:
        # A smaller source has fewer roots. The spare ones stay at 0, where they cancel.
        most = len(process.coefficients) * max(map(len, each))
        poles, zeros = np.zeros((2, most, len(each), len(each)), dtype=complex)
        for column, source in enumerate(each):
            rows = [row for row in range(len(each)) if row != column]
            own_poles, own_zeros = _roots(process, source, [each[row] for row in rows])
            poles[: len(own_poles), rows, column] = own_poles
            zeros[: len(own_zeros), rows, column] = own_zeros
    whole = between_variables(system, ends, "G-causality")
    return Spectrum(
        frequencies=frequencies,
        sampling_rate=float(sampling_rate),
        time_domain=whole,
        poles=poles,
        zeros=zeros,
        order=whole.order,
        n_obs=whole.n_obs,
        test=whole.test,
        diagnostics=whole.diagnostics,
    )


def _roots(process: Process, source: Group, targets: list[Group]) -> tuple[Roots, Roots]:
    """The poles and zeros of G for each of the `targets`, as [root, target].

    With A the transition of the filter's error, W the target's weights on that error, and B what
    the target's own noise takes from it, G(z) = I − W (z − A)⁻¹ B.
    """
    kalman = process.without(source)
    gain = kalman.gain()
    closed_loop = kalman.transition - gain @ kalman.observation
    poles = np.linalg.eigvals(closed_loop)
    zeros = np.empty((len(poles), len(targets)), dtype=complex)
    for positions in by_size(targets):
        alike = np.array([targets[position] for position in positions])
        own_noise = kalman.noise_root[process.others(source).searchsorted(alike)]
        feedback = gain @ np.linalg.pinv(own_noise) @ kalman.weights[alike]
        zeros[:, positions] = np.linalg.eigvals(closed_loop + feedback).T
    return np.broadcast_to(poles[:, None], zeros.shape).astype(complex), zeros
