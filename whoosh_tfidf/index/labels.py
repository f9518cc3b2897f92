"""Category labels, and what they say about terms."""

from __future__ import annotations

import logging
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from whoosh_tfidf.arrays import Floats, Ints, grouped, spread, starts_of

if TYPE_CHECKING:
    from whoosh_tfidf.index.field import FieldStatistics
    from whoosh_tfidf.index.postings import Postings

log = logging.getLogger("whoosh_tfidf")

_NO_GAIN = 1e-12


class Labels:
    """The labels of live documents, numbered in the order of their names.

    A document with several labels is one observation for each.
    """

    def __init__(self, field: FieldStatistics) -> None:
        terms = field.all_terms()
        members = field.postings_of(terms)
        used, codes = grouped(members.owners, len(terms))
        self.field = field
        self.terms = terms.subset(used)
        self.sizes = np.bincount(codes, minlength=len(used))
        self._codes = codes[members.docnums.argsort(kind="stable")]
        self._starts = starts_of(np.bincount(members.docnums, minlength=field.index.size))
        self._single = bool(np.diff(self._starts).max(initial=0) <= 1)
        self._warned = False
        self.nbytes = self._codes.nbytes + self._starts.nbytes + self.terms.nbytes

    @cached_property
    def names(self) -> list[str]:
        return [term.decode() for term in self.terms.tolist()]

    def of(self, docnums: Ints) -> tuple[Ints, Ints]:
        """For each observation among these documents: its index in `docnums`, and its label."""
        starts = self._starts.take(docnums)
        counts = self._starts[1:].take(docnums) - starts
        if self._single:
            rows = counts.nonzero()[0]
            return rows, self._codes.take(starts.take(rows))
        return np.arange(len(docnums)).repeat(counts), self._codes.take(spread(starts, counts))

    def gain(self, postings: Postings, ratio: bool = False) -> Floats:
        """Each term's information gain in bits, or its gain ratio."""
        terms = postings.term_count
        if len(self.sizes) < 2:
            self._warn()
            return np.ones(terms)
        _, cells, term, label = self._cells(postings)
        total, size = float(self.sizes.sum()), self.sizes[label].astype(np.float64)
        inside = np.bincount(cells).astype(np.float64)  # Of this label, and with this term.
        present = np.bincount(term, inside, terms)
        absent = total - present
        # IG is the mutual information of term and label. As a sum over the cells of their table,
        # it loses no digits to a difference of entropies, and needs only the cells that occur.
        in_cells = _bits(inside, present[term] * size / total)
        in_cells += _bits(size - inside, absent[term] * size / total)
        elsewhere = total - np.bincount(term, size, terms)  # Labels that never have the term.
        gain = _bits(elsewhere, absent * elsewhere / total)
        gain += np.bincount(term, in_cells, terms)
        gain /= total
        gain[gain < _NO_GAIN] = 0
        if not ratio:
            return gain
        entropy = -(_bits(present, total) + _bits(absent, total)) / total
        return np.divide(gain, entropy, out=np.zeros(terms), where=entropy > 0)

    def class_mean(self, postings: Postings, values: Floats) -> Floats:
        rows, cells, _, label = self._cells(postings)
        means = self._means(cells, values[rows], label)
        counts = np.bincount(rows, minlength=len(values))
        sums = np.bincount(rows, means[cells], len(values))
        # An unlabelled document is its own class.
        return np.divide(sums, counts, out=values.copy(), where=counts > 0)

    def class_means(self, postings: Postings, values: Floats) -> tuple[Ints, Ints, Floats]:
        """For each term and label that meet: the two, and the mean over that label's documents."""
        rows, cells, term, label = self._cells(postings)
        return term, label, self._means(cells, values[rows], label)

    def _means(self, cells: Ints, values: Floats, label: Ints) -> Floats:
        return np.bincount(cells, values) / self.sizes[label]

    def _cells(self, postings: Postings) -> tuple[Ints, Ints, Ints, Ints]:
        """Each observation's posting and cell; each cell's term and label."""
        rows, labels = self.of(postings.docnums)
        width = max(len(self.sizes), 1)
        keys, cells = grouped(postings.owners[rows] * width + labels, postings.term_count * width)
        return rows, cells, keys // width, keys % width

    def _warn(self) -> None:
        if not self._warned:
            self._warned = True
            log.warning(
                "Field %r has fewer than two labels, so there is no information gain to use."
                " The gain factor is 1.",
                self.field.name,
            )


def _bits(count: NDArray[Any], expected: NDArray[Any] | float) -> Floats:
    """count · log2(count / expected), and 0 where the count is 0."""
    return count * np.log2(np.divide(count, expected, out=np.ones(len(count)), where=count > 0))
