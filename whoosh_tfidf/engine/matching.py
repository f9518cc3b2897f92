"""Finds the documents that a query tree matches, and their scores."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, reduce
from itertools import islice
from typing import Any

import numpy as np

from whoosh_tfidf.arrays import NO_INTS, Ints, Mask, run_heads
from whoosh_tfidf.engine.expansion import expand, range_numbers
from whoosh_tfidf.index.field import FieldStatistics
from whoosh_tfidf.index.matches import NO_MATCHES, Matches
from whoosh_tfidf.index.positions import Keyword, sequence_ends
from whoosh_tfidf.index.statistics import IndexStatistics
from whoosh_tfidf.index.values import mark_within
from whoosh_tfidf.kernels.scoring import ScoreList, combine, intersect, rarest_first
from whoosh_tfidf.query import tree
from whoosh_tfidf.query.tree import Node
from whoosh_tfidf.weighting.base import Presence, scorer_of
from whoosh_tfidf.weighting.scorer import FieldScorer

_AT_ONCE = 128  # Lists that are held together. More are merged, so memory follows the index's size.
_PHRASE_SLAB = 1 << 15  # Documents whose positions are held at a time.
_PRESENCE = Presence()

MakeScorer = Callable[[FieldStatistics, Any], FieldScorer]
Among = Callable[[], Ints]
Seams = Mapping[str, Callable[[Ints], Ints]]


class Matcher:
    """One commit under one model. Threads may share it.

    A field in `seams` joins two texts, and no phrase runs from the one into the other. Its function
    gives the position at which the second starts in each of some documents.
    """

    def __init__(
        self, index: IndexStatistics, model: Any, make_scorer: MakeScorer, seams: Seams
    ) -> None:
        self.index, self.model, self.size = index, model, index.size
        self._make_scorer, self._seams = make_scorer, seams
        self._scorers: dict[str, FieldScorer] = {}
        self._unscored: Matcher | None = None

    def under(self, model: Any) -> "Matcher":
        if model is self.model:
            return self
        return Matcher(self.index, model, self._make_scorer, self._seams)

    @property
    def unscored(self) -> "Matcher":
        if self.model is _PRESENCE:
            return self
        if self._unscored is None:
            self._unscored = Matcher(self.index, _PRESENCE, scorer_of, self._seams)
        return self._unscored

    @cached_property
    def _everything(self) -> Matches:
        return Matches.constant(self.index.live.nonzero()[0], 0.0)

    def scorer(self, field: str) -> FieldScorer:
        if (scorer := self._scorers.get(field)) is None:
            scorer = self._scorers[field] = self._make_scorer(self.index.field(field), self.model)
        return scorer

    def summands(self, node: Node) -> list[ScoreList]:
        """Lists that add up to the node, so that its best documents can be found alone."""
        if type(node) is tree.Words:
            field, terms = node
            if len(terms) <= _AT_ONCE:
                return [*map(self.scorer(field).__getitem__, terms)]
            counts = Counter(terms).items()
            node = tree.any_of(*(tree.Boosted(tree.Term(field, t), count) for t, count in counts))
        if type(node) is tree.Term:
            return [self.scorer(node.field)[node.term]]
        if type(node) is tree.Boosted:
            return [scores.times(node.boost) for scores in self.summands(node.child)]
        if type(node) is tree.Boolean and tree.is_sum(node):
            lists = []
            for part in node.optional:
                lists += self.summands(part)
                if len(lists) > _AT_ONCE:
                    lists = [self.sum(lists).as_list(self.size)]
            return lists
        return [self.matches(node).as_list(self.size)]

    def matches(self, node: Node) -> Matches:
        match node:
            case tree.Boolean():
                return self._boolean(node)
            case tree.Phrase():
                return self._phrase(node)
            case tree.Expansion(field):
                scorer = self.scorer(field)
                return self._best(scorer.each(expand(scorer.field, node)))
            case tree.Constant(child, score):
                return Matches.constant(self.unscored.mask(child).nonzero()[0], score)
            case tree.Term() | tree.Words() | tree.Boosted():
                return self.sum(self.summands(node))
            case tree.Coordinated():
                return self._coordinated(node)
            case tree.BestOf():
                return self._best_of(node)
            case tree.WithModel(child, model):
                return self.under(model).matches(child)
            case tree.Given(docnums, scores) if scores is not None:
                return Matches(np.asarray(docnums, np.intp), np.asarray(scores, np.float64))
            case tree.AllBut(tree.NOTHING):
                return self._everything
        return Matches.constant(self.mask(node).nonzero()[0], 0.0)

    def mask(self, node: Node, among: Among | None = None) -> Mask:
        """True for each document that matches. With `among`, only those documents are sure."""
        mask = np.zeros(self.size, np.bool_)
        self._mark(node, mask, among)
        return mask

    def sum(self, lists: Sequence[ScoreList]) -> Matches:
        if len(lists) == 1:
            return Matches(*lists[0].read())
        return Matches(*combine(rarest_first(lists), self.size, False))

    def located(self, field: str, term: bytes) -> ScoreList:
        """A list over the field's own postings, from which positions can be read."""
        return self.scorer(field).located(term) or self.unscored.scorer(field)[term]

    def keyword(self, word: tree.Term | tree.Expansion) -> Keyword:
        field = self.index.field(word.field)
        if isinstance(word, tree.Term):
            scores = self.located(*word)
            return Keyword(field, word.term, scores.df, scores)
        terms = expand(field, word)
        mask = np.zeros(self.size, np.bool_)
        field.mark(terms.numbers_by_segment(), mask)
        return Keyword(field, str(word.name), int(np.count_nonzero(mask)), terms)

    def _mark(self, node: Node, mask: Mask, among: Among | None = None) -> None:
        match node:
            case tree.Within(field, spans):
                mark_within(self.index, field, spans, mask, among() if among else None)
            case tree.Term(field, term):
                self.located(field, term).mark(mask)
            case tree.Range(field):
                statistics = self.index.field(field)
                statistics.mark(range_numbers(statistics, node), mask)
            case tree.Exists(field):
                mask |= (self.index.field(field).length > 0) & self.index.live
            case tree.Boolean((), optional, ()):
                for part in optional:
                    self._mark(part, mask)
            case tree.Boolean(required, _, ()):
                mask |= reduce(np.logical_and, (self.mask(part, among) for part in required))
            case tree.Boosted(child) | tree.Constant(child) | tree.WithModel(child):
                self._mark(child, mask)
            case tree.Labelled(field, labels):
                statistics = self.index.label_field(field)
                found = statistics.find([label.encode(errors="replace") for label in labels])
                statistics.mark(found.numbers_by_segment(), mask)
            case tree.AllBut(excluded):
                mask |= self.index.live & ~self.mask(excluded, among)
            case tree.Given(docnums):
                given = np.asarray(docnums, np.intp)
                mask[given] = self.index.live[given]
            case _:
                mask[self.matches(node).docnums] = True

    def _boolean(self, node: tree.Boolean) -> Matches:
        required, optional, excluded = node
        if not required:
            found = self.sum(self.summands(tree.Boolean((), optional)))
        else:
            found = self._in_all(map(self._one_list, required))
            for part in optional if len(found.docnums) else ():
                for scores in self.summands(part):
                    found = Matches(found.docnums, found.scores + scores.find(found.docnums)[1])
        if excluded and len(found.docnums):
            found = found.select(~self.unscored.mask(tree.Boolean((), excluded))[found.docnums])
        return found

    def _phrase(self, node: tree.Phrase) -> Matches:
        lists = self.scorer(node.field)
        found = self._in_all([lists[term] for term in node.terms])
        if len(node.terms) < 2 or not len(found.docnums):
            return found
        words = [self.keyword(tree.Term(node.field, term)) for term in node.terms]
        seams_of, rows = self._seams.get(node.field), []
        for start in range(0, len(found.docnums), _PHRASE_SLAB):
            docnums = found.docnums[start : start + _PHRASE_SLAB]
            seams = seams_of(docnums) if seams_of else NO_INTS
            rows.append((sequence_ends(words, docnums, node.slop, seams) >> 32) + start)
        held = np.concatenate(rows)
        return found.select(held[run_heads(held)]) if len(held) else NO_MATCHES

    def _coordinated(self, node: tree.Coordinated) -> Matches:
        found = self.matches(tree.Boolean((), node.parts))
        ones = tuple(tree.Constant(part, 1.0, None) for part in node.parts)
        counts = self.matches(tree.Boolean((), ones)).scores
        scores = found.scores * (1 + node.bonus * (counts - 1))
        return Matches(found.docnums, scores).select(counts >= node.at_least)

    def _best_of(self, node: tree.BestOf) -> Matches:
        best = self._best(map(self._one_list, node.parts))
        if not node.tiebreak:
            return best
        others = self.matches(tree.Boolean((), node.parts)).scores - best.scores
        return Matches(best.docnums, best.scores + node.tiebreak * others)

    def _best(self, lists: Iterable[ScoreList]) -> Matches:
        return Matches(*combine(lists, self.size, True))

    def _in_all(self, lists: Iterable[ScoreList]) -> Matches:
        rest = iter(lists)
        found = Matches(*intersect(list(islice(rest, _AT_ONCE))))
        while more := list(islice(rest, _AT_ONCE)):
            found = Matches(*intersect([found.as_list(self.size), *more]))
        return found

    def _one_list(self, node: Node) -> ScoreList:
        lists = self.summands(node)
        return lists[0] if len(lists) == 1 else self.sum(lists).as_list(self.size)
