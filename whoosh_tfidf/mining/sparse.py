"""The two products of sparse and dense matrices that classification needs."""

import numpy as np

from whoosh_tfidf.arrays import Floats, Ints, run_heads


class Sparse:
    """A matrix X, given as its entries. Those whose row is negative are left out.

    A dense operand is taken a line at a time, which keeps each pass within the CPU's cache.
    """

    def __init__(self, rows: Ints, columns: Ints, values: Floats) -> None:
        kept = (rows >= 0).nonzero()[0]
        kept = kept[columns[kept].argsort(kind="stable")]
        columns = columns[kept]
        self._heads = run_heads(columns).nonzero()[0]
        self._rows, self._values = rows[kept].astype(np.int32), values[kept].astype(np.float32)
        self.columns = columns[self._heads]  # Those that have entries.

    def after(self, dense: Floats) -> Floats:
        """dense · X, with a column for each of `columns`."""
        rows, values = self._widened()
        return np.array([self._sums(line, rows, values) for line in dense])

    def add_kernel(self, dense: Floats, total: Floats) -> None:
        """total += dense · X · Xᵀ."""
        rows, values = self._widened()
        sizes = np.diff(self._heads, append=len(rows))
        for line, sums in zip(dense, total, strict=True):
            np.add.at(sums, rows, self._sums(line, rows, values).repeat(sizes) * values)

    def _sums(self, line: Floats, rows: Ints, values: Floats) -> Floats:
        return np.add.reduceat(line.take(rows) * values, self._heads)

    def _widened(self) -> tuple[Ints, Floats]:
        return self._rows.astype(np.intp), self._values.astype(np.float64)
