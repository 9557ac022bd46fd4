"""Nulls, intervals and scans, for any measure."""

from gemergence.inference.bootstrap import interval
from gemergence.inference.groups import group_emergence
from gemergence.inference.macros import find_macro
from gemergence.inference.nulls import agent_null
from gemergence.inference.permutation import permutation_test
from gemergence.inference.scans import sensitivity, windows

__all__ = [
    "agent_null",
    "find_macro",
    "group_emergence",
    "interval",
    "permutation_test",
    "sensitivity",
    "windows",
]
