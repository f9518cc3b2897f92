"""Notices that an index has a new commit, whoever made it, at the cost of two `stat` calls."""

import math
import os
import time

from whoosh.filedb.filestore import RamStorage, Storage
from whoosh.index import TOC

from whoosh_tfidf.segments.mapped import folder_of

_FINE_TICK, _COARSE_TICK = 0.05, 2.5  # Seconds in which a file system's clock surely moves on.
_TRUST = 1.0  # Seconds. NFS caches what `stat` says, until the folder is listed.

Stamps = tuple[int, ...]


def generations(names: list[str], indexname: str) -> list[int]:
    """Those that have a table of contents among the files, oldest first."""
    prefix = f"_{indexname}_"
    numbers = [n[len(prefix) : -4] for n in names if n.endswith(".toc") and n.startswith(prefix)]
    return sorted(int(number) for number in numbers if number.isdecimal())


class Watch:
    """The tables of contents in a storage, by generation, as they were at one moment.

    Comparing them is exact, and comparing timestamps is quick. Two changes within one tick of the
    clock get the same timestamp, so timestamps count only once the contents have outlasted a tick.
    """

    def __init__(self, storage: Storage, indexname: str) -> None:
        self.tables = _tables(storage, indexname)
        self._indexname = indexname
        self._folder = folder_of(storage)
        self._table = f"{self._folder}{os.sep}{TOC._filename(indexname, max([-1, *self.tables]))}"
        self._seen: tuple[Stamps, float] = (), math.inf  # And when a tick will have passed.
        self._trusted: tuple[Stamps, float] = (), 0  # And until when.

    def is_unchanged(self, storage: Storage) -> bool:
        try:
            if self._folder is None:
                return _tables(storage, self._indexname) == self.tables
            # Each request pays for this, and Path is slower.
            folder, table = os.stat(self._folder), os.stat(self._table)  # noqa: PTH116
            stamps = folder.st_mtime_ns, folder.st_ino, table.st_mtime_ns, table.st_ctime_ns
            now, (trusted, until) = time.monotonic(), self._trusted
            if stamps == trusted and now < until:
                return True
            if _tables(storage, self._indexname) != self.tables:
                return False
        except (OSError, NameError, KeyError):  # RamStorage has its own ways to miss a file.
            return False
        seen, settled = self._seen
        if stamps != seen:
            self._seen = stamps, now + (_FINE_TICK if stamps[0] % 10**9 else _COARSE_TICK)
        elif now > settled:
            self._trusted = stamps, now + _TRUST
        return True


def _tables(storage: Storage, indexname: str) -> dict[int, tuple[bytes, object]]:
    """With a mark for each, as an index made again after random.seed() can have the same bytes."""
    tables: dict[int, tuple[bytes, object]] = {}
    for generation in generations(storage.list(), indexname):
        name = TOC._filename(indexname, generation)
        if isinstance(storage, RamStorage):
            content = storage.files[name]  # Holding it keeps its id from being used again.
            tables[generation] = content, id(content)
        else:
            with storage.open_file(name) as file:
                tables[generation] = bytes(file.read()), storage.file_modified(name)
    return tables
