"""The papers' equations and rules in plain NumPy: the definitions that the fast code must match."""
