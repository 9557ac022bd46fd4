"""What the papers claim: a plain sentence for each claim, and where the paper makes it.

A notebook names a claim by its id. Readers see these sentences instead, in the notebook's table of
verdicts, in the replication report and in the README.
"""

from typing import NamedTuple

MAIN, SUPPORTING, BEYOND = KINDS = (
    "main findings",
    "supporting checks",
    "results beyond the papers",
)


class Statement(NamedTuple):
    """A claim in everyday words.

    Attributes
    ----------
    sentence : str
        What is claimed, with no full stop.
    source : str
        The paper, and its figure, table or section.
    """

    sentence: str
    source: str


def _seth(place: str, sentence: str) -> Statement:
    return Statement(sentence, f"Seth, {place}")


def _geb(place: str, sentence: str) -> Statement:
    return Statement(sentence, f"Channon and Damper, {place}")


# What the papers' abstracts, summaries and conclusions state, once each.
_MAIN = {
    "table1-pattern": _seth(
        "Table 1",
        "In a small test system, G-autonomy picks out the variables that drive themselves",
    ),
    "predator-order": _seth(
        "Figure 3",
        "A predator is most autonomous if it moves at random, then if it evolved, then if hunger "
        "guides it, and least if it chases one prey",
    ),
    "evolution-raises-autonomy": _seth(
        "Figure 3 and §3.3", "Evolution makes a predator more autonomous"
    ),
    "flock-order": _seth(
        "Figure 5", "A lifelike flock is more emergent than a rigid or a random one"
    ),
    "downward-order": _seth(
        "Figure 7", "A lifelike flock steers its own birds more than a rigid or a random one does"
    ),
    "geb-spinners": _geb(
        "Figure 3",
        "The first species to take over Geb is always the spinners, which turn in circles as they "
        "fight and mate",
    ),
    "geb-mutual-activation": _geb(
        "Figure 3 and §4.1", "Spinners cooperate, by keeping each other turning"
    ),
    "geb-rebels": _geb(
        "Figure 4", "Rebels evolve, which turn to face the spinners and hold course as they attack"
    ),
    "geb-coevolution": _geb("§4.2", "One species evolves to overcome another"),
    "geb-later-species": _geb("Figure 5", "Further species keep appearing"),
}

# Variants of an analysis, checks of a regression, and lesser observations.
_SUPPORTING = {
    "table1-values": _seth(
        "Table 1", "The test system's five significant values are 8.4, 7.7, 7.3, 7.9 and 7.0"
    ),
    "predator-nonlinear": _seth(
        "Figure 3B", "The predators rank the same way when the prediction is nonlinear"
    ),
    "predator-order-8": _seth(
        "§3.2.2", "The predators rank the same way when the prediction looks 8 steps back, not 4"
    ),
    "predator-stationary": _seth(
        "§3.2.2", "The predator's and the prey's steps are stationary: their statistics don't drift"
    ),
    "predator-aic": _seth(
        "§3.2.2", "On average, predator and prey are best predicted from their last 3.9 steps"
    ),
    "predator-fit": _seth(
        "§3.2.2",
        "The prediction explains 86% of the variance in the predator's and the prey's steps",
    ),
    "evolution-converges": _seth(
        "Appendix", "Evolution reliably makes a good hunter in about 100 generations"
    ),
    "flock-significance": _seth(
        "Figure 5",
        "Emergence is significant in every lifelike and every rigid flock, and not in random ones",
    ),
    "flock-appearance": _seth(
        "Figure 5", "The three settings give a lifelike flock, a rigid formation and random flight"
    ),
    "flock-aic": _seth("§4.1", "On average, a flock is best predicted from its last 5 steps"),
    "sweep-correlation": _seth(
        "Figure 6", "Linear and nonlinear emergence rise and fall together as the birds' rules vary"
    ),
    "sweep-smooth": _seth("Figure 6", "Emergence mostly changes smoothly as the birds' rules vary"),
    "sweep-transition": _seth(
        "Figure 6", "Emergence can jump when the birds' pull towards the centre is switched off"
    ),
    "sweep-nonstationary": _seth(
        "Figure 6", "Some settings of the birds' rules reliably give series whose statistics drift"
    ),
    "geb-growth": _geb("§4.1", "Genomes first lengthen until they can hold a rule for growth"),
    "geb-early-strategies": _geb(
        "§4.1",
        'Before the spinners, agents that "do everything" or "go forwards and kill" dominate',
    ),
    "geb-timing": _geb("§4.1", "Spinners take over after 10,000 to 20,000 steps"),
    "geb-signal-channel": _geb(
        "Figure 3", "Spinners sense each other through outputs that cause no action"
    ),
    "geb-offspring-beyond": _geb(
        "§4.1", "A spinner's child is normally born on the far side of the mate that it kills"
    ),
    "geb-shared-morphology": _geb(
        "§4.2", "Rebels' neural networks share some of the spinners' structure"
    ),
    "geb-hybrids": _geb("§4", "A child of two species is probably unfit, or joins one of them"),
}

# What neither paper claims to have shown.
_BEYOND = {
    "geb-open-ended": _geb("§5", "Evolution in Geb never stops producing something new"),
    "emergence-predictor": _seth("§5.2", "A whole looks less emergent to a better predictor"),
    "emergence-hidden": _seth(
        "§5.2", "A whole looks more emergent if some of its parts are hidden"
    ),
    "flock-phases": _seth(
        "§5.2.2", "Random, lifelike and rigid flocks are like a gas, a liquid and a solid"
    ),
}

STATEMENTS = _MAIN | _SUPPORTING | _BEYOND


def kind(claim: str) -> str:
    """Which of the `KINDS` the claim with this id is. One that isn't listed is supporting."""
    return MAIN if claim in _MAIN else BEYOND if claim in _BEYOND else SUPPORTING


def statement(claim: str, paper: str) -> Statement:
    """The claim with this id. One that isn't listed has its notebook's words, which are `paper`."""
    return STATEMENTS.get(claim, Statement(paper, ""))
