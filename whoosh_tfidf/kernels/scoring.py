# cython: infer_types=True
"""Scores straight from the mapped postings, and the exact best documents for a sum of terms.

A posting scores its shape's weight, times its boost, times its term's factor, so no weights are
cached. All that steps through postings is in this module, as compiled modules cannot share types.
"""

from collections.abc import Iterable
from operator import attrgetter
from typing import Any

import cython
import numpy as np

if cython.compiled:
    from cython.cimports.cpython.sequence import PySequence_Fast_ITEMS

_GROUP = cython.declare(cython.int, 6)  # The blocks in a group, as a shift.
_COMMON = cython.declare(cython.int, 128)  # A common term is in one of so many documents, or more.
_LONG = cython.declare(cython.int, 10_000)  # Steps from which a loop lets other threads run.
_MOST_TERMS = cython.declare(cython.int, 128)  # Whose levels fit into 16 bits together.

rarest_first = attrgetter("df")  # Every sum adds in this order, so all ways give the same bits.


@cython.cfunc
def _borrowed(items: list[Any]) -> cython.pp_void:
    """The items of a list that will not change, in a form that is read without the GIL."""
    return cython.cast(cython.pp_void, PySequence_Fast_ITEMS(items)) if cython.compiled else items


@cython.cfunc
def _block_shift(size: cython.Py_ssize_t) -> cython.int:
    """Smaller blocks give closer bounds, but longer rows to add up."""
    shift: cython.int = 0
    while shift < 4 and size >> shift > 32_768:
        shift += 1
    return shift


@cython.final
@cython.cclass
class Part:
    """One segment's postings under one model. Its documents are numbered from `first`."""

    first: cython.Py_ssize_t
    stop: cython.Py_ssize_t
    live: cython.const[cython.uchar][:]
    starts: cython.const[cython.longlong][::1]  # Of each term's postings, and then their end.
    docnums: cython.const[cython.uint][::1]
    shapes: cython.const[cython.uint][:]
    boosts: cython.const[cython.float][:]
    shape_weights: cython.const[cython.double][::1]
    shape_tfs: cython.const[cython.double][::1]

    def __init__(
        self,
        first: int,
        live: Any,
        starts: Any,
        docnums: Any,
        shapes: Any,
        boosts: Any,
        weights: Any,
        tfs: Any,
    ) -> None:
        if not (len(docnums) == len(shapes) == len(boosts) and len(weights) == len(tfs)):
            raise IndexError("The arrays of some postings differ in length.")
        self.first, self.stop = first, first + len(live)
        self.live, self.starts = memoryview(live), memoryview(starts)
        self.docnums, self.shapes = memoryview(docnums), memoryview(shapes)
        self.boosts = memoryview(boosts)
        self.shape_weights, self.shape_tfs = memoryview(weights), memoryview(tfs)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def weight(self, at: cython.Py_ssize_t) -> cython.double:
        return self.shape_weights[self.shapes[at]] * self.boosts[at]


@cython.final
@cython.cclass
class _Run:
    """A term's postings in one part."""

    part: Part
    start: cython.Py_ssize_t
    stop: cython.Py_ssize_t
    slot: cython.Py_ssize_t  # Where its stretches start in the term's directory.


