"""The fast path: text as word numbers, analysed once for each word and inverted by sorting."""

from array import array
from collections import defaultdict
from itertools import compress, islice

import numpy as np
from whoosh import formats
from whoosh.fields import KEYWORD, TEXT, FieldType

from whoosh_tfidf.analysis import Analyzer
from whoosh_tfidf.arrays import (
    NO_INTS,
    Ints,
    Mask,
    narrowed,
    run_heads,
    slabs,
    spread,
    starts_of,
)
from whoosh_tfidf.segments.encoding.content import FieldContent, is_plain
from whoosh_tfidf.segments.encoding.footprint import encoding_scratch
from whoosh_tfidf.segments.field_arrays import FieldArrays
from whoosh_tfidf.writing.numbering import numbered
from whoosh_tfidf.writing.word_numbers import NUMBER, WordNumbers

_SLAB = 1 << 16  # Tokens handled at a time.
# Documents start at multiples of 2 ** _GRAIN, so a small table maps a place to its document.
_GRAIN = 4
_PLACE_BITS = 32
# Bytes, fitted to measured peaks: those that stay taken, and those that inverting takes as well.
_TERM_COST, _TOKEN_COST, _POSITION_COST, _DOCUMENT_COST = 110, 4, 2, 60
_TERM_SCRATCH, _TOKEN_SCRATCH = 150, 2


def takes_words(field: FieldType) -> bool:
    return (
        type(field) in (TEXT, KEYWORD, FieldType)
        and isinstance(field.analyzer, Analyzer)
        and is_plain(field.format)
        and not field.unique
    )


