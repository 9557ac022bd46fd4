"""The measures that the command offers, and the options that each one takes.

To offer another measure, add it to `MEASURES`. To offer another of a measure's keyword arguments,
add an `Option` to that measure's list. The parser, the checks and the call all follow from that.
"""

import argparse
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import gemergence as ge
from gemergence.analyze import options
from gemergence.analyze.options import Option, given, several, whole
from gemergence.errors import DataError


def _nothing(result: object) -> str:
    return ""


@dataclass(frozen=True)
class Measure:
    """A measure, as the command offers it.

    Attributes
    ----------
    name : str
        What ``--measure`` calls it.
    function : str
        Its name in the package. The import waits until it is used, so that ``--help`` is quick.
    meaning : str
        What the report tells its reader about the measure.
    shows : str
        What a passed test shows, in words that follow "There is evidence that". The names of
        options in braces stand for the columns that they name.
    needs, takes : sequence of Option
        The options that it must be given, and the further ones that it may be given.
    aside : callable
        Gives a sentence to add to the conclusion, from the result.
    tests_many_links : bool
        Whether it gives many p-values, which ``--correction`` then adjusts.
    takes_tracks : bool
        Whether it takes the positions of tracked agents, and not series.
    """

    name: str
    function: str
    meaning: str
    shows: str
    needs: Sequence[Option] = ()
    takes: Sequence[Option] = ()
    aside: Callable[[Any], str] = _nothing
    tests_many_links: bool = False
    takes_tracks: bool = False

    @property
    def options(self) -> list[Option]:
        """Every option that goes to the function."""
        return [*self.needs, *self.takes]

    def load(self) -> Callable[..., Any]:
        """The library's function."""
        function: Callable[..., Any] = getattr(ge, self.function)
        return function

    def claim(self, names: Mapping[str, str]) -> str:
        """`shows`, with these names in it, or general words for those that aren't given."""
        return self.shows.format_map({**_UNNAMED, **names})


def _role(name: str, help: str) -> Option:
    """An option that names a column, or a group of columns if it is repeated."""
    return Option(name, help, names_columns=True, action="append", metavar="NAME")


def _order(text: str) -> int | str:
    return int(text) if re.fullmatch(r"[+-]?\d+", text) else text.lower()


MACRO = _role(
    "macro",
    "a column, made of the rest; for tracks, polarisation (default), milling or spread",
)
SOURCE = _role("source", "measure one link, from here; repeat it for a group")
TARGET = _role("target", "the link's target; alone, its G-autonomy")
ROLES = [MACRO, SOURCE, TARGET]
_UNNAMED = {"macro": "polarisation", "source": "some variables", "target": "others"}

GROUPS = several(
    "groups", "links between groups, such as left=a,b right=c,d", "GROUP", names_columns=True
)
PAIRWISE = Option(
    "conditional",
    "take each pair alone, not given the rest",
    spelled="--pairwise",
    action="store_const",
    const=False,
)
BAND = Option(
    "band", "the mean over these frequencies", type=float, nargs=2, metavar=("LOW", "HIGH")
)

ORDER = Option("order", "lags, or aic, bic, hq or auto (the default)", type=_order, metavar="N")
LAG = whole("lag", "how far ahead psi looks (default: 1)", 1)
DEGREE = whole("degree", "highest power of a lag (default: 1)", 1)
TEST = Option("test", "F is the paper's (default: robust)", choices=["robust", "F", "none"])
ESTIMATOR = Option(
    "estimator",
    "%(choices)s (default: the measure's own)",
    choices=["regression", "state-space"],
    metavar="NAME",
)
COVARIATES = several(
    "covariates", "known drivers, which are allowed for but not tested", names_columns=True
)
ANGLES = several(
    "angles",
    "columns that wrap round, in radians or as NAME=PERIOD, such as heading=360",
    none_help="no column wraps round, whatever it looks like",
    names_columns=True,
)
RATE = Option("sampling_rate", "in Hz, if the file doesn't give it", type=float, metavar="HZ")

# The options that say what is asked, and those that say how to measure it.
QUESTIONS = [*ROLES, GROUPS, PAIRWISE, BAND]
SETTINGS = [ORDER, LAG, DEGREE, ESTIMATOR, TEST, COVARIATES, ANGLES, RATE]

_ANY_FIT = [ORDER, COVARIATES, ANGLES]
_LINEAR_MODEL = [*_ANY_FIT, TEST, ESTIMATOR]
_MODEL = [*_LINEAR_MODEL, DEGREE]
_NETWORK = [GROUPS, PAIRWISE]
_SPECTRUM = [*_ANY_FIT, TEST, RATE, SOURCE, TARGET]

_CAUSALITY = (
    "G-causality is how much one variable's past improves the prediction of another, given the "
    "past of all the rest. G-autonomy is the same for a variable's own past."
)
_PREDICTS = "the past of {source} helps to predict {target}"

