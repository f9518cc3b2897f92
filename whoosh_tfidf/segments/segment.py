"""A Whoosh segment as one commit sees it: its reader, its deletions and its arrays."""

import copy
import hashlib
import logging
import os
import time
import zlib
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from whoosh.codec import base
from whoosh.codec.whoosh3 import W3Segment
from whoosh.fields import Schema
from whoosh.filedb.compound import CompoundStorage
from whoosh.filedb.filestore import OverlayStorage, Storage
from whoosh.reading import SegmentReader

from whoosh_tfidf.arrays import Ints
from whoosh_tfidf.segments.cache import SHARED_CACHES, SegmentCache
from whoosh_tfidf.segments.checksums import damage_reported
from whoosh_tfidf.segments.columns import column_values
from whoosh_tfidf.segments.decoding import decode_field
from whoosh_tfidf.segments.field_arrays import FieldArrays
from whoosh_tfidf.segments.labels import read_labels
from whoosh_tfidf.segments.mapped import MappedStorage, map_segment

log = logging.getLogger("whoosh_tfidf")

_LONG_BUILD = 20_000  # Documents from which a build takes long enough to need explaining.
_SAMPLE = 1 << 15  # Bytes that a fingerprint reads from each end of a file with a timestamp.


class Segment:
    def __init__(self, reader: SegmentReader, cache: SegmentCache, writable: bool = False) -> None:
        self.reader = reader
        self.cache = cache
        self.writable = writable
        self.doc_count: int = reader.doc_count_all()
        self.deleted = np.sort(np.fromiter(reader.segment().deleted_docs(), np.intp))
        # Equal for segments that give the same answers. `add_sortable` adds files to a segment.
        self.identity = cache, self.deleted.tobytes(), len(reader.storage().list())

    @classmethod
    def open(
        cls,
        storage: Storage,
        schema: Schema,
        info: base.Segment,
        generation: int | None = None,
        names: Iterable[str] | None = None,
        compound: CompoundStorage | None = None,
    ) -> Self:
        """Map a written segment. `names` and `compound` save listing and opening them again."""
        files = map_segment(storage, info, storage.list() if names is None else names, compound)
        # A writer goes on changing its own copy.
        frozen = copy.copy(info)
        frozen.compound, frozen._deleted = False, frozenset(info.deleted_docs())
        with damage_reported(files.name):
            reader = SegmentReader(files, schema, frozen, generation)
        cache = SHARED_CACHES.get(storage, info.segment_id(), _fingerprint(info, files))
        return cls(reader, cache, writable=not storage.readonly)

    @classmethod
    def of(cls, reader: SegmentReader) -> Self:
        """The segment under a stock reader, in a form that outlives that reader."""
        info, storage = reader.segment(), reader.storage()
        if not isinstance(info, W3Segment):
            # BufferedWriter's segment keeps its id as it grows, so its arrays are never shared.
            return cls(reader, SegmentCache(None, info.segment_id(), os.urandom(8).hex()))
        compound = storage.a if isinstance(storage, OverlayStorage) else None
        return cls.open(
            storage_of(reader), reader.schema, info, reader.generation(), None, compound
        )

    @property
    def name(self) -> str:
        return self.reader.segment().make_filename(W3Segment.COMPOUND_EXT)

    def verify(self) -> bool:
        """Raise FormatError if any byte fails the checksum. False if the segment has none."""
        files = self.reader.storage()
        return isinstance(files, MappedStorage) and files.verify()

    def verified(self) -> AbstractContextManager[None]:
        """For a pass over the segment whose result is kept, and so must not pass damage on."""
        return nullcontext() if self.verify() else damage_reported(self.name, MemoryError)

    def split(self, count: int) -> list[Self]:
        """Views that each keep a like share of the live documents, and count the rest deleted."""
        everything, parts = np.arange(self.doc_count), []
        live = np.delete(everything, self.deleted)
        for kept in np.array_split(live, min(count, len(live))):
            parts.append(copy.copy(self))
            parts[-1].deleted = np.delete(everything, kept)
        return parts

    def indexed_fields(self) -> Iterable[str]:
        return self.reader.indexed_field_names()

    def postings(self, field: str) -> FieldArrays:
        return self._arrays(postings_key(field), lambda: decode_field(self.reader, field))

    def labels(self, field: str) -> FieldArrays:
        def build() -> FieldArrays:
            return read_labels(self.reader, field, lambda: self.postings(field))

        return self._arrays(labels_key(self.reader.schema, field), build)

    def column(self, field: str) -> tuple[NDArray[Any], Ints]:
        """A column's distinct values and each document's index among them, read once a segment."""
        key = field, bool(self.reader.has_column(field))
        if key not in self.cache.columns:
            self.cache.columns[key] = column_values(self.reader, field)
        return self.cache.columns[key]

    def _arrays(self, key: str, build: Callable[[], FieldArrays]) -> FieldArrays:
        def logged_build() -> FieldArrays:
            level = logging.WARNING if self.doc_count >= _LONG_BUILD else logging.INFO
            log.log(
                level,
                "Building arrays for the %s in %d documents. This is done once for each segment;"
                " prepare(ix) does it ahead of the first search.",
                key,
                self.doc_count,
            )
            started = time.perf_counter()
            with self.verified():
                arrays = build()
            log.info("Built the %s in %.1f s.", key, time.perf_counter() - started)
            return arrays

        return self.cache.get(key, logged_build, self.writable)


def postings_key(field: str) -> str:
    return f"postings of {field!r}"


def labels_key(schema: Schema, field: str) -> str:
    kind = schema[field]
    source = "stored" if kind.stored else "column" if kind.column_type else "indexed"
    return f"{source} {type(kind).__name__} labels of {field!r}"


def storage_of(reader: SegmentReader) -> Storage:
    """The index's storage, where the reader has laid its compound file over that."""
    storage = reader.storage()
    return storage.b if isinstance(storage, OverlayStorage) else storage


def _fingerprint(info: base.Segment, files: MappedStorage) -> str:
    """Identifies content. Segment ids cannot: they repeat after random.seed()."""
    parts = [info.segment_id(), str(info.doc_count_all())]
    for name in sorted(files.written or files.views):
        view = files.views[name]
        # A compound file records when each part was written, and the record survives copying.
        written = files.written.get(name, -1)
        samples = [view] if written < 0 else [view[:_SAMPLE], view[-_SAMPLE:]]
        parts += [f"{len(view)}@{written}", *(f"{zlib.crc32(sample):x}" for sample in samples)]
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:32]
