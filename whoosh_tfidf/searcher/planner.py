"""Turns a Whoosh query tree into a plan."""

import math
from collections.abc import Callable
from functools import cache
from numbers import Real
from typing import Any

from whoosh import query
from whoosh.query.compound import DefaultOr, PreloadedOr, SplitOr
from whoosh.searching import Searcher

from whoosh_tfidf.errors import InputError, LimitError
from whoosh_tfidf.index.expansion import EXPANDING, expand, range_numbers, term_bytes
from whoosh_tfidf.index.statistics import IndexStatistics
from whoosh_tfidf.searcher.leaves import Expansion, Phrase, Range, WhooshSubtree, Word
from whoosh_tfidf.searcher.plan import AllBut, AllOf, AnyOf, BestOf, Boosted, Constant, Plan
from whoosh_tfidf.searcher.term_scores import Presence, TermScores

MAX_CLAUSES = 100_000
MAX_NESTING = 100

_NOTHING = Plan()
_PRESENCE = Presence()
_MATCH_ALL = {query.Prefix: "", query.Wildcard: "*", query.Regex: ".*"}


class Planner:
    """Plans one query."""

    def __init__(self, searcher: Searcher, index: IndexStatistics) -> None:
        self._searcher = searcher
        self._index = index
        self._schema = searcher.schema
        self._clauses = self._depth = 0

    def plan(self, node: query.Query, model: Any) -> Plan:
        """`model` is None where scores are not needed."""
        self._count(1)
        if self._depth >= MAX_NESTING:
            raise LimitError(f"The query is nested more than {MAX_NESTING} levels deep.")
        kind: type = type(node)
        translate = _translation(kind)
        if translate is None:
            return self._by_matcher(node, model)
        # As in Whoosh, a field that the schema lacks matches nothing.
        if (name := getattr(node, "fieldname", None)) is not None and name not in self._index.names:
            return _NOTHING
        self._depth += 1
        plan = translate(self, node, model)
        self._depth -= 1
        boost = getattr(node, "boost", 1.0)
        if boost == 1:
            return plan
        if not isinstance(boost, Real) or not math.isfinite(boost):
            raise InputError(f"A boost must be a finite number, not {boost!r}.")
        return Boosted(plan, float(boost))

    def _count(self, clauses: int) -> None:
        self._clauses += clauses
        if self._clauses > MAX_CLAUSES:
            raise LimitError(f"The query has more than {MAX_CLAUSES:,} clauses.")

    def _scores_of(self, name: str, model: Any) -> TermScores:
        return self._searcher.term_scores(name, model or _PRESENCE)

    def _each(self, nodes: Any, model: Any) -> list[Plan]:
        return [self.plan(node, model) for node in nodes]

    def _by_matcher(self, node: object, model: Any) -> Plan:
        if not isinstance(node, query.Query):
            raise TypeError(
                f"Expected a Whoosh query, not {type(node).__name__}. Parse text with"
                " QueryParser, or give it to rank()."
            )
        if type(node) is query.ColumnQuery:  # Its matcher raises when asked for a score.
            return Constant(WhooshSubtree(node, self._searcher, _PRESENCE, False), 1.0, node)
        return WhooshSubtree(node, self._searcher, model or _PRESENCE, model is not None)

    def _term(self, node: query.Term, model: Any) -> Plan:
        term = term_bytes(self._schema[node.fieldname], node.text)
        return _NOTHING if term is None else Word(self._scores_of(node.fieldname, model), term)

    def _phrase(self, node: query.Phrase, model: Any) -> Plan:
        self._count(len(node.words))
        scores = self._scores_of(node.fieldname, model)
        if not scores.field.has_positions:
            raise query.QueryError(
                f"Field {node.fieldname!r} has no positions, which a phrase needs."
                " Index it as TEXT(phrase=True)."
            )
        terms = [term_bytes(self._schema[node.fieldname], word) for word in node.words]
        words = [Word(scores, term) for term in terms if term is not None]
        if not words or len(words) < len(terms) or (node.slop < 1 and len(words) > 1):
            return _NOTHING
        return Phrase(words, min(int(node.slop), 1 << 30))

    def _expanding(self, node: query.Query, model: Any) -> Plan:
        if any(isinstance(node, kind) and node.text == text for kind, text in _MATCH_ALL.items()):
            return self._every(node, model)
        scores = self._scores_of(node.fieldname, model)
        return Expansion(scores, expand(scores.field, node), node)

    def _range(self, node: query.Query, _model: Any) -> Plan:
        field = self._index.field(node.fieldname)
        textual = isinstance(node, query.TermRange)
        return Constant(Range(field, range_numbers(field, node), textual), 1.0, node)

    def _every(self, node: query.Query, _model: Any) -> Plan:
        if node.fieldname is None:
            return Constant(AllBut(self._index, _NOTHING), 1.0, node)
        return Constant(Range(self._index.field(node.fieldname), None), 1.0, node)

    def _or(self, node: query.Or, model: Any) -> Plan:
        parts = self._each(node.subqueries, model)
        return AnyOf(parts, self._index.size, int(node.minmatch or 1), max(node.scale or 0, 0))

    def _best_of(self, node: query.DisjunctionMax, model: Any) -> Plan:
        return BestOf(self._each(node.subqueries, model), self._index.size, node.tiebreak)

    def _and(self, node: query.And, model: Any) -> Plan:
        required = [sub for sub in node.subqueries if type(sub) is not query.Not]
        if not required:
            return AllOf(self._each(node.subqueries, model)) if node.subqueries else _NOTHING
        excluded = [sub.query for sub in node.subqueries if type(sub) is query.Not]
        return AllOf(self._each(required, model), excluded=self._each(excluded, None))

    def _not(self, node: query.Not, _model: Any) -> Plan:
        return Constant(AllBut(self._index, self.plan(node.query, None)), 0.0, node)

    def _and_not(self, node: query.AndNot, model: Any) -> Plan:
        return AllOf([self.plan(node.a, model)], excluded=[self.plan(node.b, None)])

    def _and_maybe(self, node: query.AndMaybe, model: Any) -> Plan:
        return AllOf([self.plan(node.a, model)], optional=[self.plan(node.b, model)])

    def _require(self, node: query.Require, model: Any) -> Plan:
        return AllOf([self.plan(node.a, model), Constant(self.plan(node.b, None), 0.0, node.b)])

    def _otherwise(self, node: query.Otherwise, model: Any) -> Plan:
        first = self.plan(node.a, model)
        return first if len(first.docnums()) else self.plan(node.b, model)

    def _constant(self, node: query.ConstantScoreQuery, _model: Any) -> Plan:
        return Constant(self.plan(node.child, None), node.score, node.child)

    def _weighted(self, node: query.WeightingQuery, model: Any) -> Plan:
        return self.plan(node.child, model and node.weighting)


