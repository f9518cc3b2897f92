"""A field's postings as a matrix of terms by documents, which is summed where it lies."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from whoosh_tfidf.arrays import Floats, Ints, slabs, starts_of
from whoosh_tfidf.index.field import FieldStatistics
from whoosh_tfidf.index.labels import Labels
from whoosh_tfidf.index.term_set import TermSet
from whoosh_tfidf.kernels.matrix import add_by_document, add_by_label, pick
from whoosh_tfidf.segments.encoding.parallel import in_threads

_BLOCK = 1 << 22  # Postings and cells that are worth a thread.
# A term gets a row with a cell for every label if that takes no more than so many for each of its
# postings. A rarer one goes through numpy, where a posting costs about as much.
_CELLS_A_POSTING = 24

V = TypeVar("V")
Arrays = tuple[Ints, ...]
Cells = tuple[Ints, Ints, Floats]  # For each term and label that meet: the two, and a value.


@dataclass(frozen=True)
class Matrix:
    """A posting's entry is by_tf · by_term · by_document. The last is 0 for a deleted one."""

    field: FieldStatistics
    labels: Labels
    terms: TermSet
    counts: Ints  # Each term's postings.
    by_tf: Floats
    by_term: Floats
    by_document: NDArray[np.float32]  # Single precision stays in the CPU's cache.

    def rows(self, some: slice | Ints) -> Self:
        terms = self.terms.subset(some)
        return replace(self, terms=terms, counts=self.counts[some], by_term=self.by_term[some])

    def blocks(self, work: Callable[[slice, Self], V], most_rows: int = _BLOCK) -> Iterator[V]:
        """`work` for some rows at a time, on several cores."""
        width = len(self.labels.sizes)
        costs = np.minimum(self.counts + width, self.counts * _CELLS_A_POSTING)
        sizes = starts_of(costs.clip(_BLOCK // most_rows))
        slices = [slice(*some) for some in slabs(sizes, _BLOCK) or [(0, 0)]]
        return in_threads(lambda some: work(some, self.rows(some)), slices)

    def document_sums(self) -> Floats:
        sums = np.zeros(len(self.by_document))

        def add(postings: Arrays, own: slice) -> None:
            _call(add_by_document, *postings, self.by_tf, self.by_term, sums[own])

        self._in_each_segment(add)
        return sums * self.by_document

    def label_sums(self) -> tuple[Cells, Floats]:
        """Each term's sums over the documents of each label, and over all documents."""
        labels = self.labels
        is_common = self.counts * _CELLS_A_POSTING >= len(labels.sizes)
        common, rare = is_common.nonzero()[0], (~is_common).nonzero()[0]

        table, row_totals = np.zeros((len(common), len(labels.sizes))), np.zeros(len(common))
        for postings, own in self.rows(common)._segments():
            documents = self.by_document[own], labels.sole[own], labels.starts[own.start :]
            _call(add_by_label, *postings, self.by_tf, *documents, labels.codes, table, row_totals)
        cells = np.flatnonzero(table > 0)
        row, label = np.divmod(cells, len(labels.sizes))

        few = self.field.postings_of(self.terms.subset(rare))
        weights = self.by_tf[few.tf.astype(np.intp)] * self.by_document[few.docnums]
        rare_row, rare_label, rare_sums = labels.class_sums(few, weights)

        totals = np.zeros(len(self.terms))
        totals[common], totals[rare] = row_totals, few.totals(weights)
        term, label = np.append(common[row], rare[rare_row]), np.append(label, rare_label)
        sums = np.append(table.take(cells), rare_sums)
        return (term, label, sums * self.by_term[term]), totals * self.by_term

    def centroids(self) -> Cells:
        term, label, sums = self.label_sums()[0]
        return term, label, sums / self.labels.sizes[label]

    def sample(self, columns: Ints, count: int) -> Any:
        """A sparse array of `count` documents, given each document's column in it, or -1."""
        from scipy.sparse import coo_array

        def read(postings: Arrays, own: slice) -> tuple[Any, Any]:
            room = min(int(self.counts.sum()), len(postings[1]))
            places, entries = np.empty((2, room), np.int32), np.empty(room, np.float32)
            factors = self.by_tf, self.by_term, self.by_document[own]
            size = _call(pick, *postings, *factors, columns[own], places, entries)
            return places[:, :size], entries[:size]

        places, entries = map(np.hstack, zip(*self._in_each_segment(read), strict=True))
        return coo_array((entries, tuple(places)), (len(self.terms), count))

    def _segments(self) -> list[tuple[Arrays, slice]]:
        """For each that has documents: the first arguments of a kernel, and its documents."""
        found: list[tuple[Arrays, slice]] = []
        start = 0
        for segment, part, numbers in zip(
            self.field.index.segments, self.field.parts, self.terms.numbers, strict=True
        ):
            postings = part.posting_starts, part.docnums, part.tfs, numbers
            if segment.doc_count:
                found.append((postings, slice(start, start + segment.doc_count)))
            start += segment.doc_count
        return found

    def _in_each_segment(self, work: Callable[[Arrays, slice], V]) -> list[V]:
        each = in_threads if self.counts.sum() > _BLOCK else map
        return list(each(lambda segment: work(*segment), self._segments()))


def _call(kernel: Callable[..., V], *arrays: Any) -> V:
    return kernel(*(array.data for array in arrays))
