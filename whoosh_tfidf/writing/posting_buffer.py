"""The general path: postings as a field's own `index` method gives them."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import count, islice
from typing import Any

import numpy as np
from whoosh import formats
from whoosh.analysis import IDTokenizer
from whoosh.fields import DATETIME, ID, NUMERIC, FieldType, SpellField

from whoosh_tfidf.arrays import NO_INTS, Ints, narrowed
from whoosh_tfidf.segments.decoding import decode_values, is_counted
from whoosh_tfidf.segments.encoding.content import FieldContent
from whoosh_tfidf.segments.field_arrays import FieldArrays
from whoosh_tfidf.writing.numbering import numbered

Item = tuple[bytes, int, float, bytes]  # Term, frequency, weight and encoded value.

ONCE = (1).to_bytes(4)  # The value of a posting in a spelling field: a frequency of 1.
_SLAB = 1 << 14  # Values decoded at a time.
# Bytes, fitted to measured peaks.
_TERM_COST, _POSTING_COST, _VALUE_COST, _SORTED_POSTING_COST, _POSITION_COST = 360, 24, 48, 40, 44


class PostingBuffer:
    """One field of the documents that are not yet written."""

    def __init__(self, field: FieldType) -> None:
        self.field = field
        self._is_id = type(field) is ID and type(field.analyzer) is IDTokenizer
        self._has_values = field.format is not None and field.format.fixed_value_size() != 0
        self._numbers: dict[bytes, int] = defaultdict(count().__next__)
        self._terms, self._docnums, self._weights = array("I"), array("I"), array("f")
        self._values: list[bytes] = []
        self._lengths: dict[int, int] = {}
        self._tokens = self._term_bytes = self._measured = 0
        self._by_term: dict[int, list[int]] = defaultdict(list)
        self._searchable = 0  # The postings that `_by_term` covers.

    def prepare(self, value: Any) -> list[Item]:
        field = self.field
        if self._is_id and isinstance(value, str):
            return [(value.encode(), 1, field.format.field_boost, b"")]
        if type(field) in (NUMERIC, DATETIME) and not isinstance(value, list | tuple | bytes):
            # Whoosh converts the value anew for each precision.
            number = int.from_bytes(field.to_bytes(value)[1:])
            shifts = range(0, field.bits, field.shift_step or field.bits)
            return [(field.sortable_to_bytes(number, shift), 1, 1.0, b"") for shift in shifts]
        # A list of numbers repeats the coarse terms that they share.
        return list({item[0]: item for item in field.index(value)}.values())

    def add(self, docnum: int, items: Iterable[Item], boost: float) -> None:
        length = 0
        for term, frequency, weight, value in items:
            self._terms.append(self._numbers[term])
            self._docnums.append(docnum)
            self._weights.append(weight * boost)
            if self._has_values:
                self._values.append(value or b"")
            length += frequency
        self._tokens += length
        if length and self.field.scorable:
            self._lengths[docnum] = length

    def size(self) -> int:
        """The memory that stays taken until the segment is written."""
        fresh = len(self._numbers) - self._measured
        self._term_bytes += sum(map(len, islice(reversed(self._numbers), fresh)))
        self._measured += fresh
        values = _VALUE_COST * len(self._values) + 8 * self._tokens * self._has_values
        postings = _POSTING_COST * (len(self._terms) + 4 * len(self._lengths))
        searched = self.field.unique and self.repeats_a_term()
        searchable = 40 * self._searchable + 200 * (
            self._measured if searched else len(self._by_term)
        )
        return _TERM_COST * self._measured + 4 * self._term_bytes + postings + values + searchable

    def scratch(self) -> int:
        """The further memory that `invert` takes for a while."""
        positions = self._tokens if self._has_values else 0
        return _SORTED_POSTING_COST * len(self._terms) + _POSITION_COST * positions

    def repeats_a_term(self) -> bool:
        return len(self._terms) > len(self._numbers)

    def docnums_with(self, term: bytes) -> list[int]:
        start, self._searchable = self._searchable, len(self._terms)
        for number, docnum in zip(self._terms[start:], self._docnums[start:], strict=True):
            self._by_term[number].append(docnum)
        return self._by_term.get(self._numbers.get(term, -1), [])

    def invert(self, doc_count: int) -> FieldContent:
        terms, numbers = numbered(list(self._numbers))
        numbers = numbers[np.asarray(self._terms)]
        order = numbers.argsort(kind="stable")
        dfs = np.bincount(numbers, minlength=len(terms))
        docnums, weights = np.asarray(self._docnums)[order], np.asarray(self._weights)[order]
        values = np.array(self._values, object)[order].tolist() if self._has_values else None
        del numbers, order
        # As in `decode_field`, a spelling field only lists words.
        format_ = None if isinstance(self.field, SpellField) else self.field.format
        tfs, positions = _counts(format_, values or [])
        arrays = FieldArrays.build(doc_count, terms, dfs, docnums, tfs, weights, positions)
        lengths = np.zeros(doc_count, np.int64)
        lengths[list(self._lengths)] = list(self._lengths.values())
        return FieldContent(arrays, lengths, weights, values)


def _counts(format_: formats.Format | None, values: list[bytes]) -> tuple[Ints | None, Ints]:
    if not is_counted(format_):
        return None, NO_INTS
    tfs, positions = [], []
    for start in range(0, len(values) + 1, _SLAB):
        some_tfs, some_positions = decode_values(format_, values[start : start + _SLAB])
        tfs.append(narrowed(np.array(some_tfs, np.int64)))
        positions.append(narrowed(np.array(some_positions, np.int64)))
    return np.concatenate(tfs), np.concatenate(positions)
