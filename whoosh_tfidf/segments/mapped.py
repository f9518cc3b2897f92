"""Read-only Whoosh files over shared memory.

Whoosh copies a whole segment each time it opens one, and keeps one read position for each file.
These files copy nothing and keep a position for each thread, so one reader serves every searcher.
"""

import mmap
import os
import threading
from collections.abc import Iterable, Mapping
from typing import Any

from whoosh.codec.base import Segment
from whoosh.filedb.compound import CompoundStorage
from whoosh.filedb.filestore import FileStorage, Storage
from whoosh.filedb.structfile import BufferFile, StructFile

_WHOOSH_SUFFIXES = (".trm", ".pst", ".vps", ".col", ".dcs")


class _Cursor(threading.local):
    position = 0

    def __init__(self, view: memoryview) -> None:
        self.view = view

    def tell(self) -> int:
        return self.position

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> None:
        self.position = offset + (0, self.position, len(self.view))[whence]

    def read(self, size: int = -1) -> bytes:
        start = self.position
        data = self.view[start : None if size < 0 else start + size].tobytes()
        self.position = start + len(data)
        return data

    def readline(self) -> bytes:
        line = b""
        while not line.endswith(b"\n") and (byte := self.read(1)):
            line += byte
        return line


class MappedFile(BufferFile):
    def __init__(self, view: memoryview, name: str) -> None:
        StructFile.__init__(self, _Cursor(view), name)
        self.view = self._buf = view

    def subset(self, position: int, length: int, name: str | None = None) -> "MappedFile":
        return MappedFile(self.view[position : position + length], name or self._name)


class MappedStorage(Storage):
    """The files of one segment. They are unmapped when the last user lets go of them."""

    readonly = True

    def __init__(self, views: Mapping[str, memoryview]) -> None:
        self.views = views

    def open_file(self, name: str, *_args: Any, **_kwargs: Any) -> MappedFile:
        return MappedFile(self.views[name], name)

    def list(self) -> list[str]:
        return list(self.views)

    def file_exists(self, name: str) -> bool:
        return name in self.views

    def file_length(self, name: str) -> int:
        return len(self.views[name])


def folder_of(storage: Storage) -> str | None:
    if not isinstance(storage, FileStorage):
        return None
    return os.path.abspath(storage.folder)  # noqa: PTH100 - Path.resolve() would read the disk


def map_segment(
    storage: Storage, segment: Segment, names: Iterable[str], compound: CompoundStorage | None
) -> MappedStorage:
    """Map the files in a segment's compound file, and those of `names` that lie beside it."""
    views = {}
    for name in names:
        if name.startswith(segment.make_filename(".")) and name.endswith(_WHOOSH_SUFFIXES):
            views[name] = map_file(storage, name)
    if compound is not None:
        whole = memoryview(compound._source) if compound._source else _view_of(compound._file)
        for name in compound.list():
            offset, length = compound.range(name)
            views[name] = whole[offset : offset + length]
    return MappedStorage(views)


def map_file(storage: Storage, name: str) -> memoryview:
    with storage.open_file(name) as file:
        return _view_of(file)


def _view_of(file: StructFile) -> memoryview:
    if isinstance(file, BufferFile):
        return memoryview(file._buf)
    if file.is_real and os.fstat(file.fileno()).st_size:
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    file.seek(0)
    return memoryview(file.read())
