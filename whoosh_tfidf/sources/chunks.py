"""A stream of bytes, gzipped or not, as chunks that can be looked at before they are read."""

import gzip
import io
import zlib
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any

from whoosh_tfidf.sources import limits
from whoosh_tfidf.sources.errors import Unreadable

CHUNK_BYTES = 1 << 20
_SIP_BYTES = 8192


def chunks_of(stream: IO[bytes]) -> Iterator[bytes]:
    head, chunks = peek(iter(lambda: stream.read(CHUNK_BYTES), b""))
    if head.startswith(b"\x1f\x8b"):
        # Unpacking this far ahead refuses a bomb before any time goes into parsing it. The
        # extra quarter is for gzip's own reading ahead, which makes the ratio look lower.
        _, chunks = peek(_unpacked(chunks), limits.GZIP_FREE_BYTES * 5 // 4 // CHUNK_BYTES)
    return chunks


def peek(chunks: Iterator[bytes], count: int = 1) -> tuple[bytes, Iterator[bytes]]:
    """The first chunks, and all of them again. A pipe cannot be rewound."""
    head = b"".join(islice(chunks, count))
    again = (head[at : at + CHUNK_BYTES] for at in range(0, len(head), CHUNK_BYTES))
    return head, chain(again, chunks)


class Joined(io.RawIOBase):
    """Chunks, none of them empty, as a stream."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self.position = 0
        self._chunks = chunks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        self.position += size
        return size


class _Sipped(io.BufferedReader):
    """gzip reads far ahead, by more in each Python, which would hide how little it has used."""

    def read(self, size: int | None = _SIP_BYTES) -> bytes:
        return super().read(min(size or 0, _SIP_BYTES))


def _unpacked(chunks: Iterator[bytes]) -> Iterator[bytes]:
    packed = Joined(chunks)
    unpacked = gzip.GzipFile(fileobj=_Sipped(packed, _SIP_BYTES))
    try:
        while chunk := unpacked.read(CHUNK_BYTES):
            if unpacked.tell() > max(limits.GZIP_FREE_BYTES, limits.GZIP_RATIO * packed.position):
                raise Unreadable(
                    f"it unpacks to over the limit of {limits.GZIP_RATIO} times its size. "
                    "If that is right, unpack it first."
                )
            yield chunk
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise Unreadable("the gzip data is damaged or cut off. Pack it again.") from None
