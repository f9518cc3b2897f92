"""The default classifier: ridge regression, plus the cosine to each category's centroid."""

from functools import partial, reduce
from operator import call
from typing import Any

import numpy as np

from whoosh_tfidf.arrays import (
    NO_INTS,
    Floats,
    Ints,
    distinct,
    narrowed,
    run_heads,
    spread,
    starts_of,
)
from whoosh_tfidf.mining import ridge
from whoosh_tfidf.mining.corpus import Corpus
from whoosh_tfidf.mining.matrix import Matrix
from whoosh_tfidf.mining.space import Space
from whoosh_tfidf.mining.texts import Texts, divided
from whoosh_tfidf.segments.encoding.parallel import in_threads

_CENTROID_SHARE = 0.5
_SHARPNESS = 8  # Makes the scores about as sure as they are right.
_TABLE_CELLS = 1 << 21  # Of terms by categories, held at a time.

# The regression takes a sample that keeps within all of these. Centroids count every document.
_MAX_POSTINGS = 8_000_000
_MAX_POSTINGS_BY_CATEGORIES = 64_000_000
_MAX_DOCUMENTS_BY_CATEGORIES = 500_000
_LEAST_SAMPLE = 20  # Documents a category. A thinner sample would only add noise to centroids.


class RidgeClassifier:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        space = corpus.derived(Space)
        sample = _sample(corpus, space.posting_count)
        self._columns = np.full(corpus.field.index.size, -1, np.int32)
        self._columns[sample] = np.arange(len(sample))
        examples = space.documents.sample(self._columns, len(sample))
        targets = np.zeros((len(sample), len(corpus.labels.sizes)))
        targets[corpus.labels.of(sample)] = 1
        # Side by side, as the regression keeps only one core busy.
        jobs = [partial(ridge.fit, examples, targets), partial(_centroid_norms, space.documents)]
        self._coefficients, norms = in_threads(call, jobs)
        self._centroid_scales = divided(np.full(len(norms), _CENTROID_SHARE), norms)
        self.nbytes = self._columns.nbytes + self._coefficients.nbytes

    def scores(self, texts: Texts) -> Floats:
        """A row for each text. It is all 0 where no labelled document has any of its words."""
        space = self._corpus.derived(Space)
        vectors = texts.matrix(space.vectors(texts))

        def product(some: slice, rows: Matrix) -> Floats:
            table = rows.sample(self._columns, len(self._coefficients)) @ self._coefficients
            term, label, means = rows.centroids()
            table[term, label] += means * self._centroid_scales[label]
            return vectors[:, some] @ table

        most_rows = 1 + _TABLE_CELLS // len(self._centroid_scales)
        sums = reduce(np.add, space.rows(texts.terms).blocks(product, most_rows))
        return np.exp(_SHARPNESS * (sums - sums.max(1, keepdims=True))) * sums.any(1, keepdims=True)


def _centroid_norms(documents: Matrix) -> Floats:
    def squares(_: slice, rows: Matrix) -> Any:
        _term, label, means = rows.centroids()
        return np.bincount(label, means**2, len(rows.labels.sizes))

    return np.sqrt(np.asarray(sum(documents.blocks(squares))))


def _sample(corpus: Corpus, posting_count: float) -> Ints:
    """Every labelled document if they fit, or else evenly spaced ones of each category."""
    field, labels = corpus.field, corpus.labels
    width = len(labels.names)
    docnums, label = labels.of(np.arange(field.index.size))
    labelled = docnums[run_heads(docnums)]
    postings = posting_count * len(labelled) / field.index.doc_count
    load = max(
        postings / _MAX_POSTINGS,
        postings * width / _MAX_POSTINGS_BY_CATEGORIES,
        len(labelled) * width / _MAX_DOCUMENTS_BY_CATEGORIES,
    )
    if load <= 1:
        return labelled
    if len(labelled) / load < _LEAST_SAMPLE * width:
        return NO_INTS
    quotas = np.ceil(labels.sizes / load).astype(np.intp)
    steps = spread(np.zeros(width, np.intp), quotas)
    # Counting back from the newest, so that a category's latest document is always in.
    places = (starts_of(labels.sizes)[1:] - 1).repeat(quotas) - (steps * load).astype(np.intp)
    return distinct(docnums[narrowed(label).argsort(kind="stable")][places])
