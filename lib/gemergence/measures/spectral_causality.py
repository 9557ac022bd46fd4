"""Spectral G-causality: how a link's strength is spread over frequencies."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gemergence.arguments import is_whole
from gemergence.arrays import Flags
from gemergence.errors import DataError
from gemergence.measures import networks
from gemergence.measures.protocol import Traits, declared
from gemergence.measures.shared_text import documented
from gemergence.measures.systems import System, between_variables
from gemergence.results.fitted import Settings
from gemergence.results.result import Result
from gemergence.results.spectrum import Spectrum, checked_frequencies
from gemergence.series.inputs import as_recording
from gemergence.series.recording import Recording
from gemergence.series.table import Data
from gemergence.series.variables import Angles, Ends, Names
from gemergence.var.estimate import Estimate
from gemergence.var.networks import Groups, Network
from gemergence.var.pairs import stacked_curves
from gemergence.var.questions import Answer, Question
from gemergence.var.routes import Method
from gemergence.var.spectra import Curves, curves_of, sizes_of
from gemergence.var.state_space import Process


class _Found(NamedTuple):
    """What a fit gives, or several fits together."""

    curves: list[Curves]
    tests: Answer | None
    settings: Settings
    is_empty: Flags | None  # As in `Spectrum`.


@declared(Traits())
@documented
def spectral(
    data: Data,
    frequencies: ArrayLike | None = None,
    *,
    sampling_rate: float | None = None,
    source: Names = None,
    target: Names = None,
    order: int | str = "auto",
    test: str | None = "robust",
    check: bool = True,
    covariates: Names = None,
    angles: Angles = None,
    groups: Groups = None,
    conditional: bool = True,
) -> Spectrum:
    """G-causality at each frequency, given the past of every other variable.

    Predict the target without the source. Part of the error is then the target's own noise, passed
    through a filter G, and the rest is what the source would have explained::

        value at a frequency = ln(power of the whole error / power of that own part)

    G is a ratio of polynomials, whose roots are called its zeros and poles. With F the value over
    all frequencies and z = exp(iω), the value at the frequency ω is therefore::

        F + 2 Σ ln|z − pole| − 2 Σ ln|z − zero|

    Its mean over frequency is F, unless a note on the result says otherwise. With `groups`, the
    `source` and `target` of one link are the names of groups.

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
    $groups
    $conditional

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
    network = Network(recording, groups, conditional, source, target)
    network.variables.optional_link(None, None)  # This refuses a single variable.
    rate = (recording.sampling_rate or 1.0) if sampling_rate is None else sampling_rate
    frequencies = checked_frequencies(
        frequencies, rate, 1 if network.link else len(network.names) ** 2
    )
    found = None
    if is_whole(order) and test is None and not (check or conditional or groups or network.link):
        found = _all_pairs_at_once(network, int(order))
    found = found or _part_by_part(network, order, test, check)
    value, floor = sizes_of(found.curves, len(network.names))
    answer = Answer(value, floor, *(found.tests or ())[2:])
    whole = networks.result_of(network, answer, found.settings, "G-causality")
    spectrum = Spectrum.of(whole, found.curves, frequencies, rate)
    return replace(spectrum, is_empty=found.is_empty, is_in_hertz=rate == recording.sampling_rate)


@declared(Traits())
@documented
def band_causality(
    data: Data,
    low: float,
    high: float,
    *,
    sampling_rate: float | None = None,
    source: Names = None,
    target: Names = None,
    order: int | str = "auto",
    test: str | None = "robust",
    check: bool = True,
    covariates: Names = None,
    angles: Angles = None,
    groups: Groups = None,
    conditional: bool = True,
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
    $test
    $check
    $covariates
    $angles
    $groups
    $conditional

    Returns
    -------
    Result
        One link's mean, or a matrix with NaN on its diagonal.

    $raises

    References
    ----------
    Gutknecht, A. J. and Barnett, L. (2023). Sampling distribution for single-regression Granger
    causality estimators. *Biometrika*, 110, 933–952.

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
        test=test,
        check=check,
        covariates=covariates,
        angles=angles,
        groups=groups,
        conditional=conditional,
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
    question = Question([ends[0]], [ends[1]]) if ends else Question(each, each)
    whole = between_variables(system, ends, "G-causality")
    return Spectrum.of(whole, list(curves_of(process, question)), frequencies, sampling_rate)


def _fit(
    order: int | str, test: str | None, check: bool, data: Recording, asked: Question
) -> _Found:
    estimate = Estimate(data, order, 1, test, check, method=Method(has_autonomy=False))
    route = estimate.links
    curves = list(curves_of(route.process, asked, route.testbed.fit if test else None))
    tests = estimate.answers(asked)[0] if test else None
    settings = estimate.settings()
    settings["estimator"] = "state-space"
    return _Found(curves, tests, settings, estimate.stop_band())


def _part_by_part(network: Network, order: int | str, test: str | None, check: bool) -> _Found:
    found = networks.for_each_part(network, partial(_fit, order, test, check))
    curves = [
        own._replace(
            rows=np.take(part.targets, own.rows), columns=np.take(part.sources, own.columns)
        )
        for part, fit in zip(network.parts, found, strict=True)
        for own in fit.curves
    ]
    tests = (
        networks.joint_answer(network, [fit.tests for fit in found if fit.tests]) if test else None
    )
    settings = networks.joint_settings(network, [fit.settings for fit in found])
    return _Found(curves, tests, settings, _empty_in_most([fit.is_empty for fit in found]))


def _empty_in_most(masks: Sequence[Flags | None]) -> Flags | None:
    """The frequencies that a filter has emptied in most of the fits."""
    filtered = [mask for mask in masks if mask is not None]
    return np.sum(filtered, axis=0) > len(masks) / 2 if filtered else None


def _all_pairs_at_once(network: Network, order: int) -> _Found | None:
    """The fast way to values alone. The first pair stands for all in showing a filter's traces."""
    part = network.parts[0]
    try:
        first = _fit(order, None, False, network.recording_of(part), part.question)
    except DataError:
        return None
    if not (stacked := stacked_curves(network.recording, order)):
        return None
    (curves, terms), settings = stacked, networks.joint_settings(network, [first.settings])
    assert settings["diagnostics"] is not None
    settings["diagnostics"] = replace(settings["diagnostics"], terms=terms)
    return _Found(curves, None, settings, first.is_empty)
