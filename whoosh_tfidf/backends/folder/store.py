"""A collection's folder as a whole: its commits, its writers and its copies."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from whoosh.reading import IndexReader

from whoosh_tfidf.analysis import analyzer
from whoosh_tfidf.backends.folder import marker
from whoosh_tfidf.backends.folder.batch import Batch
from whoosh_tfidf.backends.folder.manifests import latest_manifest
from whoosh_tfidf.index.registry import latest_statistics, open_reader, release
from whoosh_tfidf.index.statistics import IndexStatistics
from whoosh_tfidf.kernels import is_compiled


class Store:
    def __init__(self, path: Path) -> None:
        # Absolute, so that the program may change its working folder.
        self.index, self.language = marker.open_folder(path.absolute())

    def reader(self) -> IndexReader:
        """A reader of the latest commit."""
        return open_reader(self.index)

    def statistics(self) -> IndexStatistics:
        """Those of the latest commit: the same object until documents or fields change."""
        return latest_statistics(self.index)

    def batch(self, timeout: float) -> Batch:
        return Batch(self.index, analyzer(self.language), timeout)

    def manifest(self) -> Any:
        return latest_manifest(self.index)

    def info(self) -> dict[str, Any]:
        size = 0
        for path in Path(self.index.storage.folder).iterdir():
            with suppress(FileNotFoundError):  # A writer may be removing it.
                size += path.stat().st_size
        return {
            "format": marker.FORMAT,
            "generation": self.index.latest_generation(),
            "bytes": size,
            "compiled": is_compiled(),
        }

    def close(self) -> None:
        release(self.index)
