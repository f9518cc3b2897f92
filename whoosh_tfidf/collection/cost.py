"""Bounds what one query may read, before it does.

The limit grows with the collection, so that a query that works today also works next year.
"""

from collections.abc import Sequence

import numpy as np

from whoosh_tfidf.analysis import Analyzer
from whoosh_tfidf.arrays import Ints
from whoosh_tfidf.collection.syntax import Clause
from whoosh_tfidf.errors import LimitError
from whoosh_tfidf.index.field import FieldStatistics
from whoosh_tfidf.index.term_set import TermSet
from whoosh_tfidf.stages.chains import Chain

# Occurrences of words: the larger of a number and a share of all that the collection has.
MAX_OCCURRENCES, MAX_SHARE = 1_000_000, 0.2


def check_cost(clauses: Sequence[Clause], analyzer: Analyzer, field: FieldStatistics) -> None:
    """The costliest phrase or prefix is free, but for its repeats: it takes one pass at most."""
    operators = [c for c in clauses if not c.is_loose and (c.kind == "prefix" or c.words[1:])]
    if sum(len(clause.words) for clause in operators) <= 2:
        return
    total = free = 0
    for clause in operators:
        words, prefix = clause.words, 0
        if clause.kind == "prefix":
            *words, start = words
            prefix = _occurrences_starting(field, analyzer.fold(start).encode())
        terms = list({analyzer.term(word).encode() for word in words})
        counts = _occurrences(field, field.find(terms))
        # A phrase looks for each of its words wherever the rarest one is.
        rarest = int(counts.min()) if 0 < len(terms) == len(counts) else 0
        total += prefix + rarest * len(words)
        free = max(free, prefix + rarest * len(terms))
    if total - free <= MAX_OCCURRENCES:
        return
    if total - free > (limit := max(MAX_OCCURRENCES, int(MAX_SHARE * field.length.sum()))):
        raise LimitError(
            f"The query's phrases and prefixes stand for {total:,} words of the collection;"
            f" the limit is {limit + free:,}. Use fewer, longer prefixes, or rarer words."
        )


def affordable(chain: Chain, share: float) -> Chain:
    """The start of a chain that can be walked through this share of the documents.

    Only very common words in very long documents cut it short.
    """
    total = 0
    for at, keyword in enumerate(chain):
        if (total := total + len(keyword.places)) * share > MAX_OCCURRENCES:
            return chain[:at]
    return chain


def _occurrences(field: FieldStatistics, terms: TermSet) -> Ints:
    counts = np.zeros(len(terms), np.int64)
    for segment, present, numbers in terms.by_segment():
        starts = field.parts[segment].position_starts
        counts[present] += starts[numbers + 1] - starts[numbers]
    return counts


def _occurrences_starting(field: FieldStatistics, start: bytes) -> int:
    runs = ((part.position_starts, part.terms.with_prefix(start)) for part in field.parts)
    return sum(starts.item(run.stop) - starts.item(run.start) for starts, run in runs)
