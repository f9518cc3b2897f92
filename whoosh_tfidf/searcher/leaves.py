"""The nodes of a plan that read the index."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from whoosh import query
from whoosh.searching import Searcher

from whoosh_tfidf.arrays import Ints, run_heads
from whoosh_tfidf.explanation import Explanation
from whoosh_tfidf.index.field import FieldStatistics
from whoosh_tfidf.index.term_set import TermSet
from whoosh_tfidf.searcher.pile import Pile
from whoosh_tfidf.searcher.plan import AllOf, Plan
from whoosh_tfidf.searcher.term_scores import TermScores
from whoosh_tfidf.weighting.matches import Matches


@dataclass(slots=True)
class Word(Plan):
    scores: TermScores
    term: bytes

    def matches(self) -> Matches:
        return self.scores.table[self.term]

    def summands(self) -> list[Matches]:
        return [self.scores.table[self.term]]

    def explain(self, docnum: int) -> Explanation | None:
        return self.scores.explain(self.term, docnum)

    def terms(self) -> Iterator[tuple[str, bytes]]:
        yield self.scores.field.name, self.term


@dataclass
class Expansion(Plan):
    """Scores as its best term in each document."""

    scores: TermScores
    expansions: TermSet
    name: object

    def matches(self) -> Matches:
        if len(self.expansions) == 1:
            return self.scores.table[self.expansions[0]]
        pile = Pile(Matches.maxima, self.scores.field.index.size)
        for piece in self.scores.of_each(self.expansions):
            pile.add(piece)
        return pile.merged()

    def explain(self, docnum: int) -> Explanation | None:
        held = self.scores.field.held_by(docnum, self.expansions)
        parts = [part for term in held.tolist() if (part := self.scores.explain(term, docnum))]
        if not parts:
            return None
        return Explanation.sum(f"best term for {self.name}", [max(parts, key=lambda p: p.value)])

    def terms(self) -> Iterator[tuple[str, bytes]]:
        return ((self.scores.field.name, term) for term in self.expansions.tolist())


@dataclass
class Phrase(Plan):
    """Each word comes 1 to `slop` positions after the one before. Scores the sum of its words."""

    words: Sequence[Word]
    slop: int

    def matches(self) -> Matches:
        found = AllOf(self.words).matches()
        if not len(found):
            return found
        field = self.words[0].scores.field
        # Each word is read only for the documents that hold the phrase so far.
        first, *others = self.words
        reached = field.places_in(first.term, docnums := found.docnums)
        for word in others:
            reached = _following(reached, field.places_in(word.term, docnums), self.slop)
            docnums = reached >> 32
            docnums = docnums[run_heads(docnums)]
        return found.select(found.docnums.searchsorted(docnums))

    def explain(self, docnum: int) -> Explanation | None:
        if docnum not in self.docnums():
            return None
        return Explanation.sum("phrase", filter(None, (w.explain(docnum) for w in self.words)))

    def children(self) -> Sequence[Plan]:
        return self.words


def _following(places: Ints, others: Ints, slop: int) -> Ints:
    """Those of `others` that lie 1 to `slop` positions after one of `places`."""
    if not len(places):
        return places
    gaps = others - places.take(places.searchsorted(others) - 1, mode="clip")
    return others[(gaps > 0) & (gaps <= slop)]


@dataclass
class Range(Plan):
    """The documents with any term of a run. It has no scores: put it in a `Constant`."""

    field: FieldStatistics
    numbers: Sequence[range] | None  # None for all terms.
    textual: bool = False

    def docnums(self) -> Ints:
        if self.numbers is None:
            return ((self.field.length > 0) & self.field.index.live).nonzero()[0]
        return self.field.holders(self.numbers)

    def terms(self) -> Iterator[tuple[str, bytes]]:
        if self.textual and self.numbers is not None:
            for term in self.field.select(self.numbers).tolist():
                yield self.field.name, term


@dataclass
class WhooshSubtree(Plan):
    """Any other query, by its own matcher."""

    root: query.Query
    searcher: Searcher
    weighting: Any
    scored: bool = True  # A matcher that is written for filters may have no scores.

    def matches(self) -> Matches:
        context = self.searcher.context(weighting=self.weighting, needs_current=True)
        docnums, scores = [], []
        for leaf, offset in self.searcher.leaf_searchers():
            is_deleted = leaf.reader().is_deleted
            matcher = self.root.matcher(leaf, context)
            while matcher.is_active():
                if not is_deleted(docnum := matcher.id()):
                    docnums.append(docnum + offset)
                    scores.append(matcher.score() if self.scored else 0.0)
                matcher.next()
        found = Matches(np.array(docnums, np.intp), np.array(scores, np.float64))
        return found.maxima(self.searcher.doc_count_all())

    def explain(self, docnum: int) -> Explanation | None:
        found = self.matches()
        scores = found.scores[found.docnums == docnum]
        return (
            Explanation(scores.item(), f"Whoosh's score for {self.root!r}") if len(scores) else None
        )

    def terms(self) -> Iterator[tuple[str, bytes]]:
        return iter(self.root.existing_terms(self.searcher.reader(), expand=True))
