# cython: infer_types=True
"""Where words stand in documents, and how they follow one another.

A place is row << 32 | position, where a row is a document's index in the list at hand. Places
come in ascending order.
"""

from typing import Any

import cython
import numpy as np


@cython.final
@cython.cclass
class _Numbers:
    """Unsigned numbers of any width."""

    count: cython.Py_ssize_t
    width: cython.int
    narrow: cython.const[cython.uchar][::1]
    middle: cython.const[cython.ushort][::1]
    wide: cython.const[cython.uint][::1]

    def __init__(self, values: Any) -> None:
        self.count, self.width = len(values), values.itemsize
        if self.width == 1:
            self.narrow = values.view(np.uint8).data
        elif self.width == 2:
            self.middle = values.view(np.uint16).data
        else:
            self.wide = values.astype(np.uint32, copy=False).data

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def get(self, at: cython.Py_ssize_t) -> cython.longlong:
        if self.width == 1:
            return self.narrow[at]
        if self.width == 2:
            return self.middle[at]
        return self.wide[at]


@cython.final
@cython.cclass
class SegmentPositions:
    """`marks` gives where the positions of every `marked`-th posting start."""

    stop: cython.Py_ssize_t  # The number after its last document's.
    tfs: _Numbers
    positions: _Numbers
    marks: cython.const[cython.longlong][::1]
    marked: cython.Py_ssize_t

    def __init__(self, stop: int, tfs: Any, positions: Any, marks: Any, marked: int) -> None:
        self.stop, self.tfs, self.positions = stop, _Numbers(tfs), _Numbers(positions)
        self.marks, self.marked = marks.data, max(marked, 1)

    @cython.cfunc
    @cython.exceptval(-1)
    def start_of(self, posting: cython.Py_ssize_t) -> cython.longlong:
        mark = posting // self.marked
        if posting >= self.tfs.count or mark >= len(self.marks):
            raise IndexError("A posting has no positions.")
        start: cython.longlong = self.marks[mark]
        for earlier in range(mark * self.marked, posting):
            start += self.tfs.get(earlier)
        if not 0 <= start <= self.positions.count - self.tfs.get(posting):
            raise IndexError("A posting's positions lie outside their array.")
        return start


def read_places(
    segments: list[SegmentPositions],
    docnums: cython.const[cython.longlong][:],
    postings: cython.const[cython.longlong][::1],
) -> Any:
    """The places of one posting of each document, which is -1 for none."""
    rows: cython.Py_ssize_t = min(len(docnums), len(postings))
    runs: cython.longlong[:, ::1] = np.zeros((rows, 3), np.int64)  # Segment, start and tf.
    segment: SegmentPositions
    total: cython.Py_ssize_t = 0
    for row in range(rows):
        if postings[row] >= 0:
            for number in range(len(segments)):
                segment = segments[number]
                if docnums[row] < segment.stop:
                    runs[row, 0], runs[row, 1] = number, segment.start_of(postings[row])
                    runs[row, 2] = segment.tfs.get(postings[row])
                    total += runs[row, 2]
                    break
    found = np.empty(total, np.int64)
    places: cython.longlong[::1] = found
    total = 0
    for row in range(rows):
        if runs[row, 2]:
            segment = segments[runs[row, 0]]
            first: cython.longlong = row
            for at in range(runs[row, 1], runs[row, 1] + runs[row, 2]):
                places[total] = first << 32 | segment.positions.get(at)
                total += 1
    return found


def following(
    earlier: cython.const[cython.longlong][::1],
    later: cython.const[cython.longlong][::1],
    slop: cython.longlong,
    seams: cython.const[cython.longlong][:],
) -> Any:
    """Those of `later` that lie 1 to `slop` positions after one of `earlier`.

    `seams` may give each row the position at which another text starts. No step crosses that.
    """
    found = np.empty(len(later), np.int64)
    kept: cython.longlong[::1] = found
    count: cython.Py_ssize_t = 0
    passed: cython.Py_ssize_t = 0
    for at in range(len(later)):
        place = later[at]
        while passed < len(earlier) and earlier[passed] < place:
            passed += 1
        if not passed or place - earlier[passed - 1] > slop:
            continue
        row = place >> 32
        if 0 <= row < len(seams) and earlier[passed - 1] < (row << 32) + seams[row] <= place:
            continue
        kept[count] = place
        count += 1
    return found[:count]


def add_transitions(
    earlier: cython.const[cython.longlong][::1],
    later: cython.const[cython.longlong][::1],
    first_gap: cython.longlong,
    weights: cython.const[cython.double][::1],
    sums: cython.double[::1],
) -> None:
    """Add `weights[gap - first_gap]` to a row's sum for each gap from `earlier` to `later`."""
    passed: cython.Py_ssize_t = 0
    for at in range(len(earlier)):
        nearest, row = earlier[at] + first_gap, earlier[at] >> 32
        while passed < len(later) and later[passed] < nearest:
            passed += 1
        for other in range(passed, len(later)):
            gap = later[other] - nearest
            if not (0 <= gap < len(weights) and 0 <= row < len(sums)):
                break
            sums[row] += weights[gap]
