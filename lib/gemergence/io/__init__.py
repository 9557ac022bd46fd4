"""Read a user's file as a DataFrame that the measures can take as it is.

A file passes through these modules, and then through the same rules as a DataFrame::

    formats → text (with layout and numbers), spreadsheet or arrays → series.labelled → codes
"""

import glob
import os
import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gemergence.errors import DataError, Remedy
from gemergence.io import arrays, codes, formats, text
from gemergence.series.labelled import frames, objects, points, shapes, signs
from gemergence.series.labelled.refusals import LINE
from gemergence.series.labelled.roles import Choices
from gemergence.wording import listed

__all__ = ["MAX_BYTES", "read_table"]

MAX_BYTES = 4_000_000_000

File: TypeAlias = str | os.PathLike[str]


def read_table(
    path: File | Sequence[File] | pd.DataFrame | ArrayLike,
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
    min_confidence: float | None = None,
    drop_agents: str | int | Sequence[str | int] = (),
) -> pd.DataFrame:
    r"""Read a file of up to 4 GB, or a table in memory, as a table of series.

    The separator, the decimal mark and the line of names are found from the file itself. Rows are
    put in time order. A sample that the time stamps skip becomes a row of NaN, so that no measure
    takes the rows on either side of it for neighbours.

    Parameters
    ----------
    path : str, path-like, list of them, DataFrame or array
        The file. Its suffix gives its format: text (perhaps compressed), .xlsx, .npy, .npz, .mat,
        HDF5, Parquet, SLEAP's, or a recording that MNE reads. Several files, or a pattern such as
        "fish*.npz", are the agents or the trials of one recording. A DataFrame, an array or an
        object of MNE's or xarray's is read as a file of it would be.
    time : str or False, optional
        The column of time stamps, or several such as "year,week". By default it is found by its
        name or by the dates in it.
        False takes the rows as they come, and as evenly spaced.
    trial : str, sequence of str or False, optional
        The column or columns that tell trials (separate recordings) apart. By default they are
        found by names such as "trial" and "subject". False means that there are none. The clock's
        name starts a new trial wherever the clock starts again.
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
        Numbers count in variables only. Pass "" to say that the file uses no such code.
    empty_rows : {"gap", "skip"}, optional
        Whether a row of empty cells is a missing sample or only spacing. It is needed only where
        there is no time column to show which.
    encoding : str, default "utf-8-sig"
        The encoding of a text file. The default reads UTF-8, with or without a byte-order mark.
    sheet : str, optional
        The name of the workbook's sheet. It is needed if several sheets hold numbers.
    key : str, optional
        The name of the array or table to take from a file that holds several.
    axes : str, optional
        What an array's axes are, such as "trial,channel,time" or "time,agent,coordinate".
    allow_pickle : bool, default False
        Whether to load pickled objects. They can run any code, so trust the file first.
    min_confidence : float, optional
        In a tracker's file, a point with a lower likelihood or score than this becomes a gap.
    drop_agents : str, int or a sequence of them, optional
        The agents to leave out, such as a track that splits.

    Returns
    -------
    pandas.DataFrame
        A column for each variable. The index holds the trial, the agent and the time, as far as
        the file has them. If agents have only one variable, each agent is a column instead.
        ``attrs["notes"]`` is a list of sentences on which columns were taken as what, and on any
        rows that were sorted, added or left out. The measures leave out any column of text.
        ``attrs["sampling_rate"]`` is the rate in Hz, if the file states it.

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
    >>> print(*table.attrs["notes"], sep="\n")
    'time' skips samples (1 in all), first after 2. No lag crosses these gaps.
    Took 'time' as the clock.
    """
    if empty_rows not in (None, "gap", "skip"):
        raise DataError(Remedy("empty_rows"), " must be 'gap' or 'skip'")
    if decimal not in (None, ".", ","):
        raise DataError(Remedy("decimal"), " must be '.' or ','")
    if header is not None and header < 0:
        raise DataError(Remedy("header"), " can't be negative")
    dropped = [str(name) for name in np.atleast_1d(np.asarray(drop_agents, dtype=object))]
    choices = Choices(time, trial, agent, dayfirst, dropped)
    numbers, words = codes.split([] if missing is None else np.atleast_1d(missing))

    def read(one: File | pd.DataFrame | ArrayLike, choices: Choices) -> pd.DataFrame:
        content: pd.DataFrame | tuple[str, str | None]
        if isinstance(one, str | os.PathLike):
            file = Path(one).expanduser()
            source = formats.Source(file, MAX_BYTES, encoding, sheet, key, axes, allow_pickle)
            content = formats.load(source)
        else:
            content = _in_memory(one, key, axes)
            choices = replace(choices, in_memory=not isinstance(one, np.ndarray))
        if isinstance(content, tuple):
            parsed = text.parse(content[0], content[1], header, decimal, words)
        else:
            content = shapes.with_joined_names(content)
            parsed = text.Parsed(content.replace(words, np.nan) if any(words) else content, [], {})
        table = codes.without(_settled(parsed, choices, min_confidence, empty_rows), numbers)
        if missing is None:
            codes.refuse_undeclared(table[_in_use(table)])
        if "agent" not in table.index.names:
            table.attrs["notes"] += points.on_swapped_columns(table)
        return table

    files = matching_files(path)
    if len(files) < 2:
        return read(files[0] if files else path, choices)
    each = replace(
        choices,
        trial=None if trial in ("file", ["file"]) else trial,
        agent=None if agent == "file" else agent,
        drop_agents=(),
    )
    return _joined({file: _naming(file, partial(read, file, each)) for file in files}, choices)


