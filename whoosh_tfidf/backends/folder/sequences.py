"""Where words follow one another, anywhere or within given stretches of documents."""

from collections.abc import Sequence

import numpy as np

from whoosh_tfidf.arrays import Ints, locate, spread
from whoosh_tfidf.stages.chains import Keyword


def stretches(docnums: Ints, starts: Ints | int, stops: Ints | int) -> Ints:
    """A row for each document: the place where its stretch starts, and the one where it stops."""
    edges = (docnums << 32).repeat(2).reshape(-1, 2)
    edges[:, 0] += starts
    edges[:, 1] += stops
    return edges


def sequence_starts(words: Sequence[Keyword], edges: Ints | None = None) -> Ints:
    """The first place of each occurrence, or of each that lies wholly in one of the stretches."""
    if len(words) == 1 and edges is not None:
        return _within(words[0].places, edges)
    # Rare words go first, so that few places are left.
    rarest, *others = sorted(range(len(words)), key=lambda step: len(words[step].places))
    places = words[rarest].places
    if edges is not None:
        places = _within(places, np.maximum(edges - (0, len(words) - 1), edges[:, :1]) + rarest)
    starts = places - rarest
    for step in others:
        starts = starts[locate(words[step].places, starts + step)[1]]
    return starts


def _within(places: Ints, edges: Ints) -> Ints:
    first, stop = places.searchsorted(edges).T
    return places[spread(first, stop - first)]
