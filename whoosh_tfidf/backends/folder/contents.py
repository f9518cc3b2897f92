"""The documents of one commit, by number."""

import copy
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Self

from whoosh_tfidf.arrays import Ints
from whoosh_tfidf.backends.folder import documents
from whoosh_tfidf.backends.folder.offsets import word_counts
from whoosh_tfidf.backends.folder.schema import CATEGORY, FIELDS, ID, OFFSETS, TEXT, TITLE, URL
from whoosh_tfidf.backends.folder.settings import fields_of
from whoosh_tfidf.backends.page import Hit, Snippet
from whoosh_tfidf.backends.protocol import Id
from whoosh_tfidf.errors import UnknownDocumentError
from whoosh_tfidf.index.statistics import IndexStatistics
from whoosh_tfidf.query.fields import OWN_NAMES, indexed_text
from whoosh_tfidf.query.values import id_in, id_of, id_term
from whoosh_tfidf.segments.byte_columns import ByteColumn, StoredFields


class Contents:
    def __init__(self, statistics: IndexStatistics) -> None:
        self.statistics = statistics
        self.stored = StoredFields(statistics.segments)
        self.texts = ByteColumn(statistics.segments, TEXT)
        self.offsets = ByteColumn(statistics.segments, OFFSETS)
        self.fields = fields_of(statistics.schema)

    def narrowed(self, statistics: IndexStatistics) -> Self:
        """For a view of the same commit. It shares the open columns."""
        view = copy.copy(self)
        view.statistics, view._word_counts = statistics, self._word_counts
        return view

    def word_counts(self, docnums: Ints) -> Ints:
        """The words in each document's text. In the TEXT field, its title's positions follow."""
        return self._word_counts.take(docnums)

    @cached_property
    def _word_counts(self) -> Ints:
        return word_counts(self.texts.sizes(), self.offsets.sizes())

    def find(self, id: Id) -> int | None:
        term = id_term(id_of(id)).encode()
        docnums = self.statistics.field(ID).postings(term).docnums
        return int(docnums[-1]) if len(docnums) else None

    def docnum(self, id: Id) -> int:
        if (docnum := self.find(id)) is None:
            raise UnknownDocumentError(str(id))
        return docnum

    def ids(self) -> Iterator[str]:
        field = self.statistics.field(ID)
        for part, first in zip(field.parts, field.offsets, strict=False):
            docnums = part.docnums[part.posting_starts[1:] - 1]  # Only an id's last can be live.
            numbers = self.statistics.live[first:][docnums].nonzero()[0]
            for term in part.terms.take(numbers):
                yield id_in(term.decode())

    def document(self, docnum: int) -> dict[str, Any]:
        return documents.from_fields(self.stored[docnum], self.texts.text(docnum))

    def indexed_text(self, docnum: int) -> str:
        """What the TEXT field analysed."""
        stored = self.stored[docnum]
        further = self.fields.texts_of(stored.get(FIELDS, {})).values()
        return indexed_text(stored.get(TITLE, ""), self.texts.text(docnum), further)

    def hit(self, docnum: int, score: float, snippet: Snippet | None = None) -> Hit:
        stored = self.stored[docnum]
        category, further = stored.get(CATEGORY), stored.get(FIELDS)
        return Hit(
            stored[ID],
            score,
            stored.get(TITLE, ""),
            stored.get(URL),
            [category] if isinstance(category, str) else category or [],
            {k: v for k, v in further.items() if k not in OWN_NAMES} if further else {},
            Snippet.of("", []) if snippet is None else snippet,
        )
