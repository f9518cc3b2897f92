"""Text as word numbers, shared by the fields that split text the same way."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count, islice
from operator import itemgetter
from struct import Struct
from typing import Any

import numpy as np

from whoosh_tfidf.analysis import Analyzer
from whoosh_tfidf.errors import InputError

NUMBER = np.dtype(np.uint32)

_WORD_COST = 130  # Bytes, besides its characters.
_SAMPLED = 509  # One word in so many is looked at, to foresee what inverting will take.


class WordNumbers:
    """Words, numbered as they first appear.

    A bytes key is a finished term: Whoosh does not analyse the items of a list.
    """

    def __init__(self, analyzer: Analyzer) -> None:
        self.analyzer = analyzer
        self.numbers: dict[str | bytes, int] = defaultdict(count().__next__)
        self.recent: dict[str, bytes] = {}  # The texts of the document being added.
        self._tokens = self._characters = self._measured = 0
        self._sample = Counter[str | bytes]()
        self._sample_size = self._sample_parts = self._sample_top = 0

    def encode(self, value: Any) -> bytes:
        """The number of the word at each position."""
        if isinstance(value, str):
            if (data := self.recent.get(value)) is None:
                data = self.recent[value] = self._numbered(self.analyzer.words(value))
            return data
        if isinstance(value, list | tuple):
            return self._numbered([str.encode(item) for item in value])
        raise InputError(f"Expected a str or a list of them, not {type(value).__name__}.")

    def size(self) -> int:
        fresh = len(self.numbers) - self._measured
        self._characters += sum(map(len, islice(reversed(self.numbers), fresh)))
        self._measured += fresh
        return NUMBER.itemsize * self._tokens + _WORD_COST * self._measured + 4 * self._characters

    def words_in(self, tokens: int) -> int:
        """About how many distinct words a part of the text has, by Heaps' law."""
        return int(len(self.numbers) * min(tokens / max(self._tokens, 1), 1) ** 0.5)

    def terms_per_word(self) -> float:
        return 1 + self._sample_parts / max(self._sample_size, 1)

    def top_share(self) -> float:
        """The share of the text that its most frequent word takes."""
        return self._sample_top / max(self._sample_size, 1)

    def _numbered(self, words: Sequence[str | bytes]) -> bytes:
        for word in words[-self._tokens % _SAMPLED :: _SAMPLED]:
            self._sample[word] += 1
            self._sample_size += 1
            self._sample_top = max(self._sample_top, self._sample[word])
            self._sample_parts += isinstance(word, str) and len(self.analyzer.parts(word))
        self._tokens += len(words)
        pack = Struct(f"{len(words)}{NUMBER.char}").pack
        if len(words) < 2:  # Then itemgetter does not give a tuple.
            return pack(*map(self.numbers.__getitem__, words))
        return pack(*itemgetter(*words)(self.numbers))