class WordBuffer:
    """One field of the documents that are not yet written."""

    def __init__(self, field: FieldType, vocabulary: WordNumbers) -> None:
        self.field = field
        self.vocabulary = vocabulary
        self.prepare = vocabulary.encode
        self._positional: bool = field.format.supports("positions")
        self._texts: list[bytes] = []
        self._docnums = array("I")
        self._boosts = array("d")
        self._tokens = 0
        self._words_by_term: dict[bytes, list[int]] = defaultdict(list)
        self._words_analysed = 0

    def add(self, docnum: int, text: bytes, boost: float) -> None:
        self._texts.append(text)
        self._docnums.append(docnum)
        self._boosts.append(boost)
        self._tokens += len(text) // NUMBER.itemsize

    def size(self) -> int:
        """The memory that stays taken until the segment is written."""
        tokens = self._tokens * self.vocabulary.terms_per_word()
        per_token = _TOKEN_COST + _POSITION_COST * self._positional
        terms = self.vocabulary.words_in(self._tokens) + 2 * self._words_analysed
        return int(per_token * tokens) + _TERM_COST * terms + _DOCUMENT_COST * len(self)

    def scratch(self) -> int:
        """The further memory that inverting and encoding take for a while."""
        per_word = self.vocabulary.terms_per_word()
        tokens = self._tokens * per_word
        terms = int(self.vocabulary.words_in(self._tokens) * per_word)
        commonest = encoding_scratch(len(self), int(tokens * self.vocabulary.top_share()))
        return max(_TERM_SCRATCH * terms, commonest) + int(_TOKEN_SCRATCH * tokens)

    def __len__(self) -> int:
        return len(self._texts)

    def docnums_with(self, term: bytes) -> list[int]:
        numbers = self.vocabulary.numbers
        for word in islice(reversed(numbers), len(numbers) - self._words_analysed):
            for known in self._terms_of(word):
                self._words_by_term[known].append(numbers[word])
        self._words_analysed = len(numbers)
        if term not in self._words_by_term:
            return []
        found = np.isin(self._words(0, len(self)), self._words_by_term[term]).nonzero()[0]
        rows = starts_of(self._lengths()).searchsorted(found, side="right") - 1
        return np.asarray(self._docnums)[np.unique(rows)].tolist()

    def invert(self, doc_count: int) -> FieldContent:
        """Empties the buffer."""
        format_, lengths = self.field.format, self._lengths()
        doc_starts = starts_of(-(-lengths >> _GRAIN)) << _GRAIN
        terms, term_starts, places = self._places(lengths, doc_starts)
        self._texts.clear()
        dfs, rows, tfs, positions = _postings(places, term_starts, doc_starts, self._positional)
        counted = not isinstance(format_, formats.Existence)
        boosts, weights = np.asarray(self._boosts), None
        if format_.field_boost != 1 or (boosts != 1).any():
            weights = np.empty(len(rows), np.float32)
            for start in range(0, len(rows), _SLAB):
                some = slice(start, start + _SLAB)
                unboosted = float(format_.field_boost) * (tfs[some] if counted else 1)
                weights[some] = unboosted * boosts[rows[some]]
        docnums = rows if len(lengths) == doc_count else np.asarray(self._docnums)[rows]
        arrays = FieldArrays.build(
            doc_count, terms, dfs, docnums, tfs if counted else None, weights, positions, True
        )
        by_terms = self.field.scorable and not counted
        lengths = np.bincount(docnums, minlength=doc_count) if by_terms else arrays.length
        return FieldContent(arrays, lengths, weights)

    def _lengths(self) -> Ints:
        return np.fromiter(map(len, self._texts), np.int64, len(self)) // NUMBER.itemsize

    def _words(self, first: int, stop: int) -> Ints:
        return np.frombuffer(b"".join(self._texts[first:stop]), NUMBER)

    def _terms_of(self, word: str | bytes) -> tuple[bytes, ...]:
        if isinstance(word, bytes):
            return (word,)
        analyzer = self.field.analyzer
        if parts := analyzer.parts(word):
            return analyzer.term(word).encode(), *(part.encode() for part in parts)
        return (analyzer.term(word).encode(),)

    def _places(self, lengths: Ints, doc_starts: Ints) -> tuple[list[bytes], Ints, Ints]:
        """The terms in order, where each one's run starts, and the places of their tokens.

        Sorting a slab at a time and dealing it out takes half the memory of one sort.
        """
        batches = slabs(starts_of(lengths), _SLAB)
        uses = np.zeros(len(self.vocabulary.numbers), np.int64)
        for batch in batches:
            np.add.at(uses, self._words(*batch), 1)
        terms, numbers, counts = self._analyse(uses > 0)
        starts, one_each = starts_of(counts), counts.max(initial=0) <= 1
        term_starts = starts_of(np.bincount(numbers, uses.repeat(counts), len(terms)))
        free, places = term_starts[:-1].copy(), np.empty(term_starts[-1], np.uint32)
        for first, stop in batches:
            words = self._words(first, stop)
            keys, wanted = spread(doc_starts[first:stop], lengths[first:stop]), starts[words]
            if not one_each:
                keys, wanted = keys.repeat(counts[words]), spread(wanted, counts[words])
            keys = np.sort(keys + (numbers[wanted] << _PLACE_BITS))
            heads = run_heads(keys >> _PLACE_BITS).nonzero()[0]
            present, sizes = keys[heads] >> _PLACE_BITS, np.diff(heads, append=len(keys))
            places[spread(free[present], sizes)] = keys.astype(np.uint32)
            free[present] += sizes
        return terms, term_starts, places

    def _analyse(self, used: Mask) -> tuple[list[bytes], Ints, Ints]:
        """The terms in order, the numbers of each word's terms, and how many each word has."""
        found: list[bytes] = []
        sizes = array("I")
        for word in compress(self.vocabulary.numbers, used.tolist()):
            found += (some := self._terms_of(word))
            sizes.append(len(some))
        counts = np.zeros(len(used), np.intp)
        counts[used] = sizes
        return *numbered(found), counts


def _postings(
    places: Ints, term_starts: Ints, doc_starts: Ints, positional: bool
) -> tuple[Ints, Ints, Ints, Ints]:
    """The dfs, each posting's row in the buffer, the tfs and the positions. It uses up `places`."""
    spans = np.diff(doc_starts)
    row_at = narrowed(np.arange(len(spans))).repeat(spans >> _GRAIN)
    positions = np.empty(len(places) if positional else 0, narrowed(spans).dtype)
    dfs, tfs, filled = np.empty(len(term_starts) - 1, np.int64), [narrowed(NO_INTS)], 0
    for first, stop in slabs(term_starts, _SLAB):
        tokens = slice(term_starts[first], term_starts[stop])
        bounds = term_starts[first : stop + 1] - tokens.start
        rows = row_at[places[tokens] >> _GRAIN]
        if positional:
            positions[tokens] = places[tokens] - doc_starts[rows]
        is_head = run_heads(rows)
        is_head[bounds[:-1]] = True
        heads = is_head.nonzero()[0]
        dfs[first:stop] = np.diff(heads.searchsorted(bounds))
        tfs.append(narrowed(np.diff(heads, append=len(rows))))
        places[filled : filled + len(heads)] = rows[heads]
        filled += len(heads)
    places.resize(filled, refcheck=False)  # A slice would keep the whole array alive.
    return dfs, places, np.concatenate(tfs), positions
