"""Where words follow one another, anywhere or within given stretches of documents."""

from collections.abc import Iterable, Sequence

import numpy as np

from whoosh_tfidf.reranking.chains import Keyword
from whoosh_tfidf.segments.ragged import Ints, locate, spread

POSITION = (1 << 32) - 1  # The low bits of a place. The high ones are its document's number.


def stretches(docnums: Ints, starts: Ints | int, stops: Ints | int) -> Ints:
    """A row for each document: the place where its stretch starts, and the one where it stops."""
    edges = (docnums << 32).repeat(2).reshape(-1, 2)
    edges[:, 0] += starts
    edges[:, 1] += stops
    return edges


def sequence_starts(words: Sequence[Keyword], edges: Ints) -> Ints:
    """The first place of each occurrence that lies wholly in one of the stretches."""
    if len(words) > 1:
        edges = np.maximum(edges - (0, len(words) - 1), edges[:, :1])
    first, stop = words[0].places.searchsorted(edges).T
    return _followed(words, words[0].places[spread(first, stop - first)], range(1, len(words)))


def all_sequence_starts(words: Sequence[Keyword]) -> Ints:
    """The first place of each occurrence. Rare words go first, so that few places are left."""
    rarest, *others = sorted(range(len(words)), key=lambda step: len(words[step].places))
    return _followed(words, words[rarest].places - rarest, others)


def _followed(words: Sequence[Keyword], starts: Ints, steps: Iterable[int]) -> Ints:
    for step in steps:
        starts = starts[locate(words[step].places, starts + step)[1]]
    return starts
