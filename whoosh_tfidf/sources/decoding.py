"""A stream of bytes to text of a bounded size."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import chain
from typing import IO

from whoosh_tfidf.sources import limits
from whoosh_tfidf.sources.chunks import CHUNK_BYTES, Joined, chunks_of, peek
from whoosh_tfidf.sources.errors import Unreadable
from whoosh_tfidf.sources.options import ReadOptions

# A zero byte is the mark of UTF-16, and the escape that of ISO-2022-JP.
_BEYOND_ASCII = re.compile(rb"[^\x01-\x7f]|\x1b\$")
_HEAD_BYTES = 4096  # Where a page declares its encoding.
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Windows code pages, with the languages that use them. Every other language uses 1252.
_CODE_PAGES = {
    "cp1250": ("cs", "hr", "hu", "pl", "ro", "sk", "sl"),
    "cp1251": ("bg", "ru", "sr", "uk"),
    "cp1252": (),
    "cp1253": ("el",),
    "cp1254": ("tr",),
    "cp1255": ("yi",),
    "cp1256": ("ar", "fa"),
    "cp1257": ("et", "lt", "lv"),
    "gb18030": ("zh",),
}
_OTHERS = ("big5", "cp874", "cp932", "cp949", "euc-jp", "iso2022-jp", "iso8859-2", "koi8-r")
# Code pages share most letters, so their guesses tie. The language settles it, or else the user.
_TIE, _SURE = 0.012, 0.07


class Text:
    """A file's text, with every kind of line end as "\\n". Read it once, whole or by lines."""

    def __init__(self, stream: IO[bytes], options: ReadOptions, is_html: bool = False) -> None:
        self._encoding = options.encoding
        head, chunks = peek(chunks_of(stream))
        html_head = head[:_HEAD_BYTES].decode("ascii", "ignore").encode() if is_html else b""
        head, chunks = peek(self._as_utf8(chunks, options.language, html_head))
        self._stream = io.TextIOWrapper(io.BufferedReader(Joined(chunks)), "utf-8", "surrogatepass")
        self.is_empty = not head.strip()
        self.start = head[:_HEAD_BYTES].decode(errors="ignore").lstrip("\ufeff \t\r\n")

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

    def _as_utf8(self, chunks: Iterator[bytes], language: str, html_head: bytes) -> Iterator[bytes]:
        # ASCII says nothing of the encoding, so the choice waits for the first other byte.
        while not self._encoding:
            if not (chunk := next(chunks, b"")):
                return
            if found := _BEYOND_ASCII.search(chunk):
                sample, chunks = peek(chain([chunk], chunks), 2)
                # Much ASCII would drown the evidence.
                start = found.start() - 32 if found.start() > _HEAD_BYTES else 0
                self._encoding = _encoding_of(sample[start:], language, html_head)
            else:
                yield chunk
        # Bytes that do not decode become lone surrogates, so that `check` can tell their line.
        for text in codecs.iterdecode(chunks, self._encoding, "surrogateescape"):
            yield text.encode(errors="surrogatepass")


def _encoding_of(sample: bytes, language: str, html_head: bytes) -> str:
    # A stray byte rules UTF-8 out for chardet, and all the rest would be garbled without a word.
    text = sample.decode(errors="replace")
    strays = text.count("\ufffd")
    if len(text) - len(text.encode("ascii", "ignore")) - strays > 2 * strays:
        return "utf-8"

    import chardet

    if html_head:
        # chardet finds and reads a page's declaration as the HTML standard says.
        declared = chardet.detect(html_head + sample, prefer_superset=True)
        if declared["encoding"] and declared["mime_type"] in ("text/html", "text/xml"):
            return declared["encoding"]
    usual = next((page for page, users in _CODE_PAGES.items() if language in users), "cp1252")
    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        max_bytes=CHUNK_BYTES,
        include_encodings=[*_UNICODE, *_CODE_PAGES, *_OTHERS],
        no_match_encoding=usual,
    )
    # None is text dense with control characters.
    best, confidence = guesses[0]["encoding"] or "utf-8", guesses[0]["confidence"]
    if best.lower().startswith("utf"):
        return best
    tied = [guess["encoding"] for guess in guesses if guess["confidence"] >= confidence - _TIE]
    readings = {sample.decode(name or best, "replace") for name in tied}
    if sample.decode(usual, "replace") in readings:
        return usual
    if len(readings) > 1 or confidence < _SURE:
        raise Unreadable(
            f"it is neither UTF-8 nor {usual}, it seems, but perhaps {best}. "
            "Save it as UTF-8, or name its encoding with --encoding."
        )
    return best