@cython.final
@cython.cclass
class PostingList:
    """A term's postings in all parts, checked once so that no later loop needs to.

    A common term also gets a directory, which gives the first posting of each stretch of
    documents, and a row, which gives the largest weight in each block as a byte.
    """

    df = cython.declare(cython.Py_ssize_t, visibility="readonly")  # Live documents only.
    cf = cython.declare(cython.double, visibility="readonly")
    nbytes = cython.declare(cython.Py_ssize_t, visibility="readonly")
    parts = cython.declare(object, visibility="readonly")
    size: cython.Py_ssize_t
    lowest: cython.double
    highest: cython.double
    runs: list[Any]
    run_count: cython.Py_ssize_t
    run_at: cython.pp_void
    is_common: cython.bint
    has_row: cython.bint
    stretch: cython.int  # As a shift. A stretch holds about eight postings.
    directory: cython.uint[::1]
    row: cython.uchar[::1]

    def __init__(self, parts: list[Part], numbers: list[int], size: cython.Py_ssize_t) -> None:
        """`numbers` has the term's number in each part, or -1. The index has `size` documents."""
        count: cython.Py_ssize_t = 0
        slots: cython.Py_ssize_t = 0
        self.parts, self.runs = parts, []
        for at in range(min(len(parts), len(numbers))):
            number: cython.Py_ssize_t = numbers[at]
            if number < 0:
                continue
            run: _Run = _Run.__new__(_Run)
            run.part = parts[at]
            if number + 1 >= len(run.part.starts) or run.part.first < 0 or run.part.stop > size:
                raise IndexError("A term lies outside its arrays.")
            run.start, run.stop = run.part.starts[number], run.part.starts[number + 1]
            if not 0 <= run.start <= run.stop <= len(run.part.docnums):
                raise IndexError("A term's postings lie outside their array.")
            self.runs.append(run)
            count += run.stop - run.start
        self.run_at, self.run_count = _borrowed(self.runs), len(self.runs)
        self.size, self.df, self.cf, self.lowest, self.highest = size, 0, 0, 0, 0
        self.is_common, self.has_row = count > 64 and count * _COMMON > size, False
        self.nbytes = 500 + 80 * self.run_count
        if self.is_common:
            self.stretch = 0
            while count << self.stretch < 6 * size:
                self.stretch += 1
            for run in self.runs:
                run.slot = slots
                slots += (len(run.part.live) >> self.stretch) + 2
            self.directory = np.empty(slots, np.uint32).data
            self.nbytes += 1000 + 4 * slots + (size >> _block_shift(size))
        for run in self.runs:
            if run.stop - run.start < _LONG:
                is_sound: cython.bint = self._survey(run)
            else:
                with cython.nogil:
                    is_sound = self._survey(run)
            if not is_sound:
                raise IndexError("A posting names a document or a shape that is not there.")

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _survey(self, run: _Run) -> cython.bint:
        """Check a run, add it to the term's statistics, and fill its share of the directory."""
        previous: cython.Py_ssize_t = -1
        df: cython.Py_ssize_t = 0
        cf: cython.double = 0
        lowest, highest = self.lowest, self.highest
        for at in range(run.start, run.stop):
            docnum: cython.Py_ssize_t = run.part.docnums[at]
            shape: cython.Py_ssize_t = run.part.shapes[at]
            if not previous < docnum < len(run.part.live) or shape >= len(run.part.shape_tfs):
                return False
            previous = docnum
            if run.part.live[docnum]:
                df += 1
                cf += run.part.shape_tfs[shape]
                weight = run.part.weight(at)
                lowest, highest = min(lowest, weight), max(highest, weight)
        self.df, self.cf, self.lowest, self.highest = self.df + df, self.cf + cf, lowest, highest
        if self.is_common:
            last = run.slot + (len(run.part.live) >> self.stretch) + 1
            for slot in range(run.slot, last + 1):
                self.directory[slot] = run.stop
            for at in range(run.stop - 1, run.start - 1, -1):
                self.directory[run.slot + (run.part.docnums[at] >> self.stretch)] = at
            for slot in range(last - 1, run.slot - 1, -1):
                self.directory[slot] = min(self.directory[slot], self.directory[slot + 1])
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def seek(self, run: _Run, docnum: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """The run's first posting at or after a document of its part."""
        low: cython.Py_ssize_t = run.start
        high: cython.Py_ssize_t = run.stop
        if self.is_common:
            slot = run.slot + (docnum >> self.stretch)
            low, high = self.directory[slot], self.directory[slot + 1]
        count = high - low
        while count > 1:  # Halving with no branch on the data, which a processor cannot foresee.
            half = count >> 1
            low += half * (run.part.docnums[low + half - 1] < docnum)
            count -= half
        return low + (count == 1 and run.part.docnums[low] < docnum)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def posting_of(self, run: _Run, docnum: cython.longlong) -> cython.Py_ssize_t:
        if not run.part.first <= docnum < run.part.stop:
            return -1
        at = self.seek(run, docnum - run.part.first)
        return at if at < run.stop and run.part.first + run.part.docnums[at] == docnum else -1

    @cython.cfunc
    def draw_row(self) -> None:
        shift = _block_shift(self.size)
        row: cython.uchar[::1] = np.zeros((self.size >> shift) + 1, np.uint8).data
        scale: cython.double = 254 / self.highest if self.highest > 1e-300 else 0
        run: _Run
        for run in self.runs:
            if run.stop - run.start < _LONG:
                _draw(run, row, shift, scale)
            else:
                with cython.nogil:
                    _draw(run, row, shift, scale)
        if not self.has_row:  # Another thread may be reading its own by now.
            self.row, self.has_row = row, True

    def mark(self, mask: cython.uchar[::1]) -> None:
        """Set the mask for each live document."""
        if len(mask) < self.size:
            raise ValueError("The mask is too short.")
        run: _Run
        for run in self.runs:
            _mark(run.part.docnums, run.start, run.stop, run.part.live, mask[run.part.first :])


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _draw(
    run: _Run, row: cython.uchar[::1], shift: cython.int, scale: cython.double
) -> cython.void:
    for at in range(run.start, run.stop):
        docnum: cython.Py_ssize_t = run.part.docnums[at]
        if run.part.live[docnum]:
            level: cython.int = int(run.part.weight(at) * scale + 1)
            block = (run.part.first + docnum) >> shift
            row[block] = max(row[block], level)


@cython.cfunc
@cython.exceptval(check=False)
def _mark(
    docnums: cython.const[cython.uint][::1],
    start: cython.Py_ssize_t,
    stop: cython.Py_ssize_t,
    live: cython.const[cython.uchar][:],
    mask: cython.uchar[::1],
) -> cython.void:
    for at in range(start, stop):
        mask[docnums[at]] = live[docnums[at]]


@cython.final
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
        self.postings, self.factor = postings, factor
        self.df, self.nbytes = postings.df, postings.nbytes + own_bytes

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

    def find(self, docnums: cython.const[cython.longlong][:]) -> tuple[Any, Any]:
        """For live documents: each one's posting in its part or -1, and its score or 0."""
        found = np.empty(len(docnums), np.int64), np.zeros(len(docnums))
        postings: cython.longlong[::1] = found[0]
        scores: cython.double[::1] = found[1]
        for row in range(len(docnums)):
            postings[row] = self.add_score(docnums[row], scores, row)
        return found

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def add_score(
        self, docnum: cython.longlong, scores: cython.double[::1], row: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        """Add a live document's score to a row, and give its posting or -1."""
        for number in range(self.postings.run_count):
            at = self.postings.posting_of(cython.cast(_Run, self.postings.run_at[number]), docnum)
            if at >= 0:
                weight = cython.cast(_Run, self.postings.run_at[number]).part.weight(at)
                scores[row] += weight * self.factor
                return at
        return -1


def intersect(lists: list[ScoreList]) -> tuple[Any, Any]:
    """The documents of all the lists in order, with the sum of their scores."""
    rarest, *others = sorted(lists, key=rarest_first)
    found = rarest.read()
    docnums: cython.longlong[::1] = found[0]
    scores: cython.double[::1] = found[1]
    count: cython.Py_ssize_t = len(docnums)
    other: ScoreList
    for other in others:
        kept: cython.Py_ssize_t = 0
        for row in range(count):
            if other.add_score(docnums[row], scores, row) >= 0:
                docnums[kept], scores[kept] = docnums[row], scores[row]
                kept += 1
        count = kept
    return found[0][:count], found[1][:count]


def combine(lists: Iterable[ScoreList], size: cython.Py_ssize_t, best: cython.bint) -> Any:
    """The documents of any list in order, with the sum of their scores or else the `best` one."""
    seen_array, totals_array = np.zeros(size, np.bool_), np.empty(size)
    seen: cython.uchar[::1] = seen_array.data.cast("B")
    totals: cython.double[::1] = totals_array
    scores: ScoreList
    run: _Run
    for scores in lists:
        if scores.postings.size > size:
            raise ValueError("A list is from a larger index.")
        for run in scores.postings.runs:
            if run.stop - run.start < _LONG:
                _combine_run(run, scores.factor, best, seen, totals)
            else:
                with cython.nogil:
                    _combine_run(run, scores.factor, best, seen, totals)
    docnums = seen_array.nonzero()[0]
    return docnums, totals_array.take(docnums)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _combine_run(
    run: _Run,
    factor: cython.double,
    best: cython.bint,
    seen: cython.uchar[::1],
    totals: cython.double[::1],
) -> cython.void:
    for at in range(run.start, run.stop):
        if run.part.live[run.part.docnums[at]]:
            docnum = run.part.first + run.part.docnums[at]
            score = run.part.weight(at) * factor
            if seen[docnum]:
                score = max(score, totals[docnum]) if best else totals[docnum] + score
            seen[docnum], totals[docnum] = 1, score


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


def as_columns(ranking: list[tuple[int, float]]) -> tuple[Any, Any]:
    columns = np.empty(len(ranking), np.int64), np.empty(len(ranking))
    docnums: cython.longlong[::1] = columns[0]
    scores: cython.double[::1] = columns[1]
    for at in range(len(docnums)):
        docnums[at], scores[at] = ranking[at]
    return columns


def falling(scores: Any) -> Any:
    """Sort keys that put high scores first and are equal for ties."""
    keys = np.array(scores, np.float64, order="C")
    flat: cython.double[::1] = keys.reshape(-1)
    for at in range(len(flat)):
        flat[at] = 0.0 - _rounded(flat[at])
    return keys


@cython.final
@cython.cclass
class TopK:
    """Finds the best documents of an index of `size` documents. One thread at a time may use it.

    Each block of documents gets a level: a bound on its scores, in 16 bits. Blocks are then scored
    exactly from the highest level down, until the rest cannot hold a winner.
    """

    size: cython.Py_ssize_t
    shift: cython.int
    levels: cython.ushort[::1]
    peaks: cython.ushort[::1]  # The highest level in each group of blocks.
    sums: cython.double[::1]  # For each document of the block in hand.
    unit: cython.double  # The score that one level stands for.
    terms: cython.pp_void
    term_count: cython.Py_ssize_t
    allowed: cython.const[cython.uchar][::1]
    is_filtered: cython.bint
    # A heap of the best documents so far, with the worst of them first.
    keys: cython.double[::1]
    scores: cython.double[::1]
    docnums: cython.longlong[::1]
    count: cython.Py_ssize_t
    limit: cython.Py_ssize_t

    def __init__(self, size: cython.Py_ssize_t) -> None:
        self.size, self.shift = size, _block_shift(size)
        groups = (size >> self.shift >> _GROUP) + 1
        self.sums = np.zeros(1 << self.shift).data
        self.levels = np.zeros(groups << _GROUP, np.uint16).data
        self.peaks = np.zeros(groups, np.uint16).data
        self._make_heap(128)

    @cython.ccall
    def of_scores(
        self,
        docnums: cython.const[cython.longlong][:],
        scores: cython.const[cython.double][:],
        limit: Any,
    ) -> list[tuple[int, float]]:
        """(docnum, score) by falling score, and then by rising document number."""
        count: cython.Py_ssize_t = min(len(docnums), len(scores))
        self._start_heap(min(limit, count))
        for at in range(count if self.limit else 0):
            self._offer(docnums[at], scores[at])
        return self._empty_heap()

    @cython.ccall
    def of_sum(self, lists: list[ScoreList], limit: Any, allowed: Any) -> list[tuple[int, float]]:
        """As `of_scores`, for the sum of some lists among the documents that a mask allows."""
        terms: list[Any] = sorted(lists, key=rarest_first) if len(lists) > 1 else list(lists)
        postings: cython.Py_ssize_t = 0
        bound: cython.double = 0
        is_bounded: cython.bint = len(terms) <= _MOST_TERMS
        term: ScoreList
        for term in terms:
            if term.postings.size != self.size:
                raise ValueError("A list is from another index.")
            postings += term.df
            bound += term.postings.highest * term.factor
            is_bounded &= term.postings.lowest >= 0 and term.factor >= 0
        self._start_heap(min(limit, postings))
        if not self.limit:
            return []
        if is_bounded and 1e-200 < bound < 1e200 and self._prune(terms, bound, postings, allowed):
            return self._empty_heap()
        docnums, scores = combine(terms, self.size, False)
        if allowed is not None:
            kept = allowed[docnums].nonzero()[0]
            docnums, scores = docnums[kept], scores[kept]
        return self.of_scores(docnums, scores, self.limit)

    @cython.cfunc
    def _prune(
        self, terms: list[Any], bound: cython.double, postings: cython.Py_ssize_t, allowed: Any
    ) -> cython.bint:
        """Fill the heap, or give up where scoring all the postings would be quicker."""
        term: ScoreList
        for term in terms:
            if term.postings.is_common and not term.postings.has_row:
                term.postings.draw_row()
        self.terms, self.term_count = _borrowed(terms), len(terms)
        self.unit = bound / (65_000 - 256 * self.term_count)  # Each term may be rounded up so far.
        self.is_filtered = allowed is not None
        if self.is_filtered:
            self.allowed = memoryview(allowed).cast("B")
            if len(self.allowed) < self.size:
                raise ValueError("The mask is too short.")
        most_blocks = 2 * self.limit + (postings + (self.size >> 4)) // (4 * self.term_count)
        if postings + len(self.levels) < 4 * _LONG:
            self._draw_levels()
            return self._descend(most_blocks)
        with cython.nogil:
            self._draw_levels()
            return self._descend(most_blocks)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _draw_levels(self) -> cython.void:
        for block in range(len(self.levels)):
            self.levels[block] = 0
        for number in range(self.term_count):
            self._add_levels(cython.cast(ScoreList, self.terms[number]))
        _find_peaks(self.levels, self.peaks)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _add_levels(self, term: ScoreList) -> cython.void:
        if term.postings.is_common:
            _add_row(term.postings.row, self._row_step(term), self.levels)
            return
        for number in range(term.postings.run_count):
            _add_run(
                cython.cast(_Run, term.postings.run_at[number]),
                term.factor / self.unit,
                self.shift,
                self.levels,
            )

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _row_step(self, term: ScoreList) -> cython.int:
        """The levels that one step of the term's row stands for, rounded up."""
        step: cython.int = int(term.postings.highest * term.factor / (254 * self.unit))
        return step + 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _descend(self, most_blocks: cython.Py_ssize_t) -> cython.bint:
        """Score the blocks a band of levels at a time."""
        needed: cython.int = 1  # The lowest level that could still hold a winner.
        top: cython.int = _highest(self.peaks, 0, len(self.peaks))
        while top >= needed:
            floor: cython.int = top - (top >> 3)
            for group in range(len(self.peaks)):
                if self.peaks[group] < floor or self.peaks[group] < needed:
                    continue
                first, stop = group << _GROUP, (group + 1) << _GROUP
                for block in range(first, stop):
                    if self.levels[block] >= floor and self.levels[block] >= needed:
                        most_blocks -= self._score_block(block)
                        self.levels[block] = 0
                        if self.count == self.limit:
                            needed = int(self.keys[0] / self.unit * (1 - 1e-9))
                            needed += 1
                self.peaks[group] = _highest(self.levels, first, stop)
                if most_blocks < 0:
                    return False
            top = _highest(self.peaks, 0, len(self.peaks))
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _score_block(self, block: cython.Py_ssize_t) -> cython.bint:
        """Offer the block's documents to the heap. False if the mask allows none of them."""
        first = block << self.shift
        width: cython.Py_ssize_t = min(len(self.sums), self.size - first)
        wanted: cython.int = (1 << width) - 1  # A bit for each document, as in `found`.
        if self.is_filtered:
            wanted = 0
            for offset in range(width):
                wanted |= (self.allowed[first + offset] != 0) << offset
            if not wanted:
                return False
        rest: cython.int = 0  # The levels that the common terms have yet to add.
        for number in range(self.term_count):
            rest += self._row_level(cython.cast(ScoreList, self.terms[number]), block)
        for offset in range(len(self.sums)):
            self.sums[offset] = 0
        found: cython.int = 0
        for number in range(self.term_count):
            if cython.cast(ScoreList, self.terms[number]).postings.is_common:
                level = self._row_level(cython.cast(ScoreList, self.terms[number]), block)
                if not level:
                    continue
                if self._is_lost(rest, number):
                    return True
                rest -= level
            found |= self._add_block(cython.cast(ScoreList, self.terms[number]), first)
        for offset in range(width):
            if (found & wanted) >> offset & 1:
                self._offer(first + offset, self.sums[offset])
        return True

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _row_level(self, term: ScoreList, block: cython.Py_ssize_t) -> cython.int:
        if not term.postings.is_common:
            return 0
        return term.postings.row[block] * self._row_step(term)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _is_lost(self, rest: cython.int, number: cython.Py_ssize_t) -> cython.bint:
        """Whether no document of the block can win, even with the rest of the terms."""
        if self.count < self.limit:
            return False
        for later in range(number, self.term_count):
            if not cython.cast(ScoreList, self.terms[later]).postings.is_common:
                return False
        best: cython.double = 0
        for offset in range(len(self.sums)):
            best = max(best, self.sums[offset])
        return best + rest * self.unit < self.keys[0] * (1 - 1e-9)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _add_block(self, term: ScoreList, first: cython.Py_ssize_t) -> cython.int:
        """Add the term's scores to the block's sums, and give a bit for each of its documents."""
        found: cython.int = 0
        for number in range(term.postings.run_count):
            found |= self._add_postings(
                term, cython.cast(_Run, term.postings.run_at[number]), first
            )
        return found

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _add_postings(self, term: ScoreList, run: _Run, first: cython.Py_ssize_t) -> cython.int:
        found: cython.int = 0
        if first >= run.part.stop or first + len(self.sums) <= run.part.first:
            return found
        for at in range(term.postings.seek(run, max(first - run.part.first, 0)), run.stop):
            offset = run.part.first + run.part.docnums[at] - first
            if offset >= len(self.sums):
                break
            if run.part.live[run.part.docnums[at]]:
                self.sums[offset] += run.part.weight(at) * term.factor
                found |= 1 << offset
        return found

    @cython.cfunc
    def _make_heap(self, room: cython.Py_ssize_t) -> None:
        self.keys, self.scores = np.empty(room).data, np.empty(room).data
        self.docnums = np.empty(room, np.int64).data

    @cython.cfunc
    def _start_heap(self, limit: cython.Py_ssize_t) -> None:
        if limit > len(self.keys) or limit < len(self.keys) >> 10:
            self._make_heap(max(limit, 128))
        self.count, self.limit = 0, max(limit, 0)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _offer(self, docnum: cython.longlong, score: cython.double) -> cython.void:
        key = _rounded(score)
        if self.count < self.limit:
            at = self.count
            self.count += 1
            while at and self._beats((at - 1) >> 1, key, docnum):
                self._move((at - 1) >> 1, at)
                at = (at - 1) >> 1
            self.keys[at], self.docnums[at], self.scores[at] = key, docnum, score
        elif not self._beats(0, key, docnum):
            self._replace_worst(key, docnum, score)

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

    @cython.cfunc
    def _empty_heap(self) -> list[tuple[int, float]]:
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


@cython.final
@cython.cclass
class SharedTopK:
    """`TopK` for any number of threads. Each call borrows one that is idle."""

    size: cython.Py_ssize_t
    idle: list[TopK]

    def __init__(self, size: cython.Py_ssize_t) -> None:
        self.size, self.idle = size, []

    def of_scores(self, docnums: Any, scores: Any, limit: Any) -> list[tuple[int, float]]:
        top: TopK = self._borrow()
        ranking = top.of_scores(docnums, scores, limit)
        self.idle.append(top)
        return ranking

    def of_sum(self, lists: list[ScoreList], limit: Any, allowed: Any) -> list[tuple[int, float]]:
        top: TopK = self._borrow()
        ranking = top.of_sum(lists, limit, allowed)
        self.idle.append(top)
        return ranking

    @cython.cfunc
    def _borrow(self) -> TopK:
        try:
            return self.idle.pop()
        except IndexError:
            return TopK(self.size)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _add_row(
    row: cython.uchar[::1], step: cython.ushort, levels: cython.ushort[::1]
) -> cython.void:
    for block in range(len(row)):
        levels[block] += row[block] * step


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _add_run(
    run: _Run, scale: cython.double, shift: cython.int, levels: cython.ushort[::1]
) -> cython.void:
    """Add the term's highest level in each block."""
    block: cython.Py_ssize_t = -1
    added: cython.int = 0
    for at in range(run.start, run.stop):
        if run.part.live[run.part.docnums[at]]:
            previous, block = block, (run.part.first + run.part.docnums[at]) >> shift
            added *= block == previous
            level: cython.int = int(run.part.weight(at) * scale)
            level = max(level + 1, added)
            levels[block] = min(levels[block] + level - added, 65_535)
            added = level


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _find_peaks(levels: cython.ushort[::1], peaks: cython.ushort[::1]) -> cython.void:
    for group in range(len(peaks)):
        peaks[group] = _highest(levels, group << _GROUP, (group + 1) << _GROUP)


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
