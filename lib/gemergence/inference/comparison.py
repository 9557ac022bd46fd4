"""Whether a measure differs between two groups of subjects, or between two conditions."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np
import pandas as pd

from gemergence.arguments import one_of, whole_number
from gemergence.arrays import Floats
from gemergence.errors import DataError, Remedy
from gemergence.inference import matching
from gemergence.inference.relabelling import Differences, largest_statistic_test
from gemergence.inference.subjects import Bands, Reading, Subject, attempted, measured
from gemergence.measures.g_causality import granger
from gemergence.measures.protocol import traits_of
from gemergence.measures.shared_text import documented
from gemergence.results.comparison import Comparison
from gemergence.results.fitted import labelled_like
from gemergence.series.table import Data
from gemergence.wording import listed

Subjects: TypeAlias = Iterable[Data] | Mapping[Hashable, Data] | Mapping[str, Data]

_MOST_PERMUTATIONS = 1_000_000


@documented
def compare(
    first: Subjects,
    second: Subjects,
    measure: Callable[..., object] = granger,
    *,
    paired: bool = False,
    bands: Bands = None,
    of: str = "value",
    names: tuple[str, str] = ("first", "second"),
    match_lengths: bool = True,
    permutations: int = 4999,
    seed: int = 0,
    **options: object,
) -> Comparison:
    """Test whether a measure differs between two groups of subjects, or between two conditions.

    Each subject is measured, and what chance alone would give is taken off. The subjects are then
    relabelled at random many times. A difference's p-value is the share of relabellings in which
    *any* link, in any band, differs as clearly. So if the two sets don't differ, the chance of even
    one p-value below 0.05 is at most 5%. Unpaired sets may differ in size and in variance: a
    bootstrap that allows for that is made too, and the larger p-value counts.

    Parameters
    ----------
    first, second : list or dict
        Each subject's data, in any form that `measure` takes. A dict names the subjects.
    measure : callable
        Any measure, such as `granger`, `spectral` or `emergence`, or a function of your own that
        returns numbers. An automatic order is chosen once, for all subjects.
    paired : bool
        Whether both hold the same subjects, in the same order or under the same names.
    bands : dict, optional
        For `spectral`, maps each band's name to its edges, as in ``{"alpha": (8, 13)}``.
    of : str
        The attribute of the result to compare, such as "autonomy" or "downward".
    names : pair of str
        What to call the two sets, in printouts and plots.
    match_lengths : bool
        Whether to cut recordings short so that both sets have the same lengths. Without that,
        unequal lengths alone can make an effect.
    permutations : int
        How many relabellings to draw. If there are no more than this in all, each is used once.
    $seed
    **options
        Passed to `measure`, such as ``groups=`` or ``sampling_rate=250``.

    Returns
    -------
    Comparison
        Its `value` is the mean of the first set less that of the second, and its `pvalue` is
        two-sided and corrected. Both have the shape of the measure's value.

    Raises
    ------
    DataError
        If any subject can't be measured. The message names it, and none is dropped.

    References
    ----------
    Nichols, T. E. and Holmes, A. P. (2002). Nonparametric permutation tests for functional
    neuroimaging: a primer with examples. *Human Brain Mapping*, 15, 1–25.

    Examples
    --------
    >>> import gemergence as ge
    >>> linked, apart = (ge.Autoregression([[0.5, 0], [weight, 0.5]]) for weight in (0.4, 0))
    >>> patients = [linked.simulate(500, seed=seed) for seed in range(8)]
    >>> controls = [apart.simulate(900, seed=seed) for seed in range(8, 16)]
    >>> comparison = ge.compare(patients, controls, ge.granger)
    >>> (comparison.pvalue < 0.05).to_numpy().tolist()  # Only the link from 0 to 1 differs.
    [[False, False], [True, False]]
    """
    one_of("paired", paired, [True, False])
    whole_number("permutations", permutations, low=19, high=_MOST_PERMUTATIONS)
    whole_number("seed", seed, low=0)
    _check_labels(names, bands)
    if not callable(measure):
        raise DataError(f"measure must be a function, such as gemergence.granger, not {measure!r}.")
    named = _named(first, names[0]), _named(second, names[1])
    named = _in_pairs(*named) if paired else named
    subjects = [
        Subject(f"subject {listed([key])} of {listed([name])}", data)
        for name, own in zip(names, named, strict=True)
        for key, data in own.items()
    ]
    count, measure = len(named[0]), partial(measure, **options)
    on_lengths: list[str] = []
    if match_lengths:
        subjects, on_lengths = _matched(subjects, count, paired, traits_of(measure) is not None)  # type: ignore[arg-type]
    study = measured(subjects, count, measure, of, bands)

    model = study.readings[0]
    numbers = np.array(
        [_aligned(*both, model) for both in zip(subjects, study.readings, strict=True)]
    )
    is_known = np.isfinite(numbers).all(axis=0)
    if not is_known.any():
        emptiest = subjects[np.isfinite(numbers).sum(axis=1).argmin()]
        raise DataError(
            f"No number is known for every subject. The fewest are of {emptiest.label}."
        )
    known = numbers[:, is_known]
    tested = largest_statistic_test(known[:count], known[count:], paired, permutations, seed)
    statistic, pvalue = np.full((2, len(is_known)), np.nan)
    statistic[is_known], pvalue[is_known] = tested.statistic, tested.pvalue
    # Swapping two sets of one size turns every sign, which gives the same p-values.
    least = (2 if tested.is_exhaustive and 2 * count == len(subjects) else 1) / tested.labellings
    keys = [(name, key) for name, own in zip(names, named, strict=True) for key in own]
    return Comparison(
        measure=model.name,
        value=labelled_like(model.value, numbers[:count].mean(0) - numbers[count:].mean(0)),
        statistic=labelled_like(model.value, statistic),
        pvalue=labelled_like(model.value, pvalue),
        numbers=pd.DataFrame(numbers, pd.MultiIndex.from_tuples(keys, names=["set", "subject"])),
        cells=model.cells,
        names=names,
        paired=paired,
        least_pvalue=least,
        order=study.order,
        is_debiased=model.has_floor,
        notes=(*study.notes, *on_lengths, *_on_the_test(numbers, tested, paired, least)),
    )


def _check_labels(names: tuple[str, str], bands: Bands) -> None:
    if isinstance(names, str) or len(names) != 2 or names[0] == names[1]:
        raise DataError(f"names must be two different names, not {names!r}.")
    if bands is None:
        return
    if not isinstance(bands, Mapping) or {np.shape(edges) for edges in bands.values()} != {(2,)}:
        raise DataError(
            f"bands must map each name to two edges, as in {{'alpha': (8, 13)}}, not {bands!r}."
        )


def _named(subjects: Subjects, name: str) -> dict[Hashable, Data]:
    """The subjects by name, or by their place in the list."""
    is_one = isinstance(subjects, pd.DataFrame | str) or getattr(subjects, "ndim", 3) < 3
    if is_one or not isinstance(subjects, Iterable):
        raise DataError(
            f"{listed([name])} must be a list or a dict with each subject's data, and not one "
            "recording. To compare conditions in one subject, pass lists of trials."
        )
    named = dict(subjects.items() if isinstance(subjects, Mapping) else enumerate(subjects))
    if len(named) < 2:
        raise DataError(
            f"A comparison needs at least two subjects in {listed([name])}, not {len(named)}."
        )
    return named


def _in_pairs(
    first: dict[Hashable, Data], second: dict[Hashable, Data]
) -> tuple[dict[Hashable, Data], dict[Hashable, Data]]:
    if alone := [key for key in first | second if key not in first or key not in second]:
        raise DataError(
            f"Paired sets must hold the same subjects, but these have {len(first)} and "
            f"{len(second)}, and only one has {listed(alone)}. If the subjects differ, use ",
            Remedy("paired", False),
            ".",
        )
    return first, {key: second[key] for key in first}


def _matched(
    subjects: Sequence[Subject], count: int, paired: bool, as_series: bool
) -> tuple[list[Subject], list[str]]:
    """The subjects at matched lengths, with a note. The first `count` of them are one set."""
    sizes = np.array(
        [attempted(own, partial(matching.size_of, own.data, as_series)) for own in subjects]
    )
    kept = matching.matched_sizes(sizes[:count], sizes[count:], paired)
    if (kept == sizes).all():
        return list(subjects), []
    cut = [
        Subject(f"{label} (cut to {size:,} samples)", matching.first_part(data, size, as_series))
        if size < whole
        else Subject(label, data)
        for (label, data), size, whole in zip(subjects, kept.tolist(), sizes, strict=True)
    ]
    return cut, [
        f"So that both sets have the same lengths, {(kept < sizes).sum()} recordings were cut to "
        f"their first trials or samples. That keeps {kept.sum() / sizes.sum():.0%} of the data."
    ]


def _aligned(subject: Subject, reading: Reading, model: Reading) -> Floats:
    """A subject's numbers in the order of the `model`'s, whatever the order of its variables."""
    numbers = np.ravel(reading.value)
    if reading.cells.equals(model.cells):
        return numbers
    for column in model.cells.columns.union(reading.cells.columns):
        own, wanted = (set(cells.get(column, ())) for cells in (reading.cells, model.cells))
        if own != wanted:
            raise DataError(
                f"Every subject needs the same variables and frequencies, but {subject.label} "
                f"and the first differ in the {column} {listed(sorted(own ^ wanted, key=str))}."
            )
    own_cells, cells = (pd.MultiIndex.from_frame(own.cells) for own in (reading, model))
    return np.asarray(numbers[own_cells.get_indexer(cells)])


def _on_the_test(numbers: Floats, tested: Differences, paired: bool, least: float) -> Iterator[str]:
    is_known, tests = np.isfinite(numbers), len(tested.pvalue)
    if least >= 0.05:
        yield f"Warning: With so few subjects or permutations, no p-value can be below {least:.2g}."
    if partly := int(is_known.any(axis=0).sum()) - tests:
        yield f"{partly:,} numbers are missing for some subjects, and so were not tested."
    draws = "swaps within pairs" if paired else "relabellings and a bootstrap"
    yield (
        f"The p-values are two-sided, from {'all ' * tested.is_exhaustive}{tested.labellings:,} "
        + draws
        + (f", and corrected for {tests:,} tests by the largest statistic." if tests > 1 else ".")
    )
