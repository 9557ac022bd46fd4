"""Tables and objects whose labels say what their rows and columns are.

A file, a DataFrame and another library's object all pass through the same rules. `frames.settle`
is the way in, and takes these steps:

1. `objects` turns an object of MNE's or xarray's into a DataFrame.
2. `shapes` makes time run down the rows, and `points` deals with a tracker's confidence.
3. `roles` finds the trials, the agents and, with `timers` and `dates`, the clocks. All go by the
   `signs` in a column's name and values.
4. `arranging` tries each reading of those until `timeline` can put every series on a regular
   schedule, which `clocks` works out.

A function that takes `notes` appends a sentence to that list for each change that it makes.
"""
