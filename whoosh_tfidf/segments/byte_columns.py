"""Whoosh's columns of bytes, read in place across the mapped segments of a commit."""

import pickle
import zlib
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from whoosh.columns import VarBytesColumn
from whoosh.reading import SegmentReader

from whoosh_tfidf.arrays import Ints

_NOTHING = memoryview(b"")


class ByteColumn:
    """Gives each document's value as a view, so that a part of a long one costs no more."""

    def __init__(self, readers: Sequence[SegmentReader], name: str) -> None:
        self._readers, self._name = readers, name
        self._firsts = [0, *accumulate(reader.doc_count_all() for reader in readers)]
        self._opened: list[tuple[memoryview, Any, Any] | None] = [None] * len(readers)

    def __getitem__(self, docnum: int) -> memoryview:
        segment = bisect_right(self._firsts, docnum) - 1
        view, starts, sizes = self._opened[segment] or self._open(segment)
        if not view:
            return view
        docnum -= self._firsts[segment]
        start = starts[docnum]
        return view[start : start + sizes[docnum]]

    def sizes(self) -> Ints:
        """The size of every document's value."""
        sizes = np.zeros(self._firsts[-1], np.int64)
        for segment, first in enumerate(self._firsts[:-1]):
            own = (self._opened[segment] or self._open(segment))[2]
            sizes[first : first + len(own)] = own
        return sizes

    def _open(self, segment: int) -> tuple[memoryview, Any, Any]:
        opened: tuple[memoryview, Any, Any] = _NOTHING, (), ()
        perdoc = self._readers[segment]._perdoc
        if perdoc.has_column(self._name):
            column = perdoc.column_reader(self._name, VarBytesColumn())
            opened = column._dbfile.view[column._basepos :], column._offsets, column._lengths
        self._opened[segment] = opened
        return opened


class StoredFields:
    """Whoosh's `stored_fields`, without its layers of wrappers."""

    def __init__(self, readers: Sequence[SegmentReader]) -> None:
        self._column = ByteColumn(readers, "_stored")

    def __getitem__(self, docnum: int) -> dict[str, Any]:
        data = self._column[docnum]
        return pickle.loads(zlib.decompress(data)) if data else {}
