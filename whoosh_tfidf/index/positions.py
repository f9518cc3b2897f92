"""Where the words of a query stand in given documents, as places: row << 32 | position."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from whoosh_tfidf.arrays import NO_INTS, Ints, distinct, mask_of, spread
from whoosh_tfidf.index.field import FieldStatistics
from whoosh_tfidf.index.postings import FLOOR
from whoosh_tfidf.index.term_set import TermSet
from whoosh_tfidf.kernels.positions import SegmentPositions, following, read_places
from whoosh_tfidf.kernels.scoring import ScoreList
from whoosh_tfidf.segments.decoding import retyped
from whoosh_tfidf.segments.field_arrays import MARKED

POSITION = (1 << 32) - 1  # The low bits of a place.


@dataclass(slots=True)
class Keyword:
    """A word of a query, which stands for one term or for any of several."""

    field: FieldStatistics
    label: bytes | str  # Its one term, or what was typed.
    df: int
    terms: ScoreList | TermSet  # A list must be over the field's own postings.

    @property
    def name(self) -> str:
        if isinstance(self.label, str):
            return self.label
        return f"{self.field.name}:{self.label.decode(errors='replace')}"

    @property
    def idf(self) -> float:
        return max(FLOOR, self.field.idfs[self.df])

    def places(self, docnums: Ints, gapless: bool = True) -> Ints:
        """A row is an index into `docnums`. Gapless positions skip the unoccupied ones."""
        segments = _segments(self.field, gapless)
        if not isinstance(self.terms, TermSet):
            return read_places(segments, docnums, self.terms.find(docnums)[0])
        wanted, found = mask_of([docnums], self.field.index.size), [NO_INTS]
        by_docnum = docnums.argsort()
        for segment, _, numbers in self.terms.by_segment():
            part, first = self.field.parts[segment], self.field.offsets[segment]
            starts = part.posting_starts[numbers]
            postings = spread(starts, part.posting_starts[numbers + 1] - starts)
            postings = postings[wanted[first:].take(part.docnums.take(postings))]
            holders = part.docnums.take(postings).astype(np.intp) + first
            rows = by_docnum[docnums.searchsorted(holders, sorter=by_docnum)]
            places = read_places(segments, holders, postings)
            found.append(rows[places >> 32] << 32 | places & POSITION)
        return distinct(np.concatenate(found))


def sequence_ends(
    words: Sequence[Keyword], docnums: Ints, slop: int = 1, seams: Ints = NO_INTS
) -> Ints:
    """The one phrase matcher: the last place of each run in which the words follow one another.

    `seams` may give each document the position at which a second text starts.
    """
    first, *others = words
    reached = first.places(docnums, gapless=False)
    for word in others:
        if len(reached):
            reached = following(reached, word.places(docnums, gapless=False), slop, seams)
    return reached


def _segments(field: FieldStatistics, gapless: bool) -> list[SegmentPositions]:
    def open_them() -> list[SegmentPositions]:
        if any(len(part.docnums) and not len(part.positions) for part in field.parts):
            raise retyped(field.name)
        return [
            SegmentPositions(
                stop,
                part.tfs,
                part.steps if gapless and len(part.steps) else part.positions,
                part.position_marks,
                MARKED,
            )
            for part, stop in zip(field.parts, field.offsets[1:], strict=True)
        ]

    return field.index.memo.of(("positions", field.name, gapless), open_them)
