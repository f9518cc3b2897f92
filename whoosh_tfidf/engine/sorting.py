"""Hits in the order of their fields' values, and then by score."""

from collections.abc import Sequence

import numpy as np

from whoosh_tfidf.arrays import Ints
from whoosh_tfidf.index.matches import Ranking
from whoosh_tfidf.index.statistics import IndexStatistics
from whoosh_tfidf.index.values import values_of
from whoosh_tfidf.query.request import Order


def columns_for(index: IndexStatistics, sort: Sequence[Order]) -> list[Ints]:
    """For each order, a number for each document. The least comes first."""
    each = [(values_of(index, field), descending) for field, descending in sort]
    return [values.descending if descending else values.ascending for values, descending in each]


def contenders(columns: list[Ints], docnums: Ints, limit: int) -> tuple[Ints, Ints]:
    """The documents that are surely among the first `limit`, and those that tie for the rest."""
    ahead = docnums[:0]
    for column in columns:
        room = limit - len(ahead)
        if len(docnums) <= room:
            break
        codes = column.take(docnums)
        last = np.partition(codes.astype(np.int32), room - 1).item(room - 1)
        ahead = np.append(ahead, docnums.compress(codes < last))
        docnums = docnums.compress(codes == last)
    return ahead, docnums


def in_order(columns: list[Ints], ranking: Ranking, limit: int) -> Ranking:
    """Ties stay as they are."""
    if not columns:
        return ranking[:limit]
    docnums = np.array([docnum for docnum, _ in ranking], np.intp)
    order = np.lexsort([column.take(docnums) for column in reversed(columns)])
    return [ranking[at] for at in order[:limit].tolist()]
