"""Nulls, intervals and scans, for any measure."""

from gemergence.inference.bootstrap import interval
from gemergence.inference.comparison import compare
from gemergence.inference.groups import group_emergence
from gemergence.inference.macros import find_macro
from gemergence.inference.nulls import agent_null
from gemergence.inference.permutation import permutation_test
from gemergence.inference.scans import sensitivity, windows
from gemergence.inference.time_frequency import spectrogram

__all__ = [
    "agent_null",
    "compare",
    "find_macro",
    "group_emergence",
    "interval",
    "permutation_test",
    "sensitivity",
    "spectrogram",
    "windows",
]
