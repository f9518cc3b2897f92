"""Ridge regression over postings, with a coefficient for each document instead of each term."""

import numpy as np
from scipy.sparse import coo_array
from threadpoolctl import threadpool_limits

from whoosh_tfidf.arrays import Floats

_PENALTY = 0.5
_ROUNDS = 4


def fit(examples: coo_array, targets: Floats) -> Floats:
    """Coefficients A for which the weights W = X · A about minimise |targets − Xᵀ · W|² + λ|W|².

    X, the examples, has a row for each term and a column for each document.
    Each round adds the residuals of all categories to a basis, and solves exactly within it.
    These are block conjugate gradients: four rounds do what takes plain ones a dozen.
    """
    if not len(targets):
        return targets
    examples = examples.tocsc()[np.bincount(examples.row).nonzero()[0]]
    width, residuals = targets.shape[1], targets
    size = _ROUNDS * width
    basis, fitted = np.empty((2, len(targets), size))
    gram, wanted = np.empty((size, size)), np.empty((size, width))
    # On a busy machine, BLAS's threads wait for each other far longer than the work takes.
    with threadpool_limits(1, "blas"):
        for start in range(0, size, width):
            new, known = slice(start, start + width), slice(start + width)
            direction = (residuals / (np.linalg.norm(residuals) or 1)).astype(examples.dtype)
            image = (examples.T @ (examples @ direction)).astype(np.float64)
            basis[:, new] = direction
            fitted[:, new] = image + _PENALTY * direction
            gram[new, known], wanted[new] = image.T @ fitted[:, known], image.T @ targets
            gram[:start, new] = gram[new, :start].T
            mix = np.linalg.lstsq(gram[known, known], wanted[known], rcond=1e-11)[0]
            residuals = targets - fitted[:, known] @ mix
        return basis @ mix
