"""Tables and objects whose labels say what their rows and columns are.

A file, a DataFrame and another library's object all pass through the same rules::

    objects → shapes → roles (with dates) → timeline (with clocks)

`points` knows the columns of tracked positions. A function that takes `notes` appends a sentence to
that list for each change that it makes.
"""
