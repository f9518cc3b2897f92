"""What a stage gets: a window of hits, their documents, and the query's keywords in them."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from whoosh_tfidf.arrays import Floats, Ints, Mask
from whoosh_tfidf.index.positions import Keyword
from whoosh_tfidf.kernels.positions import add_transitions
from whoosh_tfidf.query.request import Request

_CELLS = 1 << 19  # Keywords times hits in one walk.

Chain = list[Keyword]
ReadDocument = Callable[[int], Mapping[str, Any]]


class Window:
    def __init__(
        self,
        request: Request,
        docnums: Ints,
        scores: Floats,
        chains: list[Chain],
        read: ReadDocument,
    ) -> None:
        self.request, self.docnums, self.scores = request, docnums, scores
        self._chains, self._read = chains, read

    def documents(self) -> list[Mapping[str, Any]]:
        return list(map(self._read, self.docnums.tolist()))

    def walks(self) -> list["IndexWalk"]:
        width = max(1, _CELLS // max(1, sum(map(len, self._chains))))
        starts = range(0, len(self.docnums), width)
        return [IndexWalk(self._chains, self.docnums[start : start + width]) for start in starts]


class IndexWalk:
    """Reads the keywords' places from the index's positions."""

    def __init__(self, chains: list[Chain], docnums: Ints) -> None:
        self._keywords = [keyword for chain in chains for keyword in chain]
        self._docnums = docnums
        self._known: dict[int, Ints] = {}
        self.idfs = [keyword.idf for keyword in self._keywords]
        self.has_next = [at < len(chain) for chain in chains for at in range(1, len(chain) + 1)]

    @property
    def names(self) -> list[str]:
        return [keyword.name for keyword in self._keywords]

    def held(self) -> Mask:
        held = np.zeros((len(self._keywords), len(self._docnums)), np.bool_)
        for row, keyword in enumerate(self._keywords):
            held[row, self._places(keyword) >> 32] = True
        return held

    def transitions(self, first_gap: int, weights: Floats) -> Floats:
        sums = np.zeros((len(self._keywords), len(self._docnums)))
        places = list(map(self._places, self._keywords))
        for row, has_next in enumerate(self.has_next):
            if has_next:
                add_transitions(places[row], places[row + 1], first_gap, weights, sums[row])
        return sums

    def _places(self, keyword: Keyword) -> Ints:
        if (key := id(keyword.terms)) not in self._known:
            self._known[key] = keyword.places(self._docnums)
        return self._known[key]
