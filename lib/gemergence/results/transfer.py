"""The result of `transfer_entropy`."""

from dataclasses import dataclass

import pandas as pd

from gemergence.results.fitted import Columns
from gemergence.results.result import Result
from gemergence.results.shared_text import documented


@documented
@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Transfer(Result):
    """Transfer entropy with its test. It has all the attributes and methods of `Result`.

    Attributes
    ----------
    value, pvalue : float or DataFrame
        The transfer entropy in nats, and its p-value. From a variable to itself it is autonomy.
    local : Series or None
        If it was asked for, the value at each time step, whose mean is `value`. It is negative
        where the source misleads. Its index counts samples from the start of each trial.
    $fit

    Examples
    --------
    >>> import gemergence as ge
    >>> data = {"x": [0, 0, 1, 1, 1, 0, 1, 0] * 20, "y": [0, 0, 0, 1, 1, 1, 0, 1] * 20}
    >>> result = ge.transfer_entropy(data, "x", "y", order=1, surrogates=0, local=True)
    >>> len(result.local), bool(abs(result.local.mean() - result.value) < 1e-12)
    (159, True)
    """

    local: pd.Series | None = None

    def _columns(self) -> Columns:
        columns = super()._columns()
        labels = pd.DataFrame({end: columns[end] for end in ("source", "target")})
        is_own = labels["source"] == labels["target"]
        return columns | {"measure": ["autonomy" if own else self.measure for own in is_own]}

    def _notes(self) -> tuple[str, ...]:
        own = "From a variable to itself, the value is its autonomy: what only its own past tells."
        table = self.to_frame().dropna(subset="value")
        return (*[own] * bool((table["measure"] == "autonomy").any()), *super()._notes())
