"""The documents that will make the next segment."""

import sys
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from whoosh.columns import VarBytesColumn
from whoosh.fields import ID, IDLIST, KEYWORD, FieldType, Schema

from whoosh_tfidf.errors import InputError, LimitError, UnknownFieldError
from whoosh_tfidf.segments.encoding.content import FieldContent, SegmentContent
from whoosh_tfidf.segments.encoding.per_document import (
    compress_stored,
    encode_column,
    encode_vector,
    pickle_stored,
)
from whoosh_tfidf.segments.labels import label_arrays, labels_in
from whoosh_tfidf.writing.posting_buffer import ONCE, PostingBuffer
from whoosh_tfidf.writing.word_buffer import WordBuffer, takes_words
from whoosh_tfidf.writing.word_numbers import WordNumbers

MAX_FIELD_CHARACTERS = 16_000_000
MAX_STORED_BYTES = 128 * 2**20

_MAX_BOOST = 1e20  # Weights are 32-bit floats.
_ENTRY_COST = 150  # Bytes for a stored document, a label, a column value or a vector.

Buffer = WordBuffer | PostingBuffer


def has_labels(kind: FieldType) -> bool:
    """Whether the field is likely to serve as a category, so that its labels are cached."""
    return isinstance(kind, ID | IDLIST | KEYWORD) and bool(kind.stored) and not kind.unique


@dataclass(slots=True)
class Document:
    """A document that has been analysed and checked, so that adding it cannot fail halfway."""

    postings: dict[str, tuple[Any, float]] = field(default_factory=dict)
    # Column values, vectors and labels, each with the list that it goes into.
    entries: list[tuple[list[tuple[int, Any]], Any]] = field(default_factory=list)
    stored: bytes = b""
    size: int = 0  # Roughly, the bytes of input.


class _Field:
    """What adding to a field involves, worked out once."""

    def __init__(self, name: str, kind: FieldType) -> None:
        self.kind = kind
        self.boost_key, self.stored_key = f"_{name}_boost", f"_stored_{name}"
        self.spelling = kind.spelling_fieldname(name) if kind.separate_spelling() else None
        self.labelled = has_labels(kind)
        self.values: list[tuple[int, Any]] = []
        self.vectors: list[tuple[int, Any]] = []
        self.labels: list[tuple[int, Any]] = []


