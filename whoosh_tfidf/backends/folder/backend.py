"""The back end of a collection in a folder."""

from pathlib import Path

from whoosh_tfidf.backends.folder.snapshot import CollectionSearcher, FolderSnapshot
from whoosh_tfidf.backends.folder.store import Store
from whoosh_tfidf.searcher.rankings import resolve


class FolderBackend(Store):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._snapshot: FolderSnapshot | None = None

    def snapshot(self) -> FolderSnapshot:
        snapshot = self._snapshot
        if snapshot is None or snapshot.statistics is not self.statistics():
            snapshot = self._snapshot = FolderSnapshot(self.searcher())
        return snapshot

    def searcher(self) -> CollectionSearcher:
        return CollectionSearcher(self.reader(), *resolve(), fromindex=self.index)

    def compact(self) -> None:
        self._snapshot = None  # A file that is mapped keeps its place on the disk.
        super().compact()

    def close(self) -> None:
        self._snapshot = None
        super().close()
