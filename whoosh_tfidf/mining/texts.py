"""Texts from outside the index, as arrays over the index's terms."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count
from typing import Any

import numpy as np

from whoosh_tfidf.arrays import Floats, Ints, run_heads, slabs, spread, starts_of
from whoosh_tfidf.mining.corpus import Corpus

_SLAB = 1 << 16


class Texts:
    """A row for each text, and a column for each of `terms`: those that the index has.

    `rows`, `columns` and `tf` list the counts that are not 0, in order. Stop words are left out.
    """

    def __init__(self, corpus: Corpus, texts: Sequence[str]) -> None:
        analyzer = corpus.analyzer
        words: dict[str, int] = defaultdict(count().__next__)
        numbered, lengths = array("i"), []
        for text in texts:
            cut = analyzer.words(text)
            numbered.fromlist(list(map(words.__getitem__, cut)))
            lengths.append(len(cut))
        self.count = len(texts)
        self._words, self._lengths = np.array(numbered, np.int32), np.array(lengths)

        # Each distinct word is analysed once. The parts of words follow all their own terms.
        parts = list(map(analyzer.parts, words))
        terms = chain(map(analyzer.term, words), chain.from_iterable(parts))
        stop_terms = analyzer.stop_terms
        wanted = [b"" if term in stop_terms else term.encode() for term in terms]
        self.terms, self._columns = corpus.field.find_many(wanted)
        self._part_counts = np.fromiter(map(len, parts), np.intp)
        self._first_parts = len(words) + starts_of(self._part_counts)

        starts = starts_of(lengths)
        tallies = [self._count(*rows, starts) for rows in slabs(starts, _SLAB)]
        keys, tf = map(np.concatenate, zip(*tallies, strict=True))
        self.rows, self.columns = keys >> 32, keys & 0xFFFFFFFF
        self.tf: Floats = tf.astype(np.float64)

    def pairs(self) -> tuple[Ints, Ints, Ints]:
        """Wherever one term directly follows another: the row, and the two columns."""
        rows, columns = np.arange(self.count).repeat(self._lengths), self._columns[self._words]
        at = ((rows[:-1] == rows[1:]) & (columns[:-1] >= 0) & (columns[1:] >= 0)).nonzero()[0]
        return rows[at], columns[at], columns[at + 1]

    def unit(self, weights: Floats) -> Floats:
        """A weight for each count, scaled so that each text's vector has length 1."""
        return divided(weights, np.sqrt(np.bincount(self.rows, weights**2))[self.rows])

    def matrix(self, weights: Floats) -> Any:
        """The texts as rows of a sparse matrix, given a weight for each count."""
        from scipy.sparse import csc_array

        return csc_array((weights, (self.rows, self.columns)), (self.count, len(self.terms)))

    def _count(self, first: int, stop: int, starts: Ints) -> tuple[Ints, Ints]:
        """For some rows, each row << 32 | column that occurs, and how often."""
        words = self._words[starts[first] : starts[stop]].astype(np.intp)
        rows = np.arange(first, stop).repeat(self._lengths[first:stop]) << 32
        keys = rows | self._columns[words]
        if self._part_counts.any():
            counts = self._part_counts[words]
            parts = self._columns[spread(self._first_parts[words], counts)]
            keys = np.concatenate([keys, rows.repeat(counts) | parts])
        return tally(keys[keys >= 0])  # A column of -1 makes its key -1.


def divided(values: Floats, divisors: Floats) -> Floats:
    """The quotients, and 0 where a divisor is 0."""
    return np.divide(values, divisors, out=np.zeros(values.shape), where=divisors > 0)


def tally(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys in order, and how often each occurs."""
    keys = np.sort(keys)
    heads = run_heads(keys).nonzero()[0]
    return keys[heads], np.diff(heads, append=len(keys))
