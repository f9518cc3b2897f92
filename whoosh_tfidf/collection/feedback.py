"""Relevance feedback: the words that mark the best hits join the query."""

import math
from collections import Counter, defaultdict
from functools import cache

from whoosh_tfidf.backends.folder.schema import TEXT
from whoosh_tfidf.backends.folder.snapshot import Snapshot
from whoosh_tfidf.backends.folder.vocabulary import document_counts
from whoosh_tfidf.index.postings import idf
from whoosh_tfidf.weighting.matches import Matches

HITS = 5
TERMS = 50
WEIGHT = 0.5  # The new terms' share of the query.
_FOCUS = 6  # A hit counts as its score, relative to the best, to this power.
_READ = 20_000  # Characters of each hit.


def feedback_terms(snapshot: Snapshot, hits: Matches) -> dict[bytes, float]:
    """The terms with the largest ln(1 + tf) · IDF in the hits, with weights that sum to 1."""
    analyzer, field = snapshot.analyzer, snapshot.statistics.field(TEXT)
    shares: dict[bytes, float] = defaultdict(float)
    term_of = cache(analyzer.term)
    for docnum, score in hits.select(hits.scores > 0).pairs():
        weight = (score / hits.scores.item(0)) ** _FOCUS
        words = analyzer.words(snapshot.indexed_text(docnum)[:_READ])
        for term, tf in Counter(map(term_of, words)).items():
            if term not in analyzer.stop_terms:
                shares[term.encode()] += weight * math.log1p(tf)
    terms = field.find(list(shares))
    idfs = idf(field.index.doc_count, document_counts(field, terms).clip(1)).tolist()
    weights = [(t, shares[t] * rarity) for t, rarity in zip(terms.tolist(), idfs, strict=True)]
    best = [pair for pair in sorted(weights, key=lambda pair: -pair[1])[:TERMS] if pair[1] > 0]
    total = math.fsum(weight for _, weight in best)
    return {term: weight / total for term, weight in best}
