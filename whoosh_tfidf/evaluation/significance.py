"""Whether two rankings differ by more than chance."""

import numpy as np
from numpy.typing import ArrayLike

_ROUNDS = 1 << 14
_CELLS = 1 << 21  # Signs held at a time.


def paired_test(a: ArrayLike, b: ArrayLike) -> float:
    """The two-sided p-value of Fisher's randomisation test on the mean of a - b.

    It is exact for up to 14 pairs that differ, and beyond that drawn with a fixed seed.
    """
    differences = np.asarray(a, np.float64) - np.asarray(b, np.float64)
    differences = differences[differences != 0]
    count = len(differences)
    observed = abs(differences.sum()) - 1e-12 * abs(differences).sum()

    def as_extreme(flips: np.ndarray) -> int:
        return int(np.count_nonzero(abs((1 - 2 * flips) @ differences) >= observed))

    if 1 << count <= _ROUNDS:
        return as_extreme(np.arange(1 << count)[:, None] >> np.arange(count) & 1) / (1 << count)
    random, step = np.random.default_rng(0), max(_CELLS // count, 1)
    extreme = sum(
        as_extreme(random.integers(2, size=(min(step, _ROUNDS - done), count), dtype=np.int8))
        for done in range(0, _ROUNDS, step)
    )
    # The observed signs count as a draw, so that p is never 0.
    return (extreme + 1) / (_ROUNDS + 1)
