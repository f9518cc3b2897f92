"""Turns a Whoosh query into our query tree."""

import math
from collections.abc import Callable
from functools import cache
from numbers import Real
from typing import Any

import numpy as np
from whoosh import query
from whoosh.idsets import DocIdSet
from whoosh.query.compound import DefaultOr, PreloadedOr, SplitOr
from whoosh.searching import Results, ResultsPage, Searcher

from whoosh_tfidf.engine.matching import Matcher
from whoosh_tfidf.errors import InputError, LimitError
from whoosh_tfidf.query import tree
from whoosh_tfidf.query.tree import NOTHING, Node
from whoosh_tfidf.searcher.leaves import EXPANDING, expansion, term_bytes, term_range
from whoosh_tfidf.searcher.results import RankedResults

MAX_CLAUSES = 100_000
MAX_NESTING = 100

_MATCH_ALL = {query.Prefix: "", query.Wildcard: "*", query.Regex: ".*"}


class Translator:
    """For one search. In its methods, `model` is None where scores are not needed."""

    def __init__(self, searcher: Searcher, matcher: Matcher) -> None:
        self._searcher, self._matcher = searcher, matcher
        self._schema, self._names = searcher.schema, matcher.index.names
        self._clauses = self._depth = 0

    def node(self, node: query.Query, model: Any) -> Node:
        self._clauses += 1
        if self._clauses > MAX_CLAUSES:
            raise LimitError(f"The query has more than {MAX_CLAUSES:,} clauses.")
        if self._depth >= MAX_NESTING:
            raise LimitError(f"The query is nested more than {MAX_NESTING} levels deep.")
        kind: type = type(node)
        translate = _translation(kind)
        if translate is None:
            return self._by_matcher(node, model)
        # As in Whoosh, a field that the schema lacks matches nothing.
        if (name := getattr(node, "fieldname", None)) is not None and name not in self._names:
            return NOTHING
        self._depth += 1
        translated = translate(self, node, model)
        self._depth -= 1
        boost = getattr(node, "boost", 1.0)
        if boost == 1:
            return translated
        if not isinstance(boost, Real) or not math.isfinite(boost):
            raise InputError(f"A boost must be a finite number, not {boost!r}.")
        return tree.Boosted(translated, float(boost))

    def members(self, group: Any) -> Node:
        """The documents of a search's `filter` or `mask`."""
        if isinstance(group, query.Query):
            return self.node(group, None)
        if isinstance(group, ResultsPage):
            group = group.results
        if isinstance(group, RankedResults) and group.docset is None:
            group = group.source.search.docnums()
        elif isinstance(group, Results):
            group = group.docs()
        if not isinstance(group, list | tuple | range | np.ndarray | set | frozenset | DocIdSet):
            raise TypeError(
                "A filter or mask must be a query, Results or a set of document numbers,"
                f" not {type(group).__name__}."
            )
        docnums = group if isinstance(group, np.ndarray) else np.fromiter(group, np.intp)
        return tree.Given(docnums[(docnums >= 0) & (docnums < self._matcher.size)].tolist())

    def _each(self, nodes: Any, model: Any) -> tuple[Node, ...]:
        return tuple([self.node(node, model) for node in nodes])

    def _by_matcher(self, node: object, model: Any) -> Node:
        """Any other query, by its own matcher."""
        if not isinstance(node, query.Query):
            raise TypeError(
                f"Expected a Whoosh query, not {type(node).__name__}. Parse text with"
                " QueryParser, or give it to rank()."
            )
        # A matcher that is written for filters may raise when asked for a score, as this one does.
        constant = type(node) is query.ColumnQuery
        weighting = model or self._matcher.unscored.model
        context = self._searcher.context(weighting=weighting, needs_current=True)
        found: dict[int, float] = {}
        for leaf, offset in self._searcher.leaf_searchers():
            is_deleted, matcher = leaf.reader().is_deleted, node.matcher(leaf, context)
            while matcher.is_active():
                if not is_deleted(docnum := matcher.id()):
                    score = matcher.score() if model and not constant else 1.0
                    found[docnum + offset] = max(score, found.get(docnum + offset, score))
                matcher.next()
        docnums = tuple(sorted(found))
        return tree.Given(docnums, tuple(found[docnum] for docnum in docnums), node)

    def _term(self, node: query.Term, _model: Any) -> Node:
        term = term_bytes(self._schema[node.fieldname], node.text)
        return NOTHING if term is None else tree.Term(node.fieldname, term)

    def _phrase(self, node: query.Phrase, _model: Any) -> Node:
        self._clauses += len(node.words)
        if self._clauses > MAX_CLAUSES:
            raise LimitError(f"The query has more than {MAX_CLAUSES:,} clauses.")
        if not self._matcher.index.field(node.fieldname).has_positions:
            raise query.QueryError(
                f"Field {node.fieldname!r} has no positions, which a phrase needs."
                " Index it as TEXT(phrase=True)."
            )
        kind = self._schema[node.fieldname]
        terms = [term for word in node.words if (term := term_bytes(kind, word)) is not None]
        if not terms or len(terms) < len(node.words) or (node.slop < 1 and len(terms) > 1):
            return NOTHING
        return tree.Phrase(node.fieldname, tuple(terms), min(int(node.slop), 1 << 30))

    def _expanding(self, node: query.Query, model: Any) -> Node:
        for kind, everything in _MATCH_ALL.items():
            if node.text == everything and isinstance(node, kind):
                return self._every(node, model)
        return expansion(self._schema[node.fieldname], node)

    def _range(self, node: query.Query, _model: Any) -> Node:
        return tree.Constant(term_range(self._schema[node.fieldname], node), 1.0, node)

    def _every(self, node: query.Query, _model: Any) -> Node:
        holders = tree.EVERYTHING if node.fieldname is None else tree.Exists(node.fieldname)
        return tree.Constant(holders, 1.0, node)

    def _or(self, node: query.Or, model: Any) -> Node:
        parts = self._each(node.subqueries, model)
        if (node.minmatch or 1) > 1 or (node.scale or 0) > 0:
            return tree.Coordinated(parts, int(node.minmatch or 1), max(node.scale or 0, 0))
        return tree.Boolean((), parts)

    def _best_of(self, node: query.DisjunctionMax, model: Any) -> Node:
        return tree.BestOf(self._each(node.subqueries, model), node.tiebreak)

    def _and(self, node: query.And, model: Any) -> Node:
        required = [sub for sub in node.subqueries if type(sub) is not query.Not]
        if len(required) in (0, len(node.subqueries)):
            return tree.Boolean(self._each(node.subqueries, model))
        excluded = [sub.query for sub in node.subqueries if type(sub) is query.Not]
        return tree.Boolean(self._each(required, model), (), self._each(excluded, None))

    def _not(self, node: query.Not, _model: Any) -> Node:
        return tree.Constant(tree.AllBut(self.node(node.query, None)), 0.0, node)

    def _and_not(self, node: query.AndNot, model: Any) -> Node:
        return tree.Boolean((self.node(node.a, model),), (), (self.node(node.b, None),))

    def _and_maybe(self, node: query.AndMaybe, model: Any) -> Node:
        return tree.Boolean((self.node(node.a, model),), (self.node(node.b, model),))

    def _require(self, node: query.Require, model: Any) -> Node:
        unscored = tree.Constant(self.node(node.b, None), 0.0, node.b)
        return tree.Boolean((self.node(node.a, model), unscored))

    def _otherwise(self, node: query.Otherwise, model: Any) -> Node:
        first = self.node(node.a, model)
        return first if self._matcher.unscored.mask(first).any() else self.node(node.b, model)

    def _constant(self, node: query.ConstantScoreQuery, _model: Any) -> Node:
        return tree.Constant(self.node(node.child, None), node.score, node.child)

    def _weighted(self, node: query.WeightingQuery, model: Any) -> Node:
        child = self.node(node.child, model and node.weighting)
        return tree.WithModel(child, node.weighting) if model else child


