"""A stream of bytes, gzipped or not, to text of a bounded size."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from typing import IO, Any

from whoosh_tfidf.sources import limits
from whoosh_tfidf.sources.errors import Unreadable
from whoosh_tfidf.sources.options import ReadOptions

_SAMPLE_BYTES = 1 << 20
# These can be told from any code page. Code pages cannot be told apart, so the language picks one.
_DISTINCT = ("ascii", "gb18030", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CODE_PAGES = {
    "cp1250": ("cs", "hr", "hu", "pl", "ro", "sk", "sl"),
    "cp1251": ("bg", "ru", "sr", "uk"),
    "cp1253": ("el",),
    "cp1254": ("tr",),
    "cp1256": ("ar",),
    "cp1257": ("et", "lt", "lv"),
    "gb18030": ("zh",),
}


class Text:
    """A file's text, with every kind of line end as "\\n". Read it once, whole or by lines."""

    def __init__(self, stream: IO[bytes], options: ReadOptions) -> None:
        content = _Previewed(stream.read, _SAMPLE_BYTES)
        if content.head.startswith(b"\x1f\x8b"):
            # Unpacking this far ahead refuses a bomb before any time goes into parsing it.
            content = _Previewed(_unpacking(content), limits.GZIP_FREE_BYTES + 1)
        self._encoding = options.encoding or _encoding_of(content.head, options.language)
        # Bytes that do not decode become lone surrogates, so that `check` can tell their line.
        self._stream = io.TextIOWrapper(
            io.BufferedReader(content), self._encoding, "surrogateescape"
        )
        self.start = content.head[:4096].decode(self._encoding, "ignore").lstrip("\ufeff \t\r\n")

    def whole(self, limit: int) -> str:
        text = self._stream.read(limit + 1)
        if len(text) > limit:
            raise limits.too_long("the file", limit)
        self.check(text, 1)
        return text.lstrip("\ufeff")

    def lines(self) -> Iterator[str]:
        """The lines, unchecked: the caller does `check` on each record, and can go on after it."""
        limit = limits.DOCUMENT_CHARACTERS
        for number, line in enumerate(iter(lambda: self._stream.readline(limit + 1), ""), 1):
            if len(line) > limit:
                raise limits.too_long("the line", limit, number)
            # Files joined with `cat` have a byte-order mark at each seam.
            yield line.lstrip("\ufeff")

    def check(self, text: str, first_line: int) -> None:
        """Refuse text that holds bytes which did not decode."""
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise Unreadable(
                f"this is not {self._encoding} text. Save it as UTF-8, or give --encoding.",
                first_line + text.count("\n", 0, error.start),
            ) from None


def _encoding_of(sample: bytes, language: str) -> str:
    import chardet

    code_page = next((page for page, users in _CODE_PAGES.items() if language in users), "cp1252")
    guess = chardet.detect(
        sample,
        max_bytes=_SAMPLE_BYTES,
        include_encodings=[*_DISTINCT, code_page],
        no_match_encoding=code_page,
    )
    # ASCII says nothing of what follows the sample; None is text dense with control characters.
    return (guess["encoding"] or "ascii").replace("ascii", "utf-8")


class _Previewed(io.RawIOBase):
    """A stream whose head can be looked at without seeking, which a pipe cannot do."""

    def __init__(self, read: Callable[[int], bytes], head_size: int) -> None:
        self.head = read(head_size)
        self.position = 0
        self._read = read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = min(len(buffer), _SAMPLE_BYTES)
        data = self.head[self.position : self.position + size] or self._read(size)
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)


def _unpacking(packed: _Previewed) -> Callable[[int], bytes]:
    unpacked = gzip.GzipFile(fileobj=io.BufferedReader(packed))

    def read(size: int) -> bytes:
        try:
            data = unpacked.read(size)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise Unreadable("the gzip data is damaged or cut off. Pack it again.") from None
        if unpacked.tell() > max(limits.GZIP_FREE_BYTES, limits.GZIP_RATIO * packed.position):
            raise Unreadable(
                f"it unpacks to over the limit of {limits.GZIP_RATIO} times its size. "
                "If that is right, unpack it first."
            )
        return data

    return read
