"""The similarity of two texts: what words they share, and in what order."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Self, TypeVar

import numpy as np

from whoosh_tfidf.arrays import Floats
from whoosh_tfidf.mining.corpus import Corpus, check_text
from whoosh_tfidf.stages import MarkovReranker
from whoosh_tfidf.stages.walk import Walk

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
    return Similarity(cosine, (_order(a, b, idfs) + _order(b, a, idfs)) / 2)


def _order(chain: Sequence[str], other: Sequence[str], idfs: Mapping[str, float]) -> float:
    """order(chain, other) / order(chain, chain), capped at 1."""
    theirs, own = MarkovReranker().steps(_TextWalk(chain, [other, chain], idfs))[0].sum(0)
    return min(1.0, float(theirs / own))


class _TextWalk(Walk):
    """A walk through texts outside the index.

    It counts pairs once, where the re-ranker's walk would take quadratic time on a long chain.
    """

    def __init__(
        self, chain: Sequence[str], texts: Sequence[Sequence[str]], idfs: Mapping[str, float]
    ) -> None:
        self._chain, self._texts = chain, texts
        self.idfs = np.array([idfs[term] for term in chain])[:, None]
        self.tfs = np.array([[tf[term] for term in chain] for tf in map(Counter, texts)]).T

    def transitions(self, first_gap: int, weights: Floats) -> Floats:
        sums = np.zeros(self.tfs.shape)
        for column, text in enumerate(self._texts):
            for gap, weight in enumerate(weights, first_gap):
                counts = Counter(zip(text, text[gap:], strict=False))
                steps = zip_longest(self._chain, self._chain[1:])
                sums[:, column] += weight * np.array([counts[step] for step in steps])
        return sums
