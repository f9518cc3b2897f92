"""Narrows a search to a few documents by adding scores that are rounded down to a byte.

A common term is kept as a row with a byte for every document. Adding two rows takes a few
microseconds for 100,000 documents, and each term is short by less than one level.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from whoosh_tfidf.arrays import Floats, Ints
from whoosh_tfidf.weighting.matches import Matches, kth_best

Row = NDArray[np.uint8]

DENSE = 48  # A term is worth a row if it is in more than one in this many documents.
_ROUNDING = 0.001  # Levels. Far more than floats and ties can shift an estimate.
_NEGLIGIBLE = 4  # Levels. A term that can add no more, such as "the", is not worth its row.
_FOLD, _SECOND_FOLD = 16, 8


def contenders(
    sparse: Matches, terms: Sequence[Matches], dense: Sequence[Matches], limit: int, size: int
) -> Matches | None:
    """At least the best `limit` documents, with their sums over `sparse`; None if it cannot tell.

    `terms` are all the terms, and `sparse` joins the postings of those that are not `dense`.
    """
    scale = _scale(max([term.bound for term in dense]))
    # Rows are finer than the sum of all terms can be.
    divisor = int(sum([term.bound for term in terms]) * scale / 255) + 1
    if divisor > 255:
        return None
    levels, error = _sum_of_rows(dense, scale, divisor, size)
    if sparse.length:
        np.add.at(levels, sparse.docnums, (sparse.scores * (scale / divisor)).astype(np.uint8))
        error += len(terms) - len(dense)

    # Folding the row onto itself leaves the best level in each lane of documents. Those are of
    # different documents, so `limit` documents reach the `limit`-th best of them.
    peaks = np.maximum.reduce(levels.reshape(_FOLD, -1))
    few = len(peaks) < 4 * _SECOND_FOLD * limit
    coarse = peaks if few else np.maximum.reduce(peaks.reshape(_SECOND_FOLD, -1))
    if len(coarse) < limit:
        return None
    needed = math.ceil(kth_best(coarse.astype(np.int32), limit) - error - _ROUNDING)
    if needed < 1:  # Then a level of 0 may hide a winner.
        return None
    level = np.array(needed, np.uint8)
    lanes = (peaks >= level).nonzero()[0]
    docnums = (np.arange(0, len(levels), len(peaks))[:, None] + lanes).ravel()
    docnums = docnums[levels.take(docnums) >= level]

    if not len(held := (levels.take(sparse.docnums) >= level).nonzero()[0]):
        return Matches(docnums, np.zeros(len(docnums)))
    owners = docnums.searchsorted(sparse.docnums[held])
    sums = np.bincount(owners, sparse.scores[held], len(docnums))
    return Matches(docnums, sums.astype(np.float64, copy=False))


def add_exactly(scores: Floats, docnums: Ints, dense: Sequence[Matches], size: int) -> None:
    """Add the terms' true scores. A directory finds them without a search's cache misses."""
    words, bits = docnums >> _FIVE, _bit_tables.take(docnums & _LOW_BITS, axis=1)
    entries = np.array([term.view(_directory, size).take(words) for term in dense])
    places = (entries >> _HALF) - np.bitwise_count(entries & bits[0])
    weights = np.array([term.scores.take(at, mode="clip") for term, at in zip(dense, places)])  # noqa: B905
    weights *= (entries & bits[1]).astype(np.bool_)
    for row in weights:
        scores += row


_FIVE, _LOW_BITS, _HALF = np.array(5), np.array(31), np.array(32)
# For each of an entry's 32 documents: its bit and all later ones; its bit alone.
_bit_tables = np.array([(1 << 32) - (1 << np.arange(32)), 1 << np.arange(32)])


def prepare_rows(dense: Sequence[Matches], size: int) -> None:
    """Make the rows that most queries on these terms will ask for."""
    scale = _scale(sorted(term.bound for term in dense)[len(dense) // 2])
    for term in dense:
        if term.bound * scale < 256:
            term.view(_row, scale, size)
        term.view(_directory, size)


def _sum_of_rows(
    dense: Sequence[Matches], scale: float, divisor: int, size: int
) -> tuple[Row, float]:
    """The rows' sum over `divisor`, and the most levels by which that is short."""
    sums: list[Row] = []
    room, shared, error = -1.0, True, 0.0
    for term in dense:
        height = term.bound * scale
        if height < _NEGLIGIBLE and sums:
            error += height
            continue
        row = term.view(_row, scale, size)
        error += 1
        if height > room:  # A byte could overflow, so start another sum.
            sums.append(row)
            room, shared = 255 - height, True
        else:
            sums[-1] = sums[-1] + row if shared else np.add(sums[-1], row, sums[-1])
            room, shared = room - height, False
    if divisor == 1 and len(sums) == 1:
        return sums[0].copy() if shared else sums[0], error
    by = np.array(divisor, np.uint8)
    levels = sums[0] // by
    for other in sums[1:]:
        levels += other // by
    return levels, error / divisor + len(sums) * (divisor - 1) / divisor


def _scale(bound: float) -> float:
    """Levels to a unit of score, with room in a byte for four terms.

    As a power of two it scales without rounding, and is the same for most queries.
    """
    return 2.0 ** math.floor(math.log2(255 / 4 / bound))


def _row(term: Matches, scale: float, size: int) -> Row:
    row = np.zeros(size + -size % (_FOLD * _SECOND_FOLD), np.uint8)
    row[term.docnums] = (term.scores * scale).astype(np.uint8)
    return row


def _directory(term: Matches, size: int) -> NDArray[np.int64]:
    """For each 32 documents: the term's postings up to their end << 32 | a bit for each holder."""
    holders = np.zeros(size + -size % 32, np.bool_)
    holders[term.docnums] = True
    bits = np.packbits(holders, bitorder="little").view("<u4")
    return np.bitwise_count(bits).cumsum(dtype=np.int64) << 32 | bits
