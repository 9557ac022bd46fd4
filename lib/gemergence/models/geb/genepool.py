"""Many genotypes, packed as the kernels hold them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from gemergence.models.geb.bits import check_bits, words_for
from gemergence.models.geb.compiling import compiled
from gemergence.models.geb.decoding import NO_ROOM, decode
from gemergence.models.geb.parameters import Parameters
from gemergence.models.geb.state import RULE, constants_record, search_scratch


@dataclass(frozen=True, eq=False)
class GenePool:
    """A sequence of genotypes, packed into machine words. Each item is a string of 0s and 1s.

    Attributes
    ----------
    words : ndarray of int64
        A row for each genotype, with its first bit lowest.
    lengths : ndarray of int32
        Each genotype's number of bits.

    Examples
    --------
    >>> from gemergence.models import geb
    >>> pool = geb.GenePool.from_text(["0", "111011001011100000"])
    >>> len(pool), pool[1]
    (2, '111011001011100000')
    >>> owners, rules = pool.rules(geb.Parameters())
    >>> owners.tolist(), rules["offset"].tolist()
    ([1], [0])
    """

    words: np.ndarray
    lengths: np.ndarray

    @classmethod
    def from_text(cls, genotypes: Iterable[str]) -> Self:
        """Pack genotypes that are written out.

        Parameters
        ----------
        genotypes : iterable of str
            Strings of 0s and 1s.

        Returns
        -------
        GenePool
        """
        if isinstance(genotypes, str):
            raise TypeError("genotypes must be a list of strings, not one string")
        texts = [check_bits(genotype, "a genotype") for genotype in genotypes]
        lengths = np.array([len(text) for text in texts], np.int32)
        size = 8 * words_for(int(lengths.max(initial=0)))
        packed = b"".join(int(text[::-1], 2).to_bytes(size, "little") for text in texts)
        return cls(np.frombuffer(packed, "<i8").reshape(-1, size // 8).astype(np.int64), lengths)

    @classmethod
    def from_words(cls, words: np.ndarray, lengths: np.ndarray) -> Self:
        """Copy genotypes that are already packed, clearing whatever lies beyond the end of each.

        Parameters
        ----------
        words, lengths : ndarray
            As the attributes. The rows of ``words`` may have any width that holds the genotypes.

        Returns
        -------
        GenePool
        """
        clean = np.zeros((len(words), words_for(int(lengths.max(initial=0)))), np.int64)
        width = min(words.shape[1], clean.shape[1])
        used = (lengths[:, None] - 64 * np.arange(width)).clip(0, 64)
        clean[:, :width] = words[:, :width] & ~np.left_shift(-1, used)
        return cls(clean, lengths.astype(np.int32))

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, row: int) -> str:
        number = int.from_bytes(self.words[row].astype("<i8").tobytes(), "little")
        return f"{number:0{self.lengths[row]}b}"[::-1]

    def rules(self, parameters: Parameters) -> tuple[np.ndarray, np.ndarray]:
        """Decode every genotype at once.

        Parameters
        ----------
        parameters : Parameters
            The constants of the world that the genotypes come from.

        Returns
        -------
        owners : ndarray of int
            For each rule that development can reach, the index of the genotype that holds it.
        rules : structured ndarray
            Those rules, with fields named as in `Rule`. A character is a number: its bits, first
            bit lowest, under a 1.
        """
        constants, search = constants_record(parameters), search_scratch(self.words.shape[1])
        counts, first_rules = np.full(len(self), NO_ROOM), np.zeros(3, np.int32)
        rules = np.zeros((len(self), 8), RULE)
        while (counts == NO_ROOM).any():
            rules = np.zeros((len(self), 4 * rules.shape[1]), RULE)
            _decode_all(self.words, self.lengths, rules, counts, first_rules, search, constants)
        kept = np.arange(rules.shape[1]) < counts[:, None]
        return kept.nonzero()[0], rules[kept]


@compiled
def _decode_all(
    words: np.ndarray,
    lengths: np.ndarray,
    rules: np.ndarray,
    counts: np.ndarray,
    first_rules: np.ndarray,
    search: np.ndarray,
    constants: np.ndarray,
) -> None:
    for row in range(len(words)):
        length = np.int64(lengths[row])
        counts[row] = decode(words[row], length, rules[row], first_rules, search, constants[0])
