"""Which segments a commit merges. Only neighbours merge, so documents keep their order."""

from collections.abc import Callable, Sequence

_FAN_IN = 4  # The fewest segments worth merging.
_GROWTH = 1.5  # How much a merge must grow its largest segment, which bounds the rewriting.

Fits = Callable[[range], bool]


def next_merge(sizes: Sequence[int], fits: Fits) -> range | None:
    """A run of segments of like size that fits in memory, given their numbers of documents."""
    for stop in range(len(sizes), _FAN_IN - 1, -1):
        best, total, largest = None, 0, 0
        for start in reversed(range(stop)):
            total, largest = total + sizes[start], max(largest, sizes[start])
            if stop - start >= _FAN_IN and total >= _GROWTH * largest:
                if not fits(range(start, stop)):
                    break
                best = range(start, stop)
        if best:
            return best
    return None


def next_optimizing_merge(sizes: Sequence[int], fits: Fits) -> range | None:
    """The first run of segments that fits in memory, as long as it can be."""
    for start in range(len(sizes) - 1):
        stop = start + 1
        while stop < len(sizes) and fits(range(start, stop + 1)):
            stop += 1
        if stop - start > 1:
            return range(start, stop)
    return None
