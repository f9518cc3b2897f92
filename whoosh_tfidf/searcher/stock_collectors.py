"""Runs Whoosh's collectors, and users' own, over exact matches."""

import copy
from typing import Any

from whoosh import collectors, query
from whoosh.searching import SearchContext, Searcher

from whoosh_tfidf.index.matches import Matches
from whoosh_tfidf.query import tree
from whoosh_tfidf.query.request import Condition
from whoosh_tfidf.searcher.base import EngineSearcher
from whoosh_tfidf.searcher.matcher import ArrayMatcher
from whoosh_tfidf.searcher.results import terms_of
from whoosh_tfidf.searcher.translation import Translator


def run_collector(
    searcher: EngineSearcher, root: query.Query, collector: Any, context: SearchContext
) -> None:
    matcher = searcher.matcher().under(context.weighting or searcher.weighting)
    translator = Translator(searcher, matcher)
    translated = translator.node(root, matcher.model)
    everything = found = matcher.matches(translated)
    # Filtered here, because a time limit bypasses the FilterCollector inside it.
    filters = [link for link in chain_of(collector) if type(link) is collectors.FilterCollector]
    for link in filters:
        for condition in conditions_of(translator, link.allow, link.restrict):
            found = found.select(matcher.unscored.mask(condition.node)[found.docnums])
    offsets = {id(leaf): offset for leaf, offset in searcher.leaf_searchers()}

    def matcher_of(leaf: Searcher, _context: SearchContext | None = None) -> ArrayMatcher:
        return matcher_over(searcher, found, root, translated, leaf, offsets.get(id(leaf), 0))

    # Collectors ask the query for its matcher, and hand the query on to their results.
    stand_in = copy.copy(root) if root is not query.NullQuery else query.Or([])
    stand_in.matcher = matcher_of
    try:
        collector.prepare(searcher, stand_in, context)
        collector.run()
    finally:
        del stand_in.matcher
        for link in filters:
            link.filtered_count = len(everything.docnums) - len(found.docnums)


def conditions_of(translator: Translator, allow: Any, forbid: Any) -> tuple[Condition, ...]:
    """For a search's `filter` and `mask`. None is no filter; an empty one lets nothing through."""
    conditions: tuple[Condition, ...] = ()
    if allow is not None:
        conditions += (Condition(translator.members(allow)),)
    if forbid is not None:
        conditions += (Condition(tree.AllBut(translator.members(forbid))),)
    return conditions


def chain_of(collector: Any) -> list[Any]:
    """A collector and those that it wraps, outermost first."""
    return [collector, *chain_of(collector.child)] if hasattr(collector, "child") else [collector]


def matcher_over(
    searcher: EngineSearcher,
    found: Matches,
    root: query.Query,
    translated: tree.Node,
    leaf: Searcher,
    offset: int,
) -> ArrayMatcher:
    """One segment's share of the matches."""
    segment = range(offset, offset + leaf.doc_count_all())

    def term_matcher(name: str, term: bytes) -> ArrayMatcher:
        scores = searcher.matcher().matches(tree.Term(name, term)).within(segment)
        return ArrayMatcher(scores, (name, term), stock=lambda: leaf.postings(name, term))

    return ArrayMatcher(
        found.within(segment),
        terms=lambda: [term_matcher(*term) for term in terms_of(searcher, translated)],
        stock=lambda: root.matcher(leaf, searcher.context(needs_current=True)),
    )
