"""The measures that the command offers, and the options that each one takes.

To offer another measure, add it to `MEASURES`. To offer another of a measure's keyword arguments,
add an `Option` to that measure's list. The parser, the checks, the call, the conclusion and the
report all follow from that. A result needs a printout, `to_frame()` and `plot()`.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import gemergence as ge
from gemergence.analyze import options
from gemergence.analyze.options import Option, several, whole

if TYPE_CHECKING:
    import pandas as pd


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
    summary : str
        The answer in a sentence, with ``{0.value}`` and so on for the result's attributes. By
        default it is made from the table.
    extra_columns : sequence of str
        Attributes of the result to add to every row of its table.
    highlights : callable, optional
        Picks from that table what the report shows. By default it shows the first rows.
    views : sequence of str
        Further pictures for the report, as values of the argument `of` of the result's `plot`.
    tests_many_links : bool
        Whether it gives many p-values, which ``--correction`` then adjusts.
    takes_tracks : bool
        Whether it takes the positions of tracked agents, and not series.
    must_be_positive : bool
        Whether it has no test, and shows something only by being above 0.
    can_be_repeated, can_be_compared : bool
        Whether it can have an interval and a table of sensitivity; and whether two sets of files
        can be compared by it.
    """

    name: str
    function: str
    meaning: str
    shows: str
    needs: Sequence[Option] = ()
    takes: Sequence[Option] = ()
    summary: str = ""
    extra_columns: Sequence[str] = ()
    highlights: "Callable[[pd.DataFrame], pd.DataFrame] | None" = None
    views: Sequence[str] = ()
    tests_many_links: bool = False
    takes_tracks: bool = False
    must_be_positive: bool = False
    can_be_repeated: bool = True
    can_be_compared: bool = True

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
GROUP_MACROS = ["polarisation", "milling", "spread"]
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
WINDOW = whole("size", "follow the spectrum in windows of N rows", 2, spelled="--window")
DIMENSION = whole("dimension", "search for a macro of N weighted sums", 1)

