"""A matrix of links between groups, or between pairs taken alone, gathered from its fits."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TypeVar

import numpy as np
import pandas as pd

from gemergence.errors import DataError, Remedy
from gemergence.measures.systems import System, every_pair, labelled, labelled_matrix
from gemergence.results.diagnostics import Diagnostics, holding_warnings, warn_caller
from gemergence.results.fitted import Settings
from gemergence.results.notes import each_kind_once
from gemergence.results.result import Result
from gemergence.runtime import parallel
from gemergence.series.recording import Recording, Terms
from gemergence.var.networks import Groups, Network, Part
from gemergence.var.protection import Preparation
from gemergence.var.questions import Answer, Question

Found = TypeVar("Found")

_MOST_TASKS = 20  # Each task that goes to another core takes the recording with it.


def network_of(
    recording: Recording, fit: Callable[[Recording], System], groups: Groups, conditional: bool
) -> Result[pd.DataFrame]:
    """G-causality between all variables or groups. `fit` models some of the recording's columns."""
    if groups is None and conditional is True:
        return every_pair(fit(recording))
    network = Network(recording, groups, conditional)
    answers, settings = zip(*for_each_part(network, partial(_ask, fit)), strict=True)
    answer = joint_answer(network, answers)
    return result_of(network, answer, joint_settings(network, settings), "G-causality", True)


def _ask(
    fit: Callable[[Recording], System], recording: Recording, question: Question
) -> tuple[Answer, Settings]:
    system = fit(recording)
    return system.answers(question)[0], system.settings()


def for_each_part(network: Network, measure: Callable[[Recording, Question], Found]) -> list[Found]:
    """Measure each part, over all cores if that will pay. Each kind of warning is given once."""
    first, *later = network.parts
    if not later:
        return [measure(network.recording_of(first), first.question)]
    outcomes = []
    for part in (
        first,
        later.pop(0),
    ):  # The first may have to load kernels, so the second is timed.
        start = time.perf_counter()
        outcomes += parallel.run_one(partial(_measure_each, network, measure, [part]))
    size = len(later) // _MOST_TASKS + 1
    shares = [later[n : n + size] for n in range(0, len(later), size)]
    calls = [partial(_measure_each, network, measure, share) for share in shares]
    outcomes += chain(*parallel.run_all(calls, "fits", (time.perf_counter() - start) * size))
    for warning in _each_kind_once(network, (warnings for _, warnings in outcomes)):
        warn_caller(warning)
    return [found for found, _ in outcomes]


def _measure_each(
    network: Network, measure: Callable[[Recording, Question], Found], parts: list[Part]
) -> list[tuple[Found, list[str]]]:
    """What each part gives, with the warnings that it would have raised."""
    outcomes = []
    for part in parts:
        try:
            with holding_warnings() as held:
                outcomes.append((measure(network.recording_of(part), part.question), held))
        except DataError as error:
            raise DataError(f"For {network.label(part)}: ", error.advice) from error
    return outcomes


def result_of(
    network: Network, answer: Answer, settings: Settings, measure: str, has_diagonal: bool = False
) -> Result:
    """An answer about all the network's nodes, as a labelled matrix or as the one link wanted."""
    if network.link:
        source, target = network.link
        ends = network.names[list(network.link)].tolist()
        return labelled(measure, answer, lambda x: x[target, source].item(), settings, *ends)
    has_diagonal &= network.conditional and len(network.parts) == 1
    return labelled(measure, answer, labelled_matrix(network.variables, has_diagonal), settings)


def joint_answer(network: Network, answers: Sequence[Answer]) -> Answer:
    """The parts' answers as one, with NaN where no part has a number."""
    wholes = {}
    for part, answer in zip(network.parts, answers, strict=True):
        for name, matrix in answer._asdict().items():
            if matrix is not None:
                if name not in wholes:
                    wholes[name] = np.full((len(network.names),) * 2, np.nan)
                wholes[name][np.ix_(part.targets, part.sources)] = matrix
    return answers[0]._replace(**wholes)


class Unrepeatable(Preparation):
    """Stands for parts that were prepared or fitted differently, which no resample can copy."""

    def cleaned(self, recording: Recording) -> Recording:
        raise DataError(
            "The links come from several fits, each with an order or a preparation of its own, "
            "which can't be repeated on a resample. Give them all one, with ",
            Remedy("order"),
            ".",
        )


def joint_settings(network: Network, settings: Sequence[Settings]) -> Settings:
    """The highest order, the fewest rows, and what the diagnostics found in any part."""
    joint, orders = settings[0].copy(), [own["order"] for own in settings]
    joint["order"], joint["n_obs"] = max(orders), min(own["n_obs"] for own in settings)
    found = [own.get("diagnostics") or Diagnostics(0, 0) for own in settings]
    if len(found) == 1:
        joint["diagnostics"] = replace(found[0], remarks=(*network.remarks, *found[0].remarks))
        return joint
    remarks, is_uneven = list(network.remarks), min(orders) < max(orders)
    if is_uneven:
        remarks.append(f"Each fit has its own order, from {min(orders)} to {max(orders)}.")
    is_prepared = any(own.preparation and own.preparation.changes_rows for own in found)
    joint["diagnostics"] = Diagnostics(
        min(own.rows_used for own in found),
        found[0].rows_given,
        Terms(*map(any, zip(*(own.terms for own in found), strict=True))),
        (*remarks, *_each_kind_once(network, (own.remarks for own in found))),
        tuple(_each_kind_once(network, (own.warnings for own in found))),
        preparation=Unrepeatable() if is_uneven or is_prepared else None,
    )
    return joint


def _each_kind_once(network: Network, notes: Iterable[Sequence[str]]) -> Iterator[str]:
    return each_kind_once(list(notes), lambda number: network.label(network.parts[number]), "fits")
