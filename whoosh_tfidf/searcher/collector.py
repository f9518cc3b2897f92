"""Everything that `search()` does with a plan: filter, collapse, order, re-rank and group."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from whoosh import collectors, query, sorting
from whoosh.searching import SearchContext, Searcher

from whoosh_tfidf.arrays import Ints
from whoosh_tfidf.checks import check_count
from whoosh_tfidf.searcher import grouping
from whoosh_tfidf.searcher.facets import Keys, keys_of
from whoosh_tfidf.searcher.filters import filtered
from whoosh_tfidf.searcher.plan import Plan, mask_of
from whoosh_tfidf.searcher.results import RankedResults, WholeTextHighlighter
from whoosh_tfidf.searcher.stock_collectors import matcher_over
from whoosh_tfidf.searcher.top_k import top_of_sum
from whoosh_tfidf.stages.base import walkable
from whoosh_tfidf.stages.chains import Chain, chains_of
from whoosh_tfidf.weighting.matches import Matches, falling

if TYPE_CHECKING:
    from whoosh_tfidf.searcher.searcher import RankingSearcher


@dataclass(eq=False)
class ArrayCollector(collectors.Collector):
    """Takes the arguments of Whoosh's `search()`.

    On its own it works on whole arrays. Inside another collector, such as a time limit, it is fed
    one match at a time, and finishes with those that it was fed.
    """

    limit: int | None = 10
    sortedby: Any = None
    reverse: bool = False
    groupedby: Any = None
    collapse: Any = None
    collapse_limit: int = 1
    collapse_order: Any = None
    optimize: bool = True  # Accepted for Whoosh's sake: results are exact either way.
    filter: Any = None
    mask: Any = None
    terms: bool = False
    maptype: Any = None
    scored: bool = True

    def __post_init__(self) -> None:
        if self.limit is not None and (type(self.limit) is not int or self.limit < 1):
            check_count("limit", self.limit)
        if self.collapse:
            check_count("collapse_limit", self.collapse_limit)

    def prepare(
        self, top_searcher: RankingSearcher, q: query.Query, context: SearchContext
    ) -> None:
        self.top_searcher, self.q, self.context = top_searcher, q, context
        self.starttime = time.perf_counter()
        self.plan: Plan = top_searcher.plan(
            q, self.scored or bool(self.sortedby), context.weighting
        )
        self._facts: dict[str, Any] = {}
        self._found: Matches | None = None
        self._summands: list[Matches] | None = None
        self._fed: set[int] | None = None

    def run(self) -> None:
        """The work happens in `results`."""

    def results(self) -> RankedResults:
        searcher = self.top_searcher
        if self.sortedby:
            matches = self._matches()
            keys = self._keys(self.sortedby, matches)
            entries = grouping.first_by(keys, self.limit, self.reverse).tolist()
            top = [(keys.key(entry), matches.docnums.item(entry)) for entry in entries]
        elif not self.scored:
            top = [(None, docnum) for docnum in self.docnums()[: self.limit].tolist()]
        else:
            hits = self._hits(self.limit)
            top = list(zip(hits.scores.tolist(), hits.docnums.tolist()))  # noqa: B905
        results = RankedResults(searcher, self.q, top, highlighter=WholeTextHighlighter())
        results.collector = results.source = self
        if self.groupedby:
            facets = sorting.Facets.from_groupedby(self.groupedby).items()
            results._facetmaps = {name: self._groups(facet) for name, facet in facets}
        results.__dict__.update(self._facts, runtime=time.perf_counter() - self.starttime)
        return results

    def first_stage(self, limit: int | None) -> Matches:
        """The best hits before re-ranking."""
        plain = self.filter is None and self.mask is None and self._found is None
        if plain and limit and not (self.collapse or self.groupedby or self._uses_final()):
            self._summands = self.plan.summands()
            if self._summands is not None:
                return top_of_sum(self._summands, limit, self.top_searcher.statistics.size)
        return self._matches().best_first(limit)

    def chains(self) -> list[Chain]:
        if self.top_searcher.reranker is None:
            return []
        return walkable(chains_of(self.top_searcher.statistics, self.q).values())

    def docnums(self) -> Ints:
        """Every match, in order of document number."""
        if self._found is None and self._summands is not None:
            groups = [term.docnums for term in self._summands]
            return mask_of(groups, self.top_searcher.statistics.size).nonzero()[0]
        return self._matches().docnums

    def count(self) -> int:
        return len(self.docnums())

    def all_ids(self) -> list[int]:
        return self.docnums().tolist()

    def _hits(self, limit: int | None) -> Matches:
        if self.reverse:
            matches = self._matches()
            return matches.select(_by_relevance(matches)[::-1][:limit])
        if (reranker := self.top_searcher.reranker) and (chains := self.chains()):
            hits = self.first_stage(limit and max(limit, reranker.depth))
            return reranker.rescore(chains, hits).select(slice(limit))
        return self.first_stage(limit)

    def _matches(self) -> Matches:
        if self._found is None or self._fed is not None:
            found = self._candidates()
            if self._fed is not None:
                found, self._fed = found.select(np.isin(found.docnums, list(self._fed))), None
            if self.collapse:
                by = self.collapse_order or self.sortedby
                kept, self._facts["collapsed_counts"] = grouping.collapse(
                    self._keys(self.collapse, found), self._order(by, found), self.collapse_limit
                )
                found = found.select(kept)
            self._found = found
        return self._found

    def _candidates(self) -> Matches:
        if self._found is not None:
            return self._found
        searcher, everything = self.top_searcher, self.plan.matches()
        found = filtered(searcher, everything, self.filter, self.mask)
        if self.filter is not None or self.mask is not None:
            count = len(everything) - len(found)
            self._facts.update(filtered_count=count, allowed=self.filter, restricted=self.mask)
        if self._uses_final():
            scores = [searcher.weighting.final(searcher, *pair) for pair in found.pairs()]
            found = Matches(found.docnums, np.array(scores, np.float64))
        return found

    def _uses_final(self) -> bool:
        return self.scored and self.top_searcher.weighting.use_final

    def _keys(self, by: Any, matches: Matches) -> Keys:
        return keys_of(sorting.MultiFacet.from_sortedby(by), self.top_searcher, matches)

    def _order(self, by: Any, matches: Matches) -> Ints:
        if by:
            return grouping.first_by(self._keys(by, matches), None, False)
        return _by_relevance(matches) if self.scored else np.arange(len(matches))

    def _groups(self, facet: sorting.FacetType) -> sorting.FacetMap:
        matches, target = self._matches(), facet.map(self.maptype)
        keys = keys_of(facet, self.top_searcher, matches, overlap=True)
        if type(target) is sorting.Count:
            return grouping.count_groups(keys)
        if self.scored and not (self.sortedby or self.reverse) and self.chains():
            order: Ints = matches.docnums.searchsorted(self._hits(None).docnums)
        else:
            order = self._order(self.sortedby, matches)
        return grouping.list_groups(keys, matches.docnums, order, target)

    # Whoosh's protocol, for a collector that wraps this one.

    def set_subsearcher(self, subsearcher: Searcher, offset: int) -> None:
        self._found = self._candidates()
        self._fed = self._fed or set()
        self.subsearcher, self.offset = subsearcher, offset
        self.matcher = matcher_over(self.top_searcher, self._found, self.q, subsearcher, offset)

    def matches(self) -> Iterator[int]:
        return self.matcher.all_ids()

    def sort_key(self, sub_docnum: int) -> float:
        return -self.matcher.score()

    def collect(self, sub_docnum: int) -> float:
        if self._fed is not None:
            self._fed.add(self.offset + sub_docnum)
        return self.sort_key(sub_docnum)

    def remove(self, global_docnum: int) -> None:
        if self._fed is not None:
            self._fed.discard(global_docnum)

    def finish(self) -> None:
        self.runtime = time.perf_counter() - self.starttime


def _by_relevance(matches: Matches) -> Ints:
    return falling(matches.scores).argsort(kind="stable")
