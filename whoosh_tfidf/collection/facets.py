"""How many documents lie in each category."""

from collections.abc import Sequence

import numpy as np

from whoosh_tfidf.arrays import Ints, Mask, narrowed
from whoosh_tfidf.backends.folder.schema import CATEGORY
from whoosh_tfidf.index.statistics import IndexStatistics
from whoosh_tfidf.searcher.plan import mask_of


def members(index: IndexStatistics, categories: Sequence[str]) -> Mask:
    postings = index.labels(CATEGORY).field.postings
    return mask_of([postings(name.encode()).docnums for name in categories], index.size)


def category_counts(index: IndexStatistics, docnums: Ints) -> dict[str, int]:
    """Largest first and then by name, without the categories that have none of the documents."""
    labels = index.labels(CATEGORY)
    if not (names := labels.names):
        return {}
    sole = index.memo.of("sole categories", lambda: _sole_categories(index))
    codes = sole.take(docnums) if len(sole) else labels.of(docnums)[1]
    counts = np.bincount(codes, minlength=len(names))[: len(names)]
    order = (-counts).argsort(kind="stable")[: np.count_nonzero(counts)]
    return dict(zip(map(names.__getitem__, order.tolist()), counts[order].tolist(), strict=True))


def _sole_categories(index: IndexStatistics) -> Ints:
    """Each document's category, or one past the last for none. Empty if any has several."""
    labels = index.labels(CATEGORY)
    docnums, codes = labels.of(np.arange(index.size))
    if (docnums[1:] == docnums[:-1]).any():
        return codes[:0]
    sole = np.full(index.size, len(labels.names))
    sole[docnums] = codes
    return narrowed(sole)
