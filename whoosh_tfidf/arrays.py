"""Ragged lists held as flat arrays, such as the postings of many terms."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

NO_INTS: Ints = np.empty(0, np.intp)
NO_FLOATS: Floats = np.empty(0)


def starts_of(counts: ArrayLike) -> Ints:
    """Where each run starts, and then where the last one ends."""
    counts = np.asarray(counts)
    starts = np.zeros(len(counts) + 1, np.int64)
    starts[1:] = counts
    return starts.cumsum(out=starts)


def spread(starts: Ints, counts: Ints) -> Ints:
    """The indexes of runs: start, start + 1, ... for each, joined."""
    counts = counts.astype(np.intp, copy=False)
    shifts = (starts - counts.cumsum() + counts).repeat(counts)
    return shifts + np.arange(len(shifts))


def slabs(starts: Ints, size: int) -> list[tuple[int, int]]:
    """Ranges of whole runs with about `size` items in each, to keep temporary arrays small."""
    cuts = starts.searchsorted(np.arange(size, starts[-1], size))
    return list(pairwise(sorted({0, *cuts.tolist(), len(starts) - 1})))


def run_heads(ordered: NDArray[Any]) -> Mask:
    """Marks the first of each run of equal values."""
    heads = np.ones(len(ordered), np.bool_)
    heads[1:] = ordered[1:] != ordered[:-1]
    return heads


def distinct(values: Ints) -> Ints:
    """The values in order, once each. Several times faster than np.unique."""
    ordered = np.sort(values)
    return ordered[run_heads(ordered)]


def grouped(values: Ints, bound: int) -> tuple[Ints, Ints]:
    """The distinct values in order, and each value's index among them. All are below `bound`."""
    if len(values) * 64 < bound:
        unique = distinct(values)
        return unique, unique.searchsorted(values)
    seen = np.zeros(bound, np.bool_)
    seen[values] = True
    unique = seen.nonzero()[0]
    indexes = np.empty(bound, np.intp)
    indexes[unique] = np.arange(len(unique))
    return unique, indexes.take(values)


def locate(ordered: Ints, wanted: Ints) -> tuple[Ints, Ints]:
    """For the wanted values that are present: their indexes in `ordered`, and in `wanted`."""
    if not len(ordered):
        return NO_INTS, NO_INTS
    places = ordered.searchsorted(wanted)
    found = (ordered.take(places, mode="clip") == wanted).nonzero()[0]
    return places.take(found), found


def mask_of(groups: Iterable[Ints], size: int) -> Mask:
    mask = np.zeros(size, np.bool_)
    for indexes in groups:
        mask[indexes] = True
    return mask


def repeated(values: NDArray[Any], count: int) -> NDArray[Any]:
    """A single value as `count` of them, at no cost. Any other array stays as it is."""
    return np.ndarray(count, values.dtype, values, strides=0) if len(values) == 1 else values


def narrowed(values: Ints) -> Ints:
    """Non-negative integers in the smallest type that holds them."""
    return values.astype(np.min_scalar_type(int(values.max(initial=0))), copy=False)
