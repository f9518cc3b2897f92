"""The latest commit of an index, opened once and lent to any number of searchers."""

import pickle
import zlib
from functools import partial
from typing import Any

from whoosh.columns import Column, MultiColumnReader
from whoosh.fields import Schema
from whoosh.index import FileIndex
from whoosh.reading import EmptyReader, IndexReader, MultiReader, SegmentReader

from whoosh_tfidf.segments.checksums import damaged
from whoosh_tfidf.segments.contents import latest_contents, read_latest
from whoosh_tfidf.segments.segment import Segment
from whoosh_tfidf.segments.spelling import settle_spelling
from whoosh_tfidf.segments.watching import Watch


class Commit:
    def __init__(self, ix: FileIndex, watch: Watch) -> None:
        self._watch = watch
        self._layout = None if ix._schema is None else layout_of(ix._schema)
        self.contents = latest_contents(watch, ix._schema)
        self.schema, self.generation = self.contents.schema, self.contents.generation
        names = ix.storage.list()
        self.segments = [
            Segment.open(ix.storage, self.schema, info, self.generation, names)
            for info in self.contents.segments
        ]
        if ix._schema is None:
            settle_spelling(self.schema, self.segments)

    def is_current(self, ix: FileIndex) -> bool:
        for segment in self.segments:
            if not segment.cache.is_intact():
                return False
        layout = None if ix._schema is None else layout_of(ix._schema)
        return layout == self._layout and self._watch.is_unchanged(ix.storage)

    def reader(self, ix: FileIndex) -> IndexReader:
        """A reader that its searcher may close without touching the others."""
        schema = self.schema if ix._schema is None else ix._schema
        readers = [_LentReader(segment.reader, schema) for segment in self.segments]
        if not readers:
            return _EmptyReader(schema, self.generation)
        return readers[0] if len(readers) == 1 else _MultiReader(readers, self.generation)


def latest_commit(ix: FileIndex) -> Commit:
    return read_latest(ix.storage, ix.indexname, partial(Commit, ix))


def layout_of(schema: Schema) -> tuple[object, ...]:
    """All that arrays and statistics take from a schema."""
    fields = [*schema.items(), *((name, pair[1]) for name, pair in schema._dyn_fields.items())]
    layouts = tuple(
        (
            name,
            type(field),
            type(field.format),
            field.stored,
            type(field.column_type),
            getattr(field.analyzer, "language", None),
        )
        for name, field in fields
    )
    return layouts, getattr(schema, "settings", None)  # A collection keeps its own there.


class _LentReader(SegmentReader):
    def __init__(self, shared: SegmentReader, schema: Schema) -> None:
        self.__dict__.update(shared.__dict__, schema=schema)

    def stored_fields(self, docnum: int) -> dict[str, Any]:
        try:
            return super().stored_fields(docnum)
        except (zlib.error, pickle.UnpicklingError) as error:
            raise damaged(self.storage().name, "a stored document cannot be read") from error

    def close(self) -> None:
        self.is_closed = True


class _MultiReader(MultiReader):
    def column_reader(
        self,
        fieldname: str,
        column: Column | None = None,
        reverse: bool = False,
        translate: bool = True,
    ) -> MultiColumnReader:
        # Whoosh skips a segment without the column, and then reads its documents from another.
        readers = [r.column_reader(fieldname, column, reverse, translate) for r in self.readers]
        return MultiColumnReader(readers, self.doc_offsets)


class _EmptyReader(EmptyReader):
    """Unlike Whoosh's, it knows its generation, so `up_to_date` works."""

    def __init__(self, schema: Schema, generation: int) -> None:
        super().__init__(schema)
        self._generation = generation

    def generation(self) -> int:
        return self._generation
