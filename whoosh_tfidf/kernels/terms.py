# cython: infer_types=True
"""Searches in a sorted list of terms: for a term, and for those within a few edits of a word."""

from typing import Any

import cython
import numpy as np


@cython.cclass
class TermTable:
    """Terms in byte order. Each has its first eight bytes as a number too: its head."""

    _text: cython.const[cython.uchar][::1]
    _starts: cython.const[cython.longlong][::1]
    _heads: cython.const[cython.ulonglong][::1]

    def __init__(self, text: Any, starts: Any, heads: Any) -> None:
        self._text, self._starts, self._heads = text.data, starts.data, heads.data
        if len(starts) != len(heads) + 1 or starts[0] != 0 or starts[len(heads)] > len(text):
            raise ValueError("The terms do not fit their text.")
        if (starts[1:] < starts[: len(heads)]).any():
            raise ValueError("The terms overlap.")

    def __len__(self) -> int:
        return len(self._heads)

    @cython.ccall
    def rank(self, term: bytes) -> cython.Py_ssize_t:
        """How many terms sort before this one."""
        head: cython.ulonglong = 0
        for at in range(8):
            byte: cython.uchar = term[at] if at < len(term) else 0
            head = head << 8 | byte
        low: cython.Py_ssize_t = 0
        high: cython.Py_ssize_t = len(self._heads)
        while low < high:
            middle = (low + high) >> 1
            other = self._heads[middle]
            if other < head or (other == head and self._compare(middle, term) < 0):
                low = middle + 1
            else:
                high = middle
        return low

    def number(self, term: bytes) -> int:
        """The term's rank, or -1 if it is absent."""
        rank = self.rank(term)
        return rank if rank < len(self._heads) and self._compare(rank, term) == 0 else -1

    @cython.cfunc
    @cython.exceptval(check=False)
    def _compare(self, number: cython.Py_ssize_t, term: bytes) -> cython.Py_ssize_t:
        start = self._starts[number]
        size = self._starts[number + 1] - start
        for at in range(min(size, len(term))):
            byte: cython.int = term[at]
            if self._text[start + at] != byte:
                return self._text[start + at] - byte
        return size - len(term)


@cython.final
@cython.cclass
class Spellings:
    """Terms as characters, with the set of each one's letters, which rules most of them out."""

    letters: str
    starts: cython.const[cython.longlong][::1]
    sets: cython.uint[::1]

    def __init__(self, letters: str, starts: Any) -> None:
        self.letters, self.starts = letters, starts.clip(0, len(letters)).data
        self.sets = np.empty(len(starts) - 1, np.uint32).data
        for number in range(len(self.sets)):
            self.sets[number] = _letter_set(letters, self.starts[number], self.starts[number + 1])

    def near(
        self, among: range, word: str, edits: cython.Py_ssize_t, swaps: cython.bint
    ) -> list[int]:
        """The numbers of the terms at most `edits` from a word."""
        own = _letter_set(word, 0, len(word))
        rows: cython.longlong[:, ::1] = np.empty((3, len(word) + 1), np.int64).data
        first: cython.Py_ssize_t = max(among.start, 0)
        stop: cython.Py_ssize_t = min(among.stop, len(self.sets))
        found = []
        for number in range(first, stop):
            # Each letter that only one of two words has takes an edit.
            other = self.sets[number]
            if _exceeds(own & ~other, edits) | _exceeds(other & ~own, edits):
                continue
            start, end = self.starts[number], self.starts[number + 1]
            if abs(end - start - len(word)) > edits:
                continue
            if _distance(word, self.letters, start, end, swaps, rows) <= edits:
                found.append(number)
        return found


def edit_distance(word: str, other: str) -> int:
    """Where a swap of two neighbours is one edit."""
    return _distance(word, other, 0, len(other), True, np.empty((3, len(word) + 1), np.int64).data)


@cython.cfunc
@cython.exceptval(check=False)
def _letter_set(text: str, start: cython.Py_ssize_t, stop: cython.Py_ssize_t) -> cython.uint:
    letters: cython.uint = 0
    for at in range(start, stop):
        letters |= 1 << (ord(text[at]) % 31)
    return letters


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _exceeds(bits: cython.uint, count: cython.Py_ssize_t) -> cython.bint:
    """Whether more than `count` bits are set."""
    for _ in range(min(count, 32)):
        bits &= bits - 1
    return bits != 0


@cython.cfunc
@cython.exceptval(check=False)
def _distance(
    word: str,
    text: str,
    start: cython.Py_ssize_t,
    stop: cython.Py_ssize_t,
    swaps: cython.bint,
    rows: cython.longlong[:, ::1],
) -> cython.Py_ssize_t:
    """From a word to a part of a text, by the textbook table. It keeps the last three rows."""
    before, above, row = 0, 1, 2
    for column in range(len(word) + 1):
        rows[row, column] = column
    for at in range(start, stop):
        before, above, row = above, row, before
        rows[row, 0] = at - start + 1
        for column in range(1, len(word) + 1):
            cost = rows[above, column - 1] + (word[column - 1] != text[at])
            cost = min(cost, rows[above, column] + 1, rows[row, column - 1] + 1)
            can_swap = swaps and at > start and column > 1
            if can_swap and word[column - 1] == text[at - 1] and word[column - 2] == text[at]:
                cost = min(cost, rows[before, column - 2] + 1)
            rows[row, column] = cost
    return rows[row, len(word)]
