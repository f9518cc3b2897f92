"""Relevance feedback: the words that mark the best hits join the query."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

from whoosh_tfidf.index.postings import idf
from whoosh_tfidf.query.fields import TEXT
from whoosh_tfidf.query.lexicon import Lexicon
from whoosh_tfidf.query.request import Request
from whoosh_tfidf.query.tree import Boolean, Boosted, Term

HITS = 5
TERMS = 50
WEIGHT = 0.5  # The new terms' share of the query.
_FOCUS = 6  # A hit counts as its score, relative to the best, to this power.
_READ = 20_000  # Characters of each hit.


def with_feedback(request: Request, hits: Iterable[tuple[str, float]], lexicon: Lexicon) -> Request:
    """`hits` has the text and the score of the request's first `HITS` hits."""
    assert isinstance(request.query, Boolean)
    scale = request.weight * WEIGHT / (1 - WEIGHT)
    terms = _marking_terms([hit for hit in hits if hit[1] > 0], lexicon)
    further = tuple(Boosted(Term(TEXT, term), scale * weight) for term, weight in terms.items())
    return request._replace(query=request.query._replace(optional=request.query.optional + further))


def _marking_terms(hits: list[tuple[str, float]], lexicon: Lexicon) -> dict[bytes, float]:
    """The terms with the largest ln(1 + tf) · IDF in the hits, with weights that sum to 1."""
    analyzer = lexicon.analyzer
    shares: dict[bytes, float] = defaultdict(float)
    term_of = cache(analyzer.term)
    for text, score in hits:
        weight = (score / hits[0][1]) ** _FOCUS
        for term, tf in Counter(map(term_of, analyzer.words(text[:_READ]))).items():
            if term not in analyzer.stop_terms:
                shares[term.encode()] += weight * math.log1p(tf)
    counts, doc_count = lexicon.document_counts(list(shares)), lexicon.doc_count
    weights = [(term, shares[term] * float(idf(doc_count, df))) for term, df in counts.items()]
    best = [pair for pair in sorted(weights, key=lambda pair: -pair[1])[:TERMS] if pair[1] > 0]
    total = math.fsum(weight for _, weight in best)
    return {term: weight / total for term, weight in best}
