"""A commit's manifest: JSON that is kept with it, and that searches never read.

A collection may also have it as a file `manifest-*.json`, which an attribute of its schema names.
"""

import json
from contextlib import suppress
from fnmatch import filter as matching

from whoosh.filedb.filestore import Storage

from whoosh_tfidf.segments.checksums import damage_reported
from whoosh_tfidf.segments.contents import Contents
from whoosh_tfidf.segments.mapped import map_file
from whoosh_tfidf.writing.writer import BulkWriter

MANIFEST_FILES = "manifest-*.json"


def stored_manifest(storage: Storage, contents: Contents) -> bytes:
    if name := getattr(contents.schema, "manifest", None):
        with damage_reported(name):
            data = bytes(map_file(storage, name))
            json.loads(data)  # It has no checksum.
        return data
    return contents.read_manifest(storage) or b"null"


def commit_with_manifest(writer: BulkWriter, manifest: bytes) -> None:
    vars(writer.schema).pop("manifest", None)
    writer.manifest = manifest
    writer.commit()
    for name in matching(writer.storage.list(), MANIFEST_FILES):
        with suppress(OSError):  # The next manifest tries again.
            writer.storage.delete_file(name)
