"""Some terms of a field, with the number that each has in each segment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Self

import numpy as np

from whoosh_tfidf.arrays import Ints, starts_of
from whoosh_tfidf.kernels.union import number_terms
from whoosh_tfidf.segments.terms import Terms


@dataclass(frozen=True, eq=False)
class TermSet:
    """Terms in byte order, once each."""

    tables: Sequence[Terms]
    numbers: Ints  # A row for each segment and a column for each term; -1 where it is absent.

    @classmethod
    def union(cls, tables: Sequence[Terms], chosen: Sequence[range | Ints]) -> Self:
        arrays = [np.arange(c.start, c.stop) if isinstance(c, range) else c for c in chosen]
        used = [segment for segment, numbers in enumerate(arrays) if len(numbers)]
        if len(used) > 1:
            texts = [tables[segment].take(arrays[segment]) for segment in used]
            merged = dict.fromkeys(sorted(chain.from_iterable(texts)))
            column = dict(zip(merged, range(len(merged)), strict=True))
            columns = [np.fromiter(map(column.get, terms), np.intp, len(terms)) for terms in texts]
        else:
            columns = [np.arange(len(arrays[segment])) for segment in used]
        count = max((int(places[-1]) + 1 for places in columns), default=0)
        numbers = np.full((len(tables), count), -1, np.int32)
        for segment, places in zip(used, columns, strict=True):
            numbers[segment, places] = arrays[segment]
        return cls(tables, numbers)

    @classmethod
    def whole(cls, tables: Sequence[Terms]) -> Self:
        if len(tables) < 2:
            return cls.union(tables, [range(len(table)) for table in tables])
        bounds = starts_of(list(map(len, tables)))
        text = np.concatenate([table.text for table in tables])
        starts = starts_of(np.concatenate([np.diff(table.starts) for table in tables]))
        least, columns = np.empty(len(tables), np.int64), np.empty(bounds[-1], np.int64)
        arrays = text, starts, bounds[:-1].copy(), bounds[1:], least, columns
        number_terms(*(array.data for array in arrays))
        numbers = np.full((len(tables), columns.max(initial=-1) + 1), -1, np.int32)
        for row, (start, stop) in zip(numbers, pairwise(bounds), strict=True):
            row[columns[start:stop]] = np.arange(stop - start)
        return cls(tables, numbers)

    @property
    def nbytes(self) -> int:
        return self.numbers.nbytes

    def __len__(self) -> int:
        return self.numbers.shape[1]

    def __getitem__(self, index: int) -> bytes:
        segment = int(self.numbers[:, index].argmax())
        return self.tables[segment][int(self.numbers[segment, index])]

    def subset(self, indexes: slice | Ints) -> Self:
        return type(self)(self.tables, self.numbers[:, indexes])

    def by_segment(self) -> Iterator[tuple[int, Ints, Ints]]:
        """For each segment that has any: which of these terms, and their numbers there."""
        for segment, numbers in enumerate(self.numbers):
            if len(present := (numbers >= 0).nonzero()[0]):
                yield segment, present, numbers[present].astype(np.intp)

    def numbers_by_segment(self) -> list[Ints]:
        return [numbers[numbers >= 0] for numbers in self.numbers]

    def tolist(self) -> list[bytes]:
        terms = np.empty(len(self), object)
        for segment, present, numbers in self.by_segment():
            terms[present] = np.array(self.tables[segment].take(numbers), object)
        return terms.tolist()
