"""The similarity of two texts: what words they share, and in what order."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Self, TypeVar

import numpy as np

from whoosh_tfidf.arrays import Floats
from whoosh_tfidf.mining.corpus import Corpus, check_text
from whoosh_tfidf.stages.markov import order_steps

_ORDER_SHARE = 0.4

Score = TypeVar("Score", float, Floats)


def blend(cosine: Score, order: Score) -> Score:
    return (1 - _ORDER_SHARE) * cosine + _ORDER_SHARE * order


class Similarity(float):
    """0.6 · cosine + 0.4 · order. All three are from 0 to 1."""

    cosine: float
    order: float

    def __new__(cls, cosine: float, order: float) -> Self:
        self = super().__new__(cls, blend(cosine, order))
        self.cosine, self.order = cosine, order
        return self

    def __getnewargs__(self) -> tuple[float, float]:  # type: ignore[override]
        return self.cosine, self.order

    def as_dict(self) -> dict[str, float]:
        return {"similarity": float(self), "cosine": self.cosine, "order": self.order}


def similarity(corpus: Corpus, text_a: str, text_b: str) -> Similarity:
    analyzer = corpus.analyzer
    a, b = (list(map(analyzer.term, analyzer.words(check_text(t)))) for t in (text_a, text_b))
    if a == b and (a or text_a == text_b):
        return Similarity(1.0, 1.0)
    if not a or not b:
        return Similarity(0.0, 0.0)
    idfs = {term: corpus.idf(term) for term in dict.fromkeys(a + b)}
    x, y = (np.array([tf[t] * idf for t, idf in idfs.items()]) for tf in (Counter(a), Counter(b)))
    cosine = min(1.0, float(x @ y) / math.sqrt((x @ x) * (y @ y)))
    shares = (min(1.0, _order(p, q, idfs) / _order(p, p, idfs)) for p, q in ((a, b), (b, a)))
    return Similarity(cosine, sum(shares) / 2)


def _order(chain: Sequence[str], text: Sequence[str], idfs: Mapping[str, float]) -> float:
    """The order score that `MarkovReranker` would give the text for a query of the chain."""
    terms, pairs = set(text), Counter(pairwise(text))
    weights = np.array([idfs[term] for term in chain])
    held = np.array([term in terms for term in chain])
    transitions = np.array([*(pairs[pair] for pair in pairwise(chain)), 0], np.float64)
    return float(order_steps(weights, held, transitions).sum())
