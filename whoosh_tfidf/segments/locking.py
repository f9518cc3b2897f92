"""Whoosh's write lock, taken in turn and tied to the folder that it locks."""

import os
import time
import weakref
from contextlib import suppress
from functools import partial
from typing import Any

from whoosh.filedb.filestore import FileStorage, ReadOnlyError, Storage
from whoosh.filedb.structfile import StructFile
from whoosh.index import FileIndex, LockError, OutOfDateError

from whoosh_tfidf.errors import InputError
from whoosh_tfidf.segments.mapped import place_of

_POLL = 0.002  # Seconds.
_TICKET_LIFE = 1.0  # Seconds for which a waiter that was killed or stopped holds up the others.


class ReplacedError(OutOfDateError, InputError):
    """An index that gave way to another while a writer had it open."""

    def __str__(self) -> str:
        return (
            f"The index in {self.args[0]} was moved or replaced while this writer was open, so"
            " nothing was committed. Make the changes again."
        )


class WriteLock:
    """Its `storage` reaches the locked index's files, even if another takes its place."""

    def __init__(self, ix: FileIndex, timeout: float) -> None:
        self.place = place_of(ix.storage)
        if ix.storage.readonly:
            raise ReadOnlyError(
                f"The index in {self.place} was opened read-only. Open it for writing."
            )
        self._lock = ix.lock("WRITELOCK")
        if not _acquire_in_turn(self._lock, _Queue(ix.storage, ix.indexname), timeout):
            raise LockError(
                f"Another writer holds the lock {ix.indexname}_WRITELOCK of the index in "
                f"{self.place}, and did not let go in {timeout:g} s. Let it commit or cancel, or "
                "wait longer with `timeout`."
            )
        # Windows renames no folder that has an open file, and a subclass has its own ways.
        self._pinned = type(ix.storage) is FileStorage and os.name != "nt"
        self.storage: Storage = _PinnedFolder(self.place) if self._pinned else ix.storage

    def check(self) -> None:
        """Raise unless the file that is locked is still the index's lock."""
        if self._pinned:
            with suppress(FileNotFoundError):
                if os.path.samestat(os.fstat(self._lock.fd), os.stat(self._lock.filename)):  # noqa: PTH116
                    return
            raise ReplacedError(self.place)

    def release(self) -> None:
        self._lock.release()


def _acquire_in_turn(lock: Any, queue: "_Queue", timeout: float) -> bool:
    deadline = time.monotonic() + timeout
    try:
        while time.monotonic() < deadline:
            if queue.is_first() and lock.acquire(False):
                return True
            queue.stay()
            time.sleep(_POLL)
        return bool(lock.acquire(False))
    finally:
        queue.leave()


class _Queue:
    """One writer's place among those that wait. It only orders them: the lock keeps them apart.

    A waiter's ticket is an empty file, whose name says when it came and when it was last there.
    """

    def __init__(self, storage: Storage, indexname: str) -> None:
        self._storage = storage
        self._prefix = f"_{indexname}_waiting."
        self._arrival = f"{self._prefix}{time.time_ns():020}{os.urandom(4).hex()}"
        self._ticket: str | None = None

    def is_first(self) -> bool:
        tickets = [name for name in self._storage.list() if name.startswith(self._prefix)]
        for ticket in tickets:
            if _age(ticket) > _TICKET_LIFE:
                self._remove(ticket)
            elif ticket < self._arrival:
                return False
        return True

    def stay(self) -> None:
        if self._ticket is None or _age(self._ticket) > _TICKET_LIFE / 4:
            renewed = f"{self._arrival}.{time.time_ns()}"
            self._storage.create_file(renewed).close()
            self.leave()
            self._ticket = renewed

    def leave(self) -> None:
        if self._ticket is not None:
            self._remove(self._ticket)

    def _remove(self, ticket: str) -> None:
        with suppress(OSError, NameError, KeyError):  # Another waiter was quicker.
            self._storage.delete_file(ticket)


def _age(ticket: str) -> float:
    """In seconds. The clock may have been set back."""
    return abs(time.time_ns() - int(ticket.rpartition(".")[2])) / 1e9


class _PinnedFolder(FileStorage):
    """A folder that is reached by its descriptor, whatever its path comes to mean."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self._descriptor = os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._descriptor)

    def create_file(self, name: str, **options: Any) -> StructFile:
        return self._open(name, "wb", options)

    def open_file(self, name: str, **options: Any) -> StructFile:
        return self._open(name, "rb", options)

    def list(self) -> list[str]:
        return os.listdir(self._descriptor)  # noqa: PTH208

    def delete_file(self, name: str) -> None:
        os.remove(name, dir_fd=self._descriptor)

    def rename_file(self, oldname: str, newname: str, safe: bool = False) -> None:
        os.rename(oldname, newname, src_dir_fd=self._descriptor, dst_dir_fd=self._descriptor)

    def _open(self, name: str, mode: str, options: dict[str, Any]) -> StructFile:
        opener = partial(os.open, mode=0o666, dir_fd=self._descriptor)
        return StructFile(open(name, mode, opener=opener), name=name, **options)
