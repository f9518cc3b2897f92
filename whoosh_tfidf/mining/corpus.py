"""The indexed text and labels that mining draws on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from whoosh_tfidf.analysis.analyzers import Analyzer
from whoosh_tfidf.errors import InputError, LimitError
from whoosh_tfidf.index.field import FieldStatistics
from whoosh_tfidf.index.labels import Labels
from whoosh_tfidf.index.postings import idf
from whoosh_tfidf.weighting import FLOOR

MAX_CHARACTERS = 5_000_000

V = TypeVar("V")


@dataclass(frozen=True)
class Corpus:
    field: FieldStatistics
    category_field: str

    @property
    def analyzer(self) -> Analyzer:
        return self.field.index.schema[self.field.name].analyzer

    @property
    def labels(self) -> Labels:
        return self.field.index.labels(self.category_field)

    def derived(self, make: Callable[["Corpus"], V]) -> V:
        """`make(self)`, worked out once a generation."""
        key = make, self.field.name, self.category_field
        return self.field.index.memo.of(key, lambda: make(self))

    def df(self, term: str) -> int:
        return len(self.field.postings(term.encode()).docnums)

    def idf(self, term: str) -> float:
        """At least the floor. A term that the index lacks counts as being in one document."""
        df = max(self.df(term), 1)
        return max(FLOOR, float(idf(max(self.field.index.doc_count, 1), df)))

    def check_labelled(self) -> None:
        if not self.labels.names:
            raise InputError(
                "No document has a category, so there are no labels to learn from."
                f" Add documents with a {self.category_field!r} field first."
            )


def check_text(text: object) -> str:
    if not isinstance(text, str):
        raise TypeError(f"A text must be a string, not {type(text).__name__}.")
    if len(text) > MAX_CHARACTERS:
        raise LimitError(
            f"This text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}."
            " Pass a part of it."
        )
    return text
