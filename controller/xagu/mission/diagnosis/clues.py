"""Clues to the cause of a fault, and their weights."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from xagu.errors import Cause


class Weight(IntEnum):
    """How strongly a clue points to its cause. Weights add up, as log odds do."""

    POSSIBLE = 1
    FITTING = 2
    LIKELY = 3
    STRONG = 5
    NEARLY_SURE = 9


class Clue(NamedTuple):
    """One piece of evidence for a cause, with the words that describe it to the user."""

    cause: Cause
    weight: int  # negative if the clue speaks against the cause
    shown: str = ""


Clues = Iterator[Clue]
