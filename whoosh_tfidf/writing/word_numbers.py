"""Text as the numbers of its terms, for the fields that have the same analyzer."""

from array import array
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from itertools import count, islice
from typing import Any

import numpy as np
from whoosh.analysis import StopFilter
from whoosh.fields import FieldType

from whoosh_tfidf.analysis import Analyzer
from whoosh_tfidf.analysis.queries import word_rules
from whoosh_tfidf.arrays import Ints
from whoosh_tfidf.errors import InputError
from whoosh_tfidf.kernels.word_table import WordTable
from whoosh_tfidf.writing.numbering import sorted_order

_TERM_COST = 130  # Bytes, besides its own.


def is_analysed_by_word(field: FieldType) -> bool:
    """Whether a word's terms depend on that word alone, and its position on simple rules."""
    return word_rules(field) is not None and len(_stop_filters(field)) <= 1


def _stop_filters(field: FieldType) -> list[StopFilter]:
    return [step for step in getattr(field.analyzer, "items", ()) if type(step) is StopFilter]


class WordNumbers:
    """Terms are numbered from 1 as they first appear. `kernels.word_table` describes a token."""

    def __init__(self, field: FieldType) -> None:
        self.numbers: dict[bytes, int] = defaultdict(count(1).__next__)
        self.leaves_gaps = any(not stop.renumber for stop in _stop_filters(field))
        self._table = WordTable(_numberer(field, self.numbers), closes_gaps=not self.leaves_gaps)
        self._analyzer, self._rules = field.analyzer, word_rules(field)
        self._term_bytes = self._measured = 0

    def tokens(self, value: Any) -> bytes:
        if isinstance(value, str):
            text = str.__str__(value)  # The plain value of a subclass.
            if isinstance(self._analyzer, Analyzer):
                return self._table.tokens_between(text, self._analyzer.edges(text))
            assert self._rules
            return self._table.tokens_of(self._rules.split(text))
        if isinstance(value, list | tuple):  # Whoosh takes each item as a finished term.
            return array("I", [2 * self.numbers[str.encode(item)] + 1 for item in value]).tobytes()
        raise InputError(f"Expected a str or a list of them, not {type(value).__name__}.")

    def size(self) -> int:
        fresh = len(self.numbers) - self._measured
        self._term_bytes += sum(map(len, islice(reversed(self.numbers), fresh)))
        self._measured += fresh
        return self._table.size() + _TERM_COST * self._measured + self._term_bytes

    @cached_property
    def in_order(self) -> tuple[list[bytes], Ints]:
        """The terms, sorted, and their numbers. No more text can be added after this."""
        terms = list(self.numbers)
        del self._table, self.numbers
        order = sorted_order(terms)
        return list(map(terms.__getitem__, order)), np.array(order, np.intp) + 1


def _numberer(field: FieldType, numbers: dict[bytes, int]) -> Callable[[str], list[int]]:
    rules = word_rules(field)
    assert rules
    term_of = rules.term
    parts_of = field.analyzer.parts if isinstance(field.analyzer, Analyzer) else lambda word: ()

    def number(word: str) -> list[int]:
        if (term := term_of(word)) is None:
            return []
        found = [numbers[term.encode()]]
        for part in parts_of(word):
            found.append(numbers[part.encode()])
        return found

    return number
