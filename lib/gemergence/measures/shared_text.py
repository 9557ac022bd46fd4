"""The parts of their docstrings that the measures share."""

from gemergence.docstrings import filled_from

TEXTS = {
    "data": """
data : DataFrame, array or list of trials
    A DataFrame, a (time, variable) or (trial, time, variable) array, an object of MNE or xarray,
    or a list of trials. A DataFrame is read as `read_table` reads a file: a clock shows its gaps,
    and a column or level such as `trial` splits it. NaN marks a gap.
""",
    "order": """
order : int or {"auto", "aic", "bic", "hq"}
    How many lags, or past values, of each variable to use, or the criterion that chooses this.
    "auto" starts from BIC's choice and rises while further lags still help. If the data needs
    protection, "auto" also measures links on the protected series, and any other order doesn't.
""",
    "degree": """
degree : int
    The highest power of each lag (the paper's q). At 1 the model is linear.
""",
    "test": """
test : {"robust", "F", None}
    "robust" allows for changing variance, wandering and trends, and for filters, cycles and shocks
    that the variables share. "F" is the paper's test. None gives the values alone, and sooner.
""",
    "check": """
check : bool
    Whether to run the diagnostics. Data that can't be fitted is refused either way.
""",
    "estimator": """
estimator : {"regression", "state-space"}
    "regression" fits the restricted model at the same order, as the paper does. "state-space"
    lets it see the whole past (Barnett and Seth 2015), and needs a stable, linear fit.
""",
    "any_estimator": """
estimator : {"regression", "state-space", "products", "knn", "discrete"}
    "regression" fits the restricted model at the same order, as the paper does. "state-space"
    lets it see the whole past (Barnett and Seth 2015), and needs a stable, linear fit. "products"
    also regresses on every product of two lags, or of up to `degree`. The last two assume no
    model, and give twice the transfer entropy: "knn" from nearest neighbours, for numbers on a
    scale, and "discrete" from counts, for symbols. They suit only a few variables and lags.
""",
    "surrogates": """
surrogates : int
    For the estimators that assume no model, how many shuffled copies of the data to test each link
    against. With 0 there is no test.
""",
    "theiler": """
theiler : int
    For "knn", rows at most this many samples apart don't count as neighbours (a *Theiler window*).
    In a smooth series such rows are alike for that reason alone, which biases the value.
""",
    "covariates": """
covariates : name or list of names, optional
    Columns that hold known drivers, such as a season or a stimulus. Every equation holds them, at
    the same time and at each lag. They are never tested, and don't appear in the result.
""",
    "angles": """
angles : name, list of names, dict or False, optional
    Columns that wrap round, in radians. A dict gives each one's period, as in ``{"heading": 360}``.
    Each is measured by its cosine and sine together. An undeclared column that seems to wrap round
    is refused, unless this is False.
""",
    "groups": """
groups : dict, optional
    Maps a name to a list of variables, such as a region's channels or an agent's coordinates. The
    matrix then lies between these groups. Links allow for variables that are in no group too.
""",
    "conditional": """
conditional : bool
    Whether each link allows for the past of every other variable. If False, each pair is fitted
    alone. That needs far fewer rows, but also finds indirect links, and gives no G-autonomy.
""",
    "link": """
source, target : name or list of names, optional
    The ends of one link, where a list names a group. By default every pair is measured.
""",
    "macro": """
macro : name or list of names
    The macro variable, which describes the system as a whole. A list names one that is a vector.
""",
    "sampling_rate": """
sampling_rate : float, optional
    Samples per unit of time. Given in Hz, it makes every frequency Hz. By default it is the data's
    own, as an MNE object's is. Failing that it is 1, and frequencies are in cycles per sample.
""",
    "seed": """
seed : int
    The same seed gives the same draws, on any number of cores.
""",
    "raises": """
Raises
------
DataError
    If the data can't answer the question. The message says why, and what to do.
""",
    "imports": """
>>> import gemergence as ge
>>> from gemergence.models import linear
>>> data = linear.simulate()  # X1 drives X2 and X5, and X3 drives X4.
""",
    "seth": """
Seth, A. K. (2010). Measuring autonomy and emergence via Granger causality. *Artificial Life*,
16(2), 179–196.
""",
    "state_space": """
Barnett, L. and Seth, A. K. (2015). Granger causality for state-space models. *Physical Review E*,
91, 040101.
""",
}

documented = filled_from(TEXTS)
