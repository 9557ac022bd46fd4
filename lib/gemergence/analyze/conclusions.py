"""What the findings come to, in plain words."""

from typing import NamedTuple

from gemergence.analyze.findings import Findings
from gemergence.analyze.options import ALPHA
from gemergence.results.resampled import NullTest
from gemergence.wording import listed

EVIDENCE, TENTATIVE, NO_EVIDENCE, INCONCLUSIVE = VERDICTS = (
    "evidence",
    "tentative evidence",
    "no evidence",
    "inconclusive",
)
_SHIFTED = "what the same agents give when each is shifted in time"
_LINKS_NAMED = 3


class Conclusion(NamedTuple):
    """The answer to the measure's question.

    Attributes
    ----------
    verdict : str
        One of `VERDICTS`.
    text : str
        The verdict and its reason, in a few sentences.
    """

    verdict: str
    text: str


def summary(findings: Findings) -> str:
    """The numbers that matter most, in a few sentences."""
    if findings.has_links:
        return _on_many(findings)
    if findings.measure.summary and not findings.is_comparison:
        return findings.measure.summary.format(findings.result)
    return _on_one(findings) + (f" {_against_the_null(findings.null)}" if findings.null else "")


def claim(findings: Findings) -> str:
    """What a passed test would show, in words that follow "whether" or "that"."""
    if findings.is_comparison:
        return f"the two sets of files differ in {findings.first['measure']}"
    return findings.measure.claim({role: listed(names) for role, names in findings.named.items()})


def conclude(findings: Findings) -> Conclusion:
    """Whether the data bears out the measure's claim, given its tests and its warnings."""
    verdict, sentences = _weigh(findings, claim(findings))
    if findings.loaded.origin:
        sentences.append(
            "This is for one origin, and another can give another answer. With neither --origin "
            "nor --measure, tracks get a measure that needs none."
        )
    return Conclusion(verdict, " ".join(filter(None, sentences)))


def _weigh(findings: Findings, claim: str) -> tuple[str, list[str]]:
    passes = _passes(findings)
    if doubt := _reason_not_to_conclude(findings, passes):
        return INCONCLUSIVE, ["Inconclusive.", doubt, f"So we can't say whether {claim}."]
    if not passes:
        hidden = ", or hidden by what the warnings describe" if findings.warnings else ""
        limit = f"That doesn't rule it out: an effect may be too weak for this much data{hidden}."
        if _rests_on_its_sign(findings):
            limit = "That doesn't rule it out: parts that tell the same thing push the value down."
        return NO_EVIDENCE, [f"There is no evidence that {claim}.", limit]
    which = _differences(findings) if findings.is_comparison else _strongest_links(findings)
    if findings.warnings:
        caution = "Read the warnings first: what they describe can mislead the measure."
        return TENTATIVE, [f"There is tentative evidence that {claim}.", which, caution]
    return EVIDENCE, [f"There is evidence that {claim}.", which]


def _rests_on_its_sign(findings: Findings) -> bool:
    return findings.measure.must_be_positive and not findings.is_comparison


def _passes(findings: Findings) -> bool:
    """Whether the deciding test is passed. That is the null's, if there is one."""
    if _rests_on_its_sign(findings) and findings.first["value"] <= 0:
        return False
    if findings.null:
        return findings.null.pvalue <= ALPHA
    if _rests_on_its_sign(findings) and findings.interval:
        return bool(findings.first["low"] > 0)
    return findings.passes


def _reason_not_to_conclude(findings: Findings, passes: bool) -> str:
    """Why the test, if there was one, doesn't settle the question. It is "" if it does."""
    null = findings.null
    if _rests_on_its_sign(findings):
        if findings.first["value"] <= 0:
            return ""
        if not null and not findings.interval:
            return "The value is above 0, but chance can do that. To test it, add --interval."
    if findings.has_links and findings.links.empty:
        return "One series has no links. To test its autonomy, name it with --target."
    if findings.loaded.origin and not null:
        return "Even independent agents score on this measure, and --surrogates 0 skipped them."
    if not null and not findings.is_tested and not _rests_on_its_sign(findings):
        return "No test was made, and chance alone gives values other than 0."
    if null and null.pvalue_below <= ALPHA:
        return "The group scores less than independent agents do, as a tight group can."
    if (least := getattr(findings.result, "least_pvalue", 0)) >= ALPHA:
        return f"With so few files, p could not have come out below {least:.2g}."
    if passes and null and findings.is_tested and not findings.passes:
        return (
            "The group scores more than independent agents do, but it fails the measure's own "
            "test, and a drift that the agents share can do that."
        )
    if passes and findings.is_matrix and not (findings.correction or findings.is_comparison):
        count = len(findings.links)
        if findings.links["pvalue"].min() * count >= ALPHA:  # Not even the best link stands out.
            return (
                f"With no correction, chance alone passes about {ALPHA:.0%} of the {count:,} links."
            )
    if passes and findings.sensitivity and findings.sensitivity.overturns:
        return "The test passes with these settings, but fails with others that are as sound."
    return ""


def _on_one(findings: Findings) -> str:
    first = findings.first
    tests = {"pvalue": "p", "f_pvalue": "the less safe F-test's p"}
    pvalues = [f"{tests[k]} = {p:.2g}" for k, p in first.filter(list(tests)).dropna().items()]
    test = f" ({'; '.join(pvalues)})" if pvalues else ""
    name = f"The difference in {first['measure']}" if findings.is_comparison else first["measure"]
    sentence = f"{name[0].upper()}{name[1:]} is {first['value']:.3g}{test}."
    if bounds := findings.interval:
        sentence += (
            f" Allowing for bias, its 95% interval is {bounds.low:.3g} to {bounds.high:.3g}."
        )
    return sentence


def _on_many(findings: Findings) -> str:
    if not findings.is_tested:
        return "No link was tested."
    found, tested = len(findings.significant_links), len(findings.links)
    if findings.is_comparison:
        return f"{found} of {tested:,} differences have p < {ALPHA}, corrected for their number."
    correction = findings.correction
    after = f"after {correction.replace('fdr', 'FDR')}" if correction else "with no"
    return f"{found:,} of {tested:,} links have p < {ALPHA} {after} correction."


def _against_the_null(null: NullTest) -> str:
    if null.pvalue_below <= ALPHA:
        return f"The value is below {_SHIFTED} (lower tail p = {null.pvalue_below:.2g})."
    side = "within" if null.pvalue > ALPHA else "above"
    return f"The value is {side} {_SHIFTED} (p = {null.pvalue:.2g})."


def _strongest_links(findings: Findings) -> str:
    if not findings.is_matrix:
        return ""
    links = findings.significant_links
    ends = links[["source", "target"]].head(_LINKS_NAMED).to_numpy()
    *others, last = (f"from {listed([source])} to {listed([target])}" for source, target in ends)
    if not others:
        return f"The one link runs {last}."
    which = f"Of the {len(links)} links, the strongest" if len(links) > len(ends) else "The links"
    return f"{which} run {', '.join(others)} and {last}."


def _differences(findings: Findings) -> str:
    clearest = findings.links.iloc[0]
    side = f"is {'higher' if clearest['value'] > 0 else 'lower'} in the first set"
    if not findings.has_links:
        return f"It {side}."
    places = {"source": "from", "target": "to", "frequency": "at the frequency"}
    where = [f"{word} {listed([clearest[end]])}" for end, word in places.items() if end in clearest]
    return f"The clearest difference is {' '.join(where)}, where it {side}."
