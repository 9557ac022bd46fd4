"""Time series in, results out, with one fitted autoregression underneath."""

from gemergence.measures.causal import (
    adjusted_r2,
    autonomy,
    causality,
    emergence,
    granger,
    select_order,
)
from gemergence.measures.dependence import dynamical_dependence
from gemergence.measures.partial import partial_granger
from gemergence.measures.rosas import psi
from gemergence.measures.spectra import band_causality, spectral
from gemergence.var.stationarity import dickey_fuller

__all__ = [
    "adjusted_r2",
    "autonomy",
    "band_causality",
    "causality",
    "dickey_fuller",
    "dynamical_dependence",
    "emergence",
    "granger",
    "partial_granger",
    "psi",
    "select_order",
    "spectral",
]
