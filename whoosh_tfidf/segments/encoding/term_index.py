"""Whoosh's term index: records in order, 256 hash tables and a table of record offsets."""

import pickle
from collections.abc import Iterator
from itertools import repeat
from zlib import crc32

import numpy as np

from whoosh_tfidf.arrays import NO_INTS, Ints, starts_of
from whoosh_tfidf.segments.encoding.blocks import EncodedTerms
from whoosh_tfidf.segments.encoding.byte_rows import joined, packed, rows_of
from whoosh_tfidf.segments.encoding.compound import Chunk

_HEADER = b"HSH3\x01" + bytes(8)  # Hash function 1 is CRC-32.
_TABLES = 256
_SLOT = np.dtype([("hash", ">u4"), ("record", ">i8")])


class TermIndex:
    """Takes terms in order of field, then term, as their postings are written."""

    def __init__(self) -> None:
        self.fields: dict[str, int] = {}
        self._records: list[Chunk] = []
        self._sizes: list[Ints] = [NO_INTS]
        self._hashes: list[Ints] = [NO_INTS]
        self._postings_size = 0

    def add(self, field: str, terms: list[bytes], encoded: EncodedTerms) -> None:
        field_id = self.fields.setdefault(field, len(self.fields)).to_bytes(2)
        count, text, sizes = len(terms), rows_of(terms), encoded.postings.sizes
        offsets = starts_of(sizes) + self._postings_size
        self._postings_size = int(offsets[-1])
        values = joined(encoded.statistics, packed(count, (">i8", offsets[:-1]), (">i4", sizes)))
        key_sizes = text.sizes + len(field_id)
        heads = packed(count, (">i4", key_sizes), (">i4", values.sizes), field_id)
        records = joined(heads, text, values)
        self._records.append(records.data.data)
        self._sizes.append(records.sizes)
        self._hashes.append(np.fromiter(map(crc32, terms, repeat(crc32(field_id))), np.int64))

    def chunks(self) -> Iterator[Chunk]:
        yield _HEADER
        while self._records:
            yield self._records.pop(0)
        starts = starts_of(np.concatenate(self._sizes)) + len(_HEADER)
        offsets, hashes = starts[:-1], np.concatenate(self._hashes)
        widths = 2 * np.bincount(hashes % _TABLES, minlength=_TABLES)
        table_starts = starts_of(widths)
        slots = np.zeros(table_starts[-1], _SLOT)
        places = _places(hashes, table_starts)
        slots["hash"][places], slots["record"][places] = hashes, offsets
        yield slots.view(np.uint8).data
        tables = starts[-1] + table_starts[:-1] * _SLOT.itemsize
        yield packed(_TABLES, (">i8", tables), (">i4", widths)).data.data
        extras = {"fieldmap": self.fields, "indextype": "q", "indexlen": len(offsets)}
        trailer = pickle.dumps(extras, 2) + offsets.astype(">i8").tobytes()
        yield trailer
        yield len(trailer).to_bytes(4)


def _places(hashes: Ints, table_starts: Ints) -> Ints:
    """The slot that linear probing gives each hash."""
    tables = hashes % _TABLES
    homes = table_starts[tables] + hashes // _TABLES % np.diff(table_starts)[tables]
    order = homes.argsort()
    homes, tables = homes[order], tables[order]
    # In order of home, each takes its home or the slot after the one before. The shift stops
    # one table from pushing the next.
    shifts = tables * 2 * len(hashes) - np.arange(len(hashes))
    places = np.maximum.accumulate(homes + shifts) - shifts
    spilled = places >= table_starts[tables + 1]
    taken = np.zeros(table_starts[-1], np.bool_)
    taken[places[~spilled]] = True
    for number in spilled.nonzero()[0].tolist():  # These wrap round to their table's start.
        start, stop = table_starts[tables[number] :][:2]
        places[number] = start + taken[start:stop].argmin()
        taken[places[number]] = True
    unsorted = np.empty_like(places)
    unsorted[order] = places
    return unsorted
