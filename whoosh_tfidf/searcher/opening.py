"""The ways to get a searcher for an index."""

import copy
from collections.abc import Iterable
from functools import partial
from typing import Any

from whoosh import scoring
from whoosh.index import FileIndex

from whoosh_tfidf.index.registry import check_index, open_reader
from whoosh_tfidf.searcher.rankings import DEFAULT, RankingChoice, RerankerChoice, resolve
from whoosh_tfidf.searcher.searcher import RankingSearcher
from whoosh_tfidf.weighting import Weighting


def open_searcher(
    ix: FileIndex, weighting: RankingChoice = None, reranker: RerankerChoice = DEFAULT
) -> RankingSearcher:
    """An exact and fast replacement for `ix.searcher()`, cheap enough to open for each request.

    It has the default ranking, unless it is given a model or a name such as "max+markov".
    """
    model, stages = resolve(weighting, reranker)
    searcher = RankingSearcher(open_reader(ix), model, stages, fromindex=ix)
    for field in _category_fields(model):
        searcher.statistics.field_type(field)
    return searcher


def with_ranking(
    ix: FileIndex, weighting: RankingChoice = None, reranker: RerankerChoice = DEFAULT
) -> FileIndex:
    """The same index, whose `searcher()` is `open_searcher`. The one passed in is not changed."""
    check_index(ix)
    resolve(weighting, reranker)  # A wrong choice is refused now, and not at the first search.
    ranked = copy.copy(ix)
    # Not a closure, so that the index can still be pickled for another process.
    ranked.searcher = partial(_searcher, ix, weighting=weighting, reranker=reranker)
    return ranked


def _searcher(ix: FileIndex, closereader: bool = True, **ranking: Any) -> RankingSearcher:
    searcher = open_searcher(ix, **ranking)
    searcher._closereader = closereader
    return searcher


def prepare(
    ix: FileIndex, weighting: RankingChoice = None, fields: Iterable[str] | None = None
) -> None:
    """Build the arrays now, not at the first search, and read the commonest terms in this process.

    `fields` defaults to every indexed field.
    """
    with open_searcher(ix, weighting) as searcher:
        index = searcher.statistics
        if fields is None:
            fields = filter(index.schema.__contains__, searcher.reader().indexed_field_names())
        for name in _category_fields(searcher.weighting):
            index.labels(name)
        for name in [fields] if isinstance(fields, str) else fields:
            index.field(name)
            if index.schema[name].scorable:
                searcher.matcher().scorer(name).prepare()


def _category_fields(model: Any) -> list[str]:
    if isinstance(model, scoring.MultiWeighting):
        parts = model.default, *model.weightings.values()
        return [name for part in parts for name in _category_fields(part)]
    return [model.category_field] if isinstance(model, Weighting) and model.category_field else []
