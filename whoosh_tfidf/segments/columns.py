"""Whoosh's per-document columns, read whole."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from whoosh.codec.whoosh3 import LENGTHS_COLUMN, W3PerDocReader
from whoosh.columns import NumericColumn
from whoosh.reading import SegmentReader
from whoosh.util.numeric import byte_to_length

from whoosh_tfidf.arrays import Floats, Ints


def column_values(reader: SegmentReader, name: str) -> tuple[NDArray[Any], Ints]:
    """A column's distinct raw values, and each document's index among them."""
    column = reader.column_reader(name, translate=False)
    if isinstance(column, NumericColumn.Reader):
        return np.unique(_numbers(column), return_inverse=True)
    known: dict[Any, int] = {}
    raw = map(column.__getitem__, range(reader.doc_count_all()))
    codes = np.fromiter((known.setdefault(value, len(known)) for value in raw), np.intp)
    return np.array(list(known), object), codes


def rounded_lengths(reader: SegmentReader, name: str) -> Floats:
    """The field lengths that Whoosh's own scorers see."""
    perdoc, column = reader._perdoc, f"_{name}_len"
    if isinstance(perdoc, W3PerDocReader) and perdoc.has_column(column):
        table = np.array([byte_to_length(byte) for byte in range(256)], np.float64)
        return table[_numbers(perdoc.column_reader(column, LENGTHS_COLUMN))]
    docnums = range(reader.doc_count_all())
    return np.array([reader.doc_field_length(docnum, name, 1) or 1 for docnum in docnums], float)


def _numbers(column: NumericColumn.Reader) -> Ints:
    # Whoosh leaves out the default values at the end.
    written = min(column._count, column._doccount)
    data = column._dbfile.get(column._basepos, written * column._fixedlen)
    data += column._defaultbytes * (column._doccount - written)
    kind = np.dtype(column._typecode).kind
    return np.frombuffer(data, f">{kind}{column._fixedlen}").astype(f"{kind}{column._fixedlen}")
