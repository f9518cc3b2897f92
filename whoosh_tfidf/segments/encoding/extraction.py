"""Takes from a segment what a merge needs and our caches do not hold."""

import pickle
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from whoosh.codec.whoosh3 import STORED_COLUMN
from whoosh.fields import Schema
from whoosh.reading import SegmentReader

from whoosh_tfidf.segments.encoding.content import Sparse
from whoosh_tfidf.segments.encoding.per_document import compress_stored, pickle_stored

Extract = Callable[[SegmentReader, str, Sequence[int], int], Sparse]


def field_names(reader: SegmentReader, schema: Schema) -> set[str]:
    """The schema's fields that the segment may hold, those that match a glob included."""
    return set(schema.names(_indexed_and_columns(reader)))


def holds_removed_fields(reader: SegmentReader) -> bool:
    stored = {name for _, values in _stored(reader, reader.all_doc_ids()) for name in values}
    return any(name not in reader.schema for name in stored.union(_indexed_and_columns(reader)))


def stored_documents(
    reader: SegmentReader, schema: Schema, docnums: Sequence[int]
) -> Iterator[bytes]:
    """Still compressed. The values of fields that the schema lacks are dropped."""
    names = set(schema.names())
    for data, values in _stored(reader, docnums):
        if not values.keys() <= names and not all(name in schema for name in values):
            kept = {name: value for name, value in values.items() if name in schema}
            data = compress_stored(pickle_stored(kept))
        yield data


def _indexed_and_columns(reader: SegmentReader) -> list[str]:
    prefix = reader.segment().make_filename(".")
    files = [name.removeprefix(prefix) for name in reader.storage().list()]
    columns = [name[:-4] for name in files if name.endswith(".col") and not name.startswith("_")]
    return [*reader.indexed_field_names(), *columns]


def _stored(
    reader: SegmentReader, docnums: Iterable[int]
) -> Iterator[tuple[bytes, dict[str, Any]]]:
    column = reader._perdoc.column_reader("_stored", STORED_COLUMN)._child
    for docnum in docnums:
        data = column._dbfile.get(column._offsets[docnum], column._lengths[docnum])
        yield data, pickle.loads(zlib.decompress(data)) if data else {}


def column(reader: SegmentReader, name: str, docnums: Sequence[int], base: int) -> Sparse:
    """The raw values of these documents, which are numbered anew from `base`."""
    if reader.has_column(name):
        values = reader.column_reader(name, translate=False)
        for number, docnum in enumerate(docnums, base):
            try:
                value = values[docnum]
            except KeyError:  # A CompressedBlockColumn's way to say that there is none.
                continue
            if value is not None:
                yield number, value


def vectors(reader: SegmentReader, name: str, docnums: Sequence[int], base: int) -> Sparse:
    """The encoded vectors of these documents, which are numbered anew from `base`."""
    for number, docnum in enumerate(docnums, base):
        if reader.has_vector(docnum, name):
            file = reader.storage().open_file(reader.segment().make_filename(".vps"))
            start, _ = reader._perdoc._vector_extent(docnum, name)
            # Older segments do not record the size, so walk the blocks. The last is negative.
            at = start + len(b"W3Bl")
            while (size := file.get_int(at)) >= 0:
                at += 4 + size
            yield number, file.get(start, at + 4 - size - start)
