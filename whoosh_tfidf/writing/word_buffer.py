"""The fast path: text as word numbers, analysed once for each word and inverted by one sort."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import compress, count, islice
from operator import itemgetter
from struct import Struct
from typing import Any

import numpy as np
from whoosh import formats
from whoosh.fields import KEYWORD, TEXT, FieldType

from whoosh_tfidf.analysis import Analyzer
from whoosh_tfidf.segments.encoding.content import FieldContent, is_plain
from whoosh_tfidf.segments.field_arrays import FieldArrays
from whoosh_tfidf.segments.ragged import (
    NO_INTS,
    Ints,
    Mask,
    narrowed,
    run_heads,
    slabs,
    spread,
    starts_of,
)
from whoosh_tfidf.writing.numbering import numbered

_NUMBER = np.dtype(np.uint32)
_SLAB = 1 << 18  # Tokens handled at a time.
# Documents start at multiples of 2 ** _GRAIN, so a small table maps a place to its document.
_GRAIN = 4
_PLACE_BITS = 32
# Bytes, fitted to measured peaks.
_WORD_COST, _TERM_COST, _DOCUMENT_COST = 130, 130, 90
_TOKEN_COST, _KEPT_TOKEN_COST, _SORTED_TOKEN_COST = 4, 4, 10


def takes_words(field: FieldType) -> bool:
    return (
        type(field) in (TEXT, KEYWORD, FieldType)
        and isinstance(field.analyzer, Analyzer)
        and is_plain(field.format)
        and not field.unique
    )


class Vocabulary:
    """The words of all fields that split text the same way, numbered as they first appear.

    A bytes key is a finished term: Whoosh does not analyse the items of a list.
    """

    def __init__(self, split: Callable[[str], list[str]]) -> None:
        self.split = split
        self.numbers: dict[str | bytes, int] = defaultdict(count().__next__)
        self.recent: dict[str, bytes] = {}  # The texts of the document being added.
        self.tokens = 0
        self._characters = 0
        self._measured = 0

    def encode(self, value: Any) -> bytes:
        """The number of the word at each position."""
        if isinstance(value, str):
            if (data := self.recent.get(value)) is None:
                data = self.recent[value] = self._numbered(self.split(value))
            return data
        if isinstance(value, list | tuple):
            return self._numbered([str.encode(item) for item in value])
        raise ValueError(f"Expected a str or a list of them, not {type(value).__name__}.")

    def size(self) -> int:
        fresh = len(self.numbers) - self._measured
        self._characters += sum(map(len, islice(reversed(self.numbers), fresh)))
        self._measured += fresh
        return _TOKEN_COST * self.tokens + _WORD_COST * self._measured + 4 * self._characters

    def _numbered(self, words: Sequence[str | bytes]) -> bytes:
        self.tokens += len(words)
        if len(words) < 2:
            return array("I", [self.numbers[word] for word in words]).tobytes()
        return Struct(f"{len(words)}I").pack(*itemgetter(*words)(self.numbers))


class WordBuffer:
    """One field of the documents that are not yet written."""

    def __init__(self, field: FieldType, vocabulary: Vocabulary) -> None:
        self.field = field
        self.vocabulary = vocabulary
        self.prepare = vocabulary.encode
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
        self._tokens += len(text) // _NUMBER.itemsize

    def size(self) -> int:
        """The memory that stays taken until the segment is written."""
        terms = min(len(self.vocabulary.numbers), self._tokens // 8) + self._words_analysed
        return _KEPT_TOKEN_COST * self._tokens + _TERM_COST * terms + _DOCUMENT_COST * len(self)

    def scratch(self) -> int:
        """The further memory that `invert` takes for a while."""
        return _SORTED_TOKEN_COST * self._tokens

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
        terms, keys = self._keys(lengths, doc_starts)
        self._texts.clear()
        keys.sort()
        dfs, rows, tfs, positions = _postings(
            keys, len(terms), doc_starts, format_.supports("positions")
        )
        del keys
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
        return np.fromiter(map(len, self._texts), np.int64, len(self)) // _NUMBER.itemsize

    def _words(self, first: int, stop: int) -> Ints:
        return np.frombuffer(b"".join(self._texts[first:stop]), _NUMBER)

    def _terms_of(self, word: str | bytes) -> tuple[bytes, ...]:
        if isinstance(word, bytes):
            return (word,)
        analyzer = self.field.analyzer
        if parts := analyzer.parts(word):
            return analyzer.term(word).encode(), *(part.encode() for part in parts)
        return (analyzer.term(word).encode(),)

    def _keys(self, lengths: Ints, doc_starts: Ints) -> tuple[list[bytes], Ints]:
        """The terms in order, and for each token its term's number and its place in one integer."""
        batches = slabs(starts_of(lengths), _SLAB)
        uses = np.zeros(len(self.vocabulary.numbers), np.int64)
        for batch in batches:
            np.add.at(uses, self._words(*batch), 1)
        terms, numbers, counts = self._analyse(uses > 0)
        starts, one_each = starts_of(counts), counts.max(initial=0) <= 1
        numbers = numbers.astype(np.int64) << _PLACE_BITS
        keys, filled = np.empty(int(uses @ counts), np.int64), 0
        for first, stop in batches:
            words = self._words(first, stop)
            places, wanted = spread(doc_starts[first:stop], lengths[first:stop]), starts[words]
            if not one_each:
                places, wanted = places.repeat(counts[words]), spread(wanted, counts[words])
            np.add(numbers[wanted], places, out=keys[filled : filled + len(places)])
            filled += len(places)
        return terms, keys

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
    keys: Ints, term_count: int, doc_starts: Ints, positional: bool
) -> tuple[Ints, Ints, Ints, Ints]:
    """From sorted keys: dfs, each posting's row in the buffer, tfs and positions."""
    grains = np.diff(doc_starts)
    row_at = narrowed(np.arange(len(grains))).repeat(grains >> _GRAIN)
    position_type = np.min_scalar_type(int(grains.max(initial=0)))
    positions = np.empty(len(keys) if positional else 0, position_type)
    term_starts = keys.searchsorted(np.arange(term_count + 1) << _PLACE_BITS)
    dfs = np.empty(term_count, np.int64)
    rows, tfs = [row_at[:0]], [narrowed(NO_INTS)]
    for first, stop in slabs(term_starts, _SLAB):
        tokens = slice(term_starts[first], term_starts[stop])
        bounds = term_starts[first : stop + 1] - tokens.start
        places = keys[tokens] & (1 << _PLACE_BITS) - 1
        token_rows = row_at[places >> _GRAIN]
        if positional:
            positions[tokens] = places - doc_starts[token_rows]
        is_head = run_heads(token_rows)
        is_head[bounds[:-1]] = True
        heads = is_head.nonzero()[0]
        dfs[first:stop] = np.diff(heads.searchsorted(bounds))
        rows.append(token_rows[heads])
        tfs.append(narrowed(np.diff(heads, append=len(places))))
    return dfs, np.concatenate(rows), np.concatenate(tfs), positions
