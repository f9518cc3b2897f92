"""The statistics of a whole index. They count live documents only."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from whoosh.fields import FieldType, Schema

from whoosh_tfidf.arrays import Ints, Mask
from whoosh_tfidf.errors import UnknownFieldError
from whoosh_tfidf.index.field import FieldStatistics
from whoosh_tfidf.index.labels import Labels
from whoosh_tfidf.index.memory import Memo
from whoosh_tfidf.kernels.scoring import TopK
from whoosh_tfidf.segments.field_arrays import FieldArrays


class SegmentArrays(Protocol):
    doc_count: int
    deleted: NDArray[Any]

    def indexed_fields(self) -> Iterable[str]: ...

    def postings(self, field: str) -> FieldArrays: ...

    def labels(self, field: str) -> FieldArrays: ...

    def column(self, field: str) -> tuple[NDArray[Any], Ints]: ...


class IndexStatistics:
    """Shared by every searcher of one generation. Each part is worked out when first asked for."""

    _whole: "IndexStatistics | None" = None

    def __init__(self, schema: Schema, segments: Sequence[SegmentArrays]) -> None:
        self.schema = schema
        self.segments = segments
        self.size = sum(segment.doc_count for segment in segments)  # Deleted documents too.
        self.doc_count = self.size - sum(len(segment.deleted) for segment in segments)
        self.memo = Memo()
        self.top_k = TopK(self.size)
        self._fields: dict[str, FieldStatistics] = {}

    def narrowed(self, kept: Mask) -> "IndexStatistics":
        """The same commit as if all other documents were deleted."""
        view = IndexStatistics(self.schema, self.segments)
        view.live, view.top_k, view._whole = self.live & kept, self.top_k, self.whole
        view.doc_count = int(np.count_nonzero(view.live))
        return view

    @property
    def whole(self) -> "IndexStatistics":
        """The commit before it was narrowed. It keeps what does not depend on `live`."""
        return self._whole or self

    @cached_property
    def live(self) -> Mask:
        live, offset = np.ones(self.size, np.bool_), 0
        for segment in self.segments:
            live[segment.deleted + offset] = False
            offset += segment.doc_count
        return live

    @cached_property
    def names(self) -> frozenset[str]:
        """The fields that a query can match. Of a glob's endless names, only those in use."""
        used = (name for segment in self.segments for name in segment.indexed_fields())
        return frozenset([*self.schema.names(), *filter(self.schema.__contains__, used)])

    def field_type(self, name: str) -> FieldType:
        if not isinstance(name, str) or name not in self.schema:
            raise UnknownFieldError(name, self.schema.names())
        return self.schema[name]

    def field(self, name: str) -> FieldStatistics:
        if (field := self._fields.get(name)) is None:
            self.field_type(name)
            field = self._fields[name] = self._join(name, lambda segment: segment.postings(name))
        return field

    def label_field(self, name: str) -> FieldStatistics:
        """A field whose terms are the labels that documents have in this one."""
        self.field_type(name)
        key = "label field", name
        return self.memo.of(key, lambda: self._join(name, lambda segment: segment.labels(name)))

    def labels(self, name: str) -> Labels:
        return self.memo.of(("labels", name), lambda: self.label_field(name).as_labels())

    def release(self) -> None:
        """Drop what refers back to this object, so that its files close with its last searcher."""
        self.memo.clear()
        self._fields.clear()

    def _join(self, name: str, arrays: Callable[[SegmentArrays], FieldArrays]) -> FieldStatistics:
        return FieldStatistics(self, name, [arrays(segment) for segment in self.segments])
