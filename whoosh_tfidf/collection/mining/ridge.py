"""Ridge regression over postings, with a coefficient for each document instead of each term."""

from collections.abc import Sequence

import numpy as np

from whoosh_tfidf.segments.ragged import Floats, Ints, run_heads

_PENALTY = 0.5
_ROUNDS = 4


class Block:
    """Some whole terms of the matrix X of documents by terms.

    Dense operands have a row for each category, which keeps each pass within the CPU's cache.
    """

    def __init__(self, terms: Ints, rows: Ints, weights: Floats) -> None:
        """Postings whose row is negative are left out."""
        kept = (rows >= 0).nonzero()[0]
        kept = kept[terms[kept].argsort(kind="stable")]
        terms = terms[kept]
        self._heads = run_heads(terms).nonzero()[0]
        self._rows, self._weights = rows[kept].astype(np.int32), weights[kept].astype(np.float32)
        self.terms = terms[self._heads]

    def by_term(self, by_document: Floats) -> Floats:
        """by_document · X, with a column for each of `terms`."""
        rows, weights = self._widened()
        return np.array([self._sums(line, rows, weights) for line in by_document])

    def add_kernel(self, by_document: Floats, total: Floats) -> None:
        """total += by_document · X · Xᵀ."""
        rows, weights = self._widened()
        sizes = np.diff(self._heads, append=len(rows))
        for line, sums in zip(by_document, total, strict=True):
            np.add.at(sums, rows, self._sums(line, rows, weights).repeat(sizes) * weights)

    def _sums(self, line: Floats, rows: Ints, weights: Floats) -> Floats:
        return np.add.reduceat(line.take(rows) * weights, self._heads)

    def _widened(self) -> tuple[Ints, Floats]:
        return self._rows.astype(np.intp), self._weights.astype(np.float64)


def fit(blocks: Sequence[Block], targets: Floats) -> Floats:
    """Coefficients A for which the weights W = A · X about minimise |targets − W · Xᵀ|² + λ|W|².

    Each round adds the residuals of all categories to a basis, and solves exactly within it.
    These are block conjugate gradients: four rounds do what takes plain ones a dozen.
    """
    basis = images = np.empty((0, targets.shape[1]))
    residuals = targets
    for _ in range(_ROUNDS):
        direction = residuals / (np.linalg.norm(residuals) or 1)
        image = np.zeros(targets.shape)
        for block in blocks:
            block.add_kernel(direction, image)
        basis, images = np.vstack([basis, direction]), np.vstack([images, image])
        fitted = images + _PENALTY * basis
        mix = np.linalg.lstsq(images @ fitted.T, images @ targets.T, rcond=1e-11)[0].T
        residuals = targets - mix @ fitted
    return mix @ basis
