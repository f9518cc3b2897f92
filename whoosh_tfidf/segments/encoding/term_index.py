"""Whoosh's term index: records in order, 256 hash tables and a table of record offsets."""

import pickle
from array import array
from collections.abc import Iterator
from itertools import repeat
from struct import Struct
from zlib import crc32

import numpy as np

from whoosh_tfidf.arrays import starts_of
from whoosh_tfidf.kernels.probing import fill_slots
from whoosh_tfidf.segments.encoding.compound import Chunk

_HEADER = b"HSH3\x01" + bytes(8)  # Hash function 1 is CRC-32.
_TABLES = 256
_RECORD_HEAD = Struct("!iiH")  # The sizes of the key and the entry; the key starts with its field.
_SLOT = np.dtype([("hash", ">u4"), ("record", ">i8")])
_TABLE = np.dtype([("offset", ">i8"), ("slots", ">i4")])


class TermIndex:
    """Takes terms in order of field, then term, as their postings are written."""

    def __init__(self) -> None:
        self.fields: dict[str, int] = {}
        self._records: list[Chunk] = []
        self._sizes, self._hashes = array("I"), array("I")

    def add(self, field: str, terms: list[bytes], entries: list[bytes]) -> None:
        number = self.fields.setdefault(field, len(self.fields))
        records = [
            _RECORD_HEAD.pack(2 + len(term), len(entry), number) + term + entry
            for term, entry in zip(terms, entries, strict=True)
        ]
        self._records.append(b"".join(records))
        self._sizes.extend(map(len, records))
        self._hashes.extend(map(crc32, terms, repeat(crc32(number.to_bytes(2)))))

    def chunks(self) -> Iterator[Chunk]:
        yield _HEADER
        while self._records:
            yield self._records.pop(0)
        starts, hashes = starts_of(self._sizes) + len(_HEADER), np.asarray(self._hashes)
        offsets = starts[:-1]
        widths = 2 * np.bincount(hashes % _TABLES, minlength=_TABLES)
        table_starts = starts_of(widths)
        numbers = np.full(table_starts[-1], -1, np.int64)
        fill_slots(hashes.data, table_starts.data, numbers.data)
        slots, taken = np.zeros(len(numbers), _SLOT), (numbers >= 0).nonzero()[0]
        slots["hash"][taken] = hashes[numbers[taken]]
        slots["record"][taken] = offsets[numbers[taken]]
        yield slots.view(np.uint8).data
        tables = np.empty(_TABLES, _TABLE)
        tables["offset"], tables["slots"] = starts[-1] + table_starts[:-1] * _SLOT.itemsize, widths
        yield tables.tobytes()
        extras = {"fieldmap": self.fields, "indextype": "q", "indexlen": len(offsets)}
        trailer = pickle.dumps(extras, 2) + offsets.astype(">i8").tobytes()
        yield trailer
        yield len(trailer).to_bytes(4)
