"""Reads a field's postings out of a Whoosh segment."""

import pickle
import struct
import zlib
from array import array
from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import chain, takewhile
from operator import itemgetter
from typing import Any

import numpy as np
from whoosh import formats
from whoosh.codec.whoosh3 import W3TermInfo, W3TermsReader
from whoosh.fields import SpellField
from whoosh.reading import SegmentReader

from whoosh_tfidf.arrays import NO_INTS, Ints, run_heads, starts_of
from whoosh_tfidf.segments.field_arrays import FieldArrays
from whoosh_tfidf.segments.mapped import MappedFile

_BATCH = 1 << 15  # Postings held as Python objects at a time.
_RECORD_SIZES = struct.Struct("!ii")
_BLOCK_SIZE = struct.Struct("!i")
_OFFSET = struct.Struct("!q")
# For Whoosh's own formats: the bytes before the pickled list, and whether its items are tuples.
_POSITION_LAYOUTS = {
    formats.Positions: (4, False),
    formats.Characters: (4, True),
    formats.PositionBoosts: (8, True),
    formats.CharacterBoosts: (8, True),
}

# Gaps between document numbers, weights and encoded values, as a W3 block holds them.
Block = tuple[Sequence[int], Sequence[float] | float | None, Sequence[bytes] | bytes | None]


def decode_field(reader: SegmentReader, name: str) -> FieldArrays:
    format_ = reader.schema[name].format
    # Whoosh fills a spelling field's postings with another field's values.
    decoder = _Decoder(name, None if isinstance(reader.schema[name], SpellField) else format_)
    if format_ is not None and name in reader.indexed_field_names():
        native = isinstance(reader._terms, W3TermsReader)
        mapped = native and isinstance(reader._terms._postfile, MappedFile)
        for term, blocks in (w3_postings if mapped else _matcher_postings)(reader, name):
            decoder.add(term, blocks)
    return decoder.finish(reader.doc_count_all())


def w3_postings(reader: SegmentReader, name: str) -> Iterator[tuple[bytes, list[Block]]]:
    table, postings = reader._terms._tindex, reader._terms._postfile.view
    records, info_size = table.dbfile.view, W3TermInfo._struct.size
    field_id = reader._terms._keycoder(name, b"")
    at = table.closest_key_pos(field_id)
    while at is not None and at < table.endofdata:
        key_size, value_size = _RECORD_SIZES.unpack_from(records, at)
        value_at = at + _RECORD_SIZES.size + key_size
        key = bytes(records[value_at - key_size : value_at])
        if not key.startswith(field_id):
            return
        (offset,) = _OFFSET.unpack_from(records, value_at + info_size)
        yield key[len(field_id) :], _w3_blocks(postings, offset + len(b"W3Bl"))
        at = value_at + value_size


def _w3_blocks(postings: memoryview, at: int) -> list[Block]:
    blocks = []
    while True:
        (size,) = _BLOCK_SIZE.unpack_from(postings, at)
        at += _BLOCK_SIZE.size
        block = BytesIO(postings[at : at + abs(size)])
        _count, _last, _max_weight, compression, *_lengths = pickle.load(block)
        data = block.read()
        blocks.append(pickle.loads(zlib.decompress(data) if compression else data))
        if size < 0:
            return blocks
        at += size


def _matcher_postings(reader: SegmentReader, name: str) -> Iterator[tuple[bytes, list[Block]]]:
    """Any codec, such as BufferedWriter's, through the interface that all of them have."""
    format_ = reader.schema[name].format
    for _, term in takewhile(lambda key: key[0] == name, reader._terms.terms_from(name, b"")):
        matcher = reader._terms.matcher(name, term, format_)
        blocks: list[Block] = []
        while matcher.is_active():
            if matcher.id() < reader.doc_count_all():
                blocks.append(([matcher.id()], [matcher.weight()], [matcher.value() or b""]))
            matcher.next()
        yield term, blocks


def unpack_block(block: Block) -> tuple[Sequence[int], Sequence[float], Sequence[bytes] | None]:
    """One weight and, if the format has values, one value for each posting."""
    gaps, weights, values = block
    size = len(gaps)
    if weights is None or isinstance(weights, float):
        weights = [1.0 if weights is None else weights] * size
    if isinstance(values, bytes):
        width = len(values) // size
        values = [values[at * width : (at + 1) * width] for at in range(size)]
    return gaps, weights, values


