"""Time series in, results out. Each measure has a short file, which gives its equation."""

from gemergence.measures.causal_emergence import psi
from gemergence.measures.checks import adjusted_r2, dickey_fuller, select_order
from gemergence.measures.dependence import dynamical_dependence
from gemergence.measures.g_causality import autonomy, causality, granger
from gemergence.measures.g_emergence import emergence
from gemergence.measures.partial_causality import partial_granger
from gemergence.measures.spectral_causality import band_causality, spectral
from gemergence.measures.time_reversal import direction
from gemergence.measures.transfer import transfer_entropy

__all__ = [
    "adjusted_r2",
    "autonomy",
    "band_causality",
    "causality",
    "dickey_fuller",
    "direction",
    "dynamical_dependence",
    "emergence",
    "granger",
    "partial_granger",
    "psi",
    "select_order",
    "spectral",
    "transfer_entropy",
]
