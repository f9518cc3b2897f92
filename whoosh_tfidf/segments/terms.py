"""A sorted list of terms, held in three arrays so that it can be memory-mapped."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from whoosh_tfidf.arrays import Ints, starts_of
from whoosh_tfidf.kernels.terms import Spellings, TermTable


class Terms(TermTable):
    """Terms as bytes, numbered in byte order."""

    def __init__(self, text: NDArray[np.uint8], starts: Ints, heads: NDArray[Any]) -> None:
        super().__init__(text, starts, heads)
        self.text, self.starts, self.heads = text, starts, heads
        self._bytes, self._bounds = text.data, starts.data

    @classmethod
    def of(cls, terms: Sequence[bytes]) -> Self:
        text = np.frombuffer(b"".join(terms), np.uint8)
        sizes = np.fromiter(map(len, terms), np.int64, len(terms))
        return cls(text, starts_of(sizes), np.array(terms, "S8").view(">u8").astype(np.uint64))

    def __getitem__(self, number: int) -> bytes:
        return self._bytes[self._bounds[number] : self._bounds[number + 1]].tobytes()

    def near(self, among: range, word: str, edits: int, swaps: bool) -> Ints:
        """The numbers of the terms that are at most `edits` from a word."""
        return np.array(self._spellings.near(among, word, edits, swaps), np.intp)

    @cached_property
    def _spellings(self) -> Spellings:
        try:
            letters = str(self._bytes, "utf-8")
        except UnicodeDecodeError:  # The terms of numbers and dates are not text.
            return Spellings(str(self._bytes, "latin-1"), self.starts)
        # A character starts at each byte that does not continue one.
        return Spellings(letters, starts_of((self.text & 0xC0) != 0x80)[self.starts])

    def between(self, start: bytes, stop: bytes | None) -> range:
        """The numbers of the terms from `start` up to, but without, `stop`."""
        first = self.rank(start)
        return range(first, len(self) if stop is None else max(first, self.rank(stop)))

    def with_prefix(self, prefix: bytes) -> range:
        stem = prefix.rstrip(b"\xff")
        stop = self.rank(stem[:-1] + bytes([stem[-1] + 1])) if stem else len(self)
        return range(self.rank(prefix), stop)

    def tolist(self, start: int = 0, stop: int | None = None) -> list[bytes]:
        bounds = self.starts[start : None if stop is None else stop + 1]
        text = self._bytes[bounds[0] : bounds[-1]].tobytes()
        return [text[left:right] for left, right in pairwise((bounds - bounds[0]).tolist())]

    def take(self, numbers: Ints) -> list[bytes]:
        # Slicing bytes is quicker than slicing a view, which pays for a copy if there are many.
        text = self._bytes.tobytes() if len(numbers) * 1000 > len(self._bytes) else self._bytes
        bounds = zip(self.starts[numbers].tolist(), self.starts[numbers + 1].tolist(), strict=True)
        terms = [text[start:stop] for start, stop in bounds]
        return terms if isinstance(text, bytes) else list(map(bytes, terms))  # type: ignore[return-value]
