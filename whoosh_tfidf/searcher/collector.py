"""Whoosh's `search()` options as a request, and the engine's answer as Whoosh's results."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from whoosh import collectors, query, sorting
from whoosh.searching import SearchContext, Searcher

from whoosh_tfidf.arrays import Ints
from whoosh_tfidf.checks import check_count
from whoosh_tfidf.engine import grouping
from whoosh_tfidf.engine.keys import Keys
from whoosh_tfidf.engine.search import Search
from whoosh_tfidf.explanation import Explanation
from whoosh_tfidf.kernels.scoring import as_columns, falling
from whoosh_tfidf.query import tree
from whoosh_tfidf.query.request import Condition, Request
from whoosh_tfidf.searcher.base import EngineSearcher
from whoosh_tfidf.searcher.facets import keys_of
from whoosh_tfidf.searcher.groups import Groups, list_groups
from whoosh_tfidf.searcher.leaves import keywords_of
from whoosh_tfidf.searcher.results import RankedResults
from whoosh_tfidf.searcher.stock_collectors import conditions_of, matcher_over
from whoosh_tfidf.searcher.translation import Translator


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

    def prepare(self, top_searcher: EngineSearcher, q: query.Query, context: SearchContext) -> None:
        self.top_searcher, self.q, self.context = top_searcher, q, context
        self.starttime = time.perf_counter()
        self._fed: set[int] | None = None
        self._collapsed: dict[Any, int] | None = None
        self._is_started = False

    def _start(self) -> None:
        """Not in `prepare`, since a time limit starts its clock after that."""
        top_searcher, q, context = self.top_searcher, self.q, self.context
        matcher = top_searcher.matcher()
        translator = Translator(top_searcher, matcher)
        model = (context.weighting or matcher.model) if self.scored or self.sortedby else None
        self.query = translator.node(q, model)
        by_relevance = self.scored and not self.sortedby and not self.reverse
        stages = top_searcher.stages if by_relevance else ()
        keywords = tuple(keywords_of(matcher.index, q)) if stages else ()
        conditions = conditions_of(translator, self.filter, self.mask)
        request = Request(self.query, model, stages, keywords, "", conditions)
        matcher = matcher.under(model) if model else matcher.unscored
        self.search = self._unrefined = Search(matcher, request, top_searcher.stored_fields)
        if self.scored and top_searcher.weighting.use_final:
            self._apply_final()
        self._is_started = True

    def run(self) -> None:
        """The work happens in `results`."""

    def results(self) -> RankedResults:
        if not self._is_started:
            self._start()
        if self._fed is not None or self.collapse:
            self._narrow()
        results = RankedResults(self, self._top())
        if self.groupedby:
            facets = sorting.Facets.from_groupedby(self.groupedby).items()
            results._facetmaps = {name: self._groups(facet) for name, facet in facets}
        if self.filter is not None or self.mask is not None:
            results.allowed, results.restricted = self.filter, self.mask
        if self._collapsed is not None:
            results.collapsed_counts = self._collapsed
        results.runtime = time.perf_counter() - self.starttime
        return results

    def explain(self, docnum: int) -> Explanation | None:
        self._start()
        self._narrow()
        first = self._unrefined.explain_first_score(docnum)
        if first is not None and self.top_searcher.weighting.use_final:
            final = self.top_searcher.weighting.final(self.top_searcher, docnum, first.value)
            first = Explanation(float(final), "the model's final()", (first,), "formula")
        return first and self.search.explain(docnum, first)

    def count(self) -> int:
        return len(self.search.docnums())

    def filtered_count(self) -> int:
        return len(self._unrefined.candidates()) - len(self._unrefined.docnums())

    def all_ids(self) -> list[int]:
        return self.search.docnums().tolist()

    def _apply_final(self) -> None:
        searcher, found = self.top_searcher, self.search.matches()
        scores = [searcher.weighting.final(searcher, *pair) for pair in found.pairs()]
        self.search = self.search.changed(query=tree.Given(found.docnums.tolist(), scores))

    def _narrow(self) -> None:
        """To the matches that were fed, and then to those that collapsing keeps."""

        def keep(docnums: Any) -> None:
            conditions = *self.search.request.conditions, Condition(tree.Given(docnums))
            self.search = self.search.changed(conditions=conditions)

        if self._fed is not None:
            keep(list(self._fed))
            self._fed = None
        if self.collapse and self._collapsed is None:
            order = self._order(self.collapse_order or self.sortedby)
            keys = self._keys(self.collapse)
            kept, self._collapsed = grouping.collapse(keys, order, self.collapse_limit)
            keep(self.search.docnums()[kept])

    def _top(self) -> list[tuple[Any, int]]:
        search, limit = self.search, self.limit
        if self.sortedby:
            keys = self._keys(self.sortedby)
            entries = grouping.first_by(keys, limit, self.reverse)
            codes, docnums = keys.codes[entries].tolist(), search.docnums()[entries].tolist()
            return list(zip(map(keys.key, codes), docnums, strict=True))
        if not self.scored:
            return [(None, docnum) for docnum in search.docnums()[:limit].tolist()]
        if self.reverse:
            ranking = search.matches().select(self._order(None)[::-1][:limit]).pairs()
        else:
            ranking = search.best(limit or search.matcher.size)
        return [(score, docnum) for docnum, score in ranking]

    def _keys(self, by: Any) -> Keys:
        return keys_of(by, self.top_searcher, self.search)

    def _order(self, by: Any) -> Ints:
        if by:
            return grouping.first_by(self._keys(by), None, False)
        if self.scored:
            return falling(self.search.matches().scores).argsort(kind="stable")
        return np.arange(self.count())

    def _groups(self, facet: sorting.FacetType) -> sorting.FacetMap:
        target = facet.map(self.maptype)
        keys = keys_of(facet, self.top_searcher, self.search, overlap=True)
        if type(target) is sorting.Count:
            return Groups(grouping.count_groups(keys))
        docnums = self.search.docnums()
        if self.search.stages():
            order: Ints = docnums.searchsorted(as_columns(self.search.best(len(docnums)))[0])
        else:
            order = self._order(self.sortedby)
        return list_groups(keys, docnums, order, target)

    # Whoosh's protocol, for a collector that wraps this one.

    def set_subsearcher(self, subsearcher: Searcher, offset: int) -> None:
        if self._fed is None:
            self._start()
            self._fed, self._offered = set(), self.search.matches()
            self._sort_keys = self._keys(self.sortedby) if self.sortedby else None
        self.subsearcher, self.offset = subsearcher, offset
        searcher, found = self.top_searcher, self._offered
        self.matcher = matcher_over(searcher, found, self.q, self.query, subsearcher, offset)

    def matches(self) -> Iterator[int]:
        return self.matcher.all_ids()

    def sort_key(self, sub_docnum: int) -> Any:
        if (keys := self._sort_keys) is None:
            return -self.matcher.score()
        return keys.key(
            keys.codes.item(self._offered.docnums.searchsorted(self.offset + sub_docnum))
        )

    def collect(self, sub_docnum: int) -> Any:
        if self._fed is not None:
            self._fed.add(self.offset + sub_docnum)
        return self.sort_key(sub_docnum)

    def remove(self, global_docnum: int) -> None:
        if self._fed is not None:
            self._fed.discard(global_docnum)

    def finish(self) -> None:
        self.runtime = time.perf_counter() - self.starttime
