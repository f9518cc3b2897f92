"""The terms within a few edits of a word."""

from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from whoosh_tfidf.arrays import Ints, starts_of
from whoosh_tfidf.index.field import FieldStatistics
from whoosh_tfidf.index.term_set import TermSet
from whoosh_tfidf.segments.terms import Terms

# Each lives as long as its segment's terms, so a commit costs only its new segment.
_tables: "WeakKeyDictionary[Terms, _Letters]" = WeakKeyDictionary()


def terms_near(
    field: FieldStatistics, word: str, edits: int, prefix: int = 0, swaps: bool = False
) -> TermSet:
    """Terms that share the word's first `prefix` characters and are at most `edits` from it.

    An edit inserts, deletes or replaces a character. With `swaps`, it may also swap two neighbours.
    """
    start = word[:prefix].encode(errors="replace")
    letters = _code_points(word)
    found = []
    for part in field.parts:
        if (table := _tables.get(part.terms)) is None:
            table = _tables[part.terms] = _Letters(part.terms)
        found.append(table.near(part.terms.with_prefix(start), letters, edits, swaps))
    return field.select(found)


def edit_distances(word: str, others: list[str]) -> Ints:
    """The distance from a word to each of the others, where a swap is one edit."""
    table = _Letters(Terms.of([other.encode(errors="replace") for other in others]))
    return table.distances(np.arange(len(others)), _code_points(word), swaps=True)


class _Letters:
    """Terms as characters, with a summary of each that rules most of them out at once."""

    def __init__(self, terms: Terms) -> None:
        try:
            self.letters = _code_points(terms.text.tobytes().decode())
            # A character starts at each byte that does not continue one.
            self.starts = starts_of((terms.text & 0xC0) != 0x80)[terms.starts]
        except UnicodeDecodeError:  # The terms of numbers and dates are not text.
            self.letters, self.starts = terms.text.astype(np.uint32), terms.starts
        self.sizes = np.diff(self.starts).astype(np.int32)
        self.letters = np.append(self.letters, np.uint32(0))
        self.sets = np.bitwise_or.reduceat(_bits(self.letters), self.starts)[:-1]
        self.sets[self.sizes == 0] = 0

    def near(self, among: range, word: NDArray[np.uint32], edits: int, swaps: bool) -> Ints:
        own = np.bitwise_or.reduce(_bits(word))
        sets, sizes = self.sets[among.start : among.stop], self.sizes[among.start : among.stop]
        # Each letter that only one of two words has takes an edit.
        close = (np.bitwise_count(own & ~sets) <= edits).nonzero()[0]
        extra = np.bitwise_count(sets[close] & ~own)
        close = close[(extra <= edits) & (abs(sizes[close] - len(word)) <= edits)] + among.start
        return close[self.distances(close, word, swaps) <= edits]

    def distances(self, numbers: Ints, word: NDArray[np.uint32], swaps: bool) -> Ints:
        """The textbook table, filled a row at a time for all the terms together."""
        if not len(numbers):
            return numbers
        sizes = self.sizes[numbers]
        steps = np.arange(sizes.max() + 1, dtype=np.int32)[:, None]
        letters = self.letters.take(self.starts[numbers] + steps[:-1], mode="clip")
        # A row holds distance minus column, which turns insertions into a running minimum.
        row = before = np.zeros((len(steps), len(numbers)), np.int32)
        same = np.zeros(letters.shape, np.bool_)
        for letter in word:
            same, was_same = letters == letter, same
            new = row + 1
            np.minimum(new[1:], row[:-1] - same, out=new[1:])
            if swaps:
                np.minimum(new[2:], before[:-2] - 1, out=new[2:], where=same[:-1] & was_same[1:])
            before, row = row, np.minimum.accumulate(new)
        return row[sizes, np.arange(len(numbers))] + sizes


def _code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "replace"), "<u4")


def _bits(letters: NDArray[np.uint32]) -> NDArray[np.uint32]:
    return np.left_shift(np.uint32(1), letters & 31, dtype=np.uint32)
