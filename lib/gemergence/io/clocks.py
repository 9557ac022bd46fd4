"""Time stamps: reading them, and finding the samples that are missing between them."""

import re

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from gemergence.errors import DataError
from gemergence.io.numbers import is_whole
from gemergence.io.refusals import IGNORE_TIME, either, refuse_unlabelled

_DAY_AND_MONTH = re.compile(r"\d{1,2}([/.-])\d{1,2}\1(\d{4}|\d{2})(\D.*)?")
_TIME_OF_DAY = re.compile(r"(?:\d+ days? )?\d{1,2}:\d\d(:\d\d)?([.,]\d+)?")
_QUARTER_OR_MONTH = re.compile(r"(\d{4})[ :-]?([QM])(\d{1,2})", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"\d{4}([/.-])\d\d?\1\d\d?(\D.*)?|\d{4}[/-]\d\d?")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_MONTH_NAME = re.compile(
    rf"\d\d?[ -]{_MONTH}[ -]\d\d.*|{_MONTH}[ -](\d\d?,? )?\d{{4}}.*", re.IGNORECASE
)


def is_date_or_time(cell: str) -> bool:
    """Whether a cell looks like a date, a month, a quarter or a time of day."""
    forms = (_YEAR_FIRST, _DAY_AND_MONTH, _MONTH_NAME, _TIME_OF_DAY, _QUARTER_OR_MONTH)
    return any(form.fullmatch(cell) for form in forms)


def parse(column: pd.Series, dayfirst: bool | None) -> pd.Series:
    """Read a column of time stamps as numbers, dates or durations. Its index is line numbers."""
    refuse_unlabelled(column)
    if column.dtype.kind in "Mm":
        return column
    stamps = _from_numbers(column) if column.dtype.kind in "iuf" else _from_text(column, dayfirst)
    if stamps.isna().any():
        line = stamps.isna().idxmax()
        raise DataError(
            f"Line {line}, column {column.name!r}: {column[line]!r} is not a date or time in the "
            "form of the others. Write them as 2024-01-31 or 2024-01-31 13:45:00"
        )
    return stamps


def _from_numbers(column: pd.Series) -> pd.Series:
    """Leave numbers as they are, unless they spell dates as 20240131 or 202401 do."""
    if not np.isfinite(column).all():
        return column.where(np.isfinite(column))
    if is_whole(column) and column.abs().max() < 2**63:
        column = column.astype("int64")
        for form, scale in (("%Y%m%d", 10_000), ("%Y%m", 100)):
            if column.min() > 1500 * scale and column.max() < 2200 * scale:
                dates = pd.to_datetime(column.astype(str), format=form, errors="coerce")
                return column if dates.isna().any() else dates
    return column


def _from_text(column: pd.Series, dayfirst: bool | None) -> pd.Series:
    """Read every stamp in the form of the first. One that doesn't fit it becomes missing."""
    column = column.astype(str)
    first = column.iloc[0]
    if match := _TIME_OF_DAY.fullmatch(first):
        if not match[1]:  # 12:30.5 is minutes and seconds, but 12:30 is hours and minutes.
            column = "0:" + column if match[2] else column + ":00"
        return pd.to_timedelta(column.str.replace(",", "."), errors="coerce")
    if match := _QUARTER_OR_MONTH.fullmatch(first):
        parts = column.str.extract(_QUARTER_OR_MONTH)[[0, 2]].astype(float)
        return from_calendar(parts[0], 3 * parts[2] - 2 if match[2] in "Qq" else parts[2])
    if match := _DAY_AND_MONTH.fullmatch(first):
        return _from_day_and_month(column, match, dayfirst)
    return _dates(column, "mixed" if _MONTH_NAME.fullmatch(first) else "ISO8601")


def _dates(column: pd.Series, form: str) -> pd.Series:
    return pd.to_datetime(column, format=form, errors="coerce", utc=True).dt.tz_localize(None)


def _from_day_and_month(
    column: pd.Series, first: re.Match[str], dayfirst: bool | None
) -> pd.Series:
    """Read dates such as 01/02/2024, in whichever order of day and month fits them all."""
    mark, year, clock = first.groups("")
    # pandas guesses the form of the time of day. 11 AM is valid on both 12- and 24-hour clocks.
    clock = re.sub(r"\d+", "11", clock, count=1).replace("PM", "AM")
    clock = (guess_datetime_format("2000-01-13" + clock) or "").removeprefix("%Y-%m-%d")
    ending = [("%Y" if len(year) == 4 else "%y") + clock]
    forms = {True: ["%d", "%m"], False: ["%m", "%d"]}
    orders = [True, False] if dayfirst is None else [dayfirst]
    readings = [_dates(column, mark.join(forms[order] + ending)) for order in orders]
    valid = [dates for dates in readings if dates.notna().all()]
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
    steps = np.diff(np.unique(_as_counts(dates)))
    return bool(len(steps) == 0 or steps.mean() < 1.5 * steps.min())


def from_calendar(year: pd.Series, month: pd.Series, **finer: pd.Series) -> pd.Series:
    """Dates from their parts. `finer` may give the day, hour, minute and second."""
    return pd.to_datetime({"year": year, "month": month, "day": 1, **finer}, errors="coerce")


def _as_counts(stamps: pd.Series) -> np.ndarray:
    """The stamps as numbers, in a unit that makes regular samples evenly spaced.

    Monthly dates are counted in months, and dates that never fall on a weekend in weekdays.
    """
    values = stamps.to_numpy()
    if values.dtype.kind not in "Mm":
        return values
    days = values.astype("M8[D]") if values.dtype.kind == "M" else None
    if days is not None and (days == values).all():
        months = days.astype("M8[M]")
        one_a_month = len(np.unique(months)) == len(np.unique(days))
        if one_a_month and np.ptp(days - months) < np.timedelta64(4, "D"):
            return months.astype("int64")
        if np.is_busday(days).all():
            return np.busday_count(days.min(), days)
    return values.astype("int64")


def missing_before(stamps: pd.Series, starts: np.ndarray) -> np.ndarray:
    """How many samples are absent before each stamp.

    `starts` is True at the first row of each trial. Within a trial, the stamps must be sorted.
    """
    steps = np.diff(_as_counts(stamps))[~starts[1:]]
    absent = np.zeros(len(stamps), dtype=np.int64)
    if len(steps) == 0:
        return absent
    # Rounding makes steps alternate, as 33 and 34 ms do at 30 Hz. The true step is the mean of
    # those near the median.
    median = np.quantile(steps, 0.5, method="lower")
    ratio = steps / steps[np.abs(steps / median - 1) <= 0.51].mean()
    whole = np.rint(ratio)
    uneven = (whole == 0) | (np.abs(ratio - whole) > 0.42)
    if uneven.mean() > 0.1:
        raise DataError(
            f"The stamps in {stamps.name!r} are not evenly spaced, so a lag has no fixed length. "
            "Resample the data, or ",
            IGNORE_TIME,
        )
    # A step that is far too short means a faulty clock. Count it as a gap, so no lag crosses it.
    absent[~starts] = np.where(whole == 0, 1, np.minimum(whole - 1, 2**40))
    return absent
