"""`gemergence analyze`: from a user's file to a printed result or a report.

`catalogue` lists the measures and what each takes, and `options` lists the other options. From
those, `parser` builds the command line, and `choosing` picks a measure. Then `command` runs the
steps in turn::

    loading → preparing → measuring → formats and report → outputs

`measuring` gives `findings`, which `conclusions` puts into words.
"""

import argparse

from gemergence.analyze.parser import add_arguments, as_option
from gemergence.errors import DataError

__all__ = ["add_arguments", "run"]


def run(args: argparse.Namespace) -> int:
    """Run the command. Bad input raises a `DataError` whose advice names the command's options."""
    try:
        from gemergence.analyze import command  # `--help` needs neither NumPy nor pandas.

        command.execute(args)
        return 0
    except DataError as error:
        message = error.advice.spelled(as_option)
    except MemoryError:
        message = "There is not enough memory. Use fewer columns, rows or lags"
    raise DataError(message)  # Out here, the failed work's memory has been released.
