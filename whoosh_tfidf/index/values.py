"""A field's values as codes, to sort and count by."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from whoosh_tfidf.arrays import Ints, Mask, narrowed, starts_of
from whoosh_tfidf.index.field import FieldStatistics
from whoosh_tfidf.index.statistics import IndexStatistics
from whoosh_tfidf.kernels.values import count_codes, file_by_document
from whoosh_tfidf.segments.labels import value_terms

_SCAN = 16  # Documents whose codes a scan passes in the time that it takes to pick out one.


class Values:
    """Each document's terms as a run of ascending codes, which are their indexes in `terms`.

    Deleted documents have theirs too, so that every view of a commit shares this.
    """

    def __init__(self, field: FieldStatistics) -> None:
        self.terms = field.all_terms()
        # For each segment: the codes of its own terms.
        self.term_codes = [(numbers >= 0).nonzero()[0] for numbers in self.terms.numbers]
        counts = [np.bincount(part.docnums, minlength=len(part.length)) for part in field.parts]
        self.is_single = all(each.max(initial=0) <= 1 for each in counts)
        self._starts = starts_of(np.concatenate([[0], *counts])[1:]).astype(np.int32)
        self._codes, cursors = np.empty(self._starts[-1], np.int32), self._starts.copy()
        for part, first, codes in zip(field.parts, field.offsets, self.term_codes, strict=False):
            arrays = part.posting_starts, part.docnums, codes, cursors[first:], self._codes
            file_by_document(*(array.data for array in arrays))
        self.nbytes = 2 * self._starts.nbytes + self._codes.nbytes + 3 * self.terms.nbytes

    @cached_property
    def ascending(self) -> Ints:
        """Each document's least code. One that has none comes after all others."""
        return self._column(self._codes, self._starts[:-1])

    @cached_property
    def descending(self) -> Ints:
        """The same for the reverse order of the terms."""
        return self._column(len(self.terms) - 1 - self._codes, self._starts[1:] - 1)

    def counts(self, docnums: Ints) -> Ints:
        """For each code: how many of the documents have it."""
        counts = np.zeros(len(self.terms), np.int64)
        count_codes(self._starts.data, self._codes.data, docnums.data, counts.data)
        return counts

    def _column(self, codes: Ints, places: Ints) -> Ints:
        absent = self._starts[:-1] == self._starts[1:]
        return narrowed(np.append(codes, [len(self.terms)])[np.where(absent, -1, places)])


def values_of(index: IndexStatistics, name: str) -> Values:
    whole = index.whole
    return whole.memo.of(("values", name), lambda: Values(whole.field(name)))


def mark_within(
    index: IndexStatistics,
    name: str,
    spans: Sequence[tuple[bytes, bytes | None]],
    mask: Mask,
    among: Ints | None,
) -> None:
    """Set the mask for the live documents with a term in any of some ascending spans.

    It reads the terms' postings or the documents' codes, whichever is less work. Documents that
    are not `among` some live ones may be left out.
    """
    field, postings, runs = index.field(name), 0, []
    for part in field.parts:
        runs.append([part.terms.between(*span) for span in spans])
        for run in runs[-1]:
            postings += part.posting_starts.item(run.stop) - part.posting_starts.item(run.start)
    if among is not None and len(among) * _SCAN > index.size:
        among = None
    work = len(spans) * (index.size // _SCAN if among is None else len(among))
    if postings <= work or not (values := values_of(index, name)).is_single:
        field.mark(list(map(_numbers_in, runs)), mask)
        return
    codes = values.ascending if among is None else values.ascending.take(among)
    for in_segments in zip(*runs, strict=True):
        held = zip(values.term_codes, in_segments, strict=True)
        if ends := [own.item(at) for own, run in held if run for at in (run[0], run[-1])]:
            least, greatest = min(ends), max(ends)
            within = codes == least if least == greatest else (codes >= least) & (codes <= greatest)
            if among is None:
                mask |= within & index.live
            else:
                mask[among.compress(within)] = True


def _numbers_in(runs: list[range]) -> range | Ints:
    if len(runs) == 1:
        return runs[0]
    return np.fromiter(chain.from_iterable(runs), np.intp)


class Coded(NamedTuple):
    """A field's distinct values in order, and each document's index among them."""

    values: Any
    codes: Ints

    @property
    def nbytes(self) -> int:
        return self.codes.nbytes + self.values.nbytes


def column_codes(index: IndexStatistics, name: str) -> Coded:
    def join() -> Coded:
        parts = [segment.column(name) for segment in index.segments]
        values, merged = np.unique(np.concatenate([part[0] for part in parts]), return_inverse=True)
        starts = np.cumsum([0, *(len(part[0]) for part in parts)])
        codes = [merged[start:][part[1]] for start, part in zip(starts, parts, strict=False)]
        return Coded(values, np.concatenate(codes).astype(np.int32))

    return index.memo.of(("column", name), join)


def term_codes(field: FieldStatistics) -> Coded:
    """As in Whoosh, a document's last term counts, and documents with none come last."""

    def read() -> Coded:
        kind = field.index.schema[field.name]
        terms = field.select([value_terms(kind, part) for part in field.parts])
        codes = np.full(field.index.size, -1, np.int32)
        for batch, postings in field.batches(terms):
            np.maximum.at(codes, postings.docnums, (postings.owners + batch.start).astype(np.int32))
        codes[codes < 0] = len(terms)
        return Coded(terms, codes)

    return field.index.memo.of(("last terms", field.name), read)
