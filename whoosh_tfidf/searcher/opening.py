"""The ways to get a searcher for an index."""

import copy
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
from whoosh import scoring
from whoosh.index import FileIndex

from whoosh_tfidf.index.memory import ENTRY_BYTES, PER_TERM
from whoosh_tfidf.index.registry import check_index, open_reader
from whoosh_tfidf.searcher.searcher import RankingSearcher
from whoosh_tfidf.searcher.term_scores import TermScores
from whoosh_tfidf.searcher.top_k import prepare_terms
from whoosh_tfidf.stages import Reranker
from whoosh_tfidf.weighting import MaxTfIdf, Weighting

_BYTES_A_POSTING = 16
_WORTH_WEIGHING = 3  # Documents. Rarer terms are most of a vocabulary, and seldom asked for.


def open_searcher(
    ix: FileIndex,
    weighting: scoring.WeightingModel = MaxTfIdf(),
    reranker: Reranker | None = None,
) -> RankingSearcher:
    """An exact and fast replacement for `ix.searcher()`, cheap enough to open for each request."""
    weighting = _checked(weighting, reranker)
    searcher = RankingSearcher(open_reader(ix), weighting, reranker, fromindex=ix)
    for field in _category_fields(weighting):
        searcher.statistics.field_type(field)
    return searcher


def with_ranking(
    ix: FileIndex,
    weighting: scoring.WeightingModel = MaxTfIdf(),
    reranker: Reranker | None = None,
) -> FileIndex:
    """The same index, whose `searcher()` is `open_searcher`. The one passed in is not changed."""
    check_index(ix)
    ranked = copy.copy(ix)
    # Not a closure, so that the index can still be pickled for another process.
    ranked.searcher = partial(
        _searcher, ix, weighting=_checked(weighting, reranker), reranker=reranker
    )
    return ranked


def _searcher(ix: FileIndex, closereader: bool = True, **ranking: Any) -> RankingSearcher:
    searcher = open_searcher(ix, **ranking)
    searcher._closereader = closereader
    return searcher


def prepare(
    ix: FileIndex,
    weighting: scoring.WeightingModel = MaxTfIdf(),
    fields: Iterable[str] | None = None,
) -> None:
    """Build the arrays now, not at the first search, and weigh the commonest terms in this process.

    `fields` defaults to every indexed field.
    """
    with open_searcher(ix, weighting) as searcher:
        index = searcher.statistics
        if fields is None:
            fields = [
                name for name in searcher.reader().indexed_field_names() if name in index.schema
            ]
        for name in _category_fields(searcher.weighting):
            index.labels(name)
        built = [index.field(name) for name in ([fields] if isinstance(fields, str) else fields)]
        texts = [field for field in built if index.schema[field.name].scorable]
        room = PER_TERM.limit * 6 // 10
        for field in sorted(texts, key=lambda field: int(field.length.sum())):
            room -= _weigh_common_terms(searcher.term_scores(field.name, searcher.weighting), room)


def _weigh_common_terms(scores: TermScores, room: int) -> int:
    """Returns the bytes that it took."""
    if not isinstance(scores.model, Weighting):
        return 0
    field = scores.field
    counts = field.posting_counts(field.vocabulary)
    common = np.argsort(-counts)[: np.count_nonzero(counts >= _WORTH_WEIGHING)]
    costs = (counts[common] * _BYTES_A_POSTING + ENTRY_BYTES).cumsum()
    # The commonest last, since the oldest entries are evicted first.
    terms = reversed(field.vocabulary.subset(common[costs <= room]).tolist())
    prepare_terms([scores.table[term] for term in terms], field.index.size)
    return int(costs[costs <= room].max(initial=0))


def _checked(weighting: Any, reranker: object) -> scoring.WeightingModel:
    if isinstance(weighting, type) and issubclass(weighting, scoring.WeightingModel):
        weighting = weighting()
    if not isinstance(weighting, scoring.WeightingModel):
        raise TypeError(f"weighting must be a model such as MaxTfIdf(), not {weighting!r}.")
    if reranker is not None and not isinstance(reranker, Reranker):
        raise TypeError(f"reranker must be None or one such as MarkovReranker(), not {reranker!r}.")
    return weighting


def _category_fields(model: Any) -> list[str]:
    if isinstance(model, scoring.MultiWeighting):
        parts = model.default, *model.weightings.values()
        return [name for part in parts for name in _category_fields(part)]
    return [model.category_field] if isinstance(model, Weighting) and model.category_field else []
