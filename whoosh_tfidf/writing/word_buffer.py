"""The fast path: text as tokens, with each distinct word analysed once."""

from array import array
from itertools import compress

import numpy as np
from whoosh import formats
from whoosh.fields import KEYWORD, TEXT, FieldType

from whoosh_tfidf.arrays import NO_INTS, narrowed
from whoosh_tfidf.kernels.inversion import invert
from whoosh_tfidf.segments.encoding.content import FieldContent, is_plain
from whoosh_tfidf.segments.encoding.footprint import encoding_scratch
from whoosh_tfidf.segments.field_arrays import FieldArrays
from whoosh_tfidf.writing.word_numbers import WordNumbers, is_analysed_by_word

_SLAB = 1 << 16  # Postings weighted at a time.
# Bytes, fitted to measured peaks: those that stay taken, and those that inverting takes as well.
_TERM_COST, _TOKEN_COST, _DOCUMENT_COST = 110, 10, 40
_TERM_SCRATCH, _TOKEN_SCRATCH = 60, 7


def takes_words(field: FieldType) -> bool:
    return (
        type(field) in (TEXT, KEYWORD, FieldType)
        and is_analysed_by_word(field)
        and is_plain(field.format)
        and not field.unique
    )


class WordBuffer:
    """One field of the documents that are not yet written."""

    def __init__(self, field: FieldType, words: WordNumbers) -> None:
        self.field = field
        self.words = words
        self.prepare = words.tokens
        self._tokens = array("I")
        # For each document that has the field, and for the starts one more:
        self._starts, self._docnums, self._boosts = array("I", [0]), array("I"), array("d")

    def add(self, docnum: int, tokens: bytes, boost: float) -> None:
        self._tokens.frombytes(tokens)
        self._starts.append(len(self._tokens))
        self._docnums.append(docnum)
        self._boosts.append(boost)

    def size(self) -> int:
        """The memory that stays taken until the segment is written."""
        terms = min(len(self.words.numbers), len(self._tokens))
        documents = _DOCUMENT_COST * len(self._docnums)
        return _TOKEN_COST * len(self._tokens) + _TERM_COST * terms + documents

    def scratch(self) -> int:
        """The further memory that inverting and encoding take for a while."""
        inverting = _TERM_SCRATCH * len(self.words.numbers) + _TOKEN_SCRATCH * len(self._tokens)
        return inverting + encoding_scratch(len(self._docnums), 0)

    def docnums_with(self, term: bytes) -> list[int]:
        if (number := self.words.numbers.get(term)) is None:
            return []
        found = (np.asarray(self._tokens) >> 1 == number).nonzero()[0]
        texts = np.searchsorted(self._starts, found, side="right") - 1
        return np.asarray(self._docnums)[np.unique(texts)].tolist()

    def invert(self, doc_count: int) -> FieldContent:
        """Empties the buffer."""
        format_, (terms, order) = self.field.format, self.words.in_order
        dfs, docnums, tfs, positions = invert(self._tokens, self._starts, self._docnums, order)
        del self._tokens[:]
        positions = narrowed(positions) if format_.supports("positions") else NO_INTS
        tfs = None if isinstance(format_, formats.Existence) else narrowed(tfs)
        boosts, weights = np.ones(doc_count), None
        boosts[self._docnums] = self._boosts
        if format_.field_boost != 1 or (boosts != 1).any():
            weights = np.empty(len(docnums), np.float32)
            for start in range(0, len(docnums), _SLAB):
                some = slice(start, start + _SLAB)
                unboosted = float(format_.field_boost) * (1 if tfs is None else tfs[some])
                weights[some] = unboosted * boosts[docnums[some]]
        # The terms are those of every field with this analyzer, and of refused documents.
        terms, dfs = list(compress(terms, dfs.tolist())), dfs[dfs > 0]
        gapless = not self.words.leaves_gaps
        arrays = FieldArrays.build(doc_count, terms, dfs, docnums, tfs, weights, positions, gapless)
        by_terms = self.field.scorable and tfs is None
        lengths = np.bincount(docnums, minlength=doc_count) if by_terms else arrays.length
        return FieldContent(arrays, lengths, weights)
