"""The exact best documents for a sum of terms, by whichever of three ways costs least.

Each way adds a document's scores from the shortest term to the longest, so all give the same bits.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from whoosh_tfidf.segments.ragged import Floats, Ints
from whoosh_tfidf.weighting.matches import NO_MATCHES, Matches

# Measured costs in nanoseconds. They steer the choice, and never change the result.
_ADD_A_POSTING = 4.5
_LOOK_UP_A_POSTING = 14.0
_SKETCH_A_DOCUMENT = 0.17
_SKETCH_A_TERM = 4_000.0

_DENSE = 48  # A term in more than one in this many documents is sketched as a whole row.
_SKETCHED_TERMS = 40  # Each term adds a level of error, and there are only 255 levels.
_LANES = 1024

# Zeroed accumulators. One is put back only when clean, so threads and interrupts do no harm.
_accumulators: list[Floats] = []


def top_of_sum(terms: Sequence[Matches], limit: int, size: int) -> Matches:
    """`size` is above every document number."""
    if len(terms) < 2:
        return _top_of_term(terms[0], limit) if terms else NO_MATCHES
    terms = sorted(terms, key=len)
    total, bound = 0, 0.0
    for term in terms:
        total += len(term.docnums)
        bound += term.bound
    if 0 < bound < math.inf and total > 8 * limit:
        adding = total * _ADD_A_POSTING
        looking_up = (total - len(terms[-1].docnums) + limit) * _LOOK_UP_A_POSTING + 2_000
        sketching = size * _SKETCH_A_DOCUMENT + len(terms) * _SKETCH_A_TERM
        if sketching < min(adding, looking_up) and (top := _sketch(terms, limit, size, bound)):
            return top
        if looking_up < adding:
            return _look_up_longest(terms, limit, size)
    return _add_all(terms, size).best_first(limit, len(terms))


def _top_of_term(term: Matches, limit: int) -> Matches:
    if term.views is None or limit > 128:
        return term.best_first(limit)
    count = 16 if limit <= 16 else 128
    top = term.views.get(count) or term.views.of(count, lambda: term.best_first(count))
    return Matches(top.docnums[:limit], top.scores[:limit])


def _add_all(terms: Sequence[Matches], size: int, extra: Sequence[Ints] = ()) -> Matches:
    """Each term's documents and then the `extra` ones, each with its whole score."""
    docnums = np.concatenate([*[term.docnums for term in terms], *extra])
    scores = np.concatenate([term.scores for term in terms])
    try:
        sums = _accumulators.pop()
    except IndexError:
        sums = np.zeros(size)
    if len(sums) < size:
        sums = np.zeros(size + size // 8)
    added = docnums[: len(scores)]
    np.add.at(sums, added, scores)
    scores = sums.take(docnums)
    sums[added] = 0.0
    _accumulators.append(sums)
    return Matches(docnums, scores)


def _look_up_longest(terms: Sequence[Matches], limit: int, size: int) -> Matches:
    """A document with only the longest term can win only if it is among that term's own best."""
    *others, longest = terms
    candidates = _add_all(others, size, [_top_of_term(longest, limit).docnums])
    candidates.scores += longest.scores_at(candidates.docnums)
    return candidates.best_first(limit, len(terms))


def _sketch(terms: Sequence[Matches], limit: int, size: int, bound: float) -> Matches | None:
    """Add scores rounded down to a byte, and score exactly the few documents that could win."""
    if len(terms) > _SKETCHED_TERMS or limit > _LANES // 4 or bound < 1e-300:
        return None
    # A power of two scales without rounding, and lets most queries share a term's row.
    scale = 2.0 ** math.floor(math.log2(255 / bound))
    width = size + -size % _LANES
    rows, sparse = [], []
    for term in terms:
        if term.views is None or len(term.docnums) * _DENSE < size:
            sparse.append(term)
        elif (row := term.views.get(-scale)) is not None:
            rows.append(row)
        else:
            rows.append(term.views.of(-scale, lambda: _row(term, scale, width)))  # noqa: B023
    if len(rows) > 1:
        levels = rows[0] + rows[1]
        for row in rows[2:]:
            levels += row
    else:
        levels = rows[0].copy() if rows else np.zeros(width, np.uint8)
    if sparse:
        postings = Matches.joined(sparse)
        np.add.at(levels, postings.docnums, (postings.scores * scale).astype(np.uint8))

    # The best documents of different lanes are different documents, so `limit` of them reach this.
    peaks = np.maximum.reduce(levels.reshape(-1, _LANES)).astype(np.int32)
    peaks.partition(_LANES - limit)
    needed = peaks.item(_LANES - limit) - len(terms)  # Each term lost less than one level.
    if needed < 1:
        return None
    docnums = (levels >= needed).nonzero()[0]
    if len(docnums) * 16 > size:
        return None
    scores = terms[0].scores_at(docnums)
    for term in terms[1:]:
        scores += term.scores_at(docnums)
    return Matches(docnums, scores).best_first(limit)


def _row(term: Matches, scale: float, width: int) -> NDArray[np.uint8]:
    row = np.zeros(width, np.uint8)
    row[term.docnums] = (term.scores * scale).astype(np.uint8)
    return row
