"""Finding the rules of a genotype (section 3.4 of the paper).

A rule reads ``11 P Sr Sn b1…b6``, where each character is written as a segment: a 0 before each
of its bits, and a 1 after the last. Only rules that development can reach are read. They are
found by matching 64 offsets at a time against the characters that need one.

`gemergence.reference.geb.decoding` is the plain definition, which the tests hold this equal to.
"""

import numpy as np

from gemergence.models.geb.bits import BLOCK, bits_from, low_bits, trailing_zeros
from gemergence.models.geb.characters import EMPTY, LONGEST_CHARACTER, character_length, first_bits
from gemergence.models.geb.compiling import Record, compiled, inlined
from gemergence.models.geb.state import NO_RULE

LINK_BITS = 6
EVEN_BITS = 0x5555555555555555
NO_ROOM = -1  # returned in place of a number of rules, when the array for them is too short


@compiled
def decode(
    genotype: np.ndarray,
    length: int,
    rules: np.ndarray,
    first_rules: np.ndarray,
    search: np.ndarray,
    constants: Record,
) -> int:
    """Fill ``rules`` and return their number, or NO_ROOM if they might not all fit.

    The axiom's three characters choose first, and their choices go into ``first_rules``. Then
    sweeps along the genotype let each kept rule's successors choose, until nothing is added.
    """
    for word in range(_padded(_words(length))):  # Mark each place where a 11 starts.
        search[0, word] = bits_from(genotype, word, 0) & bits_from(genotype, word, 1)
        search[0, word] *= 64 * word < length
    count = 0
    for index in range(3):
        character = constants.axiom[index]
        chosen, count = _choose(character, genotype, length, rules, count, search, constants)
        first_rules[index] = chosen
    visiting = _next_unvisited(rules, count, -1)
    while visiting != NO_RULE:
        if count + 2 >= len(rules):
            return NO_ROOM
        rule = rules[visiting]
        rule.visited = True
        rule.replacement_rule, count = _choose(
            rule.replacement, genotype, length, rules, count, search, constants
        )
        rule.new_rule, count = _choose(rule.new, genotype, length, rules, count, search, constants)
        visiting = _next_unvisited(rules, count, rule.offset)
    return count


@inlined
def is_truncated(rule: Record) -> bool:
    """Whether a successor was longer than LONGEST_CHARACTER, and so lost its tail."""
    kept = character_length(rule.predecessor) + character_length(rule.replacement)
    kept += character_length(rule.new)
    return rule.end - rule.offset > 2 + 2 * kept + 3 + LINK_BITS


@inlined
def _words(length: int) -> int:
    """The number of words that hold any of a genotype's bits."""
    return (length + 63) >> 6


@inlined
def _padded(words: int) -> int:
    """A number of words, rounded up to whole blocks."""
    return (words + BLOCK - 1) // BLOCK * BLOCK


@inlined
def _next_unvisited(rules: np.ndarray, count: int, position: int) -> int:
    """The first unvisited rule after ``position``, wrapping round to start another sweep."""
    best, nearest = NO_RULE, 1 << 32
    for index in range(count):
        distance = (rules[index].offset - position) & low_bits(32)
        if not rules[index].visited and distance < nearest:
            best, nearest = index, distance
    return best


@inlined
def _choose(
    character: int,
    genotype: np.ndarray,
    length: int,
    rules: np.ndarray,
    count: int,
    search: np.ndarray,
    constants: Record,
) -> tuple[int, int]:
    """Find the rule that best matches a character, and add it to ``rules`` if it is new.

    The longest predecessor wins, and then the earliest. Returns the rule's index, or NO_RULE, and
    the number of rules now kept.
    """
    if character == EMPTY:
        return NO_RULE, count
    for index in range(count):  # A character that has chosen before would choose the same again.
        kept = rules[index]
        if kept.chooser == character:
            return index, count
    words = _words(length)
    candidate = rules[count]
    for depth in range(_mark_matches(character, genotype, _padded(words), search), -1, -1):
        for word in range(words):
            ends_here = search[depth, word] & bits_from(genotype, word, 2 + 2 * depth)
            while ends_here:
                offset = 64 * word + trailing_zeros(ends_here)
                ends_here &= ends_here - 1
                for index in range(count):
                    if rules[index].offset == offset:
                        rules[index].chooser = character
                        return index, count
                _read_rule(candidate, genotype, length, offset, first_bits(character, depth))
                if candidate.end <= length and not (
                    constants.overlap_filter and _overlaps(candidate, rules, count)
                ):
                    candidate.chooser = character
                    return count, count + 1
    return NO_RULE, count


@inlined
def _mark_matches(character: int, genotype: np.ndarray, words: int, search: np.ndarray) -> int:
    """Mark in ``search[k]`` each rule whose predecessor starts with the character's first k bits.

    Returns the largest k for which any rule is marked.
    """
    for depth in range(character_length(character)):
        unwanted = (character >> depth & 1) - 1  # all 1s if the character has a 0 here, else 0
        found = 0
        for word in range(words):
            goes_on = ~bits_from(genotype, word, 2 + 2 * depth)
            agrees = bits_from(genotype, word, 3 + 2 * depth) ^ unwanted
            marks = search[depth, word] & goes_on & agrees
            search[depth + 1, word] = marks
            found |= marks
        if not found:
            return depth
    return character_length(character)


@inlined
def _read_rule(
    rule: Record, genotype: np.ndarray, length: int, offset: int, predecessor: int
) -> None:
    """Fill in a rule whose 11 is at ``offset``. Its `end` may lie beyond the genotype's."""
    position = offset + 3 + 2 * character_length(predecessor)
    rule.offset, rule.predecessor, rule.visited = offset, predecessor, False
    rule.replacement, position = _read_segment(genotype, length, position)
    rule.new, position = _read_segment(genotype, length, position)
    rule.links = bits_from(genotype, 0, min(position, length)) & low_bits(LINK_BITS)
    rule.end = position + LINK_BITS


@inlined
def _read_segment(genotype: np.ndarray, length: int, position: int) -> tuple[int, int]:
    """Read a character, 32 bits at a time. Returns it and the position after its closing 1."""
    bits, count, pairs = 0, 0, 32
    while pairs == 32 and position < length:
        chunk = bits_from(genotype, 0, position)
        pairs = trailing_zeros(chunk & EVEN_BITS) >> 1
        bits |= _odd_bits(chunk) << min(count, LONGEST_CHARACTER)
        count += pairs
        position += 2 * pairs
    count = min(count, LONGEST_CHARACTER)
    return bits & low_bits(count) | 1 << count, position + 1


@inlined
def _odd_bits(word: int) -> int:
    """Bits 1, 3, 5, … of a word, packed together."""
    word = word >> 1 & EVEN_BITS
    word = (word | word >> 1) & 0x3333333333333333
    word = (word | word >> 2) & 0x0F0F0F0F0F0F0F0F
    word = (word | word >> 4) & 0x00FF00FF00FF00FF
    word = (word | word >> 8) & 0x0000FFFF0000FFFF
    return (word | word >> 16) & 0xFFFFFFFF


@inlined
def _overlaps(candidate: Record, rules: np.ndarray, count: int) -> bool:
    """Whether the candidate shares bits with a kept rule, apart from their opening 11s."""
    shared = False
    for index in range(count):
        kept = rules[index]
        shared |= (candidate.offset + 2 < kept.end) & (kept.offset + 2 < candidate.end)
    return shared
