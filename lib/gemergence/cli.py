"""The `gemergence` command. Heavy imports wait until a subcommand needs them."""

import argparse
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from gemergence.errors import DataError, NotebookError


class _Terminated(KeyboardInterrupt):
    """SIGTERM, raised like Ctrl-C so that workers are stopped and temporary files removed."""


def _terminate(*_: object) -> None:
    raise _Terminated


@contextmanager
def _stopping_on_sigterm() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():  # Only it can handle signals.
        yield
        return
    previous = signal.signal(signal.SIGTERM, _terminate)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line and return its exit status."""
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(
        prog="gemergence", description="G-autonomy and G-emergence of time series."
    )
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    _add_figures(commands.add_parser("figures", help="recompute the papers' figures"))
    analysis = commands.add_parser("analyze", help="measure the time series in a file")
    if "analyze" in argv:
        from gemergence import analyze

        analyze.add_arguments(analysis)
        analysis.set_defaults(run=analyze.run)

    args = parser.parse_args(argv)
    try:
        with _stopping_on_sigterm():
            status = int(args.run(args))
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # The output went to a program that stopped reading, such as `head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (DataError, NotebookError, OSError) as error:
        print(f"gemergence: {_one_line(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt as stop:
        print("\ngemergence: interrupted", file=sys.stderr)
        return 128 + (signal.SIGTERM if isinstance(stop, _Terminated) else signal.SIGINT)


def _one_line(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    return " ".join(str(error).split("\n"))


def _add_figures(parser: argparse.ArgumentParser) -> None:
    parser.description = "Run the notebooks whose figures and results are out of date."
    parser.add_argument("numbers", nargs="*", metavar="NN", help="notebooks (default: all)")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="where notebooks/, figures/ and data/ go (default: the checkout, else this folder)",
    )
    parser.add_argument(
        "--quick", action="store_true", help="use small sizes (default folder: build/quick)"
    )
    parser.add_argument(
        "--seeds",
        metavar="NAME",
        help="change every experiment's seeds (default folder: build/seeds-NAME)",
    )
    parser.add_argument(
        "--scheduler", metavar="URL", help="run on a Dask cluster, such as tcp://127.0.0.1:8786"
    )
    parser.add_argument(
        "--no-deps",
        action="store_true",
        help="read other notebooks' results as they stand, without updating them first",
    )
    parser.add_argument(
        "--jobs",
        type=int,
        default=2,
        choices=range(1, 9),
        metavar="N",
        help="notebooks to run side by side, each on all cores (default: 2)",
    )
    parser.set_defaults(run=_figures)


def _figures(args: argparse.Namespace) -> int:
    from gemergence.compendium.build import build

    # The notebooks run in processes of their own, which inherit these.
    variables = {"GEMERGENCE_SEEDS": args.seeds, "GEMERGENCE_SCHEDULER": args.scheduler}
    os.environ.update({name: value for name, value in variables.items() if value is not None})
    return 0 if build(args.numbers, args.out, args.quick, not args.no_deps, args.jobs) else 1
