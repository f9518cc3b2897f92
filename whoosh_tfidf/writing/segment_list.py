"""The segments that the next commit will have."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack

from whoosh.codec.base import Segment as SegmentInfo
from whoosh.codec.whoosh3 import W3Segment
from whoosh.fields import Schema
from whoosh.reading import EmptyReader, IndexReader, MultiReader, TermNotFound
from whoosh.writing import IndexingError

from whoosh_tfidf.segments.cache import SHARED_CACHES
from whoosh_tfidf.segments.checksums import damage_reported, loss_reported
from whoosh_tfidf.segments.encoding.commit import Transaction
from whoosh_tfidf.segments.encoding.content import SegmentContent
from whoosh_tfidf.segments.encoding.extraction import holds_removed_fields
from whoosh_tfidf.segments.encoding.footprint import known_footprint, measure_footprint
from whoosh_tfidf.segments.encoding.segment_file import write_segment
from whoosh_tfidf.segments.segment import Segment
from whoosh_tfidf.segments.spelling import settle_spelling
from whoosh_tfidf.writing.merge_policy import next_merge, next_optimizing_merge
from whoosh_tfidf.writing.merging import merged_content

_MOSTLY_LIVE = 2 / 3  # A segment with a smaller share of live documents is rewritten.
_SCAN_SPEED = 20  # Terms that a scan passes in the time of one look-up.


class SegmentList:
    def __init__(self, transaction: Transaction, memory: float) -> None:
        self.schema: Schema = transaction.last.schema
        self.infos = list(transaction.last.segments)
        self._transaction = transaction
        self._memory = memory
        self._searched: dict[str, Segment] = {}
        try:
            settle_spelling(self.schema, map(self._open, self.infos))
        except BaseException:
            transaction.close()
            raise

    def append(self, content: SegmentContent) -> SegmentInfo:
        self.infos.append(self._write(content))
        return self.infos[-1]

    def append_copy(self, segment: Segment, split: bool) -> None:
        """Its live documents. To `split` them keeps to the memory setting, but may cut a group."""
        info = segment.reader.segment()
        if info.doc_count():
            count = math.ceil(self._merge_memory(info, segment) / self._memory) if split else 1
            self.infos += [self._merged([part]) for part in segment.split(count)]

    def purge(self) -> None:
        """Write anew every segment that has deleted documents."""
        infos, self.infos = self.infos, []
        for info in infos:
            if info.has_deletions():
                self.append_copy(self._open(info), split=True)
            else:
                self.infos.append(info)

    def keep_older(self, choose: Callable[[list[SegmentInfo]], list[SegmentInfo]]) -> None:
        """Of the last commit's segments, keep those that one of Whoosh's merge types gives back."""
        committed = {info.segment_id() for info in self._transaction.last.segments}
        older = [info for info in self.infos if info.segment_id() in committed]
        self.infos = [info for info in self.infos if info.segment_id() not in committed]
        self.infos[:0] = choose(older)  # It may append segments too.

    def locate(self, docnum: int) -> tuple[SegmentInfo, int]:
        """A document's segment, and its number there."""
        rest = int(docnum)
        for info in self.infos:
            if 0 <= rest < info.doc_count_all():
                return info, rest
            rest -= info.doc_count_all()
        raise IndexingError(f"No document number {docnum} in this index.")

    def delete(self, name: str, terms: Collection[bytes]) -> int:
        """Delete the documents that have any of the terms, and count them."""
        deleted = 0
        for info in self.infos:
            if info.segment_id() not in self._searched:
                self._searched[info.segment_id()] = self._open(info)
            segment = self._searched[info.segment_id()]
            with damage_reported(segment.name, MemoryError):
                docnums = list(_docnums_with(segment, name, terms))
            for docnum in docnums:
                deleted += not info.is_deleted(docnum)
                info.delete_document(docnum)
        return deleted

    def reader(self, generation: int) -> IndexReader:
        readers = [self._open(info, generation).reader for info in self.infos]
        if not readers:
            return EmptyReader(self.schema)
        return readers[0] if len(readers) == 1 else MultiReader(readers, generation)

    def merge(self, optimize: bool) -> None:
        """Merge small segments and shed deleted documents, as far as the memory allows."""

        def fits(run: range) -> bool:
            return sum(self._merge_memory(self.infos[number]) for number in run) <= self._memory

        self.release()
        self.infos = [info for info in self.infos if info.doc_count()]
        older = {info.segment_id() for info in self.infos}
        choose = next_optimizing_merge if optimize else next_merge
        while run := choose([info.doc_count() for info in self.infos], fits):
            self._rewrite(run)
        for number, info in enumerate(self.infos):
            alone = range(number, number + 1)
            if _live_share(info) < (1 if optimize else _MOSTLY_LIVE) and fits(alone):
                self._rewrite(alone)
            elif optimize and info.segment_id() in older and self._holds_removed_fields(info):
                self._rewrite(alone)  # Whatever memory it takes: those values must not stay.

    def release(self) -> None:
        """Unmap every file, as Windows removes none that is mapped."""
        self._searched.clear()

    def _open(self, info: SegmentInfo, generation: int | None = None) -> Segment:
        with loss_reported():
            return Segment.open(self._transaction.storage, self.schema, info, generation)

    def _write(self, content: SegmentContent) -> SegmentInfo:
        self._transaction.lock.check()
        storage, indexname = self._transaction.storage, self._transaction.last.indexname
        info, segment = write_segment(storage, indexname, self.schema, content)
        SHARED_CACHES.hold(storage, segment.cache)
        return info

    def _merged(self, segments: Sequence[Segment]) -> SegmentInfo:
        with ExitStack() as stack:
            for segment in segments:
                stack.enter_context(segment.verified())
            return self._write(merged_content(self.schema, segments))

    def _rewrite(self, run: range) -> None:
        self.infos[run.start : run.stop] = [self._merged([self._open(self.infos[n]) for n in run])]

    def _holds_removed_fields(self, info: SegmentInfo) -> bool:
        if type(info) is not W3Segment:
            return False
        segment = self._open(info)
        with segment.verified():
            return holds_removed_fields(segment.reader)

    def _merge_memory(self, info: SegmentInfo, segment: Segment | None = None) -> float:
        if type(info) is not W3Segment:  # Another codec's segments stay as they are.
            return math.inf
        if (footprint := known_footprint(info)) is None:
            segment = segment or self._open(info)
            with segment.verified():
                footprint = measure_footprint(info, segment.reader)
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
