"""Terms to their numbers in a segment."""

from collections.abc import Sequence
from itertools import count

import numpy as np

from whoosh_tfidf.arrays import Ints


def sorted_order(terms: Sequence[bytes]) -> list[int]:
    """The terms' indexes, in the order of the terms."""
    # numpy sorts them by their first bytes, which leaves Python's slower sort little to do.
    roughly = np.array(terms, "S8").view(">u8").argsort()
    return sorted(roughly.tolist(), key=terms.__getitem__)


def numbered(terms: Sequence[bytes]) -> tuple[list[bytes], Ints]:
    """The distinct terms in order, and the number that each given term has among them."""
    ordered = sorted(dict.fromkeys(terms))  # Unlike a set, it keeps runs that are in order.
    numbers = dict(zip(ordered, count()))
    return ordered, np.fromiter(map(numbers.__getitem__, terms), np.intp, len(terms))
