"""Runs Whoosh's collectors, and users' own, over exact matches."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any

from whoosh import collectors, query
from whoosh.searching import SearchContext, Searcher

from whoosh_tfidf.searcher.filters import filtered
from whoosh_tfidf.searcher.matcher import ArrayMatcher
from whoosh_tfidf.weighting.matches import Matches

if TYPE_CHECKING:
    from whoosh_tfidf.searcher.searcher import RankingSearcher


def run_collector(
    searcher: RankingSearcher, root: query.Query, collector: Any, context: SearchContext
) -> None:
    everything = found = searcher.plan(root, True, context.weighting).matches()
    # Filtered here, because a time limit bypasses the FilterCollector inside it.
    filters = [link for link in chain_of(collector) if type(link) is collectors.FilterCollector]
    for link in filters:
        found = filtered(searcher, found, link.allow, link.restrict)
    offsets = {id(leaf): offset for leaf, offset in searcher.leaf_searchers()}

    def matcher(leaf: Searcher, _context: SearchContext | None = None) -> ArrayMatcher:
        return matcher_over(searcher, found, root, leaf, offsets.get(id(leaf), 0))

    # Collectors ask the query for its matcher, and hand the query on to their results.
    stand_in = copy.copy(root) if root is not query.NullQuery else query.Or([])
    stand_in.matcher = matcher
    try:
        collector.prepare(searcher, stand_in, context)
        collector.run()
    finally:
        del stand_in.matcher
        for link in filters:
            link.filtered_count = len(everything) - len(found)


def chain_of(collector: Any) -> list[Any]:
    """A collector and those that it wraps, outermost first."""
    return [collector, *chain_of(collector.child)] if hasattr(collector, "child") else [collector]


def matcher_over(
    searcher: RankingSearcher, found: Matches, root: query.Query, leaf: Searcher, offset: int
) -> ArrayMatcher:
    """One segment's share of the matches."""
    segment = range(offset, offset + leaf.doc_count_all())

    def term_matcher(name: str, term: bytes) -> ArrayMatcher:
        scores = searcher.term_scores(name, searcher.weighting).table[term].within(segment)
        return ArrayMatcher(scores, (name, term), stock=lambda: leaf.postings(name, term))

    return ArrayMatcher(
        found.within(segment),
        terms=lambda: [term_matcher(*term) for term in dict.fromkeys(searcher.plan(root).terms())],
        stock=lambda: root.matcher(leaf, searcher.context(needs_current=True)),
    )
