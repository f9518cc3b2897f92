"""What rewriting a query needs to know of a collection."""

from collections.abc import Sequence
from typing import Protocol

from whoosh_tfidf.analysis import Analyzer
from whoosh_tfidf.query.fields import TEXT, Fields
from whoosh_tfidf.query.synonyms import Synonyms


class Lexicon(Protocol):
    """The words of one commit. They count live documents only."""

    analyzer: Analyzer
    fields: Fields
    synonyms: Synonyms

    @property
    def doc_count(self) -> int: ...

    @property
    def word_count(self) -> int: ...

    def occurrences(self, term: bytes, field: str = TEXT) -> int: ...

    def document_counts(self, terms: Sequence[bytes]) -> dict[bytes, int]:
        """For those of the terms that any document holds, in order."""

    def occurrences_starting(self, start: bytes) -> int:
        """Of all terms that begin so."""

    def stems_behind(self, start: str) -> set[str]:
        """Stems that a prefix stands for though they may not begin with it: comput for compute*."""

    def holds_option(self, option: str) -> bool:
        """Whether a document has this word as written, with its dash: -xzf."""

    def correction(self, word: str) -> str | None:
        """The commonest of the nearest words."""

    def completions(self, start: str, limit: int) -> list[str]: ...
