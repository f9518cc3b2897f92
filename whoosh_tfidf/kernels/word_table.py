"""Text to tokens, through a hash table that has each distinct word analysed only once.

A token is a 32-bit number: twice its term's number, and 1 more if it starts a position.
Term 0 stands for a word that the analyzer drops, so its token holds a position and nothing else.
"""

import os
from collections.abc import Callable, Sequence
from typing import Any

import cython
import numpy as np

_LOW = cython.declare(cython.ulonglong, 2**32 - 1)
_DROPPED = cython.declare(cython.uint, 1)


@cython.final
@cython.cclass
class WordTable:
    """`analyse` gives the numbers of a word's terms. If it raises, the table is as it was.

    With `closes_gaps`, a dropped word holds a position only until the text's first term.
    """

    analyse: Any
    closes_gaps: cython.bint
    multiplier: cython.ulonglong  # Random, so that no text can be written to collide.
    # For each word: its length, how many tokens it has, its characters and those tokens.
    records: cython.uint[::1]
    records_size: cython.Py_ssize_t
    slots: cython.ulonglong[::1]  # A word's hash in the high half, and its record in the low.
    mask: cython.Py_ssize_t
    word_count: cython.Py_ssize_t
    # For the text in hand:
    codes: cython.uint[::1]  # Its words' hashes.
    tokens: cython.uint[::1]
    token_bytes: memoryview
    token_count: cython.Py_ssize_t
    has_term: cython.bint
    touched: cython.uint

    def __init__(self, analyse: Callable[[str], Sequence[int]], closes_gaps: bool) -> None:
        self.analyse, self.closes_gaps = analyse, closes_gaps
        self.multiplier = int.from_bytes(os.urandom(4)) | 0x80000001
        self.records, self.records_size = _zeros(256, "I"), 1  # An empty slot points to 0.
        self.slots, self.mask, self.word_count = _zeros(64, "Q"), 63, 0
        self.codes = _zeros(256, "I")
        self.tokens = self.token_bytes = _zeros(256, "I")

    def size(self) -> int:
        """Bytes of memory."""
        return 4 * len(self.records) + 8 * len(self.slots) + 8 * len(self.tokens)

    def tokens_between(self, text: str, edges: cython.uint[::1]) -> bytes:
        """For the words of a text, given as the start and the end of each in turn."""
        count: cython.Py_ssize_t = len(edges) // 2
        word: cython.Py_ssize_t
        if count > len(self.codes):
            self.codes = _grown(self.codes, count)
        for word in range(count):
            if not edges[2 * word] <= edges[2 * word + 1] <= len(text):
                raise ValueError("A word lies outside its text.")
            self.codes[word] = self.hash(text, edges[2 * word], edges[2 * word + 1])
        self.touched = 0
        # In a loop without branches, the processor waits for many cache misses at once.
        for word in range(count):
            self.touched += self.records[self.slots[self.codes[word] & self.mask] & _LOW]
        self.token_count, self.has_term = 0, False
        for word in range(count):
            self.emit(self.find(text, edges[2 * word], edges[2 * word + 1], self.codes[word]))
        return self.token_bytes[: self.token_count].tobytes()

    def tokens_of(self, words: list[str]) -> bytes:
        word: str
        self.token_count, self.has_term = 0, False
        for word in words:
            self.emit(self.find(word, 0, len(word), self.hash(word, 0, len(word))))
        return self.token_bytes[: self.token_count].tobytes()

    @cython.cfunc
    @cython.exceptval(-1)
    def emit(self, record: cython.Py_ssize_t) -> cython.bint:
        first: cython.Py_ssize_t = record + 2 + self.records[record]
        count: cython.Py_ssize_t = self.records[record + 1]
        at: cython.Py_ssize_t
        if self.records[first] != _DROPPED:
            self.has_term = True
        elif self.closes_gaps and self.has_term:
            return False
        if self.token_count + count > len(self.tokens):
            self.tokens = self.token_bytes = _grown(self.tokens, self.token_count + count)
        for at in range(count):
            self.tokens[self.token_count + at] = self.records[first + at]
        self.token_count += count
        return True

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def hash(self, text: str, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.uint:
        code: cython.ulonglong = 0
        at: cython.Py_ssize_t
        for at in range(start, end):
            code = (code ^ ord(text[at])) * self.multiplier & _LOW
            code ^= code >> 16
        return code

    @cython.cfunc
    @cython.exceptval(-1)
    def find(
        self, text: str, start: cython.Py_ssize_t, end: cython.Py_ssize_t, code: cython.ulonglong
    ) -> cython.Py_ssize_t:
        """The word's record."""
        at: cython.Py_ssize_t
        slot: cython.Py_ssize_t = code & self.mask
        while self.slots[slot]:
            record: cython.Py_ssize_t = self.slots[slot] & _LOW
            if self.slots[slot] >> 32 == code and self.records[record] == end - start:
                at = start
                while at < end and self.records[record + 2 + at - start] == ord(text[at]):
                    at += 1
                if at == end:
                    return record
            slot = (slot + 1) & self.mask
        record = self.record(text[start:end])
        self.slots[slot] = code << 32 | record
        self.word_count += 1
        if 2 * self.word_count > len(self.slots):
            self.double_slots()
        return record

    @cython.cfunc
    @cython.exceptval(-1)
    def record(self, word: str) -> cython.Py_ssize_t:
        terms = self.analyse(word) or (0,)
        record: cython.Py_ssize_t = self.records_size
        first: cython.Py_ssize_t = record + 2 + len(word)
        count: cython.Py_ssize_t = len(terms)
        at: cython.Py_ssize_t
        if first + count > len(self.records):
            self.records = _grown(self.records, first + count)
        self.records[record], self.records[record + 1] = len(word), count
        for at in range(len(word)):
            self.records[record + 2 + at] = ord(word[at])
        for at in range(count):
            term: cython.uint = terms[at]
            self.records[first + at] = 2 * term + (at == 0)
        self.records_size = first + count
        return record

    @cython.cfunc
    @cython.exceptval(-1)
    def double_slots(self) -> cython.int:
        slots: cython.ulonglong[::1] = _zeros(2 * len(self.slots), "Q")
        mask: cython.Py_ssize_t = len(slots) - 1
        old: cython.Py_ssize_t
        for old in range(len(self.slots)):
            if self.slots[old]:
                slot: cython.Py_ssize_t = self.slots[old] >> 32 & mask
                while slots[slot]:
                    slot = (slot + 1) & mask
                slots[slot] = self.slots[old]
        self.slots, self.mask = slots, mask
        return 0


def _zeros(count: int, code: str) -> Any:
    return np.zeros(count, code).data


def _grown(numbers: Any, needed: int) -> Any:
    larger = _zeros(needed + needed // 2, "I")
    larger[: len(numbers)] = numbers
    return larger
