"""Compiled loops over rows, for work with too few columns to suit NumPy's matrix product.

Every array here has the rows, which are moments in time, on its last axis.
"""
