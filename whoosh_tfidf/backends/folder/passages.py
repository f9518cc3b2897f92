"""Finds the best passage of each hit from the index's positions, without reading any text."""

from collections.abc import Sequence

import numpy as np

from whoosh_tfidf.arrays import Ints
from whoosh_tfidf.backends.folder.sequences import sequence_starts, stretches
from whoosh_tfidf.stages.chains import Keyword
from whoosh_tfidf.stages.walk import POSITION

WINDOW = 24  # Words from the first match of a passage to its last.
_MOST_MARKS = 32  # Of a longer query, the rarest words are shown.
_MOST_MATCHES = 4_000  # That are weighed in one document, shared evenly among the marks.
_BY_COUNT = np.array([0, 1, 1.05, 1.1])
_IN_ORDER, _SEQUENCE = 0.25, 2.0


def best_passages(
    marks: Sequence[Sequence[Keyword]], docnums: Ints, sizes: Ints
) -> list[tuple[int, list[int]]]:
    """For each document of `sizes` words: where its best window starts, and the matches near it.

    A mark is a word, or words that count only one after another.
    """
    marks = list(dict.fromkeys(tuple(mark[:WINDOW]) for mark in marks))
    if len(marks) > _MOST_MARKS:
        marks = sorted(marks, key=_weight)[-_MOST_MARKS:]
    if not marks:
        return [(0, []) for _ in docnums]
    edges = stretches(docnums, 0, sizes)
    found = [_places(mark, edges) for mark in marks]
    if max(map(len, found)) > _MOST_MATCHES // len(marks):
        edges = _narrowed(marks, found, edges)
        found = [_places(mark, edges) for mark in marks]
    places = np.concatenate(found)
    order = places.argsort(kind="stable")
    owners = np.arange(len(marks)).repeat([len(some) for some in found])[order]
    places, weights = places[order], np.array([_weight(mark) for mark in marks])

    # A window starts at each match. Each mark in it counts once, and a little for repeats.
    ends = places.searchsorted(places + WINDOW)
    seen = np.zeros((len(places) + 1, len(marks)), np.int32)
    np.cumsum(owners[:, None] == np.arange(len(marks)), 0, out=seen[1:])
    counts = np.minimum(seen[ends] - seen[:-1], 3)
    scores = _BY_COUNT[counts] @ weights
    in_order = (owners[1:] - owners[:-1] == 1) & (places[1:] - places[:-1] <= 2)
    scores[:-1] += in_order * weights[owners[:-1]] * _IN_ORDER

    passages: list[tuple[int, list[int]]] = []
    positions = places & POSITION
    for start, stop in places.searchsorted(edges).tolist():
        if start == stop:
            passages.append((0, []))
        else:
            best = start + int(scores[start:stop].argmax())
            near = positions[max(start, best - WINDOW) : min(stop, best + 4 * WINDOW)]
            passages.append((positions.item(best), near.tolist()))
    return passages


def _narrowed(marks: Sequence[Sequence[Keyword]], found: Sequence[Ints], edges: Ints) -> Ints:
    """A stretch with too many matches shrinks to the best spot among each mark's first ones."""
    most, edges = _MOST_MATCHES // len(marks), edges.copy()
    found = [np.sort(places, kind="stable") for places in found]
    bounds = np.array([places.searchsorted(edges) for places in found])
    for row in (np.diff(bounds).max((0, 2)) > most).nonzero()[0]:
        own = [places[slice(*run)] for places, run in zip(found, bounds[:, row], strict=True)]
        spots = np.concatenate([places[:most] for places in own])
        around = np.add.outer([-WINDOW // 2, WINDOW // 2], spots)
        counts = np.array([np.diff(places.searchsorted(around), axis=0)[0] for places in own])
        best = spots[(list(map(_weight, marks)) @ _BY_COUNT[counts.clip(0, 3)]).argmax()]
        edges[row] = np.clip([best - 2 * WINDOW, best + 5 * WINDOW], *edges[row])
    return edges


def _weight(mark: Sequence[Keyword]) -> float:
    """Above 0 even for a word that every document has."""
    return sum(0.5 + keyword.idf for keyword in mark) * (_SEQUENCE if len(mark) > 1 else 1)


def _places(mark: Sequence[Keyword], edges: Ints) -> Ints:
    starts = sequence_starts(mark, edges)
    return starts if len(mark) == 1 else np.add.outer(starts, np.arange(len(mark))).ravel()
