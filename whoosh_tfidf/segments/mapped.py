"""Read-only Whoosh files over shared memory.

Whoosh copies a whole segment each time it opens one, and keeps one read position for each file.
These files copy nothing and keep a position for each thread, so one reader serves every searcher.
"""

import errno
import mmap
import os
import pickle
import struct
import threading
from collections.abc import Iterable
from io import BytesIO
from typing import Any

from whoosh.codec.base import Segment
from whoosh.filedb.compound import CompoundStorage
from whoosh.filedb.filestore import FileStorage, Storage
from whoosh.filedb.structfile import BufferFile, StructFile

from whoosh_tfidf.segments.checksums import damage_reported, damaged, is_sealed, unsealed

POINTER = struct.Struct("!qi")  # It starts a compound file: where the directory is, and its size.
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

    def __init__(self, name: str, compound: memoryview | None) -> None:
        self.name = name
        self.views: dict[str, memoryview] = {}
        self.written: dict[str, float] = {}  # When each part of the compound file was.
        self._checksum: tuple[memoryview, int] | None = None
        if compound is not None:
            with damage_reported(name):
                self._unpack(compound)

    def verify(self) -> bool:
        """Raise if the compound file fails its checksum. False if it has none."""
        if self._checksum is None:
            return False
        from isal.isal_zlib import crc32

        parts, expected = self._checksum
        if crc32(parts) != expected:
            raise damaged(self.name)
        return True

    def _unpack(self, compound: memoryview) -> None:
        start, size = POINTER.unpack_from(compound)
        tail = bytes(compound[start : start + size + 1])  # More than `size` is damage too.
        if is_sealed(bytes(compound[-1:])):
            unsealed(tail, self.name)
        if len(tail) != size:
            raise damaged(self.name, "it has the wrong size")
        pickles = BytesIO(tail)
        directory, options = pickle.load(pickles), pickle.load(pickles)
        for part, entry in directory.items():
            self.views[part] = compound[entry["offset"] :][: entry["length"]]
            self.written[part] = entry["modified"]
        if "crc32" in options:
            self._checksum = compound[POINTER.size : start], options["crc32"]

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


def place_of(storage: Storage) -> str:
    """For messages."""
    return folder_of(storage) or "memory"


def map_segment(
    storage: Storage, segment: Segment, names: Iterable[str], opened: CompoundStorage | None
) -> MappedStorage:
    """Map the files in a segment's compound file, and those of `names` that lie beside it."""
    if isinstance(storage, MappedStorage):
        return storage
    name, compound = segment.make_filename(segment.COMPOUND_EXT), None
    if opened is not None:
        compound = memoryview(opened._source) if opened._source else _view_of(opened._file)
    elif segment.is_compound():
        compound = map_file(storage, name)
    files, prefix = MappedStorage(name, compound), segment.make_filename(".")
    for name in names:
        if name.startswith(prefix) and name.endswith(_WHOOSH_SUFFIXES) and name not in files.views:
            files.views[name] = map_file(storage, name)
    return files


def map_file(storage: Storage, name: str) -> memoryview:
    try:
        file = storage.open_file(name)
    except (NameError, KeyError):  # RamStorage's ways to say so.
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name) from None
    with file:
        return _view_of(file)


def _view_of(file: StructFile) -> memoryview:
    if isinstance(file, BufferFile):
        return memoryview(file._buf)
    if file.is_real and os.fstat(file.fileno()).st_size:
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    file.seek(0)
    return memoryview(file.read())
