"""Measuring every subject of a study in one way, so that their numbers can be compared."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
import pandas as pd

from gemergence.arguments import is_whole
from gemergence.errors import Advice, DataError, Remedy
from gemergence.inference.resampling import run_timed
from gemergence.measures.networks import Unrepeatable
from gemergence.measures.protocol import repeating, traits_of
from gemergence.results.diagnostics import holding_warnings, warn_caller
from gemergence.results.fitted import Fitted, Values, labelled_like, tidy_labels
from gemergence.results.notes import each_kind_once
from gemergence.results.printing import Printable
from gemergence.results.result import Result
from gemergence.results.spectrum import Spectrum
from gemergence.runtime import parallel
from gemergence.series.inputs import as_recording
from gemergence.series.table import Data
from gemergence.var.protection import Preparation
from gemergence.wording import listed

Bands: TypeAlias = Mapping[Hashable, tuple[float, float]] | Mapping[str, tuple[float, float]] | None
Outcome = TypeVar("Outcome")


class Subject(NamedTuple):
    """One recording of a study, with the words that name it in a message."""

    label: str
    data: Data


class Reading(NamedTuple):
    """One subject's numbers, each less its floor if it has one."""

    name: str  # Of what was measured.
    value: Values
    cells: pd.DataFrame  # What each number is: its band, source and target, as far as it has them.
    has_floor: bool = False


class Study(NamedTuple):
    """Every subject's reading, and what was found on the way."""

    readings: list[Reading]
    order: int | None  # None unless all have the same one.
    notes: list[str]


def measured(
    subjects: Sequence[Subject], count: int, measure: partial[Any], of: str, bands: Bands
) -> Study:
    """Measure the subjects, at one order if possible. The first `count` of them are one set."""
    traits, read = traits_of(measure), partial(_reading, of, bands)
    if traits and traits.has_test and "test" not in measure.keywords:
        measure = partial(measure, test=None)  # The subjects are tested, and not their links.
    if traits and traits.only_surrogates:
        measure = partial(measure, surrogates=0)
    results, readings = _for_each(subjects, [partial(measure, own.data) for own in subjects], read)
    fits = [result for result in results if isinstance(result, Fitted)]
    if len(fits) < len(results):
        return Study(readings, None, [])
    if (
        traits
        and traits.chooses_estimator
        and len(chosen := Counter(f.estimator for f in fits)) > 1
    ):
        [(commonest, _)] = chosen.most_common(1)
        study = measured(subjects, count, partial(measure, estimator=commonest), of, bands)
        note = f"The subjects suited different estimators, and all were given {commonest!r}."
        return study._replace(notes=[*study.notes, note])
    notes, orders = list(_on_the_fits(subjects, fits)), [_order_of_links(fit) for fit in fits]
    is_automatic = (
        traits and traits.history == "order" and not is_whole(measure.keywords.get("order"))
    )
    is_uneven = any(isinstance(_preparation(fit), Unrepeatable) for fit in fits)
    if is_uneven or not is_automatic:
        if not is_uneven and len(set(orders)) == 1:
            return Study(readings, orders[0], notes)
        note = Advice("Each fit has its own order. To give them one, use ", Remedy("order"), ".")
        return Study(readings, None, [*notes, note])

    # The higher median is taken, so that a set which needs more lags than the other gets them.
    order = math.ceil(max(np.median(orders[:count]), np.median(orders[count:])))
    calls = [
        partial(_at_order, measure, order, subject.data, fit)
        for subject, fit in zip(subjects, fits, strict=True)
    ]
    readings = list(map(_with_gaps_of, readings, _for_each(subjects, calls, read)[1]))
    if min(orders) < max(orders):
        span = f"{min(orders)} to {max(orders)}"
        notes.append(f"The subjects' own orders ran from {span}. All were fitted at {order}.")
    return Study(readings, order, notes)


def attempted(subject: Subject, call: Callable[[], Outcome]) -> Outcome:
    """Make a call about a subject, and name the subject if it is refused."""
    try:
        return call()
    except DataError as error:
        raise DataError(f"For {subject.label}: ", error.advice) from error


def _for_each(
    subjects: Sequence[Subject],
    calls: Sequence[Callable[[], object]],
    read: Callable[[object], Reading],
) -> tuple[list[object], list[Reading]]:
    """Each subject's result and reading. All refusals are named, and each warning given once."""
    first, *later = (partial(_outcome, call, read) for call in calls)
    # The first may have to load kernels, so its time says nothing of the others'.
    outcomes = [parallel.run_one(first), *run_timed(later, "subjects")]
    refused = [(s, o) for s, o in zip(subjects, outcomes, strict=True) if isinstance(o, DataError)]
    if len(refused) == len(subjects) and len({str(error) for _, error in refused}) == 1:
        raise DataError("For every subject: ", refused[0][1].advice)
    if refused:
        (subject, error), others = refused[0], [own.label for own, _ in refused[1:]]
        more = f"; and {len(others) - 8} more" if len(others) > 8 else ""
        also = f" Also refused: {'; '.join(others[:8])}{more}." if others else ""
        raise DataError(f"For {subject.label}: ", error.advice, also)
    results, readings, warnings = zip(*(o for o in outcomes if isinstance(o, tuple)), strict=True)
    for warning in _each_kind_once(subjects, warnings):
        warn_caller(warning)
    return list(results), list(readings)


