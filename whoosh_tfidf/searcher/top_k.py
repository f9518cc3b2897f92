"""The exact best documents for a sum of terms, by whichever of three ways costs least."""

import math
from collections.abc import Sequence

import numpy as np

from whoosh_tfidf.arrays import Floats, Ints
from whoosh_tfidf.index.memory import PER_TERM
from whoosh_tfidf.searcher.sketch import DENSE, add_exactly, contenders, prepare_rows
from whoosh_tfidf.weighting.matches import ADDING_ORDER, NO_MATCHES, Matches

# Measured costs in nanoseconds. They steer the choice, and never change the result.
_ADD_A_POSTING = 5.0
_LOOK_UP_A_POSTING = 20.0
_START_A_SKETCH = 15_000.0
_SKETCH_A_DOCUMENT = 0.05  # For each row, and twice more.
MOST_SKETCHED = 64  # Terms. Past this, a byte is too coarse to rule anything out.
_FEW = 64  # Documents, for which a search of a term's postings beats its directory.

# Zeroed accumulators. One is put back only when clean, so threads and interrupts do no harm.
_accumulators: list[Floats] = []


def top_of_sum(terms: Sequence[Matches], limit: int, size: int) -> Matches:
    """`size` is above every document number."""
    terms = [term for term in terms if term.length]
    if len(terms) < 2:
        return _top_of_term(terms[0], limit) if terms else NO_MATCHES
    terms.sort(key=ADDING_ORDER)
    longest = terms[-1].length
    if longest * _ADD_A_POSTING > limit * _LOOK_UP_A_POSTING + 2_000:
        total = in_rows = dense = 0
        bound, common = 0.0, size / DENSE
        for term in terms:
            total += term.length
            bound += term.bound
            if term.length > common and term.is_cached:
                dense += 1
                in_rows += term.length
                PER_TERM.renew(term.entry)
        if bound < math.inf:  # With negative scores, a further term could lower a document.
            # What each way saves.
            each = _LOOK_UP_A_POSTING / 3 if dense else _LOOK_UP_A_POSTING
            looking_up = longest * _ADD_A_POSTING - (total - longest + limit) * each
            sketching = (in_rows + total) / 2 * _ADD_A_POSTING - _START_A_SKETCH
            sketching -= (dense + 2) * size * _SKETCH_A_DOCUMENT
            if dense and len(terms) <= MOST_SKETCHED and sketching > max(looking_up, 0):
                if top := _sketch(terms, dense, limit, size):
                    return top
                if dense < len(terms):  # Rare terms may have left no levels for the others.
                    return _look_up(terms[:-dense], terms[-dense:], True, limit, size)
            if looking_up > 0:
                return _look_up(terms[:-1], terms[-1:], dense > 0, limit, size)
    return _add_all(terms, size).best_first(limit, len(terms))


def prepare_terms(terms: Sequence[Matches], size: int) -> None:
    """Work out now what searches on these terms would otherwise stop for."""
    cached = [term for term in terms if term.is_cached]
    for term in cached:
        _top_of_term(term, 10)
    if dense := [term for term in cached if term.length > size / DENSE]:
        prepare_rows(dense, size)


def _top_of_term(term: Matches, limit: int) -> Matches:
    if not term.is_cached or limit > 128:
        return term.best_first(limit)
    count = 10 if limit <= 10 else 128
    top = term.view(Matches.best_first, count)
    return top if limit == count else top.select(slice(limit))


def _add_all(terms: Sequence[Matches], size: int, extra: Ints | None = None) -> Matches:
    """Each term's documents and then the `extra` ones, each with its whole sum."""
    postings = Matches.joined(terms)
    docnums = postings.docnums if extra is None else np.concatenate((postings.docnums, extra))
    try:
        sums = _accumulators.pop()
    except IndexError:
        sums = np.zeros(size)
    if len(sums) < size:
        sums = np.zeros(size + size // 8)
    np.add.at(sums, postings.docnums, postings.scores)
    scores = sums.take(docnums)
    sums[postings.docnums] = 0.0
    _accumulators.append(sums)
    return Matches(docnums, scores)


def _look_up(
    short: list[Matches], long: list[Matches], dense: bool, limit: int, size: int
) -> Matches:
    """A document with only long terms can win only if it is among the best for those alone."""
    found = _add_all(short, size, top_of_sum(long, limit, size).docnums)
    if dense and found.length > _FEW:
        add_exactly(found.scores, found.docnums, long, size)
    else:
        for term in long:
            found.scores += term.scores_at(found.docnums)
    return found.best_first(limit, len(short) + 1)


def _sketch(terms: Sequence[Matches], dense: int, limit: int, size: int) -> Matches | None:
    found = contenders(Matches.joined(terms[:-dense]), terms, terms[-dense:], limit, size)
    if found is None:
        return None
    add_exactly(found.scores, found.docnums, terms[-dense:], size)
    return found.best_first(limit)
