"""Writes a segment, and the arrays that it was made from as its caches."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
from whoosh.codec.whoosh3 import W3Codec, W3Segment
from whoosh.fields import Schema
from whoosh.filedb.filestore import Storage

from whoosh_tfidf.arrays import slabs
from whoosh_tfidf.segments.encoding.blocks import encode_terms
from whoosh_tfidf.segments.encoding.compound import Chunk, write_compound
from whoosh_tfidf.segments.encoding.content import FieldContent, SegmentContent
from whoosh_tfidf.segments.encoding.footprint import (
    encoding_scratch,
    field_footprint,
    per_document_size,
    record_footprint,
)
from whoosh_tfidf.segments.encoding.per_document import encode_column, length_bytes, stored_column
from whoosh_tfidf.segments.encoding.term_index import TermIndex
from whoosh_tfidf.segments.field_arrays import FieldArrays
from whoosh_tfidf.segments.segment import Segment, labels_key, postings_key

_SLAB = 1 << 17  # Postings and positions that are encoded at a time.
_TERM_COST = 6  # A term takes as much work as this many postings.

Part = tuple[str, Iterable[Chunk]]


def write_segment(
    storage: Storage, indexname: str, schema: Schema, content: SegmentContent
) -> tuple[W3Segment, Segment]:
    """The new segment's entry for a table of contents, and the segment opened."""
    # Whoosh draws its ids from `random`, so they repeat after random.seed().
    info = W3Segment(W3Codec(), indexname, content.doc_count, os.urandom(10).hex())
    encoder = _Encoder(schema, content)
    parts = ((info.make_filename(suffix), chunks) for suffix, chunks in encoder.parts())
    write_compound(storage, info.make_filename(info.COMPOUND_EXT), parts)
    info.compound, info._fieldlengths = True, encoder.total_lengths
    segment = Segment.open(storage, schema, info, names=())
    record_footprint(info, encoder.footprint + encoder.scratch + per_document_size(segment.reader))
    while encoder.arrays:
        name, arrays = encoder.arrays.popitem()
        segment.cache.write(postings_key(name), arrays)
    for name, arrays in content.labels:
        segment.cache.write(labels_key(schema, name), arrays)
    return info, segment


class _Encoder:
    def __init__(self, schema: Schema, content: SegmentContent) -> None:
        self.schema = schema
        self.content = content
        self.arrays: dict[str, FieldArrays] = {}
        self.total_lengths: dict[str, int] = defaultdict(int)
        self.footprint = self.scratch = self._postings_size = 0
        self._terms = TermIndex()
        self._columns: dict[str, bytes] = {}

    def parts(self) -> Iterator[Part]:
        """Each part must be read before the next is asked for."""
        content = self.content
        yield "._stored.col", stored_column(content.stored)
        for name, values in content.columns.items():
            column = self.schema[name].column_type
            yield f".{name}.col", [encode_column(column, values, content.doc_count)]
        if content.vectors:
            yield ".vps", self._vectors()
        yield ".pst", self._postings()
        yield ".trm", self._terms.chunks()
        for name, data in self._columns.items():
            yield f".{name}.col", [data]

    def _vectors(self) -> Iterator[Chunk]:
        yield (magic := b"VPST")
        offset = len(magic)
        for name, vectors in self.content.vectors.items():
            extents = np.zeros((2, self.content.doc_count), ">u4")
            for docnum, data in vectors:
                extents[:, docnum] = offset, len(data)
                offset += len(data)
                yield data
            self._columns[f"_{name}_vec"] = extents[0].tobytes()
            self._columns[f"_{name}_vecL"] = extents[1].tobytes()

    def _postings(self) -> Iterator[Chunk]:
        for name, field in self.content.fields:
            yield from self._field_postings(name, field)
            del field  # The next one is made before the loop would let go of this.

    def _field_postings(self, name: str, field: FieldContent) -> Iterator[Chunk]:
        kind, arrays = self.schema[name], field.arrays
        lengths = length_bytes(field.lengths if kind.scorable else np.zeros_like(field.lengths))
        if kind.scorable and field.lengths.any():
            self._columns[f"_{name}_len"] = lengths.tobytes()
            self.total_lengths[name] = int(field.lengths.sum())
        work = arrays.posting_starts + _TERM_COST * np.arange(len(arrays.terms) + 1)
        jobs = slabs(work + arrays.position_starts if len(arrays.positions) else work, _SLAB)
        for terms in jobs:
            blocks, entries = encode_terms(kind.format, field, lengths, terms, self._postings_size)
            self._terms.add(name, arrays.terms.tolist(*terms), entries)
            self._postings_size += len(blocks)
            yield blocks
        self.arrays[name] = arrays
        counts = len(arrays.terms), len(arrays.docnums), len(arrays.positions)
        self.footprint += field_footprint(kind, *counts, gaps=len(arrays.steps) > 0)
        self.footprint += 3 * len(arrays.terms.text)
        starts = arrays.posting_starts, arrays.position_starts
        largest = (int(np.diff(some).max(initial=0)) for some in starts)
        self.scratch = max(self.scratch, encoding_scratch(*largest))
