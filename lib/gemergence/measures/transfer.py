"""Transfer entropy (Schreiber 2000): G-causality without a model."""

from dataclasses import fields, replace

import pandas as pd

from gemergence.arguments import one_of
from gemergence.arrays import Floats
from gemergence.errors import DataError
from gemergence.measures.estimators import MODEL_FREE, Options
from gemergence.measures.networks import network_of
from gemergence.measures.protocol import Traits, declared
from gemergence.measures.shared_text import documented
from gemergence.measures.systems import one_link
from gemergence.results.result import Result
from gemergence.results.transfer import Transfer
from gemergence.series.inputs import as_recording
from gemergence.series.recording import Recording
from gemergence.series.table import Data
from gemergence.series.variables import Angles, Names
from gemergence.var.networks import Groups


@declared(Traits(has_test=False, only_surrogates=True, chooses_estimator=True))
@documented
def transfer_entropy(
    data: Data,
    source: Names = None,
    target: Names = None,
    *,
    order: int | str = "auto",
    estimator: str = "auto",
    surrogates: int = 99,
    seed: int = 0,
    neighbours: int = 4,
    theiler: int = 0,
    local: bool = False,
    check: bool = True,
    covariates: Names = None,
    angles: Angles = None,
    groups: Groups = None,
    conditional: bool = True,
) -> Transfer:
    """What the past of a source tells of a target's next value, beyond all the other pasts.

    With I for mutual information::

        value = I(source's past; target | every other variable's past)

    No model is assumed, so it finds links that are nonlinear, or between symbols. For Gaussian
    series it is half of G-causality. With the target as its own source, as on a matrix's diagonal,
    it is the autonomy of Bertschinger et al.

    Parameters
    ----------
    $data
    $link
    order : int or "auto"
        How many lags, or past values, of each variable to use. "auto" takes the fewest beyond
        which no earlier value helps.
    estimator : {"auto", "knn", "discrete"}
        "knn" uses nearest neighbours, for numbers on a scale. "discrete" counts how often each
        combination of values occurs. "auto" counts if no column has more than 4 values, or up to 16
        where there are rows enough.
    $surrogates
    $seed
    neighbours : int
        For "knn", how many neighbours to use. More give less noise, but more bias.
    $theiler
    local : bool
        Whether to give the value at each time step too. This needs a source and a target.
    $check
    $covariates
    $angles
    $groups
    $conditional

    Returns
    -------
    Transfer
        Its `value`, in nats, and its `pvalue` are floats for one link. Otherwise they are
        DataFrames, with targets in rows and sources in columns.

    $raises

    References
    ----------
    Schreiber, T. (2000). Measuring information transfer. *Physical Review Letters*, 85, 461–464.

    Frenzel, S. and Pompe, B. (2007). Partial mutual information for coupling analysis of
    multivariate time series. *Physical Review Letters*, 99, 204101.

    Bertschinger, N., Olbrich, E., Ay, N. and Jost, J. (2008). Autonomy: an information theoretic
    perspective. *BioSystems*, 91, 331–345.

    Examples
    --------
    >>> import numpy as np
    >>> import gemergence as ge
    >>> x, y = np.random.default_rng(0).integers(2, size=(2, 1000))
    >>> data = {"x": x, "y": y, "z": np.roll(x ^ y, 1)}  # z says whether x and y just differed.
    >>> result = ge.transfer_entropy(data, source="x", target="z")
    >>> round(result.value, 2), result.pvalue < 0.01  # One bit is 0.69 nats.
    (0.69, True)
    """
    # Loading these only now keeps them from delaying the first linear measure.
    from gemergence.measures.nonlinear import Nonlinear, suited_estimator

    recording = as_recording(data, covariates, angles)
    one_of("estimator", estimator, ["auto", *MODEL_FREE])
    one_of("conditional", conditional, [True, False])
    is_matrix = source is None and target is None
    if is_matrix and local:
        raise DataError("Values at each time step are for one link. Name its source and target.")
    if not is_matrix and (source is None or target is None or groups is not None):
        raise DataError("Name both the source and the target of one link, and then give no groups.")
    if not is_matrix and not conditional:
        sources, targets = recording.variables.link(source, target)
        recording = recording.select(tuple(sorted({*sources, *targets})))
    if estimator == "auto":
        estimator = suited_estimator(recording, order)
    options = Options(
        order, 1, "robust", check, estimator, surrogates, seed, neighbours, theiler, 1
    )
    if is_matrix:
        return _as_transfer(network_of(recording, options.system, groups, conditional))
    system, ends = Nonlinear(recording, options), recording.variables.link(source, target)
    result = _as_transfer(one_link(system, *ends))
    if not local:
        return result
    return replace(result, local=_in_time(recording, result.order, system.local(*ends)))


def _as_transfer(result: Result) -> Transfer:
    parts = {field.name: getattr(result, field.name) for field in fields(result)}
    return replace(Transfer(**parts), measure="transfer entropy")


def _in_time(recording: Recording, order: int, shares: Floats) -> pd.Series:
    """A value for each row that has `order` lags, labelled by its trial and its time in that."""
    rows = recording.rows(order)
    index = pd.Index(recording.times(rows), name="time")
    if recording.n_trials > 1:
        trials = recording.trial_names.to_flat_index()[recording.trials[rows.stretch]]
        index = pd.MultiIndex.from_arrays([trials, index], names=["trial", "time"])
    return pd.Series(shares, index, name="transfer entropy")
