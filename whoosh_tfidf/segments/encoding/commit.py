"""The next commit of an index: atomic as Whoosh's is, and durable too."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress

from whoosh.codec.base import Segment as SegmentInfo
from whoosh.fields import Schema
from whoosh.filedb.filestore import Storage
from whoosh.index import FileIndex, clean_files

from whoosh_tfidf.errors import InputError
from whoosh_tfidf.segments.cache import SHARED_CACHES
from whoosh_tfidf.segments.checksums import sealed
from whoosh_tfidf.segments.contents import Contents, draft_name, latest_contents, manifest_name
from whoosh_tfidf.segments.encoding.compound import durable_file
from whoosh_tfidf.segments.locking import ReplacedError, WriteLock
from whoosh_tfidf.segments.mapped import folder_of
from whoosh_tfidf.segments.watching import Watch


class Transaction:
    """Holds the write lock until `close`.

    `last` has the commit's own schema. One that `ix` holds may lack what other writers added.
    """

    def __init__(self, ix: FileIndex, timeout: float) -> None:
        self._ix = ix
        self.lock = WriteLock(ix, timeout)
        self.storage = self.lock.storage
        try:
            self.last = self._remove_leftovers()
            self._tables = Watch(self.storage, ix.indexname).tables
        except BaseException:
            self.lock.release()
            raise

    def commit(
        self, schema: Schema, segments: Sequence[SegmentInfo], manifest: bytes | None
    ) -> None:
        """With no `manifest`, the last commit's stays."""
        indexname, generation = self.last.indexname, self.last.generation + 1
        pointer = self.last.manifest if manifest is None else manifest_name(indexname, generation)
        new = Contents(indexname, generation, schema, list(segments), self.last.lineage, pointer)
        # The draft comes first: as long as it is there, its manifest counts as uncommitted.
        draft = draft_name(indexname, generation)
        write_durably(self.storage, draft, new.encode())
        if manifest is not None:
            write_durably(self.storage, manifest_name(indexname, generation), sealed(manifest))
        self.lock.check()
        if Watch(self.storage, indexname).tables != self._tables:
            raise ReplacedError(self.lock.place)
        self.storage.rename_file(draft, new.name, safe=True)
        if self._ix._schema is not None:  # From `create_in`. Its readers would keep the old one.
            self._ix._schema = schema
        sync_names(self.storage)

    def close(self) -> None:
        try:
            with suppress(OSError, InputError):  # The next writer tries again, or says why not.
                self._remove_leftovers()
        finally:
            self.lock.release()

    def _remove_leftovers(self) -> Contents:
        """Remove the files that the latest commit does not need, and give that commit.

        A file that a reader has mapped cannot be removed on Windows, and goes at a later call.
        """
        self.lock.check()
        latest = latest_contents(Watch(self.storage, self._ix.indexname))
        clean_files(self.storage, latest.indexname, latest.generation, latest.segments)
        index, names = re.escape(latest.indexname), set(self.storage.list()) - {latest.manifest}
        manifests = rf"_{index}_\d+\.manifest"
        drafts = rf"_{index}_\d+\.toc\..+|{index}_[0-9a-z]+\.\w+\.tfidf\.\w+\.tmp"
        for pattern in (manifests, drafts):
            for name in filter(re.compile(pattern).fullmatch, names):
                with suppress(OSError):
                    self.storage.delete_file(name)
        SHARED_CACHES.keep_only(self.storage, {info.segment_id() for info in latest.segments})
        return latest


def write_durably(storage: Storage, name: str, data: bytes) -> None:
    with durable_file(storage, name) as file:
        file.write(data)
    sync_names(storage)


def sync_names(storage: Storage) -> None:
    if (folder := folder_of(storage)) is None:
        return
    with suppress(OSError):  # Windows cannot open a folder, and some file systems cannot sync one.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
