"""Whoosh's write lock, and its atomic commit made durable."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from whoosh.codec.base import Segment as SegmentInfo
from whoosh.fields import Schema
from whoosh.filedb.filestore import RamStorage, ReadOnlyError, Storage
from whoosh.index import TOC, FileIndex, LockError, clean_files
from whoosh.util.filelock import try_for

from whoosh_tfidf.segments.encoding.compound import durable_file
from whoosh_tfidf.segments.mapped import folder_of

_LOCK_POLL = 0.01  # Seconds.


def take_lock(ix: FileIndex, timeout: float) -> Any:
    place = folder_of(ix.storage) or "memory"
    if ix.storage.readonly:
        raise ReadOnlyError(f"The index in {place} was opened read-only. Open it for writing.")
    lock = ix.lock("WRITELOCK")
    if not try_for(lambda: lock.acquire(False), timeout, _LOCK_POLL):
        raise LockError(
            f"Another writer holds the lock {ix.indexname}_WRITELOCK of the index in {place}, "
            f"and did not let go in {timeout:g} s. Let it commit or cancel, or wait longer "
            "with `timeout`."
        )
    return lock


def read_commit(ix: FileIndex) -> TOC:
    """With the commit's own schema. One that `ix` holds may lack what other writers added."""
    return TOC.read(ix.storage, ix.indexname)


def write_commit(
    ix: FileIndex, schema: Schema, segments: Sequence[SegmentInfo], generation: int
) -> None:
    """Whoosh renames its table of contents into place, but forces nothing to disk first."""
    memory = RamStorage()
    TOC(schema, list(segments), generation).write(memory, ix.indexname)
    ((name, data),) = memory.files.items()
    with durable_file(ix.storage, f"{name}.tmp") as file:
        file.write(data)
    _sync_names(ix.storage)
    ix.storage.rename_file(f"{name}.tmp", name, safe=True)
    if ix._schema is not None:  # From `create_in`. Its readers would go on using the old one.
        ix._schema = schema
    _sync_names(ix.storage)


def remove_leftovers(ix: FileIndex) -> None:
    """Remove the files that the latest commit does not need. The caller holds the lock.

    A file that a reader has mapped cannot be removed on Windows, and goes at a later call.
    """
    toc = ix._read_toc()
    clean_files(ix.storage, ix.indexname, toc.generation, toc.segments)
    index = re.escape(ix.indexname)
    draft = re.compile(rf"_{index}_\d+\.toc\..+|{index}_[0-9a-z]+\.\w+\.tfidf\.\w+\.tmp")
    for name in filter(draft.fullmatch, ix.storage.list()):
        with suppress(OSError):
            ix.storage.delete_file(name)


def _sync_names(storage: Storage) -> None:
    if (folder := folder_of(storage)) is None:
        return
    with suppress(OSError):  # Windows cannot open a folder, and some file systems cannot sync one.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
