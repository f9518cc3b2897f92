"""Ridge regression over postings, with a coefficient for each document instead of each term."""

from collections.abc import Sequence

import numpy as np

from whoosh_tfidf.arrays import Floats
from whoosh_tfidf.mining.sparse import Sparse

_PENALTY = 0.5
_ROUNDS = 4


def fit(blocks: Sequence[Sparse], targets: Floats) -> Floats:
    """Coefficients A for which the weights W = A · X about minimise |targets − W · Xᵀ|² + λ|W|².

    X has a row for each document, and each block holds some of its columns: whole terms.
    Each round adds the residuals of all categories to a basis, and solves exactly within it.
    These are block conjugate gradients: four rounds do what takes plain ones a dozen.
    """
    basis = images = np.empty((0, targets.shape[1]))
    residuals = targets
    for _ in range(_ROUNDS):
        direction = residuals / (np.sqrt(np.square(residuals).sum()) or 1)
        image = np.zeros(targets.shape)
        for block in blocks:
            block.add_kernel(direction, image)
        basis, images = np.vstack([basis, direction]), np.vstack([images, image])
        fitted = images + _PENALTY * basis
        gram, wanted = _product(images, fitted.T), _product(images, targets.T)
        mix = np.linalg.lstsq(gram, wanted, rcond=1e-11)[0].T.astype(np.float64)
        residuals = targets - _product(mix, fitted)
    return _product(mix, basis)


def _product(a: Floats, b: Floats) -> Floats:
    """a @ b without BLAS, whose threads take far longer than the work on a busy machine."""
    return np.einsum("ij,jk->ik", a, b)
