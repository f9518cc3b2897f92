"""One field's arrays, joined across segments and without deleted documents."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from whoosh_tfidf.arrays import NO_INTS, Floats, Ints, distinct, locate, spread
from whoosh_tfidf.index.postings import ManyPostings, Postings
from whoosh_tfidf.index.term_set import TermSet
from whoosh_tfidf.segments.decoding import retyped
from whoosh_tfidf.segments.field_arrays import FieldArrays
from whoosh_tfidf.segments.terms import Terms

if TYPE_CHECKING:
    from whoosh_tfidf.index.statistics import IndexStatistics

_BATCH = 1 << 16  # Postings in one pass over many terms: few enough to stay in the CPU's cache.

Selector = slice | Ints


class FieldStatistics:
    def __init__(self, index: IndexStatistics, name: str, parts: Sequence[FieldArrays]) -> None:
        self.index = index
        self.name = name
        self.parts = parts
        self._offsets = np.cumsum([0, *(len(part.length) for part in parts)]).tolist()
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
    def mean_length(self) -> float:
        return int(self.length[self.index.live].sum()) / max(self.index.doc_count, 1)

    @property
    def vocabulary(self) -> TermSet:
        """Every term, including those that only deleted documents hold."""
        return self.index.memo.of(("vocabulary", self.name), self.all_terms)

    def all_terms(self) -> TermSet:
        return self.select([range(len(part.terms)) for part in self.parts])

    def select(self, numbers: Sequence[range | Ints]) -> TermSet:
        """The terms with these ascending numbers in each segment."""
        return TermSet.union([part.terms for part in self.parts], numbers)

    def find(self, terms: Sequence[bytes]) -> TermSet:
        """Those of the terms that the field has, in order and once each."""
        found = ({part.terms.find(term) for term in terms} - {None} for part in self.parts)
        return self.select([np.sort(np.array(list(numbers), np.intp)) for numbers in found])

    def find_many(self, terms: Sequence[bytes]) -> tuple[TermSet, Ints]:
        """`find`, quicker for thousands of terms, and each one's index in the result or -1."""
        wanted = Terms.of(terms)
        numbers = [part.terms.find_many(wanted) for part in self.parts]
        found = self.select([distinct(each[each >= 0]) for each in numbers])
        indexes = np.full(len(terms), -1)
        for segment, present, own in found.by_segment():
            at, given = locate(own, numbers[segment])
            indexes[given] = present[at]
        return found, indexes

    def has(self, term: bytes) -> bool:
        """Whether any document holds the term, a deleted one included."""
        return any(part.terms.find(term) is not None for part in self.parts)

    def postings(self, term: bytes) -> Postings:
        selectors: list[tuple[int, Selector]] = []
        for segment, part in enumerate(self.parts):
            if (number := part.terms.find(term)) is not None:
                selectors.append((segment, _runs(part.posting_starts, number)))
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

    def holders(self, numbers: Sequence[range]) -> Ints:
        """The live documents that hold any term of a run in each segment."""
        found = np.zeros(self.index.size, np.bool_)
        for part, offset, run in zip(self.parts, self._offsets, numbers, strict=False):
            start, stop = part.posting_starts[run.start], part.posting_starts[run.stop]
            found[offset:][part.docnums[start:stop].astype(np.intp)] = True
        return (found & self.index.live).nonzero()[0]

    def held_by(self, docnum: int, terms: TermSet) -> TermSet:
        """Those of the terms that a document holds."""
        held = [at.start + p.owners[p.docnums == docnum] for at, p in self.batches(terms)]
        return terms.subset(np.sort(_joined(held)))

    def places(self, term: bytes) -> Ints:
        """Each occurrence of a term as docnum << 32 | position, in order.

        The positions are gapless: a document's occupied ones are numbered one after another.
        """
        numbers = enumerate(part.terms.find(term) for part in self.parts)
        return self._places([(at, number) for at, number in numbers if number is not None])

    def places_in(self, term: bytes, docnums: Ints) -> Ints:
        """The term's places, with their true positions, in ascending documents that all hold it."""
        found = []
        cuts = docnums.searchsorted(self._offsets).tolist() if len(self.parts) > 1 else [0, None]
        for part, offset, start, stop in zip(
            self.parts, self._offsets, cuts, cuts[1:], strict=False
        ):
            if not len(own := docnums[start:stop]) or (number := part.terms.find(term)) is None:
                continue
            if not len(part.positions):
                raise retyped(self.name)
            postings = _runs(part.posting_starts, number)
            holders, tfs = part.docnums[postings], part.tfs[postings]
            at = holders.searchsorted((own - offset).astype(holders.dtype))
            counts = tfs.take(at).astype(np.intp)
            ends = tfs[: at.item(-1) + 1].astype(np.intp).cumsum().take(at)
            firsts = ends - counts + part.position_starts.item(number)
            found.append((own << 32).repeat(counts) + part.positions.take(spread(firsts, counts)))
        return _joined(found)

    def places_of(self, terms: TermSet) -> Ints:
        """The gapless places that hold any of the terms."""
        chosen = [(segment, numbers) for segment, _, numbers in terms.by_segment()]
        return distinct(self._places(chosen))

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
            places = np.add(part.docnums[postings], self._offsets[segment], dtype=np.int64) << 32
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
                numbers += self._offsets[segment]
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


def _runs(starts: Ints, numbers: int | Ints) -> Selector:
    """Selects the items of one term, or of ascending terms."""
    if isinstance(numbers, int):
        return slice(starts.item(numbers), starts.item(numbers + 1))
    if numbers[-1] - numbers[0] == len(numbers) - 1:
        return slice(starts[numbers[0]], starts[numbers[-1] + 1])
    return spread(starts[numbers], starts[numbers + 1] - starts[numbers])


def _joined(arrays: list[NDArray[Any]]) -> NDArray[Any]:
    if len(arrays) == 1:
        return arrays[0]
    return np.concatenate(arrays) if arrays else NO_INTS
