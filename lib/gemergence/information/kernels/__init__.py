"""The estimators' compiled loops. The tests hold each equal to a plain version in NumPy."""
