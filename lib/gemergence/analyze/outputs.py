"""Where the results go: checking the files before the work, and writing them after it."""

import io
import os
import sys
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from gemergence.errors import DataError
from gemergence.runtime.files import replacing

# A character that the encoding lacks is written as its code, such as \u03a8, and so is not lost.
_UNENCODABLE = "backslashreplace"


def check(source: Path, outputs: list[Path]) -> None:
    """Refuse outputs that can't be written, or that would replace the data or each other."""
    for path in outputs:
        try:
            if _same_file(path, source):
                raise DataError(f"Writing to {path} would replace the data. Choose another name")
            _try_writing(path)
        except OSError as error:
            raise DataError(f"Can't write to {path}: {error.strerror or error}") from None
    # Files that don't exist yet can only be compared by name, and some systems ignore its case.
    names = {str(_real(path)).casefold() for path in outputs}
    if len(outputs) == 2 and (len(names) == 1 or _same_file(*outputs)):
        raise DataError("--output and --report name the same file")


def _real(path: Path) -> Path:
    """The file that a path leads to, with every link, ".." and "~" in it followed."""
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 (Path's can raise)


def _same_file(first: Path, second: Path) -> bool:
    first, second = _real(first), _real(second)
    try:
        return first.samefile(second)
    except OSError:  # One of them doesn't exist.
        return False


def _try_writing(path: Path) -> None:
    """Take the steps that writing will take, but in a scratch folder that is then removed."""
    real = _real(path)
    folder = next((parent for parent in real.parents if os.path.lexists(parent)), real)
    if not folder.is_dir():
        raise DataError(f"Can't write to {path}, because {folder} is not a folder")
    if os.path.lexists(real) or path.exists():
        if not real.is_file():
            raise DataError(f"Can't write to {path}, which is not an ordinary file")
        real.open("r+b").close()  # This changes nothing, and fails if the file is protected.
    with (
        tempfile.TemporaryDirectory(prefix=".gemergence-", dir=folder) as scratch,
        replacing(scratch / real.relative_to(folder)) as temporary,
    ):
        temporary.touch()


def write_files(contents: Mapping[Path, Iterable[str]]) -> None:
    """Write each file from its pieces of text. None is replaced until all have been written."""
    with ExitStack() as renames:
        for path, pieces in contents.items():
            temporary = renames.enter_context(replacing(_real(path)))
            with temporary.open("w", encoding="utf-8", errors=_UNENCODABLE) as file:
                file.writelines(pieces)


def write_stdout(pieces: Iterable[str], encoding: str | None) -> None:
    """Print the pieces in this encoding or, given None, in the terminal's own."""
    stdout = sys.stdout
    if not isinstance(stdout, io.TextIOWrapper):  # Such as a notebook's, which takes any text.
        stdout.writelines(pieces)
        return
    stdout.flush()
    for piece in pieces:
        stdout.buffer.write(piece.encode(encoding or stdout.encoding, _UNENCODABLE))
    stdout.flush()
