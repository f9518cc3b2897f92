"""Spelling suggestions that are words, for a field that holds only stems."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from whoosh.spelling import Corrector

from whoosh_tfidf.index.spelling import edit_distances, terms_near

if TYPE_CHECKING:
    from whoosh_tfidf.searcher.searcher import RankingSearcher

_STEMS = 30  # The nearest stems whose words are looked up.
_DOCUMENTS = 3  # The shortest documents that are read for each.


class WordCorrector(Corrector):
    """Finds the stems near a word, and reads from stored text how each was written."""

    def __init__(self, searcher: RankingSearcher, name: str) -> None:
        self._searcher, self._name = searcher, name
        self._field, self._kind = searcher.statistics.field(name), searcher.schema[name]

    def _suggestions(self, text: str, maxdist: int, prefix: int) -> Iterator[tuple[float, str]]:
        stems: dict[str, int] = {}
        for form in {text, *self._kind.process_text(text, mode="query")}:
            near = [
                t.decode() for t in terms_near(self._field, form, maxdist, prefix, True).tolist()
            ]
            for stem, distance in zip(near, edit_distances(form, near).tolist(), strict=True):
                stems[stem] = min(distance, stems.get(stem, distance))
        postings = {stem: self._field.postings(stem.encode()) for stem in stems}
        nearest = sorted(stems, key=lambda stem: (stems[stem], -len(postings[stem].docnums), stem))
        for stem in nearest[:_STEMS]:
            holders = postings[stem].docnums[postings[stem].length.argsort()[:_DOCUMENTS]]
            words = sorted(
                {word for docnum in holders.tolist() for word in self._read(stem, docnum)}
            )
            for word, distance in zip(words, edit_distances(text, words).tolist(), strict=True):
                if distance <= maxdist:
                    yield -(distance + 1 / (1 + postings[stem].cf)), word

    def _read(self, stem: str, docnum: int) -> Iterator[str]:
        text = self._searcher.stored_fields(docnum).get(self._name)
        for token in self._kind.analyzer(text if isinstance(text, str) else "", chars=True):
            if token.text == stem:
                yield text[token.startchar : token.endchar].lower()
