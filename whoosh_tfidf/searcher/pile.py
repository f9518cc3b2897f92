"""Gathers the matches of any number of clauses, in memory that follows the index's size."""

from collections.abc import Callable

from whoosh_tfidf.weighting.matches import Matches

_A_DOCUMENT, _SPARE = 8, 1 << 20  # Postings held unmerged: more than an ordinary query has.


class Pile:
    __slots__ = ("_merge", "_room", "_size", "parts")

    def __init__(self, merge: Callable[[Matches, int], Matches], size: int) -> None:
        """`merge` is `Matches.sums` or `Matches.maxima`."""
        self.parts: list[Matches] = []
        self._merge, self._size = merge, size
        self._room = _A_DOCUMENT * size + _SPARE

    def add(self, part: Matches) -> None:
        self.parts.append(part)
        self._room -= part.length
        if self._room < 0:
            self.parts = [self.merged()]
            self._room = _A_DOCUMENT * self._size + _SPARE

    def merged(self) -> Matches:
        return self._merge(Matches.joined(self.parts), self._size)
