"""The segments that the next commit will have."""

from collections.abc import Collection, Iterator
from weakref import WeakKeyDictionary

from whoosh.codec.base import Segment as SegmentInfo
from whoosh.codec.whoosh3 import W3Segment
from whoosh.fields import Schema
from whoosh.filedb.filestore import Storage
from whoosh.index import FileIndex
from whoosh.reading import EmptyReader, IndexReader, MultiReader, TermNotFound

from whoosh_tfidf.segments.cache import SegmentCache
from whoosh_tfidf.segments.encoding.content import SegmentContent
from whoosh_tfidf.segments.encoding.footprint import known_footprint, measure_footprint
from whoosh_tfidf.segments.encoding.segment_file import write_segment
from whoosh_tfidf.segments.segment import Segment
from whoosh_tfidf.writing.merge_policy import next_merge, next_optimizing_merge
from whoosh_tfidf.writing.merging import merged_content

_MOSTLY_LIVE = 2 / 3  # A segment with a smaller share of live documents is rewritten.
_SCAN_SPEED = 20  # Terms that a scan passes in the time of one look-up.

# An index in memory has nowhere to save its caches, so they live as long as its storage.
_memory_caches: WeakKeyDictionary[Storage, dict[str, SegmentCache]] = WeakKeyDictionary()


class SegmentList:
    def __init__(self, ix: FileIndex, schema: Schema, infos: list[SegmentInfo]) -> None:
        self.ix = ix
        self.schema = schema
        self.infos = infos
        self._searched: dict[str, Segment] = {}

    def append(self, content: SegmentContent) -> SegmentInfo:
        self.infos.append(self._write(content))
        return self.infos[-1]

    def delete(self, name: str, terms: Collection[bytes]) -> int:
        """Delete the documents that have any of the terms, and count them."""
        deleted = 0
        for info in self.infos:
            if info.segment_id() not in self._searched:
                self._searched[info.segment_id()] = self._open(info)
            for docnum in _docnums_with(self._searched[info.segment_id()], name, terms):
                deleted += not info.is_deleted(docnum)
                info.delete_document(docnum)
        return deleted

    def reader(self, generation: int) -> IndexReader:
        readers = [self._open(info, generation).reader for info in self.infos]
        if not readers:
            return EmptyReader(self.schema)
        return readers[0] if len(readers) == 1 else MultiReader(readers, generation)

    def merge(self, memory: float, optimize: bool) -> None:
        """Merge small segments and shed deleted documents, as far as the memory allows."""

        def fits(run: range) -> bool:
            return sum(self._merge_memory(self.infos[number]) for number in run) <= memory

        self.release()
        self.infos = [info for info in self.infos if info.doc_count()]
        choose = next_optimizing_merge if optimize else next_merge
        while run := choose([info.doc_count() for info in self.infos], fits):
            self._rewrite(run)
        for number, info in enumerate(self.infos):
            alone = range(number, number + 1)
            if _live_share(info) < (1 if optimize else _MOSTLY_LIVE) and fits(alone):
                self._rewrite(alone)

    def release(self) -> None:
        """Unmap every file, as Windows removes none that is mapped."""
        self._searched.clear()
        caches = _memory_caches.get(self.ix.storage, {})
        for segment_id in caches.keys() - {info.segment_id() for info in self.infos}:
            del caches[segment_id]

    def _open(self, info: SegmentInfo, generation: int | None = None) -> Segment:
        return Segment.open(self.ix.storage, self.schema, info, generation)

    def _write(self, content: SegmentContent) -> SegmentInfo:
        info, segment = write_segment(self.ix.storage, self.ix.indexname, self.schema, content)
        if segment.cache.folder is None:
            _memory_caches.setdefault(self.ix.storage, {})[info.segment_id()] = segment.cache
        return info

    def _rewrite(self, run: range) -> None:
        segments = [self._open(self.infos[number]) for number in run]
        self.infos[run.start : run.stop] = [self._write(merged_content(self.schema, segments))]

    def _merge_memory(self, info: SegmentInfo) -> float:
        if type(info) is not W3Segment:  # Another codec's segments stay as they are.
            return float("inf")
        footprint = known_footprint(info) or measure_footprint(info, self._open(info).reader)
        return footprint * _live_share(info)


def _live_share(info: SegmentInfo) -> float:
    return info.doc_count() / info.doc_count_all()


def _docnums_with(segment: Segment, name: str, terms: Collection[bytes]) -> Iterator[int]:
    """Some may be deleted already."""
    if len(terms) > 1 + segment.doc_count // _SCAN_SPEED and segment.reader.schema[name].unique:
        arrays = segment.postings(name)
        for number, term in enumerate(arrays.terms.tolist()):
            if term in terms:
                yield from arrays.docnums[slice(*arrays.posting_starts[number:][:2])].tolist()
        return
    for term in terms:
        try:
            found = segment.reader.term_info(name, term)
        except TermNotFound:
            continue
        if found.doc_frequency() == 1:
            yield found.min_id()
        else:
            yield from segment.reader.postings(name, term).all_ids()
