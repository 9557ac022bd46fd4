"""The parts of their docstrings that the results share."""

from gemergence.docstrings import filled_from

documented = filled_from(
    {
        "fit": """
order : int
    How many lags, or past values, of each variable were used.
n_obs : int
    How many rows were predicted. It is infinite for the exact values of a known model.
degree, test, estimator
    The options that the measure was given.
correction : str or None
    How the p-values were adjusted for their number, if they were.
diagnostics : Diagnostics
    What was done and checked, in plain words. The exact values of a known model have none.
""",
        "correction": """
method : {"fdr", "bonferroni", "none"}
    "fdr" (Benjamini and Hochberg's method) limits the expected share of false findings.
    "bonferroni" is stricter, and limits the chance of even one. "none" keeps the p-values as they
    are, in plots and printouts too.
""",
        "ax": """
ax : matplotlib.axes.Axes, optional
    Where to draw. By default a new figure is made.
""",
        "alpha": """
alpha : float
    The p-value below which a link counts as significant.
""",
        "shown": """
correction : {"fdr", "bonferroni", "none"}
    How to adjust the p-values for their number, unless that is done already. With "none", chance
    alone marks about one link in every 1 / `alpha`.
""",
        "axes": """
Returns
-------
matplotlib.axes.Axes
    The axes that were drawn on.
""",
    }
)
