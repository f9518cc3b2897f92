"""A collection's folder: a Whoosh index, and a file that gives its format and language."""

import json
import os
from collections.abc import Callable
from pathlib import Path

from whoosh import index
from whoosh.fields import Schema
from whoosh.filedb.filestore import FileStorage
from whoosh.index import FileIndex

from whoosh_tfidf.analysis import analyzer
from whoosh_tfidf.backends.folder.schema import make_schema
from whoosh_tfidf.backends.folder.settings import set_fields
from whoosh_tfidf.errors import FormatError
from whoosh_tfidf.query.fields import Fields
from whoosh_tfidf.segments.contents import latest_contents, read_latest
from whoosh_tfidf.segments.encoding.commit import sync_names, write_durably
from whoosh_tfidf.segments.watching import Watch

FORMAT = 2
MARKER = "collection.json"
_CREATION_LOCK = "collection.lock"
_DRAFT = f"{MARKER}.tmp"


def is_collection(path: str | Path) -> bool:
    return (Path(path) / MARKER).is_file()


def create_folder(
    path: Path,
    language: str,
    exist_ok: bool,
    fields: Fields | None = None,
    fill: Callable[[FileIndex], None] | None = None,
) -> None:
    """The folder becomes a collection only when `fill` has given its index the content."""
    language = analyzer(language).language
    if path.exists() and not path.is_dir():
        raise FileExistsError(f"{path} is a file. A collection needs a new or empty folder.")
    path.mkdir(parents=True, exist_ok=True)
    if _is_made(path, exist_ok):
        return
    storage = FileStorage(str(path))
    lock = storage.lock(_CREATION_LOCK)
    lock.acquire(blocking=True)  # The workers of a server may all start at once.
    try:
        if not _is_made(path, exist_ok):
            write_durably(storage, _DRAFT, _encoded(language))
            schema = make_schema(language)
            if fields:
                set_fields(schema, fields)
            ix = storage.create_index(schema)
            if fill:
                fill(ix)
            storage.rename_file(_DRAFT, MARKER)
            sync_names(storage)
    finally:
        lock.release()


def upgrade(path: Path, language: str) -> None:
    """Call it with the write lock, before a commit, so that older versions leave the folder alone.

    Format 2 only adds to format 1, so the folder is sound whether or not the commit follows.
    """
    if check_format(path) < FORMAT:
        write_marker(path, language)


def write_marker(path: Path, language: str) -> None:
    """The marker's language is for people. The one that counts is the analyzer's in the schema."""
    draft = f"{MARKER}.{os.urandom(6).hex()}"
    write_durably(FileStorage(str(path)), draft, _encoded(language))
    (path / draft).replace(path / MARKER)
    sync_names(FileStorage(str(path)))


def open_folder(path: Path) -> tuple[FileIndex, Schema]:
    """The index, and the schema of its latest commit."""
    check_format(path)
    storage = FileStorage(str(path))

    def read(watch: Watch) -> tuple[FileIndex, Schema]:
        schema = latest_contents(watch).schema  # Before Whoosh, which would unpickle damage.
        return storage.open_index(), schema

    try:
        return read_latest(storage, "MAIN", read)
    except index.EmptyIndexError:
        raise FormatError(f"The index files in {path} are gone. Index again.") from None


def check_format(path: Path) -> int:
    """The folder's format, if this version can read it."""
    if not is_collection(path):
        if path.is_dir() and index.exists_in(str(path)):
            raise FormatError(
                f"{path} is a Whoosh index, but not a collection. Search it with open_searcher()."
            )
        raise FileNotFoundError(f"There is no collection in {path}. Collection.create() makes one.")
    try:
        marker = json.loads((path / MARKER).read_bytes())
        newer = marker["format"] > FORMAT
    except (ValueError, KeyError, TypeError):
        raise FormatError(f"{path / MARKER} is damaged. Restore it, or index again.") from None
    if newer:
        raise FormatError(
            f"The collection in {path} has format {marker['format']}, which is newer than the"
            f" {FORMAT} that this version reads. Upgrade whoosh-tfidf."
        )
    return int(marker["format"])


def _encoded(language: str) -> bytes:
    return json.dumps({"format": FORMAT, "language": language}).encode()


def _is_made(path: Path, exist_ok: bool) -> bool:
    names = {entry.name for entry in path.iterdir()}
    if is_collection(path):
        if exist_ok:
            return True
        raise FileExistsError(
            f"{path} already holds a collection. Use Collection.open(), or pass exist_ok=True."
        )
    # Beside the lock, these are a creation that is under way or was cut short.
    index_files = ("_MAIN_", "MAIN_") if _DRAFT in names else ("_MAIN_0.toc",)
    unfinished = _CREATION_LOCK, _DRAFT, *index_files
    if names and not (_CREATION_LOCK in names and all(n.startswith(unfinished) for n in names)):
        raise FileExistsError(
            f"{path} is not empty, and is not a collection that Collection.open() could read."
            " Choose a new or empty folder."
        )
    return False
