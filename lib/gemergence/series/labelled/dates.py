"""Reading time stamps as people write them."""

import re

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from gemergence.errors import DataError
from gemergence.series.labelled import clocks
from gemergence.series.labelled.refusals import IGNORE_TIME, either, refuse_unlabelled, row_word

_YEAR = "january february march april may june july august september october november december"
#: Each month's number, by its English name in lower case, in full and in short.
MONTHS = {
    spelling: number
    for number, month in enumerate(_YEAR.split(), 1)
    for spelling in (month, month[:3], month[:4])
}

_DAY_AND_MONTH = re.compile(r"\d{1,2}([/.-])\d{1,2}\1(\d{4}|\d{2})(\D.*)?")
_TIME_OF_DAY = re.compile(r"(?:\d+ days?,? )?\d+:\d\d(:\d\d)?([.,]\d+)?( ?[AP]M)?", re.IGNORECASE)
_QUARTER_OR_MONTH = re.compile(r"(?i)(\d{4})[ :-]?([QM])(\d{1,2})")
_YEAR_FIRST = re.compile(r"\d{4}([/.-])\d\d?\1\d\d?(\D.*)?|\d{4}[/-]\d\d?")
_MONTH = f"(?:{'|'.join(MONTHS)})"
_MONTH_NAME = re.compile(
    rf"(?i)(?:[a-z]+, )?(\d\d?[ -]{_MONTH}[ -]\d\d.*|{_MONTH}[ -](\d\d?,?[ -])?\d{{4}}.*)"
)
_MONTH_AND_SHORT_YEAR = re.compile(rf"(?i){_MONTH}-\d\d")  # As Excel shows a month.
_ZONE = r"[+-]\d\d:?\d\d$"
_LATEST_SHORT_YEAR = 2040  # Years of two digits are put in the century that ends before this.
_SAMPLE = 500  # The form of the dates is found from about this many.


def is_date_or_time(cell: str) -> bool:
    """Whether a cell looks like a date, a month, a quarter or a time of day."""
    forms = (_YEAR_FIRST, _DAY_AND_MONTH, _MONTH_NAME, _TIME_OF_DAY, _QUARTER_OR_MONTH)
    return any(form.fullmatch(cell) for form in (*forms, _MONTH_AND_SHORT_YEAR))


def is_whole(column: pd.Series) -> bool:
    """Whether every value in a column of numbers is a whole number."""
    if column.dtype.kind in "iub":
        return not column.hasnans
    values = column.to_numpy(float, na_value=np.nan)
    # The first few values usually settle it.
    return all((np.rint(v) == v).all() and (abs(v) < 2**63).all() for v in (values[:99], values))


def parse(column: pd.Series, dayfirst: bool | None) -> pd.Series:
    """Read a column of time stamps as numbers, durations, or dates without a time zone."""
    refuse_unlabelled(column, IGNORE_TIME)
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        return _without_zone(column)
    if column.dtype.kind in "Mm":
        return column
    stamps = _from_numbers(column) if column.dtype.kind in "iuf" else _from_text(column, dayfirst)
    if stamps.hasnans:
        row = stamps.isna().idxmax()
        raise DataError(
            f"{row_word(column)} {row}, column {column.name!r}: {str(column[row])[:40]!r} is not a "
            "date or time in the form of the others. Write them as 2024-01-31 or "
            "2024-01-31 13:45:00, or ",
            IGNORE_TIME,
        )
    return stamps.rename(column.name)


def from_calendar(year: pd.Series, month: pd.Series, **finer: pd.Series) -> pd.Series:
    """Dates from their parts. `finer` may give the day, hour, minute and second."""
    parts = pd.DataFrame({"year": year, "month": month, "day": 1, **finer}, dtype=float)
    return pd.to_datetime(parts.where(parts.abs() < 10_000), errors="coerce")


def _without_zone(dates: pd.Series) -> pd.Series:
    """Daily stamps keep their local dates. Others go by UTC, which has no summer time."""
    local = dates.dt.tz_localize(None)
    is_daily = (local - local.dt.normalize()).nunique() == 1
    return local if is_daily else dates.dt.tz_convert(None)


def _from_numbers(column: pd.Series) -> pd.Series:
    """Leave numbers as they are, unless they spell dates as 20240131 or 202401 do."""
    if not is_whole(column):
        column = column.astype(float)
        return column if np.isfinite(column).all() else column.where(np.isfinite(column))
    column = column.astype("int64")
    for form, scale in (("%Y%m%d", 10_000), ("%Y%m", 100)):
        if column.min() > 1500 * scale and column.max() < 2200 * scale:
            dates = pd.to_datetime(column.astype(str), format=form, errors="coerce")
            return column if dates.hasnans else dates
    return column


