"""Finds the statistics of an index or a reader, so that all searchers in a process share them."""

from collections import deque
from collections.abc import Hashable, Sequence
from contextlib import suppress
from weakref import WeakKeyDictionary, WeakValueDictionary

from whoosh.fields import Schema
from whoosh.filedb.filestore import Storage
from whoosh.index import FileIndex
from whoosh.reading import IndexReader

from whoosh_tfidf.index.statistics import IndexStatistics
from whoosh_tfidf.segments.commits import Commit, latest_commit, layout_of
from whoosh_tfidf.segments.mapped import folder_of
from whoosh_tfidf.segments.segment import Segment, storage_of


class _OpenIndex:
    """What is kept open for one index between searches."""

    def __init__(self) -> None:
        self._latest: tuple[Commit, IndexStatistics] | None = None
        self._last_used: IndexStatistics | None = None
        self._in_use: WeakValueDictionary[Hashable, IndexStatistics] = WeakValueDictionary()

    def latest(self, ix: FileIndex) -> tuple[Commit, IndexStatistics]:
        latest = self._latest
        if latest is None or not latest[0].is_current(ix):
            commit = latest_commit(ix)
            latest = self._latest = commit, self.statistics(commit.schema, commit.segments)
        return latest

    def statistics(self, schema: Schema, segments: Sequence[Segment]) -> IndexStatistics:
        key = layout_of(schema), tuple(segment.identity for segment in segments)
        statistics = self._in_use.get(key)
        if statistics is None:
            statistics = self._in_use[key] = IndexStatistics(schema, segments)
        previous, self._last_used = self._last_used, statistics
        if previous is not None and previous is not statistics:
            previous.release()
        return statistics

    def release(self) -> None:
        if self._last_used is not None:
            self._last_used.release()
        self._latest = self._last_used = None


class _Registry:
    """An index stays open as long as a storage object uses it.

    A few outlive theirs, for programs that open their folder anew for each request.
    """

    def __init__(self) -> None:
        self.readers: WeakKeyDictionary[IndexReader, IndexStatistics] = WeakKeyDictionary()
        self._of_storage: WeakKeyDictionary[Storage, dict[str, _OpenIndex]] = WeakKeyDictionary()
        self._of_folder: WeakValueDictionary[tuple[str, str], _OpenIndex] = WeakValueDictionary()
        self._recent: deque[_OpenIndex] = deque(maxlen=8)

    def index(self, storage: Storage, name: str) -> _OpenIndex:
        try:
            return self._of_storage[storage][name]
        except KeyError:
            opened = _OpenIndex()
        if (folder := folder_of(storage)) is not None:
            opened = self._of_folder.setdefault((folder, name), opened)
            with suppress(ValueError):
                self._recent.remove(opened)
            self._recent.append(opened)
        return self._of_storage.setdefault(storage, {}).setdefault(name, opened)


# One for the process, since Whoosh's indexes and readers have no room for it.
_REGISTRY = _Registry()


def check_index(ix: object) -> None:
    if not isinstance(ix, FileIndex):
        raise TypeError(f"Expected a Whoosh index, as from open_dir(), not {type(ix).__name__}.")


def latest_statistics(ix: FileIndex) -> IndexStatistics:
    """Those of the latest commit: the same object until documents or fields change."""
    return _REGISTRY.index(ix.storage, ix.indexname).latest(ix)[1]


def open_reader(ix: FileIndex) -> IndexReader:
    """A reader of the latest commit."""
    check_index(ix)
    commit, statistics = _REGISTRY.index(ix.storage, ix.indexname).latest(ix)
    reader = commit.reader(ix)
    _REGISTRY.readers[reader] = statistics
    return reader


def statistics_of(reader: IndexReader) -> IndexStatistics:
    statistics = _REGISTRY.readers.get(reader)
    # A writer's own reader sees its additions and deletions as they happen.
    if statistics is None or statistics.doc_count != reader.doc_count():
        leaves = [leaf for leaf, _ in reader.leaf_readers() if leaf.segment() is not None]
        opened = _OpenIndex()
        if leaves:
            opened = _REGISTRY.index(storage_of(leaves[0]), leaves[0].segment().index_name())
        segments = [Segment.of(leaf) for leaf in leaves]
        statistics = _REGISTRY.readers[reader] = opened.statistics(reader.schema, segments)
    return statistics


def release(ix: FileIndex) -> None:
    """Unmap an index's files once its searchers are gone. Windows cannot delete a mapped file."""
    _REGISTRY.index(ix.storage, ix.indexname).release()
