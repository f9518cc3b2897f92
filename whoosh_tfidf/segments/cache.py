"""The arrays of one segment, kept in files beside it and shared within the process."""

import logging
import os
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from whoosh.filedb.filestore import FileStorage

from whoosh_tfidf.segments import cache_format
from whoosh_tfidf.segments.field_arrays import FieldArrays
from whoosh_tfidf.segments.mapped import map_file

log = logging.getLogger("whoosh_tfidf")

Stamp = tuple[int, int, int] | None


def stamp(path: str | Path) -> Stamp:
    """A value that changes when the file does."""
    try:
        status = os.stat(path)  # noqa: PTH116 - each request pays for this, and Path is slower
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


class SegmentCache:
    """Arrays by key. With no folder, or one that cannot be written, they stay in memory."""

    def __init__(self, folder: str | None, segment_id: str, fingerprint: str) -> None:
        self.folder = folder
        self.segment_id = segment_id
        self.fingerprint = fingerprint
        self._loaded: dict[str, FieldArrays] = {}
        self._stamps: dict[str, Stamp] = {}
        self._building = threading.RLock()
        self._process = os.getpid()

    def get(self, key: str, build: Callable[[], FieldArrays], writable: bool) -> FieldArrays:
        if key not in self._loaded:
            if self._process != os.getpid():  # A fork copies a lock, but not its holder.
                self._building, self._process = threading.RLock(), os.getpid()
            with self._building:
                if key not in self._loaded:
                    self._loaded[key] = self._map(key) or self._keep(key, build(), writable)
        return self._loaded[key]

    def is_intact(self) -> bool:
        """False once a mapped file has changed: its memory can then no longer be trusted."""
        return all(stamp(path) == known for path, known in tuple(self._stamps.items()))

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
            view = map_file(FileStorage(self.folder), path.name)
        except OSError:
            return None
        return cache_format.load(view, f"{self.fingerprint} {key}")

    def write(self, key: str, arrays: FieldArrays) -> None:
        if (path := self.path(key)) is None:
            self._loaded[key] = arrays
            return
        draft = path.with_name(f"{path.name}.{os.urandom(6).hex()}.tmp")
        try:
            with draft.open("xb") as file:
                cache_format.dump(arrays, f"{self.fingerprint} {key}", file)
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
        return self._map(key) or arrays

    def _map(self, key: str) -> FieldArrays | None:
        if (path := self.path(key)) is None:
            return None
        before = stamp(path)
        if arrays := self.read(key):
            self._stamps[str(path)] = before
        return arrays
