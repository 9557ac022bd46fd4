"""Where the table lies in a text file: its separator, its names and its first row."""

import csv
import re
import statistics
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate

from gemergence.errors import DataError, Remedy
from gemergence.io.numbers import MISSING, is_number
from gemergence.series.labelled import shapes
from gemergence.series.labelled.refusals import either

SPACES = " "  # As a separator, this stands for any run of spaces and tabs.
_SEPARATORS = ["\t", ";", ",", "|", SPACES]
# A line that starts with a spreadsheet's error value, such as #N/A, is data and not a comment.
COMMENT = re.compile(r" *(?:#(?!N/A|[A-Z/0]+[!?])|%|//|```).*")
_UNIT = re.compile(
    r"[(\[].*[)\]]|-*|%|°.?|[kcmnuµμ]?(m|s|g|V|A|T|Hz|Pa)(/s.?)?|sec|min|px|deg|rad|a\.?u\.?|units?"
)
_TOTAL = re.compile(r"(grand )?(totals?|sum|mean|average|median|sd|std|min|max):?", re.IGNORECASE)
_SENTENCE = re.compile(r"[A-Z][a-z]+( [a-z]{2,})+|(.* )?(in|of|by|the|and|from|for|with) .*|.*\.")
_SPECIAL = re.compile(r'["\s]')
_NO_NUMBERS = "The file has no rows of numbers. If it holds symbols, write each as a number"

Rows = dict[int, list[str]]  # Each line's number, counted from 1, and its cells.


@dataclass(frozen=True)
class Layout:
    """How a text file lays out its table."""

    separator: str
    names: list[str] | None
    rows: Rows  # Only the first rows of data.
    width: int  # The number of fields that most rows have.


def numbered_names(count: int) -> list[str]:
    """X1, X2 and so on, for a file that names none of its columns."""
    return [f"X{i + 1}" for i in range(count)]


def split(line: str, separator: str) -> list[str]:
    """A line's cells, without their quotation marks and surrounding spaces."""
    if separator == SPACES:
        line = line.replace("\t", " ").strip()
    elif line and not _SPECIAL.search(line):  # The usual case, which needs no parser.
        return line.split(separator)
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def is_footer(cells: list[str]) -> bool:
    """Whether a line at the end of the file is empty, a remark or a row of totals."""
    label = next((cell for cell in cells if cell), "")
    if not label or _TOTAL.fullmatch(label):
        return True
    return label not in MISSING and not label[0].isdigit() and not _has_number(cells)