def matching_files(path: object) -> list[Path]:
    """The files that a name, a list or a pattern stands for. There are none if `path` is data."""
    if isinstance(path, list | tuple) and path and isinstance(path[0], str | os.PathLike):
        return list(dict.fromkeys(file for one in path for file in matching_files(one)))
    if not isinstance(path, str | os.PathLike):
        return []
    file = Path(path).expanduser()
    matches = [] if os.path.lexists(file) else sorted(glob.glob(str(file)))  # noqa: PTH207
    return [Path(match) for match in matches] or [file]


def _in_memory(data: object, key: str | None, axes: str | None) -> pd.DataFrame:
    if objects.is_object(data):
        return objects.to_frame(data)
    if isinstance(data, pd.DataFrame | pd.Series):
        return data if isinstance(data, pd.DataFrame) else data.to_frame()
    if isinstance(data, np.ndarray):
        return arrays.to_table(data, key, axes)
    raise DataError(f"Pass a file's name, a DataFrame or an array, not {type(data).__name__}")


def _settled(
    parsed: text.Parsed, choices: Choices, min_confidence: float | None, empty_rows: str | None
) -> pd.DataFrame:
    """Apply the rules for tables. A column that mixes numbers and words may only be a label."""
    table, valueless, faults = parsed
    for name, fault in faults.items():
        if name == choices.time or signs.kind(name) in ("time", "perhaps time"):
            raise fault
    if empty_rows == "skip":
        table = table.drop(index=valueless)
    unexplained = [] if empty_rows else valueless
    table = frames.settle(table, choices, min_confidence, unexplained).table
    labels = [*(table.attrs["roles"]["trial"] or []), *(table.attrs["roles"]["agent"] or [])]
    unused = table.columns.difference(_in_use(table), sort=False)
    for name, fault in faults.items():
        if name not in labels and name not in unused:
            raise fault
    if table.index.names == [None] and parsed.table.index.name != LINE:
        table = objects.with_rate(table.rename_axis("time"), objects.sampling_rate(table))
    return table


def _in_use(table: pd.DataFrame) -> list[Hashable]:
    """The columns that will be measured. Of tracked agents, those are only the coordinates."""
    places = points.planar(table) if "agent" in table.index.names else {}
    return [name for axes in places.values() for name in axes.values()] or list(table)


def _naming(file: Path, read: partial[pd.DataFrame]) -> pd.DataFrame:
    try:
        return read()
    except DataError as error:
        raise DataError(f"{file.name}: ", error.advice) from None


def _joined(tables: dict[Path, pd.DataFrame], choices: Choices) -> pd.DataFrame:
    """Several files as one table. They are agents if they hold places and are named like fish1."""
    (first_file, first), *others = tables.items()
    for file, table in others:
        if set(table) != set(first) or table.index.names != first.index.names:
            raise DataError(
                f"{file.name} has other columns than {first_file.name}, so they make no recording"
            )
    stems = [file.name.partition(".")[0] for file in tables]
    names = stems if len(set(stems)) == len(stems) else [str(file) for file in tables]
    endings = [re.search(r"([^\W\d_]+)[\W_]?\d+$", stem) for stem in stems]
    are_agents = choices.agent == "file" or (
        choices.trial not in ("file", ["file"])
        and "agent" not in first.index.names
        and bool(points.planar(first))
        and all(end and signs.kind(end[1]) in ("agent", "id") for end in endings)
    )
    table = pd.concat(tables.values(), keys=names, names=["file"])
    notes = list(dict.fromkeys(note for one in tables.values() for note in one.attrs["notes"]))
    kind = "an agent" if are_agents else "a trial"
    table.attrs = first.attrs | {"notes": [f"Each of {listed(names, 4)} is {kind}.", *notes[:10]]}
    trials = ["file"] * (not are_agents) + ["trial"] * ("trial" in first.index.names)
    together = Choices(
        time=False if choices.time is False else None,
        trial=trials or False,
        agent="file" if are_agents else "agent" if "agent" in first.index.names else False,
        drop_agents=choices.drop_agents,
        in_memory=True,
    )
    return frames.settle(table, together).table
