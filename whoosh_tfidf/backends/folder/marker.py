"""A collection's folder: a Whoosh index, and a file that gives its format and language."""

import json
from pathlib import Path

from whoosh import index
from whoosh.filedb.filestore import FileStorage
from whoosh.index import FileIndex

from whoosh_tfidf.analysis import analyzer
from whoosh_tfidf.backends.folder.schema import make_schema
from whoosh_tfidf.errors import FormatError
from whoosh_tfidf.segments.encoding.compound import durable_file

FORMAT = 1
MARKER = "collection.json"
_CREATION_LOCK = "collection.lock"
_DRAFT = f"{MARKER}.tmp"


def is_collection(path: str | Path) -> bool:
    return (Path(path) / MARKER).is_file()


def create_folder(path: Path, language: str, exist_ok: bool) -> None:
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
            storage.create_index(make_schema(language))
            with durable_file(storage, _DRAFT) as file:
                file.write(json.dumps({"format": FORMAT, "language": language}).encode())
            storage.rename_file(_DRAFT, MARKER)
    finally:
        lock.release()


def open_folder(path: Path) -> tuple[FileIndex, str]:
    """The index and its language."""
    if not is_collection(path):
        if path.is_dir() and index.exists_in(str(path)):
            raise FormatError(
                f"{path} is a Whoosh index, but not a collection. Search it with open_searcher()."
            )
        raise FileNotFoundError(f"There is no collection in {path}. Collection.create() makes one.")
    try:
        marker = json.loads((path / MARKER).read_bytes())
        newer = marker["format"] > FORMAT
        language = "" if newer else marker["language"]
    except (ValueError, KeyError, TypeError):
        raise FormatError(f"{path / MARKER} is damaged. Restore it, or index again.") from None
    if newer:
        raise FormatError(
            f"The collection in {path} has format {marker['format']}, which is newer than the"
            f" {FORMAT} that this version reads. Upgrade whoosh-tfidf."
        )
    try:
        return index.open_dir(str(path)), language
    except index.EmptyIndexError:
        raise FormatError(f"The index files in {path} are gone. Index again.") from None


def _is_made(path: Path, exist_ok: bool) -> bool:
    names = {entry.name for entry in path.iterdir()}
    if is_collection(path):
        if exist_ok:
            return True
        raise FileExistsError(
            f"{path} already holds a collection. Use Collection.open(), or pass exist_ok=True."
        )
    # Beside the lock, these are a creation that is under way or was cut short.
    unfinished = _CREATION_LOCK, _DRAFT, "_MAIN_0.toc"
    if names and not (_CREATION_LOCK in names and all(n.startswith(unfinished) for n in names)):
        raise FileExistsError(
            f"{path} is not empty, and is not a collection that Collection.open() could read."
            " Choose a new or empty folder."
        )
    return False
