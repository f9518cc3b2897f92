"""Texts from outside the index, as arrays over the index's terms."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, count, pairwise

import numpy as np

from whoosh_tfidf.collection.mining.corpus import Corpus
from whoosh_tfidf.segments.ragged import Floats, Ints, run_heads, spread, starts_of

_TABLE_CELLS = 1 << 21  # Of terms by categories, held at a time.


class Texts:
    """A row for each text, and a column for each of `terms`: those that the index has.

    `rows`, `columns` and `tf` list the counts that are not 0, in order. Stop words are left out.
    """

    def __init__(self, corpus: Corpus, texts: Sequence[str]) -> None:
        analyzer = corpus.analyzer
        words: dict[str, int] = defaultdict(count().__next__)
        numbered = [_ints(map(words.__getitem__, analyzer.words(text))) for text in texts]
        self.count = len(texts)
        word = np.concatenate(numbered)
        self._word_rows = np.arange(self.count).repeat(list(map(len, numbered)))

        # Each distinct word is analysed once. The parts of words follow all their own terms.
        parts = list(map(analyzer.parts, words))
        terms = chain(map(analyzer.term, words), chain.from_iterable(parts))
        stop_terms = analyzer.stop_terms
        wanted = [b"" if term in stop_terms else term.encode() for term in terms]
        self.terms, columns = corpus.field.find_many(wanted)
        self._word_columns = columns[word]

        keys = self._word_rows << 32 | self._word_columns
        if len(wanted) > len(words):
            sizes = _ints(map(len, parts))
            of_parts = columns[len(words) + spread(starts_of(sizes)[word], sizes[word])]
            keys = np.concatenate([keys, self._word_rows.repeat(sizes[word]) << 32 | of_parts])
        keys, tf = tally(keys[keys >= 0])  # A column of -1 makes its key -1.
        self.rows, self.columns = keys >> 32, keys & 0xFFFFFFFF
        self.tf: Floats = tf.astype(np.float64)

    def pairs(self) -> tuple[Ints, Ints, Ints]:
        """Wherever one term directly follows another: the row, and the two columns."""
        rows, columns = self._word_rows, self._word_columns
        at = ((rows[:-1] == rows[1:]) & (columns[:-1] >= 0) & (columns[1:] >= 0)).nonzero()[0]
        return rows[at], columns[at], columns[at + 1]

    def unit(self, weights: Floats) -> Floats:
        """A weight for each count, scaled so that each text's vector has length 1."""
        return divided(weights, np.sqrt(np.bincount(self.rows, weights**2))[self.rows])

    def times(self, weights: Floats, table: Callable[[slice], Floats], width: int) -> Floats:
        """The texts' vectors times a table with a row for each term, asked for piece by piece."""
        product = np.zeros((self.count, width))
        step = max(1, _TABLE_CELLS // width)
        for first in range(0, len(self.terms), step):
            piece = table(slice(first, first + step))
            inside = ((self.columns >= first) & (self.columns < first + step)).nonzero()[0]
            columns, values = self.columns[inside] - first, weights[inside]
            bounds = self.rows[inside].searchsorted(np.arange(self.count + 1)).tolist()
            for row, (start, stop) in enumerate(pairwise(bounds)):
                if start < stop:
                    product[row] += values[start:stop].dot(piece.take(columns[start:stop], 0))
        return product


def divided(values: Floats, divisors: Floats) -> Floats:
    """The quotients, and 0 where a divisor is 0."""
    return np.divide(values, divisors, out=np.zeros(values.shape), where=divisors > 0)


def tally(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys in order, and how often each occurs."""
    keys = np.sort(keys)
    heads = run_heads(keys).nonzero()[0]
    return keys[heads], np.diff(heads, append=len(keys))


def _ints(values: Iterable[int]) -> Ints:
    return np.fromiter(values, np.int64)
