"""A field's values as codes, to sort and count by."""

from typing import Any, NamedTuple

import numpy as np

from whoosh_tfidf.arrays import Ints
from whoosh_tfidf.index.field import FieldStatistics
from whoosh_tfidf.index.statistics import IndexStatistics
from whoosh_tfidf.segments.labels import value_terms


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
