"""Whether a run's first species is replaced, and by one that behaves differently."""

from collections.abc import Sequence

import pandas as pd

from gemergence.experiments.geb import assays, species, takeovers
from gemergence.experiments.geb.runs import Run

FINAL = 100_000  # The last species is the commonest in this many steps at the end of a run.
REMNANT = 0.05  # A species with less than this share of the adults has been replaced.
CHANGE, LEVEL = 0.1, 0.01  # how large, and how significant, a change in a trait must be


def succession(runs: Sequence[Run], members: Sequence[pd.DataFrame], count: int) -> pd.DataFrame:
    """Compare the first species of each run with its last.

    Parameters
    ----------
    runs : sequence of Run
        Those in which spinners never took over the adults have no first species, and are left out.
    members : sequence of DataFrame
        Each run's table from `species.find_species`.
    count : int
        The number of members of each species whose behaviour is measured.

    Returns
    -------
    DataFrame
        A row for each run: the `first` and `last` species, the first one's share at the end,
        whether it was `replaced`, whether the last one `differs`, and the change in each trait.
    """
    return pd.DataFrame(
        _compare(run, adults, count)
        for run, adults in zip(runs, members, strict=True)
        if takeovers.takeover(run) <= run.samples[-1].step
    )


def _compare(run: Run, adults: pd.DataFrame, count: int) -> dict[str, object]:
    start, seed = takeovers.takeover(run), run.seed("succession")
    early = adults[adults["step"].between(start, start + species.ERA)]
    late = adults[adults["step"] > run.step - FINAL]
    first, last = species.commonest(early), species.commonest(late)
    profiles = []
    for era, name in ((early, first), (late, last)):
        genotypes = species.genotypes_of(run.samples, era[era["species"] == name], count, seed)
        profiles.append(assays.among_copies(genotypes, run.parameters, seed))
    traits = assays.compare(*profiles)
    left_over = (late["species"] == first).mean()
    return {
        **run.label,
        "first": first,
        "last": last,
        "first_at_end": left_over,
        "replaced": left_over < REMNANT,
        "differs": ((traits["change"].abs() >= CHANGE) & (traits["pvalue"] < LEVEL)).any(),
        **{str(trait): change for trait, change in traits["change"].items()},
    }
