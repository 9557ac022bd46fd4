"""Any data as one recording. Only this package decides what a trial, a gap and a group are."""
