"""How Geb's kernels, the functions that run as machine code, are compiled."""

from typing import Any, TypeAlias

from gemergence.jit import kernel

# The kernels allocate nothing, so they can do without numba's reference counting, which would
# otherwise cost an atomic operation for each array that a call passes.
compiled = kernel(_nrt=False, error_model="numpy")
# The same, for a function whose code is to be copied into each of its callers.
inlined = kernel(_nrt=False, error_model="numpy", forceinline=True)

# One element of a structured array from `state.py`. A kernel reads its fields as attributes, such
# as `agent.x`, which no type checker can follow.
Record: TypeAlias = Any
