"""The classifier of Zhou, Yu and Guo (2015), reconstructed: class vectors and keyword order."""

import numpy as np
from scipy.sparse import csr_array

from whoosh_tfidf.arrays import Floats, Ints, distinct
from whoosh_tfidf.index.postings import ManyPostings, idf
from whoosh_tfidf.mining.corpus import Corpus
from whoosh_tfidf.mining.pairs import pair_shares
from whoosh_tfidf.mining.similarity import blend
from whoosh_tfidf.mining.texts import Texts, divided
from whoosh_tfidf.weighting import ClassTfIdf


class MarkovClassifier:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._width = len(corpus.labels.names)
        squares = np.zeros(self._width)
        for _, postings in corpus.field.batches():
            _, label, weights = self._class_weights(postings)
            np.add.at(squares, label, weights**2)
        self._norms = np.sqrt(squares)
        self.nbytes = self._norms.nbytes

    def scores(self, texts: Texts) -> Floats:
        """A row for each text. It is all 0 where no labelled document has any of its words."""
        return blend(*self.parts(texts))

    def parts(self, texts: Texts) -> tuple[Floats, Floats]:
        """The cosine and the order score, each scaled by its maximum over the categories."""
        field = self._corpus.field
        idfs = np.zeros(len(texts.terms))
        for some, postings in field.batches(texts.terms):
            idfs[some] = idf(field.index.doc_count, postings.dfs)
        cosine, order = self._cosine(texts, idfs), self._order(texts, idfs)
        return (
            divided(cosine, cosine.max(1, keepdims=True)),
            divided(order, order.max(1, keepdims=True)),
        )

    def _cosine(self, texts: Texts, idfs: Floats) -> Floats:
        vectors = texts.matrix(texts.tf * idfs[texts.columns])
        cosines = np.zeros((texts.count, self._width))
        for some, postings in self._corpus.field.batches(texts.terms):
            term, label, weights = self._class_weights(postings)
            shape = postings.term_count, self._width
            cosines += vectors[:, some] @ csr_array((weights, (term, label)), shape)
        return divided(cosines, self._norms)

    def _order(self, texts: Texts, idfs: Floats) -> Floats:
        """The sum over a text's pairs of IDF(first) · the category's share of that pair."""
        rows, first, second = texts.pairs()
        keys = first * len(texts.terms) + second
        wanted = distinct(keys)
        pair, label, shares = pair_shares(self._corpus, texts.terms, wanted)
        pairs = csr_array(
            (idfs[first], (rows, wanted.searchsorted(keys))), (texts.count, len(wanted))
        )
        return (pairs @ csr_array((shares, (pair, label)), (len(wanted), self._width))).toarray()

    def _class_weights(self, postings: ManyPostings) -> tuple[Ints, Ints, Floats]:
        """`ClassTfIdf`, for each category instead of each document."""
        weights = ClassTfIdf(self._corpus.category_field).shares(postings)
        return self._corpus.labels.class_means(postings, weights)
