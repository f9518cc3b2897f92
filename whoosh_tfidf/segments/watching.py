"""Notices that an index has a new commit, whoever made it, at the cost of two `stat` calls."""

import math
import os
import time
from typing import NamedTuple

from whoosh.filedb.filestore import RamStorage, Storage
from whoosh.index import TOC

from whoosh_tfidf.segments.mapped import folder_of, place_of

_FINE_TICK, _COARSE_TICK = 0.05, 2.5  # Seconds in which a file system's clock surely moves on.
_TRUST = 1.0  # Seconds. NFS caches what `stat` says, until the folder is listed.

Stamps = tuple[int, ...]


class Table(NamedTuple):
    data: bytes
    mark: object  # An index that is made again after random.seed() can have the same bytes.


class Watch:
    """The tables of contents in a storage, by generation, as they were at one moment.

    Comparing them is exact, and comparing timestamps is quick. Two changes within one tick of the
    clock get the same timestamp, so timestamps count only once the contents have outlasted a tick.
    """

    def __init__(self, storage: Storage, indexname: str) -> None:
        self.indexname, self.place = indexname, place_of(storage)
        self.names, self.tables = _read(storage, indexname)
        self._folder = folder_of(storage)
        self._table = f"{self._folder}{os.sep}{TOC._filename(indexname, max([-1, *self.tables]))}"
        self._seen: tuple[Stamps, float] = (), math.inf  # And when a tick will have passed.
        self._trusted: tuple[Stamps, float] = (), 0  # And until when.

    def is_unchanged(self, storage: Storage) -> bool:
        try:
            if self._folder is None:
                return _read(storage, self.indexname)[1] == self.tables
            # Each request pays for this, and Path is slower.
            folder, table = os.stat(self._folder), os.stat(self._table)  # noqa: PTH116
            stamps = folder.st_mtime_ns, folder.st_ino, table.st_mtime_ns, table.st_ctime_ns
            now, (trusted, until) = time.monotonic(), self._trusted
            if stamps == trusted and now < until:
                return True
            if _read(storage, self.indexname)[1] != self.tables:
                return False
        except OSError:
            return False
        seen, settled = self._seen
        if stamps != seen:
            self._seen = stamps, now + (_FINE_TICK if stamps[0] % 10**9 else _COARSE_TICK)
        elif now > settled:
            self._trusted = stamps, now + _TRUST
        return True


def _read(storage: Storage, indexname: str) -> tuple[list[str], dict[int, Table]]:
    """The names of all files, and the tables among them, oldest first."""
    prefix, names = f"_{indexname}_", storage.list()
    while True:
        numbers = [
            n[len(prefix) : -4] for n in names if n.endswith(".toc") and n.startswith(prefix)
        ]
        generations = sorted(int(number) for number in numbers if number.isdecimal())
        try:
            return names, {n: _table(storage, TOC._filename(indexname, n)) for n in generations}
        except (FileNotFoundError, KeyError):
            listed, names = names, storage.list()
            if names == listed:  # So it was no writer that removed the file.
                raise


def _table(storage: Storage, name: str) -> Table:
    if isinstance(storage, RamStorage):
        data = storage.files[name]  # Holding it keeps its id from being used again.
        return Table(data, id(data))
    with storage.open_file(name) as file:
        return Table(file.read(), file.is_real and os.fstat(file.fileno()).st_mtime_ns)
