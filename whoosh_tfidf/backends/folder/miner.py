"""Mining in a collection's own terms: ids in, and hits and readable words out."""

from collections.abc import Iterable
from contextlib import suppress

from whoosh_tfidf.backends.folder.contents import Contents
from whoosh_tfidf.backends.folder.lexicon import FolderLexicon
from whoosh_tfidf.backends.folder.schema import CATEGORY, TEXT
from whoosh_tfidf.backends.page import Hit
from whoosh_tfidf.backends.protocol import Id, Weighted
from whoosh_tfidf.checks import check_count
from whoosh_tfidf.errors import InputError
from whoosh_tfidf.mining.classification import classify
from whoosh_tfidf.mining.corpus import Corpus, check_text
from whoosh_tfidf.mining.keywords import category_keywords, keywords
from whoosh_tfidf.mining.similarity import Similarity, similarity
from whoosh_tfidf.mining.space import nearest


class FolderMiner:
    def __init__(self, contents: Contents, lexicon: FolderLexicon) -> None:
        self._contents, self._lexicon = contents, lexicon
        self.corpus = Corpus(contents.statistics.field(TEXT), CATEGORY)

    def similarity(self, a: str, b: str) -> Similarity:
        return similarity(self.corpus, a, b)

    def similar(self, either: Id | None, id: Id | None, text: str | None, limit: int) -> list[Hit]:
        check_count("limit", limit, 0)
        text, docnum = self._subject(either, id, text)
        found = nearest(self.corpus, text, limit, docnum) if limit else []
        return [self._contents.hit(*pair) for pair in found]

    def keywords(self, either: Id | None, id: Id | None, text: str | None, limit: int) -> Weighted:
        check_count("limit", limit, 0)
        text, _ = self._subject(either, id, text)
        return keywords(self.corpus, text, limit, self._lexicon.written_form)

    def category_keywords(self, limit: int) -> dict[str, Weighted]:
        check_count("limit", limit, 0)
        return category_keywords(self.corpus, limit, self._lexicon.written_form)

    def classify(self, texts: Iterable[str], method: str | None) -> list[Weighted]:
        return classify(self.corpus, texts, method)

    def _subject(
        self, either: Id | None, id: Id | None, text: str | None
    ) -> tuple[str, int | None]:
        """The text to start from, and its document's number if it has one."""
        if sum(given is not None for given in (either, id, text)) != 1:
            raise InputError("Give exactly one of: an id or a text, id=..., or text=....")
        docnum = None
        if isinstance(either, str):
            with suppress(ValueError):  # Too long to be an id.
                docnum = self._contents.find(either)
            text = either
        elif (wanted := id if either is None else either) is not None:
            docnum = self._contents.docnum(wanted)
        return (check_text(text) if docnum is None else self._contents.indexed_text(docnum)), docnum
