"""A query as a tree of array operations. These are the nodes that combine others."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from whoosh_tfidf.arrays import Ints, Mask, locate
from whoosh_tfidf.explanation import Explanation
from whoosh_tfidf.index.statistics import IndexStatistics
from whoosh_tfidf.searcher.pile import Pile
from whoosh_tfidf.weighting.matches import ADDING_ORDER, NO_MATCHES, Matches

_AT_ONCE = 16  # Required parts that are held together, to be intersected from the shortest up.


class Plan:
    """As it stands, it matches nothing."""

    def matches(self) -> Matches:
        return NO_MATCHES

    def docnums(self) -> Ints:
        return self.matches().docnums

    def explain(self, docnum: int) -> Explanation | None:
        """None if the document does not match."""
        return None

    def summands(self) -> list[Matches] | None:
        """The parts of a plain sum, whose best documents can be found without scoring all."""
        return None

    def children(self) -> Sequence["Plan"]:
        """The parts that a match contains, as opposed to those that it must not."""
        return ()

    def terms(self) -> Iterator[tuple[str, bytes]]:
        for child in self.children():
            yield from child.terms()


@dataclass
class Boosted(Plan):
    child: Plan
    boost: float

    def matches(self) -> Matches:
        return self.child.matches().times(self.boost)

    def docnums(self) -> Ints:
        return self.child.docnums()

    def explain(self, docnum: int) -> Explanation | None:
        explained = self.child.explain(docnum)
        return explained and explained.times(self.boost, "boost")

    def summands(self) -> list[Matches] | None:
        parts = self.child.summands()
        return None if parts is None else [part.times(self.boost) for part in parts]

    def children(self) -> Sequence[Plan]:
        return (self.child,)


@dataclass
class AnyOf(Plan):
    """A sum over the parts that match."""

    parts: Sequence[Plan]
    size: int
    at_least: int = 1
    bonus: float = 0.0  # The share by which each matching part after the first raises the score.

    def matches(self) -> Matches:
        if (summands := self.summands()) is not None:
            return Matches.joined(sorted(summands, key=ADDING_ORDER)).sums(self.size)
        sums, ones = Pile(Matches.sums, self.size), Pile(Matches.sums, self.size)
        for part in self.parts:
            sums.add(found := part.matches())
            ones.add(Matches.constant(found.docnums, 1))
        found, counts = sums.merged(), ones.merged().scores
        scores = found.scores * self._factor(counts)
        return Matches(found.docnums, scores).select(counts >= self.at_least)

    def docnums(self) -> Ints:
        if self.at_least > 1:
            return super().docnums()
        return mask_of((part.docnums() for part in self.parts), self.size).nonzero()[0]

    def explain(self, docnum: int) -> Explanation | None:
        parts = _explained(self.parts, docnum)
        if len(parts) < max(self.at_least, 1):
            return None
        return Explanation.sum("any of", parts).times(self._factor(len(parts)), "coordination")

    def summands(self) -> list[Matches] | None:
        if self.at_least > 1 or self.bonus:
            return None
        pile = Pile(Matches.sums, self.size)
        for part in self.parts:
            for summand in part.summands() or [part.matches()]:
                pile.add(summand)
        return pile.parts

    def children(self) -> Sequence[Plan]:
        return self.parts

    def _factor(self, count: Any) -> Any:
        return 1 + self.bonus * (count - 1)


@dataclass
class BestOf(Plan):
    """The best part, plus `tiebreak` times the others."""

    parts: Sequence[Plan]
    size: int
    tiebreak: float

    def matches(self) -> Matches:
        maxima, sums = Pile(Matches.maxima, self.size), Pile(Matches.sums, self.size)
        for part in self.parts:
            maxima.add(found := part.matches())
            if self.tiebreak:
                sums.add(found)
        best = maxima.merged()
        if not self.tiebreak:
            return best
        others = sums.merged().scores - best.scores
        return Matches(best.docnums, best.scores + self.tiebreak * others)

    def explain(self, docnum: int) -> Explanation | None:
        parts = sorted(_explained(self.parts, docnum), key=lambda part: -part.value)
        others = [part.times(self.tiebreak, "tiebreak") for part in parts[1:] if self.tiebreak]
        return Explanation.sum("best of", [parts[0], *others]) if parts else None

    def children(self) -> Sequence[Plan]:
        return self.parts


@dataclass
class AllOf(Plan):
    """A sum over the `required` parts and the `optional` ones that match."""

    required: Sequence[Plan]
    optional: Sequence[Plan] = ()
    excluded: Sequence[Plan] = ()

    def matches(self) -> Matches:
        held: list[Matches] = []
        for part in self.required:
            held.append(part.matches())
            if len(held) == _AT_ONCE:
                held = [_in_all(held)]
        found = _in_all(held)
        for part in self.excluded:
            allowed = np.ones(len(found), np.bool_)
            allowed[locate(part.docnums(), found.docnums)[1]] = False
            found = found.select(allowed)
        for part in self.optional:
            for extra in part.summands() or [part.matches()]:
                found = Matches(found.docnums, found.scores + extra.scores_at(found.docnums))
        return found

    def explain(self, docnum: int) -> Explanation | None:
        parts = _explained(self.required, docnum)
        if len(parts) < len(self.required) or any(docnum in p.docnums() for p in self.excluded):
            return None
        return Explanation.sum("all of", parts + _explained(self.optional, docnum))

    def children(self) -> Sequence[Plan]:
        return (*self.required, *self.optional)


@dataclass
class Constant(Plan):
    """The same score for each document of a plan."""

    child: Plan
    score: float
    name: object

    def matches(self) -> Matches:
        return Matches.constant(self.docnums(), self.score)

    def docnums(self) -> Ints:
        return self.child.docnums()

    def explain(self, docnum: int) -> Explanation | None:
        if docnum not in self.docnums():
            return None
        return Explanation(float(self.score), f"constant score of {self.name!r}")

    def children(self) -> Sequence[Plan]:
        return (self.child,)


@dataclass
class AllBut(Plan):
    """The live documents that are not in a plan. It has no scores: put it in a `Constant`."""

    index: IndexStatistics
    excluded: Plan

    def docnums(self) -> Ints:
        unwanted = mask_of([self.excluded.docnums()], self.index.size)
        return (self.index.live & ~unwanted).nonzero()[0]


def _in_all(parts: Iterable[Matches]) -> Matches:
    found, *others = sorted(parts, key=len)
    for other in others:
        theirs, ours = locate(other.docnums, found.docnums)
        found = Matches(found.docnums[ours], found.scores[ours] + other.scores[theirs])
    return found


def mask_of(groups: Iterable[Ints], size: int) -> Mask:
    mask = np.zeros(size, np.bool_)
    for docnums in groups:
        mask[docnums] = True
    return mask


def _explained(parts: Sequence[Plan], docnum: int) -> list[Explanation]:
    return [explained for part in parts if (explained := part.explain(docnum))]
