"""What earlier runs read, in a form that JSON can hold."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from whoosh_tfidf.sources.errors import SourceError
from whoosh_tfidf.sources.listing import STDIN

_VERSION = 1


class FileEntry(TypedDict):
    signature: str | None
    # Of the file's bytes. None if it has to be read again whether it changed or not.
    digest: str | None
    # How it was read, and a digest of that with all else that went into its documents.
    options: dict[str, Any]
    settings: str
    # Each id with its line.
    ids: dict[str, int]
    # Ids of an earlier state of the file, which a skipped record may stand for.
    kept: dict[str, int]
    # The line, the reason and a digest of each skipped record.
    skipped: list[list[Any]]
    # The name of the cause, for a page that is not for the public.
    left_out: NotRequired[str]


class SourceEntry(TypedDict):
    exclude: list[str]
    follow_links: NotRequired[bool]
    # For files that are new to the source.
    options: dict[str, Any]
    files: dict[str, FileEntry]


def digest_of_file(path: Path) -> str | None:
    if path == STDIN:
        return None
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()[:32]
    except OSError:
        # Reading it will fail too, and report why.
        return None


def dump(sources: dict[Path, SourceEntry], index: Path) -> dict[str, Any]:
    entries = {str(path): entry for path, entry in sources.items()}
    return {"version": _VERSION, "index": str(index), "sources": entries}


def records_sources(manifest: Any) -> bool:
    """A program may keep a value of its own in the manifest's place."""
    return isinstance(manifest, dict) and {"version", "index", "sources"} <= manifest.keys()


def load(manifest: Any, index: Path, named: Sequence[Path]) -> dict[Path, SourceEntry]:
    """The recorded sources, each under the path that it has today."""
    if not manifest:
        return {}
    if not records_sources(manifest):
        raise SourceError(
            "A program keeps its own manifest in this index, which a record of sources would "
            "replace. Add the documents through that program, or give a new folder for the index."
        )
    if manifest["version"] != _VERSION:
        raise SourceError("A newer whoosh-tfidf recorded this index's sources. Upgrade to add any.")
    recorded = {Path(path): entry for path, entry in manifest["sources"].items()}
    if (old_index := Path(manifest["index"])) == index:
        return recorded
    reached = {up for name in named for up in (name, *name.parents)}
    sources: dict[Path, SourceEntry] = {}
    for path, entry in recorded.items():
        moved = _moved_along(path, old_index, index)
        if not moved or moved in recorded or (path in reached and moved not in reached):
            moved = path
        sources[moved] = entry
    return sources


def _moved_along(path: Path, old_index: Path, index: Path) -> Path | None:
    """Where the source is, if it was moved or copied together with the index."""
    if path == STDIN or path.anchor != old_index.anchor:
        return None
    moved = Path(os.path.normpath(index / os.path.relpath(path, old_index)))
    return moved if os.path.lexists(moved) else None