Translation = Callable[[Translator, Any, Any], Node]

_TRANSLATIONS: dict[type, Translation] = {
    query.Term: Translator._term,
    query.Phrase: Translator._phrase,
    **dict.fromkeys(EXPANDING, Translator._expanding),
    **dict.fromkeys((query.TermRange, query.NumericRange), Translator._range),
    query.Every: Translator._every,
    **dict.fromkeys((query.Or, DefaultOr, SplitOr, PreloadedOr), Translator._or),
    query.DisjunctionMax: Translator._best_of,
    query.And: Translator._and,
    query.Not: Translator._not,
    query.AndNot: Translator._and_not,
    query.AndMaybe: Translator._and_maybe,
    query.Require: Translator._require,
    query.Otherwise: Translator._otherwise,
    query.ConstantScoreQuery: Translator._constant,
    query.WeightingQuery: Translator._weighted,
    type(query.NullQuery): lambda *_: NOTHING,
}
_BEHAVIOUR = frozenset(
    ("matcher", "_matcher", "matcherclass", "_btexts", "_get_pattern", "_compile_query")
)


@cache
def _translation(kind: type) -> Translation | None:
    """A subclass counts as its parent, unless it changes what matches."""
    for ancestor in kind.__mro__:
        if ancestor in _TRANSLATIONS:
            return _TRANSLATIONS[ancestor]
        if _BEHAVIOUR & vars(ancestor).keys():
            break
    return None