class PendingSegment:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.doc_count = 0
        self._fields: dict[str, _Field] = {}
        self._buffers: dict[str, Buffer] = {}
        self._words: dict[int, WordNumbers] = {}  # By the id of their analyzer.
        self._stored: list[bytes] = []
        self._stored_size = self._entries_size = 0

    def prepare(self, values: Mapping[str, Any]) -> Document:
        """Whoosh's `add_document` arguments, analysed. The batch gains no document by it."""
        document, stored = Document(), {}
        boost = _boost(values["_boost"]) if "_boost" in values else 1.0
        for name, value in values.items():
            if name.startswith("_"):
                continue
            plan = self._fields.get(name) or self._open(name)
            if value is None:
                continue
            try:
                kept = values.get(plan.stored_key, value)
                if plan.kind.stored and kept is not None:
                    stored[name] = kept
                if plan.kind.indexed:
                    document.size += _checked_size(name, value)
                    own = _boost(values[plan.boost_key]) if plan.boost_key in values else boost
                    document.postings[name] = self._buffers[name].prepare(value), own
                self._prepare_extras(document, plan, value, kept)
            except Exception as error:
                error.add_note(f"In the field {name!r}. The document was not added.")
                raise
        document.stored = pickle_stored(stored)
        if len(document.stored) > MAX_STORED_BYTES:
            raise LimitError(
                f"The stored fields of a document take {len(document.stored):,} bytes, and the "
                f"limit is {MAX_STORED_BYTES:,}. Store less, or split the document."
            )
        document.size += len(document.stored) + _ENTRY_COST
        return document

    def add(self, document: Document) -> None:
        docnum = self.doc_count
        for name, (prepared, boost) in document.postings.items():
            self._buffers[name].add(docnum, prepared, boost)
        for entries, value in document.entries:
            entries.append((docnum, value))
            size = _ENTRY_COST + sys.getsizeof(value)
            self._entries_size += size
            document.size += size
        self._stored.append(stored := compress_stored(document.stored))
        self._stored_size += len(stored) + _ENTRY_COST // 3
        self.doc_count += 1

    def docnums_with(self, name: str, term: bytes) -> list[int]:
        buffer = self._buffers.get(name)
        return [] if buffer is None else buffer.docnums_with(term)

    def keys_of(self, values: Mapping[str, Any], document: Document) -> dict[str, bytes]:
        """The term that identifies the document in each of its unique fields."""
        keys = {}
        for name, (items, _) in document.postings.items():
            if (kind := self._fields[name].kind).unique:
                keys[name] = items[0][0] if len(items) == 1 else kind.to_bytes(values[name])
        return keys

    def superseded(self, name: str, latest: Mapping[bytes, int]) -> Iterator[int]:
        """The documents that have one of these keys and came before the latest to claim it."""
        buffer = self._buffers[name]
        if isinstance(buffer, PostingBuffer) and not buffer.repeats_a_term():
            return
        for term, newest in latest.items():
            for docnum in buffer.docnums_with(term):
                if docnum < newest:
                    yield docnum

    def peak_size(self) -> int:
        """An estimate of the most memory that the batch takes, up to the end of writing it."""
        buffers = self._buffers.values()
        held = sum(part.size() for part in (*buffers, *self._words.values()))
        scratch = max((buffer.scratch() for buffer in buffers), default=0)
        # Stored fields are written first, and about half of their memory can be used again.
        scratch = max(scratch, self._stored_size // 2) + self._stored_size // 2
        lengths = 3 * self.doc_count * len(buffers)  # Even for documents without the field.
        return self._entries_size + held + lengths + scratch

    def content(self) -> SegmentContent:
        """Reading it empties the batch."""
        # Whoosh fails to read a column that one segment lacks, so every segment gets them all.
        for name in self.schema.names():
            if name not in self._fields:
                self._open(name)
        fields, count = self._fields.items(), self.doc_count
        return SegmentContent(
            count,
            stored=self._drain_stored(),
            fields=self._drain_buffers(),
            columns={name: plan.values for name, plan in fields if plan.kind.column_type},
            vectors={name: plan.vectors for name, plan in fields if plan.vectors},
            labels=(
                (name, label_arrays(count, ((label, docnum) for docnum, label in plan.labels)))
                for name, plan in fields
                if plan.labelled
            ),
        )

    def _prepare_extras(self, document: Document, plan: _Field, value: Any, kept: Any) -> None:
        kind = plan.kind
        if plan.spelling:
            words = [(word.encode(), 1, 1.0, ONCE) for word in kind.spellable_words(value)]
            document.postings[plan.spelling] = words, 1.0
        if kind.vector and (vector := encode_vector(kind, value)):
            document.entries.append((plan.vectors, vector))
        if kind.column_type and kept is not None:
            raw = kind.to_column_value(kept)
            if type(raw) is not bytes or type(kind.column_type) is not VarBytesColumn:
                raw = deepcopy(raw)  # The caller may go on to change it.
                encode_column(kind.column_type, [(0, raw)], 1)  # Later, it would fail the segment.
            document.entries.append((plan.values, raw))
        if plan.labelled:
            document.entries += [(plan.labels, label) for label, _ in labels_in(kind, [kept])]

    def _open(self, name: str) -> _Field:
        if name not in self.schema:
            raise UnknownFieldError(name, self.schema.names())
        kind = self.schema[name]
        plan = self._fields[name] = _Field(name, kind)
        if plan.spelling and plan.spelling not in self._fields:
            self._open(plan.spelling)
        if kind.indexed and takes_words(kind):
            if id(kind.analyzer) not in self._words:
                self._words[id(kind.analyzer)] = WordNumbers(kind)
            self._buffers[name] = WordBuffer(kind, self._words[id(kind.analyzer)])
        elif kind.indexed:
            self._buffers[name] = PostingBuffer(kind)
        return plan

    def _drain_stored(self) -> Iterator[bytes]:
        yield from self._stored
        self._stored.clear()

    def _drain_buffers(self) -> Iterator[tuple[str, FieldContent]]:
        self._words.clear()
        for name in sorted(self._buffers):
            if self.schema[name].format is not None:
                yield name, self._buffers.pop(name).invert(self.doc_count)


def _boost(value: Any) -> float:
    boost = float(value)
    if not abs(boost) <= _MAX_BOOST:
        raise InputError(f"A boost must be a number of at most {_MAX_BOOST:g}, not {value!r}.")
    return boost


def _checked_size(name: str, value: Any) -> int:
    if isinstance(value, str):
        size = len(value)
    elif isinstance(value, list | tuple):
        size = sum(len(item) + 1 if isinstance(item, str) else 8 for item in value)
    else:
        return 8
    if size > MAX_FIELD_CHARACTERS:
        raise LimitError(
            f"The field {name!r} has {size:,} characters, and the limit is "
            f"{MAX_FIELD_CHARACTERS:,}. Split the document into parts."
        )
    return size