def _from_text(column: pd.Series, dayfirst: bool | None) -> pd.Series:
    """Read every stamp in the form of the first. One that doesn't fit it becomes missing."""
    column = column.astype(str)
    first = column.iloc[0]
    if match := _TIME_OF_DAY.fullmatch(first):
        if match[3]:
            dates = _dates(column, "mixed")
            return dates - dates.dt.normalize()
        if not match[1]:  # 12:30.5 is minutes and seconds, but 12:30 is hours and minutes.
            column = "0:" + column if match[2] else column + ":00"
        column = column.str.replace(r",(\d)", r".\1", regex=True) if "," in first else column
        return pd.to_timedelta(column, errors="coerce")
    if match := _QUARTER_OR_MONTH.fullmatch(first):
        parts = column.str.extract(_QUARTER_OR_MONTH.pattern)[[0, 2]].astype(float)
        return from_calendar(parts[0], 3 * parts[2] - 2 if match[2] in "Qq" else parts[2])
    if match := _DAY_AND_MONTH.fullmatch(first):
        return _from_day_and_month(column, match, dayfirst)
    if _MONTH_AND_SHORT_YEAR.fullmatch(first):
        # If the month mostly stays the same from row to row, Jan-05 is a day in an unknown year.
        months = column.str.slice(0, 3)
        return _dates(column, "%b-%y" if (months != months.shift()).mean() > 0.5 else "ISO8601")
    if _MONTH_NAME.fullmatch(first):
        return _dates(column, guess_datetime_format(first.replace("May", "Jun")) or "mixed")
    has_zone = ":" in first and re.search(_ZONE, first)
    if has_zone and column.iloc[:_SAMPLE].str.slice(10, 19).nunique() == 1:
        column = column.str.replace(_ZONE, "", regex=True)  # Daily stamps keep their local dates.
    return _dates(column, "ISO8601")


def _dates(column: pd.Series, form: str) -> pd.Series:
    dates = pd.to_datetime(column, format=form, errors="coerce", utc=True).dt.tz_localize(None)
    if (
        dates.hasnans and "%b" in form and "%y" not in form
    ):  # The first month's name was short, but not all are.
        return _dates(column, "mixed")
    has_short_years = "%y" in form or (form == "mixed" and not re.search(r"\d{4}", column.iloc[0]))
    return _in_one_century(dates) if has_short_years and not dates.hasnans else dates


def _in_one_century(dates: pd.Series) -> pd.Series:
    """Mend years that were written with two digits. The series starts after their widest gap."""
    years = dates.dt.year
    short = np.unique(years % 100)
    first = 2000 + int(short[np.diff(short, prepend=short[-1] - 100).argmax()])
    mended = first + (years - first) % 100
    shifts = mended - years - 100 * ((mended.max() - _LATEST_SHORT_YEAR) // 100 + 1)
    for shift in set(shifts.unique().tolist()) - {0}:
        dates = dates.mask(shifts == shift, dates + pd.DateOffset(years=shift))
    return dates


def _from_day_and_month(
    column: pd.Series, first: re.Match[str], dayfirst: bool | None
) -> pd.Series:
    """Read dates such as 01/02/2024, in whichever order of day and month fits them all."""
    mark, year, clock = first.groups("")
    # pandas guesses the form of the time of day. 11 AM is valid on both 12- and 24-hour clocks.
    clock = re.sub(r"\d+", "11", clock, count=1).replace("PM", "AM")
    clock = (guess_datetime_format("2000-01-13" + clock) or "").removeprefix("%Y-%m-%d")
    ending = ("%Y" if len(year) == 4 else "%y") + clock
    orders = [True, False] if dayfirst is None else [dayfirst]
    forms = [mark.join(["%d", "%m", ending] if o else ["%m", "%d", ending]) for o in orders]
    # A sample usually rules one order out, which halves the work.
    sample = column.iloc[:: len(column) // _SAMPLE + 1]
    fitting = [form for form in forms if not _dates(sample, form).hasnans]
    readings = [_dates(column, form) for form in fitting or forms]
    valid = [dates for dates in readings if not dates.hasnans]
    if len(valid) == 2 and not valid[0].equals(valid[1]):
        # Read the wrong way round, monthly dates become twelve days in a row and then a jump of
        # nearly a year. So prefer the reading without such jumps.
        valid = [dates for dates in valid if _is_dense(dates)]
        if len(valid) != 1:
            raise DataError(
                f"The dates in {column.name!r}, such as {first[0]!r}, may have the day or the "
                "month first. Say which with ",
                either("dayfirst", True, False),
            )
    return valid[0] if valid else max(readings, key=pd.Series.count)


def _is_dense(dates: pd.Series) -> bool:
    """Whether the average step between the dates is not much longer than the shortest."""
    steps = np.diff(np.unique(clocks.scale_of(dates.to_numpy()).counts))
    return bool(len(steps) == 0 or steps.mean() < 1.5 * steps.min())
