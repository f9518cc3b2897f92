"""The keyword-order stages, with a way to run them on the results of any Whoosh searcher."""

import copy

from whoosh import collectors, query
from whoosh.searching import Results

from whoosh_tfidf.engine.search import Search
from whoosh_tfidf.errors import InputError, check_open
from whoosh_tfidf.query.request import Request
from whoosh_tfidf.query.tree import NOTHING
from whoosh_tfidf.searcher.leaves import keywords_of
from whoosh_tfidf.searcher.scorers import matcher_for
from whoosh_tfidf.searcher.stock_collectors import chain_of
from whoosh_tfidf.stages.markov import MarkovOrder, SmoothedMarkovOrder


class _OnResults:
    def rerank(self, results: Results) -> Results:
        """New results with the same hits, re-scored. Search with a limit of at least `depth`."""
        if not isinstance(results, Results):
            raise TypeError(
                f"rerank() takes the Results of a search, not {type(results).__name__}."
            )
        searcher = results.searcher
        check_open(searcher)
        if not _in_relevance_order(results):
            raise InputError(
                "These results are sorted, reversed or unscored, and re-ranking needs relevance"
                " order. Search without sortedby, reverse and scored=False."
            )
        matcher = matcher_for(searcher, searcher.weighting, {}).unscored
        keywords = tuple(keywords_of(matcher.index, results.q))
        names = dict.fromkeys(word.field for word in keywords)
        if names and not any(matcher.index.field(name).has_positions for name in names):
            raise query.QueryError(
                f"Keyword order needs positions, and no queried field has any: {', '.join(names)}."
                " Index the text as TEXT(phrase=True), which is TEXT's default."
            )
        search = Search(matcher, Request(NOTHING, None, (self,), keywords), searcher.stored_fields)
        ranking = search.rescored([(docnum, score) for score, docnum in results.top_n])
        reranked = copy.copy(results)
        reranked.top_n = [(score, docnum) for docnum, score in ranking]
        reranked.docset = copy.copy(results.docset)
        reranked.highlighter = copy.copy(results.highlighter)
        return reranked


class MarkovReranker(MarkovOrder, _OnResults):
    """Re-scores the best hits by how often each keyword directly follows the one before."""


class SmoothedMarkovReranker(SmoothedMarkovOrder, _OnResults):
    """Re-scores the best hits by how near each keyword stands to the one before."""


def _in_relevance_order(results: Results) -> bool:
    collector = chain_of(results.collector)[-1]
    sorting = isinstance(collector, collectors.SortingCollector | collectors.UnsortedCollector)
    if sorting or getattr(collector, "reverse", False) or getattr(collector, "sortedby", None):
        return False
    return all(isinstance(score, int | float) for score, _ in results.top_n)
