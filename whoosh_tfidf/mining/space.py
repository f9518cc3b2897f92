"""Documents and texts as unit vectors, in which words that tell categories apart weigh more."""

from dataclasses import replace

import numpy as np

from whoosh_tfidf.arrays import Floats, Ints
from whoosh_tfidf.index.matches import Matches, Ranking
from whoosh_tfidf.index.postings import idf
from whoosh_tfidf.index.term_set import TermSet
from whoosh_tfidf.mining.corpus import Corpus
from whoosh_tfidf.mining.matrix import Matrix
from whoosh_tfidf.mining.texts import Texts, divided

_LEAST_GAIN = 0.001  # So that a word that says nothing of the category still finds its documents.
_USUAL_GAIN = 0.1  # Stands in for the gain ratio as far as documents have no labels.


class Space:
    """A term weighs (1 + ln tf) · ln((N + 1) / df) · sqrt(gain ratio). Stop words are left out."""

    def __init__(self, corpus: Corpus) -> None:
        field, live = corpus.field, corpus.field.index.live.astype(np.float32)
        terms = _without_stop_words(corpus, field.all_terms())
        tfs = np.arange(int(field.max_tf.max(initial=0)) + 1).clip(1)
        ones = np.ones(len(tfs)), np.ones(len(terms))
        held = Matrix(field, corpus.labels, terms, field.posting_counts(terms), *ones, live)

        blocks = held.blocks(lambda _, block: _measure(block))
        dfs, factors = map(np.concatenate, zip(*blocks, strict=True))
        squares = replace(held, by_tf=_damped(tfs) ** 2, by_term=factors**2).document_sums()
        scales = divided(np.ones(len(live)), np.sqrt(squares)).astype(np.float32)
        self.documents = replace(held, by_tf=_damped(tfs), by_term=factors, by_document=scales)
        self.posting_count = dfs.sum()

        # For each segment, by its own term numbers, so that any set of terms can look them up.
        self._factors = [np.zeros(len(part.terms)) for part in field.parts]
        for segment, present, numbers in terms.by_segment():
            self._factors[segment][numbers] = factors[present]
        arrays = terms.numbers, held.counts, factors, scales, *self._factors
        self.nbytes = sum(array.nbytes for array in arrays)

    def rows(self, terms: TermSet) -> Matrix:
        """The terms' weights in the documents' vectors."""
        counts, factors = self.documents.field.posting_counts(terms), self._factors_of(terms)
        return replace(self.documents, terms=terms, counts=counts, by_term=factors)

    def vectors(self, texts: Texts) -> Floats:
        """A weight for each of the texts' counts."""
        return texts.unit(_damped(texts.tf) * self._factors_of(texts.terms)[texts.columns])

    def _factors_of(self, terms: TermSet) -> Floats:
        factors = np.zeros(len(terms))
        for segment, present, numbers in terms.by_segment():
            factors[present] = self._factors[segment][numbers]
        return factors


def nearest(corpus: Corpus, text: str, limit: int, without: int | None = None) -> Ranking:
    """The documents with the largest cosine to a text, best first. `without` is left out."""
    space, texts = corpus.derived(Space), Texts(corpus, [text])
    rows = space.rows(texts.terms)
    cosines = replace(rows, by_term=rows.by_term * space.vectors(texts)).document_sums()
    if without is not None:
        cosines[without] = 0
    docnums = (cosines > 0).nonzero()[0]
    return Matches(docnums, cosines[docnums].clip(max=1)).best_first(limit)


def _measure(held: Matrix) -> tuple[Floats, Floats]:
    """Each term's df, and its factor, which is 0 if only deleted documents hold it."""
    labels, doc_count = held.labels, held.field.index.doc_count
    counts, dfs = held.label_sums()
    trust = min(1, labels.sizes.sum() / doc_count) if len(labels.sizes) > 1 else 0
    ratio = labels.gain_of(*counts, len(dfs), ratio=True) if trust else 0
    gain = _LEAST_GAIN + trust * ratio + (1 - trust) * _USUAL_GAIN
    return dfs, idf(doc_count + 1, dfs.clip(1)) * np.sqrt(gain) * (dfs > 0)


def _damped(tf: Floats | Ints) -> Floats:
    return 1 + np.log(tf)


def _without_stop_words(corpus: Corpus, terms: TermSet) -> TermSet:
    stop_terms = (term.encode() for term in corpus.analyzer.stop_terms)
    kept = np.ones(len(terms), np.bool_)
    for own, unwanted in zip(terms.numbers, corpus.field.find([*stop_terms]).numbers, strict=True):
        kept &= ~np.isin(own, unwanted[unwanted >= 0])
    return TermSet(terms.tables, terms.numbers.compress(kept, 1))
