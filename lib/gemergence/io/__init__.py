"""Read a user's file as a DataFrame that the measures can take as it is."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from gemergence.errors import DataError
from gemergence.io import arrays, numbers, text, timeline

__all__ = ["MAX_BYTES", "read_table"]

MAX_BYTES = 4_000_000_000
_UNREAD = {".xls", ".ods", ".mat", ".h5", ".hdf5", ".parquet", ".edf", ".fif", ".gz", ".zip"}


def read_table(
    path: str | os.PathLike[str],
    *,
    time: str | Literal[False] | None = None,
    trial: str | Sequence[str] | Literal[False] | None = None,
    agent: str | Literal[False] | None = None,
    header: int | None = None,
    decimal: Literal[".", ","] | None = None,
    dayfirst: bool | None = None,
    missing: float | str | Sequence[float | str] | None = None,
    empty_rows: Literal["gap", "skip"] | None = None,
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
    key: str | None = None,
    axes: str | None = None,
    allow_pickle: bool = False,
) -> pd.DataFrame:
    """Read delimited text, .xlsx, .npy or .npz, up to 4 GB.

    The columns are the variables. Trial, agent and time move to the index, rows are put in time
    order, and a sample that the time stamps skip becomes a row of NaN, which no lag crosses.
    `table.attrs["notes"]` says what was done. Where a file can be read in two ways, a `DataError`
    names the option that settles it.

    Args:
        path: The file.
        time: The column of time stamps. By default it is found by its name or its dates.
            False takes the rows as they come, as evenly spaced.
        trial: The column or columns that tell trials apart, found likewise. False for none.
        agent: In a long table, the column that says whose row it is. False for none.
        header: The number of the line of names, counted from 1, or 0 if there is none.
        decimal: The decimal mark.
        dayfirst: Whether 01/02/2024 is in February.
        missing: Further spellings of a missing value, such as -999.
        empty_rows: With no time column, whether a row of empty cells is a missing sample.
        encoding: That of a text file.
        sheet: The name of a workbook's sheet.
        key: The name of an array in an .npz file or a pickled dictionary.
        axes: What an array's axes are, such as "trial,channel,time" or "time,agent,coordinate".
        allow_pickle: Load pickled objects, which can run any code. Only for files that you trust.
    """
    path = Path(path).expanduser()
    suffix = path.suffix.lower()
    codes = [] if missing is None else [str(code) for code in np.atleast_1d(missing)]
    notes: list[str] = []
    hollow: list[int] = []
    if empty_rows not in (None, "gap", "skip"):
        raise DataError("empty_rows= must be 'gap' or 'skip'")
    if decimal not in (None, ".", ",") or (header or 0) < 0:
        raise DataError("decimal= must be '.' or ',', and header= can't be negative")
    if suffix in _UNREAD:
        raise DataError(f"Can't read {suffix} files. Save the data as CSV, .xlsx, .npy or .npz")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise DataError(f"The file is larger than {MAX_BYTES / 1e9:g} GB, the limit")
        if suffix in (".npy", ".npz"):
            array, names, stored_axes = arrays.load(path, key, allow_pickle, MAX_BYTES)
            if array.dtype.names and array.ndim == 1:
                table = pd.DataFrame(array)
            else:
                table = arrays.to_table(array, names, axes or stored_axes, notes)
            if codes:
                table = table.mask(table.isin(pd.to_numeric(codes, errors="coerce")))
        else:
            content, separator = _text(path, encoding, sheet)
            table, hollow = text.parse(
                content, notes, header=header, decimal=decimal, missing=codes, separator=separator
            )
            if empty_rows:
                table, hollow = table.drop(index=hollow if empty_rows == "skip" else []), []
    except OSError as error:
        raise DataError(f"Can't read {path}: {error.strerror or error}") from None

    # An array's axes are its index already, unless the caller names columns for that.
    if "time" not in table.index.names or (table.index.nlevels == 1 and (time or trial or agent)):
        table = timeline.arrange(
            table, notes, time=time, trial=trial, agent=agent, dayfirst=dayfirst, doubtful=hollow
        )
        if "agent" in table.index.names and table.shape[1] == 1:  # one variable per agent
            table = timeline.widen(table, notes).droplevel(0, axis="columns")
            table = table.rename(columns=str).rename_axis(columns=None)
    if missing is None:
        numbers.refuse_codes(table)
    table.attrs["notes"] = notes
    return table


def _text(path: Path, encoding: str, sheet: str | None) -> tuple[str, str | None]:
    """The file as text, and its separator if that is known."""
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        from gemergence.io import spreadsheet  # openpyxl is slow to import

        return spreadsheet.to_text(path, sheet, MAX_BYTES), "\t"
    try:
        return path.read_text(encoding=encoding), None
    except (UnicodeError, LookupError):
        raise DataError(
            f"The file is not {encoding.removesuffix('-sig')} text. Save it as UTF-8, or name its "
            "encoding, such as encoding='cp1252' or encoding='utf-16'"
        ) from None
