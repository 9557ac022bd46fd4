"""The measures that the command offers, and the options that each one takes.

To offer another measure, add it to `MEASURES`. To offer another of a measure's keyword arguments,
add an `Option` to that measure's list. The parser, the checks and the call all follow from that.
"""

import argparse
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import gemergence as ge
from gemergence.analyze.options import Option, flag, given, several, whole
from gemergence.errors import DataError

if TYPE_CHECKING:
    from gemergence.analyze.findings import Outcome


@dataclass(frozen=True)
class Measure:
    """A measure, as the command offers it.

    Attributes
    ----------
    name : str
        What ``--measure`` calls it.
    load : callable
        Returns the library's function. The import waits until then, so that ``--help`` is quick.
    meaning : str
        What the report tells its reader about the measure.
    needs, takes : sequence of Option
        The options that it must be given, and the further ones that it may be given.
    tests_many_links : bool
        Whether it gives many p-values, which ``--correction`` then adjusts.
    """

    name: str
    load: Callable[[], Callable[..., "Outcome"]]
    meaning: str
    needs: Sequence[Option] = ()
    takes: Sequence[Option] = ()
    tests_many_links: bool = False

    @property
    def options(self) -> list[Option]:
        """Every option that goes to the function."""
        return [*self.needs, *self.takes]


def _group(name: str, help: str) -> Option:
    """An option that names a column, or a group of columns if it is repeated."""
    return Option(name, help, names_columns=True, action="append", metavar="NAME")


def _order(text: str) -> int | str:
    return int(text) if re.fullmatch(r"[+-]?\d+", text) else text.lower()


MACRO = _group("macro", "the macro variable; the other columns are its micros")
SOURCE = _group("source", "measure one link, from here; repeat it for a group")
TARGET = _group("target", "the link's target; alone, its G-autonomy")

ANGLES = several(
    "angles",
    "columns that wrap round, in radians or as NAME=PERIOD, such as heading=360",
    none_help="no column wraps round, whatever it looks like",
    names_columns=True,
)

_ANY_FIT = [
    Option("order", "lags, or aic, bic, hq or auto (the default)", type=_order, metavar="N"),
    several(
        "covariates", "known drivers, which are allowed for but not tested", names_columns=True
    ),
    ANGLES,
]
_LINEAR_MODEL = [
    *_ANY_FIT,
    Option("test", "F is the paper's (default: robust)", choices=["robust", "F", "none"]),
    Option(
        "estimator",
        "(default: regression, but state-space for dynamical dependence)",
        choices=["regression", "state-space"],
    ),
]
_MODEL = [*_LINEAR_MODEL, whole("degree", "highest power of a lag (default: 1)", 1)]

_CAUSALITY = (
    "G-causality is how much one variable's past improves the prediction of another, given the "
    "past of all the rest. G-autonomy is the same for a variable's own past."
)

MEASURES = [
    Measure("granger", lambda: ge.granger, _CAUSALITY, takes=_MODEL, tests_many_links=True),
    Measure("causality", lambda: ge.causality, _CAUSALITY, needs=[SOURCE, TARGET], takes=_MODEL),
    Measure("autonomy", lambda: ge.autonomy, _CAUSALITY, needs=[TARGET], takes=_MODEL),
    Measure(
        "direction",
        lambda: ge.direction,
        "A positive lead means that the source predicts the target better than the reverse, and "
        "that this turns round when time is run backward. Mixed or noisy signals don't do that "
        "(Haufe et al. 2013).",
        takes=_ANY_FIT,
        tests_many_links=True,
    ),
    Measure(
        "emergence",
        lambda: ge.emergence,
        "G-emergence is a macro variable's G-autonomy, the gain from its own past, times its mean "
        "G-causality from the micro variables (Seth 2010).",
        needs=[MACRO],
        takes=_MODEL,
        tests_many_links=True,
    ),
    Measure(
        "psi",
        lambda: ge.psi,
        "Ψ is what a macro variable tells of its own future, less what the micro variables tell "
        "one by one (Rosas et al. 2020).",
        needs=[MACRO],
        takes=[whole("lag", "how far ahead psi looks (default: 1)", 1), ANGLES],
    ),
    Measure(
        "dynamical-dependence",
        lambda: ge.dynamical_dependence,
        "Dynamical dependence is what the micro variables' past adds to the macro's own. The lower "
        "it is, the more the macro stands alone (Barnett and Seth 2023).",
        needs=[MACRO],
        takes=_LINEAR_MODEL,
    ),
]

# Each option once, however many measures share it.
NEEDED = list(dict.fromkeys(option for measure in MEASURES for option in measure.needs))
TAKEN = list(dict.fromkeys(option for measure in MEASURES for option in measure.takes))


def choose(args: argparse.Namespace) -> Measure:
    """The measure that is asked for. Options that it lacks or has no use for are refused."""
    name = args.measure or _default_name(args)
    measure = next(measure for measure in MEASURES if measure.name == name)
    present = list(given(args, [*NEEDED, *TAKEN]))
    if args.origin:  # The macro is then the agents' centre of mass.
        if MACRO not in measure.needs:
            raise DataError(f"--origin doesn't apply to {name}, which has no macro")
        present.append(MACRO.name)
    accepted = [option.name for option in measure.options]
    if unused := [keyword for keyword in present if keyword not in accepted]:
        raise DataError(f"{flag(unused[0])} doesn't apply to {name}")
    if absent := [option.name for option in measure.needs if option.name not in present]:
        raise DataError(f"The measure {name} needs a {flag(absent[0])}")
    return measure


def _default_name(args: argparse.Namespace) -> str:
    if args.macro or args.origin:
        return "emergence"
    if args.source:
        return "causality"
    return "autonomy" if args.target else "granger"
