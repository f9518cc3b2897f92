"""The exact best documents for a sum of terms.

Short terms are added up in full. Long ones are only looked up, for the documents that could win.
A document's scores are always added from the shortest term to the longest, so it gets the same
bits whichever terms count as long.
"""

import math
from collections.abc import Sequence
from operator import attrgetter

import numpy as np

from whoosh_tfidf.search.sketch import add_exactly, contenders, is_dense
from whoosh_tfidf.segments.ragged import NO_FLOATS, NO_INTS, Floats
from whoosh_tfidf.weighting.matches import NO_MATCHES, Matches

# Measured costs in nanoseconds. They steer the choice, and never change the result.
_ADD_A_POSTING = 4.5
_LOOK_UP_A_POSTING = 25.0
_SKETCH_A_TERM = 5_000.0
_SKETCH_A_DOCUMENT = 0.04

_by_length = attrgetter("length")
# Zeroed accumulators. One is put back only when clean, so threads and interrupts do no harm.
_accumulators: list[Floats] = []


def top_of_sum(terms: Sequence[Matches], limit: int, size: int) -> Matches:
    """`size` is above every document number."""
    if len(terms) < 2:
        return _top_of_term(terms[0], limit) if terms else NO_MATCHES
    terms = sorted(terms, key=_by_length)
    count, sketched = _choose_long_terms(terms, limit, size)
    short, long = terms[: len(terms) - count], terms[len(terms) - count :]
    if len(short) > 1:
        docnums = np.concatenate([term.docnums for term in short])
        scores = np.concatenate([term.scores for term in short])
    else:
        docnums, scores = (short[0].docnums, short[0].scores) if short else (NO_INTS, NO_FLOATS)

    try:
        sums = _accumulators.pop()
    except IndexError:
        sums = np.zeros(size)
    if len(sums) < size:
        sums = np.zeros(size + size // 8)
    np.add.at(sums, docnums, scores)
    # A document with nothing but one long term can win only if it is among that term's own best.
    alone = _top_of_term(long[0], limit) if count == 1 else None
    if sketched:
        partial = Matches(docnums, sums.take(docnums) if len(short) > 1 else scores)
        candidates = contenders(partial, len(short), long, alone, limit, size)
    else:
        candidates = docnums if alone is None else np.concatenate((docnums, alone.docnums))
    scores = sums.take(candidates)
    sums[docnums] = 0.0
    _accumulators.append(sums)

    if long and len(candidates) * count > 24 and is_dense(long[0], size):
        add_exactly(scores, candidates, long, size)
    else:
        for term in long:
            scores += term.scores_at(candidates)
    return Matches(candidates, scores).best_first(limit, len(short) + 1 if long else len(short))


def _top_of_term(term: Matches, limit: int) -> Matches:
    if not term.is_cached or limit > 128:
        return term.best_first(limit)
    count = 10 if limit <= 10 else 128
    top = term.view(count, lambda: term.best_first(count))
    return top if limit == count else top.select(slice(limit))


def _choose_long_terms(terms: list[Matches], limit: int, size: int) -> tuple[int, bool]:
    """How many of the longest terms to look up, and whether to sketch them first."""
    longest = terms[-1].length
    if longest * _ADD_A_POSTING < 1_000 + limit * _LOOK_UP_A_POSTING:
        return 0, False
    total, bound, dense, in_dense = 0, 0.0, 0, 0
    for term in terms:
        total += term.length
        bound += term.bound
        dense, in_dense = (dense + 1, in_dense + term.length) if is_dense(term, size) else (0, 0)
    if bound == math.inf:  # With negative scores, a further term can lower a document.
        return 0, False
    each = _LOOK_UP_A_POSTING / 4 if dense else _LOOK_UP_A_POSTING
    looking_up = (total - longest + limit) * each - longest * _ADD_A_POSTING
    if dense and terms[-1].bound > 1e-200:
        sketching = (dense + 1) * (_SKETCH_A_TERM + size * _SKETCH_A_DOCUMENT * (dense > 1))
        sketching += dense * limit * each - in_dense * _ADD_A_POSTING
        if sketching < min(looking_up, 0):
            return dense, True
    return int(looking_up < 0), False
