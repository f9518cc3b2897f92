"""Whoosh's columns of bytes, read in place across the mapped segments of a commit."""

import pickle
import zlib
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from whoosh.columns import VarBytesColumn

from whoosh_tfidf.arrays import Ints
from whoosh_tfidf.segments.checksums import damage_reported

_Opened = tuple[memoryview, Any, Any]  # The data, and each value's start and size.


class ByteColumn:
    """Gives each document's value as a view, so that a part of a long one costs no more."""

    def __init__(self, segments: Sequence[Any], name: str) -> None:
        self._segments, self._name = segments, name
        self._firsts = [0, *accumulate(segment.doc_count for segment in segments)]
        self._opened: list[_Opened | None] = [None] * len(segments)

    def __getitem__(self, docnum: int) -> memoryview:
        segment = bisect_right(self._firsts, docnum) - 1
        view, starts, sizes = self._opened[segment] or self._open(segment)
        docnum -= self._firsts[segment]
        start = starts[docnum]
        return view[start : start + sizes[docnum]]

    def text(self, docnum: int) -> str:
        try:
            return str(self[docnum], "utf-8")
        except UnicodeDecodeError:
            with self.damage_reported(docnum):
                raise

    def damage_reported(self, docnum: int) -> Any:
        return damage_reported(self._segments[bisect_right(self._firsts, docnum) - 1].name)

    def sizes(self) -> Ints:
        """The size of every document's value."""
        opened = [self._opened[at] or self._open(at) for at in range(len(self._segments))]
        return np.concatenate([np.empty(0, np.int64), *(sizes for _, _, sizes in opened)])

    def sizes_of(self, docnums: Ints) -> Ints:
        return self._gather(docnums, lambda _data, _starts, sizes, own, _: sizes[own])

    def bytes_at(self, docnums: Ints, places: Ints) -> Ints:
        """One byte of each of some ascending documents' values. Before a value's start it is 0."""

        def read(data: Any, starts: Any, _sizes: Any, own: Ints, some: slice) -> Ints:
            return data.take(starts[own].astype(np.int64) + places[some], mode="clip")

        return self._gather(docnums, read) * (places >= 0)

    def _gather(self, docnums: Ints, read: Any) -> Ints:
        found, cuts = np.zeros(len(docnums), np.int64), docnums.searchsorted(self._firsts)
        for segment, first in enumerate(self._firsts[:-1]):
            if (some := slice(cuts[segment], cuts[segment + 1])).start < some.stop:
                arrays = map(np.asarray, self._opened[segment] or self._open(segment))
                found[some] = read(*arrays, docnums[some] - first, some)
        return found

    def _open(self, segment: int) -> _Opened:
        reader, count = self._segments[segment].reader, self._segments[segment].doc_count
        nothing = np.zeros(count, np.uint8).data
        opened: _Opened = nothing[:0], nothing, nothing
        if reader._perdoc.has_column(self._name):
            with damage_reported(self._segments[segment].name):
                column = reader._perdoc.column_reader(self._name, VarBytesColumn())
            opened = column._dbfile.view[column._basepos :], column._offsets, column._lengths
        self._opened[segment] = opened
        return opened


class StoredFields:
    """Whoosh's `stored_fields`, without its layers of wrappers."""

    def __init__(self, segments: Sequence[Any]) -> None:
        self._column = ByteColumn(segments, "_stored")

    def __getitem__(self, docnum: int) -> dict[str, Any]:
        data = self._column[docnum]
        try:
            return pickle.loads(zlib.decompress(data)) if data else {}
        except (zlib.error, pickle.UnpicklingError):
            with self._column.damage_reported(docnum):
                raise
