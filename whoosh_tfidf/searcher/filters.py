"""Applies the `filter` and `mask` of a search."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from whoosh import query
from whoosh.idsets import DocIdSet
from whoosh.searching import Results, ResultsPage

from whoosh_tfidf.arrays import Ints, Mask
from whoosh_tfidf.searcher.plan import mask_of
from whoosh_tfidf.searcher.results import RankedResults
from whoosh_tfidf.weighting.matches import Matches

if TYPE_CHECKING:
    from whoosh_tfidf.searcher.searcher import RankingSearcher


def filtered(searcher: RankingSearcher, matches: Matches, allow: Any, forbid: Any) -> Matches:
    """None is no filter; an empty filter lets nothing through."""
    if allow is not None:
        matches = matches.select(_members(searcher, allow, matches.docnums).nonzero()[0])
    if forbid is not None:
        matches = matches.select(~_members(searcher, forbid, matches.docnums))
    return matches


def _members(searcher: RankingSearcher, group: Any, docnums: Ints) -> Mask:
    size = searcher.statistics.size
    if isinstance(group, ResultsPage):
        group = group.results
    if isinstance(group, query.Query):
        return mask_of([searcher.plan(group, scored=False).docnums()], size)[docnums]
    if isinstance(group, RankedResults) and group.docset is None:
        return np.isin(docnums, group.source.docnums())
    if isinstance(group, Results):
        group = group.docs()
    if isinstance(group, list | tuple | range | np.ndarray):
        return np.isin(docnums, group)
    if not isinstance(group, set | frozenset | DocIdSet):
        raise TypeError(
            "A filter or mask must be a query, Results or a set of document numbers,"
            f" not {type(group).__name__}."
        )
    return np.fromiter(map(group.__contains__, docnums.tolist()), np.bool_, len(docnums))
