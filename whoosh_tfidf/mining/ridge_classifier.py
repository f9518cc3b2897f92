"""The default classifier: ridge regression, plus the cosine to each category's centroid."""

import numpy as np

from whoosh_tfidf.arrays import NO_INTS, Floats, Ints, distinct, spread, starts_of
from whoosh_tfidf.mining import ridge
from whoosh_tfidf.mining.corpus import Corpus
from whoosh_tfidf.mining.space import Space
from whoosh_tfidf.mining.sparse import Sparse
from whoosh_tfidf.mining.texts import Texts, divided

_CENTROID_SHARE = 0.5
_SHARPNESS = 8  # Makes the scores about as sure as they are right.

# The regression takes a sample that keeps within all of these. Centroids count every document.
_MAX_POSTINGS = 8_000_000
_MAX_POSTINGS_BY_CATEGORIES = 64_000_000
_MAX_DOCUMENTS_BY_CATEGORIES = 500_000
_LEAST_SAMPLE = 20  # Documents a category. A thinner sample would only add noise to centroids.


class RidgeClassifier:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        labels, sample = corpus.labels, _sample(corpus)
        self._rows = np.full(corpus.field.index.size, -1, np.int32)
        self._rows[sample] = np.arange(len(sample))

        squares, blocks = np.zeros(len(labels.names)), []
        for _, postings, weights in corpus.derived(Space).documents(corpus.field.vocabulary):
            _, label, means = labels.class_means(postings, weights)
            np.add.at(squares, label, means**2)
            if len(sample):
                rows = np.where(weights > 0, self._rows.take(postings.docnums), -1)
                blocks.append(Sparse(rows, postings.owners, weights))
        self._centroid_scales = divided(np.full(len(squares), _CENTROID_SHARE), np.sqrt(squares))

        targets = np.zeros((len(labels.names), len(sample)))
        examples, label = labels.of(sample)
        targets[label, examples] = 1
        self._coefficients = ridge.fit(blocks, targets) if len(sample) else targets
        self.nbytes = self._rows.nbytes + self._coefficients.nbytes

    def scores(self, texts: Texts) -> Floats:
        """A row for each text. It is all 0 where no labelled document has any of its words."""
        space, labels = self._corpus.derived(Space), self._corpus.labels

        def table(piece: slice) -> Floats:
            terms = texts.terms.subset(piece)
            cells = np.zeros((len(labels.names), len(terms)))
            for some, postings, weights in space.documents(terms):
                term, label, means = labels.class_means(postings, weights)
                cells[label, some.start + term] = means * self._centroid_scales[label]
                if self._coefficients.size:
                    block = Sparse(self._rows.take(postings.docnums), postings.owners, weights)
                    cells[:, some.start + block.columns] += block.after(self._coefficients)
            return cells

        sums = texts.times(space.vectors(texts), table, len(labels.names))
        return np.exp(_SHARPNESS * (sums - sums.max(1, keepdims=True))) * sums.any(1, keepdims=True)


def _sample(corpus: Corpus) -> Ints:
    """Every labelled document if they fit, or else evenly spaced ones of each category."""
    field, labels = corpus.field, corpus.labels
    width = len(labels.names)
    docnums, label = labels.of(np.arange(field.index.size))
    labelled = distinct(docnums)
    postings = field.posting_counts(field.vocabulary).sum() * len(labelled) / field.index.size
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
    return distinct(docnums[label.argsort(kind="stable")][places])
