"""The bytes of a cache file: a checksum, a JSON header and raw arrays. No pickles."""

import json
import re
import sys
import zlib
from pathlib import Path
from struct import Struct
from typing import BinaryIO

import numpy as np

from whoosh_tfidf.segments.field_arrays import FieldArrays

# A cache is derived data. To change its layout, change the magic: old files are then rebuilt.
_MAGIC = b"WTFIDF2" + sys.byteorder[0].encode()
_PREAMBLE = Struct("<8sII")  # Magic, CRC-32 of all that follows, size of the header.
_ALIGNMENT = 8


def dump(arrays: FieldArrays, identity: str, file: BinaryIO) -> None:
    parts = arrays.as_dict()
    layout = [(name, part.dtype.name, len(part)) for name, part in parts.items()]
    header = json.dumps({"identity": identity, "layout": layout}).encode()
    chunks: list[bytes | memoryview] = []
    for data in (memoryview(header), *(np.ascontiguousarray(p).data for p in parts.values())):
        chunks += [data, bytes(-data.nbytes % _ALIGNMENT)]
    checksum = 0
    for chunk in chunks:
        checksum = zlib.crc32(chunk, checksum)
    file.writelines([_PREAMBLE.pack(_MAGIC, checksum, len(header)), *chunks])


def has_other_layout(path: Path) -> bool:
    with path.open("rb") as file:
        magic = file.read(len(_MAGIC))
    return magic != _MAGIC and re.fullmatch(rb"WTFIDF\d[lb]", magic) is not None


def load(view: memoryview, identity: str) -> FieldArrays | None:
    """Arrays over the file's own memory, or None if it is damaged or belongs to other content."""
    if len(view) < _PREAMBLE.size:
        return None
    magic, checksum, header_size = _PREAMBLE.unpack_from(view)
    body = view[_PREAMBLE.size :]
    if magic != _MAGIC or zlib.crc32(body) != checksum:
        return None
    try:
        header = json.loads(bytes(body[:header_size]))
    except ValueError:  # The checksum does not cover the header's size.
        return None
    if header["identity"] != identity:
        return None
    parts, at = {}, header_size
    for name, dtype, count in header["layout"]:
        at += -at % _ALIGNMENT
        parts[name] = np.frombuffer(body, dtype, count, at)
        at += parts[name].nbytes
    return FieldArrays.from_dict(parts)
