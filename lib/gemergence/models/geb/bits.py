"""Operations on 64-bit words, and on genotypes: arrays of such words, with the first bit lowest."""

from typing import Any

import numpy as np
from numba import extending, types

from gemergence.models.geb.compiling import inlined

BLOCK = 4  # The decoder searches this many words together, which suits vector instructions.
SPARE_WORDS = BLOCK + 3  # A read may run this many words past the end of a genotype.
_WITHOUT_BITS = str.maketrans("", "", "01")

# An intrinsic is a single processor instruction. Its callers leave out the first argument.
intrinsic: Any = extending.intrinsic


def words_for(length: int) -> int:
    """The number of words needed to store a genotype of this many bits."""
    return length // 64 + 1 + SPARE_WORDS


def check_bits(text: object, name: str) -> str:
    """Return ``text`` if it is a string of one or more 0s and 1s, and refuse it otherwise."""
    if not isinstance(text, str):
        raise TypeError(f"{name} must be a string of 0s and 1s, not {type(text).__name__}")
    if stray := text.translate(_WITHOUT_BITS):
        raise ValueError(f"{name} must hold only 0s and 1s, but has {min(stray)!r}")
    if not text:
        raise ValueError(f"{name} must have at least one bit")
    return text


@intrinsic
def trailing_zeros(context: Any, word: Any) -> Any:
    """The number of zeros below the lowest 1, which is 64 if there is no 1."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), emit


@intrinsic
def leading_zeros(context: Any, word: Any) -> Any:
    """The number of zeros above the highest 1."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctlz(arguments[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), emit


@inlined
def shift_down(word: int, count: int) -> np.int64:
    """``word >> count``, filling with zeros even if the word is negative."""
    return np.int64(np.uint64(word) >> np.uint64(count))


@inlined
def low_bits(count: int) -> int:
    """A word whose lowest ``count`` bits are 1, for a count from 0 to 63."""
    return (1 << count) - 1


@inlined
def bits_from(genotype: np.ndarray, word: int, offset: int) -> int:
    """The 64 bits of a genotype that start ``offset`` bits after the start of word ``word``."""
    first = np.uint64(word + (offset >> 6))  # numba needn't check an unsigned index for a minus.
    offset &= 63
    return shift_down(genotype[first], offset) | genotype[first + np.uint64(1)] << 1 << 63 - offset
