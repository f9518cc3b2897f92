"""The back end of a collection in a folder."""

from pathlib import Path

from whoosh_tfidf.backends.folder.snapshot import CollectionSearcher, FolderSnapshot, open_snapshot
from whoosh_tfidf.backends.folder.store import Store
from whoosh_tfidf.searcher.rankings import resolve

_TIMEOUT = 30


class FolderBackend(Store):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._snapshot: FolderSnapshot | None = None

    def snapshot(self) -> FolderSnapshot:
        snapshot = self._snapshot
        if snapshot is None or snapshot.statistics is not self.statistics():
            snapshot = self._snapshot = open_snapshot(self.searcher())
        return snapshot

    def searcher(self) -> CollectionSearcher:
        return CollectionSearcher(self.reader(), *resolve(), fromindex=self.index)

    def declare(self, fields: object) -> None:
        known = self.snapshot().fields
        if known.extended(fields).declared != known.declared:  # Or it needs no right to write.
            with self.batch(_TIMEOUT) as batch:
                batch.declare(fields, self.snapshot().documents())

    def set_synonyms(self, groups: object) -> None:
        with self.batch(_TIMEOUT) as batch:
            batch.set_synonyms(groups)

    def compact(self) -> None:
        self._snapshot = None  # A file that is mapped keeps its place on the disk.
        super().compact()

    def close(self) -> None:
        self._snapshot = None
        super().close()
