"""Reading rules from a genotype: section 3.4 of Channon and Damper's paper."""

import re
from collections.abc import Iterable
from typing import NamedTuple

AXIOM = ("01", "000", "001")  # the characters of the first output, hidden and input node

# A segment has a 0 before each of its information bits, and a 1 after the last of them.
SEGMENT = "((?:0[01])*)1"
# A rule is 11, then three segments (P, Sr and Sn), then six link bits.
RULE = re.compile("11" + 3 * SEGMENT + "([01]{6})")


class Rule(NamedTuple):
    """The production rule P → Sr, Sn; b1…b6.

    Attributes
    ----------
    offset, end : int
        The rule was read from ``genotype[offset:end]``.
    predecessor, replacement, new, links : str
        The paper's P, Sr, Sn and b1…b6.
    """

    offset: int
    end: int
    predecessor: str
    replacement: str
    new: str
    links: str


def decode(genotype: str, overlap_filter: bool = True) -> list[Rule]:
    """Find the rules of a genotype that development can reach.

    Parameters
    ----------
    genotype : str
        A string of 0s and 1s.
    overlap_filter : bool
        Whether to pass over a rule that shares bits with one already kept, as Channon's later
        program does. The paper has no such filter.

    Returns
    -------
    list of Rule
        In genotype order.

    Examples
    --------
    >>> from gemergence.reference import geb
    >>> [rule[2:] for rule in geb.decode("111011001011100000", overlap_filter=False)]
    [('', '1', '0', '011100'), ('1', '0', '1', '100000')]
    """
    every_rule = []
    for offset in range(len(genotype)):  # Try to read a rule that starts on each bit.
        if found := RULE.match(genotype, offset):
            predecessor, replacement, new = (segment[1::2] for segment in found.groups()[:3])
            every_rule.append(Rule(offset, found.end(), predecessor, replacement, new, found[4]))

    kept: set[Rule] = set()

    def keep_best_rule(character: str) -> None:
        for rule in best_first(every_rule, character):
            if not (overlap_filter and any(_overlap(rule, other) for other in kept - {rule})):
                kept.add(rule)
                return

    for character in AXIOM:
        keep_best_rule(character)
    count = 0
    while len(kept) > count:  # Sweep along the genotype until no more rules are reached.
        count = len(kept)
        for rule in every_rule:
            if rule in kept:
                keep_best_rule(rule.replacement)
                keep_best_rule(rule.new)
    return sorted(kept)


def best_first(rules: Iterable[Rule], character: str) -> list[Rule]:
    """The rules that match a character: the longest predecessor first, and then the earliest."""
    matching = [rule for rule in rules if character and character.startswith(rule.predecessor)]
    return sorted(matching, key=lambda rule: (-len(rule.predecessor), rule.offset))


def _overlap(first: Rule, second: Rule) -> bool:
    """Whether two rules share bits, apart from their opening 11s."""
    return first.offset + 2 < second.end and second.offset + 2 < first.end
