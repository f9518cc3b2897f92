"""What a weighting formula sees: a term's live postings and their statistics."""

from typing import Any, Protocol

import numpy as np

from whoosh_tfidf.arrays import Floats, Ints

FLOOR = 1e-9  # The least weight of a term that is there.

Statistic = Any  # A float, or an array with a value for each posting. Formulas take either.


class Classes(Protocol):
    def gain(self, postings: "Postings", ratio: bool = False) -> Floats: ...

    def class_mean(self, postings: "Postings", values: Floats) -> Floats: ...


class Field(Protocol):
    """What postings take from their field."""

    doc_count: int

    @property
    def max_tf(self) -> Ints: ...

    @property
    def length(self) -> Ints: ...

    @property
    def mean_length(self) -> float: ...

    def labels(self, category_field: str) -> Classes: ...


class Postings:
    """One term. Arrays have a value for each live document that holds it."""

    def __init__(self, field: Field, docnums: Ints, tfs: Ints, boosts: Floats | None) -> None:
        self.field = field
        self.docnums = docnums
        self.tf: Floats = tfs.astype(np.float64)
        self.boosts = boosts  # From index time; None where there are none.

    @property
    def max_tf(self) -> Floats:
        """The largest tf of any term in each document."""
        return self.field.max_tf.take(self.docnums).astype(np.float64)

    @property
    def length(self) -> Floats:
        """The sum of all tfs in each document."""
        return self.field.length.take(self.docnums).astype(np.float64)

    @property
    def mean_length(self) -> float:
        return self.field.mean_length

    @property
    def doc_count(self) -> int:
        """N: the live documents in the index."""
        return self.field.doc_count

    @property
    def df(self) -> Statistic:
        return self.for_each_posting(self.dfs)

    @property
    def cf(self) -> Statistic:
        """The term's total count."""
        return self.for_each_posting(self.totals(self.tf))

    @property
    def idf(self) -> Statistic:
        """ln(N / df)."""
        return self.for_each_posting(idf(self.doc_count, self.dfs))

    @property
    def collection_max_tf(self) -> Statistic:
        """The term's largest tf in any document."""
        largest = np.zeros(self.term_count)
        np.maximum.at(largest, self.owners, self.tf)
        return largest[self.owners]

    def gain(self, category_field: str) -> Statistic:
        """The term's information gain over the labels, in bits."""
        return self.field.labels(category_field).gain(self)[self.owners]

    def gain_ratio(self, category_field: str) -> Statistic:
        return self.field.labels(category_field).gain(self, ratio=True)[self.owners]

    def class_mean(self, category_field: str, values: Floats) -> Floats:
        """Average a value for each posting over all documents of that posting's class."""
        return self.field.labels(category_field).class_mean(self, values)

    # The rest lets the same statistics serve one term or many.

    term_count = 1

    @property
    def owners(self) -> Ints:
        """The index of each posting's term."""
        return np.zeros(len(self.docnums), np.intp)

    @property
    def dfs(self) -> Statistic:
        return float(len(self.docnums))

    def totals(self, values: Floats) -> Statistic:
        return values.sum()

    def for_each_posting(self, values: Statistic) -> Statistic:
        return values


class ManyPostings(Postings):
    """Many terms at once, in no promised order. A term's statistics repeat for each posting."""

    def __init__(
        self,
        field: Field,
        docnums: Ints,
        tfs: Ints,
        boosts: Floats | None,
        owners: Ints,
        term_count: int,
    ) -> None:
        super().__init__(field, docnums, tfs, boosts)
        self._owners = owners
        self.term_count = term_count

    @property
    def owners(self) -> Ints:
        return self._owners

    @property
    def dfs(self) -> Floats:
        """For each term. One with no live document takes 1, which keeps its IDF finite."""
        return np.bincount(self._owners, minlength=self.term_count).clip(1).astype(np.float64)

    def totals(self, values: Floats) -> Floats:
        return np.bincount(self._owners, values, self.term_count).astype(np.float64, copy=False)

    def for_each_posting(self, values: Floats) -> Floats:
        return values.take(self._owners)


def idf(doc_count: int, df: Statistic) -> Statistic:
    return np.log(doc_count / df)
