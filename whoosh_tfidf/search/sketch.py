"""Narrows a search to a few documents by adding its commonest terms as rows of bytes.

A row holds a term's score in every document, rounded down to a level. Adding two rows takes a few
microseconds for 100,000 documents, and each row is off by less than one level.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from whoosh_tfidf.segments.ragged import Floats, Ints
from whoosh_tfidf.weighting.matches import Matches, kth_best

Row = NDArray[np.uint8]

_DENSE = 48  # A term is worth a row if it is in more than one in this many documents.
_FOLD, _SECOND_FOLD = 16, 8
_LOW_BITS, _ONE = np.array(31, np.uint32), np.array(1, np.uint32)


def is_dense(term: Matches, size: int) -> bool:
    return term.is_cached and term.length * _DENSE > size


def contenders(
    partial: Matches,
    repeats: int,
    dense: Sequence[Matches],
    alone: Matches | None,
    limit: int,
    size: int,
) -> Ints:
    """At least the best `limit` documents, some of them several times.

    `partial` has the sums of the other terms, with each document up to `repeats` times. `alone`
    has the best documents of the dense term, if there is only one.
    """
    scale = _scale([term.bound for term in dense])
    levels = _row(dense[0], scale, size)
    if len(dense) > 1:
        levels = levels + _row(dense[1], scale, size)
        for term in dense[2:]:
            levels += _row(term, scale, size)
    # In levels. A whole score is at least its estimate, and less than `error` above it.
    estimates = partial.scores * scale
    estimates += levels.take(partial.docnums)
    error = len(dense) + 0.001
    reached = kth_best(estimates, limit * repeats) if len(estimates) > limit * repeats else 0.0

    if alone is not None:
        others = alone.docnums
    else:
        # Folding the row onto itself leaves the best level of each lane of documents.
        peaks = np.maximum.reduce(levels.reshape(_FOLD, -1))
        coarse = np.maximum.reduce(peaks.reshape(_SECOND_FOLD, -1))
        if len(coarse) > limit and coarse[coarse.argmax()] > reached:
            reached = max(reached, kth_best(coarse.astype(np.int32), limit))
        others = _reaching(levels, peaks, reached - error, dense, size)
    return np.concatenate((partial.docnums[estimates >= reached - error], others))


def add_exactly(scores: Floats, docnums: Ints, dense: Sequence[Matches], size: int) -> None:
    """Add the terms' true scores. A directory finds them without a search's cache misses."""
    words = docnums >> 5
    entries = np.array([_directory(term, size).take(words) for term in dense])
    # What is left of an entry's bits starts with the document's own.
    later = entries.astype(np.uint32) >> (docnums.astype(np.uint32) & _LOW_BITS)
    places = (entries >> 32) - np.bitwise_count(later)
    present = (later & _ONE).astype(np.float64)
    for at, term in enumerate(dense):
        scores += term.scores.take(places[at], mode="clip") * present[at]


def prepare_rows(terms: Sequence[Matches], size: int) -> None:
    """Make the rows that most queries on these terms will ask for."""
    dense = [term for term in terms if is_dense(term, size) and 1e-200 < term.bound < math.inf]
    if dense:
        scale = _scale([sorted(term.bound for term in dense)[len(dense) // 2]])
        for term in dense:
            if term.bound * scale < 256:
                _row(term, scale, size)
            _directory(term, size)


def _reaching(levels: Row, peaks: Row, needed: float, dense: Sequence[Matches], size: int) -> Ints:
    if needed <= 0:  # Then a level of 0 may hide a match.
        return Matches.joined(dense).sums(size).docnums
    if needed > 255:
        return dense[0].docnums[:0]
    level = np.uint8(math.ceil(needed))
    lanes = (peaks >= level).nonzero()[0]
    if not len(lanes):
        return lanes
    docnums = (np.arange(0, len(levels), len(peaks))[:, None] + lanes).ravel()
    return docnums[levels.take(docnums) >= level]


def _scale(bounds: list[float]) -> float:
    """Levels to a unit of score, such that their sum fits a byte.

    A power of two scales without rounding. Room for four terms lets most queries share rows.
    """
    return 2.0 ** math.floor(math.log2(255 / max(sum(bounds), 4 * max(bounds))))


def _row(term: Matches, scale: float, size: int) -> Row:
    def build() -> Row:
        row = np.zeros(size + -size % (_FOLD * _SECOND_FOLD), np.uint8)
        row[term.docnums] = (term.scores * scale).astype(np.uint8)
        return row

    return term.view(("row", scale), build)


def _directory(term: Matches, size: int) -> NDArray[np.int64]:
    """For each 32 documents: the term's postings up to their end << 32 | a bit for each holder."""

    def build() -> NDArray[np.int64]:
        holders = np.zeros(size + -size % 32, np.bool_)
        holders[term.docnums] = True
        bits = np.packbits(holders, bitorder="little").view("<u4")
        return np.bitwise_count(bits).cumsum(dtype=np.int64) << 32 | bits

    return term.view("directory", build)
