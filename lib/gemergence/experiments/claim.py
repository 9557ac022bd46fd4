"""A verdict on one of a paper's claims, with its evidence."""

from typing import NamedTuple


class Claim(NamedTuple):
    """One of a paper's claims, under one reading: one way to settle what the paper leaves open.

    Attributes
    ----------
    id : str
        The claim's name, which all of its readings share. Readers see the sentence that
        `compendium/statements.py` lists under it or, if there is none, `paper`.
    reading : str
        The reading's name.
    paper, measured : str
        What the paper says, and what we found.
    verdict : str
        One of `gemergence.experiments.verdicts.VERDICTS`.

    Examples
    --------
    >>> from gemergence.experiments.claim import Claim
    >>> from gemergence.experiments.verdicts import verdict
    >>> Claim("growth", "literal", "It grows, and fast", "Slowly", verdict(True, False)).verdict
    'partly'
    """

    id: str
    reading: str
    paper: str
    measured: str
    verdict: str
