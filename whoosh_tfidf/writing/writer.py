"""The writer: Whoosh's interface, lock and commit around batches of documents."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from types import TracebackType
from typing import Any

from whoosh.codec.base import Segment as SegmentInfo
from whoosh.fields import FieldType, Schema
from whoosh.index import FileIndex
from whoosh.reading import IndexReader
from whoosh.writing import MERGE_SMALL, NO_MERGE, OPTIMIZE, IndexingError, IndexWriter

from whoosh_tfidf.errors import InputError, UnknownFieldError
from whoosh_tfidf.segments.encoding.commit import Transaction
from whoosh_tfidf.segments.segment import Segment
from whoosh_tfidf.writing.importing import segments_of
from whoosh_tfidf.writing.pending_segment import Document, PendingSegment
from whoosh_tfidf.writing.segment_list import SegmentList

_MAX_MEMORY = 4 << 30  # For one segment. Whoosh's offsets into a column have 32 bits.
_RESERVE = 1 / 8  # The share of memory left for the work in hand.
_CHECKS = 4096  # Memory is estimated each time that the input has grown by this share of it.

MergeType = Callable[[IndexWriter, list[SegmentInfo]], list[SegmentInfo]]


def bulk_writer(ix: FileIndex, memory_mb: float = 512, timeout: float = 30) -> "BulkWriter":
    """A fast writer for any Whoosh index. As a context manager, it commits or cancels.

    It takes at most about `memory_mb`, and waits `timeout` seconds for another writer to finish.
    """
    return BulkWriter(ix, memory_mb, timeout)


class BulkWriter(IndexWriter):
    """Holds the index's lock until `commit` or `cancel`. One thread at a time may use it.

    Calls take effect in order: unlike with Whoosh's writer, an update or a deletion also applies
    to the documents that this writer added before it.
    """

    def __init__(self, ix: FileIndex, memory_mb: float = 512, timeout: float = 30) -> None:
        if not memory_mb > 0:
            raise InputError(f"memory_mb must be above 0, not {memory_mb!r}.")
        if not timeout >= 0:
            raise InputError(f"timeout must be 0 or more seconds, not {timeout!r}.")
        self.ix = ix
        self.is_closed = False
        self._memory = min(memory_mb * 2**20 * (1 - _RESERVE), _MAX_MEMORY)
        self._failure: BaseException | None = None
        self._open_groups = 0
        self._unchecked = 0  # Bytes of input since memory was last estimated.
        self._transaction = Transaction(ix, timeout)
        self._segments = SegmentList(self._transaction, self._memory)
        self.storage, self.last_commit = self._transaction.storage, self._transaction.last
        self.generation = self.last_commit.generation + 1
        # What `commit` does unless it is told otherwise.
        self.merge, self.optimize = True, False
        self.mergetype: MergeType | None = None
        self.manifest: bytes | None = None  # Kept with the commit, in place of the last one's.
        self._start_batch()

    @property
    def schema(self) -> Schema:
        return self._segments.schema

    def add_document(self, /, **fields: Any) -> None:
        """If the document is refused, the writer is as it was before the call."""
        self._check_open()
        self._add(self._batch.prepare(fields), {})

    def update_document(self, /, **fields: Any) -> None:
        """Add a document in place of all that share the value of a unique field with it."""
        self._check_open()
        document = self._batch.prepare(fields)
        self._add(document, self._batch.keys_of(fields, document))

    def delete_by_term(self, fieldname: str, text: Any, searcher: object = None) -> int:
        """Delete the documents that have a term, and count them."""
        self._check_open()
        if fieldname not in self.schema:
            raise UnknownFieldError(fieldname, self.schema.names())
        field = self.schema[fieldname]
        if not field.indexed:
            raise InputError(f"The field {fieldname!r} is not indexed, so it has no terms.")
        term = field.to_bytes(text)
        with self._all_or_cancel():
            self._apply_updates()
            fresh = set(self._batch.docnums_with(fieldname, term)) - self._deleted
            self._deleted |= fresh
            return len(fresh) + self._segments.delete(fieldname, [term])

    def delete_document(self, docnum: int, delete: bool = True) -> None:
        """Delete by a number from `reader`, or from a reader of the last commit."""
        self._check_open()
        if not delete:
            raise InputError("A deletion cannot be taken back. Add the document again.")
        info, number = self._segments.locate(docnum)
        info.delete_document(number)

    def is_deleted(self, docnum: int) -> bool:
        info, number = self._segments.locate(docnum)
        return bool(info.is_deleted(number))

    def add_reader(self, reader: IndexReader) -> None:
        """Add the live documents of any Whoosh reader, without analysing them again."""
        with self._flushed():
            for segment in segments_of(reader, self.schema):
                self._segments.append_copy(segment, split=False)

    def replace_all(self, schema: Schema, segments: Sequence[Segment]) -> None:
        """Drop the fields and documents, and take those of another index."""
        with self._flushed():
            self._segments.schema, self._segments.infos = schema, []
            self._start_batch()
            for segment in segments:
                self._segments.append_copy(segment, split=True)

    def purge(self) -> None:
        """Leave no trace of deleted documents. It may cut a `group` in two."""
        with self._flushed():
            self._segments.purge()

    def reader(self, **_: Any) -> IndexReader:
        """The index with this writer's changes so far. It writes the waiting documents."""
        with self._flushed():
            return self._segments.reader(self.generation)

    def add_field(self, fieldname: str, fieldtype: FieldType, **options: Any) -> None:
        self._check_open()
        self.schema.add(fieldname, fieldtype, **options)

    def remove_field(self, fieldname: str) -> None:
        self._check_open()
        with self._all_or_cancel():
            self._flush()
        self.schema.remove(fieldname)

    def start_group(self) -> None:
        """Until `end_group`, documents go into the same segment, as nested queries need."""
        self._open_groups += 1

    def end_group(self) -> None:
        self._open_groups -= 1

    def commit(
        self,
        merge: bool | None = None,
        optimize: bool | None = None,
        mergetype: MergeType | None = None,
    ) -> None:
        """Make all changes visible and durable at once.

        `optimize` leaves as few segments and deleted documents as the memory setting allows.
        """
        if callable(merge):  # Whoosh's writer takes the mergetype first.
            merge, mergetype = None, merge
        merge = self.merge if merge is None else merge
        optimize = self.optimize if optimize is None else optimize
        mergetype = mergetype or self.mergetype
        if mergetype is None:
            mergetype = OPTIMIZE if optimize else MERGE_SMALL if merge else NO_MERGE
        with self._flushed():
            if mergetype in (MERGE_SMALL, OPTIMIZE):
                self._segments.merge(optimize=mergetype is OPTIMIZE)
            else:
                self._segments.keep_older(partial(mergetype, self))
            self._transaction.commit(self.schema, self._segments.infos, self.manifest)
        self._close()

    def cancel(self) -> None:
        """Drop all changes. It does nothing once the writer is closed."""
        if not self.is_closed:
            self._close()

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if kind is not None:
            self.cancel()
        elif not self.is_closed or self._failure:  # A swallowed failure must not pass as success.
            self.commit()

    def _add(self, document: Document, keys: Mapping[str, bytes]) -> None:
        try:
            for name, term in keys.items():
                self._updates[name][term] = self._batch.doc_count
            self._batch.add(document)
            self._unchecked += document.size
            if self._unchecked * _CHECKS >= self._memory and not self._open_groups:
                self._unchecked = 0
                if self._batch.peak_size() >= self._memory:
                    self._flush()
        except BaseException as error:
            self._fail(error)
            raise

    def _start_batch(self) -> None:
        self._batch = PendingSegment(self.schema)
        self._deleted: set[int] = set()
        # For each unique field and key, the latest document in the batch that replaces others.
        self._updates: dict[str, dict[bytes, int]] = defaultdict(dict)

    def _apply_updates(self) -> None:
        """Updates wait for this, because many keys are found faster together."""
        while self._updates:
            name, latest = self._updates.popitem()
            self._segments.delete(name, latest)
            self._deleted.update(self._batch.superseded(name, latest))

    def _flush(self) -> None:
        self._apply_updates()
        if self._batch.doc_count > len(self._deleted):
            self._segments.release()
            info = self._segments.append(self._batch.content())
            for docnum in self._deleted:
                info.delete_document(docnum)
        self._start_batch()

    @contextmanager
    def _flushed(self) -> Iterator[None]:
        self._check_open()
        with self._all_or_cancel():
            self._flush()
            yield

    @contextmanager
    def _all_or_cancel(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self._fail(error)
            raise

    def _fail(self, error: BaseException) -> None:
        """A change that stopped halfway must never be committed."""
        self._failure = error
        self.cancel()

    def _check_open(self) -> None:
        if self._failure:
            message = "This writer failed, and its changes were dropped. Open a new one."
            raise IndexingError(message) from self._failure
        if self.is_closed:
            raise IndexingError("This writer is closed. Open a new one.")

    def _close(self) -> None:
        self.is_closed = True
        try:
            self._start_batch()
            self._segments.release()
        finally:
            self._transaction.close()
