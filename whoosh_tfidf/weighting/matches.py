"""Documents with scores: what a term gives, and what every query makes of terms."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whoosh_tfidf.arrays import NO_FLOATS, NO_INTS, Floats, Ints, Mask, grouped
from whoosh_tfidf.index.memory import PER_TERM, Tracked, V

# Sums that are equal on paper can differ in their last bits, so order ignores the last 12 of 52.
_IGNORED_BITS = 1 << 12
TIE_MARGIN = 1e-11
_VIEW_BYTES = 400
_LONG_TERM = 200  # Documents from which other forms of a term are worth keeping.


class Matches(Tracked):
    """In order of document number, except where `best_first` made them. Never changed."""

    __slots__ = ("_views", "bound", "docnums", "is_cached", "length", "scores")

    _views: dict[Hashable, Any]

    def __init__(self, docnums: Ints, scores: Floats, bound: float = math.inf) -> None:
        self.docnums = docnums
        self.scores = scores
        self.length = len(docnums)
        self.bound = bound  # If it is finite, all scores are from 0 to this.
        self.is_cached = False  # Whether other forms of it are worth keeping.

    @classmethod
    def of_term(cls, docnums: Ints, scores: Floats, signed: bool) -> Matches:
        """For a term's cache entry. `signed` says that a score might be negative."""
        if not len(docnums):
            return NO_MATCHES
        negative = signed and scores[scores.argmin()] < 0
        term = cls(docnums, scores, math.inf if negative else scores.item(scores.argmax()))
        if len(docnums) > _LONG_TERM and 1e-200 < term.bound < math.inf:
            term.is_cached, term._views, term.entry = True, {}, None
        return term

    def view(self, make: Callable[..., V], *arguments: Hashable) -> V:
        """`make(self, *arguments)` for a cached term, kept with it."""
        known: Any = self._views.get((make, arguments))
        if known is None:
            known = self._views[make, arguments] = make(self, *arguments)
            PER_TERM.charge(self.entry, known.nbytes + _VIEW_BYTES)
        return known

    @classmethod
    def constant(cls, docnums: Ints, score: float) -> Matches:
        return cls(docnums, np.full(len(docnums), score, np.float64))

    @classmethod
    def joined(cls, parts: Sequence[Matches]) -> Matches:
        """One after another, with repeats."""
        if len(parts) < 2:
            return parts[0] if parts else NO_MATCHES
        docnums = np.concatenate([part.docnums for part in parts])
        return cls(docnums, np.concatenate([part.scores for part in parts]))

    def __len__(self) -> int:
        return self.length

    @property
    def nbytes(self) -> int:
        return self.docnums.nbytes + self.scores.nbytes

    def pairs(self) -> list[tuple[int, float]]:
        return list(zip(self.docnums.tolist(), self.scores.tolist()))  # noqa: B905 - a hot path

    def select(self, which: Ints | Mask | slice) -> Matches:
        return Matches(self.docnums[which], self.scores[which])

    def within(self, segment: range) -> Matches:
        """Those in a segment, with its own numbering."""
        start, stop = self.docnums.searchsorted((segment.start, segment.stop))
        return Matches(self.docnums[start:stop] - segment.start, self.scores[start:stop])

    def times(self, boost: float) -> Matches:
        if boost == 1:
            return self
        return Matches(
            self.docnums, self.scores * boost, self.bound * boost if boost > 0 else math.inf
        )

    def scores_at(self, docnums: Ints) -> Floats:
        """The scores of any documents, with 0 for those that do not match."""
        if not self.length:
            return np.zeros(len(docnums))
        places = self.docnums.searchsorted(docnums)
        return self.scores.take(places, mode="clip") * (
            self.docnums.take(places, mode="clip") == docnums
        )

    def sums(self, size: int) -> Matches:
        """Each document once and in order, with its scores added. `size` is above every number."""
        docnums, owners = grouped(self.docnums, size)
        return Matches(docnums, np.bincount(owners, self.scores).astype(np.float64, copy=False))

    def maxima(self, size: int) -> Matches:
        """Each document once and in order, with its best score."""
        docnums, owners = grouped(self.docnums, size)
        best = np.full(len(docnums), -np.inf)
        np.maximum.at(best, owners, self.scores)
        return Matches(docnums, best)

    def best_first(self, limit: int | None = None, repeats: int = 1) -> Matches:
        """By falling score, then rising document number. A document may be here `repeats` times."""
        docnums, scores = self.docnums, self.scores
        if limit is not None and len(scores) > limit * repeats + 48:
            lowest = kth_best(scores, limit * repeats)
            contenders = (scores >= lowest - abs(lowest) * TIE_MARGIN).nonzero()[0]
            docnums, scores = docnums[contenders], scores[contenders]
        # Stable, so that documents that were in order need no second key.
        keys = falling(scores)
        order = keys.argsort(kind="stable") if repeats == 1 else np.lexsort((docnums, keys))
        if repeats > 1:
            ranked = docnums[order]
            order = np.concatenate((order[:1], order[1:][ranked[1:] != ranked[:-1]]))
        order = order[:limit]
        return Matches(docnums[order], np.minimum.accumulate(scores[order]))


# Every sum adds its terms in this order, so that each way to a score gives the same bits.
ADDING_ORDER = attrgetter("is_cached", "length")


def kth_best(values: NDArray[Any], k: int) -> float:
    ordered = values.copy()
    ordered.partition(len(values) - k)
    return ordered.item(-k)


def falling(scores: Floats) -> Floats:
    """Sort keys that put high scores first and are equal for ties."""
    keys = 0.0 - scores
    bits = keys.view(np.int64)
    bits += _HALF
    bits &= _MASK
    return keys


_HALF, _MASK = np.array(_IGNORED_BITS // 2), np.array(-_IGNORED_BITS)
NO_MATCHES = Matches(NO_INTS, NO_FLOATS, 0.0)
