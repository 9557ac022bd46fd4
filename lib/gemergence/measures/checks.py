"""The checks that the paper makes of its fits: their order, stationarity and goodness."""

import pandas as pd

from gemergence.arguments import one_of, whole_number
from gemergence.errors import DataError
from gemergence.measures.shared_text import documented
from gemergence.series.inputs import as_recording
from gemergence.series.table import Data
from gemergence.var.model import choose_model
from gemergence.var.order import CRITERIA, MAX_ORDER
from gemergence.var.stationarity import UnitRoots


@documented
def select_order(
    data: Data, criterion: str = "auto", max_order: int = MAX_ORDER, *, degree: int = 1
) -> int:
    """Choose how many lags, or past values, of each variable a model needs.

    The search stops short of orders that would leave fewer than five rows for each regressor, or
    use fewer than 75% of the rows.

    Parameters
    ----------
    $data
    criterion : {"auto", "aic", "bic", "hq"}
        Akaike's, Schwarz's and Hannan and Quinn's criteria each weigh a better fit against more
        coefficients. "auto" starts from BIC's choice and rises while further lags still help.
    max_order : int
        The highest order to try.
    $degree

    Returns
    -------
    int
        The order, which is at least 1.

    References
    ----------
    Lütkepohl, H. (2005). *New Introduction to Multiple Time Series Analysis*, chapter 4. Springer.

    Examples
    --------
    $imports
    >>> ge.select_order(data)
    2
    """
    one_of("criterion", criterion, CRITERIA)
    whole_number("max_order", max_order, high=1000)
    return choose_model(as_recording(data), criterion, degree, None, max_order=max_order).order


@documented
def dickey_fuller(data: Data, lags: int | None = None, trend: bool = False) -> pd.DataFrame:
    """Test each variable for a unit root, that is, for wandering with no level to return to.

    The change Δx(t) is regressed on the level x(t − 1) and on earlier changes. A series that
    returns to its level gives x(t − 1) a negative weight. Trials are pooled, with each measured
    from its own first value.

    Parameters
    ----------
    $data
    lags : int, optional
        How many earlier changes to include. By default it is up to 4, and fewer for short series.
    trend : bool
        Whether the level that the series returns to may rise or fall steadily.

    Returns
    -------
    DataFrame
        A row for each variable, with its `statistic` and `pvalue`. A small p-value speaks for
        stationarity. Both are NaN for a series with no noise.

    References
    ----------
    Dickey, D. A. and Fuller, W. A. (1979). Distribution of the estimators for autoregressive time
    series with a unit root. *Journal of the American Statistical Association*, 74, 427–431.

    MacKinnon, J. G. (1994). Approximate asymptotic distribution functions for unit-root and
    cointegration tests. *Journal of Business and Economic Statistics*, 12, 167–176.

    Examples
    --------
    $imports
    >>> walk = data[["X1"]].assign(walk=data["X1"].cumsum())
    >>> (ge.dickey_fuller(walk)["pvalue"] < 0.01).to_dict()
    {'X1': True, 'walk': False}
    """
    recording = as_recording(data)
    if lags is not None:
        whole_number("lags", lags, low=0, high=1000)
    test = UnitRoots(recording, lags)
    if not test.is_possible:
        raise DataError(f"There are too few rows for a Dickey–Fuller test with {test.lags} lags.")
    columns = {"statistic": test.statistics(trend), "pvalue": test.pvalues(trend)}
    return pd.DataFrame(columns, index=recording.names.set_names("variable"))


@documented
def adjusted_r2(data: Data, *, order: int | str = "auto", degree: int = 1) -> pd.Series:
    """The share of each variable's variance that the autoregression explains.

    It is adjusted for the number of coefficients, so that useless ones don't raise it.

    Parameters
    ----------
    $data
    $order
    $degree

    Returns
    -------
    Series
        The share for each variable: about 0 if the past says nothing, and 1 if it says everything.

    References
    ----------
    $seth

    Examples
    --------
    $imports
    >>> print(ge.adjusted_r2(data)["X2"].round(1))
    0.5
    """
    fit = choose_model(as_recording(data), order, degree, "F").fit
    residual = fit.residual_products.diagonal()
    total = residual + (fit.explained**2).sum(axis=0)
    unexplained = residual / fit.df_residual / (total / (fit.n_obs - fit.design.n_terms))
    return pd.Series(1 - unexplained, fit.recording.variables.axis("variable"), name="adjusted_r2")
