"""The words of a collection as people write them: for prefixes, completions and corrections."""

import numpy as np

from whoosh_tfidf.analysis import Analyzer
from whoosh_tfidf.arrays import Ints
from whoosh_tfidf.backends.folder.schema import SPELLING_MARK
from whoosh_tfidf.index.field import FieldStatistics
from whoosh_tfidf.index.spelling import terms_near
from whoosh_tfidf.index.term_set import TermSet

_MANY_WORDS = 400  # From here on, stemming each word with some start takes too long.
_CORRECTED_SIZES = range(3, 41)
_TWO_EDITS_FROM = 5  # Letters. In a shorter word, two edits make another word.


def terms_starting(field: FieldStatistics, start: str) -> TermSet:
    return field.select([part.terms.with_prefix(start.encode()) for part in field.parts])


def document_counts(field: FieldStatistics, terms: TermSet) -> Ints:
    """The live documents that hold each term."""
    counts = field.posting_counts(terms)
    if field.index.doc_count < field.index.size:
        for some, postings in field.batches(terms):
            counts[some] = np.bincount(postings.owners, minlength=postings.term_count)
    return counts


class Vocabulary:
    """Only words that a live document holds come out of it."""

    def __init__(self, field: FieldStatistics, analyzer: Analyzer) -> None:
        self._field, self._analyzer = field, analyzer

    def completions(self, start: str, limit: int) -> list[str]:
        words = terms_starting(self._field, self._analyzer.fold(start))
        return [self._with_accents(*pair) for pair in self._commonest(words, limit)]

    def correction(self, word: str) -> str | None:
        """The commonest of the nearest words."""
        folded = self._analyzer.fold(word)
        if len(folded) not in _CORRECTED_SIZES or any(map(str.isdigit, folded)):
            return None
        for edits in (1, 2) if len(folded) >= _TWO_EDITS_FROM else (1,):
            near = self._commonest(terms_near(self._field, folded, edits, swaps=True))
            if near := [pair for pair in near if not pair[0].startswith(SPELLING_MARK)]:
                # People rarely get the first letter wrong.
                best = max(near, key=lambda pair: pair[1] * (20 if pair[0][0] == folded[0] else 1))
                return self._with_accents(*best)
        return None

    def stems_behind(self, start: str) -> set[str]:
        """Stems that a prefix stands for though they may not begin with it: comput for compute*."""
        words = terms_starting(self._field, self._analyzer.fold(start))
        stems = {self._analyzer.term(start)}
        if len(words) > _MANY_WORDS:
            stems.update(self._analyzer.term(w) for w, _ in self._commonest(words, _MANY_WORDS))
        else:
            stems.update(self._analyzer.term(word) for word, _ in self._commonest(words))
        return stems

    def commonest_with_stem(self, stem: str) -> str | None:
        # A stemmer may rewrite the last letter: "librari" is from "library".
        words = terms_starting(self._field, stem[:-1] if len(stem) > 3 else stem)
        for word, count in self._commonest(words, _MANY_WORDS):
            if self._analyzer.term(word) == stem:
                return self._with_accents(word, count)
        return None

    def _commonest(self, words: TermSet, limit: int | None = None) -> list[tuple[str, int]]:
        if not len(words):
            return []
        counts = document_counts(self._field, words)
        order = (-counts).argsort(kind="stable")[:limit].tolist()
        return [(words[at].decode(), counts.item(at)) for at in order if counts[at]]

    def _with_accents(self, folded: str, count: int) -> str:
        """The way that most of the `count` documents with a word write it."""
        spellings = self._commonest(terms_starting(self._field, f"{SPELLING_MARK}{folded} "))
        if spellings and spellings[0][1] >= count - sum(own for _, own in spellings):
            return spellings[0][0].partition(" ")[2]
        return folded