class _Decoder:
    """Gathers blocks, and turns them into compact arrays a batch at a time."""

    def __init__(self, name: str, format_: Any) -> None:
        self.name = name
        self.format = format_
        self.counted = is_counted(format_)
        self.terms: list[bytes] = []
        self.dfs = array("q")
        self.docnums, self.tfs, self.positions = array("I"), array("I"), array("I")
        self.weights = array("f")
        self._gaps: list[int] = []
        self._block_sizes: list[int] = []
        self._values: list[bytes] = []

    def add(self, term: bytes, blocks: list[Block]) -> None:
        df = 0
        for gaps, weights, values in map(unpack_block, blocks):
            df += len(gaps)
            self._gaps += gaps
            self._block_sizes.append(len(gaps))
            self.weights.extend(weights)
            if self.counted and values:
                self._values += values
            if len(self._gaps) >= _BATCH:
                self._flush()
        if df:
            self.terms.append(term)
            self.dfs.append(df)

    def finish(self, doc_count: int) -> FieldArrays:
        self._flush()
        dfs, docnums, weights = map(np.asarray, (self.dfs, self.docnums, self.weights))
        if self.counted:
            tfs, positions = np.asarray(self.tfs), np.asarray(self.positions)
            return FieldArrays.build(doc_count, self.terms, dfs, docnums, tfs, weights, positions)
        # Several numbers in one NUMERIC value can post the same term twice for a document.
        starts = starts_of(dfs)
        first = run_heads(docnums)
        first[starts[:-1]] = True
        dfs = np.diff(starts_of(first)[starts])
        return FieldArrays.build(doc_count, self.terms, dfs, docnums[first], None, weights[first])

    def _flush(self) -> None:
        gaps = np.array(self._gaps, np.int64)
        _extend(self.docnums, _running_sums(gaps, np.array(self._block_sizes, np.int64)))
        if self.counted:
            try:
                tfs, positions = decode_values(self.format, self._values)
            except (TypeError, ValueError, struct.error, pickle.UnpicklingError) as error:
                raise retyped(self.name) from error
            if len(tfs) != len(gaps) or not tfs.all():
                raise retyped(self.name)
            _extend(self.tfs, tfs)
            _extend(self.positions, positions)
        self._gaps, self._block_sizes, self._values = [], [], []


def retyped(name: str) -> ValueError:
    """Whoosh keeps a removed field's postings, and gives them to a new field of that name."""
    return ValueError(
        f"Field {name!r} has postings that do not fit its type. If it was removed and added again"
        " as another type, index its documents anew, or add it under a new name."
    )


def is_counted(format_: Any) -> bool:
    """Whether the format's values say how often a term occurs."""
    if format_ is None or isinstance(format_, formats.Existence):
        return False
    return format_.supports("positions") or format_.supports("frequency")


def decode_values(format_: Any, values: Sequence[bytes]) -> tuple[Ints, Ints]:
    """The tfs in the values of a counted format, and their positions if it has any."""
    if format_.supports("positions"):
        return _decode_positions(format_, values)
    return np.fromiter(map(format_.decode_frequency, values), np.int64), NO_INTS


def _decode_positions(format_: Any, values: Sequence[bytes]) -> tuple[Ints, Ints]:
    layout = _POSITION_LAYOUTS.get(type(format_))
    if layout is None:
        lists = [np.diff(format_.decode_positions(v), prepend=0) for v in values]
    else:
        # Joined between MARK and LIST, thousands of pickles load in one call.
        bodies = [value[layout[0] :].removesuffix(b".") for value in values]
        lists = pickle.loads(b"(" + b"".join(bodies) + b"l.")
    items = chain.from_iterable(lists)
    gaps = np.fromiter(map(itemgetter(0), items) if layout and layout[1] else items, np.int64)
    tfs = np.fromiter(map(len, lists), np.int64, len(lists))
    positions = _running_sums(gaps, tfs)
    if gaps.min(initial=0) < 0:  # An analyzer may emit its tokens out of order.
        positions = positions[np.lexsort((positions, np.arange(len(tfs)).repeat(tfs)))]
    return tfs, positions.clip(0)


def _running_sums(gaps: Ints, sizes: Ints) -> Ints:
    """Undo a delta coding that starts again with each run."""
    sums = starts_of(gaps)
    return sums[1:] - sums[starts_of(sizes)[:-1]].repeat(sizes)


def _extend(target: "array[int]", values: Ints) -> None:
    target.frombytes(values.astype(np.uint32).tobytes())
