"""What Whoosh keeps for each document: stored fields, columns, lengths and vectors."""

import pickle
from array import array
from collections.abc import Iterable, Iterator
from io import BytesIO
from math import isnan
from typing import Any

import numpy as np
from isal import isal_zlib
from whoosh.codec.whoosh3 import W3Codec, W3TermInfo
from whoosh.columns import Column, NumericColumn, VarBytesColumn
from whoosh.fields import FieldType
from whoosh.filedb.structfile import StructFile
from whoosh.util.numeric import byte_to_length

from whoosh_tfidf.arrays import Ints, starts_of
from whoosh_tfidf.segments.encoding.compound import Chunk
from whoosh_tfidf.segments.encoding.content import Sparse

_LENGTHS = np.array([byte_to_length(byte) for byte in range(256)])
_SHORT = 1024  # Bytes. Below this, making Huffman tables takes far longer than compressing.
_TYPECODES = {"B": ">u1", "H": ">u2", "I": ">u4", "q": ">i8"}


def pickle_stored(values: dict[str, Any]) -> bytes:
    return pickle.dumps(values, 4) if values else b""


def compress_stored(pickled: bytes) -> bytes:
    return pickled and isal_zlib.compress(pickled, 0 if len(pickled) < _SHORT else 1)


def stored_column(documents: Iterable[Chunk]) -> Iterator[Chunk]:
    """A VarBytesColumn. It always has its table of offsets, which makes it quicker to open."""
    sizes = array("q")
    for data in documents:
        sizes.append(len(data))
        yield data
    typecodes = ""
    for table in (np.asarray(sizes), starts_of(sizes)[:-1]):
        largest = table.max(initial=0)
        code = next(code for code, kind in _TYPECODES.items() if largest <= np.iinfo(kind).max)
        typecodes += code
        yield table.astype(_TYPECODES[code]).tobytes()
    yield f"{typecodes}X".encode()


def length_bytes(lengths: Ints) -> Ints:
    return _LENGTHS.searchsorted(lengths).clip(0, 255).astype(np.uint8)


def _mend_default(column: Column) -> None:
    """Whoosh keeps sortable floats as integers, but leaves NaN as the default and fails on it."""
    if isinstance(column, NumericColumn) and column._typecode == "Q" and isnan(column._default):
        column._default = 2**64 - 1  # A NaN as such an integer. It is committed with the schema.


def encode_column(column: Column, values: Sparse, doc_count: int) -> bytes:
    _mend_default(column)
    buffer = BytesIO()
    writer = innermost = column.writer(StructFile(buffer))
    for docnum, value in values:
        writer.add(docnum, value)
    while hasattr(innermost, "_child"):
        innermost = innermost._child
    if isinstance(innermost, VarBytesColumn.Writer) and innermost._count < doc_count:
        # Left to pad the end itself, this writer can write a table that it has since replaced.
        VarBytesColumn.Writer.add(innermost, doc_count - 1, b"")
    writer.finish(doc_count)
    return buffer.getvalue()


def encode_vector(field: FieldType, value: Any) -> bytes:
    """A document's vector, or nothing if it has no terms."""
    items = sorted(field.vector.word_values(value, field.analyzer, mode="index"))
    if not items:
        return b""
    buffer = BytesIO()
    writer = W3Codec().postings_writer(StructFile(buffer), byteids=True)
    writer.start_postings(field.vector, W3TermInfo())
    for text, _, weight, data in items:
        writer.add_posting(text, weight, data)
    writer.finish_postings()
    return buffer.getvalue()