def _outcome(
    call: Callable[[], object], read: Callable[[object], Reading]
) -> tuple[object, Reading, list[str]] | DataError:
    with holding_warnings() as held:
        try:
            result = call()
            return result, read(result), held
        except DataError as error:
            return error


def _on_the_fits(subjects: Sequence[Subject], fits: Sequence[Fitted]) -> Iterator[str]:
    warnings = [fit.diagnostics.warnings if fit.diagnostics else () for fit in fits]
    yield from (Advice("Warning: ", warning) for warning in _each_kind_once(subjects, warnings))
    if prepared := sum(bool(own and own.changes_rows) for own in map(_preparation, fits)):
        yield (
            f"In {prepared} of the recordings, links were protected from a filter, a cycle, "
            "shocks, copied trials or a shared response. Each one's own result says how."
        )


def _each_kind_once(subjects: Sequence[Subject], notes: Sequence[Sequence[str]]) -> list[str]:
    return list(each_kind_once(notes, lambda number: subjects[number].label, "recordings"))


def _preparation(fit: Fitted) -> Preparation | None:
    return fit.diagnostics.preparation if fit.diagnostics else None


def _order_of_links(fit: Fitted) -> int:
    preparation = _preparation(fit)
    return preparation.lags[0] if preparation and preparation.lags else fit.order


def _at_order(measure: partial[Fitted], order: int, data: Data, own: Fitted) -> Fitted:
    """Measure again at a given order. Series that had to be prepared are prepared as before."""
    preparation = _preparation(own)
    if preparation and preparation.changes_rows and own.diagnostics:
        if preparation.lags:
            tested, fitted, terms = preparation.lags
            preparation = replace(preparation, lags=(order, order + fitted - tested, terms))
        recording = as_recording(data, *map(measure.keywords.get, ("covariates", "angles")))
        recording = preparation.cleaned(recording)
        links = preparation.link_series(recording, own.degree)
        data = replace(recording, terms=own.diagnostics.terms, links=links)
    elif own.order == order:
        return own
    with holding_warnings():  # They have been given already.
        return repeating(measure, replace(own, order=order))(data)


def _with_gaps_of(earlier: Reading, later: Reading) -> Reading:
    """The later reading, but NaN where the earlier is, as at frequencies that a filter emptied."""
    numbers = np.where(np.isnan(earlier.value), np.nan, later.value)
    return later._replace(value=labelled_like(later.value, numbers))


def _reading(of: str, bands: Bands, result: object) -> Reading:
    if bands is not None:
        return _in_bands(result, bands)
    if not isinstance(result, Fitted):
        if isinstance(result, Printable):  # A test, such as `group_emergence` gives.
            result, name = getattr(result, of, None), getattr(result, "measure", "the measure")
            return _plain_numbers(result)._replace(name=name)
        return _plain_numbers(result)
    name, value, *_ = result.quantity(of)
    part = result if of == "value" else getattr(result, of)
    cells = part.labels(value) if isinstance(part, Spectrum) else result.labels(value)
    if isinstance(part, Result):
        cells = dict(tidy_labels(value, source=part.source, target=part.target))
    floor = getattr(part, "floor", None)
    if floor is not None:
        value = labelled_like(value, np.asarray(value) - np.asarray(floor))
    return Reading(name, value, pd.DataFrame(cells, range(np.size(value))), floor is not None)


def _in_bands(spectrum: object, bands: Bands) -> Reading:
    if not isinstance(spectrum, Spectrum):
        measure = Remedy("measure", "spectral", function="gemergence.spectral")
        raise DataError("Only a spectrum has bands. Make the measure ", measure, ".")
    assert bands is not None
    parts = {name: _reading("value", None, spectrum.band(*edges)) for name, edges in bands.items()}
    values = {name: part.value for name, part in parts.items()}
    cells = pd.concat({name: part.cells for name, part in parts.items()}, names=["band"])
    is_one_link = np.ndim(spectrum.time_domain.value) == 0
    value = (
        pd.Series(values).rename_axis("band") if is_one_link else pd.concat(values, names=["band"])
    )
    return Reading("G-causality", value, cells.reset_index("band").reset_index(drop=True), True)


def _plain_numbers(result: object) -> Reading:
    """The reading of a function that returns numbers of its own, and not one of our results."""
    numbers = np.asarray(result)
    if numbers.dtype.kind not in "biuf" or not numbers.size:
        raise DataError(
            f"The measure must return a result or numbers, not {listed([type(result)])}."
        )
    if not numbers.ndim:
        return Reading("the measure", float(numbers), pd.DataFrame(index=[0]))
    value = (
        pd.DataFrame(result)
        if numbers.ndim == 2
        else pd.Series(result if numbers.ndim == 1 else numbers.ravel())
    )
    defaults = ["target", "source"] if numbers.ndim == 2 else ["entry"]
    for axis, default in enumerate(defaults):
        labels = value.axes[axis].to_flat_index()
        value = value.set_axis(labels.rename(labels.name or default), axis=axis)
    return Reading("the measure", value.astype(float), pd.DataFrame(tidy_labels(value)))
