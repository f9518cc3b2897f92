"""Category labels, and what they say about terms."""

import logging
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whoosh_tfidf.arrays import Floats, Ints, grouped, spread, starts_of
from whoosh_tfidf.index.postings import Postings
from whoosh_tfidf.index.term_set import TermSet

log = logging.getLogger("whoosh_tfidf")

_NO_GAIN = 1e-12


class Labels:
    """The labels of live documents, numbered in the order of their names.

    A document with several labels is one observation for each.
    """

    def __init__(self, name: str, terms: TermSet, members: Postings, size: int) -> None:
        """`members` are the postings of all the `terms`, in an index of `size` documents."""
        used, codes = grouped(members.owners, len(terms))
        self._name = name
        self.terms = terms.subset(used)
        self.sizes = np.bincount(codes, minlength=len(used))
        counts = np.bincount(members.docnums, minlength=size)
        # Each document's labels are a run of `codes`.
        self.codes = codes.astype(np.int32).take(members.docnums.argsort(kind="stable"))
        self.starts = starts_of(counts).astype(np.int32)
        # A short cut that stays in the CPU's cache: the only label, if it fits a byte, or else -1.
        self.sole = np.full(len(counts), -1, np.int8)
        self.sole[members.docnums] = np.where(codes < 128, codes, -1)
        self.sole[counts > 1] = -1
        self.are_single = bool(counts.max(initial=0) <= 1)
        self._warned = False
        self.nbytes = self.codes.nbytes + self.starts.nbytes + self.sole.nbytes + self.terms.nbytes

    @cached_property
    def names(self) -> list[str]:
        return [term.decode() for term in self.terms.tolist()]

    def of(self, docnums: Ints) -> tuple[Ints, Ints]:
        """For each observation among these documents: its index in `docnums`, and its label."""
        starts = self.starts.take(docnums)
        counts = self.starts[1:].take(docnums) - starts
        if self.are_single:
            rows = counts.nonzero()[0]
            return rows, self.codes.take(starts.take(rows))
        return np.arange(len(docnums)).repeat(counts), self.codes.take(spread(starts, counts))

    def gain(self, postings: Postings, ratio: bool = False) -> Floats:
        """Each term's information gain in bits, or its gain ratio."""
        if len(self.sizes) < 2:
            self._warn()
            return np.ones(postings.term_count)
        _, cells, term, label = self._cells(postings)
        inside = np.bincount(cells).astype(np.float64)
        return self.gain_of(term, label, inside, postings.term_count, ratio)

    def gain_of(self, term: Ints, label: Ints, inside: Floats, terms: int, ratio: bool) -> Floats:
        """`gain`, from the number of documents for each term and label that meet."""
        total, size = float(self.sizes.sum()), self.sizes[label].astype(np.float64)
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
        means = np.bincount(cells, values[rows]) / self.sizes[label]
        counts = np.bincount(rows, minlength=len(values))
        sums = np.bincount(rows, means[cells], len(values))
        # An unlabelled document is its own class.
        return np.divide(sums, counts, out=values.copy(), where=counts > 0)

    def class_means(self, postings: Postings, values: Floats) -> tuple[Ints, Ints, Floats]:
        """For each term and label that meet: the two, and the mean over that label's documents."""
        term, label, sums = self.class_sums(postings, values)
        return term, label, sums / self.sizes[label]

    def class_sums(self, postings: Postings, values: Floats) -> tuple[Ints, Ints, Floats]:
        rows, cells, term, label = self._cells(postings)
        return term, label, np.bincount(cells, values[rows]).astype(np.float64, copy=False)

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
                self._name,
            )


def _bits(count: NDArray[Any], expected: NDArray[Any] | float) -> Floats:
    """count · log2(count / expected), and 0 where the count is 0."""
    return count * np.log2(np.divide(count, expected, out=np.ones(len(count)), where=count > 0))
