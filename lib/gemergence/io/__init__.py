"""Read a user's file as a DataFrame that the measures can take as it is.

A file passes through these modules, from left to right::

    .xlsx → spreadsheet ↘
    delimited text    →   text (with layout and numbers) → timeline (with roles and clocks)
    .npy or .npz      →   arrays

A function that takes `notes` appends a sentence to that list for each change that it makes.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from gemergence.errors import DataError, Remedy
from gemergence.io import arrays, numbers, text, timeline
from gemergence.io.refusals import either

__all__ = ["MAX_BYTES", "read_table"]

MAX_BYTES = 4_000_000_000
_UNSUPPORTED = {".xls", ".ods", ".mat", ".h5", ".hdf5", ".parquet", ".edf", ".fif", ".gz", ".zip"}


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
    r"""Read delimited text, .xlsx, .npy or .npz, up to 4 GB, as a table of series.

    The separator, the decimal mark and the line of names are found from the file itself. Rows are
    put in time order. A sample that the time stamps skip becomes a row of NaN, so that no measure
    takes the rows on either side of it for neighbours.

    Parameters
    ----------
    path : str or path-like
        The file. Its suffix tells a workbook or an array from text.
    time : str or False, optional
        The column of time stamps. By default it is found by its name or by the dates in it.
        False takes the rows as they come, and as evenly spaced.
    trial : str, sequence of str or False, optional
        The column or columns that tell trials (separate recordings) apart. By default they are
        found by names such as "trial" and "subject". False means that there are none.
    agent : str or False, optional
        In a table with a row for each agent at each time, the column that says whose row it is.
        By default it is found by names such as "id" and "track". False means that there is none.
    header : int, optional
        The number of the line that holds the names, counted from 1, or 0 if there is none.
    decimal : {".", ","}, optional
        The decimal mark.
    dayfirst : bool, optional
        True if 01/02/2024 is in February, and False if it is in January.
    missing : float, str or a sequence of them, optional
        Codes for a missing value, such as -999, besides empty cells, "NA" and the like.
        Pass "" to say that the file uses no such code.
    empty_rows : {"gap", "skip"}, optional
        Whether a row of empty cells is a missing sample or only spacing. It is needed only where
        there is no time column to show which.
    encoding : str, default "utf-8-sig"
        The encoding of a text file. The default reads UTF-8, with or without a byte-order mark.
    sheet : str, optional
        The name of the workbook's sheet. It is needed if several sheets hold numbers.
    key : str, optional
        The name of the array to take from an .npz file or a pickled dictionary.
    axes : str, optional
        What an array's axes are, such as "trial,channel,time" or "time,agent,coordinate".
    allow_pickle : bool, default False
        Whether to load pickled objects. They can run any code, so trust the file first.

    Returns
    -------
    pandas.DataFrame
        A column for each variable. The index holds the trial, the agent and the time, as far as
        the file has them. If agents have only one variable, each agent is a column instead.
        ``attrs["notes"]`` is a list of sentences on any rows that were sorted, added or left out.

    Raises
    ------
    DataError
        If the file can't be read, or can be read in two ways. In the second case, the message
        names the option that settles it.

    See Also
    --------
    gemergence.trajectories.from_table : Turn a table of tracked agents into their positions.

    Examples
    --------
    This file has semicolons and decimal commas, and it skips time 3.

    >>> import tempfile
    >>> from pathlib import Path
    >>> import gemergence as ge
    >>> lines = ["time;x;y", "1;0,5;7", "2;1,5;4", "4;2,5;6", "5;0,25;9"]
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "series.csv")
    ...     _ = path.write_text("\n".join(lines))
    ...     table = ge.read_table(path)
    >>> table["x"].to_dict()
    {1: 0.5, 2: 1.5, 3: nan, 4: 2.5, 5: 0.25}
    >>> table.attrs["notes"]
    ["'time' skips samples (1 in all), first after 2. No lag crosses these gaps."]
    """
    path = Path(path).expanduser()
    suffix = path.suffix.lower()
    codes = [] if missing is None else [str(code) for code in np.atleast_1d(missing)]
    notes: list[str] = []
    valueless_lines: list[int] = []
    if empty_rows not in (None, "gap", "skip"):
        raise DataError(Remedy("empty_rows"), " must be 'gap' or 'skip'")
    if decimal not in (None, ".", ","):
        raise DataError(Remedy("decimal"), " must be '.' or ','")
    if header is not None and header < 0:
        raise DataError(Remedy("header"), " can't be negative")
    if suffix in _UNSUPPORTED:
        raise DataError(f"Can't read {suffix} files. Save the data as CSV, .xlsx, .npy or .npz")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise DataError(f"The file is larger than {MAX_BYTES / 1e9:g} GB, the limit")
        if suffix in (".npy", ".npz"):
            stored = arrays.load(path, key, allow_pickle, MAX_BYTES)
            table = arrays.to_table(stored, axes, notes)
            if codes:
                table = table.mask(table.isin(pd.to_numeric(codes, errors="coerce")))
        else:
            content, separator = _as_text(path, encoding, sheet)
            table, valueless_lines = text.parse(
                content, notes, header=header, decimal=decimal, missing=codes, separator=separator
            )
            if empty_rows == "skip":
                table = table.drop(index=valueless_lines)
    except OSError as error:
        raise DataError(f"Can't read {path}: {error.strerror or error}") from None

    # An array already has a time index. It is arranged only if the caller names some of its
    # columns as the time, the trial or the agent.
    if "time" not in table.index.names or (table.index.nlevels == 1 and (time or trial or agent)):
        table = timeline.arrange(
            table,
            notes,
            time=time,
            trial=trial,
            agent=agent,
            dayfirst=dayfirst,
            unexplained_lines=[] if empty_rows else valueless_lines,
        )
        if "agent" in table.index.names and table.shape[1] == 1:  # Each agent is one variable.
            table = timeline.widen(table, notes).droplevel(0, axis="columns")
            table = table.rename(columns=str).rename_axis(columns=None)
    if missing is None:
        numbers.refuse_missing_codes(table)
    table.attrs["notes"] = notes
    return table


def _as_text(path: Path, encoding: str, sheet: str | None) -> tuple[str, str | None]:
    """The file as text, and its separator if that is known."""
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        from gemergence.io import spreadsheet  # openpyxl is slow to import.

        return spreadsheet.to_text(path, sheet, MAX_BYTES), "\t"
    try:
        return path.read_text(encoding=encoding), None
    except (UnicodeError, LookupError):
        raise DataError(
            f"The file is not {encoding.removesuffix('-sig')} text. Save it as UTF-8, or name its "
            "encoding, such as ",
            either("encoding", "cp1252", "utf-16"),
        ) from None
