"""One commit of a collection: its documents by number, and its statistics."""

from functools import cached_property
from typing import Any

from whoosh_tfidf.analysis import Analyzer
from whoosh_tfidf.arrays import Ints
from whoosh_tfidf.backends.folder import documents
from whoosh_tfidf.backends.folder.offsets import word_counts
from whoosh_tfidf.backends.folder.schema import (
    CATEGORY,
    FIELDS,
    ID,
    OFFSETS,
    TEXT,
    TITLE,
    URL,
    WORDS,
)
from whoosh_tfidf.backends.folder.vocabulary import Vocabulary
from whoosh_tfidf.backends.page import Hit, Snippet
from whoosh_tfidf.errors import UnknownDocumentError
from whoosh_tfidf.searcher import RankingSearcher
from whoosh_tfidf.segments.byte_columns import ByteColumn, StoredFields


class Snapshot:
    """It never changes, and threads share it."""

    def __init__(self, searcher: RankingSearcher) -> None:
        self.searcher = searcher
        self.statistics = searcher.statistics
        self.analyzer: Analyzer = searcher.schema[TEXT].analyzer
        self._readers = [leaf for leaf, _ in searcher.reader().leaf_readers() if leaf.segment()]
        self.stored = StoredFields(self._readers)
        self.texts = ByteColumn(self._readers, TEXT)
        self.offsets = ByteColumn(self._readers, OFFSETS)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.statistics.field(WORDS), self.analyzer)

    @cached_property
    def word_counts(self) -> Ints:
        """The words in each document's text. In the TEXT field, its title's positions follow."""
        return word_counts(self.texts.sizes(), self.offsets.sizes())

    def find(self, id: str | int) -> int | None:
        term = documents.id_term(documents.id_of(id)).encode()
        docnums = self.statistics.field(ID).postings(term).docnums
        return int(docnums[-1]) if len(docnums) else None

    def docnum(self, id: str | int) -> int:
        if (docnum := self.find(id)) is None:
            raise UnknownDocumentError(str(id))
        return docnum

    def id(self, docnum: int) -> str:
        return self.stored[docnum][ID]

    def document(self, docnum: int) -> dict[str, Any]:
        return documents.from_fields(self.stored[docnum], str(self.texts[docnum], "utf-8"))

    def indexed_text(self, docnum: int) -> str:
        """What the TEXT field analysed."""
        title = self.stored[docnum].get(TITLE, "")
        return documents.indexed_text(title, str(self.texts[docnum], "utf-8"))

    def hit(self, docnum: int, score: float, snippet: Snippet | None = None) -> Hit:
        stored = self.stored[docnum]
        category, further = stored.get(CATEGORY), stored.get(FIELDS)
        return Hit(
            stored[ID],
            score,
            stored.get(TITLE, ""),
            stored.get(URL),
            [category] if isinstance(category, str) else category or [],
            {k: v for k, v in further.items() if k not in documents.OWN_NAMES} if further else {},
            Snippet.of("", []) if snippet is None else snippet,
        )

    def written_form(self, term: bytes) -> str:
        """The commonest word behind a term of the TEXT field, in lower case with its accents."""
        stem = term.decode()
        if (word := self.vocabulary.commonest_with_stem(stem)) is not None:
            return word
        # The stem is not the start of its words, or it is a part of a word.
        postings = self.statistics.field(TEXT).postings(term)
        if len(postings.docnums):
            text = self.indexed_text(int(postings.docnums[postings.length.argmin()]))
            for word in dict.fromkeys(self.analyzer.words(text)):
                if self.analyzer.term(word) == stem:
                    return word.lower()
        return stem
