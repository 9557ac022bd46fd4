"""Ignoring a warning in one thread only.

`warnings.catch_warnings` swaps the filters of the whole process. So it silences other threads as
well, and two threads that overlap in it can leave the warning silenced for good.
"""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def ignoring(category: type[Warning]) -> Iterator[None]:
    """Ignore warnings of `category` that this thread raises inside the `with` block."""
    thread: int | None = threading.get_ident()

    # A filter applies if `issubclass(raised, its category)`. A metaclass can decide that answer.
    class InThisThread(type):
        def __subclasscheck__(cls, raised: type) -> bool:
            return threading.get_ident() == thread and issubclass(raised, category)

    class Ignored(Warning, metaclass=InThisThread):
        pass

    warnings.simplefilter("ignore", Ignored)
    try:
        yield
    finally:
        thread = None  # If another thread has copied the filters, ours now matches nothing.
        with suppress(ValueError):
            warnings.filters.remove(("ignore", None, Ignored, None, 0))  # type: ignore[attr-defined]
