"""Compiling, caching and spreading work. Nothing here changes a number."""
