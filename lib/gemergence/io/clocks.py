"""Time stamps: reading them, and finding the samples that are missing between them."""

import re

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from gemergence.errors import DataError

_DAY_AND_MONTH = re.compile(r"\d{1,2}([/.-])\d{1,2}\1(\d{4}|\d{2})(\D.*)?")
_TIME_OF_DAY = re.compile(r"(?:\d+ days? )?\d{1,2}:\d\d(:\d\d)?([.,]\d+)?")
_QUARTER_OR_MONTH = re.compile(r"(\d{4})[ :-]?([QM])(\d{1,2})", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"\d{4}([/.-])\d\d?\1\d\d?(\D.*)?|\d{4}[/-]\d\d?")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_MONTH_NAME = re.compile(
    rf"\d\d?[ -]{_MONTH}[ -]\d\d.*|{_MONTH}[ -](\d\d?,? )?\d{{4}}.*", re.IGNORECASE
)


def is_written_time(cell: str) -> bool:
    forms = (_YEAR_FIRST, _DAY_AND_MONTH, _MONTH_NAME, _TIME_OF_DAY, _QUARTER_OR_MONTH)
    return any(form.fullmatch(cell) for form in forms)


def parse(column: pd.Series, dayfirst: bool | None) -> pd.Series:
    """Numbers, dates or durations from a column whose index holds line numbers."""
    if column.isna().any():
        raise DataError(f"Line {column.isna().idxmax()} has values but no {column.name!r}")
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
    if (column % 1 == 0).all() and column.abs().max() < 2**63:
        column = column.astype("int64")
        for form, scale in (("%Y%m%d", 10_000), ("%Y%m", 100)):
            if column.min() > 1500 * scale and column.max() < 2200 * scale:
                dates = pd.to_datetime(column.astype(str), format=form, errors="coerce")
                return column if dates.isna().any() else dates
    return column


def _from_text(column: pd.Series, dayfirst: bool | None) -> pd.Series:
    column = column.astype(str)
    first = column.iloc[0]
    if match := _TIME_OF_DAY.fullmatch(first):
        if not match[1]:  # minutes and seconds if there is a fraction, else hours and minutes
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


def _from_day_and_month(column: pd.Series, first: re.Match, dayfirst: bool | None) -> pd.Series:
    mark, year, clock = first.groups("")
    clock = re.sub(r"\d+", "11", clock, count=1).replace("PM", "AM")  # an hour that fits any form
    clock = (guess_datetime_format("2000-01-13" + clock) or "").removeprefix("%Y-%m-%d")
    ending = [("%Y" if len(year) == 4 else "%y") + clock]
    forms = {True: ["%d", "%m"], False: ["%m", "%d"]}
    orders = [True, False] if dayfirst is None else [dayfirst]
    readings = [_dates(column, mark.join(forms[order] + ending)) for order in orders]
    valid = [dates for dates in readings if dates.notna().all()]
    if len(valid) == 2 and not valid[0].equals(valid[1]):
        # Monthly dates read the wrong way round are twelve days and then a leap of a year.
        valid = [dates for dates in valid if _is_dense(dates)]
        if len(valid) != 1:
            raise DataError(
                f"The dates in {column.name!r}, such as {first[0]!r}, may have the day or the "
                "month first. Say which with dayfirst=True or dayfirst=False"
            )
    return valid[0] if valid else max(readings, key=pd.Series.count)


def _is_dense(dates: pd.Series) -> bool:
    """Whether the dates take up most of the places that their shortest step leaves."""
    steps = np.diff(np.unique(_ticks(dates)))
    return bool(len(steps) == 0 or steps.mean() < 1.5 * steps.min())


def from_calendar(year: pd.Series, month: pd.Series, **finer: pd.Series) -> pd.Series:
    return pd.to_datetime({"year": year, "month": month, "day": 1, **finer}, errors="coerce")


def _ticks(stamps: pd.Series) -> np.ndarray:
    """The stamps as numbers that rise evenly: months and weekdays count one each."""
    values = stamps.to_numpy()
    if values.dtype.kind not in "Mm":
        return values
    days = values.astype("M8[D]") if values.dtype.kind == "M" else None
    if days is not None and (days == values).all():
        months = days.astype("M8[M]")
        if len(np.unique(months)) == len(np.unique(days)) and np.ptp(
            days - months
        ) < np.timedelta64(4, "D"):
            return months.astype("int64")
        if np.is_busday(days).all():
            return np.busday_count(days.min(), days)
    return values.astype("int64")


def missing_before(stamps: pd.Series, starts: np.ndarray) -> np.ndarray:
    """How many samples are absent before each stamp. Stamps rise, except where `starts` is set."""
    steps = np.diff(_ticks(stamps))[~starts[1:]]
    absent = np.zeros(len(stamps), dtype=np.int64)
    if len(steps) == 0:
        return absent
    # Rounded stamps alternate about the true step, so average those near the median.
    median = np.quantile(steps, 0.5, method="lower")
    ratio = steps / steps[np.abs(steps / median - 1) <= 0.51].mean()
    whole = np.rint(ratio)
    uneven = (whole == 0) | (np.abs(ratio - whole) > 0.42)
    if uneven.mean() > 0.1:
        raise DataError(
            f"The stamps in {stamps.name!r} are not evenly spaced, so a lag has no fixed length. "
            "Resample the data, or pass time=False to take the rows as they come"
        )
    # A step that is far too short is a fault of the clock, which no lag should cross either.
    absent[~starts] = np.where(whole == 0, 1, np.minimum(whole - 1, 2**40))
    return absent
