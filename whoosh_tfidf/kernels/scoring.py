# cython: infer_types=True
"""Scores straight from the mapped postings, and the exact best documents for a sum of terms.

A posting scores its shape's weight, times its boost, times its term's factor, so no weights are
cached. All that steps through postings is in this module, as compiled modules cannot share types.
It has three parts: one term's list; sets and sums of lists; and the best documents.
"""

from collections.abc import Iterable
from typing import Any

import cython
import numpy as np

if cython.compiled:
    from cython.cimports.cpython.sequence import PySequence_Fast_ITEMS

_LONG = cython.declare(cython.int, 10_000)  # Steps from which a loop lets other threads run.
_COMMON = cython.declare(cython.int, 24)  # A common term is in one of so many documents, or more.
_FEW = cython.declare(cython.int, 200)  # Postings that are not worth an outline.
_GROUP = cython.declare(cython.int, 6)  # The blocks in a group, as a shift.
_MOST_TERMS = cython.declare(cython.int, 128)  # Whose levels fit into 16 bits together.


@cython.cfunc
def _borrowed(items: list[Any]) -> cython.pp_void:
    """The items of a list that will not change, in a form that is read without the GIL."""
    return cython.cast(cython.pp_void, PySequence_Fast_ITEMS(items)) if cython.compiled else items


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _count_bits(bits: cython.ulonglong) -> cython.Py_ssize_t:
    """Among the low 32, by adding neighbours in ever wider fields."""
    bits -= (bits >> 1) & 0x55555555
    bits = (bits & 0x33333333) + ((bits >> 2) & 0x33333333)
    return (((bits + (bits >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24) & 0xFF


@cython.cfunc
def _block_shift(size: cython.Py_ssize_t) -> cython.int:
    """Smaller blocks of documents give closer bounds, but longer rows to add up."""
    shift: cython.int = 0
    while shift < 3 and size >> shift > 32_768:
        shift += 1
    return shift


@cython.final
@cython.no_gc
@cython.cclass
class Part:
    """One segment's postings under one model. Its documents are numbered from `first`."""

    first: cython.Py_ssize_t
    stop: cython.Py_ssize_t
    has_deletions: cython.bint
    lowest: cython.double
    highest: cython.double
    live: cython.const[cython.uchar][:]
    # For each term and then for their end: where its postings start, and the sum of earlier tfs.
    starts: cython.const[cython.longlong][::1]
    counts: cython.const[cython.longlong][::1]
    docnums: cython.const[cython.uint][::1]
    shapes: cython.const[cython.uint][:]
    boosts: cython.const[cython.float][:]
    shape_weights: cython.const[cython.double][::1]
    shape_tfs: cython.const[cython.double][::1]

    def __init__(
        self,
        first: int,
        live: Any,
        terms: tuple[Any, Any],
        postings: tuple[Any, Any, Any],
        shapes: tuple[Any, Any],
        bounds: tuple[Any, Any],
    ) -> None:
        """The tuples hold the arrays above, in order. `bounds` holds every weight times boost."""
        if first < 0 or any(len({*map(len, group)}) > 1 for group in (terms, postings, shapes)):
            raise IndexError("The arrays of some postings differ in length.")
        self.first, self.stop, self.live = first, first + len(live), live.data
        self.has_deletions = not (live if live.strides[0] else live[:1]).all()
        self.starts, self.counts = terms[0].data, terms[1].data
        self.docnums, self.shapes, self.boosts = (
            postings[0].data,
            postings[1].data,
            postings[2].data,
        )
        self.shape_weights, self.shape_tfs = shapes[0].data, shapes[1].data
        self.lowest, self.highest = bounds

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def weight(self, at: cython.Py_ssize_t) -> cython.double:
        return self.shape_weights[self.shapes[at]] * self.boosts[at]


@cython.final
@cython.no_gc
@cython.cclass
class _Run:
    """A term's postings in one part."""

    part: Part
    start: cython.Py_ssize_t
    stop: cython.Py_ssize_t
    before: cython.Py_ssize_t  # The term's postings in earlier parts.
    end: cython.Py_ssize_t  # The document after its part's last.

    @cython.cfunc
    def is_sound(self) -> cython.bint:
        """Whether its documents ascend, and it points nowhere outside the part."""
        if not 0 <= self.start <= self.stop <= len(self.part.docnums):
            return False
        if self.start == self.stop:
            return True
        falls: cython.uint = 0
        last_shape: cython.uint = 0
        for at in range(self.start + 1, self.stop):
            falls |= self.part.docnums[at] <= self.part.docnums[at - 1]
        for at in range(self.start, self.stop):
            last_shape = max(self.part.shapes[at], last_shape)
        is_inside = self.part.docnums[self.stop - 1] < len(self.part.live)
        return not falls and is_inside and last_shape < len(self.part.shape_weights)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def seek(self, docnum: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """The first posting at or after a document."""
        low: cython.Py_ssize_t = self.start
        own, count = docnum - self.part.first, self.stop - self.start
        while count > 1:  # Halving with no branch on the data, which a processor cannot foresee.
            half = count >> 1
            low += half * (self.part.docnums[low + half - 1] < own)
            count -= half
        return low + (count == 1 and self.part.docnums[low] < own)


@cython.final
@cython.no_gc
@cython.cclass
class PostingList:
    """A term's postings in all parts, checked once so that no later loop needs to.

    A search gives it an outline. Its `row` has each weight rounded up to a byte or, for a common
    term, the largest in each block of documents. A common term's `holders` have a bit for each
    document, in words of 32, and its `ranks` the number of postings before every second word.
    """

    parts = cython.declare(object, visibility="readonly")
    df = cython.declare(cython.Py_ssize_t, visibility="readonly")  # Live documents only.
    cf = cython.declare(cython.double, visibility="readonly")
    size: cython.Py_ssize_t
    count: cython.Py_ssize_t
    lowest: cython.double
    highest: cython.double
    runs: list[_Run]
    run_at: cython.pp_void
    run_count: cython.Py_ssize_t
    is_common: cython.bint
    has_outline: cython.bint
    holders: cython.uint[::1]
    ranks: cython.uint[::1]
    row: cython.uchar[::1]

    def __init__(self, parts: list[Part], numbers: list[int], size: cython.Py_ssize_t) -> None:
        """`numbers` has the term's number in each part, or -1. The index has `size` documents."""
        self.parts, self.size, self.runs, self.has_outline = parts, size, [], False
        self.count, self.df, self.cf, self.lowest, self.highest = 0, 0, 0, 0, 0
        reached: cython.Py_ssize_t = 0
        for at in range(min(len(parts), len(numbers))):
            number: cython.Py_ssize_t = numbers[at]
            if number >= 0:
                part: Part = parts[at]
                if number + 1 >= len(part.starts) or part.first < reached or part.stop > size:
                    raise IndexError("A term lies outside its arrays.")
                self._add_run(part, number)
                reached = part.stop
        self.run_at, self.run_count = _borrowed(self.runs), len(self.runs)
        self.is_common = self.count > _FEW and self.count * _COMMON > size

    @cython.cfunc
    def _add_run(self, part: Part, number: cython.Py_ssize_t) -> None:
        run: _Run = _Run.__new__(_Run)
        run.part, run.before, run.end = part, self.count, part.stop
        run.start, run.stop = part.starts[number], part.starts[number + 1]
        if not run.is_sound():
            raise IndexError("A posting names a document or a shape that is not there.")
        self.runs.append(run)
        self.lowest, self.highest = min(self.lowest, part.lowest), max(self.highest, part.highest)
        self.count += run.stop - run.start
        self.df += run.stop - run.start
        self.cf += part.counts[number + 1] - part.counts[number]
        for at in range(run.start, run.stop if part.has_deletions else 0):
            if not part.live[part.docnums[at]]:
                self.df -= 1
                self.cf -= part.shape_tfs[part.shapes[at]]

    @cython.cfunc
    def outline(self) -> None:
        if self.has_outline or self.count <= _FEW:
            return
        shift: cython.int = _block_shift(self.size) if self.is_common else -1
        words = (self.size >> 6) * 2 + 2 if self.is_common else 0
        holders: cython.uint[::1] = np.zeros(words, np.uint32).data
        ranks: cython.uint[::1] = np.zeros(words >> 1, np.uint32).data
        row: cython.uchar[::1] = bytearray((self.size >> shift) + 1 if words else self.count)
        with cython.nogil:
            for number in range(self.run_count):
                self._draw(cython.cast(_Run, self.run_at[number]), holders, row, shift)
            for pair in range(1, len(ranks)):
                count = _count_bits(holders[2 * pair - 2]) + _count_bits(holders[2 * pair - 1])
                ranks[pair] = ranks[pair - 1] + count
        if not self.has_outline:  # Another thread may be reading its own by now.
            self.holders, self.ranks, self.row, self.has_outline = holders, ranks, row, True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _draw(
        self, run: _Run, holders: cython.uint[::1], row: cython.uchar[::1], shift: cython.int
    ) -> cython.void:
        scale: cython.double = 254 / self.highest if self.highest > 1e-300 else 0
        # Locals, since after each write of a byte the compiler would read attributes anew.
        first, live, docnums = run.part.first, run.part.live, run.part.docnums
        shapes, weights, boosts = run.part.shapes, run.part.shape_weights, run.part.boosts
        row_start = run.before - run.start
        one: cython.uint = 1
        for at in range(run.start, run.stop):
            docnum = first + docnums[at]
            level: cython.int = 0
            if live[docnum - first]:
                level = int(weights[shapes[at]] * boosts[at] * scale + 1)
            if shift < 0:
                row[row_start + at] = level
            else:
                holders[docnum >> 5] |= one << (docnum & 31)
                row[docnum >> shift] = max(level, row[docnum >> shift])

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def posting_of(self, run: _Run, docnum: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """The posting of a live document in the run's part, or -1."""
        if self.is_common and self.has_outline:
            word: cython.ulonglong = self.holders[docnum >> 5]
            bit: cython.ulonglong = 1
            bit <<= docnum & 31
            if not word & bit:
                return -1
            at = run.start - run.before + self.ranks[docnum >> 6] + _count_bits(word & (bit - 1))
            at += (docnum >> 5 & 1) * _count_bits(self.holders[docnum >> 6 << 1])
        else:
            at = run.seek(docnum)
            if at == run.stop or run.part.first + run.part.docnums[at] != docnum:
                return -1
        return at if run.part.live[docnum - run.part.first] else -1

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def surely_lacks(self, docnum: cython.Py_ssize_t) -> cython.bint:
        if not 0 <= docnum < self.size:
            return True
        is_known = self.is_common and self.has_outline
        return is_known and not self.holders[docnum >> 5] >> (docnum & 31) & 1

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def run_after(self, docnum: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """The number of the first run whose part ends after a document."""
        passed: cython.Py_ssize_t = 0
        for number in range(self.run_count):
            passed += cython.cast(_Run, self.run_at[number]).end <= docnum
        return passed


@cython.final
@cython.no_gc
@cython.cclass
class ScoreList:
    """The documents of a posting list with their scores. It never changes."""

    postings = cython.declare(PostingList, visibility="readonly")
    df = cython.declare(cython.Py_ssize_t, visibility="readonly")
    nbytes = cython.declare(cython.Py_ssize_t, visibility="readonly")
    factor: cython.double

    def __init__(
        self, postings: PostingList, factor: cython.double, own_bytes: cython.Py_ssize_t = 0
    ) -> None:
        """`own_bytes` is the size of any arrays that were made for this list alone."""
        self.postings, self.factor, self.df = postings, factor, postings.df
        self.nbytes = own_bytes + 900 + 60 * postings.run_count
        if postings.is_common:  # With the outline that it is likely to get.
            self.nbytes += postings.size * 3 // 16 + (postings.size >> _block_shift(postings.size))
        elif postings.count > _FEW:
            self.nbytes += postings.count + 1500

    def times(self, boost: cython.double) -> Any:
        return ScoreList(self.postings, self.factor * boost)

    def read(self) -> tuple[Any, Any]:
        """The live documents in order, and their scores."""
        found = np.empty(self.df, np.int64), np.empty(self.df)
        docnums: cython.longlong[::1] = found[0]
        scores: cython.double[::1] = found[1]
        count: cython.Py_ssize_t = 0
        run: _Run
        for run in self.postings.runs:
            for at in range(run.start, run.stop):
                if run.part.live[run.part.docnums[at]]:
                    docnums[count] = run.part.first + run.part.docnums[at]
                    scores[count] = run.part.weight(at) * self.factor
                    count += 1
        return found

    def mark(self, mask: Any) -> None:
        """Set a mask for each live document."""
        marks: cython.uchar[::1] = mask.data.cast("B")
        _check_size(self, len(marks))
        run: _Run
        for run in self.postings.runs:
            _mark_run(run.part, run.start, run.stop, marks)

    def find(self, docnums: cython.const[cython.longlong][:]) -> tuple[Any, Any]:
        """For any documents: each one's posting in its part or -1, and its score or 0."""
        found = np.empty(len(docnums), np.int64), np.zeros(len(docnums))
        postings: cython.longlong[::1] = found[0]
        scores: cython.double[::1] = found[1]
        self.expect(len(docnums))
        for row in range(len(docnums)):
            postings[row] = self.add_score(docnums[row], scores, row)
        return found

    @cython.cfunc
    def expect(self, look_ups: cython.Py_ssize_t) -> None:
        if self.postings.is_common and look_ups * 16 > self.postings.count + (
            self.postings.size >> 5
        ):
            self.postings.outline()

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def add_score(
        self, docnum: cython.Py_ssize_t, scores: cython.double[::1], row: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        """Add a document's score to a row, and give its posting or -1."""
        if self.postings.surely_lacks(docnum):
            return -1
        number = self.postings.run_after(docnum)
        if number == self.postings.run_count:
            return -1
        if docnum < cython.cast(_Run, self.postings.run_at[number]).part.first:
            return -1
        at = self.postings.posting_of(cython.cast(_Run, self.postings.run_at[number]), docnum)
        if at >= 0:
            weight = cython.cast(_Run, self.postings.run_at[number]).part.weight(at)
            scores[row] += weight * self.factor
        return at


@cython.cfunc
def _mark_run(
    part: Part, start: cython.Py_ssize_t, stop: cython.Py_ssize_t, marks: cython.uchar[::1]
) -> None:
    first, live, docnums = part.first, part.live, part.docnums
    for at in range(start, stop):
        marks[first + docnums[at]] = live[docnums[at]]


# Sets and sums of lists. A set has a bit for each document, in words of 32.


@cython.ccall
def rarest_first(lists: Iterable[ScoreList]) -> list[Any]:
    """Every sum adds in this order, so that all ways to a score give the same bits."""
    ordered: list[Any] = list(lists)
    for stop in range(1, len(ordered)):
        moved: ScoreList = ordered[stop]
        at = stop
        while at and cython.cast(ScoreList, ordered[at - 1]).postings.count > moved.postings.count:
            ordered[at] = ordered[at - 1]
            at -= 1
        ordered[at] = moved
    return ordered


def intersect(lists: list[ScoreList]) -> tuple[Any, Any]:
    """The documents of all the lists in order, with the sum of their scores."""
    rarest, *others = rarest_first(lists)
    found = rarest.read()
    docnums: cython.longlong[::1] = found[0]
    scores: cython.double[::1] = found[1]
    count: cython.Py_ssize_t = len(docnums)
    other: ScoreList
    for other in others:
        other.expect(count)
        kept: cython.Py_ssize_t = 0
        for row in range(count):
            if other.add_score(docnums[row], scores, row) >= 0:
                docnums[kept], scores[kept] = docnums[row], scores[row]
                kept += 1
        count = kept
    return found[0][:count], found[1][:count]


def union(lists: Iterable[ScoreList], size: cython.Py_ssize_t) -> Any:
    """The documents of any list, in order."""
    seen: cython.uint[::1] = np.zeros((size >> 5) + 1, np.uint32).data
    one: cython.uint = 1
    most: cython.Py_ssize_t = 0
    scores: ScoreList
    run: _Run
    for scores in lists:
        _check_size(scores, size)
        most += scores.df
        for run in scores.postings.runs:
            for at in range(run.start, run.stop):
                if run.part.live[run.part.docnums[at]]:
                    docnum = run.part.first + run.part.docnums[at]
                    seen[docnum >> 5] |= one << (docnum & 31)
    return _members(seen, min(most, size))


def combine(lists: Iterable[ScoreList], size: cython.Py_ssize_t, best: cython.bint) -> Any:
    """The documents of any list in order, with the sum of their scores or else the `best` one."""
    seen: cython.uint[::1] = np.zeros((size >> 5) + 1, np.uint32).data
    totals_array = np.empty(size)
    totals: cython.double[::1] = totals_array.data
    most: cython.Py_ssize_t = 0
    scores: ScoreList
    run: _Run
    for scores in lists:
        _check_size(scores, size)
        most += scores.df
        for run in scores.postings.runs:
            if run.stop - run.start < _LONG:
                _combine_run(run, scores.factor, best, seen, totals)
            else:
                with cython.nogil:
                    _combine_run(run, scores.factor, best, seen, totals)
    docnums = _members(seen, min(most, size))
    return docnums, totals_array.take(docnums)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _combine_run(
    run: _Run,
    factor: cython.double,
    best: cython.bint,
    seen: cython.uint[::1],
    totals: cython.double[::1],
) -> cython.void:
    one: cython.uint = 1
    for at in range(run.start, run.stop):
        if run.part.live[run.part.docnums[at]]:
            docnum = run.part.first + run.part.docnums[at]
            score = run.part.weight(at) * factor
            if seen[docnum >> 5] >> (docnum & 31) & 1:
                score = max(score, totals[docnum]) if best else totals[docnum] + score
            seen[docnum >> 5] |= one << (docnum & 31)
            totals[docnum] = score


@cython.cfunc
def _members(seen: cython.uint[::1], most: cython.Py_ssize_t) -> Any:
    found = np.empty(most, np.int64)
    docnums: cython.longlong[::1] = found
    count: cython.Py_ssize_t = 0
    for word in range(len(seen)):
        bits: cython.ulonglong = seen[word]
        while bits:
            docnums[count] = (word << 5) + _count_bits(~bits & (bits - 1))
            bits &= bits - 1
            count += 1
    return found[:count]


@cython.cfunc
def _check_size(scores: ScoreList, size: cython.Py_ssize_t) -> None:
    if scores.postings.size != size:
        raise ValueError("A list is from another index.")


# The best documents.


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _rounded(score: cython.double) -> cython.double:
    """Sums that are equal on paper can differ in their last bits, so order ignores 12 of 53."""
    if not -1e300 < score < 1e300:
        return score
    larger = score * 4097
    return larger - (larger - score)


def falling(scores: Any) -> Any:
    """Sort keys that put high scores first and are equal for ties."""
    keys = np.array(scores, np.float64, order="C")
    flat: cython.double[::1] = keys.reshape(-1)
    for at in range(len(flat)):
        flat[at] = 0.0 - _rounded(flat[at])
    return keys


def as_columns(ranking: list[tuple[int, float]]) -> tuple[Any, Any]:
    columns = np.empty(len(ranking), np.int64), np.empty(len(ranking))
    docnums: cython.longlong[::1] = columns[0]
    scores: cython.double[::1] = columns[1]
    for at in range(len(docnums)):
        docnums[at], scores[at] = ranking[at]
    return columns


@cython.final
@cython.no_gc
@cython.cclass
class _Heap:
    """The best `limit` documents so far, with the worst of them first."""

    keys: cython.double[::1]
    scores: cython.double[::1]
    docnums: cython.longlong[::1]
    count: cython.Py_ssize_t
    limit: cython.Py_ssize_t

    def __init__(self, room: int) -> None:
        self.keys, self.scores = np.empty(room).data, np.empty(room).data
        self.docnums = np.empty(room, np.int64).data

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def threshold(self) -> cython.double:
        """A little under the score that a document needs, where none is below 0."""
        return self.keys[0] * (1 - 1e-9) if self.count == self.limit else -1

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def offer(self, docnum: cython.longlong, score: cython.double) -> cython.void:
        key = _rounded(score)
        if self.count < self.limit:
            at = self.count
            self.count = at + 1
            while at and self._beats((at - 1) >> 1, key, docnum):
                self._move((at - 1) >> 1, at)
                at = (at - 1) >> 1
            self.keys[at], self.docnums[at], self.scores[at] = key, docnum, score
        elif not self._beats(0, key, docnum):
            self._replace_worst(key, docnum, score)

    @cython.cfunc
    def ranking(self) -> list[tuple[int, float]]:
        total = self.count
        while self.count > 1:  # Each worst one takes the place that the heap gives up.
            self.count -= 1
            last = self.count
            key, docnum, score = self.keys[last], self.docnums[last], self.scores[last]
            self._move(0, last)
            self._replace_worst(key, docnum, score)
        for at in range(1, total):  # Scores never rise, even among ties.
            self.scores[at] = min(self.scores[at], self.scores[at - 1])
        return [(self.docnums[at], self.scores[at]) for at in range(total)]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _replace_worst(
        self, key: cython.double, docnum: cython.longlong, score: cython.double
    ) -> cython.void:
        at: cython.Py_ssize_t = 0
        while 2 * at + 1 < self.count:
            child = 2 * at + 1
            if child + 1 < self.count:
                child += self._beats(child, self.keys[child + 1], self.docnums[child + 1])
            if self._beats(child, key, docnum):
                break
            self._move(child, at)
            at = child
        self.keys[at], self.docnums[at], self.scores[at] = key, docnum, score

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _beats(
        self, at: cython.Py_ssize_t, key: cython.double, docnum: cython.longlong
    ) -> cython.bint:
        return (self.keys[at] > key) | ((self.keys[at] == key) & (self.docnums[at] < docnum))

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _move(self, source: cython.Py_ssize_t, at: cython.Py_ssize_t) -> cython.void:
        self.keys[at], self.docnums[at] = self.keys[source], self.docnums[source]
        self.scores[at] = self.scores[source]


@cython.final
@cython.no_gc
@cython.cclass
class _Pruner:
    """Fills a heap with the best documents for a sum, and scores few others.

    A level is a bound on a score, in 16 bits. Rare terms add theirs to each document, and common
    terms add their rows to the blocks. Blocks are then taken from the highest level down, until
    the rest cannot hold a winner.
    """

    size: cython.Py_ssize_t
    shift: cython.int
    heap: _Heap
    rare_levels: cython.ushort[::1]  # For each document. They are 0 between searches.
    levels: cython.ushort[::1]  # For each block.
    peaks: cython.ushort[::1]  # The highest level in each group of blocks.
    unit: cython.double  # The score that one level stands for.
    terms: cython.pp_void  # The rare ones first.
    term_count: cython.Py_ssize_t
    rare_count: cython.Py_ssize_t
    steps: cython.int[::1]  # For each term, the levels that one step of its row stands for.
    allowed: cython.const[cython.uchar][::1]
    is_filtered: cython.bint
    in_hand: cython.int[::1]  # The level of each document of one block.
    score: cython.double[::1]

    def __init__(self, size: cython.Py_ssize_t) -> None:
        self.size, self.shift, self.heap = size, _block_shift(size), _Heap(128)
        groups = (size >> self.shift >> _GROUP) + 1
        self.levels = np.zeros(groups << _GROUP, np.uint16).data
        self.peaks, self.steps = np.zeros(groups, np.uint16).data, np.zeros(_MOST_TERMS, "i").data
        self.rare_levels = np.zeros(len(self.levels) << self.shift, np.uint16).data
        self.in_hand, self.score = np.zeros(1 << self.shift, "i").data, np.zeros(1).data

    @cython.cfunc
    def start(self, limit: cython.Py_ssize_t) -> _Heap:
        if limit > len(self.heap.keys) or limit < len(self.heap.keys) >> 10:
            self.heap = _Heap(max(limit, 128))
        self.heap.count, self.heap.limit = 0, limit
        return self.heap

    @cython.cfunc
    def run(self, terms: list[Any], postings: cython.Py_ssize_t, allowed: Any) -> cython.bint:
        """False where scores have no bound, or where scoring all postings would be quicker."""
        bound: cython.double = 0
        term: ScoreList
        for term in terms:
            if term.postings.lowest < 0 or not term.factor >= 0:
                return False
            bound += term.postings.highest * term.factor
        if len(terms) > _MOST_TERMS or not 1e-200 < bound < 1e200:
            return False
        if not cython.compiled and 3 * postings < len(self.levels) * len(terms):
            return False  # Only compiled code passes over all blocks for next to nothing.
        self.terms, self.term_count, self.rare_count = _borrowed(terms), len(terms), 0
        self.unit = bound / (65_000 - 256 * self.term_count)  # Each term may be rounded up so far.
        for number in range(self.term_count):
            term = terms[number]
            term.postings.outline()
            self.rare_count += not term.postings.is_common
            self.steps[number] = int(term.postings.highest * term.factor / (254 * self.unit) + 1)
        self.is_filtered = allowed is not None
        if self.is_filtered:
            self.allowed = allowed.data.cast("B")
            if len(self.allowed) < self.size:
                raise ValueError("The mask is too short.")
        most_blocks = 2 * self.heap.limit + (postings + (self.size >> 4)) // (2 * self.term_count)
        if postings + len(self.levels) < 4 * _LONG:
            return self._search(most_blocks)
        with cython.nogil:
            return self._search(most_blocks)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _search(self, most_blocks: cython.Py_ssize_t) -> cython.bint:
        for block in range(len(self.levels)):
            self.levels[block] = 0
        for number in range(self.rare_count):
            self._set_rare_levels(cython.cast(ScoreList, self.terms[number]), self.steps[number])
        for number in range(self.rare_count, self.term_count):
            _add_row(
                cython.cast(ScoreList, self.terms[number]).postings.row,
                self.steps[number],
                self.levels,
            )
        for group in range(len(self.peaks)):
            self.peaks[group] = _highest(self.levels, group << _GROUP, (group + 1) << _GROUP)
        is_done = self._descend(most_blocks)
        for number in range(self.rare_count):
            self._set_rare_levels(cython.cast(ScoreList, self.terms[number]), 0)
        return is_done

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _set_rare_levels(self, term: ScoreList, step: cython.int) -> cython.void:
        """Add the term's levels, or clear its documents if the step is 0."""
        for number in range(term.postings.run_count):
            if step:
                self._add_run(term, cython.cast(_Run, term.postings.run_at[number]), step)
            else:
                _clear_run(cython.cast(_Run, term.postings.run_at[number]), self.rare_levels)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _add_run(self, term: ScoreList, run: _Run, step: cython.int) -> cython.void:
        scale, shift, first = term.factor / self.unit, self.shift, run.part.first
        has_row, row_start = term.postings.has_outline, run.before - run.start
        level: cython.int
        for at in range(run.start, run.stop):
            docnum = first + run.part.docnums[at]
            if has_row:
                level = term.postings.row[row_start + at] * step
            elif run.part.live[docnum - first]:
                level = int(run.part.weight(at) * scale + 1)
            else:
                continue
            level += self.rare_levels[docnum]
            self.rare_levels[docnum] = level
            self.levels[docnum >> shift] = max(level, self.levels[docnum >> shift])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _descend(self, most_blocks: cython.Py_ssize_t) -> cython.bint:
        """Take the blocks a band of levels at a time."""
        needed: cython.int = 1  # The lowest level that could still hold a winner.
        top: cython.int = _highest(self.peaks, 0, len(self.peaks))
        while top >= needed:
            floor: cython.int = max(needed, top - (top >> 3))
            for group in range(len(self.peaks)):
                if self.peaks[group] < floor:
                    continue
                first, stop = group << _GROUP, (group + 1) << _GROUP
                for block in range(first, stop):
                    if self.levels[block] >= floor:
                        most_blocks -= self._score_block(block)
                        self.levels[block] = 0
                        if self.heap.count == self.heap.limit:
                            needed = int(self.heap.threshold() / self.unit + 1)
                            floor = max(floor, needed)
                self.peaks[group] = _highest(self.levels, first, stop)
                if most_blocks < 0:
                    return False
            top = _highest(self.peaks, 0, len(self.peaks))
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _score_block(self, block: cython.Py_ssize_t) -> cython.bint:
        """Score those of the block's documents whose own level is high enough."""
        first = block << self.shift
        width: cython.Py_ssize_t = min(len(self.in_hand), self.size - first)
        is_wanted: cython.bint = not self.is_filtered
        for offset in range(width):
            self.in_hand[offset] = self.rare_levels[first + offset]
            is_wanted = is_wanted or self.allowed[first + offset] != 0
        if not is_wanted:
            return False
        for number in range(self.rare_count, self.term_count):
            self._add_holders(cython.cast(ScoreList, self.terms[number]), self.steps[number], block)
        for offset in range(width):
            level = self.in_hand[offset]
            if level * self.unit < self.heap.threshold() or not level:
                continue
            if not self.is_filtered or self.allowed[first + offset]:
                self._score_document(first + offset)
        return True

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _add_holders(
        self, term: ScoreList, step: cython.int, block: cython.Py_ssize_t
    ) -> cython.void:
        """Add a common term's level to those of the block's documents that hold it."""
        level: cython.int = term.postings.row[block] * step
        first = block << self.shift
        holders: cython.int = term.postings.holders[first >> 5] >> (first & 31) & 0xFFFF
        for offset in range(len(self.in_hand)):
            self.in_hand[offset] += level * (holders >> offset & 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _score_document(self, docnum: cython.Py_ssize_t) -> cython.void:
        is_held: cython.bint = False
        self.score[0] = 0
        for number in range(0 if self.rare_levels[docnum] else self.rare_count, self.term_count):
            is_held |= (
                cython.cast(ScoreList, self.terms[number]).add_score(docnum, self.score, 0) >= 0
            )
        if is_held:
            self.heap.offer(docnum, self.score[0])


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _clear_run(run: _Run, levels: cython.ushort[::1]) -> cython.void:
    for at in range(run.start, run.stop):
        levels[run.part.first + run.part.docnums[at]] = 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _add_row(
    row: cython.uchar[::1], step: cython.ushort, levels: cython.ushort[::1]
) -> cython.void:
    for block in range(len(row)):
        levels[block] += row[block] * step


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _highest(
    levels: cython.ushort[::1], start: cython.Py_ssize_t, stop: cython.Py_ssize_t
) -> cython.ushort:
    highest: cython.ushort = 0
    for at in range(start, stop):
        highest = max(highest, levels[at])
    return highest


@cython.final
@cython.cclass
class TopK:
    """Gives (docnum, score) by falling score, and then by rising number. Threads may share it."""

    size: cython.Py_ssize_t
    idle: list[_Pruner]  # Each call borrows one, and returns it unless it is interrupted.

    def __init__(self, size: cython.Py_ssize_t) -> None:
        self.size, self.idle = size, []

    def of_scores(
        self,
        docnums: cython.const[cython.longlong][:],
        scores: cython.const[cython.double][:],
        limit: Any,
    ) -> list[tuple[int, float]]:
        count: cython.Py_ssize_t = min(len(docnums), len(scores))
        if limit < 1 or not count:
            return []
        pruner = self._borrow()
        heap = pruner.start(min(limit, count))
        for at in range(count):
            heap.offer(docnums[at], scores[at])
        ranking = heap.ranking()
        self.idle.append(pruner)
        return ranking

    def of_sum(self, lists: list[ScoreList], limit: Any, allowed: Any) -> list[tuple[int, float]]:
        """For the sum of some lists, among the documents that a mask allows."""
        term: ScoreList
        terms = rarest_first([term for term in lists if term.df])
        postings: cython.Py_ssize_t = 0
        for term in terms:
            _check_size(term, self.size)
            postings += term.df
        if limit < 1 or not postings:
            return []
        pruner = self._borrow()
        heap = pruner.start(min(limit, postings))
        ranking = heap.ranking() if pruner.run(terms, postings, allowed) else None
        self.idle.append(pruner)
        if ranking is not None:
            return ranking
        docnums, scores = combine(terms, self.size, False)
        kept = slice(None) if allowed is None else allowed[docnums].nonzero()[0]
        return self.of_scores(docnums[kept], scores[kept], limit)

    @cython.cfunc
    def _borrow(self) -> _Pruner:
        try:
            return self.idle.pop()
        except IndexError:
            return _Pruner(self.size)