def find(lines: list[str], header: int | None, separator: str | None) -> Layout:
    """Work out the layout from the first lines. `header` is the names' line, or 0 for none."""
    content = {
        number: line
        for number, line in enumerate(lines, 1)
        if line.strip() and not COMMENT.match(line) and number > (header or 0)
    }
    separator = separator or _separator(list(content.values())[-12:])
    rows = {number: split(line, separator) for number, line in content.items()}
    body = [cells for cells in list(rows.values())[-50:] if _has_number(cells)]
    width = statistics.mode(map(len, reversed(body))) if body else 0
    sample = body[-5 - 1000 // (width + 1) :]  # About 1,000 cells, and at least five rows.
    numeric = _numeric_columns([cells[:width] for cells in sample])
    if not numeric:
        raise DataError(_NO_NUMBERS)
    start = next((n for n, cells in rows.items() if _is_data(cells, numeric)), min(rows))

    if header is None:
        header_lines = _header_lines(rows, start, numeric)
        header = max(header_lines, default=0)
    elif header > len(lines):
        raise DataError(f"The file has no line {header}")
    else:
        header_lines = [header] if header else []
    names = _names([split(lines[n - 1].lstrip("#% "), separator) for n in header_lines])
    if header:
        # Any row below the names that has a number is data. If it is faulty, that gets reported.
        below = (n for n in rows if n > header and (n >= start or _has_number(rows[n])))
        start = next(below, len(lines) + 1)
    data = {number: cells for number, cells in rows.items() if number >= start}
    if not data:
        raise DataError(_NO_NUMBERS)
    if not header:
        names = _commented_names(lines[: start - 1], separator, width)
    return Layout(separator, names, data, width)


def _has_number(cells: list[str]) -> bool:
    return any(map(is_number, cells))


def _separator(lines: list[str]) -> str:
    """The separator that puts the most characters into cells that are numbers."""

    def score(separator: str) -> int:
        rows = [split(line[:300], separator) for line in lines]
        if 2 * sum(len(row) > 1 for row in rows) <= len(rows):
            return -1
        return sum(len(cell) for row in rows for cell in row if is_number(cell))

    scores = {separator: score(separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    # Splitting at spaces also finds numbers inside labels such as "take 3". So prefer a tab,
    # semicolon or bar that scores nearly as well: those are seldom in a file by accident.
    return next((mark for mark in "\t;|" if scores[mark] > 0.6 * scores[best] > 0), best)


def _numeric_columns(body: list[list[str]]) -> list[int]:
    """The positions that hold numbers in at least half of the rows that fill them."""
    filled = Counter(i for cells in body for i, cell in enumerate(cells) if cell not in MISSING)
    numbers = Counter(i for cells in body for i, cell in enumerate(cells) if is_number(cell))
    return sorted(i for i in numbers if 2 * numbers[i] >= filled[i])


def _is_data(cells: list[str], numeric: list[int]) -> bool:
    """Whether a row has numbers in the `numeric` columns. One stray word among them is allowed."""
    if len(cells) <= numeric[-1]:
        return False
    filled = [cells[i] for i in numeric if cells[i] not in MISSING]
    if not filled:
        return cells[0][:1].isdigit()  # The row may be a date with no values.
    filled = filled[:50]
    words = sum(not is_number(cell) for cell in filled)
    fractions = any(is_number(cell) and not cell.isdigit() for cell in filled)
    return words == 0 or (words == 1 and fractions and len(filled) > 2)


def _header_lines(rows: Rows, start: int, numeric: list[int]) -> list[int]:
    """The lines that hold the names. The data begins at line `start`."""
    if _names_are_times(rows, start):
        return [start]
    width = numeric[-1] + 1
    above = {n: cells for n, cells in rows.items() if n < start and not set(cells) <= MISSING}
    # Look for lines that name every column but perhaps the first, which may hold row names.
    # Prefer those with as many cells as the data, and of those, the ones without numbers.
    candidates = [
        n for n, cells in above.items() if width - 1 <= len(cells) and all(cells[1:width])
    ]
    same_width = [n for n in candidates if len(above[n]) == len(rows[start]) and any(above[n])]
    only_words = [n for n in same_width if not _has_number(above[n])]
    candidates = only_words or same_width or candidates
    if not candidates:
        if _names_are_numbers(rows, start, numeric):
            return [start]
        # Several cells just above the data are names, not a title, even if there are too few.
        # The mismatch is reported later.
        return [start - 1] if sum(map(bool, above.get(start - 1, []))) > 1 else []

    block = [candidates[-1]]  # It and the lines just above it that could be names too.
    while block[0] - 1 in above and len(above[block[0] - 1]) == len(above[block[0]]):
        block.insert(0, block[0] - 1)
    if block[-1] - 1 in candidates and all(_UNIT.fullmatch(cell) for cell in above[block[-1]]):
        block.pop()
    last, full = block[-1], [n for n in block if n in candidates and above[n][0]]
    if len(full) > 1 and all(_restates(above[n], above[full[0]]) for n in full[1:]):
        return full[:1]
    if len(set(above[last])) < len(above[last]) * 0.7:  # Such as x, y, x, y under each animal.
        return [n for n in block if n == last or any(above[n][2:])]
    if last - 1 not in full or _has_number(above[last - 1]) or ":" in above[last - 1][0]:
        return [last]  # The line above it is a title or a setting, such as "Rate: 250".
    raise DataError(
        f"Lines {last - 1} and {last} could both be the column names. Say which with ",
        either("header", last - 1, last),
    )


def _restates(row: list[str], first: list[str]) -> bool:
    """Whether a row gives the names in other words, as "Track ID" does for TRACK_ID."""
    words = [[set(re.findall(r"[^\W_]+", cell.lower())) for cell in r] for r in (row, first)]
    return 2 * sum(bool(a & b) for a, b in zip(*words, strict=True)) > len(first)


def _names(rows: list[list[str]]) -> list[str] | None:
    """The names in one row, or in several. There, a name holds until the next, as when merged."""
    if len(rows) < 2:
        return rows[0] if rows else None
    spread = [list(accumulate(row, _or_left)) for row in rows[:-1]]
    if not all(row[0] and row[0] not in row[1:] for row in rows) or rows[0][0] == rows[1][0]:
        return shapes.joined_names([*spread, rows[-1]])
    # The first column says what each row of names is, as pandas and DeepLabCut write them.
    return ["", *shapes.joined_names([row[1:] for row in [*spread, rows[-1]]])]


def _or_left(left: str, cell: str) -> str:
    return cell or left


def _names_are_times(rows: Rows, start: int) -> bool:
    """Whether the first row of numbers is of successive years, which head the columns."""
    years = shapes.time_columns(rows[start])
    return len(years) > len(rows[start]) / 2 and not shapes.time_columns(rows.get(start + 1, []))


def _names_are_numbers(rows: Rows, start: int, numeric: list[int]) -> bool:
    """Whether the first row numbers the columns, as pandas does when they have no names."""
    first = [rows[start][i] for i in numeric if i < len(rows[start]) and rows[start][i]]
    later = [cells for number, cells in rows.items() if number > start]
    if len(set(first)) < max(len(first), 2) or not all(cell.isdecimal() for cell in first):
        return False
    if not later or any(all(c.lstrip("-").isdigit() for c in row if is_number(c)) for row in later):
        return False
    if first == [str(i) for i in range(len(first))] or not is_number(rows[start][0]):
        return True
    raise DataError(
        f"Line {start} alone holds whole numbers, which may be names or data. Pass ",
        Remedy("header", start),
        " for names, or ",
        Remedy("header", 0),
        " for data",
    )


def _commented_names(lines: list[str], separator: str, width: int) -> list[str] | None:
    """Names from the last comment above the data, where NumPy and many trackers put them."""
    for line in [line for line in lines if line.strip()][-1:]:
        if COMMENT.match(line) and ":" not in line:
            text = line.lstrip("#%/ \t").strip()
            for names in (split(text, mark) for mark in (separator, SPACES, ",")):
                is_remark = names == text.split(" ") and _SENTENCE.fullmatch(text)
                if len(names) == width and not is_remark:
                    return names
    return None
