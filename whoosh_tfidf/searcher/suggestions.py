"""Whoosh's spelling correctors, on our speller. They offer no word of a deleted document."""

from collections.abc import Iterator

from whoosh.spelling import Corrector

from whoosh_tfidf.index.spelling import corrections, terms_near
from whoosh_tfidf.kernels.terms import edit_distance
from whoosh_tfidf.searcher.base import EngineSearcher

_STEMS = 30  # The nearest stems whose words are looked up.
_DOCUMENTS = 3  # The shortest documents that are read for each.


class TermCorrector(Corrector):
    """Offers the field's terms: the nearest first, and of those the commonest."""

    def __init__(self, searcher: EngineSearcher, name: str) -> None:
        self._searcher, self._name, self._kind = (
            searcher,
            name,
            searcher.statistics.field_type(name),
        )

    def _suggestions(self, text: str, maxdist: int, prefix: int) -> Iterator[tuple[float, str]]:
        for word, count in self._words(text, maxdist, prefix):
            if (distance := edit_distance(text, word)) <= maxdist:
                yield -(distance + 1 / (1 + count)), word

    def _words(self, text: str, maxdist: int, prefix: int) -> Iterator[tuple[str, int]]:
        """Candidates, each with its number of documents."""
        field = self._searcher.statistics.field(self._name)
        return ((near.term, near.documents) for near in corrections(field, text, maxdist, prefix))

    def _shortest_holders(self, stem: str) -> list[int]:
        postings = self._searcher.statistics.field(self._name).postings(stem.encode())
        return postings.docnums[postings.length.argsort()].tolist()

    def _stored(self, docnum: int) -> str:
        text = self._searcher.stored_fields(docnum).get(self._name)
        return text if isinstance(text, str) else ""


class SpellingFieldCorrector(TermCorrector):
    """Offers the words that a stemmed field lists in a field of their own.

    Whoosh does not record whose words those are, so a word counts if a live document holds its stem
    and, where the text is stored, the word itself.
    """

    def _words(self, text: str, maxdist: int, prefix: int) -> Iterator[tuple[str, int]]:
        listed = self._searcher.statistics.field(self._kind.spelling_fieldname(self._name))
        for term in terms_near(listed, text, maxdist, prefix, swaps=True).tolist():
            word = term.decode()
            holders = self._shortest_holders(
                next(self._kind.process_text(word, mode="query"), word)
            )
            if any(not self._kind.stored or self._holds(docnum, word) for docnum in holders):
                yield word, len(holders)

    def _holds(self, docnum: int, word: str) -> bool:
        return word in self._kind.spellable_words(self._stored(docnum))


class StoredWordCorrector(TermCorrector):
    """Finds the stems near a word, and reads from stored text how each was written."""

    def _words(self, text: str, maxdist: int, prefix: int) -> Iterator[tuple[str, int]]:
        field = self._searcher.statistics.field(self._name)
        forms = {text, *self._kind.process_text(text, mode="query")}
        near = [stem for form in forms for stem in corrections(field, form, maxdist, prefix)]
        near.sort(key=lambda stem: (stem.edits, -stem.documents, stem.term))
        for stem in list(dict.fromkeys(stem.term for stem in near))[:_STEMS]:
            holders = self._shortest_holders(stem)
            words = {word for docnum in holders[:_DOCUMENTS] for word in self._read(stem, docnum)}
            yield from ((word, len(holders)) for word in sorted(words))

    def _read(self, stem: str, docnum: int) -> Iterator[str]:
        text = self._stored(docnum)
        for token in self._kind.analyzer(text, chars=True):
            if token.text == stem:
                yield text[token.startchar : token.endchar].lower()


def corrector_for(searcher: EngineSearcher, name: str, stems: bool = False) -> Corrector:
    """`stems` accepts a stemmed field's terms as they are."""
    kind = searcher.statistics.field_type(name)
    if kind.separate_spelling():
        return SpellingFieldCorrector(searcher, name)
    if not stems and kind.stored and kind.analyzer is not None and kind.analyzer.has_morph():
        return StoredWordCorrector(searcher, name)
    return TermCorrector(searcher, name)
