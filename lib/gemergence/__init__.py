"""G-causality, G-autonomy and G-emergence of time series.

The names below load on first use, so that the command line and workers start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from gemergence.errors import DataError, UnreliableResultWarning
from gemergence.runtime import sources  # noqa: F401  (notes the code as it is when first loaded)

if TYPE_CHECKING:
    from gemergence import reference, trajectories
    from gemergence.autoregression import Autoregression
    from gemergence.inference import (
        agent_null,
        compare,
        find_macro,
        group_emergence,
        interval,
        permutation_test,
        sensitivity,
        spectrogram,
        windows,
    )
    from gemergence.io import read_table
    from gemergence.measures import (
        adjusted_r2,
        autonomy,
        band_causality,
        causality,
        dickey_fuller,
        direction,
        dynamical_dependence,
        emergence,
        granger,
        partial_granger,
        psi,
        select_order,
        spectral,
        transfer_entropy,
    )

__all__ = [
    "Autoregression",
    "DataError",
    "UnreliableResultWarning",
    "adjusted_r2",
    "agent_null",
    "autonomy",
    "band_causality",
    "causality",
    "compare",
    "dickey_fuller",
    "direction",
    "dynamical_dependence",
    "emergence",
    "find_macro",
    "granger",
    "group_emergence",
    "interval",
    "partial_granger",
    "permutation_test",
    "psi",
    "read_table",
    "reference",
    "select_order",
    "sensitivity",
    "spectral",
    "spectrogram",
    "trajectories",
    "transfer_entropy",
    "windows",
]

_HOMES = {
    "Autoregression": "autoregression",
    "read_table": "io",
    **dict.fromkeys(
        [
            "agent_null",
            "compare",
            "find_macro",
            "group_emergence",
            "interval",
            "permutation_test",
            "sensitivity",
            "spectrogram",
            "windows",
        ],
        "inference",
    ),
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name in ("reference", "trajectories"):
        return import_module(f"gemergence.{name}")
    found = getattr(import_module(f"gemergence.{_HOMES.get(name, 'measures')}"), name)
    globals()[name] = found  # Later uses then find it at once.
    return found


def __dir__() -> list[str]:
    return __all__
