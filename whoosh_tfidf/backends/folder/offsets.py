"""Where each word of a text lies in its UTF-8 bytes, packed so that any one can be read alone."""

import numpy as np

from whoosh_tfidf.arrays import Ints
from whoosh_tfidf.kernels.snippets import SHORT_TEXT
from whoosh_tfidf.segments.byte_columns import ByteColumn

_NARROW = np.dtype([("start", "<u2"), ("size", "u1")])
_WIDE = np.dtype([("start", "<u4"), ("size", "u1")])


def word_counts(text_sizes: Ints, packed_sizes: Ints) -> Ints:
    return packed_sizes // _widths(text_sizes)


def word_starts(texts: ByteColumn, offsets: ByteColumn, docnums: Ints, positions: Ints) -> Ints:
    """The byte at which a word of each of some ascending documents starts."""
    widths = _widths(texts.sizes_of(docnums))
    starts = np.zeros(len(docnums), np.int64)
    for byte in range(int(widths.max(initial=0)) - 1):
        values = offsets.bytes_at(docnums, positions * widths + byte)
        starts += (values << 8 * byte) * (byte < widths - 1)
    return starts


def pack_offsets(text: str, edges: memoryview) -> bytes:
    """From the start and the end of each word in turn, counted in characters."""
    data, places = text.encode(), np.asarray(edges)
    if len(data) > len(text):
        starts_character = (np.frombuffer(data + b" ", np.uint8) & 0xC0) != 0x80
        places = starts_character.nonzero()[0].take(places)
    records = np.empty(len(edges) // 2, _NARROW if len(data) <= SHORT_TEXT else _WIDE)
    records["start"] = places[::2]
    records["size"] = np.minimum(places[1::2] - places[::2], 255)
    return records.tobytes()


def _widths(text_sizes: Ints) -> Ints:
    return np.where(text_sizes <= SHORT_TEXT, _NARROW.itemsize, _WIDE.itemsize)
