"""One field's arrays, joined across segments and without deleted documents."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from whoosh.fields import FieldType, Schema

from whoosh_tfidf.arrays import NO_INTS, Floats, Ints, Mask, distinct, locate, spread
from whoosh_tfidf.index.labels import Labels
from whoosh_tfidf.index.memory import Cache, Memo
from whoosh_tfidf.index.postings import ManyPostings, Postings, idf
from whoosh_tfidf.index.term_set import TermSet
from whoosh_tfidf.kernels.scoring import TopK
from whoosh_tfidf.segments.decoding import retyped
from whoosh_tfidf.segments.field_arrays import FieldArrays

_BATCH = 1 << 16  # Postings in one pass over many terms: few enough to stay in the CPU's cache.

Selector = slice | Ints


class Index(Protocol):
    """What a field takes from its commit."""

    schema: Schema
    size: int
    doc_count: int
    memo: Memo
    top_k: TopK

    @property
    def live(self) -> Mask: ...

    @property
    def segments(self) -> Sequence[Any]: ...

    def field_type(self, name: str) -> FieldType: ...

    def labels(self, name: str) -> Labels: ...


class FieldStatistics:
    def __init__(self, index: Index, name: str, parts: Sequence[FieldArrays]) -> None:
        self.index = index
        self.name = name
        self.parts = parts
        self.doc_count = index.doc_count
        self.offsets = np.cumsum([0, *(len(part.length) for part in parts)]).tolist()
        self._has_deletions = index.doc_count < index.size
        self._boosted = any(len(part.boosts) > 1 or part.boosts[0] != 1 for part in parts)

    @cached_property
    def has_positions(self) -> bool:
        format_ = self.index.schema[self.name].format
        return format_ is not None and format_.supports("positions")

    @cached_property
    def max_tf(self) -> Ints:
        return _joined([part.max_tf for part in self.parts])

    @cached_property
    def length(self) -> Ints:
        return _joined([part.length for part in self.parts])

    @cached_property
    def total_length(self) -> int:
        return int((self.length * self.index.live).sum())

    @cached_property
    def mean_length(self) -> float:
        return self.total_length / max(self.index.doc_count, 1)

    @cached_property
    def idfs(self) -> Cache[int, float]:
        """By df."""
        doc_count = self.index.doc_count
        return Cache(lambda df: float(idf(doc_count, df)))

    @property
    def vocabulary(self) -> TermSet:
        """Every term, including those that only deleted documents hold."""
        return self.index.memo.of(("vocabulary", self.name), self.all_terms)

    def labels(self, category_field: str) -> Labels:
        return self.index.labels(category_field)

    def as_labels(self) -> Labels:
        """Each term as a label of its documents."""
        terms = self.all_terms()
        return Labels(self.name, terms, self.postings_of(terms), self.index.size)

    def all_terms(self) -> TermSet:
        return TermSet.whole([part.terms for part in self.parts])

    def select(self, numbers: Sequence[range | Ints]) -> TermSet:
        """The terms with these ascending numbers in each segment."""
        return TermSet.union([part.terms for part in self.parts], numbers)

    def numbers(self, term: bytes) -> list[int]:
        """The term's number in each segment, or -1."""
        return [part.terms.number(term) for part in self.parts]

    def starting(self, start: bytes) -> TermSet:
        return self.select([part.terms.with_prefix(start) for part in self.parts])

    def find(self, terms: Sequence[bytes]) -> TermSet:
        """Those of the terms that the field has, in order and once each."""
        return self.find_many(terms)[0]

    def find_many(self, terms: Sequence[bytes]) -> tuple[TermSet, Ints]:
        """`find`, and each term's index in the result or -1."""
        numbers = [np.fromiter(map(part.terms.number, terms), np.intp) for part in self.parts]
        found = self.select([distinct(each[each >= 0]) for each in numbers])
        indexes = np.full(len(terms), -1)
        for segment, present, own in found.by_segment():
            at, given = locate(own, numbers[segment])
            indexes[given] = present[at]
        return found, indexes

    def postings(self, term: bytes) -> Postings:
        selectors = [
            (segment, _runs(self.parts[segment].posting_starts, number))
            for segment, number in enumerate(self.numbers(term))
            if number >= 0
        ]
        return Postings(self, *self._live(self._gather(selectors)))

    def postings_of(self, terms: TermSet) -> ManyPostings:
        selectors: list[tuple[int, Selector]] = []
        owners = []
        for segment, present, numbers in terms.by_segment():
            starts = self.parts[segment].posting_starts
            selectors.append((segment, _runs(starts, numbers)))
            owners.append(present.repeat(starts[numbers + 1] - starts[numbers]))
        docnums, tfs, boosts, owner = self._live([*self._gather(selectors), _joined(owners)])
        return ManyPostings(self, docnums, tfs, boosts, owner, len(terms))

    def batches(self, terms: TermSet | None = None) -> Iterator[tuple[slice, ManyPostings]]:
        """The postings of many terms (by default all), some whole terms at a time."""
        terms = self.vocabulary if terms is None else terms
        ends = self.posting_counts(terms).cumsum()
        start = 0
        while start < len(terms):
            done = ends[start - 1] if start else 0
            stop = max(start + 1, int(ends.searchsorted(done + _BATCH, "right")))
            yield slice(start, stop), self.postings_of(terms.subset(slice(start, stop)))
            start = stop

    def posting_counts(self, terms: TermSet) -> Ints:
        """Each term's document count with deleted documents included, which costs no pass."""
        counts = np.zeros(len(terms), np.int64)
        for segment, present, numbers in terms.by_segment():
            starts = self.parts[segment].posting_starts
            counts[present] += starts[numbers + 1] - starts[numbers]
        return counts

    def document_counts(self, terms: TermSet) -> Ints:
        """The live documents that hold each term."""
        counts = self.posting_counts(terms)
        if self._has_deletions:
            for some, postings in self.batches(terms):
                counts[some] = np.bincount(postings.owners, minlength=postings.term_count)
        return counts

    def occurrences_starting(self, start: bytes) -> int:
        """Of the terms that begin so, in live documents."""
        total = 0
        for part, first in zip(self.parts, self.offsets, strict=False):
            if not (run := part.terms.with_prefix(start)):
                continue
            if self._has_deletions:
                some = _runs(part.posting_starts, run)
                is_live = self.index.live[first:].take(part.docnums[some])
                total += int((part.tfs[some] * is_live).sum())
            else:
                total += part.position_starts[run.stop] - part.position_starts[run.start]
        return int(total)

    def mark(self, numbers: Sequence[range | Ints], mask: Mask) -> None:
        """Set the mask for the live documents that hold any of these terms of each segment."""
        for part, offset, chosen in zip(self.parts, self.offsets, numbers, strict=False):
            if len(chosen):
                docnums = part.docnums[_runs(part.posting_starts, chosen)]
                mask[offset:][docnums.astype(np.intp)] = True
        if self._has_deletions:
            mask &= self.index.live

    def held_by(self, docnum: int, terms: TermSet) -> TermSet:
        """Those of the terms that a document holds."""
        held = [at.start + p.owners[p.docnums == docnum] for at, p in self.batches(terms)]
        return terms.subset(np.sort(_joined(held)))

    def occurrences(self, terms: TermSet) -> tuple[Ints, Ints]:
        """Each occurrence of the terms, in no promised order: its gapless place, and its term."""
        postings = self.postings_of(terms)
        chosen = [(segment, numbers) for segment, _, numbers in terms.by_segment()]
        return self._places(chosen), postings.owners.repeat(postings.tf.astype(np.intp))

    def _places(self, chosen: Sequence[tuple[int, int | Ints]]) -> Ints:
        found = []
        for segment, numbers in chosen:
            part = self.parts[segment]
            if not len(part.positions):
                raise retyped(self.name)
            postings = _runs(part.posting_starts, numbers)
            positions = part.steps if len(part.steps) else part.positions
            places = np.add(part.docnums[postings], self.offsets[segment], dtype=np.int64) << 32
            places = places.repeat(part.tfs[postings])
            places += positions[_runs(part.position_starts, numbers)]
            found.append(places)
        places = _joined(found)
        return places[self.index.live[places >> 32]] if self._has_deletions else places

    def _gather(self, selectors: list[tuple[int, Selector]]) -> list[Any]:
        docnums, tfs = [], []
        boosts: list[Floats] = []
        for segment, chosen in selectors:
            part = self.parts[segment]
            numbers = part.docnums[chosen].astype(np.intp)
            if segment:
                numbers += self.offsets[segment]
            docnums.append(numbers)
            tfs.append(part.tfs[chosen])
            if self._boosted:
                boost = part.boosts[chosen] if len(part.boosts) > 1 else part.boosts
                boosts.append(np.full(len(numbers), boost, np.float64))
        return [_joined(docnums), _joined(tfs), _joined(boosts) if self._boosted else None]

    def _live(self, columns: list[Any]) -> list[Any]:
        """Filter parallel arrays, of which the first holds document numbers."""
        if self._has_deletions and not (live := self.index.live[columns[0]]).all():
            return [None if column is None else column[live] for column in columns]
        return columns


def _runs(starts: Ints, numbers: int | range | Ints) -> Selector:
    """Selects the items of one term, or of ascending terms."""
    if isinstance(numbers, int):
        return slice(starts.item(numbers), starts.item(numbers + 1))
    if isinstance(numbers, range) or numbers[-1] - numbers[0] == len(numbers) - 1:
        return slice(starts[numbers[0]], starts[numbers[-1] + 1])
    return spread(starts[numbers], starts[numbers + 1] - starts[numbers])


def _joined(arrays: list[NDArray[Any]]) -> NDArray[Any]:
    if len(arrays) == 1:
        return arrays[0]
    return np.concatenate(arrays) if arrays else NO_INTS
