"""The checks and the advice that several of the readers share."""

import zipfile
from typing import BinaryIO

import pandas as pd

from gemergence.errors import Advice, DataError, Remedy

IGNORE_TIME = Advice("pass ", Remedy("time", False), " to take the rows as they come")
NO_NUMBERS = "The file has no rows of numbers"


def either(option: str, *values: object) -> Advice:
    """Alternative values of one option, such as "header=1 or header=2"."""
    parts = [part for value in values for part in (" or ", Remedy(option, value))]
    return Advice(*parts[1:])


def refuse_large_archive(file: BinaryIO, limit: int) -> None:
    """Refuse a zip archive, such as an .npz or .xlsx file, that unpacks to over `limit` bytes."""
    if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > limit:
        raise DataError(f"The file unpacks to over {limit / 1e9:g} GB, the limit")


def refuse_unlabelled(column: pd.Series) -> None:
    """Refuse a column of times, trials or agents that has an empty cell."""
    if column.isna().any():
        raise DataError(f"Line {column.isna().idxmax()} has values but no {column.name!r}")
