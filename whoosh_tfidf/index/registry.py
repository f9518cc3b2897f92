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
from whoosh_tfidf.segments.segment import Segment, folder_of, storage_of


class _Place:
    """What is kept open for one index between searches."""

    latest: tuple[Commit, IndexStatistics] | None = None
    statistics: IndexStatistics | None = None


_statistics: WeakValueDictionary[Hashable, IndexStatistics] = WeakValueDictionary()
_of_reader: WeakKeyDictionary[IndexReader, IndexStatistics] = WeakKeyDictionary()
# A place lives as long as a storage object that uses it. A few outlive theirs, for programs that
# open their folder anew for each request.
_of_storage: WeakKeyDictionary[Storage, dict[str, _Place]] = WeakKeyDictionary()
_of_folder: WeakValueDictionary[tuple[str, str], _Place] = WeakValueDictionary()
_recent: deque[_Place] = deque(maxlen=8)


def check_index(ix: object) -> None:
    if not isinstance(ix, FileIndex):
        raise TypeError(f"Expected a Whoosh index, as from open_dir(), not {type(ix).__name__}.")


def open_reader(ix: FileIndex) -> IndexReader:
    """A reader of the latest commit. This costs a folder listing unless the commit is new."""
    check_index(ix)
    place = _place(ix.storage, ix.indexname)
    latest = place.latest
    if latest is None or not latest[0].is_current(ix):
        commit = latest_commit(ix)
        latest = place.latest = commit, _shared(commit.schema, commit.segments, place)
    reader = latest[0].reader(ix)
    _of_reader[reader] = latest[1]
    return reader


def statistics_of(reader: IndexReader) -> IndexStatistics:
    statistics = _of_reader.get(reader)
    # A writer's own reader sees its additions and deletions as they happen.
    if statistics is None or statistics.doc_count != reader.doc_count():
        leaves = [leaf for leaf, _ in reader.leaf_readers() if leaf.segment() is not None]
        place = _Place()
        if leaves:
            place = _place(storage_of(leaves[0]), leaves[0].segment().index_name())
        segments = [Segment.of(leaf) for leaf in leaves]
        statistics = _of_reader[reader] = _shared(reader.schema, segments, place)
    return statistics


def release(ix: FileIndex) -> None:
    """Unmap an index's files once its searchers are gone. Windows cannot delete a mapped file."""
    place = _place(ix.storage, ix.indexname)
    if place.statistics is not None:
        place.statistics.release()
    place.latest = place.statistics = None


def _shared(schema: Schema, segments: Sequence[Segment], place: _Place) -> IndexStatistics:
    key = layout_of(schema), tuple(segment.identity for segment in segments)
    statistics = _statistics.get(key)
    if statistics is None:
        statistics = _statistics[key] = IndexStatistics(schema, segments)
    previous, place.statistics = place.statistics, statistics
    if previous is not None and previous is not statistics:
        previous.release()
    return statistics


def _place(storage: Storage, name: str) -> _Place:
    places = _of_storage.setdefault(storage, {})
    if name not in places:
        place = _Place()
        if (folder := folder_of(storage)) is not None:
            place = _of_folder.setdefault((folder, name), place)
            with suppress(ValueError):
                _recent.remove(place)
            _recent.append(place)
        places[name] = place
    return places[name]
