"""A node's *character*, the string of bits that names it, held in one 64-bit word.

The word has the character's bits, first bit lowest, under a 1 that marks the end. So "" is 1,
"01" is 0b110, and ``>> 1`` drops a character's first bit.

A *tag* is a character cut to its first five bits. As a number it is below 64, so a set of tags
fits in one word, and one operation tells whether two such sets have a tag in common.
"""

from gemergence.models.geb.bits import leading_zeros, low_bits
from gemergence.models.geb.compiling import inlined

EMPTY = 1
LONGEST_CHARACTER = 62
TAG_BITS = 5


def to_character(text: str) -> int:
    """The word that holds a character written as 0s and 1s."""
    return int("1" + text[::-1], 2)


def character_text(character: int) -> str:
    """The inverse of `to_character`."""
    return bin(character)[:2:-1]


@inlined
def character_length(character: int) -> int:
    return 63 - leading_zeros(character)


@inlined
def first_bits(character: int, count: int) -> int:
    """A character cut to at most ``count`` bits."""
    count = min(count, character_length(character))
    return character & low_bits(count) | 1 << count


@inlined
def starts_with(character: int, prefix: int) -> bool:
    mask = low_bits(character_length(prefix))
    return (character > mask) & ((character ^ prefix) & mask == 0)
