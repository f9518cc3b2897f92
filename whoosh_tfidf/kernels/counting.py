# cython: infer_types=True
"""Counts and selections over the codes that hits have in a field."""

from typing import Any

import cython
import numpy as np


def tally(codes: cython.const[cython.int][::1]) -> list[tuple[int, int]]:
    """(code, count) for the codes that are not negative: commonest first, and then by code."""
    largest: cython.int = -1
    for at in range(len(codes)):
        largest = max(codes[at], largest)
    found = np.zeros(cython.cast(cython.longlong, largest) + 2, np.int64)
    counts: cython.longlong[::1] = found
    for at in range(len(codes)):
        counts[max(codes[at], -1) + 1] += 1
    order = [(-counts[code], code - 1) for code in range(1, len(counts)) if counts[code]]
    return [(code, -count) for count, code in sorted(order)]


def lowest(codes: cython.const[cython.int][::1], limit: cython.Py_ssize_t) -> Any:
    """The indexes of the `limit` lowest codes, by code and then index, for a small limit."""
    found = np.empty(min(max(limit, 0), len(codes)), np.int64)
    kept: cython.longlong[::1] = found
    count: cython.Py_ssize_t = 0
    for at in range(len(codes) if len(kept) else 0):
        if count == len(kept) and codes[at] >= codes[kept[count - 1]]:
            continue
        count = min(count + 1, len(kept))
        place = count - 1
        while place and codes[kept[place - 1]] > codes[at]:
            kept[place] = kept[place - 1]
            place -= 1
        kept[place] = at
    return found
