"""Whether two rankings differ by more than chance."""

import numpy as np
from numpy.typing import ArrayLike

_ROUNDS = 1 << 14


def paired_test(a: ArrayLike, b: ArrayLike) -> float:
    """The two-sided p-value of Fisher's randomisation test on the mean of a - b.

    It is exact for up to 14 pairs that differ, and beyond that drawn with a fixed seed.
    """
    from scipy.stats import permutation_test

    differences = np.asarray(a, np.float64) - np.asarray(b, np.float64)
    differences = differences[differences != 0]
    if len(differences) < 2:
        return 1.0
    result = permutation_test(
        [differences / abs(differences).sum()],
        # Rounding keeps sums equal that differ only by the order of their terms.
        lambda signed, axis: abs(signed.sum(axis)).round(12),
        permutation_type="samples",
        alternative="greater",
        n_resamples=_ROUNDS,
        batch=256,
        random_state=np.random.default_rng(0),
    )
    return float(result.pvalue)
