"""Crossover and mutation (section 3.2 of the paper)."""

import numpy as np

from gemergence.models.geb.bits import bits_from, low_bits
from gemergence.models.geb.compiling import Record, compiled
from gemergence.models.geb.randomness import random_below


@compiled
def breed(
    genotypes: np.ndarray,
    lengths: np.ndarray,
    child: int,
    first: int,
    second: int,
    stream: Record,
    constants: Record,
) -> tuple[int, int]:
    """Cross the rows ``first`` and ``second`` of ``genotypes``.

    The child, written into the row ``child``, is ``front[:cut] + back[resume:]`` with mutations.
    A coin decides which parent is the front. Returns the child's length, and how many of its bits
    come from ``first``.
    """
    cut = resume = 0
    swapped = True
    if not constants.crossover:
        second = first
    else:
        swapped = random_below(stream, 2) == 1
        if swapped:
            first, second = second, first
        cut = random_below(stream, lengths[first] + 1)
        resume = cut + constants.cut_offset * (2 * random_below(stream, 2) - 1)
        resume = max(0, min(resume, lengths[second] - 1))
    length = cut + lengths[second] - resume

    # Copy the front's whole words, then the word that holds the joint, then the back's words.
    genotype, front, back = genotypes[child], genotypes[first], genotypes[second]
    joint, used = cut >> 6, cut & 63
    for word in range(joint):
        genotype[word] = front[word]
    genotype[joint] = front[joint] & low_bits(used) | bits_from(back, 0, resume) << used
    rest = genotype[joint + 1 :]
    for word in range((length >> 6) - joint):
        rest[word] = bits_from(back, word, resume + 64 - used)

    for _ in range(constants.mutations):
        bit = random_below(stream, length)
        genotype[bit >> 6] ^= 1 << (bit & 63)
    lengths[child] = length
    return length, length - cut if swapped else cut
