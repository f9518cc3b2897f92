"""The latest commit of an index, opened once and lent to any number of searchers."""

import os
from typing import Any

from whoosh.columns import Column, MultiColumnReader
from whoosh.fields import Schema
from whoosh.index import TOC, FileIndex
from whoosh.reading import EmptyReader, IndexReader, MultiReader, SegmentReader

from whoosh_tfidf.segments.cache import stamp
from whoosh_tfidf.segments.segment import Segment, folder_of

_ATTEMPTS = 50  # A writer may remove a commit's files between our listing and our opening them.


class Commit:
    def __init__(self, ix: FileIndex) -> None:
        self.generation = _latest_generation(ix)
        self._mark = _mark(ix, self.generation)
        number = self.generation if self.generation >= 0 else None
        toc = TOC.read(ix.storage, ix.indexname, number, ix._schema)
        names = ix.storage.list()
        self.schema: Schema = toc.schema
        self.segments = [
            Segment.open(ix.storage, toc.schema, info, toc.generation, names)
            for info in toc.segments
        ]

    def is_current(self, ix: FileIndex) -> bool:
        return (
            _latest_generation(ix) == self.generation
            and _mark(ix, self.generation) == self._mark
            and all(segment.cache.is_intact() for segment in self.segments)
        )

    def reader(self, ix: FileIndex) -> IndexReader:
        """A reader that its searcher may close without touching the others."""
        schema = self.schema if ix._schema is None else ix._schema
        readers = [_LentReader(segment.reader, schema) for segment in self.segments]
        if not readers:
            return _EmptyReader(schema, self.generation)
        return readers[0] if len(readers) == 1 else _MultiReader(readers, self.generation)


def latest_commit(ix: FileIndex) -> Commit:
    for _ in range(_ATTEMPTS - 1):
        generation = _latest_generation(ix)
        try:
            return Commit(ix)
        except (OSError, NameError, KeyError):  # RamStorage raises NameError for a missing file.
            if _latest_generation(ix) == generation:
                raise
    return Commit(ix)


def layout_of(schema: Schema) -> tuple[object, ...]:
    """All that arrays and statistics take from a schema."""
    fields = [*schema.items(), *((name, pair[1]) for name, pair in schema._dyn_fields.items())]
    return tuple(
        (name, type(field), type(field.format), field.stored, type(field.column_type))
        for name, field in fields
    )


def _latest_generation(ix: FileIndex) -> int:
    # Quicker than Whoosh's regular expression over every file name.
    prefix = f"_{ix.indexname}_"
    numbers = (
        name[len(prefix) : -4]
        for name in ix.storage.list()
        if name.startswith(prefix) and name.endswith(".toc")
    )
    return max((int(number) for number in numbers if number.isdigit()), default=-1)


def _mark(ix: FileIndex, generation: int) -> tuple[Any, ...]:
    """Tells commits with the same number apart: an index can be made again in the same place."""
    name = TOC._filename(ix.indexname, generation)
    layout = None if ix._schema is None else layout_of(ix._schema)
    if (folder := folder_of(ix.storage)) is not None:
        return layout, stamp(f"{folder}{os.sep}{name}")
    # Holding the content keeps its id from being used again.
    content = getattr(ix.storage, "files", {}).get(name)
    return layout, id(content), content


class _LentReader(SegmentReader):
    def __init__(self, shared: SegmentReader, schema: Schema) -> None:
        self.__dict__.update(shared.__dict__, schema=schema)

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
