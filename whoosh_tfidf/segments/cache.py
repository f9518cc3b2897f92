"""The arrays of one segment, kept in files beside it and shared within the process."""

import logging
import mmap
import os
import threading
import time
import weakref
import zlib
from collections.abc import Callable, Container
from contextlib import suppress
from pathlib import Path
from typing import Any

from whoosh.filedb.filestore import Storage

from whoosh_tfidf.segments import cache_format
from whoosh_tfidf.segments.field_arrays import FieldArrays
from whoosh_tfidf.segments.mapped import folder_of

log = logging.getLogger("whoosh_tfidf")

_WORTH_MAPPING = 1 << 20  # Bytes. A smaller file is read, and then need not be watched.
_BACKDATING = 5  # Seconds, so that even a coarse clock gives the next change another time.


class _MappedFile:
    """Writing to the file changes the memory. Replacing or removing it does not."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = os.dup(descriptor)
        weakref.finalize(self, os.close, self._descriptor)
        self._status = os.fstat(descriptor)
        self.view = memoryview(mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ))

    def is_intact(self) -> bool:
        now, then = os.fstat(self._descriptor), self._status
        return now.st_mtime_ns == then.st_mtime_ns and now.st_size == then.st_size


class SegmentCache:
    """Arrays by key. With no folder, or one that cannot be written, they stay in memory."""

    def __init__(self, folder: str | None, segment_id: str, fingerprint: str) -> None:
        self.folder = folder
        self.segment_id = segment_id
        self.fingerprint = fingerprint
        self.columns: dict[tuple[str, bool], Any] = {}  # They may hold objects, so have no file.
        self._loaded: dict[str, FieldArrays] = {}
        self._mapped: list[_MappedFile] = []
        self._building = threading.RLock()
        self._process = os.getpid()

    def get(self, key: str, build: Callable[[], FieldArrays], writable: bool) -> FieldArrays:
        if key not in self._loaded:
            if self._process != os.getpid():  # A fork copies a lock, but not its holder.
                self._building, self._process = threading.RLock(), os.getpid()
            with self._building:
                if key not in self._loaded:
                    self._loaded[key] = self.read(key) or self._keep(key, build(), writable)
        return self._loaded[key]

    def is_intact(self) -> bool:
        """False once a mapped file has changed: its memory can then no longer be trusted."""
        return not self._mapped or all(map(_MappedFile.is_intact, self._mapped))

    def path(self, key: str) -> Path | None:
        # Whoosh deletes files named after a segment together with it. Field names may hold any
        # character, so the name takes a digest; the header holds the whole key.
        name = f"{self.segment_id}.{zlib.crc32(key.encode()):08x}.tfidf"
        return None if self.folder is None else Path(self.folder, name)

    def read(self, key: str) -> FieldArrays | None:
        """What the file holds now, if it is whole and ours."""
        if (path := self.path(key)) is None:
            return None
        try:
            with path.open("rb") as file:
                large = os.fstat(file.fileno()).st_size >= _WORTH_MAPPING
                mapped = _MappedFile(file.fileno()) if large else None
                view = mapped.view if mapped else memoryview(file.read())
        except OSError:
            return None
        arrays = cache_format.load(view, f"{self.fingerprint} {key}")
        if arrays and mapped:
            self._mapped.append(mapped)
        return arrays

    def write(self, key: str, arrays: FieldArrays) -> None:
        if (path := self.path(key)) is None:
            self._loaded[key] = arrays
            return
        draft = path.with_name(f"{path.name}.{os.urandom(6).hex()}.tmp")
        try:
            with draft.open("xb") as file:
                cache_format.dump(arrays, f"{self.fingerprint} {key}", file)
            os.utime(draft, (time.time(), time.time() - _BACKDATING))
            draft.replace(path)
        except OSError as error:
            log.info("Keeping %s in memory, as it cannot be saved: %s", key, error)
        finally:
            # Our own draft, and those of builders that were killed.
            for leftover in path.parent.glob("*.tmp"):
                if leftover.name.startswith(path.name):
                    with suppress(OSError):
                        leftover.unlink()

    def _keep(self, key: str, arrays: FieldArrays, writable: bool) -> FieldArrays:
        if writable:
            self.write(key, arrays)
        return self.read(key) or arrays


class _SharedCaches:
    """Gives all who open a segment in this process the same cache."""

    def __init__(self) -> None:
        self._in_use = weakref.WeakValueDictionary[tuple[str | None, str], SegmentCache]()
        # An index in memory has nowhere to save its caches, so they live as long as its storage.
        self._held = weakref.WeakKeyDictionary[Storage, dict[str, SegmentCache]]()

    def get(self, storage: Storage, segment_id: str, fingerprint: str) -> SegmentCache:
        folder = folder_of(storage)
        cache = self._in_use.get((folder, fingerprint))
        if cache is None or not cache.is_intact():
            cache = SegmentCache(folder, segment_id, fingerprint)
            self._in_use[folder, fingerprint] = cache
        return cache

    def hold(self, storage: Storage, cache: SegmentCache) -> None:
        if cache.folder is None:
            self._held.setdefault(storage, {})[cache.segment_id] = cache

    def keep_only(self, storage: Storage, segment_ids: Container[str]) -> None:
        held = self._held.get(storage, {})
        for segment_id in list(held):
            if segment_id not in segment_ids:
                held.pop(segment_id, None)


SHARED_CACHES = _SharedCaches()
