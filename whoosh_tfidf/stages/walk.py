"""Walks keyword chains through a window of documents."""

from collections.abc import Sequence

import numpy as np

from whoosh_tfidf.arrays import Floats, Ints, spread
from whoosh_tfidf.stages.chains import Chain

POSITION = (1 << 32) - 1  # The low bits of a place. The high ones are its document's number.


class Walk:
    """Its tables have a row for each keyword of each chain, and a column for each document."""

    def __init__(self, chains: Sequence[Chain], docnums: Ints) -> None:
        self.keywords = [keyword for chain in chains for keyword in chain]
        self.idfs = np.array([keyword.idf for keyword in self.keywords])[:, None]
        self.has_next = np.array([at < len(c) for c in chains for at in range(1, len(c) + 1)])
        edges = np.add.outer(docnums << 32, (0, POSITION))
        bounds = np.array([keyword.places.searchsorted(edges) for keyword in self.keywords])
        self.tfs = bounds[:, :, 1] - bounds[:, :, 0]
        indexes = spread(bounds[:, :, 0].ravel(), self.tfs.ravel())
        ends = self.tfs.sum(1).cumsum().tolist()
        places = [
            keyword.places[indexes[start:stop]]
            for keyword, start, stop in zip(self.keywords, [0, *ends], ends, strict=False)
        ]
        # Keyed by cell and then position, all occurrences make one sorted array, in which the
        # next keyword in the same document is always the same distance away.
        self._cells = np.arange(self.tfs.size).repeat(self.tfs.ravel())
        self._keys = self._cells << 32 | np.concatenate(places) & POSITION

    def transitions(self, first_gap: int, weights: Floats) -> Floats:
        """Sum `weights[gap - first_gap]` over every gap from a keyword to the next in its chain."""
        nearest = self._keys + ((self.tfs.shape[1] << 32) + first_gap)
        starts = self._keys.searchsorted(nearest)
        counts = self._keys.searchsorted(nearest + len(weights)) - starts
        gaps = self._keys[spread(starts, counts)] - nearest.repeat(counts)
        sums = np.bincount(self._cells.repeat(counts), weights[gaps], self.tfs.size)
        return sums.reshape(self.tfs.shape) * self.has_next[:, None]

    def step_name(self, row: int) -> str:
        names = [keyword.name for keyword in self.keywords[row : row + 1 + self.has_next[row]]]
        return " → ".join(names)
