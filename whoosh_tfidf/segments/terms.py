"""A sorted list of terms, held in three arrays so that it can be memory-mapped."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from whoosh_tfidf.arrays import Ints, starts_of


class Terms:
    """Terms as bytes, numbered in byte order."""

    def __init__(self, text: NDArray[np.uint8], starts: Ints, heads: NDArray[Any]) -> None:
        self.text = text
        self.starts = starts
        self.heads = heads  # Each term's first eight bytes as a number, for bisect to run in C.
        self._text, self._starts, self._heads = text.data, starts.data, heads.data

    @classmethod
    def of(cls, terms: Sequence[bytes]) -> Self:
        text = np.frombuffer(b"".join(terms), np.uint8)
        sizes = np.fromiter(map(len, terms), np.int64, len(terms))
        return cls(text, starts_of(sizes), np.array(terms, "S8").view(">u8").astype(np.uint64))

    def __len__(self) -> int:
        return len(self._heads)

    def __getitem__(self, number: int) -> bytes:
        return self._text[self._starts[number] : self._starts[number + 1]].tobytes()

    def rank(self, term: bytes) -> int:
        """How many terms sort before this one."""
        head = int.from_bytes(term[:8].ljust(8, b"\0"))
        low = bisect_left(self._heads, head)
        return bisect_left(self, term, low, bisect_right(self._heads, head, low))

    def find(self, term: bytes) -> int | None:
        head = int.from_bytes(term[:8].ljust(8, b"\0"))
        last = bisect_right(self._heads, head) - 1
        if last < 0 or self._heads[last] != head:
            return None
        if self[last] == term:
            return last
        number = self.rank(term)
        return number if number < last and self[number] == term else None

    def find_many(self, wanted: "Terms") -> Ints:
        """`find` for each of some terms, which may be in any order, with -1 for None."""
        if not len(self):
            return np.full(len(wanted), -1)
        numbers = self.heads.searchsorted(wanted.heads).clip(max=len(self) - 1)
        sizes = np.diff(wanted.starts)
        near = self.heads[numbers] == wanted.heads
        # A head and a size settle it, unless the term is longer than its head.
        sure = near & (sizes <= 8) & (self.starts[numbers + 1] - self.starts[numbers] == sizes)
        numbers[~near] = -1
        unsure = (near & ~sure).nonzero()[0]
        numbers[unsure] = [-1 if n is None else n for n in map(self.find, wanted.take(unsure))]
        return numbers

    def with_prefix(self, prefix: bytes) -> range:
        stem = prefix.rstrip(b"\xff")
        stop = self.rank(stem[:-1] + bytes([stem[-1] + 1])) if stem else len(self)
        return range(self.rank(prefix), stop)

    def tolist(self, start: int = 0, stop: int | None = None) -> list[bytes]:
        bounds = self.starts[start : None if stop is None else stop + 1]
        text = self._text[bounds[0] : bounds[-1]].tobytes()
        return [text[left:right] for left, right in pairwise((bounds - bounds[0]).tolist())]

    def take(self, numbers: Ints) -> list[bytes]:
        # Slicing bytes is quicker than slicing a view, which pays for a copy if there are many.
        text = self._text.tobytes() if len(numbers) * 1000 > len(self._text) else self._text
        bounds = zip(self.starts[numbers].tolist(), self.starts[numbers + 1].tolist(), strict=True)
        terms = [text[start:stop] for start, stop in bounds]
        return terms if isinstance(text, bytes) else list(map(bytes, terms))  # type: ignore[return-value]
