"""Documents and texts as unit vectors, in which words that tell categories apart weigh more."""

from collections.abc import Iterator

import numpy as np

from whoosh_tfidf.arrays import Floats
from whoosh_tfidf.index.postings import ManyPostings, idf
from whoosh_tfidf.index.term_set import TermSet
from whoosh_tfidf.mining.corpus import Corpus
from whoosh_tfidf.mining.texts import Texts, divided
from whoosh_tfidf.weighting.matches import Matches

_LEAST_GAIN = 0.001  # So that a word that says nothing of the category still finds its documents.
_USUAL_GAIN = 0.1  # Stands in for the gain ratio as far as documents have no labels.


class Space:
    """A term weighs (1 + ln tf) · ln((N + 1) / df) · sqrt(gain ratio), and a stop word 0."""

    def __init__(self, corpus: Corpus) -> None:
        self._field = field = corpus.field
        labels, vocabulary, index = corpus.labels, field.vocabulary, field.index
        trust = 0.0
        if len(labels.names) > 1:
            trust = min(1.0, labels.sizes.sum() / index.doc_count)
        # For each segment, by its own term numbers, so that any set of terms can look them up.
        self._factors = [np.ones(len(part.terms), np.float32) for part in field.parts]
        stop_terms = field.find([term.encode() for term in corpus.analyzer.stop_terms])
        self._scale(stop_terms, np.zeros(len(stop_terms)))

        squares = np.zeros(index.size)
        for some, postings in field.batches(vocabulary):
            gain = _LEAST_GAIN + (1 - trust) * _USUAL_GAIN + np.zeros(postings.term_count)
            if trust:
                gain += trust * labels.gain(postings, ratio=True)
            terms = vocabulary.subset(some)
            live = postings.totals(postings.tf) > 0
            self._scale(terms, idf(index.doc_count + 1, postings.dfs) * np.sqrt(gain) * live)
            weights = _weights(postings.tf, postings.for_each_posting(self._factors_of(terms)))
            np.add.at(squares, postings.docnums, weights**2)
        self._scales = divided(np.ones(index.size), np.sqrt(squares))
        self.nbytes = self._scales.nbytes + sum(factors.nbytes for factors in self._factors)

    def documents(self, terms: TermSet) -> Iterator[tuple[slice, ManyPostings, Floats]]:
        """Batches of the terms' postings, with their weights in the documents' vectors."""
        factors = self._factors_of(terms)
        for some, postings in self._field.batches(terms):
            weights = _weights(postings.tf, postings.for_each_posting(factors[some]))
            yield some, postings, weights * self._scales.take(postings.docnums)

    def vectors(self, texts: Texts) -> Floats:
        """A weight for each of the texts' counts."""
        return texts.unit(_weights(texts.tf, self._factors_of(texts.terms)[texts.columns]))

    def _scale(self, terms: TermSet, factors: Floats) -> None:
        for segment, present, numbers in terms.by_segment():
            self._factors[segment][numbers] *= factors[present]

    def _factors_of(self, terms: TermSet) -> Floats:
        factors = np.zeros(len(terms))
        for segment, present, numbers in terms.by_segment():
            factors[present] = self._factors[segment][numbers]
        return factors


def nearest(corpus: Corpus, text: str, limit: int, without: int | None = None) -> Matches:
    """The documents with the largest cosine to a text, best first. `without` is left out."""
    space, texts = corpus.derived(Space), Texts(corpus, [text])
    vector, cosines = space.vectors(texts), np.zeros(corpus.field.index.size)
    for some, postings, weights in space.documents(texts.terms):
        np.add.at(cosines, postings.docnums, weights * postings.for_each_posting(vector[some]))
    if without is not None:
        cosines[without] = 0
    docnums = cosines.nonzero()[0]
    return Matches(docnums, cosines[docnums].clip(max=1)).best_first(limit)


def _weights(tf: Floats, factors: Floats) -> Floats:
    return (1 + np.log(tf)) * factors