Translation = Callable[[Planner, Any, Any], Plan]

_TRANSLATIONS: dict[type, Translation] = {
    query.Term: Planner._term,
    query.Phrase: Planner._phrase,
    **dict.fromkeys(EXPANDING, Planner._expanding),
    **dict.fromkeys((query.TermRange, query.NumericRange), Planner._range),
    query.Every: Planner._every,
    **dict.fromkeys((query.Or, DefaultOr, SplitOr, PreloadedOr), Planner._or),
    query.DisjunctionMax: Planner._best_of,
    query.And: Planner._and,
    query.Not: Planner._not,
    query.AndNot: Planner._and_not,
    query.AndMaybe: Planner._and_maybe,
    query.Require: Planner._require,
    query.Otherwise: Planner._otherwise,
    query.ConstantScoreQuery: Planner._constant,
    query.WeightingQuery: Planner._weighted,
    type(query.NullQuery): lambda *_: _NOTHING,
}
_BEHAVIOUR = {"matcher", "_matcher", "matcherclass", "_btexts", "_get_pattern", "_compile_query"}


@cache
def _translation(kind: type) -> Translation | None:
    """A subclass counts as its parent, unless it changes what matches."""
    for ancestor in kind.__mro__:
        if ancestor in _TRANSLATIONS:
            return _TRANSLATIONS[ancestor]
        if _BEHAVIOUR & vars(ancestor).keys():
            break
    return None
