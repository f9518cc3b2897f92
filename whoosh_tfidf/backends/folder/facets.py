"""How many hits have each value of a field."""

from collections.abc import Callable
from functools import partial
from typing import Any

from whoosh_tfidf.arrays import Ints
from whoosh_tfidf.backends.page import Facet
from whoosh_tfidf.index.memory import Cache
from whoosh_tfidf.index.statistics import IndexStatistics
from whoosh_tfidf.index.values import values_of
from whoosh_tfidf.kernels.counting import commonest
from whoosh_tfidf.query.fields import Field


def counts_of(index: IndexStatistics, field: Field, docnums: Ints) -> dict[Any, int]:
    return _largest_first(values_of(index, field.key).counts(docnums), _decoder(index, field))


def facet_of(index: IndexStatistics, field: Field, docnums: Ints) -> Facet:
    counts, value = values_of(index, field.key).counts(docnums), _decoder(index, field)
    used = (counts > 0).nonzero()[0]
    bounds = (value(used.item(0)), value(used.item(-1))) if len(used) else None
    return Facet(partial(_largest_first, counts, value), bounds)


def _largest_first(counts: Ints, value: Callable[[int], Any]) -> dict[Any, int]:
    return {value(code): count for code, count in commonest(counts.data)}


def _decoder(index: IndexStatistics, field: Field) -> Callable[[int], Any]:
    def make() -> Cache[int, Any]:
        terms = values_of(index, field.key).terms
        return Cache(lambda code: field.kind.value(terms[code].decode()))

    return index.whole.memo.of(("decoded", field.key), make).__getitem__
