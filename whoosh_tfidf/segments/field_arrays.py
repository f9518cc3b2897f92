"""One field of one segment, as arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from whoosh_tfidf.arrays import NO_INTS, Ints, distinct, narrowed, slabs, starts_of
from whoosh_tfidf.segments.terms import Terms

MARKED = 16
_SLAB = 1 << 18  # Postings widened at a time.


@dataclass(frozen=True, eq=False)
class FieldArrays:
    """Postings in order of term, then document. Deleted documents are included."""

    terms: Terms
    # For each term, and one more for the end:
    posting_starts: Ints
    position_starts: Ints
    # For each posting:
    docnums: NDArray[np.uint32]
    tfs: Ints
    shapes: NDArray[np.uint32]  # Its row in the shape arrays; a single 0 where there is one row.
    boosts: NDArray[np.float32]  # weight / tf; a single value where all are equal.
    # For every MARKED-th posting, where its positions start:
    position_marks: Ints
    # For each distinct (tf, max_tf, length), commonest first. A formula runs once over these.
    shape_tfs: Ints
    shape_max_tfs: Ints
    shape_lengths: Ints
    # For each occurrence; empty in a field without positions:
    positions: Ints
    steps: Ints  # Positions with the gaps in their numbering closed; empty if there are none.
    # For each document:
    max_tf: Ints
    length: Ints

    @classmethod
    def build(
        cls,
        doc_count: int,
        terms: Sequence[bytes],
        dfs: Ints,
        docnums: Ints,
        tfs: Ints | None = None,
        weights: NDArray[Any] | None = None,
        positions: Ints = NO_INTS,
        gapless: bool = False,
    ) -> Self:
        """Derive the rest from postings.

        `tfs` is None in a field without frequencies, and `weights` where they equal the tfs.
        `gapless` promises that no document skips a position, which saves a sort.
        """
        counted = tfs is not None
        tfs = np.ones(len(docnums), np.uint8) if tfs is None else narrowed(tfs)
        max_tf = np.zeros(doc_count, tfs.dtype)
        np.maximum.at(max_tf, docnums, tfs)
        posting_starts = starts_of(dfs)
        length, occurrences = np.zeros(doc_count, np.int64), np.empty(len(dfs), np.int64)
        for first, stop in slabs(posting_starts, _SLAB):
            some = slice(posting_starts[first], posting_starts[stop])
            counts = tfs[some].astype(np.int64)
            np.add.at(length, docnums[some], counts)
            occurrences[first:stop] = np.diff(
                starts_of(counts)[posting_starts[first : stop + 1] - some.start]
            )
        docnums = docnums.astype(np.uint32, copy=False)
        lengths = narrowed(length if counted else max_tf)
        return cls(
            terms=Terms.of(terms),
            posting_starts=posting_starts,
            position_starts=starts_of(occurrences),
            docnums=docnums,
            tfs=tfs,
            boosts=_boosts(weights, tfs),
            positions=narrowed(positions),
            steps=NO_INTS if gapless or not len(positions) else _steps(docnums, tfs, positions),
            max_tf=max_tf,
            length=lengths,
            position_marks=_position_marks(tfs) if len(positions) else NO_INTS,
            **_shapes(docnums, tfs, max_tf, lengths),
        )

    @cached_property
    def boost_range(self) -> tuple[float, float]:
        return float(self.boosts.min(initial=1)), float(self.boosts.max(initial=0))

    @classmethod
    def from_dict(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        terms = Terms(arrays["term_text"], arrays["term_starts"], arrays["term_heads"])
        return cls(terms, **{part.name: arrays[part.name] for part in fields(cls)[1:]})

    def as_dict(self) -> dict[str, NDArray[Any]]:
        return {
            "term_text": self.terms.text,
            "term_starts": self.terms.starts,
            "term_heads": self.terms.heads,
            **{part.name: getattr(self, part.name) for part in fields(self)[1:]},
        }


def _position_marks(tfs: Ints) -> Ints:
    whole = tfs[: len(tfs) - len(tfs) % MARKED]
    return starts_of(whole.reshape(-1, MARKED).sum(axis=1, dtype=np.int64))


def _shapes(docnums: Ints, tfs: Ints, max_tf: Ints, length: Ints) -> dict[str, Any]:
    # Each kind of document gets a slot for each tf that it can have.
    kinds, kind_of = np.unique(length.astype(np.int64) << 32 | max_tf, return_inverse=True)
    kind_starts = starts_of((kinds & 0xFFFFFFFF) + 1)
    first_slots = kind_starts[kind_of]
    parts = [slice(start, start + _SLAB) for start in range(0, len(tfs), _SLAB)]
    uses = np.zeros(kind_starts[-1], np.int64)
    for some in parts:
        np.add.at(uses, first_slots.take(docnums[some]) + tfs[some], 1)
    used = uses.nonzero()[0]
    used = used[(-uses[used]).argsort(kind="stable")]
    shape_of = np.zeros(len(uses), np.uint32)
    shape_of[used] = np.arange(len(used))
    shapes = np.zeros(len(tfs) if len(used) > 1 else 1, np.uint32)
    for some in parts if len(used) > 1 else ():
        shapes[some] = shape_of.take(first_slots.take(docnums[some]) + tfs[some])
    kind = kind_starts.searchsorted(used, "right") - 1
    return {
        "shapes": shapes,
        "shape_tfs": narrowed(used - kind_starts[kind]),
        "shape_max_tfs": narrowed(kinds[kind] & 0xFFFFFFFF),
        "shape_lengths": narrowed(kinds[kind] >> 32),
    }


def _boosts(weights: NDArray[Any] | None, tfs: Ints) -> NDArray[np.float32]:
    if weights is None or not len(weights):
        return np.ones(1, np.float32)
    boosts = np.divide(weights, tfs, dtype=np.float32)
    return boosts[:1].copy() if (boosts == boosts[0]).all() else boosts


def _steps(docnums: Ints, tfs: Ints, positions: Ints) -> Ints:
    places = docnums.astype(np.int64).repeat(tfs) << 32
    places += positions
    occupied = distinct(places)
    jumps = np.diff(occupied)
    if not ((jumps > 1) & (jumps < 1 << 31)).any():
        return NO_INTS
    return narrowed(occupied.searchsorted(places) - occupied.searchsorted(places >> 32 << 32))
