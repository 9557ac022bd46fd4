"""The row-by-row loops that are too narrow for BLAS. Every array has rows on its last axis."""
