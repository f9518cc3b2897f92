"""Whoosh's compound file, written in one pass with its checksums, and forced to disk."""

import os
import pickle
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from isal.isal_zlib import crc32
from whoosh.filedb.filestore import Storage
from whoosh.filedb.structfile import StructFile

from whoosh_tfidf.segments.checksums import sealed
from whoosh_tfidf.segments.mapped import POINTER, folder_of

Chunk = bytes | memoryview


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
    directory, checksum = {}, 0
    with durable_file(storage, name) as file:
        file.write(bytes(POINTER.size))
        for part, chunks in parts:
            start = file.tell()
            for chunk in chunks:
                file.write(chunk)
                checksum = crc32(chunk, checksum)
            size = file.tell() - start
            directory[part] = {"offset": start, "length": size, "modified": time.time()}
        start = file.tell()
        size = file.write(sealed(pickle.dumps(directory, 2) + pickle.dumps({"crc32": checksum}, 2)))
        file.seek(0)
        file.write(POINTER.pack(start, size))
