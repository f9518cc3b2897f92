"""Whoosh's compound file, written in one pass and forced to disk."""

import os
import pickle
import struct
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from whoosh.filedb.filestore import Storage
from whoosh.filedb.structfile import StructFile

from whoosh_tfidf.segments.mapped import folder_of

Chunk = bytes | memoryview

_POINTER = struct.Struct("!qi")  # Where the directory is, and its size.


@contextmanager
def durable_file(storage: Storage, name: str) -> Iterator[StructFile]:
    with storage.create_file(name) as file:
        yield file
        file.flush()
        if folder_of(storage) is not None:
            os.fsync(file.fileno())


def write_compound(
    storage: Storage, name: str, parts: Iterable[tuple[str, Iterable[Chunk]]]
) -> None:
    directory = {}
    with durable_file(storage, name) as file:
        file.write(bytes(_POINTER.size))
        for part, chunks in parts:
            start = file.tell()
            for chunk in chunks:
                file.write(chunk)
            size = file.tell() - start
            directory[part] = {"offset": start, "length": size, "modified": time.time()}
        start = file.tell()
        size = file.write(pickle.dumps(directory, 2) + pickle.dumps({}, 2))
        file.seek(0)
        file.write(_POINTER.pack(start, size))
