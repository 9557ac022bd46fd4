"""A matrix of links between groups, or between pairs taken alone, gathered from its fits."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TypeVar

import numpy as np
import pandas as pd

from gemergence.arrays import Floats
from gemergence.errors import Advice, DataError, Remedy
from gemergence.measures.systems import System, every_pair, labelled, labelled_matrix
from gemergence.results.diagnostics import Diagnostics, holding_warnings, warn_caller
from gemergence.results.fitted import Settings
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
    return gathered(network, answers, settings, "G-causality")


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
    start = time.perf_counter()
    outcomes = parallel.run_one(partial(_measure_each, network, measure, [first]))
    size = -(-len(later) // _MOST_TASKS)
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


def gathered(
    network: Network,
    answers: Sequence[Answer],
    settings: Sequence[Settings],
    measure: str,
    has_diagonal: bool = True,
) -> Result[pd.DataFrame]:
    """The parts' answers as one result."""
    answer = Answer(*(_in_place(network, matrices) for matrices in zip(*answers, strict=True)))  # type: ignore[arg-type]
    has_diagonal &= network.conditional and len(network.parts) == 1
    shape = labelled_matrix(network.variables, has_diagonal)
    return labelled(measure, answer, shape, _joint_settings(network, settings))


def _in_place(network: Network, matrices: Sequence[Floats | None]) -> Floats | None:
    if all(matrix is None for matrix in matrices):
        return None
    whole = np.full((len(network.names),) * 2, np.nan)
    for part, matrix in zip(network.parts, matrices, strict=True):
        if matrix is not None:
            whole[np.array(part.targets)[:, None], part.sources] = matrix
    return whole


class Unrepeatable(Preparation):
    """Stands for parts that were prepared or fitted differently, which no resample can copy."""

    def cleaned(self, recording: Recording) -> Recording:
        raise DataError(
            "The links come from several fits, each with an order or a preparation of its own, "
            "which can't be repeated on a resample. Give them all one, with ",
            Remedy("order"),
            ".",
        )


def _joint_settings(network: Network, settings: Sequence[Settings]) -> Settings:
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
    """One example of each kind of sentence. A kind's sentences differ only in names and numbers."""
    kinds = defaultdict(list)
    for part, sentences in zip(network.parts, notes, strict=True):
        for sentence in sentences:
            words = re.findall(r"\b[a-zA-Z]{4,}\b", re.sub(r"'[^']*'", "", sentence))
            kinds[tuple(words[:4])].append((part, sentence))
    for examples in kinds.values():
        (part, sentence), total = examples[0], len(network.parts)
        count = len({part.sources for part, _ in examples})
        if count == total and all(other == sentence for _, other in examples):
            yield sentence
        else:
            where = f"In {count:,} of {total:,} fits, as for" if count > 1 else "For"
            yield Advice(f"{where} {network.label(part)}: ", sentence)
