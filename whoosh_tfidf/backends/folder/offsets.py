"""Where each word of a text lies in its UTF-8 bytes, packed so that any one can be read alone."""

from struct import Struct

import numpy as np

from whoosh_tfidf.arrays import Ints

_SHORT_TEXT = 0xFFFF  # Bytes.
_NARROW, _WIDE = Struct("<HB"), Struct("<IB")
_DTYPES = {
    _NARROW: np.dtype([("start", "<u2"), ("size", "u1")]),
    _WIDE: np.dtype([("start", "<u4"), ("size", "u1")]),
}


def record_for(text_size: int) -> Struct:
    """The layout of one word: its start and its size."""
    return _NARROW if text_size <= _SHORT_TEXT else _WIDE


def word_counts(text_sizes: Ints, packed_sizes: Ints) -> Ints:
    return packed_sizes // np.where(text_sizes <= _SHORT_TEXT, _NARROW.size, _WIDE.size)


def pack_offsets(text: str, edges: memoryview) -> bytes:
    """From the start and the end of each word in turn, counted in characters."""
    data, places = text.encode(), np.asarray(edges)
    if len(data) > len(text):
        starts_character = (np.frombuffer(data + b" ", np.uint8) & 0xC0) != 0x80
        places = starts_character.nonzero()[0].take(places)
    records = np.empty(len(edges) // 2, _DTYPES[record_for(len(data))])
    records["start"] = places[::2]
    records["size"] = np.minimum(places[1::2] - places[::2], 255)
    return records.tobytes()
