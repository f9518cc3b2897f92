"""Texts from outside the index, as arrays over the index's terms."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain, count

import numpy as np

from whoosh_tfidf.arrays import Floats, Ints, run_heads, slabs, spread, starts_of
from whoosh_tfidf.mining.corpus import Corpus
from whoosh_tfidf.mining.sparse import Sparse

_TABLE_CELLS = 1 << 21  # Of terms by categories, held at a time.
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

    def times(self, weights: Floats, table: Callable[[slice], Floats], width: int) -> Floats:
        """The texts' vectors times a table with a column for each term, made piece by piece."""
        product = np.zeros((self.count, width))
        step = max(1, _TABLE_CELLS // width)
        for first in range(0, len(self.terms), step):
            piece = table(slice(first, first + step))
            inside = ((self.columns >= first) & (self.columns < first + step)).nonzero()[0]
            for start in range(0, len(inside), _SLAB):
                some = inside[start : start + _SLAB]
                vectors = Sparse(self.columns[some] - first, self.rows[some], weights[some])
                product[vectors.columns] += vectors.after(piece).T
        return product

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
