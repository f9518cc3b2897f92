"""Each hit's best passage, found from the index's positions and cut from the stored text."""

from collections.abc import Sequence

import numpy as np

from whoosh_tfidf.arrays import NO_INTS, Ints
from whoosh_tfidf.backends.folder.contents import Contents
from whoosh_tfidf.backends.page import Snippet
from whoosh_tfidf.engine.search import Search
from whoosh_tfidf.index.positions import Keyword, sequence_ends
from whoosh_tfidf.kernels.snippets import WINDOW, best_passages, cut

_MOST_MARKS = 32  # Of a longer query, the rarest words are shown.
_SEQUENCE = 2.0  # What words are worth where they count only one after another.


def snippets_of(search: Search, contents: Contents, docnums: Sequence[int]) -> list[Snippet]:
    """A text that holds none of the request's marks shows its opening."""
    wanted = dict.fromkeys(mark[:WINDOW] for mark in search.request.marks)
    marks = [list(map(search.keyword, mark)) for mark in wanted]
    marks = [mark for mark in marks if all(keyword.df for keyword in mark)]
    if len(marks) > _MOST_MARKS:
        marks = sorted(marks, key=_weight)[-_MOST_MARKS:]
    numbers = np.array(docnums)
    sizes = contents.word_counts(numbers)
    found = [_places(mark, numbers, sizes) for mark in marks]
    places = np.concatenate([NO_INTS, *found])
    order = places.argsort(kind="stable")
    owners = np.arange(len(marks)).repeat([len(some) for some in found])
    weights = np.array([_weight(mark) for mark in marks])
    passages = best_passages(places[order], owners[order], weights, sizes)
    return [
        Snippet.of(*cut(contents.texts[docnum], contents.offsets[docnum], *passage))
        for docnum, passage in zip(docnums, passages, strict=True)
    ]


def _weight(mark: Sequence[Keyword]) -> float:
    """Above 0 even for a word that every document has."""
    return sum([0.5 + keyword.idf for keyword in mark]) * (_SEQUENCE if len(mark) > 1 else 1)


def _places(mark: Sequence[Keyword], docnums: Ints, sizes: Ints) -> Ints:
    ends = sequence_ends(mark, docnums, 1, sizes)
    return ends if len(mark) == 1 else np.add.outer(ends, np.arange(1 - len(mark), 1)).ravel()
