"""A commit's manifest: a file that searches never read. The commit names it, in its schema."""

import json
from pathlib import Path
from typing import Any

from whoosh.fields import Schema
from whoosh.index import FileIndex

MANIFEST_FILES = "manifest-*.json"


def manifest_name(schema: Schema) -> str | None:
    return getattr(schema, "manifest", None)


def stored_manifest(ix: FileIndex, name: str | None) -> bytes:
    return Path(ix.storage.folder, name).read_bytes() if name else b"null"


def latest_manifest(ix: FileIndex) -> Any:
    """Takes no lock, so a commit may remove the file between its naming and its reading."""
    name = manifest_name(ix.schema)
    while True:
        try:
            return json.loads(stored_manifest(ix, name))
        except FileNotFoundError:
            gone, name = name, manifest_name(ix.schema)
            if name == gone:
                raise
