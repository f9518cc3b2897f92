"""Documents with scores: what a term gives, and what every query makes of terms."""

from typing import NamedTuple

import numpy as np

from whoosh_tfidf.arrays import NO_FLOATS, NO_INTS, Floats, Ints, Mask, repeated
from whoosh_tfidf.kernels.scoring import Part, PostingList, ScoreList, TopK

Ranking = list[tuple[int, float]]  # (docnum, score), by falling score and then rising number.

_LIVE, _UNBOOSTED = np.ones(1, np.uint8), np.ones(1, np.float32)


class Matches(NamedTuple):
    """Live documents in ascending order, each with its score."""

    docnums: Ints
    scores: Floats

    @classmethod
    def constant(cls, docnums: Ints, score: float) -> "Matches":
        return cls(docnums, np.full(len(docnums), score, np.float64))

    def pairs(self) -> list[tuple[int, float]]:
        return list(zip(self.docnums.tolist(), self.scores.tolist(), strict=True))

    def select(self, which: Ints | Mask) -> "Matches":
        return Matches(self.docnums[which], self.scores[which])

    def within(self, segment: range) -> "Matches":
        """Those in a segment, with its own numbering."""
        start, stop = self.docnums.searchsorted((segment.start, segment.stop))
        return Matches(self.docnums[start:stop] - segment.start, self.scores[start:stop])

    def best_first(self, limit: int) -> Ranking:
        return TopK(0).of_scores(self.docnums, self.scores, limit)

    def as_list(self, size: int) -> ScoreList:
        """In the kernels' form, for an index of `size` documents. Each has a shape of its own."""
        count = len(self.docnums)
        ends, own = np.array([0, count]), np.arange(count, dtype=np.uint32)
        postings = self.docnums.astype(np.uint32), own, repeated(_UNBOOSTED, count)
        bounds = self.scores.min(initial=0), self.scores.max(initial=0)
        shapes = self.scores, self.scores
        part = Part(0, repeated(_LIVE, size), (ends, ends), postings, shapes, bounds)
        return ScoreList(PostingList([part], [0], size), 1.0, 16 * count + 3000)


NO_MATCHES = Matches(NO_INTS, NO_FLOATS)
