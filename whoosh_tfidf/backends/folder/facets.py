"""How many hits have each value of a field."""

from typing import Any

from whoosh_tfidf.arrays import Ints
from whoosh_tfidf.backends.page import Facet
from whoosh_tfidf.index.memory import Cache
from whoosh_tfidf.index.statistics import IndexStatistics
from whoosh_tfidf.index.values import values_of
from whoosh_tfidf.query.fields import Field


class FolderFacet(Facet):
    """A slider reads only the bounds, and so does not pay for thousands of prices."""

    _by_value: dict[Any, int] | None = None

    def __init__(self, index: IndexStatistics, field: Field, docnums: Ints) -> None:
        values = values_of(index, field.key)
        terms, self._counts = values.terms, values.counts(docnums)
        self._used = self._counts.nonzero()[0]

        def decoded() -> Cache[int, Any]:
            return Cache(lambda code: field.kind.value(terms[code].decode()))

        self._value = index.whole.memo.of(("decoded", field.key), decoded).__getitem__

    @property
    def counts(self) -> dict[Any, int]:  # type: ignore[override]
        if self._by_value is None:
            order = self._used.take((-self._counts.take(self._used)).argsort(kind="stable"))
            values = map(self._value, order.tolist())
            self._by_value = dict(zip(values, self._counts.take(order).tolist(), strict=True))
        return self._by_value

    @property
    def bounds(self) -> tuple[Any, Any] | None:  # type: ignore[override]
        used = self._used
        return (self._value(used.item(0)), self._value(used.item(-1))) if len(used) else None