ORDER = Option("order", "lags, or aic, bic, hq or auto (the default)", type=_order, metavar="N")
LAG = whole("lag", "how far ahead psi looks (default: 1)", 1)
DEGREE = whole("degree", "highest power of a lag (default: 1)", 1)
TEST = Option("test", "F is the paper's (default: robust)", choices=["robust", "F", "none"])
MODEL_FREE = ["knn", "discrete"]
ESTIMATOR = Option(
    "estimator",
    "regression, state-space, or for nonlinear links products, knn or discrete; psi takes "
    "gaussian, and it and transfer-entropy choose for themselves (auto)",
    choices=["auto", "regression", "state-space", "products", *MODEL_FREE, "gaussian"],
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
NEIGHBOURS = whole("neighbours", "how many knn uses (default: 4)", 1)
THEILER = whole("theiler", "for knn, rows up to N apart are not neighbours", 0)
STARTS = whole("starts", "of the search for a macro (default: 100)", 1)

# The options that say what is asked, and those that say how to measure it.
QUESTIONS = [*ROLES, GROUPS, PAIRWISE, BAND, WINDOW, DIMENSION]
SETTINGS = [
    ORDER,
    LAG,
    DEGREE,
    ESTIMATOR,
    TEST,
    COVARIATES,
    ANGLES,
    RATE,
    NEIGHBOURS,
    THEILER,
    STARTS,
]

_ANY_FIT = [ORDER, COVARIATES, ANGLES]
_DRAWS = [options.SURROGATES, options.SEED]
_LINEAR_MODEL = [*_ANY_FIT, TEST, ESTIMATOR, *_DRAWS]
_MODEL = [*_LINEAR_MODEL, DEGREE]
_NETWORK = [GROUPS, PAIRWISE]
_SPECTRUM = [*_ANY_FIT, TEST, RATE, SOURCE, TARGET, *_NETWORK]

_CAUSALITY = (
    "G-causality is how much one variable's past improves the prediction of another, given the "
    "past of all the rest. G-autonomy is the same for a variable's own past."
)
_PREDICTS = "the past of {source} helps to predict {target}"


def _highest_points(table: "pd.DataFrame") -> "pd.DataFrame":
    peaks = table.sort_values("value", ascending=False).drop_duplicates(["source", "target"])
    return peaks[["source", "target", "time", "frequency", "value"]]


def _best_macro(table: "pd.DataFrame") -> "pd.DataFrame":
    best = table.loc[table["optimum"] == 0, ["component", "variable", "weight", "loading"]]
    return best.sort_values("loading", key=abs, ascending=False)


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
        "transfer-entropy",
        "transfer_entropy",
        "Transfer entropy is what one variable's past tells of another's next value, beyond the "
        "past of all the rest. It assumes no model, so it sees links that are nonlinear or between "
        "symbols (Schreiber 2000).",
        _PREDICTS,
        takes=[*_ANY_FIT, SOURCE, TARGET, *_NETWORK, ESTIMATOR, NEIGHBOURS, THEILER, *_DRAWS],
        tests_many_links=True,
    ),
    Measure(
        "direction",
        "direction",
        "A positive lead means that the source predicts the target better than the reverse, and "
        "that this turns round when time is run backward. Mixed or noisy signals don't do that "
        "(Haufe et al. 2013).",
        "some variables lead others",
        takes=[*_ANY_FIT, *_NETWORK],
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
        takes=_SPECTRUM,
        tests_many_links=True,
    ),
    Measure(
        "spectrogram",
        "spectrogram",
        f"{_CAUSALITY} Here its spectrum is followed through time, in windows (Ding et al. 2000). "
        "The table gives each link's highest point.",
        _PREDICTS,
        needs=[WINDOW],
        takes=[option for option in _SPECTRUM if option is not TEST],
        summary="The windows show when links are strong. To test a band, use --band.",
        highlights=_highest_points,
        can_be_repeated=False,
        can_be_compared=False,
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
        "group-emergence",
        "group_emergence",
        "Polarisation is how far the agents head the same way, milling how far they circle their "
        "centre, and spread how far they are from it. G-emergence is how much such a variable's "
        "own past helps to predict it, times how much an agent's heading does (Seth 2010). The "
        "group is compared with copies in which each agent is shifted in time, so that none can "
        "react to another. The place and angle of the camera make no difference.",
        "the group's {macro} is more G-emergent than that of independent agents",
        takes=[MACRO, ORDER, options.BOX, options.FILL, options.SMOOTH, *_DRAWS],
        summary="{0.verdict}",
        views=["mean"],
        takes_tracks=True,
        can_be_repeated=False,
    ),
    Measure(
        "psi",
        "psi",
        "Ψ is what a macro, or variable of the whole, tells of its own future, less what the "
        "micros, or parts, tell of it one by one (Rosas et al. 2020).",
        "{macro} is causally emergent, in that it tells more of its future than its parts do",
        needs=[MACRO],
        takes=[LAG, ESTIMATOR, THEILER, ANGLES],
        must_be_positive=True,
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
    Measure(
        "find-macro",
        "find_macro",
        "A macro is a few weighted sums of the variables. Its dynamical dependence is what the "
        "variables' past adds to its own in predicting it, and the search makes that as small as "
        "it can (Barnett and Seth 2023). It is judged on rows that were held out from a search. A "
        "loading is a variable's correlation with one of the sums.",
        "some weighted sums of the variables come closer to a law of their own than chance allows",
        takes=[DIMENSION, ORDER, COVARIATES, STARTS, options.SEED],
        summary="The least dependence found is {0.value:.3g} nats, and {0.held_out:.3g} on "
        "held-out rows. {0.verdict}",
        extra_columns=["held_out", "pvalue"],
        highlights=_best_macro,
        views=["baselines"],
        can_be_repeated=False,
        can_be_compared=False,
    ),
]
