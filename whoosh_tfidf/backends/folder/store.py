"""A collection's folder as a whole: its commits, its writers and its copies."""

import json
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from whoosh.index import FileIndex
from whoosh.reading import IndexReader

from whoosh_tfidf.backends.folder import marker
from whoosh_tfidf.backends.folder.batch import Batch
from whoosh_tfidf.backends.folder.manifests import commit_with_manifest, stored_manifest
from whoosh_tfidf.backends.folder.schema import TEXT
from whoosh_tfidf.errors import FormatError, InputError
from whoosh_tfidf.index.registry import latest_statistics, open_reader, release
from whoosh_tfidf.index.statistics import IndexStatistics
from whoosh_tfidf.kernels import is_compiled
from whoosh_tfidf.segments.commits import Commit
from whoosh_tfidf.segments.contents import latest_contents, read_latest
from whoosh_tfidf.segments.watching import Watch
from whoosh_tfidf.writing import bulk_writer


class Store:
    def __init__(self, path: Path) -> None:
        self._path = path.absolute()  # The program may change its working folder.
        self.index, schema = marker.open_folder(self._path)
        self._language: str = schema[TEXT].analyzer.language
        self._closed = False

    @property
    def language(self) -> str:
        """That of the latest commit, since another collection can take this one's place."""
        if not self._closed:
            self._language = self.statistics().schema[TEXT].analyzer.language
        return self._language

    def reader(self) -> IndexReader:
        """A reader of the latest commit."""
        return open_reader(self.index)

    def statistics(self) -> IndexStatistics:
        """Those of the latest commit: the same object until documents or fields change."""
        return latest_statistics(self.index)

    def batch(self, timeout: float) -> Batch:
        marker.check_format(self._path)
        return Batch(self.index, timeout, partial(marker.upgrade, self._path, self._language))

    def manifest(self) -> Any:
        def read(watch: Watch) -> bytes:
            return stored_manifest(self.index.storage, latest_contents(watch))

        return json.loads(read_latest(self.index.storage, self.index.indexname, read))

    def copy(self, target: Path, replace: bool) -> None:
        exists = marker.is_collection(target)
        if exists and target.samefile(self._path):
            raise InputError(f"{target} is this very collection. Copy it to another folder.")
        if exists and not replace:
            raise FileExistsError(
                f"{target} already holds a collection. Choose a new folder, or ask to replace it."
            )

        def read(watch: Watch) -> tuple[Commit, bytes]:
            commit = Commit(self.index, watch)  # Mapped, so that writers may remove its files.
            return commit, stored_manifest(self.index.storage, commit.contents)

        commit, manifest = read_latest(self.index.storage, self.index.indexname, read)
        for segment in commit.segments:
            segment.verify()
        language = commit.schema[TEXT].analyzer.language

        def fill(ix: FileIndex) -> None:
            with bulk_writer(ix) as writer:
                writer.replace_all(commit.schema, commit.segments)
                if exists:
                    marker.upgrade(target, language)
                commit_with_manifest(writer, manifest)

        if exists:
            try:
                replaced, _ = marker.open_folder(target)
            except FormatError as error:
                raise FormatError(
                    f"{target} cannot be opened, so it cannot be replaced in one commit. Move it"
                    f" aside, and copy again. The cause: {error}"
                ) from None
            fill(replaced)
            marker.write_marker(target, language)
        else:
            marker.create_folder(target, language, exist_ok=False, fill=fill)

    def compact(self) -> None:
        marker.check_format(self._path)
        with bulk_writer(self.index) as writer:
            writer.purge()
            release(self.index)  # A file that is mapped keeps its place on the disk.

    def info(self) -> dict[str, Any]:
        size = 0
        for path in self._path.iterdir():
            with suppress(FileNotFoundError):  # A writer may be removing it.
                size += path.stat().st_size
        return {
            "segments": len(self.statistics().segments),
            "format": marker.check_format(self._path),
            "generation": self.index.latest_generation(),
            "bytes": size,
            "compiled": is_compiled(),
        }

    def close(self) -> None:
        self._closed = True
        release(self.index)