MEASURES = [
    Measure(
        "granger",
        "granger",
        _CAUSALITY,
        _PREDICTS,
        takes=[*_MODEL, *_NETWORK],
        tests_many_links=True,
    ),
    Measure("causality", "causality", _CAUSALITY, _PREDICTS, needs=[SOURCE, TARGET], takes=_MODEL),
    Measure(
        "autonomy",
        "autonomy",
        _CAUSALITY,
        "{target} is autonomous, in that its own past adds to what the other series predict of it",
        needs=[TARGET],
        takes=_MODEL,
    ),
    Measure(
        "direction",
        "direction",
        "A positive lead means that the source predicts the target better than the reverse, and "
        "that this turns round when time is run backward. Mixed or noisy signals don't do that "
        "(Haufe et al. 2013).",
        "some variables lead others",
        takes=_ANY_FIT,
        tests_many_links=True,
    ),
    Measure(
        "spectral",
        "spectral",
        f"{_CAUSALITY} Its spectrum shows at which frequencies a link acts (Geweke 1982). Each "
        "link's value and test in the table are over all frequencies.",
        _PREDICTS,
        takes=_SPECTRUM,
        tests_many_links=True,
    ),
    Measure(
        "band",
        "band_causality",
        f"{_CAUSALITY} Here it is averaged over one band of frequencies (Geweke 1982).",
        f"{_PREDICTS} in this band of frequencies",
        needs=[BAND],
        takes=[o for o in _SPECTRUM if o is not TEST],
        tests_many_links=True,
    ),
    Measure(
        "emergence",
        "emergence",
        "A macro is a variable of the whole, and micros are those of its parts. G-emergence is the "
        "macro's G-autonomy, which is the gain in prediction from its own past, times the mean "
        "gain from a micro's past, which is called upward G-causality (Seth 2010).",
        "{macro} is G-emergent, in that both its own past and that of its parts help to predict it",
        needs=[MACRO],
        takes=_MODEL,
        tests_many_links=True,
    ),
    Measure(
        "psi",
        "psi",
        "Ψ is what a macro, or variable of the whole, tells of its own future, less what the "
        "micros, or parts, tell of it one by one (Rosas et al. 2020).",
        "{macro} is causally emergent, in that it tells more of its future than its parts do",
        needs=[MACRO],
        takes=[LAG, ANGLES],
    ),
    Measure(
        "dynamical-dependence",
        "dynamical_dependence",
        "Dynamical dependence is what the past of the micros, or parts, adds to the macro's own in "
        "predicting it. The lower it is, the more the macro stands alone (Barnett and Seth 2023).",
        "{macro} depends on its parts, in that their past adds to its own in predicting it",
        needs=[MACRO],
        takes=_LINEAR_MODEL,
    ),
]


def choose(args: argparse.Namespace, has_tracks: bool) -> Measure:
    """The measure that is asked for. Options that it lacks or has no use for are refused."""
    name = args.measure or _default_name(args, has_tracks)
    measure = next(measure for measure in MEASURES if measure.name == name)
    present = [o for o in [*QUESTIONS, *SETTINGS] if vars(args)[o.name] is not None]
    if args.origin:  # The macro is then the agents' centre of mass.
        if MACRO not in measure.needs:
            raise DataError(f"--origin doesn't apply to {name}. Leave it out")
        present.append(MACRO)
    elif args.surrogates is not None:
        present.append(options.SURROGATES)
    for option in present:
        if option not in measure.options:
            raise DataError(f"{option.flag} doesn't apply to {name}. {_where_it_applies(option)}")
    for option in measure.needs:
        if option not in present and not (option is MACRO and has_tracks):  # Advice follows.
            raise DataError(f"The measure {name} needs {option.flag}")
    return measure


def asks_for_tracks(args: argparse.Namespace) -> bool:
    """Whether the options alone show that the file must hold tracked agents."""
    return bool(args.origin) or any(m.takes_tracks and m.name == args.measure for m in MEASURES)


def _default_name(args: argparse.Namespace, has_tracks: bool) -> str:
    if args.macro or args.origin:
        return "emergence"
    if args.band:
        return "band"
    if args.source:
        return "causality"
    return "autonomy" if args.target else "granger"


def _where_it_applies(option: Option) -> str:
    names = [measure.name for measure in MEASURES if option in measure.options]
    return f"Leave it out, or set --measure to one that takes it: {', '.join(names)}"


def groups(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The name and the members of each group in the words of --groups."""
    seen = set()
    for word in words:
        name, _, members = word.partition("=")
        if not name or not members or name in seen:
            raise DataError(
                f"Give each group a name of its own and its columns, as in --groups left=a,b "
                f"right=c,d, and not as {word!r}"
            )
        seen.add(name)
        yield name, members


def columns_named(args: argparse.Namespace) -> list[str]:
    """The columns that a measure's options name, apart from the angles."""
    named = [word for words in given(args, [*ROLES, COVARIATES]).values() for word in words]
    return named + [members for _, members in groups(args.groups or [])]
